//! The vocabulary of the problem: rules, queries, answers and the cells that tables hold them in.

mod answer;
mod board;
mod cells;
pub mod chunk;
mod counting;
mod formula;
mod moves;
mod positions;
mod query;
mod rule;
mod shape;
mod word;

pub use answer::Answer;
pub use board::Board;
pub(crate) use cells::with_cells;
pub use cells::{Cell, CellWidth, Cells, Packed, Packing};
pub(crate) use chunk::with_pairs;
pub use chunk::{Chunk, Pairs, Width};
pub use counting::Counting;
pub use formula::Formula;
pub use moves::{Heading, Move, Op};
pub use positions::Positions;
pub use query::{Direction, Query};
pub use rule::Rule;
pub use shape::{Jump, Linear, Offset, Shape};
pub use word::{Pair, Position, Word};
