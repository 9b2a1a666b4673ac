//! What one chunk of input turns into.

use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};

use super::kept::KeptCells;
use super::printable::printable;
use super::tally::TextNotes;
use crate::error::Diagnostic;
use crate::game::{Pair, Word};

/// The good rows of a chunk, and everything else that was in it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Batch<Q> {
    /// In input order, all on the board.
    pub queries: Vec<Pair<Q>>,
    /// The rest.
    pub notes: Notes,
}

/// What must be known of a chunk besides its queries. Lines count from 0 at the start of the chunk,
/// since chunks are parsed before it is known how many lines came earlier.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    /// Where the chunk was read.
    pub origin: InputPart,
    /// Its good and bad rows.
    pub data_rows: u64,
    /// The lines in the chunk; for binary input, its records.
    pub lines: u64,
    /// Bad rows that the run goes on past.
    pub rejects: Vec<BadRow>,
    /// The row that ends the run. Nothing after it was parsed.
    pub fault: Option<BadRow>,
    /// The cells to copy to the output, for each query.
    pub kept: KeptCells,
    /// The queries that only stand in for rows without N or K, ascending. Such a row keeps its
    /// place among the others, and is written with empty or null answers.
    pub missing: Vec<u32>,
    /// The lines of text that are no rows, and what else only the whole file can settle.
    pub text: TextNotes,
    /// Ascending. A clean chunk has none.
    line_jumps: Vec<LineJump>,
}

/// One of the files of an input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputPart {
    /// How many were read before it.
    pub part: usize,
    /// Its name, as given.
    pub file: String,
}

/// A query that is not on the line after that of the query before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct LineJump {
    index: u32,
    line: u32,
}

impl LineJump {
    fn line_of(self, index: usize) -> u64 {
        u64::from(self.line) + (index as u64 - u64::from(self.index))
    }
}

impl Notes {
    /// The line, or record, at which the query of this `index` starts.
    pub fn line_of(&self, index: usize) -> u64 {
        let earlier = self.line_jumps.partition_point(|jump| jump.index as usize <= index);
        self.line_jumps[..earlier].last().copied().unwrap_or_default().line_of(index)
    }

    /// Says that the query of this `index` is on the current line. Queries that follow it line by
    /// line need no call.
    pub(crate) fn start_queries_at(&mut self, index: usize) {
        if self.line_jumps.last().copied().unwrap_or_default().line_of(index) != self.lines {
            self.line_jumps.push(LineJump { index: index as u32, line: self.lines as u32 });
        }
    }

    /// Whether the query of this `index` only stands in for a row without N or K.
    pub fn is_missing(&self, index: usize) -> bool {
        self.missing.binary_search(&(index as u32)).is_ok()
    }

    /// Roughly the memory held.
    pub fn bytes(&self) -> u64 {
        let texts: usize = self.rejects.iter().map(BadRow::heap_bytes).sum();
        let rejects = self.rejects.capacity() * size_of::<BadRow>() + texts;
        let jumps = self.line_jumps.capacity() * size_of::<LineJump>();
        let rows = self.kept.bytes() + self.missing.capacity() * size_of::<u32>();
        let others = self.text.heap_bytes() + self.origin.file.capacity();
        (size_of::<Self>() + rejects + jumps + rows + others) as u64
    }

    /// Appends the notes to a temporary file. Only this run can read them back.
    pub fn write_to(&self, file: &mut impl Write) -> io::Result<()> {
        let bytes = postcard::to_stdvec(self).map_err(io::Error::other)?;
        file.write_all(&(bytes.len() as u64).to_le_bytes())?;
        file.write_all(&bytes)
    }

    /// Takes from `file` exactly what one call of [`Self::write_to`] wrote.
    pub fn read_from(file: &mut impl Read) -> io::Result<Self> {
        let mut size = [0; 8];
        file.read_exact(&mut size)?;
        let mut bytes = vec![];
        file.take(u64::from_le_bytes(size)).read_to_end(&mut bytes)?;
        postcard::from_bytes(&bytes).map_err(io::Error::other)
    }
}

/// A row that cannot be answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BadRow {
    /// How many of the chunk's queries come before it.
    pub after: usize,
    /// Where it starts.
    pub line: u64,
    /// The column, the value and the remedy.
    pub reason: Diagnostic,
    /// The row, with control characters escaped.
    pub text: String,
}

impl BadRow {
    fn heap_bytes(&self) -> usize {
        const ALLOCATOR_OVERHEAD: usize = 24;
        let strings = [Some(&self.reason.problem), self.reason.value.as_ref(), Some(&self.text)];
        strings.into_iter().flatten().map(|text| text.capacity() + ALLOCATOR_OVERHEAD).sum()
    }
}

impl<Q> Batch<Q> {
    /// The rows of the chunk that have a number: good, bad and empty.
    pub fn rows(&self) -> u64 {
        (self.queries.len() + self.notes.rejects.len()) as u64 + self.notes.text.empty_rows()
    }

    pub(crate) fn clear(&mut self) {
        self.queries.clear();
        let mut kept = std::mem::take(&mut self.notes.kept);
        kept.clear();
        self.notes = Notes { kept, ..Notes::default() };
    }

    /// Records a bad row at the current line: as a reject if `is_skipped`, else as the fault.
    pub(crate) fn refuse(&mut self, reason: Diagnostic, text: &[u8], is_skipped: bool) {
        let (after, line) = (self.queries.len(), self.notes.lines);
        let row = BadRow { after, line, reason, text: printable(text) };
        if is_skipped { self.notes.rejects.push(row) } else { self.notes.fault = Some(row) }
    }
}

impl<Q: Word> Batch<Q> {
    /// Adds a row that has no N or no K. `on_board` is any position of the board.
    pub(crate) fn push_missing(&mut self, on_board: u64) {
        self.notes.missing.push(self.queries.len() as u32);
        self.queries.push([Q::narrow(on_board); 2]);
    }

    /// Makes each stand-in repeat a true query, if there is one, so that it needs no table of its own.
    pub(crate) fn settle_stand_ins(&mut self) {
        let missing = self.notes.missing.iter().map(|&index| index as usize);
        let leading = missing.clone().enumerate().take_while(|(rank, index)| rank == index).count();
        let Some(&first_query) = self.queries.get(leading) else { return };
        for index in missing {
            self.queries[index] =
                if index < leading { first_query } else { self.queries[index - 1] };
        }
    }
}
