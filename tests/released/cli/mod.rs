//! What the second release added to the command, and the manual's promises. Frozen: see `main.rs`.
//!
//! `../python` has the promises that only another program's reader can check.

mod append;
mod bench;
mod check;
mod columnar;
mod compression;
mod csv;
mod generate;
mod npy;
mod one_column;
mod output_files;
mod parts;
mod plot;
mod printed;
mod rejects;
mod routes;
mod rules;
mod sandbox;
mod stats;
mod stress;
mod tables;
mod text;
mod usage;
mod xlsx;

/// What most inputs of these tests hold, in one form or another.
const QUERIES: &str = "n,k\n5,17\n100,0\n";
const ANSWERS: &str = "n,k,steps,ways\n5,17,4,2\n100,0,100,1\n";
const BOTH_RIGHT: &str = "2 queries: 2 right, 0 wrong, 0 missing, 0 surplus\n";
