//! What a reader had to assume.

use serde::{Deserialize, Serialize};

use super::printable::quote;
use crate::error::{Diagnostic, Remedy};

/// What may be wrong with any number of lines, which share one warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    /// The line is passed over, though it is as wide as the table.
    RowPassedOver,
    /// A number of a workbook has more digits than Excel keeps.
    #[cfg_attr(not(feature = "xlsx"), allow(dead_code))]
    SixteenDigits,
}

/// The lines that have one kind of [`Doubt`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubts {
    pub(super) kind: Doubt,
    pub(super) first_line: u64,
    /// What is doubtful there.
    pub(super) quoted: String,
    pub(super) count: u64,
}

impl Doubts {
    /// Adds these lines to the `earlier` ones.
    pub(super) fn add_to(self, earlier: &mut Vec<Self>) {
        match earlier.iter_mut().find(|doubts| doubts.kind == self.kind) {
            Some(doubts) => doubts.count += self.count,
            None => earlier.push(self),
        }
    }

    pub(super) fn warning(&self) -> Diagnostic {
        let Self { kind, first_line, quoted, count } = self;
        let others =
            if *count > 1 { format!(" (and {} more like it)", count - 1) } else { String::new() };
        let doubt = match kind {
            Doubt::RowPassedOver => {
                "is as wide as the table, but is passed over; if it is a row, correct its first cell"
            }
            Doubt::SixteenDigits => {
                "has 16 digits, and Excel turns the 16th to 0; check it, and enter it as text"
            }
        };
        Diagnostic::new(format_args!("line {first_line}: {quoted}{others} {doubt}"))
    }
}

/// The warnings that text and workbooks share.
impl Diagnostic {
    pub(crate) fn pandas_header() -> Self {
        Self::new("the first row, which counts 0,1 across, is taken as a query")
            .with_remedy(Remedy::DeclareHeader)
    }

    pub(crate) fn pandas_name() -> Self {
        Self::new("the first row, 0, is taken as a query").with_remedy(Remedy::DeclareHeader)
    }

    pub(crate) fn doubtful_title(line: u64, text: &[u8]) -> Self {
        Self::new(format_args!(
            "line {line}: {} is passed over as a title; if it is a query, move it below the header",
            quote(text)
        ))
    }
}
