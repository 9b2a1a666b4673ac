//! The vocabulary of the problem: rules, queries, answers and the cells that tables hold them in.

mod answer;
mod cells;
mod moves;
mod query;
mod rule;
mod word;

pub use answer::Answer;
pub(crate) use cells::with_cells;
pub use cells::{Cell, CellWidth, Cells, Packed, Packing};
pub use moves::{Move, Op};
pub use query::Query;
pub use rule::Rule;
pub use word::{Pair, Word};
