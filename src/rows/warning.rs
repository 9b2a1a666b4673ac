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

    fn problem(&self) -> String {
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
        format!("line {first_line}: {quoted}{others} {doubt}")
    }
}

/// Something that was read in the likeliest way, but may have been meant otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the message of each variant explains it")]
pub enum Warning {
    PandasHeader,
    PandasName,
    NumbersTakenAsHeader { line: u64 },
    RowNumbers { line: u64 },
    FirstCellUnnamed,
    OuterBars,
    DoubtfulTitle { line: u64, quoted: String },
    EmptyRows { first_line: u64, count: u64 },
    Total { line: u64 },
    FooterCount { promised: u64, found: u64 },
    Doubts(Doubts),
    OtherSheet { other: String },
    InFile { file: String, warning: Box<Warning> },
}

impl Warning {
    pub(crate) fn doubtful_title(line: u64, text: &[u8]) -> Self {
        Self::DoubtfulTitle { line, quoted: quote(text) }
    }

    /// What was assumed, and how to say otherwise.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::new(self.problem()).with_remedy(self.remedy())
    }

    fn problem(&self) -> String {
        match self {
            Self::InFile { file, warning } => format!("{file}: {}", warning.problem()),
            Self::Doubts(doubts) => doubts.problem(),
            Self::OtherSheet { other } => {
                format!(
                    "the sheet {} may have queries too, but is not read",
                    quote(other.as_bytes())
                )
            }
            Self::PandasHeader => {
                "the first row, which counts 0,1 across, is taken as a query".into()
            }
            Self::PandasName => "the first row, 0, is taken as a query".into(),
            Self::NumbersTakenAsHeader { line } => format!(
                "line {line} has numbers, but is taken as the header, as no line above it fits"
            ),
            Self::RowNumbers { line } => format!(
                "the header on line {line} is one name short, so the first cell of each row is \
                 taken as its number"
            ),
            Self::FirstCellUnnamed => {
                "the header is one name short, and the first cell of each row is taken as N or K"
                    .into()
            }
            Self::OuterBars => {
                "the table has no ruler, so the empty cell before its first bar is column 1".into()
            }
            Self::DoubtfulTitle { line, quoted } => format!(
                "line {line}: {quoted} is passed over as a title; if it is a query, move it below \
                 the header"
            ),
            Self::EmptyRows { first_line, count: 1 } => {
                format!("line {first_line} is an empty row, which has a row number but no answer")
            }
            Self::EmptyRows { first_line, count } => format!(
                "{count} empty rows, the first on line {first_line}, have row numbers but no answers"
            ),
            Self::Total { line } => format!(
                "line {line}, the last row, is labelled as a total, but is taken as a query; if it \
                 is none, remove it"
            ),
            Self::FooterCount { promised, found } => format!(
                "the footer gives the number of rows as {promised}, but it is {found}; check that \
                 the whole table was copied"
            ),
        }
    }

    fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::InFile { warning, .. } => warning.remedy(),
            Self::PandasHeader | Self::PandasName => Some(Remedy::DeclareHeader),
            Self::NumbersTakenAsHeader { .. } => Some(Remedy::DetectHeader),
            Self::RowNumbers { .. } => Some(Remedy::ChooseFirstColumns),
            Self::FirstCellUnnamed => Some(Remedy::CountRowName),
            Self::OuterBars => Some(Remedy::CountOuterBar),
            Self::EmptyRows { .. } => Some(Remedy::AddRowField),
            Self::OtherSheet { .. } => Some(Remedy::ChooseSheet),
            Self::Doubts(_)
            | Self::DoubtfulTitle { .. }
            | Self::Total { .. }
            | Self::FooterCount { .. } => None,
        }
    }
}
