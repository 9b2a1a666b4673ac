//! Cuts text into chunks that end between records.

use super::dialect::Dialect;
use super::split::{Ending, Punctuation, Record, peek_record, whole_records_length};
use crate::error::Result;
use crate::io::{Block, Input};

/// Takes one chunk after another from the input.
pub struct Chunker {
    punctuation: Punctuation,
    /// Whether the last chunk ended at a CR. It did not wait to see whether an LF follows.
    after_cr: bool,
    /// A row over the limit ends the run, so the rest of it is not worth reading.
    has_met_long_row: bool,
}

impl Chunker {
    /// For an input that is at its first row.
    pub fn new(dialect: &Dialect) -> Self {
        Self {
            punctuation: dialect.punctuation(),
            after_cr: dialect.after_cr,
            has_met_long_row: false,
        }
    }

    /// Takes the whole records among the next `size` bytes that have arrived, or else one longer
    /// record. Returns the number of bytes taken, which is 0 only at the end.
    pub fn next_chunk(
        &mut self,
        input: &mut Input,
        size: usize,
        chunk: &mut Block,
    ) -> Result<usize> {
        if self.has_met_long_row {
            return Ok(0);
        }
        if self.after_cr && input.starts_with(b"\n")? {
            input.skip(1);
        }
        let text =
            peek_record(input, 0, |text| Record::first_whole(text, self.punctuation).is_some())?;
        let mut length = whole_records_length(&text[..text.len().min(size)], self.punctuation);
        if length == 0 {
            let record = Record::first(text, self.punctuation);
            self.has_met_long_row = record.ending == Ending::SizeLimit;
            length = record.size;
        }
        self.after_cr = text[..length].ends_with(b"\r");
        input.take(length, chunk);
        Ok(length)
    }
}
