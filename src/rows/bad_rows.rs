//! Words why a row is bad, whatever its format.

use std::ops::RangeInclusive;

use super::number::{Flaw, is_null};
use super::printable::quote;
use crate::error::{Diagnostic, Remedy};

impl Flaw {
    /// The problem of a `value` that has this flaw, and its remedy.
    pub(crate) fn explain(self, value: &str, board: &RangeInclusive<u64>) -> Diagnostic {
        let problem = match self {
            Self::Empty => "the cell is empty; fill it in".into(),
            Self::Null => "the value is null or empty".into(),
            Self::NotANumber => format!("{value} is not a number; correct it"),
            Self::Negative => format!("{value} is negative; positions start at 0"),
            Self::Fraction => format!("{value} is not a whole number; correct it"),
            Self::TooSmall | Self::TooLarge => format!("{value} is off the board {board:?}"),
            Self::Ambiguous => format!("in {value} the mark may be decimal or separate thousands"),
            Self::Rounded => format!(
                "{value} is too large to be exact in its float type, so it may have been rounded; \
                 save the column as integers"
            ),
        };
        Diagnostic::new(problem).with_remedy(match self {
            Self::Null => Some(Remedy::AppendToTable),
            Self::TooSmall => Some(Remedy::LowerMin),
            Self::TooLarge => Some(Remedy::RaiseMax),
            Self::Ambiguous => Some(Remedy::NameDecimalMark),
            _ => None,
        })
    }

    /// The same for a `cell` of text.
    pub(crate) fn explain_text(self, cell: &[u8], board: &RangeInclusive<u64>) -> Diagnostic {
        let reason = self.explain(&quote(cell), board);
        if is_null(cell) { reason.with_remedy(Remedy::AppendToTable) } else { reason }
    }

    /// `value`, if it is on the `board`.
    #[inline]
    pub(crate) fn check_board(
        value: impl Into<i128>,
        board: &RangeInclusive<u64>,
    ) -> Result<u64, Self> {
        match value.into() {
            ..0 => Err(Self::Negative),
            value if value < i128::from(*board.start()) => Err(Self::TooSmall),
            value if value > i128::from(*board.end()) => Err(Self::TooLarge),
            value => Ok(value as u64),
        }
    }

    /// The one integer that a float stands for. Its type has exact integers up to `max_exact`.
    #[inline]
    pub(crate) fn check_float(value: f64, max_exact: u64) -> Result<i128, Self> {
        let integer = value as i64;
        if integer as f64 == value && integer.unsigned_abs() <= max_exact {
            Ok(integer.into())
        } else if !value.is_finite() {
            Err(Self::NotANumber)
        } else if value.fract() != 0.0 {
            Err(Self::Fraction)
        } else {
            Err(Self::Rounded)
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
