//! The vocabulary of the problem: rules, queries, answers, and tables of answers.

mod answer;
mod board;
pub mod chunk;
mod counting;
mod formula;
mod moves;
pub mod packed_table;
mod positions;
mod query;
mod rule;
mod shape;
mod word;

pub use answer::Answer;
pub use board::Board;
pub(crate) use chunk::with_pairs;
pub use chunk::{Chunk, Pairs, Width};
pub use counting::Counting;
pub use formula::Formula;
pub use moves::{Move, Op};
pub(crate) use packed_table::with_typed_table;
pub use packed_table::{Cell, CellWidth, PackedTable, Packing, TypedTable};
pub use positions::Positions;
pub use query::{Direction, Query};
pub use rule::Rule;
pub use shape::{Jump, Linear, Offset, Shape};
pub use word::{Pair, PositionInteger, Word};
