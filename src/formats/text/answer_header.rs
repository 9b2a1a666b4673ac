//! Finds the header of another program's answers: a line with the name of a field.

use super::detect::{Layout, Line, Lines, MAX_TITLES, Split};
use super::dialect::Dialect;
use super::split::{Cells, Syntax};
use crate::error::{Diagnostic, Error, Remedy, Result};
use crate::io::Input;
use crate::rows::{
    AnswerRequest, Field, LineKind, Roles, TextOptions, is_number, quote, undecorate,
};

/// Takes the titles and the header off `input`, and says how to read the rest. `None` if there is no
/// such header.
pub fn detect(
    input: &mut Input,
    options: &TextOptions,
    request: AnswerRequest<'_>,
) -> Result<Option<Dialect>> {
    let mut lines = Lines::new(input, None, options.escape);
    let Some(layout) = find_header(&mut lines, options.delimiter)? else { return Ok(None) };
    let header = layout.header.clone().expect("the layout is that of a header");
    let layout = Layout { columns: Some(telling_columns(&header.cells)), ..layout };
    let mut dialect = layout.into_dialect(lines, &Roles::default(), None)?;
    dialect.marks.decimal = options.decimal;

    // A column of row names may have moved the others.
    let names = dialect.header.as_ref().expect("there is a header");
    let Some(mut columns) = request.by_name(|field| column_of(field, names)) else {
        let mut chosen = request.fields.unwrap_or_default().iter();
        let reason = match chosen.find(|&&field| column_of(field, names).is_none()) {
            Some(field) => Diagnostic::new(format!("the header has no column `{}`", field.name()))
                .with_remedy(Remedy::ChangeFields),
            None => Diagnostic::new(format!(
                "the header {} has neither steps nor ways; rename those columns",
                quote(&header.line.text)
            )),
        };
        return Err(Error::in_file(input.name(), None, reason));
    };
    columns.skips_empty_routes = dialect.width == 1;
    dialect.answer_columns = Some(columns);
    Ok(Some(dialect))
}

/// The columns that take the place of N and K when a line is classified, where a number in either
/// makes it a row: the last two of numeric fields, or else that of the route.
fn telling_columns(names: &Cells) -> [usize; 2] {
    let mut columns: Vec<_> =
        Field::ALL.iter().filter_map(|&field| column_of(field, names)).collect();
    if columns.is_empty() {
        columns.extend(column_of(Field::Route, names));
    }
    columns.sort_unstable();
    [columns[columns.len().saturating_sub(2)], columns[columns.len() - 1]]
}

/// Kept columns come first, and may have any name, so the last column of a name is the field.
fn column_of(field: Field, names: &Cells) -> Option<usize> {
    (0..names.filled_len()).rfind(|&column| field_named(names.get(column)) == Some(field))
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
                // NumPy's header need not have the delimiter of its rows.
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

/// The field with the name in `cell`, if it can be graded.
fn field_named(cell: &[u8]) -> Option<Field> {
    let name = undecorate(cell);
    let mut fields = Field::ALL.into_iter().chain([Field::Route]);
    fields.find(|field| field.is_named(name))
}
