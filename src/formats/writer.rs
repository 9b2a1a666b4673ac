//! How a format is written: an [`Encoder`] encodes chunks on any thread, and a [`Writer`] takes
//! them in order.

use std::ops::Range;
use std::sync::Arc;

use super::encoded::Encoded;
use crate::error::Result;
use crate::game::{Chunk, with_pairs};
use crate::rows::{Field, KeptCells};

/// The half of writing that runs in order, on one thread at a time.
pub trait Writer: Send {
    /// The other half, which makes what [`Self::write`] takes.
    fn encoder(&self) -> Arc<dyn Encoder>;

    /// Takes the next rows.
    fn write(&mut self, encoded: &mut Encoded) -> Result<()>;

    /// Completes the output, which has `rows` rows. It is yet to be committed.
    fn finish(&mut self, rows: u64) -> Result<()>;

    /// Roughly the most memory that it holds besides the chunks.
    fn memory_used(&self) -> u64 {
        0
    }
}

/// The half of writing that runs on any thread.
pub trait Encoder: Send + Sync {
    /// Appends `rows` to `out`. Fails at the first that does not fit the format.
    fn encode(&self, rows: &Rows<'_>, out: &mut Encoded) -> Result<()>;

    /// What it writes of each row, after any kept cells.
    fn fields(&self) -> &[Field];

    /// Fails if the format cannot hold its columns, whatever their values.
    fn check_columns(&self) -> Result<()> {
        Ok(())
    }

    /// What comes before the rows, in a file that has this many.
    fn header(&self, _rows: u64) -> Encoded {
        Encoded::default()
    }

    /// Whether a value might not fit the format.
    fn may_refuse(&self) -> bool {
        false
    }
}

/// Some rows of a chunk, whose row numbers are consecutive.
#[derive(Clone)]
pub struct Rows<'a> {
    /// The `row` field of the first.
    pub first_row: u64,
    /// Their indices in `chunk`, which also index `routes` and `kept`.
    pub range: Range<usize>,
    /// It has an answer for each query. Any values will do if no field shows them.
    pub chunk: &'a Chunk,
    /// The route of each query of the chunk, if a field shows them.
    pub routes: &'a [String],
    /// The kept cells of the chunk.
    pub kept: &'a KeptCells,
    /// The `file` field.
    pub file: &'a str,
    /// The indices in `range` of the rows that have no N or no K, ascending. Of their fields, only
    /// `row` and `file` have values.
    pub missing: &'a [u32],
}

impl<'a> Rows<'a> {
    /// All of `chunk`, with no routes and no kept cells.
    pub fn plain(first_row: u64, chunk: &'a Chunk) -> Self {
        static NO_CELLS: KeptCells = KeptCells::EMPTY;
        let range = 0..chunk.rows();
        Self { first_row, range, chunk, routes: &[], kept: &NO_CELLS, file: "", missing: &[] }
    }

    /// A numeric field of the row at `index`, which lies in the range.
    #[inline(always)]
    pub(super) fn value(&self, index: usize, field: Field) -> i64 {
        let row = self.first_row + (index - self.range.start) as u64;
        with_pairs!(self.chunk, pairs => field.value(row, pairs.queries[index], pairs.answers[index]))
    }
}
