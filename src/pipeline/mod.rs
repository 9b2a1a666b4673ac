//! Input to engine to output: order, threads and the memory budget.

mod check;
mod delivery;
mod export;
mod job;
mod ordered;
mod pass;
mod precompute;
mod render;
mod resources;
mod sources;
mod windows;

pub use check::{Grade, check};
pub use delivery::{RejectLog, Report};
pub use export::Export;
pub use job::{Job, for_each_query};
pub use ordered::{RowCounter, Stages, run_ordered};
pub use precompute::Precompute;
pub use resources::{Progress, Resources};
pub use sources::Sources;
