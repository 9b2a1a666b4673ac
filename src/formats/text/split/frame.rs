//! What a program has printed round the cells of each row.

use std::borrow::Cow;

use memchr::memmem;

use super::splitter::{self, Punctuation, Quoting};

/// The vertical lines of drawn tables.
const BOX_BARS: [&str; 4] = ["│", "┆", "┃", "║"];

const FULL_WIDTH_COMMA: &str = "，";

/// What surrounds the cells of each row. A line that lacks it is split as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// Nothing.
    None,
    /// `| 5 | 17 |`, as in Markdown and MySQL.
    Bars,
    /// `│ 5 │ 17 │`, as SQLite, DuckDB and Polars draw it.
    Box,
    /// `(5, 17)` or `[5 17]`, as Python prints it. A line may hold a list of such rows.
    Brackets,
    /// `"5,17"`, as a spreadsheet saves a file that it opened as one column.
    Quotes,
    /// `5，17`, as typed on an East Asian keyboard.
    FullWidthCommas,
}

impl Frame {
    /// The frame that `line` appears to have.
    pub fn of(line: &[u8]) -> Self {
        let line = line.trim_ascii();
        if between_bars(line).is_some() {
            Self::Bars
        } else if BOX_BARS.iter().any(|bar| line.starts_with(bar.as_bytes())) {
            Self::Box
        } else if between_brackets(first_list_item(line).0).is_some() {
            Self::Brackets
        } else if is_one_quoted_cell(line) {
            Self::Quotes
        } else if memmem::find(line, FULL_WIDTH_COMMA.as_bytes()).is_some() {
            Self::FullWidthCommas
        } else {
            Self::None
        }
    }

    /// The first row of `line`, and the rest of the line if it has more rows.
    pub fn first_row(self, line: &[u8]) -> (&[u8], Option<&[u8]>) {
        if self == Self::Brackets { first_list_item(line) } else { (line, None) }
    }

    /// The rows of `line`: itself, unless it is a list.
    pub fn rows(self, line: &[u8]) -> impl Iterator<Item = &[u8]> {
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let row;
            (row, rest) = self.first_row(rest?);
            Some(row)
        })
    }

    /// `row` without the frame, and with ASCII delimiters.
    pub fn strip(self, row: &[u8]) -> Cow<'_, [u8]> {
        let trimmed = row.trim_ascii();
        match self {
            Self::Bars => between_bars(trimmed).unwrap_or(row).into(),
            Self::Box => {
                let ascii = BOX_BARS.iter().fold(row.to_vec(), |row, bar| replace(&row, bar, b'|'));
                Self::Bars.strip(&ascii).into_owned().into()
            }
            Self::Brackets => between_brackets(trimmed).unwrap_or(row).into(),
            Self::Quotes if is_one_quoted_cell(trimmed) => {
                replace(&trimmed[1..trimmed.len() - 1], "\"\"", b'"').into()
            }
            Self::FullWidthCommas => replace(row, FULL_WIDTH_COMMA, b',').into(),
            Self::None | Self::Quotes => row.into(),
        }
    }
}

fn between_bars(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"|")?.strip_suffix(b"|")
}

fn is_one_quoted_cell(text: &[u8]) -> bool {
    let [b'"', .., b'"'] = text else { return false };
    let mut cells = 0;
    splitter::split(text, Punctuation::plain(b','), |_| cells += 1) == Quoting::Good && cells == 1
}

/// Cuts `[(5, 17), (1, 2)]` after the comma that follows the first row.
fn first_list_item(line: &[u8]) -> (&[u8], Option<&[u8]>) {
    for end in memchr::memchr2_iter(b')', b']', line) {
        let Some(rest) = line[end + 1..].strip_prefix(b",") else { continue };
        if matches!(rest.trim_ascii_start(), [b'(' | b'[', ..] | [b'.', b'.', b'.', ..]) {
            return (&line[..=end], Some(rest));
        }
    }
    (line, None)
}

/// The cells of `(5, 17),`, `[[5 17]`, `array([[5, 17],` or `[5, 17]], dtype=int32)`.
fn between_brackets(text: &[u8]) -> Option<&[u8]> {
    let is_opener = |byte: &&u8| b"([ ".contains(byte);
    let text = text.strip_prefix(b"array").or(text.strip_prefix(b"tensor")).unwrap_or(text);
    let (openers, rest) = text.split_at(text.iter().take_while(is_opener).count());
    if openers.trim_ascii().is_empty() {
        return None;
    }
    // A cell may have brackets of its own: `np.int64(5)`.
    let mut depth = 0;
    for (at, byte) in rest.iter().enumerate() {
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' if depth > 0 => depth -= 1,
            b')' | b']' => {
                let closers = rest[at..].iter().take_while(|byte| b")], ".contains(byte)).count();
                let tail = &rest[at + closers..];
                let is_end = tail.is_empty() || tail.starts_with(b"dtype=");
                return is_end.then_some(&rest[..at]);
            }
            _ => {}
        }
    }
    None
}

fn replace(text: &[u8], from: &str, to: u8) -> Vec<u8> {
    let (mut replaced, mut start) = (Vec::with_capacity(text.len()), 0);
    for at in memmem::find_iter(text, from) {
        replaced.extend_from_slice(&text[start..at]);
        replaced.push(to);
        start = at + from.len();
    }
    replaced.extend_from_slice(&text[start..]);
    replaced
}
