//! Reads records one at a time, where there is no need for chunks.

use super::dialect::Dialect;
use super::problem::Problem;
use super::split::{DELIMITERS, Ending, NO_DELIMITER, Record};
use crate::error::{Error, Result};
use crate::io::Input;

/// Takes one record after another from the input.
pub struct RecordReader {
    input: Input,
    /// The current record.
    pub text: Vec<u8>,
    line: u64,
    next_line: u64,
    after_cr: bool,
    is_cut: bool,
}

impl RecordReader {
    /// For an input at its start, or at the first row of `dialect`.
    pub fn new(input: Input, dialect: Option<&Dialect>) -> Self {
        let next_line = dialect.map_or(1, |dialect| dialect.first_line);
        let after_cr = dialect.is_some_and(|dialect| dialect.after_cr);
        Self { input, text: vec![], line: 0, next_line, after_cr, is_cut: false }
    }

    pub fn name(&self) -> &str {
        self.input.name()
    }

    /// The error for a problem in the current record.
    pub fn error(&self, problem: Problem<'_>) -> Error {
        problem.at(self.input.name(), self.line)
    }

    /// Moves to the next record. Returns false at the end of the file.
    pub fn advance(&mut self, delimiter: u8) -> Result<bool> {
        let Some((size, fault)) = self.peek(delimiter)? else { return Ok(false) };
        self.input.skip(size);
        fault.map_or(Ok(true), |fault| Err(self.error(fault)))
    }

    /// As [`Self::advance`], but takes a line of any length, in parts that end between values.
    pub fn advance_in_parts(&mut self, delimiter: Option<u8>) -> Result<bool> {
        let Some((mut size, fault)) = self.peek(NO_DELIMITER)? else { return Ok(false) };
        self.is_cut = fault.is_some();
        if let Some(fault) = fault {
            let last_gap = self.text.iter().rposition(|&byte| separates_words(byte, delimiter));
            let Some(gap) = last_gap.filter(|_| matches!(fault, Problem::LongRow)) else {
                return Err(self.error(fault));
            };
            size -= self.text.len() - (gap + 1);
            self.text.truncate(gap);
            self.next_line = self.line;
        }
        self.input.skip(size);
        Ok(true)
    }

    /// Whether the current record is a part of a line that has more.
    pub fn line_goes_on(&self) -> bool {
        self.is_cut
    }

    /// Copies the next record, and returns its size in the input and its fault.
    fn peek(&mut self, delimiter: u8) -> Result<Option<(usize, Option<Problem<'static>>)>> {
        if std::mem::take(&mut self.after_cr) && self.input.starts_with(b"\n")? {
            self.input.skip(1);
        }
        let mut wanted = 1;
        loop {
            let at_hand = self.input.peek(wanted)?;
            if at_hand.is_empty() {
                return Ok(None);
            }
            let record = Record::first(at_hand, delimiter);
            if record.ending == Ending::EndOfText && at_hand.len() >= wanted {
                wanted = at_hand.len() + 1;
                continue;
            }
            record.text.clone_into(&mut self.text);
            self.after_cr = record.ending == Ending::LineBreak && at_hand[record.size - 1] == b'\r';
            self.line = self.next_line;
            self.next_line += record.lines;
            return Ok(Some((record.size, record.fault())));
        }
    }
}

/// Whether `byte` ends a value in text that has no columns.
pub fn separates_words(byte: u8, chosen_delimiter: Option<u8>) -> bool {
    DELIMITERS.contains(&byte) || matches!(byte, b'\n'..=b'\r') || Some(byte) == chosen_delimiter
}
