//! From a file through a [`Solver`](crate::Solver) to a file: order, threads and the memory budget.
//!
//! A [`Job`] first *streams*: each chunk is decoded, answered and encoded while it is in the cache.
//! If tables would be cheaper, it collects the remaining rows in *windows* as large as memory
//! allows, and *spills* those to disk if there are several whose tables do not all fit.

mod accounts;
mod answering;
mod check;
mod delivery;
mod export;
mod grading;
mod job;
mod ordered;
mod pass;
mod precompute;
mod render;
mod resources;
mod route_text;
mod spill;
mod stream;
mod window;
mod windowed;

pub use check::{Grade, check};
pub use delivery::{RejectLog, Report};
pub use export::{Export, sources_to_npy};
pub use grading::{Attempt, Verdict};
pub use job::{Job, for_each_query, sources_of};
pub use ordered::{RowCounter, Stages, run_ordered};
pub use precompute::Precompute;
pub use resources::{Progress, Resources};
pub use route_text::route_text;
