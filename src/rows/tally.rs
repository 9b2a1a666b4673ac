//! Adds up, chunk after chunk, what the lines of a file show besides its rows.
//!
//! Chunks are parsed in parallel, and each notes only what it sees. Whatever depends on earlier or
//! later rows is decided here, in input order, so it cannot depend on where the chunks were cut.

use super::line_kind::{LineCounts, LineKind};
use super::notes::Notes;
use super::printable::quote;
use super::schema::Schema;
use super::text_notes::{LastRow, MarkExample, TextNotes, add_counts};
use super::warning::Doubts;
use crate::error::{Diagnostic, Error, Remedy, Result};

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
#[derive(Debug)]
pub struct Tally {
    /// The schema of the file.
    pub schema: Schema,
    /// The line at which the next chunk starts.
    pub line: u64,
    /// How many lines of each kind were passed over.
    pub skipped: LineCounts,
    /// The good and bad rows.
    rows: u64,
    mark_examples: Vec<MarkExample>,
    first_empty_line: Option<u64>,
    /// The empty rows that have a data row after them.
    inner_empty_rows: u64,
    last_row: Option<LastRow>,
    footer_rows: Option<u64>,
    doubts: Vec<Doubts>,
}

impl Tally {
    /// Starts at the first row of a file.
    pub fn new(schema: Schema) -> Self {
        Self {
            line: schema.first_line,
            skipped: schema.skipped,
            schema,
            rows: 0,
            mark_examples: vec![],
            first_empty_line: None,
            inner_empty_rows: 0,
            last_row: None,
            footer_rows: None,
            doubts: vec![],
        }
    }

    /// The error for a row on this `line` of the next chunk.
    pub fn bad_row(&self, line: u64, reason: Diagnostic) -> Error {
        self.schema.bad_row(self.line + line, reason)
    }

    /// The first conflict in the next chunk.
    pub fn find_conflict(&self, chunk: &TextNotes) -> Option<Conflict> {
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
            seen.push((example, self.line + example.line));
        }
        None
    }

    /// Adds the next chunk, or fails with the first bad row that ends the run there.
    pub fn add(&mut self, notes: &Notes) -> Result<()> {
        let conflict =
            self.find_conflict(&notes.text).map(|conflict| (conflict.line, conflict.reason));
        let fault = notes.fault.iter().map(|fault| (fault.line, fault.reason.clone()));
        if let Some((line, reason)) = fault.chain(conflict).min_by_key(|(line, _)| *line) {
            return Err(self.bad_row(line, reason));
        }
        self.add_text(&notes.text);
        self.line += notes.lines;
        self.rows += notes.data_rows;
        Ok(())
    }

    fn add_text(&mut self, chunk: &TextNotes) {
        for (total, count) in self.skipped.iter_mut().zip(chunk.skipped) {
            *total += count;
        }
        self.footer_rows = add_counts(self.footer_rows, chunk.footer_rows);
        for doubts in &chunk.doubts {
            let first_line = self.line + doubts.first_line;
            Doubts { first_line, ..doubts.clone() }.add_to(&mut self.doubts);
        }
        for example in &chunk.mark_examples {
            if self.mark_examples.iter().all(|known| known.usage != example.usage) {
                let line = self.line + example.line;
                self.mark_examples.push(MarkExample { line, ..example.clone() });
            }
        }
        if let Some(run) = chunk.empty_runs.first() {
            self.first_empty_line.get_or_insert(self.line + run.line);
        }
        if let Some(row) = chunk.last_row {
            self.last_row = Some(LastRow { line: self.line + row.line, ..row });
            let trailing = chunk.empty_runs.last().filter(|_| chunk.ends_with_empty_run);
            self.inner_empty_rows =
                self.skipped[LineKind::EmptyRow as usize] - trailing.map_or(0, |run| run.count);
        }
    }

    /// What the user should know, once every chunk is added. Fails if the count line is wrong.
    pub fn finish(&self) -> Result<Vec<Diagnostic>> {
        self.schema.check_count(self.rows)?;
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
        let found = self.rows + self.skipped[LineKind::EmptyRow as usize];
        if let Some(promised) = self.footer_rows.filter(|&promised| promised != found) {
            warnings.push(Diagnostic::new(format_args!(
                "the footer gives the number of rows as {promised}, but it is {found}; check that \
                 the whole table was copied"
            )));
        }
        Ok(warnings)
    }
}
