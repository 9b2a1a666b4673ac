//! The integration tests, as one program so that they are linked once.

mod naive;
mod support;

mod accounting;
mod batches;
mod check;
mod engines;
#[cfg(target_os = "linux")]
mod faults;
mod formats;
mod generate;
mod limits;
#[cfg(unix)]
mod manual;
mod parser;
mod printed;
mod query;
mod rejects;
mod routes;
mod solve;
mod tables;
mod text;
