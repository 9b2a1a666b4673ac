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

/// Which end of a query a search starts from. That end is the search's *origin*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From N, with the rule's moves.
    Forward,
    /// From K, with every move undone.
    Backward,
}

impl Direction {
    /// The index of the origin in `[n, k]`.
    #[inline(always)]
    pub fn origin(self) -> usize {
        usize::from(self == Self::Backward)
    }

    /// The index of the other end.
    #[inline(always)]
    pub fn far_end(self) -> usize {
        1 - self.origin()
    }
}
