//! Tests another program's solution, with one process for each query.

mod outcome;
mod program;
mod runs;
mod shrink;

pub use outcome::{Graded, Outcome};
pub use program::Program;
pub use runs::{Stress, StressTotals};
pub use shrink::{MAX_SHRINKING_RUNS, Smallest};
