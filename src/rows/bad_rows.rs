//! Words why a row is bad, whatever its format.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::number::{Flaw, ambiguous_mark, is_null};
use super::printable::{excerpt, quote};
use crate::error::{Diagnostic, Remedy};

impl Flaw {
    /// The message for a `cell` in this `column`, from 0, which the user knows by its `label`.
    pub(crate) fn in_cell(
        self,
        cell: &[u8],
        column: usize,
        label: impl Display,
        board: &RangeInclusive<u64>,
    ) -> Diagnostic {
        let value = quote(cell);
        let problem = match self {
            Self::Empty => "the cell is empty; fill it in".into(),
            Self::NotANumber => format!("{value} is not a number; correct it"),
            Self::Negative => format!("{value} is negative; positions start at 0"),
            Self::Fraction => format!("{value} is not a whole number; correct it"),
            Self::TooSmall | Self::TooLarge => format!("{value} is off the board {board:?}"),
            Self::Ambiguous => ambiguous_mark(cell),
        };
        let remedy = match self {
            _ if is_null(cell) => Some(Remedy::AppendToTable),
            Self::TooSmall => Some(Remedy::LowerMin),
            Self::TooLarge => Some(Remedy::RaiseMax),
            Self::Ambiguous => Some(Remedy::NameDecimalMark),
            _ => None,
        };
        Diagnostic::new(format_args!("{label}: {problem}"))
            .with_remedy(remedy)
            .with_cell(column, excerpt(cell))
    }

    /// `value`, if it is on the `board`.
    pub(crate) fn check_board(value: u64, board: &RangeInclusive<u64>) -> Result<u64, Self> {
        match value {
            _ if value < *board.start() => Err(Self::TooSmall),
            _ if value > *board.end() => Err(Self::TooLarge),
            _ => Ok(value),
        }
    }
}

/// The messages for a whole `row`, which text and workbooks share.
impl Diagnostic {
    pub(crate) fn row_above_header(row: &[u8]) -> Self {
        let row = quote(row);
        Self::new(format_args!("{row} is a row above the header; move it below, or remove it"))
    }

    pub(crate) fn no_count(row: &[u8]) -> Self {
        Self::new(format_args!("expected the number of queries, and found {}", quote(row)))
    }

    pub(crate) fn other_header(row: &[u8]) -> Self {
        Self::new(format_args!(
            "{} is a different header, so the columns may have moved; solve each part by itself",
            quote(row)
        ))
    }

    pub(crate) fn bad_total(row: &[u8]) -> Self {
        let row = quote(row);
        Self::new(format_args!("{row} is labelled as a total, and is no valid query; remove it"))
    }
}
