//! Reads another program's answers from text with no header: the values between white space and
//! delimiters, on lines of any length.

use super::classify;
use super::split::{DELIMITERS, Frame, Punctuation, Record, Syntax, peek_record};
use crate::error::Result;
use crate::formats::reader::{ChunkSize, Decoder, Next, RawChunk, Reader};
use crate::game::Chunk;
use crate::io::{Block, Input};
use crate::rows::{
    AnswerRequest, Field, LineKind, Marks, Notes, TextOptions, Value, is_number, looks_like_value,
};

/// Parses as it reads, since grading is done in order anyway. Where the ends of lines matter, a chunk
/// is one line: up to the first that has values, and always if there are routes.
pub struct LooseReader {
    /// Whether the last line ended at a CR, which an LF may follow.
    after_cr: bool,
    parser: LineParser,
}

struct LineParser {
    options: TextOptions,
    /// The number of values in one answer.
    width: usize,
    has_routes: bool,
    /// Whether the next row is the first, and so may be a header with names that are not ours.
    may_be_header: bool,
    has_found_values: bool,
}

impl LooseReader {
    pub fn new(options: &TextOptions, request: AnswerRequest<'_>) -> Self {
        let fields = request.fields.unwrap_or(Field::ANSWER);
        let parser = LineParser {
            options: options.clone(),
            width: fields.len(),
            has_routes: fields.contains(&Field::Route),
            may_be_header: true,
            has_found_values: false,
        };
        Self { after_cr: false, parser }
    }

    /// The fast path, for a short line of digits and spaces. Returns false at any other.
    fn read_plain_line(&mut self, input: &mut Input, notes: &mut Notes) -> Result<bool> {
        const MAX_BYTES: usize = 64;
        let text = input.peek(1)?;
        let length = text.iter().take(MAX_BYTES).take_while(|&&byte| is_plain(byte)).count();
        if text.get(length) != Some(&b'\n') {
            return Ok(false);
        }
        self.parser.parse(&text[..length], notes);
        (notes.values.line_goes_on, self.after_cr) = (false, false);
        notes.lines += 1;
        input.skip(length + 1);
        Ok(true)
    }

    /// Adds the values of the next line to `notes`. A line over the limit for a row is taken in parts
    /// that end between values. Returns false at the end of the file.
    fn read_line(&mut self, input: &mut Input, notes: &mut Notes) -> Result<bool> {
        if self.after_cr && input.starts_with(b"\n")? {
            input.skip(1);
        }
        if self.read_plain_line(input, notes)? {
            return Ok(true);
        }
        let has_line = |text: &[u8]| Record::first_whole(text, Punctuation::NONE).is_some();
        let text = peek_record(input, 0, has_line)?;
        if text.is_empty() {
            return Ok(false);
        }
        let mut record = Record::first(text, Punctuation::NONE);
        let fault = record.fault();
        notes.values.line_goes_on = fault.is_some();
        if let Some(fault) = fault {
            let last_gap = record.text.iter().rposition(|&byte| self.parser.ends_word(byte));
            let Some(gap) = last_gap.filter(|_| !record.in_quotes) else {
                notes.fail(fault);
                return Ok(true);
            };
            record.size -= record.text.len() - (gap + 1);
            (record.text, record.lines) = (&record.text[..gap], 0);
        }
        self.parser.parse(record.text, notes);
        notes.lines += record.lines;
        self.after_cr = text[record.size - 1] == b'\r';
        let size = record.size;
        input.skip(size);
        Ok(true)
    }
}

impl Reader for LooseReader {
    fn read(&mut self, input: &mut Input, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        let takes_one_line = self.parser.has_routes || !self.parser.has_found_values;
        let mut notes = Box::<Notes>::default();
        if !self.read_line(input, &mut notes)? {
            return Ok(Next::End);
        }
        let has_room =
            |notes: &Notes| notes.fault.is_none() && notes.values.queue.len() < size.rows;
        while !takes_one_line && has_room(&notes) && self.read_line(input, &mut notes)? {}
        raw.decoder = Some(notes);
        Ok(Next::Full(()))
    }
}

/// A chunk that has been parsed already only has to be handed over.
impl Decoder for Notes {
    fn decode(&mut self, _: &[Block], _: &mut Chunk, notes: &mut Notes) {
        std::mem::swap(self, notes);
    }
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_digit() || byte == b' '
}

impl LineParser {
    fn parse(&mut self, line: &[u8], notes: &mut Notes) {
        let is_plain = line.iter().all(|&byte| is_plain(byte));
        if !is_plain && !self.has_values(line) {
            return;
        }
        // The commas within a route that is written as a list do not count.
        let list_end = line.iter().rposition(|&byte| byte == b']' && self.has_routes);
        let after_list = &line[list_end.unwrap_or(0)..];
        notes.values.has_delimiters = after_list.iter().any(|byte| b"\t;|,".contains(byte));

        let frame = if is_plain { Frame::None } else { Frame::of(line) };
        for row in frame.rows(line) {
            let row = frame.strip(row);
            if self.may_be_header && self.is_foreign_header(&row) {
                self.may_be_header = false;
            } else if self.has_routes || !self.parse_cells(&row, notes) {
                self.parse_words(&row, notes);
            }
        }
        self.has_found_values |= !notes.values.queue.is_empty();
        self.may_be_header &= !self.has_found_values;
    }

    /// Whether `line` is more than a comment or a ruler. `#N/A` is a value.
    fn has_values(&self, line: &[u8]) -> bool {
        let delimiter = self.options.delimiter;
        match classify::by_appearance(line, delimiter) {
            Some(LineKind::Comment) => Syntax::candidates(line, delimiter)
                .iter()
                .any(|syntax| looks_like_value(syntax.split(line, None).get(0))),
            Some(_) => false,
            None => true,
        }
    }

    /// Whether `row` has a name for each value of an answer, between delimiters.
    fn is_foreign_header(&self, row: &[u8]) -> bool {
        let syntax = Syntax::candidates(row, None)[0];
        let cells = syntax.split(row, None);
        syntax.delimiter != b' '
            && self.width > 1
            && cells.filled_len() == self.width
            && !classify::resembles_row(&cells, cells.len(), None)
    }

    /// Adds the cells of `row`, and returns true, if they are the numbers of one answer, with or
    /// without its query. Only in such a row can a comma or a space be part of a number.
    fn parse_cells(&self, row: &[u8], notes: &mut Notes) -> bool {
        if !row.iter().any(|byte| b"\t;|\"".contains(byte)) {
            return false;
        }
        let syntax = Syntax::candidates(row, None)[0];
        let cells = syntax.split(row, None);
        let count = cells.filled_len();
        if ![self.width, Field::BOTH.len()].contains(&count) || cells.count(is_number) != count {
            return false;
        }
        let marks = Marks { decimal: self.options.decimal, comma_file: syntax.delimiter == b',' };
        for cell in cells.iter() {
            notes.values.queue.push_back(Value::from_text(cell, marks, notes.lines));
        }
        true
    }

    fn parse_words(&self, row: &[u8], notes: &mut Notes) {
        let marks = Marks { decimal: self.options.decimal, comma_file: false };
        // A route may be quoted, or written as a list.
        let wrappers: &[u8] = if self.has_routes { b"\"[]" } else { b"" };
        for word in row.split(|&byte| self.ends_word(byte) || wrappers.contains(&byte)) {
            if !word.is_empty() {
                notes.values.queue.push_back(Value::from_text(word, marks, notes.lines));
            }
        }
    }

    fn ends_word(&self, byte: u8) -> bool {
        DELIMITERS.contains(&byte)
            || matches!(byte, b'\n'..=b'\r')
            || Some(byte) == self.options.delimiter
    }
}
