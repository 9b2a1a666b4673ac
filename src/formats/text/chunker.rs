//! Cuts text into chunks that end between records.

use memchr::{memchr, memrchr2};

use super::dialect::Dialect;
use super::record::{Ending, Record};
use crate::error::Result;
use crate::io::{Block, Input};

/// The state between one chunk and the next.
pub struct Chunker {
    delimiter: u8,
    /// A chunk may end at a CR rather than wait to see whether an LF follows.
    after_cr: bool,
    overlong: bool,
}

impl Chunker {
    /// For text whose preamble has been taken off.
    pub fn new(dialect: &Dialect) -> Self {
        Self { delimiter: dialect.syntax.delimiter, after_cr: dialect.after_cr, overlong: false }
    }

    /// Takes the whole records among the next `size` bytes at hand, or else one longer record.
    /// Returns the bytes taken, which are 0 only at the end.
    pub fn next_chunk(
        &mut self,
        input: &mut Input,
        size: usize,
        chunk: &mut Block,
    ) -> Result<usize> {
        // An overlong row ends the run, so the rest of it is not worth reading.
        if self.overlong {
            return Ok(0);
        }
        if std::mem::take(&mut self.after_cr) && input.starts_with(b"\n")? {
            input.skip(1);
        }
        let mut wanted = 1;
        let (length, last) = loop {
            let at_hand = input.peek(wanted)?;
            let length = match self.whole_records(&at_hand[..at_hand.len().min(size)]) {
                0 => match Record::first(at_hand, self.delimiter) {
                    Record { ending: Ending::Text { .. }, .. } if at_hand.len() >= wanted => {
                        wanted = at_hand.len() + 1;
                        continue;
                    }
                    Record { ending, size, .. } => {
                        self.overlong = matches!(ending, Ending::Limit { .. });
                        size
                    }
                },
                length => length,
            };
            break (length, at_hand[..length].last().copied());
        };
        self.after_cr = last == Some(b'\r');
        input.take(length, chunk);
        Ok(length)
    }

    fn whole_records(&self, text: &[u8]) -> usize {
        let after_last_break = |text| memrchr2(b'\n', b'\r', text).map_or(0, |last| last + 1);
        let mut end = 0;
        // Every line break before the next quote ends a record.
        while let Some(quote) = memchr(b'"', &text[end..]) {
            end += after_last_break(&text[end..end + quote]);
            match Record::first(&text[end..], self.delimiter) {
                Record { ending: Ending::Line, size, .. } => end += size,
                _ => return end,
            }
        }
        end + after_last_break(&text[end..])
    }
}
