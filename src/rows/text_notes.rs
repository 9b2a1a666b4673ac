//! What the lines of a chunk show besides its rows. A [`Tally`](super::Tally) adds that up.

use serde::{Deserialize, Serialize};

use super::line_kind::{LineCounts, LineKind};
use super::mark_use::MarkUse;
use super::printable::quote;
use super::warning::{Doubt, Doubts};

/// Empty rows with no data row between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EmptyRun {
    /// How many of the chunk's queries come before them.
    pub after: usize,
    /// The line of the first.
    pub line: u64,
    /// How many there are.
    pub count: u64,
}

/// The first number in a chunk or a file that gives `.` or `,` some meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MarkExample {
    /// How many of the chunk's queries come before its row.
    pub after: usize,
    pub(crate) line: u64,
    pub(crate) usage: MarkUse,
    pub(crate) cell: Vec<u8>,
}

/// The last data row so far, good or bad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastRow {
    pub(crate) line: u64,
    /// Whether it has a label such as `Total`.
    pub(crate) is_total: bool,
}

/// What a chunk of text holds besides its rows. Lines count from 0 at its start.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextNotes {
    /// In input order.
    pub empty_runs: Vec<EmptyRun>,
    /// In input order.
    pub mark_examples: Vec<MarkExample>,
    /// How many lines of each kind were passed over.
    pub(crate) skipped: LineCounts,
    /// Whether the last of `empty_runs` comes after `last_row`.
    pub(crate) ends_with_empty_run: bool,
    pub(crate) last_row: Option<LastRow>,
    /// The sum of the row counts that footers state.
    pub(crate) footer_rows: Option<u64>,
    /// At most one entry for each kind.
    pub(super) doubts: Vec<Doubts>,
}

/// The sum of two counts, if either is known.
pub fn add_counts(first: Option<u64>, second: Option<u64>) -> Option<u64> {
    first.into_iter().chain(second).reduce(u64::saturating_add)
}

impl TextNotes {
    /// Notes the last data row so far, good or bad, and whether it is labelled as a total.
    pub(crate) fn note_row(&mut self, line: u64, is_total: bool) {
        self.last_row = Some(LastRow { line, is_total });
        self.ends_with_empty_run = false;
    }

    /// Counts a `line` that is passed over, `after` so many of the chunk's queries.
    pub(super) fn note_skipped(&mut self, kind: LineKind, after: usize, line: u64) {
        self.skipped[kind as usize] += 1;
        match self.empty_runs.last_mut() {
            _ if kind != LineKind::EmptyRow => {}
            Some(run) if self.ends_with_empty_run => run.count += 1,
            _ => {
                self.empty_runs.push(EmptyRun { after, line, count: 1 });
                self.ends_with_empty_run = true;
            }
        }
    }

    /// Notes some `text` on this `line` for a warning.
    pub(crate) fn doubt(&mut self, kind: Doubt, line: u64, text: &[u8]) {
        Doubts { kind, first_line: line, quoted: quote(text), count: 1 }.add_to(&mut self.doubts);
    }

    /// How many rows have a row number but no content.
    pub fn empty_rows(&self) -> u64 {
        self.skipped[LineKind::EmptyRow as usize]
    }

    /// Roughly the memory held.
    pub fn heap_bytes(&self) -> usize {
        let cells: usize = self.mark_examples.iter().map(|example| example.cell.capacity()).sum();
        cells + self.empty_runs.capacity() * size_of::<EmptyRun>()
    }
}
