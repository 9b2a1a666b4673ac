//! Reads another program's answers in any format, one answer at a time.
//!
//! In a table, each row is one answer. Text with no header is *loose*: its values follow one
//! another however they are spread over lines, as a judge would read them. Only a route ends with
//! its line, so that one of the wrong length does not put the answers after it out of step.

use std::io::Cursor;

use super::format::Format;
use super::open_file::OpenFile;
use super::reader::{ChunkSize, Next, RawChunk, ReadRequest};
use super::sniff;
use crate::error::{Diagnostic, Error, Result, Setting};
use crate::game::{Chunk, Width};
use crate::io::{Endpoint, Input};
use crate::rows::{AnswerRequest, Field, Notes, ReadOptions, Row, Schema, TextOptions, Value};

const CHUNK_SIZE: ChunkSize = ChunkSize { rows: 4096, bytes: 32 << 10 };

/// A route is held whole while it is graded.
const MAX_ROUTE_POSITIONS: usize = 1 << 21;

/// An open file of answers.
pub struct AnswerReader {
    file: OpenFile,
    raw: RawChunk,
    /// The notes of the current chunk, with the values that are yet to be taken.
    notes: Notes,
    /// The line at which the current chunk starts.
    line: u64,
    fields: Vec<Field>,
    /// Whether the first answer may yet show other fields, as the caller has not chosen them.
    is_guessing: bool,
    /// Whether each row starts with a column `row` that is someone else's numbering.
    skips_first_column: bool,
}

impl AnswerReader {
    /// Opens `endpoint`, which answers `queries`. Unless given, the `fields` are what its header or
    /// shape shows. Of the `options`, the decimal mark, the delimiter, the escape and the
    /// memory apply.
    pub fn open(
        endpoint: &Endpoint,
        chosen: Option<Format>,
        fields: Option<&[Field]>,
        options: &ReadOptions,
        queries: &Schema,
    ) -> Result<Self> {
        if let Some(fields) = fields {
            check_gradable(fields)?;
        }
        // Answers are often ours, and so are UTF-8 whatever the queries are.
        let text = TextOptions { encoding: None, ..options.text.clone() };
        let options =
            ReadOptions { text, memory: options.memory, no_mmap: true, ..ReadOptions::default() };
        let (input, format) = sniff::open(endpoint, chosen, &options)?;
        if fields.is_some_and(|fields| fields.contains(&Field::Route)) && !format.holds_text() {
            let problem = format!("{format} holds no routes; leave `route` out of ");
            return Err(Error::naming(problem, Setting::Fields, ""));
        }
        // A format without text has no kept columns either.
        let shadowed = if format.holds_text() { &queries.shadowed_fields[..] } else { &[] };
        Self::new(input, format, AnswerRequest { fields, shadowed }, &options)
    }

    /// Opens what a program has printed, as text with these `fields`.
    pub fn from_text(text: Vec<u8>, fields: &[Field]) -> Result<Self> {
        let input = Input::from_reader("the output", Cursor::new(text));
        let answers = AnswerRequest { fields: Some(fields), shadowed: &[] };
        Self::new(input, Format::JUDGE, answers, &ReadOptions::default())
    }

    fn new(
        input: Input,
        format: Format,
        answers: AnswerRequest<'_>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let request = ReadRequest {
            read: options,
            board: 0..=0,
            is_chosen: true,
            first_kept: None,
            folders: &[],
            answers: Some(answers),
        };
        let file = OpenFile::new(input, format, &request)?;
        let fields = match &file.schema.answer_columns {
            Some(columns) => columns.graded.iter().map(|&(field, _)| field).collect(),
            None => answers.fields.unwrap_or(Field::ANSWER).to_vec(),
        };
        Ok(Self {
            line: file.schema.first_line,
            file,
            raw: RawChunk::default(),
            notes: Notes::default(),
            fields,
            is_guessing: answers.fields.is_none() && format.holds_text(),
            skips_first_column: false,
        })
    }

    /// What the values of an answer stand for. Reading the first may change this.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Whether a column is named `route`, graded or not.
    pub fn has_route_column(&self) -> bool {
        self.file.schema.answer_columns.as_ref().is_some_and(|columns| columns.has_route)
    }

    /// Replaces `values` by those of the next answer: one for each field, or fewer at the end of
    /// the file. `ours` is the right answer, if there is a query left.
    pub fn read(&mut self, ours: Option<&Row>, values: &mut Vec<Value>) -> Result<()> {
        values.clear();
        if std::mem::take(&mut self.is_guessing) && self.fill()? {
            self.revise_fields(ours);
        }
        if self.skips_first_column && self.fill()? {
            self.notes.values.queue.pop_front();
        }
        // An empty route may be a blank line or nothing at all, so only the steps can tell of it.
        let mut is_unreachable = ours.is_some_and(|row| row.answer[0] == -1);
        for index in 0..self.fields.len() {
            let field = self.fields[index];
            let value = match field {
                Field::Route if is_unreachable && self.skips_empty_routes() => {
                    Value::Route(Box::default())
                }
                _ if !self.fill()? => break,
                Field::Route if self.is_loose() => {
                    self.take_route(self.fields.len() - index - 1)?
                }
                _ => self.notes.values.queue.pop_front().expect("the queue has been filled"),
            };
            if let Value::Ambiguous(cell) = value {
                return Err(self.file.schema.bad_row(self.line + cell.line, cell.reason));
            }
            if field == Field::Steps {
                is_unreachable = matches!(value, Value::Number(-1));
            }
            values.push(value);
        }
        Ok(())
    }

    fn is_loose(&self) -> bool {
        self.file.schema.answer_columns.is_none()
    }

    fn skips_empty_routes(&self) -> bool {
        self.file.schema.answer_columns.as_ref().is_none_or(|columns| columns.skips_empty_routes)
    }

    /// Corrects the guess at the fields, by comparing the first values with `ours`.
    fn revise_fields(&mut self, ours: Option<&Row>) {
        let values = &self.notes.values;
        let starts_with = |fields: &[Field]| {
            let Some(ours) = ours else { return false };
            let mut pairs = fields.iter().zip(&values.queue);
            pairs.all(|(&field, value)| ours.get(field).is_some_and(|x| *value == Value::Number(x)))
        };
        if self.is_loose() && values.queue.len() == Field::BOTH.len() {
            // Four values on the first line are a query with its answer, or else two answers.
            let has_query = match (starts_with(Field::QUERY), starts_with(Field::ANSWER)) {
                (true, true) => values.has_delimiters && starts_with(&Field::BOTH[..3]),
                (false, false) => values.has_delimiters,
                (is_query, _) => is_query,
            };
            if has_query {
                self.fields = Field::BOTH.to_vec();
            }
        } else if self.fields[0] == Field::Row && ours.is_some() && !starts_with(&[Field::Row]) {
            self.fields.remove(0);
            self.skips_first_column = true;
        }
    }

    /// Takes the rest of a line of loose text as a route. If the line has delimiters, it ends with
    /// the values of the `later_fields`, which are left.
    fn take_route(&mut self, later_fields: usize) -> Result<Value> {
        let mut positions = vec![];
        let mut first_flaw = None;
        loop {
            let values = &mut self.notes.values;
            let left = if values.has_delimiters && !values.line_goes_on { later_fields } else { 0 };
            let count = values.queue.len().saturating_sub(left);
            match Value::route(values.queue.drain(..count)) {
                Value::Route(more) => positions.extend(*more),
                flaw => first_flaw = first_flaw.or(Some(flaw)),
            }
            if positions.len() > MAX_ROUTE_POSITIONS {
                let problem = format!(
                    "a route of over {MAX_ROUTE_POSITIONS} positions cannot be graded; leave that \
                     query out"
                );
                return Err(self.file.schema.bad_row(self.line, Diagnostic::new(problem)));
            }
            if !values.line_goes_on || !self.next_chunk()? {
                return Ok(first_flaw.unwrap_or(Value::Route(positions.into())));
            }
        }
    }

    /// Reads on until there is a value to take. Returns false at the end of the file.
    #[inline]
    fn fill(&mut self) -> Result<bool> {
        while self.notes.values.queue.is_empty() {
            if !self.next_chunk()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns false at the end of the file, and fails if the current chunk ended in a bad row.
    fn next_chunk(&mut self) -> Result<bool> {
        if let Some(fault) = self.notes.fault.take() {
            return Err(self.file.schema.bad_row(self.line + fault.line, fault.reason));
        }
        if self.file.read(CHUNK_SIZE, &mut self.raw)? == Next::End {
            return Ok(false);
        }
        self.line += self.notes.lines;
        self.raw.decode(&mut Chunk::new(Width::Wide), &mut self.notes);
        Ok(true)
    }
}

/// Fails unless answers with these `fields` can be right or wrong.
pub fn check_gradable(fields: &[Field]) -> Result<()> {
    if fields.contains(&Field::File) {
        let problem = "`file` cannot be checked; leave it out of ";
        return Err(Error::naming(problem, Setting::Fields, ""));
    }
    if !fields.iter().any(|field| Field::GRADED.contains(field)) {
        let problem = "there is nothing to check unless ";
        return Err(Error::naming(problem, Setting::Fields, " has steps, ways or route"));
    }
    Ok(())
}
