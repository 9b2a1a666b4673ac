//! Workloads, verification and measurement.

mod bench;
mod expected;
mod machine;
mod random;
mod reference;
mod verify;
mod workload;

pub use bench::{Bench, EndToEnd, Footprint, Measurement, Stage, Subject};
pub use machine::{Machine, peak_memory};
pub use verify::{Mismatch, Totals, verify};
pub use workload::{Generator, Workload};
