//! Another program's answers under a header that names their fields.

use std::ops::Range;

use super::classify::{self, Class, SplitLine};
use super::detect::{Layout, Line, Lines, MAX_TITLES, Split};
use super::dialect::Dialect;
use super::problem::Problem;
use super::record_reader::RecordReader;
use super::split::{Cells, Syntax};
use crate::error::Result;
use crate::io::Input;
use crate::rows::{Field, LineKind, Roles, TextOptions, is_number, undecorate};

/// The fields that a header can name, in the order of their numbers.
const NAMED: [Field; 6] = [Field::Row, Field::N, Field::K, Field::Steps, Field::Ways, Field::Route];

/// The rows under a header that names fields.
pub struct AnswerTable {
    pub dialect: Dialect,
    header_text: Vec<u8>,
    /// The column of each of [`NAMED`].
    columns: [Option<usize>; NAMED.len()],
    cells: Cells,
    /// The part of the current record that is still to be read.
    unread: Option<Range<usize>>,
}

impl AnswerTable {
    /// Takes the titles and the header off `input`, if it has a header that names fields.
    pub fn detect(input: &mut Input, options: &TextOptions) -> Result<Option<Self>> {
        let mut lines = Lines::new(input, None);
        let Some(layout) = find_header(&mut lines, options.delimiter)? else { return Ok(None) };
        let header = layout.header.as_ref().expect("the layout is that of a header");
        let header_text = header.line.text.to_vec();
        // The classifier takes a line for data if it has a number in one of two columns.
        let [numbers @ .., route] = field_columns(&header.cells);
        let mut named: Vec<usize> = numbers.into_iter().flatten().collect();
        if named.is_empty() {
            named.extend(route);
        }
        named.sort_unstable();
        let columns = Some([named[named.len().saturating_sub(2)], named[named.len() - 1]]);
        let mut dialect =
            Layout { columns, ..layout }.into_dialect(lines, &Roles::default(), None)?;
        dialect.marks.decimal = options.decimal;
        let columns = field_columns(dialect.header.as_ref().expect("there is a header"));
        Ok(Some(Self { cells: dialect.cell_buffer(), dialect, header_text, columns, unread: None }))
    }

    /// Whether the header has this `field`.
    pub fn names(&self, field: Field) -> bool {
        self.columns[field as usize].is_some()
    }

    /// The fields to grade: those `chosen`, or else all the numbers that the header names.
    pub fn fields(&self, chosen: Option<&[Field]>) -> Result<Vec<Field>, Problem<'_>> {
        let is_named = |field: &Field| self.names(*field);
        match chosen {
            Some(chosen) => match chosen.iter().find(|field| !is_named(field)) {
                Some(&field) => Err(Problem::MissingField(field)),
                None => Ok(chosen.to_vec()),
            },
            None if Field::ANSWER.iter().any(is_named) => {
                Ok(Field::ALL.into_iter().filter(is_named).collect())
            }
            None => Err(Problem::NoAnswerFields(&self.header_text)),
        }
    }

    /// The current row's cell for `field`.
    pub fn cell(&self, field: Field) -> &[u8] {
        self.columns[field as usize].map_or(b"", |column| self.cells.get(column))
    }

    /// Moves to the next row. Returns false at the end of the file.
    pub fn next_row(&mut self, records: &mut RecordReader) -> Result<bool> {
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
fn field_columns(names: &Cells) -> [Option<usize>; NAMED.len()] {
    NAMED
        .map(|field| (0..names.filled_len()).rfind(|&at| field_named(names.get(at)) == Some(field)))
}

/// The layout under the best header above the first line of numbers, if any line names a field.
fn find_header(lines: &mut Lines<'_>, chosen_delimiter: Option<u8>) -> Result<Option<Layout>> {
    let (mut best, mut titles) = (None::<Split>, 0);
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
                |cell| field_named(cell).is_some_and(|field| Field::GRADED.contains(&field));
            let is_certain = split.cells.iter().any(has_answer) && !line.is_comment();
            syntax = split.syntax;
            best = Some(split);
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
                    best = best.filter(|header| header.cells.len() == row.cells.len());
                }
                break;
            }
        }
    }
    Ok(best.map(|header| Layout { syntax, ..Layout::under(header) }))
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

fn field_named(cell: &[u8]) -> Option<Field> {
    let name = undecorate(cell);
    NAMED.into_iter().find(|field| name.eq_ignore_ascii_case(field.name().as_bytes()))
}
