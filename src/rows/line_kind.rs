//! The lines of a text file that are not data rows.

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
    /// The count of rows under a printed table.
    Footer,
}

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
