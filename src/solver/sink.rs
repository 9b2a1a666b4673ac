//! Where the driver sends answers: to a file, or into the caller's slices.

use super::first_routes::FirstRoutes;
use crate::error::{Failure, Result};
use crate::game::Chunk;

/// Takes answered chunks.
pub trait Sink: Sync {
    /// What the sink must know of a chunk besides its queries, such as its bad rows and kept cells.
    type Notes: Send;

    /// One thread's buffer for what it is about to write.
    type Encoded: Default;

    /// Whether [`write`](Self::write) has anything to do. If not, no thread waits for its turn.
    const WRITES_IN_ORDER: bool;

    /// Whether to go on past a query that has no answer.
    fn skips_failures(&self) -> bool;

    /// Does the work that any thread can do at any time.
    fn encode(
        &self,
        answered: Answered<'_>,
        notes: &mut Self::Notes,
        encoded: &mut Self::Encoded,
    ) -> Result<()>;

    /// Does the rest, in input order.
    fn write(&self, notes: &Self::Notes, encoded: &mut Self::Encoded) -> Result<()>;
}

/// A chunk with its answers.
pub struct Answered<'a> {
    /// The number of the chunk's first row in the whole input.
    pub first_row: u64,
    pub chunk: &'a Chunk,
    /// The queries whose answers mean nothing, in order. Unless the sink skips failures, neither do
    /// the answers after the first of these.
    pub failures: Vec<Failure>,
    /// The routes that have been read off tables already.
    pub routes: Option<&'a FirstRoutes>,
}

/// What is kept of a chunk while its queries are held elsewhere.
#[derive(Default)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
pub struct Pending<Notes> {
    /// The number of its first row in the whole input.
    pub first_row: u64,
    /// The number of its queries.
    pub rows: usize,
    pub notes: Notes,
}
