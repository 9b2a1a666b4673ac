//! What a format does to be written: encode chunks in parallel, and take them in order.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;

use super::encoded::Encoded;
use crate::error::Result;
use crate::game::{Pair, Word};
use crate::rows::{Field, KeptCells};

/// The serial half of writing.
pub trait Writer: Send {
    /// The parallel half, which makes the chunks that this takes.
    fn encoder(&self) -> Arc<dyn Encoder>;

    /// Takes the next rows.
    fn write(&mut self, chunk: &mut Encoded) -> Result<()>;

    /// Completes the output, which has `rows` rows. It is yet to be committed.
    fn finish(&mut self, rows: u64) -> Result<()>;

    /// Roughly the most memory that it holds besides the chunks.
    fn memory_used(&self) -> u64 {
        0
    }
}

/// The parallel half of writing.
pub trait Encoder: Send + Sync {
    /// Appends `rows` to `out`, up to the first that does not fit the format.
    fn encode_any(&self, rows: AnyRows<'_>, out: &mut Encoded) -> Result<()>;

    /// What it shows of each row, after any kept cells.
    fn fields(&self) -> &[Field];

    /// What comes before the rows of a file that has so many.
    fn header(&self, _rows: u64) -> Encoded {
        Encoded::default()
    }

    /// Whether the header states the number of rows.
    fn counts_rows(&self) -> bool {
        false
    }

    /// If it makes values that only its writer can pack into bytes, the size of those of one row.
    fn unpacked_row_bytes(&self) -> Option<u64> {
        None
    }

    /// Whether a value might not fit the format.
    fn may_refuse(&self) -> bool {
        false
    }
}

impl dyn Encoder + '_ {
    /// Appends `rows` to `out`, up to the first that does not fit the format. Panics if `A` is
    /// narrower than `Q`.
    pub fn encode<Q: Word, A: Word>(&self, rows: Rows<'_, Q, A>, out: &mut Encoded) -> Result<()> {
        let rows = match (size_of::<Q>(), size_of::<A>()) {
            (4, 4) => AnyRows::Narrow(rows.cast()),
            (4, 8) => AnyRows::Mixed(rows.cast()),
            (8, 8) => AnyRows::Wide(rows.cast()),
            _ => panic!("answers are at least as wide as their queries"),
        };
        self.encode_any(rows, out)
    }
}

/// [`Rows`] of any widths, since a method of a trait object cannot be generic.
pub enum AnyRows<'a> {
    /// Every value is below 2^31.
    Narrow(Rows<'a, u32, u32>),
    Mixed(Rows<'a, u32, u64>),
    Wide(Rows<'a, u64, u64>),
}

/// Rows whose numbers follow one another.
#[derive(Clone)]
pub struct Rows<'a, Q, A> {
    /// The `row` field of the first.
    pub first_row: u64,
    /// Which of the following to take.
    pub range: Range<usize>,
    /// The queries.
    pub queries: &'a [Pair<Q>],
    /// Their answers; any values will do if no field shows them.
    pub answers: &'a [Pair<A>],
    /// Their routes, if a field shows them.
    pub routes: &'a [String],
    /// Their kept cells.
    pub kept: &'a KeptCells,
    /// Their `file` field.
    pub file: &'a str,
    /// Those in the range that have no N or no K, ascending. Of their fields, only `row` and
    /// `file` have values.
    pub missing: &'a [u32],
}

impl<'a, Q: Word, A: Word> Rows<'a, Q, A> {
    /// All of `queries`, with no kept cells.
    pub fn plain(first_row: u64, queries: &'a [Pair<Q>], answers: &'a [Pair<A>]) -> Self {
        static NONE: KeptCells = KeptCells::EMPTY;
        Self {
            first_row,
            range: 0..queries.len(),
            queries,
            answers,
            routes: &[],
            kept: &NONE,
            file: "",
            missing: &[],
        }
    }

    /// A field of the row at `index`, which lies in the range.
    #[inline(always)]
    pub(super) fn value(&self, index: usize, field: Field) -> i64 {
        let row = self.first_row + (index - self.range.start) as u64;
        field.value(row, self.queries[index], self.answers[index])
    }

    /// The same rows, under other names for the same types.
    fn cast<R: Word, B: Word>(self) -> Rows<'a, R, B> {
        let Self { first_row, range, queries, answers, routes, kept, file, missing } = self;
        Rows {
            first_row,
            range,
            queries: cast_slice(queries),
            answers: cast_slice(answers),
            routes,
            kept,
            file,
            missing,
        }
    }
}
