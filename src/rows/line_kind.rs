//! The lines of a table that are not data rows.

use super::decoration::undecorate;

const TOTAL_LABELS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "somme",
    "totale",
    "합계",
    "合計",
    "合计",
];

/// The kinds of line that are passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// Nothing but white space.
    Blank,
    /// Delimiters with nothing between them. It has a row number, as it does in a data frame.
    EmptyRow,
    /// A line that starts with `#`.
    Comment,
    /// Any other line above the header.
    Title,
    /// The names or types of the columns, a `sep=` line or a count line.
    Header,
    /// A horizontal line in a drawn table.
    Ruler,
    /// The count of rows under a printed table, or the totals row of a table on a sheet.
    Footer,
}

/// A count for each [`LineKind`].
pub type LineCounts = [u64; LineKind::ALL.len()];

impl LineKind {
    /// Every kind, in the order of declaration.
    pub const ALL: [Self; 7] = [
        Self::Blank,
        Self::EmptyRow,
        Self::Comment,
        Self::Title,
        Self::Header,
        Self::Ruler,
        Self::Footer,
    ];

    /// What lines of this kind are called.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Blank => "blank lines",
            Self::EmptyRow => "empty rows",
            Self::Comment => "comments",
            Self::Title => "titles",
            Self::Header => "headers",
            Self::Ruler => "rulers",
            Self::Footer => "footers",
        }
    }
}

/// Whether `cell` is how a spreadsheet labels the sums of its columns.
pub fn is_total_label(cell: &[u8]) -> bool {
    let label = undecorate(cell);
    let label = label.strip_suffix(b":").unwrap_or(label);
    TOTAL_LABELS.iter().any(|known| label.eq_ignore_ascii_case(known.as_bytes()))
}
