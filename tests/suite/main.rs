//! The tests of the command, as one program so that they are linked once.

#[path = "../common/fast_paths.rs"]
mod fast_paths;
#[path = "../common/naive.rs"]
mod naive;
#[path = "../common/seeded.rs"]
mod seeded;
mod support;
#[path = "../common/workbook.rs"]
mod workbook;

mod accounting;
mod append;
mod batches;
mod bench;
mod check;
mod columnar;
mod compressed;
#[cfg(target_os = "linux")]
mod faults;
mod folders;
mod formats;
mod generate;
mod index;
mod jsonl;
mod limits;
#[cfg(unix)]
mod line_buffered;
#[cfg(unix)]
mod manual;
#[cfg(target_os = "linux")]
mod memory;
mod one_column;
mod parser;
mod parts;
mod plot;
mod printed;
mod query;
mod rejects;
mod round_trips;
mod routes;
mod rules;
mod solve;
mod spill;
#[cfg(target_os = "linux")]
mod stress;
mod structure;
mod tables;
mod text;
mod workbooks;
mod wrong_solutions;
