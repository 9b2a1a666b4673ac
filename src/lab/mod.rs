//! Workloads, verification, measurement, and the testing of other programs.

mod bench;
mod contender;
mod expected;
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
mod twins;
mod verify;
mod walk;
mod workload;

pub use bench::{Bench, EndToEnd, Subject};
pub use machine::{Machine, peak_memory};
pub use measurement::{Footprint, Measurement, Stage};
pub use survey::{Quantity, Reading, Spacing, Survey};
pub use test_folder::TestFolder;
pub use twins::agree_on;
pub use verify::{Mismatch, Totals, Verification};
pub use workload::{Generator, Workload};
