//! The first lines of a text file, read without taking them from the input.

use std::rc::Rc;

use crate::error::{Diagnostic, Error, Location, Result};
use crate::formats::text::classify;
use crate::formats::text::comments::{is_comment, uncomment};
use crate::formats::text::problem::not_text;
use crate::formats::text::split::{
    Cells, Punctuation, Record, Syntax, can_delimit, likely_delimiters, peek_record,
};
use crate::io::Input;
use crate::rows::{BOM, LineKind};

/// Detection gives up after this many bytes, since all that it has read stays in memory.
const MAX_PREAMBLE_BYTES: usize = 4 << 20;

/// After this many lines that are neither data nor comments, the first row must be among them.
pub const MAX_TITLES: usize = 100;

/// The start of a line in the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    offset: usize,
    /// From 1.
    pub line: u64,
    /// Whether the byte before is a CR, whose LF may be yet to come.
    pub after_cr: bool,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1, after_cr: false };
}

/// A line as one syntax splits it.
#[derive(Clone, Debug)]
pub struct Split {
    pub line: Line,
    pub syntax: Syntax,
    pub cells: Cells,
}

/// A record near the top of the file.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: Rc<[u8]>,
    /// From 1.
    pub number: u64,
    /// Where the next one starts.
    pub end: Position,
    /// What it seems to be; `None` for a title, a header or a row.
    pub appearance: Option<LineKind>,
    chosen_delimiter: Option<u8>,
    escape: Option<u8>,
}

impl Line {
    pub fn is_comment(&self) -> bool {
        is_comment(&self.text)
    }

    pub fn split(&self, syntax: Syntax) -> Split {
        Split { line: self.clone(), syntax, cells: syntax.split(&self.text, self.escape) }
    }

    /// Each way to split it, most likely first. There is always at least one.
    pub fn splits(&self) -> impl Iterator<Item = Split> {
        self.syntaxes().map(|syntax| self.split(syntax))
    }

    /// Each way to split it as a header, which NumPy writes behind a `#`.
    pub fn header_splits(&self) -> impl Iterator<Item = Split> {
        let names = uncomment(&self.text);
        self.syntaxes().map(|syntax| Split {
            line: self.clone(),
            syntax,
            cells: syntax.split(names, self.escape),
        })
    }

    fn syntaxes(&self) -> impl Iterator<Item = Syntax> {
        Syntax::candidates(&self.text, self.chosen_delimiter).into_iter()
    }

    /// The number, if the line has nothing else.
    pub fn lone_number(&self) -> Option<u64> {
        str::from_utf8(self.text.trim_ascii()).ok()?.parse().ok()
    }

    /// The delimiter, if this is Excel's `sep=;` line, which may be quoted or padded with empty cells.
    pub fn declared_delimiter(&self) -> Option<u8> {
        let (key, rest) =
            self.text.strip_prefix(b"\"").unwrap_or(&self.text).split_at_checked(4)?;
        let (&delimiter, padding) = rest.split_first()?;
        let is_padded = padding.iter().all(|byte| [delimiter, b'"', b' '].contains(byte));
        (key.eq_ignore_ascii_case(b"sep=") && can_delimit(delimiter) && is_padded)
            .then_some(delimiter)
    }
}

/// A cursor over the first lines.
pub struct Lines<'a> {
    input: &'a mut Input,
    /// The delimiter, once it is certain.
    pub delimiter: Option<u8>,
    pub escape: Option<u8>,
    /// Where the next line starts. Set it to read lines again.
    pub position: Position,
}

impl<'a> Lines<'a> {
    pub fn new(input: &'a mut Input, delimiter: Option<u8>, escape: Option<u8>) -> Self {
        Self { input, delimiter, escape, position: Position::START }
    }

    pub fn refuse(&self, line: u64, reason: Diagnostic) -> Error {
        Error::in_file(self.input.name(), Some(Location::Line(line)), reason)
    }

    /// The next line, or `None` at the end.
    pub fn next(&mut self) -> Result<Option<Line>> {
        let Position { mut offset, line: number, after_cr } = self.position;
        if offset > MAX_PREAMBLE_BYTES {
            let problem = "no query in the first 4 MiB; remove what precedes them";
            return Err(self.refuse(number, Diagnostic::new(problem)));
        }
        if after_cr && self.input.peek(offset + 1)?.get(offset) == Some(&b'\n') {
            offset += 1;
        }
        let (delimiter, escape) = (self.delimiter, self.escape);
        let punctuation = |text: &[u8]| likely_punctuation(text, delimiter, escape);
        let has_record = |text: &[u8]| Record::first_whole(text, punctuation(text)).is_some();
        let text = peek_record(self.input, offset, has_record)?;
        if text.is_empty() {
            return Ok(None);
        }
        let record = Record::first(text, punctuation(text));
        if let Some(fault) = record.fault() {
            let has_nul = Record::first(text, Punctuation::NONE).text.contains(&0);
            return Err(self.refuse(number, if has_nul { not_text() } else { fault }));
        }
        self.position = Position {
            offset: offset + record.size,
            line: number + record.lines,
            after_cr: text[record.size - 1] == b'\r',
        };
        Ok(Some(Line {
            text: record.text.into(),
            number,
            end: self.position,
            appearance: classify::by_appearance(record.text, delimiter),
            chosen_delimiter: delimiter,
            escape,
        }))
    }

    /// As [`Self::next`], but ends at a line that cannot be read, which the row parser will report.
    pub fn look_ahead(&mut self) -> Result<Option<Line>> {
        match self.next() {
            Err(Error::Data { .. }) => Ok(None),
            other => other,
        }
    }

    /// The text after the last line, as far as it can be had without waiting.
    pub fn arrived(&mut self) -> Result<&[u8]> {
        Ok(&self.input.peek(self.position.offset)?[self.position.offset..])
    }

    /// Takes everything before `position` from the input, or at least the BOM that is no part of a row.
    pub fn consume_to(self, position: Position) -> Result<()> {
        let has_bom = position.offset == 0 && self.input.starts_with(BOM)?;
        self.input.skip(if has_bom { BOM.len() } else { position.offset });
        Ok(())
    }
}

/// What ends the record at the start of `text`, going by the likeliest delimiter of its first line.
fn likely_punctuation(
    text: &[u8],
    chosen_delimiter: Option<u8>,
    escape: Option<u8>,
) -> Punctuation {
    let by_lines = Punctuation { escape, ..Punctuation::NONE };
    match likely_delimiters(Record::first(text, by_lines).text, chosen_delimiter)[0] {
        // Among spaces, a quote is more likely part of a title than the start of a long cell.
        b' ' => by_lines,
        delimiter => Punctuation { delimiter, escape },
    }
}
