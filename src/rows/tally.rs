//! Adds up, chunk after chunk, what the lines of a text file show besides its rows.
//!
//! Chunks are parsed in parallel, and each notes only what it sees. Whatever depends on earlier or
//! later rows is decided here, in input order, so it cannot depend on where the chunks were cut.

use serde::{Deserialize, Serialize};

use super::line_kind::LineKind;
use super::mark_use::MarkUse;
use super::printable::quote;
use super::warning::{Doubt, Doubts};
use crate::error::{Diagnostic, Remedy};

/// A count for each [`LineKind`].
pub type LineCounts = [u64; LineKind::ALL.len()];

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
    doubts: Vec<Doubts>,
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

/// A number whose `.` or `,` cannot mean what it did in an earlier one.
pub struct Conflict {
    /// Its place among the chunk's [`TextNotes::mark_examples`].
    pub index: usize,
    /// Its line within the chunk.
    pub line: u64,
    /// The two numbers and the remedy.
    pub reason: Diagnostic,
}

/// What the chunks so far add up to. Lines count from 1 at the start of the file.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    skipped: LineCounts,
    mark_examples: Vec<MarkExample>,
    first_empty_line: Option<u64>,
    /// The empty rows that have a data row after them.
    inner_empty_rows: u64,
    last_row: Option<LastRow>,
    footer_rows: Option<u64>,
    doubts: Vec<Doubts>,
}

impl Tally {
    /// Starts with the count of the lines above the data.
    pub fn new(skipped: LineCounts) -> Self {
        Self { skipped, ..Self::default() }
    }

    /// The first conflict in the next chunk, which starts at `first_line`.
    pub fn find_conflict(&self, chunk: &TextNotes, first_line: u64) -> Option<Conflict> {
        if chunk.mark_examples.is_empty() {
            return None;
        }
        // Each with its line in the file.
        let mut seen: Vec<_> = self.mark_examples.iter().map(|seen| (seen, seen.line)).collect();
        for (index, example) in chunk.mark_examples.iter().enumerate() {
            let opposite =
                seen.iter().find(|(earlier, _)| earlier.usage.contradicts(example.usage));
            if let Some((earlier, earlier_line)) = opposite {
                let problem = format!(
                    "{} here and {} on line {earlier_line} disagree on which mark is decimal",
                    quote(&example.cell),
                    quote(&earlier.cell)
                );
                let reason = Diagnostic::new(problem).with_remedy(Remedy::NameDecimalMark);
                return Some(Conflict { index, line: example.line, reason });
            }
            seen.push((example, first_line + example.line));
        }
        None
    }

    /// Adds the next chunk, which starts at `first_line`.
    pub fn add(&mut self, chunk: &TextNotes, first_line: u64) {
        for (total, count) in self.skipped.iter_mut().zip(chunk.skipped) {
            *total += count;
        }
        self.footer_rows = add_counts(self.footer_rows, chunk.footer_rows);
        for doubts in &chunk.doubts {
            let first_line = first_line + doubts.first_line;
            Doubts { first_line, ..doubts.clone() }.add_to(&mut self.doubts);
        }
        for example in &chunk.mark_examples {
            if self.mark_examples.iter().all(|known| known.usage != example.usage) {
                let line = first_line + example.line;
                self.mark_examples.push(MarkExample { line, ..example.clone() });
            }
        }
        if let Some(run) = chunk.empty_runs.first() {
            self.first_empty_line.get_or_insert(first_line + run.line);
        }
        if let Some(row) = chunk.last_row {
            self.last_row = Some(LastRow { line: first_line + row.line, ..row });
            let trailing = chunk.empty_runs.last().filter(|_| chunk.ends_with_empty_run);
            self.inner_empty_rows =
                self.skipped(LineKind::EmptyRow) - trailing.map_or(0, |run| run.count);
        }
    }

    /// How many lines of this kind were passed over.
    pub fn skipped(&self, kind: LineKind) -> u64 {
        self.skipped[kind as usize]
    }

    /// What the user should know, now that the file has ended after `rows` good and bad rows.
    pub fn warnings(&self, rows: u64) -> Vec<Diagnostic> {
        let mut warnings: Vec<_> = self.doubts.iter().map(Doubts::warning).collect();
        if let Some(line) = self.first_empty_line.filter(|_| self.inner_empty_rows > 0) {
            let problem = match self.inner_empty_rows {
                1 => format!("line {line} is an empty row, which has a row number but no answer"),
                count => format!(
                    "{count} empty rows, the first on line {line}, have row numbers but no answers"
                ),
            };
            warnings.push(Diagnostic::new(problem).with_remedy(Remedy::AddRowField));
        }
        if let Some(LastRow { line, is_total: true }) = self.last_row {
            warnings.push(Diagnostic::new(format_args!(
                "line {line}, the last row, is labelled as a total, but is taken as a query; if it \
                 is none, remove it"
            )));
        }
        let found = rows + self.skipped(LineKind::EmptyRow);
        if let Some(promised) = self.footer_rows.filter(|&promised| promised != found) {
            warnings.push(Diagnostic::new(format_args!(
                "the footer gives the number of rows as {promised}, but it is {found}; check that \
                 the whole table was copied"
            )));
        }
        warnings
    }
}
