//! Workloads, verification, measurement, and the testing of other programs.

mod batch;
mod bench;
mod expected;
mod findings;
mod limits;
mod machine;
mod measurement;
mod open_cells;
mod random;
mod reference;
mod sample;
#[cfg(unix)]
pub mod stress;
mod survey;
mod test_folder;
mod tested_engine;
mod traps;
mod verify;
mod walk;
mod workload;

pub use bench::{Bench, EndToEnd, Subject};
pub use findings::{Findings, Mismatch};
pub use limits::Limits;
pub use machine::{Machine, peak_memory};
pub use measurement::{Footprint, Measurement, Stage};
pub use survey::{Survey, SurveyValue};
pub use test_folder::TestFolder;
pub use verify::Verification;
pub use workload::{Generator, Workload};
