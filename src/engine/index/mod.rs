//! The `index` engine: the answers between all pairs of cells, in about a hundred numbers a cell.
//!
//! It is Gaussian elimination over (steps, ways), where adding is the merge and multiplying is "one
//! route, then the other". Road maps are indexed in the same way (Ouyang and others, "When Hierarchy
//! Meets 2-Hop-Labeling", SIGMOD 2018); this adds counts and directed moves.
//!
//! 1. [`ordering`] eliminates the cells one by one, and joins the neighbours of each.
//! 2. [`tree`] hangs each cell below the neighbour that was eliminated next. All its neighbours are
//!    then its ancestors.
//! 3. [`shortcuts`] finds the answers between a cell and those neighbours, through lower cells.
//! 4. [`labels`] extends them to all its ancestors.
//! 5. [`query`] joins two labels. The highest cell of any route is an ancestor of both its ends, so
//!    the answer is the merge, over those common ancestors, of the way up times the way down.
//!
//! Nothing is asked of the rule but its successors. But the index is small only if a few cells cut
//! the board in two, and a few more cut each half.

mod ancestry;
mod build;
mod encoding;
mod engine;
mod labels;
mod ordering;
mod probe;
mod query;
mod rows;
mod shortcuts;
mod tree;

pub use ancestry::Ancestry;
#[cfg(feature = "files")]
pub use build::estimate_bytes;
pub use build::{INDEX, Refusal, build, quick_build_ns};
pub use encoding::Encoding;
pub use engine::IndexEngine;
pub use probe::estimate_build_ns;
pub use query::{Index, LabelBytes};
