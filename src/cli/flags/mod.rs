//! The groups of flags that mean the same on every command that has them.

mod input;
mod output;
mod rule;
mod run;
mod solving;
mod workload;

pub use input::InputFlags;
pub use output::{OutputFlags, endpoint_parser};
pub use rule::{ModuloFlag, RuleFlags, parse_sources};
pub use run::RunFlags;
pub use solving::{Solving, SolvingFlags, engine_parser};
pub use workload::{DEFAULT_TESTS, WithinFlag, WorkloadFlags};
