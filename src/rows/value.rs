//! The cells of another program's answers. One that is not a number is a wrong answer, not an error.

use std::collections::VecDeque;
use std::fmt;

use super::number::{Flaw, Marks, plain_digits};
use super::printable::quote;
use crate::error::Diagnostic;

/// A message shows this many positions of a long route.
const SHOWN_POSITIONS: usize = 12;

/// What a program gave for one field.
///
/// All but a number are boxed, so that a value fits in two registers. That halves the time of
/// grading a binary file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A whole number that fits 64 bits with its sign.
    Number(i64),
    /// One that does not.
    BigNumber(Box<i128>),
    /// A whole number of 2^63 or more that was not read to its last digit, in backticks.
    Huge(Box<String>),
    /// Anything else that stood in the place of a whole number, in backticks.
    Other(Box<String>),
    /// The positions of a route.
    Route(Box<Vec<u64>>),
    /// A number that can be read in two ways. It ends the run if it is to be graded.
    Ambiguous(Box<AmbiguousCell>),
}

/// A cell whose `.` or `,` may be a decimal mark or separate thousands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AmbiguousCell {
    /// Its line within the chunk.
    pub line: u64,
    /// The problem and the remedy.
    pub reason: Diagnostic,
}

/// The values of one chunk.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Values {
    /// Row after row.
    pub queue: VecDeque<Value>,
    /// For a chunk that is one line of loose text: whether it has more than spaces between values.
    pub has_delimiters: bool,
    /// For a chunk that is part of a very long line of loose text: whether more of it follows.
    pub line_goes_on: bool,
}

impl Value {
    /// A whole number of any size.
    #[inline]
    pub(crate) fn number(number: i128) -> Self {
        match i64::try_from(number) {
            Ok(number) => Self::Number(number),
            Err(_) => Self::BigNumber(number.into()),
        }
    }

    /// Whether it is a whole number of 2^63 or more.
    pub(crate) fn is_huge(&self) -> bool {
        match self {
            Self::BigNumber(number) => number.is_positive(),
            other => matches!(other, Self::Huge(_)),
        }
    }

    /// The number in a `cell` of text, on this `line` of its chunk.
    #[inline]
    pub(crate) fn from_text(cell: &[u8], marks: Marks, line: u64) -> Self {
        match plain_digits(cell) {
            Some(number) => Self::number(number.into()),
            None => Self::from_any_text(cell, marks, line),
        }
    }

    fn from_any_text(cell: &[u8], marks: Marks, line: u64) -> Self {
        Self::integer(cell).unwrap_or_else(|| match marks.parse_signed(cell) {
            Ok(number) => Self::number(number),
            Err(Flaw::TooLarge) => Self::Huge(quote(cell).into()),
            Err(flaw @ Flaw::Ambiguous) => {
                let any_board = 0..=u64::MAX;
                let reason = flaw.explain_text(cell, &any_board);
                Self::Ambiguous(AmbiguousCell { line, reason }.into())
            }
            Err(_) => Self::Other(quote(cell).into()),
        })
    }

    /// The route that has these `values`, or else the first of them that is no position.
    pub(crate) fn route(values: impl IntoIterator<Item = Self>) -> Self {
        let mut positions = vec![];
        for value in values {
            match value {
                Self::Number(position @ 0..) => positions.push(position as u64),
                Self::Number(_) | Self::BigNumber(_) => {
                    return Self::Other(format!("`{value}`").into());
                }
                other => return other,
            }
        }
        Self::Route(positions.into())
    }

    /// The route in one cell, which may be written as a list.
    pub(crate) fn route_in_cell(cell: &[u8]) -> Self {
        let words = cell.split(|byte| byte.is_ascii_whitespace() || b",[]()".contains(byte));
        let words = words.filter(|word| !word.is_empty());
        Self::route(
            words
                .map(|word| Self::integer(word).unwrap_or_else(|| Self::Other(quote(word).into()))),
        )
    }

    /// The number, if `word` has only digits and perhaps a sign.
    fn integer(word: &[u8]) -> Option<Self> {
        str::from_utf8(word).ok()?.parse().ok().map(Self::number)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(value) => value.fmt(formatter),
            Self::BigNumber(value) => value.fmt(formatter),
            Self::Huge(text) | Self::Other(text) => formatter.write_str(text),
            Self::Ambiguous(cell) => formatter.write_str(&cell.reason.problem),
            Self::Route(positions) => {
                let shown: Vec<_> =
                    positions.iter().take(SHOWN_POSITIONS).map(u64::to_string).collect();
                let dots = if positions.len() > SHOWN_POSITIONS { " ..." } else { "" };
                write!(formatter, "`{}{dots}`", shown.join(" "))
            }
        }
    }
}
