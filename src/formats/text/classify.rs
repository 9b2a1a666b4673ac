//! Decides what a line is. Nothing else may pass a line over.
//!
//! The rule is that a line which might be a query is data, so that it is answered or refused as a
//! bad row. How much can be said depends on how much is known:
//!
//! | Known | Function |
//! | --- | --- |
//! | nothing yet | [`by_appearance`] |
//! | the syntax, while the header is sought | [`resembles_row`] |
//! | the dialect, for a line above the data | [`above_data`] |
//! | the dialect, for any later line | [`among_data`] |

use super::comments::{is_comment, is_prose, uncomment};
use super::dialect::Dialect;
use super::patterns::{self, Ruler};
use super::split::{Cells, DELIMITERS, Frame, Punctuation};
use crate::rows::{LineKind, Roles, is_decorated_number, is_number, looks_like_value, same_name};

/// What a line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A row, good or bad.
    Data,
    /// A line that is passed over.
    Skipped(LineKind),
    /// A title that has the numbers of a query, though not the shape of a row.
    DoubtfulTitle,
    /// A header that disagrees with the first.
    OtherHeader,
    /// A line such as `...`, which stands for rows that a printed table leaves out.
    Omission,
}

/// A line, split by the file's syntax.
#[derive(Clone, Copy)]
pub struct SplitLine<'a> {
    /// As it is in the file.
    pub raw: &'a [u8],
    /// Without its frame.
    pub text: &'a [u8],
    pub cells: &'a Cells,
}

/// What a line seems to be before anything is known of its file; `None` for a title, header or row.
pub fn by_appearance(line: &[u8], chosen_delimiter: Option<u8>) -> Option<LineKind> {
    let is_filler =
        |byte: &u8| *byte == b'"' || DELIMITERS.contains(byte) || Some(*byte) == chosen_delimiter;
    if line.iter().all(|&byte| byte == b' ') {
        Some(LineKind::Blank)
    } else if Frame::of(line).strip(line).iter().all(is_filler) && !patterns::is_lone_bracket(line)
    {
        Some(LineKind::EmptyRow)
    } else if is_comment(line) {
        Some(LineKind::Comment)
    } else if patterns::ruler(line).is_some() || patterns::is_lone_bracket(line) {
        Some(LineKind::Ruler)
    } else if patterns::footer_count(line).is_some() {
        Some(LineKind::Footer)
    } else {
        None
    }
}

/// Whether cells were meant as a row, however damaged, and so cannot be the header of rows that
/// have `width` cells. `columns` are those of N and K, if they are known.
pub fn resembles_row(cells: &Cells, width: usize, columns: Option<[usize; 2]>) -> bool {
    let is_value = |column: usize| looks_like_value(cells.get(column));
    let has_value = match columns {
        _ if cells.len() != width => is_value(0),
        Some(columns) => columns.into_iter().any(is_value),
        None => cells.iter().any(looks_like_value),
    };
    let is_decorated = |column: usize| is_decorated_number(cells.get(column));
    has_value
        || columns.unwrap_or([0, 1]).into_iter().any(is_decorated)
            && cells.count(is_decorated_number) >= 2
}

/// Classifies a line above the data, other than the header.
pub fn above_data(line: SplitLine<'_>, dialect: &Dialect) -> Class {
    let SplitLine { raw, text, cells } = line;
    let kind = match by_appearance(raw, Some(dialect.syntax.delimiter)) {
        // Above the data, an empty row gets no row number.
        Some(LineKind::EmptyRow) => LineKind::Blank,
        None | Some(LineKind::Footer) => LineKind::Title,
        Some(kind) => kind,
    };
    let [n, k] = dialect.columns.map(|column| cells.get(column));
    let has_values = looks_like_value(n) && looks_like_value(k) && (is_number(n) || is_number(k));
    let starts_like_row = is_number(cells.get(0)) || has_numeric_id(text);
    if is_prose(text) {
        if spans_lines(text) { Class::DoubtfulTitle } else { Class::Skipped(LineKind::Comment) }
    } else if cells.len() == dialect.width && has_values {
        Class::Data
    } else if are_decorated_numbers(cells, dialect.columns)
        || starts_like_row && cells.count(is_number) >= 2
        || starts_like_row && cells.len() == dialect.width && cells.filled_len() > 1
    {
        Class::DoubtfulTitle
    } else {
        Class::Skipped(kind)
    }
}

/// Classifies a line below the header.
pub fn among_data(line: SplitLine<'_>, dialect: &Dialect) -> Class {
    let SplitLine { raw, text, cells } = line;
    if cells.len() == dialect.width && dialect.columns.iter().any(|&at| is_number(cells.get(at))) {
        return Class::Data;
    }
    if cells.filled_len() == 0 {
        return Class::Skipped(if cells.len() > 1 { LineKind::EmptyRow } else { LineKind::Blank });
    }
    if let Some(class) = as_printed_extra(line, dialect) {
        return class;
    }
    if let Some((_, kind)) = dialect.repeatable_lines.iter().find(|(known, _)| known == raw) {
        return Class::Skipped(*kind);
    }
    if repeats_header(cells, dialect) {
        return Class::Skipped(LineKind::Header);
    }
    if has_moved_name(line, dialect) || names_other_columns(text, dialect) {
        return Class::OtherHeader;
    }
    if is_comment(text) && !spans_lines(text) && !is_row_behind_hash(line, dialect) {
        return Class::Skipped(LineKind::Comment);
    }
    Class::Data
}

/// Whether a line that is passed over as this `kind` might yet have been meant as a row.
pub fn might_be_row(kind: LineKind, cells: &Cells, dialect: &Dialect) -> bool {
    let is_free_text = match kind {
        LineKind::Comment | LineKind::Title => true,
        LineKind::Footer => dialect.width > 1 && !dialect.syntax.is_printed(),
        LineKind::Blank | LineKind::EmptyRow | LineKind::Header | LineKind::Ruler => false,
    };
    is_free_text && cells.len() == dialect.width
}

/// A comment that spans lines has swallowed what may be rows.
fn spans_lines(text: &[u8]) -> bool {
    text.iter().any(|byte| b"\n\r".contains(byte))
}

/// Recognises what a program has printed among or below the rows.
fn as_printed_extra(line: SplitLine<'_>, dialect: &Dialect) -> Option<Class> {
    let SplitLine { raw, text, cells } = line;
    // R's data.table leaves rows out with dashes.
    let is_dashed_gap = dialect.has_row_names && text.trim_ascii() == b"---";
    let is_gap = is_dashed_gap || patterns::is_ellipsis(cells);
    if is_gap || dialect.syntax.is_printed() && patterns::tells_of_omitted_rows(text) {
        return Some(Class::Omission);
    }
    let is_ruler = dialect.has_rulers && patterns::ruler(raw) == Some(Ruler::Long)
        || dialect.syntax.frame == Frame::Brackets && patterns::is_lone_bracket(raw);
    if is_ruler {
        return Some(Class::Skipped(LineKind::Ruler));
    }
    let is_footer = cells.count(is_number) < 2 || dialect.syntax.delimiter == b' ';
    (is_footer && !is_comment(text) && patterns::footer_count(text).is_some())
        .then_some(Class::Skipped(LineKind::Footer))
}

fn are_decorated_numbers(cells: &Cells, columns: [usize; 2]) -> bool {
    columns.iter().all(|&column| is_decorated_number(cells.get(column)))
}

/// Whether the line starts with an id such as `#1042`.
fn has_numeric_id(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [b'#', b'0'..=b'9', ..])
}

/// Whether a line that starts with `#` is a row: `#N/A,#N/A`, `#A12,,` or `#72,5,18,slow, twice`.
fn is_row_behind_hash(line: SplitLine<'_>, dialect: &Dialect) -> bool {
    let SplitLine { text, cells, .. } = line;
    let by_spaces = dialect.syntax.delimiter == b' ';
    let may_have_id = !dialect.columns.contains(&0);
    let [n, k] = dialect.columns.map(|column| cells.get(column));
    let (first, numbers) = (cells.get(0), cells.count(is_number));
    let is_one_word = !first.contains(&b' ');
    let has_id =
        may_have_id && !by_spaces && (is_one_word || is_number(uncomment(first).trim_ascii()));
    if is_prose(text) {
        return has_id && (cells.len() == dialect.width || is_number(n) && is_number(k));
    }
    if cells.len() == dialect.width && (has_id || looks_like_value(n) || looks_like_value(k)) {
        return true;
    }
    if cells.len() == 1 {
        return may_have_id && is_one_word && has_numeric_id(text);
    }
    if has_numeric_id(text) || looks_like_value(first) {
        let has_shape_of_row = is_one_word || cells.len() == dialect.width;
        return numbers > 0 || !by_spaces && has_shape_of_row;
    }
    let is_id = may_have_id || is_one_word && first.iter().any(u8::is_ascii_digit);
    is_id && (numbers >= 2 || numbers == 1 && is_one_word && !by_spaces)
}

fn repeats_header(cells: &Cells, dialect: &Dialect) -> bool {
    let Some(header) = &dialect.header else { return false };
    let names = header.iter().skip(usize::from(dialect.has_row_names));
    header.filled_len() == cells.filled_len() + usize::from(dialect.has_row_names)
        && names.zip(cells.iter()).all(|(name, cell)| same_name(name, cell))
}

/// Whether the line has the name of N or of K, but not above that column.
fn has_moved_name(line: SplitLine<'_>, dialect: &Dialect) -> bool {
    let Some(header) = dialect.header.as_ref().filter(|_| !is_comment(line.text)) else {
        return false;
    };
    let first_named = usize::from(dialect.has_row_names);
    let has_moved = |&column: &usize| {
        let mut cells = line.cells.iter().zip(first_named..);
        cells.any(|(cell, at)| {
            at != column && !cell.is_empty() && same_name(cell, header.get(column))
        })
    };
    line.cells.len() + first_named == dialect.width && dialect.columns.iter().any(has_moved)
}

/// Whether `text` names N and K, as a header does. A comment counts only if it has them in other
/// columns.
fn names_other_columns(text: &[u8], dialect: &Dialect) -> bool {
    let Some(roles) = &dialect.roles else { return false };
    let words = uncomment(text).trim_ascii();
    let mut delimiters = [dialect.syntax.delimiter].into_iter().chain(DELIMITERS);
    let Some(delimiter) = delimiters.find(|delimiter| words.contains(delimiter)) else {
        return false;
    };
    let mut names = dialect.cell_buffer();
    names.split(uncomment(text), Punctuation { delimiter, ..dialect.punctuation() });
    if is_comment(text) {
        return names.len() == dialect.width
            && roles.are_named_in(&names)
            && roles.candidates(&names) != dialect.columns.map(|column| vec![column]);
    }
    let is_sentence = delimiter == b' ' && names.len() > dialect.width + 1;
    !is_sentence && (roles.are_named_in(&names) || Roles::default().are_named_in(&names))
}
