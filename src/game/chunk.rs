//! The queries that one thread works on at a time, with room for their answers.

use super::word::{Pair, Word};

/// The size of the integers in which queries and answers are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// 32 bits, which halve the memory traffic. Only for a rule whose positions and answers are all
    /// below 2^31.
    Narrow,
    /// 64 bits, which hold any position and any answer.
    Wide,
}

/// Consecutive queries and their answers, in one of the two widths.
///
/// Code that only passes rows along takes a `Chunk`. A loop over the rows is generic over [`Word`],
/// and is reached through `with_pairs!`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chunk {
    /// In 32 bits.
    Narrow(Pairs<u32>),
    /// In 64 bits.
    Wide(Pairs<u64>),
}

/// The content of a [`Chunk`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pairs<W> {
    /// Each `[n, k]`, in input order. All lie on the board.
    pub queries: Vec<Pair<W>>,
    /// The `[steps, ways]` of each query, once the chunk has been answered.
    pub answers: Vec<Pair<W>>,
}

/// Runs `$body` on the [`Pairs`] inside a [`Chunk`], compiled once for each width.
macro_rules! with_pairs {
    ($chunk:expr, $pairs:ident => $body:expr) => {
        match $chunk {
            $crate::game::chunk::Chunk::Narrow($pairs) => $body,
            $crate::game::chunk::Chunk::Wide($pairs) => $body,
        }
    };
}
pub(crate) use with_pairs;

impl Chunk {
    /// A chunk with no rows.
    pub fn new(width: Width) -> Self {
        match width {
            Width::Narrow => Self::Narrow(Pairs::default()),
            Width::Wide => Self::Wide(Pairs::default()),
        }
    }

    /// The number of queries.
    pub fn rows(&self) -> usize {
        with_pairs!(self, pairs => pairs.queries.len())
    }

    /// The query at `index`.
    pub fn query(&self, index: usize) -> Pair<u64> {
        with_pairs!(self, pairs => Word::widen_pair(pairs.queries[index]))
    }

    /// Makes `answers` as long as `queries`. Their values are arbitrary until they are filled in.
    pub fn make_room_for_answers(&mut self) {
        with_pairs!(self, pairs => pairs.answers.resize(pairs.queries.len(), Pair::default()));
    }
}
