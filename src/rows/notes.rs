//! What is noted about a chunk of input besides its queries: bad rows, kept cells and line numbers.

use serde::{Deserialize, Serialize};

use super::kept::KeptCells;
use super::row_texts::RowTexts;
use super::text_notes::TextNotes;
use super::value::Values;
use crate::error::Diagnostic;

/// The notes on one chunk. Lines count from 0 at its start, since chunks are decoded before it is
/// known how many lines came earlier.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    /// The file that the chunk is from.
    pub part: InputPart,
    /// The number of its good and bad rows.
    pub data_rows: u64,
    /// The number of its lines; for a format without lines, of its records.
    pub lines: u64,
    /// The bad rows that are skipped.
    pub rejects: Vec<BadRow>,
    /// The bad row that ends the run. Nothing after it was decoded.
    pub fault: Option<BadRow>,
    /// The cells to copy to the output, for each query.
    pub kept: KeptCells,
    /// The row of each query, if the reader was asked for that and its rows are text.
    pub row_texts: RowTexts,
    /// The indices of the rows without N or K, ascending. Each has a placeholder query to keep its
    /// place, and is written with empty or null answers.
    pub missing: Vec<u32>,
    /// In place of queries, if the reader was asked for answers: the cells to grade.
    #[serde(skip)]
    pub values: Values,
    /// What is added up over a whole text file.
    pub text: TextNotes,
    /// Ascending. There are none if each line of the chunk is one query.
    line_jumps: Vec<LineJump>,
}

/// One of the files of an input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputPart {
    /// Its place among the parts, from 0.
    pub index: usize,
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

    /// Notes that the query of this `index` is on the line being decoded. Queries that follow it
    /// line by line need no call.
    #[inline]
    pub(crate) fn start_queries_at(&mut self, index: usize) {
        if self.line_jumps.last().copied().unwrap_or_default().line_of(index) != self.lines {
            self.line_jumps.push(LineJump { index: index as u32, line: self.lines as u32 });
        }
    }

    /// Whether the query of this `index` is the placeholder for a row without N or K.
    pub fn is_missing(&self, index: usize) -> bool {
        self.missing.binary_search(&(index as u32)).is_ok()
    }

    /// How many row numbers the chunk takes: one for each good, bad or empty row.
    pub fn numbered_rows(&self) -> u64 {
        self.data_rows + self.text.empty_rows()
    }

    /// Ends the run at the line being decoded, in a chunk that has no queries.
    pub(crate) fn fail(&mut self, reason: Diagnostic) {
        self.fault = Some(BadRow { after: 0, line: self.lines, reason, text: String::new() });
    }

    /// Puts the rejects back in input order, once some have been added late.
    pub(crate) fn sort_rejects(&mut self) {
        self.rejects.sort_by_key(|bad| (bad.line, bad.after));
    }

    /// Forgets everything, keeping the memory of the kept cells.
    pub(crate) fn clear(&mut self) {
        let mut kept = std::mem::take(&mut self.kept);
        kept.clear();
        *self = Self { kept, ..Self::default() };
    }

    /// Roughly the memory held.
    pub fn bytes(&self) -> u64 {
        let texts: usize = self.rejects.iter().map(BadRow::heap_bytes).sum();
        let rejects = self.rejects.capacity() * size_of::<BadRow>() + texts;
        let jumps = self.line_jumps.capacity() * size_of::<LineJump>();
        let rows = self.kept.bytes() + self.missing.capacity() * size_of::<u32>();
        let others =
            self.text.heap_bytes() + self.row_texts.heap_bytes() + self.part.file.capacity();
        (size_of::<Self>() + rejects + jumps + rows + others) as u64
    }
}

/// A row that cannot be answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BadRow {
    /// How many of the chunk's queries come before it.
    pub after: usize,
    /// The line within the chunk at which it starts.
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
