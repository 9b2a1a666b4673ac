//! The first lines of a text file, each tried with every separator that it might have.

use super::dialect::{DELIMITERS, can_delimit};
use super::record::{Ending, Record, is_comment};
use super::splitter::{Splitter, split_bare, trim};
use crate::error::{Error, Result};
use crate::io::Source;

/// Detection holds what it has read, so it gives up after this much.
const LONGEST_PREAMBLE: usize = 4 << 20;

/// A place in the input: before a line.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub offset: usize,
    /// From 1.
    pub line: u64,
}

impl Spot {
    pub const START: Self = Self { offset: 0, line: 1 };
}

/// A line as one separator splits it, with its cells trimmed.
#[derive(Clone, Debug)]
pub struct Reading {
    pub delimiter: u8,
    pub cells: Vec<Vec<u8>>,
}

impl Reading {
    pub fn new(text: &[u8], delimiter: u8) -> Self {
        // Setting a `csv` reader up costs far more than splitting one line.
        if !text.contains(&b'"') {
            return Self {
                delimiter,
                cells: split_bare(text, delimiter).map(<[u8]>::to_vec).collect(),
            };
        }
        let mut splitter = Splitter::new(delimiter);
        splitter.split(text);
        Self { delimiter, cells: splitter.cells.iter().map(|cell| trim(cell).to_vec()).collect() }
    }
}

/// A line that is not blank.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: Vec<u8>,
    pub number: u64,
    pub end: Spot,
    /// The separators that occur in it, most preferred first; never none.
    delimiters: Vec<u8>,
}

impl Line {
    pub fn is_comment(&self) -> bool {
        is_comment(&self.text)
    }

    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        self.delimiters.iter().map(|&delimiter| Reading::new(&self.text, delimiter))
    }

    /// The readings as a header, which NumPy writes behind a `#`.
    pub fn header_readings(&self) -> impl Iterator<Item = Reading> {
        let text =
            if self.is_comment() { &self.text.trim_ascii_start()[1..] } else { &self.text[..] };
        self.delimiters.iter().map(|&delimiter| Reading::new(text, delimiter))
    }
}

/// Reads lines without taking them from the source.
pub struct Lines<'a> {
    source: &'a mut Source,
    /// Set by `--delimiter` or a `sep=` line.
    pub delimiter: Option<u8>,
    /// The `sep=` line, if there was one.
    pub declaration: Option<Line>,
    at: Spot,
    after_cr: bool,
}

impl<'a> Lines<'a> {
    pub fn new(source: &'a mut Source, delimiter: Option<u8>) -> Self {
        Self { source, delimiter, declaration: None, at: Spot::START, after_cr: false }
    }

    pub fn refuse(&self, line: u64, problem: &str) -> Error {
        Error::data(self.source.name(), format!("line {line}: {problem}"))
    }

    /// The next line with something in it.
    pub fn next(&mut self) -> Result<Option<Line>> {
        while let Some(line) = self.next_record()? {
            if let Some(declared) = declared_delimiter(&line.text) {
                self.delimiter.get_or_insert(declared);
                self.declaration = Some(line);
            } else if line
                .text
                .iter()
                .any(|&byte| !(b"\"\t;|, ".contains(&byte) || Some(byte) == self.delimiter))
            {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn next_record(&mut self) -> Result<Option<Line>> {
        if self.at.offset > LONGEST_PREAMBLE {
            return Err(
                self.refuse(self.at.line, "no query in the first 4 MiB; remove what precedes them")
            );
        }
        if self.after_cr
            && self.source.peek(self.at.offset + 1)?.get(self.at.offset) == Some(&b'\n')
        {
            self.at.offset += 1;
        }
        let mut wanted = self.at.offset + 1;
        loop {
            let at_hand = self.source.peek(wanted)?;
            let (has_ended, rest) = (at_hand.len() < wanted, &at_hand[self.at.offset..]);
            if rest.is_empty() {
                return Ok(None);
            }
            let first_line = Record::first(rest, b'\n').text;
            // Among spaces, a quote is more likely a title's than the start of a cell of many lines.
            let delimiter =
                Some(occurring(self.delimiter, first_line)[0]).filter(|&found| found != b' ');
            let record = Record::first(rest, delimiter.unwrap_or(b'\n'));
            if matches!(record.ending, Ending::Text { .. }) && !has_ended {
                wanted = at_hand.len() + 1;
                continue;
            }
            let number = self.at.line;
            if let Some(fault) = record.ending.fault() {
                let problem = if first_line.contains(&0) { NOT_TEXT } else { fault };
                return Err(self.refuse(number, problem));
            }
            self.after_cr = rest[record.size - 1] == b'\r';
            self.at = Spot { offset: self.at.offset + record.size, line: number + record.lines };
            let (text, delimiters) = (record.text.to_vec(), occurring(self.delimiter, record.text));
            return Ok(Some(Line { text, number, end: self.at, delimiters }));
        }
    }

    /// Takes everything before `spot` from the source. Returns whether that ends in a CR.
    pub fn skip_to(self, spot: Spot) -> Result<bool> {
        let after_cr = self.source.peek(spot.offset)?[..spot.offset].ends_with(b"\r");
        self.source.skip(spot.offset);
        Ok(after_cr)
    }
}

pub const NOT_TEXT: &str = "this is not text (or it is UTF-16 without a byte order mark); \
                            for raw integers, pass --from bin32 or --from bin64";

fn occurring(fixed: Option<u8>, text: &[u8]) -> Vec<u8> {
    let found: Vec<u8> =
        DELIMITERS.into_iter().filter(|delimiter| text.contains(delimiter)).collect();
    if fixed.is_some() || found.is_empty() { vec![fixed.unwrap_or(b',')] } else { found }
}

/// The separator of Excel's `sep=;` line, which may have been quoted or padded with empty cells.
fn declared_delimiter(text: &[u8]) -> Option<u8> {
    let (key, rest) = text.strip_prefix(b"\"").unwrap_or(text).split_at_checked(4)?;
    let (&delimiter, padding) = rest.split_first()?;
    let is_padded = padding.iter().all(|&byte| byte == delimiter || byte == b'"' || byte == b' ');
    (key.eq_ignore_ascii_case(b"sep=") && can_delimit(delimiter) && is_padded).then_some(delimiter)
}
