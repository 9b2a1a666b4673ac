//! Another program's answers as text, in the dialects of query files.
//!
//! Under a header that names fields, each row is one answer. Otherwise the values simply follow one
//! another, however they are spread over lines, as a judge would read them.

use std::collections::VecDeque;
use std::ops::Range;

use super::cells::Cells;
use super::classify::{self, Class, LineKind, SplitLine};
use super::header::Header;
use super::layout::Layout;
use super::messages::Problem;
use super::names::{Column, Roles};
use super::number::{Flaw, Marks, is_number, looks_like_value, undecorate};
use super::preamble::{Line, Lines, MAX_TITLES, Split};
use super::record::{Ending, Record};
use super::syntax::{DELIMITERS, Frame, Syntax};
use super::{Dialect, TextOptions};
use crate::error::{Error, Result};
use crate::format::batch::quote;
use crate::format::{Claim, Field, Truth};
use crate::io::Source;

/// The values of a text file, in order.
pub struct ValueReader {
    records: Records,
    options: TextOptions,
    table: Option<Table>,
    /// Without a header, the values of the current line that are still to be read.
    pending: VecDeque<Claim>,
    /// Whether a line of values has been read.
    has_started: bool,
}

/// The rows under a header that names fields.
struct Table {
    dialect: Dialect,
    header_text: Vec<u8>,
    /// The column of each of [`Field::ALL`].
    columns: [Option<usize>; Field::ALL.len()],
    cells: Cells,
    /// The part of the current record that is still to be read.
    unread: Option<Range<usize>>,
}

impl ValueReader {
    /// Reads `source` up to its first value.
    pub fn open(mut source: Source, options: &TextOptions) -> Result<Self> {
        let table = Table::detect(&mut source, options)?;
        let (next_line, after_cr) = table
            .as_ref()
            .map_or((1, false), |table| (table.dialect.first_line, table.dialect.after_cr));
        Ok(Self {
            records: Records { source, text: vec![], line: 0, next_line, after_cr },
            options: options.clone(),
            table,
            pending: VecDeque::new(),
            has_started: false,
        })
    }

    /// The fields to grade, if there is a header: those `chosen`, or else all that it names.
    pub fn named_fields(&self, chosen: Option<&[Field]>) -> Result<Option<Vec<Field>>> {
        let Some(table) = &self.table else { return Ok(None) };
        let is_named = |field: &Field| table.columns[*field as usize].is_some();
        let problem = match chosen {
            Some(chosen) => match chosen.iter().find(|field| !is_named(field)) {
                Some(&field) => Problem::MissingField(field),
                None => return Ok(Some(chosen.to_vec())),
            },
            None if Field::ANSWER.iter().any(is_named) => {
                return Ok(Some(Field::ALL.into_iter().filter(is_named).collect()));
            }
            None => Problem::NoAnswerFields(&table.header_text),
        };
        Err(Error::data(self.records.source.name(), problem))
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
        let is_table_row = self.records.text.iter().any(|byte| b"\t;|,".contains(byte));
        Ok(match (starts_with(Field::QUERY), starts_with(Field::ANSWER)) {
            (true, true) => is_table_row && starts_with(&[Field::N, Field::K, Field::Steps]),
            (false, false) => is_table_row,
            (is_query, _) => is_query,
        })
    }

    /// Appends a value for each of `fields` to `claims`, or fewer at the end of the file.
    pub fn read(&mut self, fields: &[Field], claims: &mut Vec<Claim>) -> Result<()> {
        if let Some(table) = &mut self.table {
            if table.next_row(&mut self.records)? {
                for &field in fields {
                    let column =
                        table.columns[field as usize].expect("the header names each field");
                    claims.push(self.records.claim(table.cells.get(column), table.dialect.marks)?);
                }
            }
            return Ok(());
        }
        while claims.len() < fields.len()
            && (!self.pending.is_empty() || self.read_line(fields.len())?)
        {
            claims.extend(self.pending.pop_front());
        }
        Ok(())
    }

    /// Queues the values of the next line that has any. An answer has `width` of them. Returns false
    /// at the end of the file.
    fn read_line(&mut self, width: usize) -> Result<bool> {
        while self.pending.is_empty() {
            if !self.records.advance_within_limit(self.options.delimiter)? {
                return Ok(false);
            }
            let line = &self.records.text[..];
            let is_plain = line.iter().all(|byte| byte.is_ascii_digit() || *byte == b' ');
            if !is_plain && !has_values(line, self.options.delimiter) {
                continue;
            }
            let frame = if is_plain { Frame::None } else { Frame::of(line) };
            let mut rest = Some(line);
            while let Some(line) = rest {
                let row;
                (row, rest) = frame.first_row(line);
                let row = frame.strip(row);
                if !self.has_started && is_unknown_header(&row, width) {
                    self.has_started = true;
                    continue;
                }
                self.records.claims_in(&row, width, &self.options, &mut self.pending)?;
            }
        }
        self.has_started = true;
        Ok(true)
    }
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

fn field_named(cell: &[u8]) -> Option<Field> {
    let name = undecorate(cell);
    Field::ALL.into_iter().find(|field| name.eq_ignore_ascii_case(field.name().as_bytes()))
}

impl Table {
    /// Takes the titles and the header off `source`, if it has a header that names fields.
    fn detect(source: &mut Source, options: &TextOptions) -> Result<Option<Self>> {
        let mut lines = Lines::new(source, None);
        let Some(layout) = find_header(&mut lines, options.delimiter)? else { return Ok(None) };
        let header = layout.header.as_ref().expect("the layout is that of a header");
        let header_text = header.line.text.clone();
        // The classifier takes a line for data if it has a number in one of two columns.
        let named: Vec<usize> = field_columns(&header.names).into_iter().flatten().collect();
        let last = named[named.len() - 1];
        let mut name_or_number = [named[named.len().saturating_sub(2)], last].map(Column::Index);
        // Unlike a number, a name moves with the header when rows turn out to have names.
        for column in &mut name_or_number {
            if let Column::Index(index) = *column
                && let name = header.names.get(index)
                && header.names.count(|other| other.eq_ignore_ascii_case(name)) == 1
            {
                *column = Column::Name(String::from_utf8_lossy(name).into());
            }
        }
        let mut dialect = layout.into_dialect(lines, &Roles(Some(name_or_number)), None)?;
        dialect.marks.decimal = options.decimal;
        let columns = field_columns(dialect.header.as_ref().expect("there is a header"));
        Ok(Some(Self { cells: dialect.cell_buffer(), dialect, header_text, columns, unread: None }))
    }

    /// Moves to the next row. Returns false at the end of the file.
    fn next_row(&mut self, records: &mut Records) -> Result<bool> {
        let syntax = self.dialect.syntax;
        loop {
            let unread = match self.unread.take() {
                Some(unread) => unread,
                None if records.advance(syntax.delimiter)? => 0..records.text.len(),
                None => return Ok(false),
            };
            let (raw, rest) = syntax.frame.first_row(&records.text[unread.clone()]);
            self.unread = rest.map(|rest| unread.end - rest.len()..unread.end);
            let text = syntax.frame.strip(raw);
            self.cells.split(&text, syntax.delimiter);
            match classify::among_data(
                SplitLine { raw, text: &text, cells: &self.cells },
                &self.dialect,
            ) {
                Class::Skipped(_) => {}
                Class::OtherHeader => return Err(records.error(Problem::OtherHeader(raw))),
                Class::Omission => return Err(records.error(Problem::Omission(raw))),
                Class::Data | Class::DoubtfulTitle => return Ok(true),
            }
        }
    }
}

/// Kept columns come first, and may have any name, so the last column of a name is the field.
fn field_columns(names: &Cells) -> [Option<usize>; Field::ALL.len()] {
    Field::ALL
        .map(|field| (0..names.filled_len()).rfind(|&at| field_named(names.get(at)) == Some(field)))
}

/// The layout under the best header above the first line of numbers, if any line names a field.
fn find_header(lines: &mut Lines<'_>, chosen_delimiter: Option<u8>) -> Result<Option<Layout>> {
    let (mut best, mut titles) = (None::<Header>, 0);
    let mut syntax = Syntax::plain(b',');
    while titles < MAX_TITLES {
        let Some(line) = lines.look_ahead()? else { break };
        if let Some(declared) = line.declared_delimiter() {
            lines.delimiter = Some(declared);
            continue;
        }
        if !matches!(line.appearance, None | Some(LineKind::Comment)) {
            continue;
        }
        if let Some(split) = names_of_fields(&line, chosen_delimiter) {
            let has_answer =
                |cell| field_named(cell).is_some_and(|field| Field::ANSWER.contains(&field));
            let is_certain = split.cells.iter().any(has_answer) && !line.is_comment();
            syntax = split.syntax;
            best = Some(Header { line, names: split.cells });
            if is_certain {
                break;
            }
        } else if !line.is_comment() {
            titles += 1;
            let is_numbers = |split: &Split| split.cells.count(is_number) == split.cells.len();
            if let Some(row) = line.splits().find(is_numbers) {
                // NumPy's header need not have the separator of its rows.
                if best.as_ref().is_some_and(|header| header.line.is_comment()) {
                    syntax = row.syntax;
                    best = best.filter(|header| header.names.len() == row.cells.len());
                }
                break;
            }
        }
    }
    Ok(best.map(|header| Layout::with_header(syntax, header)))
}

/// The way to split `line` that makes it a header with the name of a field, if there is one.
fn names_of_fields(line: &Line, chosen_delimiter: Option<u8>) -> Option<Split> {
    let is_header = |split: &Split| {
        let fields = split.cells.count(|cell| field_named(cell).is_some());
        // A sentence may have the word "steps".
        let may_be_prose = split.syntax.delimiter == b' ' || line.is_comment();
        let is_prose =
            may_be_prose && (2 * fields < split.cells.len() || split.cells.iter().any(is_number));
        fields > 0 && !is_prose
    };
    let chosen = chosen_delimiter.map(|delimiter| line.split(Syntax::plain(delimiter)));
    line.header_splits().chain(chosen).find(is_header)
}

/// Takes one record after another from the source.
struct Records {
    source: Source,
    /// The current record.
    text: Vec<u8>,
    line: u64,
    next_line: u64,
    after_cr: bool,
}

impl Records {
    fn error(&self, problem: Problem<'_>) -> Error {
        problem.at(self.source.name(), self.line)
    }

    /// Moves to the next record. Returns false at the end of the file.
    fn advance(&mut self, delimiter: u8) -> Result<bool> {
        let Some((size, ending)) = self.peek(delimiter)? else { return Ok(false) };
        self.source.skip(size);
        ending.fault().map_or(Ok(true), |fault| Err(self.error(fault)))
    }

    /// As [`Self::advance`], but takes a line of any length, in parts that end between values.
    fn advance_within_limit(&mut self, delimiter: Option<u8>) -> Result<bool> {
        // With a NUL as the separator, only a quote that starts the line opens a cell.
        let Some((mut size, ending)) = self.peek(0)? else { return Ok(false) };
        if let Some(fault) = ending.fault() {
            let last_gap = self.text.iter().rposition(|&byte| separates_words(byte, delimiter));
            let Some(gap) = last_gap.filter(|_| ending == Ending::Limit { in_quotes: false })
            else {
                return Err(self.error(fault));
            };
            size -= self.text.len() - (gap + 1);
            self.text.truncate(gap);
            self.next_line = self.line;
        }
        self.source.skip(size);
        Ok(true)
    }

    /// Copies the next record, and returns its size in the source and what ended it.
    fn peek(&mut self, delimiter: u8) -> Result<Option<(usize, Ending)>> {
        if std::mem::take(&mut self.after_cr) && self.source.starts_with(b"\n")? {
            self.source.skip(1);
        }
        let mut wanted = 1;
        loop {
            let at_hand = self.source.peek(wanted)?;
            if at_hand.is_empty() {
                return Ok(None);
            }
            let record = Record::first(at_hand, delimiter);
            if matches!(record.ending, Ending::Text { .. }) && at_hand.len() >= wanted {
                wanted = at_hand.len() + 1;
                continue;
            }
            record.text.clone_into(&mut self.text);
            self.after_cr = record.ending == Ending::Line && at_hand[record.size - 1] == b'\r';
            self.line = self.next_line;
            self.next_line += record.lines;
            return Ok(Some((record.size, record.ending)));
        }
    }

    /// Queues the values of `row`: its cells if they are one answer of `width` numbers, with or
    /// without its query, and otherwise its words.
    fn claims_in(
        &self,
        row: &[u8],
        width: usize,
        options: &TextOptions,
        claims: &mut VecDeque<Claim>,
    ) -> Result<()> {
        let mut marks = Marks { decimal: options.decimal, comma_file: false };
        // Only in such a row can a comma or a space be part of a number.
        if row.iter().any(|byte| b"\t;|\"".contains(byte)) {
            let syntax = Syntax::candidates(row, None)[0];
            let cells = syntax.split(row);
            let count = cells.filled_len();
            if [width, Field::BOTH.len()].contains(&count) && cells.count(is_number) == count {
                marks.comma_file = syntax.delimiter == b',';
                for cell in cells.iter() {
                    claims.push_back(self.claim(cell, marks)?);
                }
                return Ok(());
            }
        }
        let words = row.split(|&byte| separates_words(byte, options.delimiter));
        for word in words.filter(|word| !word.is_empty()) {
            claims.push_back(self.claim(word, marks)?);
        }
        Ok(())
    }

    fn claim(&self, cell: &[u8], marks: Marks) -> Result<Claim> {
        if let Some(value) = str::from_utf8(cell).ok().and_then(|digits| digits.parse().ok()) {
            return Ok(Claim::Number(value));
        }
        match marks.parse_signed(cell) {
            Ok(value) => Ok(Claim::Number(value)),
            Err(Flaw::TooLarge) => Ok(Claim::Huge(quote(cell))),
            Err(Flaw::Ambiguous) => Err(self.error(Problem::AmbiguousMark { cell })),
            Err(_) => Ok(Claim::Other(quote(cell))),
        }
    }
}

fn separates_words(byte: u8, chosen_delimiter: Option<u8>) -> bool {
    DELIMITERS.contains(&byte) || matches!(byte, b'\n'..=b'\r') || Some(byte) == chosen_delimiter
}
