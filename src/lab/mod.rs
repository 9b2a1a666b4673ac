//! Workloads, verification and measurement.

mod bench;
mod contender;
mod expected;
mod machine;
mod measurement;
mod random;
mod reference;
mod twins;
mod verify;
mod workload;

pub use bench::{Bench, EndToEnd, Subject};
pub use machine::{Machine, peak_memory};
pub use measurement::{Footprint, Measurement, Stage};
pub use twins::agree_on;
pub use verify::{Mismatch, Totals, Verification};
pub use workload::{Generator, Workload};
