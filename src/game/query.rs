//! One question: from where, to where.

use bytemuck::{Pod, Zeroable};

/// Asks for the cheapest routes from `n` to `k`. Both must lie on the rule's board.
///
/// ```
/// let query = hideseek::Query::new(5, 17);
/// assert_eq!((query.n, query.k), (5, 17));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Query {
    /// The source, where the seeker starts.
    pub n: u64,
    /// The target, where the hider is.
    pub k: u64,
}

impl Query {
    /// The query from `n` to `k`.
    pub const fn new(n: u64, k: u64) -> Self {
        Self { n, k }
    }
}

/// Which end of a query a search starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From N, with the rule's moves.
    Forward,
    /// From K, with every move undone. K is then the source of the search, and N its target.
    Backward,
}

impl Direction {
    /// The other direction.
    pub fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }

    /// The end of `[n, k]` that a search in this direction starts from.
    #[inline(always)]
    pub fn source(self, query: [u64; 2]) -> u64 {
        self.orient(query)[0]
    }

    /// Turns `[n, k]` into the source and the target of a search in this direction, and back.
    #[inline(always)]
    pub fn orient<T>(self, [n, k]: [T; 2]) -> [T; 2] {
        match self {
            Self::Forward => [n, k],
            Self::Backward => [k, n],
        }
    }
}
