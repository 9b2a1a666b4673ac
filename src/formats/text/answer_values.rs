//! Another program's answers as text, in the dialects of query files.
//!
//! Under a header that names fields, each row is one answer. Otherwise the values simply follow one
//! another, however they are spread over lines, as a judge would read them. Only a route ends
//! with its line, so that one of the wrong length does not put the answers after it out of step.

use std::collections::VecDeque;

use super::answer_table::AnswerTable;
use super::classify;
use super::problem::Problem;
use super::record_reader::{RecordReader, separates_words};
use super::split::{Frame, Syntax};
use crate::error::{Error, Result};
use crate::formats::claims::{AnswerOptions, Claim, Truth};
use crate::io::Input;
use crate::rows::{Field, Flaw, LineKind, Marks, TextOptions, is_number, looks_like_value, quote};

/// A route is held whole while it is graded.
const MAX_ROUTE_POSITIONS: usize = 1 << 21;

/// The values of a text file, in order.
pub struct ValueReader {
    records: RecordReader,
    options: TextOptions,
    table: Option<AnswerTable>,
    /// Without a header, the values of the current line that are still to be read.
    pending: VecDeque<Claim>,
    /// Whether a line of values has been read.
    has_started: bool,
    /// Whether routes are among the values, so that a space never groups the digits of a number.
    has_routes: bool,
}

impl ValueReader {
    /// Reads `input` up to its first value.
    pub fn open(mut input: Input, options: &AnswerOptions<'_>) -> Result<Self> {
        let table = AnswerTable::detect(&mut input, options.text)?;
        let dialect = table.as_ref().map(|table| &table.dialect);
        Ok(Self {
            records: RecordReader::new(input, dialect),
            options: options.text.clone(),
            table,
            pending: VecDeque::new(),
            has_started: false,
            has_routes: options.fields.is_some_and(|fields| fields.contains(&Field::Route)),
        })
    }

    /// Whether there is a header with this `field`.
    pub fn names(&self, field: Field) -> bool {
        self.table.as_ref().is_some_and(|table| table.names(field))
    }

    /// The fields to grade, if there is a header: those `chosen`, or else all that it names.
    pub fn named_fields(&self, chosen: Option<&[Field]>) -> Result<Option<Vec<Field>>> {
        let fields = self.table.as_ref().map(|table| table.fields(chosen)).transpose();
        fields.map_err(|problem| Error::in_file(self.records.name(), None, problem.diagnostic()))
    }

    /// Whether there is no header, and the first line is a query with its answer rather than two
    /// answers. Only the `truth` about the first query can tell.
    pub fn starts_with_query(&mut self, truth: Option<&Truth>) -> Result<bool> {
        if self.table.is_some()
            || !self.read_line(Field::ANSWER.len())?
            || self.pending.len() != Field::BOTH.len()
        {
            return Ok(false);
        }
        let starts_with = |fields: &[Field]| {
            let Some(truth) = truth else { return false };
            let mut pairs = fields.iter().zip(&self.pending);
            pairs.all(|(&field, claim)| *claim == Claim::Number(truth[field as usize].into()))
        };
        let is_table_row = self.records.text.iter().any(is_separator);
        Ok(match (starts_with(Field::QUERY), starts_with(Field::ANSWER)) {
            (true, true) => is_table_row && starts_with(&[Field::N, Field::K, Field::Steps]),
            (false, false) => is_table_row,
            (is_query, _) => is_query,
        })
    }

    /// Appends a value for each of `fields` to `claims`, or fewer at the end of the file. `truth` is
    /// that of their query, if there is one left.
    pub fn read(
        &mut self,
        fields: &[Field],
        truth: Option<&Truth>,
        claims: &mut Vec<Claim>,
    ) -> Result<()> {
        // An empty route may be a blank line or nothing at all, so the steps must tell of it.
        let mut is_unreachable = truth.is_some_and(|truth| truth[Field::Steps as usize] == -1);
        if let Some(table) = &mut self.table {
            if is_unreachable && fields == [Field::Route] && table.dialect.width == 1 {
                claims.push(Claim::Route(vec![]));
            } else if table.next_row(&mut self.records)? {
                for &field in fields {
                    claims.push(match field {
                        Field::Route => Claim::route_in_cell(table.cell(field)),
                        _ => claim(table.cell(field), table.dialect.marks, &self.records)?,
                    });
                }
            }
            return Ok(());
        }
        for (index, &field) in fields.iter().enumerate() {
            let value = match field {
                Field::Route if is_unreachable => Claim::Route(vec![]),
                _ if !self.read_line(fields.len())? => break,
                Field::Route => self.take_route(fields.len() - index - 1)?,
                _ => self.pending.pop_front().expect("a line with values has been read"),
            };
            if field == Field::Steps {
                is_unreachable = value == Claim::Number(-1);
            }
            claims.push(value);
        }
        Ok(())
    }

    /// Takes the rest of the line. In a row with separators, `later_fields` values are left.
    fn take_route(&mut self, later_fields: usize) -> Result<Claim> {
        let mut positions = vec![];
        let mut flaw = None;
        loop {
            let is_last_part = !self.records.line_goes_on();
            let is_row = is_last_part && later_fields > 0 && is_table_row(&self.records.text);
            let count = self.pending.len().saturating_sub(if is_row { later_fields } else { 0 });
            match Claim::route(self.pending.drain(..count)) {
                Claim::Route(more) => positions.extend(more),
                other => flaw = flaw.or(Some(other)),
            }
            if positions.len() > MAX_ROUTE_POSITIONS {
                return Err(self.records.error(Problem::LongRoute(MAX_ROUTE_POSITIONS)));
            }
            if is_last_part || !self.read_part(later_fields + 1)? {
                return Ok(flaw.unwrap_or(Claim::Route(positions)));
            }
        }
    }

    /// Queues the values of the next line that has any. An answer has `width` of them. Returns false
    /// at the end of the file.
    fn read_line(&mut self, width: usize) -> Result<bool> {
        while self.pending.is_empty() {
            if !self.read_part(width)? {
                return Ok(false);
            }
        }
        self.has_started = true;
        Ok(true)
    }

    /// As [`Self::read_line`], for one line, or one part of a very long one, which may have none.
    fn read_part(&mut self, width: usize) -> Result<bool> {
        if !self.records.advance_in_parts(self.options.delimiter)? {
            return Ok(false);
        }
        let line = &self.records.text[..];
        let is_plain = line.iter().all(|byte| byte.is_ascii_digit() || *byte == b' ');
        if !is_plain && !has_values(line, self.options.delimiter) {
            return Ok(true);
        }
        let frame = if is_plain { Frame::None } else { Frame::of(line) };
        for row in frame.rows(line) {
            let row = frame.strip(row);
            if !self.has_started && is_unknown_header(&row, width) {
                self.has_started = true;
            } else if self.has_routes {
                queue_words(&row, b"\"[]", &self.options, &self.records, &mut self.pending)?;
            } else {
                queue_claims(&row, width, &self.options, &self.records, &mut self.pending)?;
            }
        }
        Ok(true)
    }
}

/// Whether `line` has the separators of a table, rather than only spaces. Those of a list in
/// brackets do not count.
fn is_table_row(line: &[u8]) -> bool {
    let last_cell = line.rsplit(|&byte| byte == b']').next().unwrap_or(line);
    last_cell.iter().any(is_separator)
}

fn is_separator(byte: &u8) -> bool {
    b"\t;|,".contains(byte)
}

/// Whether a line of a file with no header is more than a comment or a ruler. `#N/A` is a value.
fn has_values(line: &[u8], delimiter: Option<u8>) -> bool {
    match classify::by_appearance(line, delimiter) {
        Some(LineKind::Comment) => Syntax::candidates(line, delimiter)
            .iter()
            .any(|syntax| looks_like_value(syntax.split(line).get(0))),
        Some(_) => false,
        None => true,
    }
}

/// Whether `row` has `width` names between separators, though none is that of a field.
fn is_unknown_header(row: &[u8], width: usize) -> bool {
    let syntax = Syntax::candidates(row, None)[0];
    let cells = syntax.split(row);
    syntax.delimiter != b' '
        && width > 1
        && cells.filled_len() == width
        && !classify::resembles_row(&cells, cells.len(), None)
}

/// Queues the values of `row`: its cells if they are one answer of `width` numbers, with or without
/// its query, and otherwise its words.
fn queue_claims(
    row: &[u8],
    width: usize,
    options: &TextOptions,
    records: &RecordReader,
    claims: &mut VecDeque<Claim>,
) -> Result<()> {
    // Only in such a row can a comma or a space be part of a number.
    if row.iter().any(|byte| b"\t;|\"".contains(byte)) {
        let syntax = Syntax::candidates(row, None)[0];
        let cells = syntax.split(row);
        let count = cells.filled_len();
        if [width, Field::BOTH.len()].contains(&count) && cells.count(is_number) == count {
            let marks = Marks { decimal: options.decimal, comma_file: syntax.delimiter == b',' };
            for cell in cells.iter() {
                claims.push_back(claim(cell, marks, records)?);
            }
            return Ok(());
        }
    }
    queue_words(row, b"", options, records, claims)
}

/// Queues the words of `row`, which also end at any of the bytes `ignored`.
fn queue_words(
    row: &[u8],
    ignored: &[u8],
    options: &TextOptions,
    records: &RecordReader,
    claims: &mut VecDeque<Claim>,
) -> Result<()> {
    let marks = Marks { decimal: options.decimal, comma_file: false };
    let words =
        row.split(|&byte| separates_words(byte, options.delimiter) || ignored.contains(&byte));
    for word in words.filter(|word| !word.is_empty()) {
        claims.push_back(claim(word, marks, records)?);
    }
    Ok(())
}

/// What a cell of the current record claims.
fn claim(cell: &[u8], marks: Marks, records: &RecordReader) -> Result<Claim> {
    if let Some(value) = str::from_utf8(cell).ok().and_then(|digits| digits.parse().ok()) {
        return Ok(Claim::Number(value));
    }
    match marks.parse_signed(cell) {
        Ok(value) => Ok(Claim::Number(value)),
        Err(Flaw::TooLarge) => Ok(Claim::Huge(quote(cell))),
        Err(Flaw::Ambiguous) => Err(records.error(Problem::AmbiguousMark { cell })),
        Err(_) => Ok(Claim::Other(quote(cell))),
    }
}
