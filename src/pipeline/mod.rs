//! Input to engine to output: order, threads and the memory budget.

mod check;
mod delivery;
mod document;
mod export;
mod job;
mod precompute;
mod relay;
mod resources;
mod sources;
mod windows;

pub use check::{Grade, check};
pub use delivery::Report;
pub use document::Document;
pub use export::Export;
pub use job::{Job, Sink};
pub use precompute::Precompute;
pub use relay::{Next, relay};
pub use resources::{Progress, Resources};
pub use sources::Sources;
