//! Collects the rows of a chunk while they are decoded.

use super::line_kind::LineKind;
use super::notes::{BadRow, Notes};
use super::printable::printable;
use crate::error::Diagnostic;
use crate::game::{Pair, Pairs, Word};

/// The limit on a row of text, in bytes, and the message for a row that is over it.
pub const MAX_ROW_BYTES: usize = 1 << 20;
pub const LONG_ROW: &str = "the row is longer than the limit of 1 MiB";

/// The queries of one chunk, in its width, together with its notes.
pub struct ChunkBuilder<'a, W> {
    /// In input order, all on the board.
    pub queries: &'a mut Vec<Pair<W>>,
    pub notes: &'a mut Notes,
}

impl<'a, W: Word> ChunkBuilder<'a, W> {
    pub fn new(pairs: &'a mut Pairs<W>, notes: &'a mut Notes) -> Self {
        Self { queries: &mut pairs.queries, notes }
    }

    /// Drops the rows so far.
    pub fn clear(&mut self) {
        self.queries.clear();
        self.notes.clear();
    }

    /// Records a bad row at the current line: as a reject if `is_skipped`, or else as the fault.
    pub fn refuse(&mut self, reason: Diagnostic, text: &[u8], is_skipped: bool) {
        let (after, line) = (self.queries.len(), self.notes.lines);
        let row = BadRow { after, line, reason, text: printable(text) };
        if is_skipped { self.notes.rejects.push(row) } else { self.notes.fault = Some(row) }
    }

    /// Counts the current line as one that is no data row.
    pub fn pass_over(&mut self, kind: LineKind) {
        self.notes.text.note_skipped(kind, self.queries.len(), self.notes.lines);
    }

    /// Makes a bad row of every query, as [`Self::refuse`] does.
    pub fn refuse_all(&mut self, reason: &Diagnostic, is_skipped: bool) {
        let bad_row = |index| {
            let line = self.notes.line_of(index);
            let text = self.notes.row_texts.get(index).map(printable).unwrap_or_default();
            BadRow { after: 0, line, reason: reason.clone(), text }
        };
        let mut rows: Vec<_> = (0..self.queries.len()).map(bad_row).collect();
        if is_skipped {
            rows.extend(self.notes.rejects.drain(..).map(|bad| BadRow { after: 0, ..bad }));
            self.notes.rejects = rows;
            self.notes.sort_rejects();
        } else if let Some(first) = rows.into_iter().next() {
            self.notes.fault = Some(first);
        }
        self.queries.clear();
        self.notes.kept.clear();
        self.notes.missing.clear();
    }

    /// Drops the query of this `index` and all that follows it, and ends the run at its line.
    #[cfg(feature = "columnar")]
    pub fn fail_at(&mut self, index: usize, reason: Diagnostic) {
        self.queries.truncate(index);
        self.notes.lines = self.notes.line_of(index);
        self.notes.rejects.retain(|bad| bad.after <= index);
        self.notes.missing.retain(|&missing| (missing as usize) < index);
        self.refuse(reason, b"", false);
    }

    /// Adds the query of the current line.
    #[inline]
    pub fn push(&mut self, query: Pair<u64>) {
        self.notes.start_queries_at(self.queries.len());
        self.queries.push(W::narrow_pair(query));
    }

    /// Adds a placeholder query for a row that has no N or no K. `on_board` is any position of the
    /// board.
    pub fn push_missing(&mut self, on_board: u64) {
        self.notes.missing.push(self.queries.len() as u32);
        self.push([on_board; 2]);
    }

    /// Completes the chunk once every row has been added.
    pub fn finish(mut self) {
        self.overwrite_placeholders();
        self.notes.data_rows = (self.queries.len() + self.notes.rejects.len()) as u64;
    }

    /// Makes each placeholder repeat a real query, if there is one, so that it needs no table of
    /// its own.
    fn overwrite_placeholders(&mut self) {
        let missing = &self.notes.missing;
        let leading = (0..).zip(missing).take_while(|&(rank, &index)| rank == index).count();
        let Some(&first_query) = self.queries.get(leading) else { return };
        self.queries[..leading].fill(first_query);
        for &index in &missing[leading..] {
            self.queries[index as usize] = self.queries[index as usize - 1];
        }
    }
}
