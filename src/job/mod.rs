//! Whole jobs from file to file: solving, converting, checking and precomputing.

mod check;
mod delivery;
mod file_stream;
mod grading;
mod input_tally;
mod precompute;
mod precompute_index;
mod render;
mod resources;
mod route_text;
mod run;
mod table_encoder;

pub use check::{Grade, check};
pub use delivery::{RejectLog, Report};
pub use grading::{Attempt, Verdict, reveal_invisible};
pub use precompute::{Precompute, parse_sources, sources_to_npy};
pub use precompute_index::precompute_index;
pub use resources::{Progress, Resources};
pub use route_text::route_text;
pub use run::{Job, for_each_query, sources_of};
