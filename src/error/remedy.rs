//! What a caller can change to get past an error.

use std::fmt;

/// The kind of change that would make a refused request work.
///
/// Its text names no flag or keyword, so that each front end can put it in its own words.
///
/// ```
/// use hideseek::{Query, Remedy, Rule, Solver};
///
/// let error = Solver::new(&Rule::default())?.solve(Query::new(5, 200_000)).unwrap_err();
/// assert_eq!(error.problem(), "200000 is off the board 0..=100000");
/// assert_eq!(error.remedy(), Some(Remedy::RaiseMax));
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Remedy {
    /// Move the board's last position up.
    RaiseMax,
    /// Move the board's last position down.
    LowerMax,
    /// Move the board's first position down.
    LowerMin,
    /// Give the moves smaller costs.
    ScaleDownCosts,
    /// Keep a move away from the positions where it cannot be computed.
    RestrictMove,
    /// Allow more memory.
    RaiseMemory,
    /// Allow more memory, or shrink the board.
    RaiseMemoryOrLowerMax,
    /// Ask for fewer threads.
    LowerThreads,
    /// Name the format of the input.
    NameFormat,
    /// Name the format of the input, unless it really is text.
    NameFormatUnlessText,
    /// Name the format of the input, if it holds raw integers.
    NameRawFormat,
    /// Say whether the raw integers of the input have 32 or 64 bits.
    NameRawWidth,
    /// Get the file again, or name another format for it.
    ReplaceFileOrNameFormat,
    /// Move the board's last position up, or name another format for the input.
    RaiseMaxOrNameFormat,
    /// Say whether `.` or `,` is the decimal mark.
    NameDecimalMark,
    /// Say which character separates the cells.
    NameDelimiter,
    /// Say that the first row is a header, if it is one.
    DeclareHeader,
    /// Leave the header to be detected.
    DetectHeader,
    /// Say which columns are N and K.
    ChooseColumns,
    /// Say which column holds the end of the queries that is not fixed.
    ChooseOneColumn,
    /// Say that the first two columns are N and K, if they are.
    ChooseFirstColumns,
    /// Quote the cells that hold the separator, or say which columns are N and K.
    QuoteOrChooseColumns,
    /// Save an array of two columns, or say which columns are N and K.
    ReshapeOrChooseColumns,
    /// Count the row name in the numbers of the chosen columns.
    CountRowName,
    /// Count the empty cell before the first bar in the numbers of the chosen columns.
    CountOuterBar,
    /// Leave out the settings that only text has.
    DropTextSettings,
    /// Choose other fields.
    ChangeFields,
    /// Say which field each column holds.
    NameFields,
    /// Add the field `row` to the output.
    AddRowField,
    /// Append the answers to the input table, where a row without N or K gets empty ones.
    AppendToTable,
    /// Write a format with 64-bit integers.
    WidenOutput,
    /// Give the file as stored tables, not as queries or answers.
    OpenAsTables,
    /// Leave the route out of the fields, and ask for it by itself, with its runs folded.
    FoldRoute,
    /// Precompute tables from some sources, in place of an index.
    PrecomputeTables,
    /// Correct this setting, which the problem calls by its [`noun`](Setting::noun).
    Correct(Setting),
    /// Say which encoding the text is in.
    NameEncoding,
    /// Say which character escapes a quote, if the quotes in cells are not doubled.
    NameEscape,
    /// Say which sheet of a workbook to read.
    ChooseSheet,
    /// Ask for one of the engines of these names.
    // Only the remedies of bad rows are serialised, and none has this one. Serde needs a skipped
    // variant to be last.
    #[cfg_attr(feature = "files", serde(skip))]
    UseEngine(Vec<&'static str>),
}

impl Remedy {
    pub(crate) fn text(&self) -> &'static str {
        match self {
            Self::RaiseMax => "raise the board's last position",
            Self::LowerMax => "lower the board's last position",
            Self::LowerMin => "lower the board's first position",
            Self::ScaleDownCosts => "scale down the costs of the moves",
            Self::RestrictMove => "give the move a condition, or use a smaller board",
            Self::RaiseMemory => "allow more memory",
            Self::RaiseMemoryOrLowerMax => "allow more memory, or use a smaller board",
            Self::LowerThreads => "use fewer threads",
            Self::NameFormat => "name its format",
            Self::NameFormatUnlessText => "if this is not text, name its format",
            Self::NameRawFormat => "for raw integers, name the format bin32 or bin64",
            Self::NameRawWidth => "name the format bin64, or bin32 if every K really is 0",
            Self::ReplaceFileOrNameFormat => "get a fresh copy, or name another format",
            Self::RaiseMaxOrNameFormat => "raise the board's last position, or check the format",
            Self::NameDecimalMark => "name the decimal mark",
            Self::NameDelimiter => "name the separator",
            Self::DeclareHeader => "if it is pandas' default header, say that there is a header",
            Self::DetectHeader => {
                "if it is a query, remove the lines above it and let the header be detected"
            }
            Self::ChooseColumns => "say which are N and K",
            Self::ChooseOneColumn => "say which to read",
            Self::ChooseFirstColumns => "if it is N or K, choose columns 1 and 2",
            Self::QuoteOrChooseColumns => {
                "quote any cell that holds the separator, or say which cells of the rows are N and K"
            }
            Self::ReshapeOrChooseColumns => {
                "save np.column_stack([n, k]), or choose two of its columns"
            }
            Self::CountRowName => "if it is a row name, count it in the chosen columns",
            Self::CountOuterBar => {
                "if N and K come out wrong, add 1 to the number of each chosen column"
            }
            Self::DropTextSettings => "leave out the settings for text",
            Self::ChangeFields => "choose other fields",
            Self::NameFields => "name the field of each of its columns",
            Self::AddRowField => "match answers to rows by the field `row`",
            Self::AppendToTable => "to leave such rows unanswered, append answers to the table",
            Self::WidenOutput => "use the format bin64",
            Self::OpenAsTables => "use it as stored tables",
            Self::FoldRoute => "ask for that route by itself, with its runs folded",
            Self::PrecomputeTables => "precompute tables from the sources that you need",
            Self::NameEncoding => "name the encoding",
            Self::NameEscape => "if a character escapes the quotes, name it",
            Self::ChooseSheet => "say which sheet to read",
            Self::Correct(_) => "correct that setting",
            Self::UseEngine(_) => "use another engine",
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UseEngine(names) => write!(formatter, "use the engine {}", names.join(" or ")),
            _ => formatter.write_str(self.text()),
        }
    }
}

/// A setting that a problem can mention. A front end may put its own name in place of the noun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Setting {
    /// The columns of N and K.
    Columns,
    /// The columns to copy to the output.
    Keep,
    /// The fields of an answer.
    Fields,
    /// How many queries to generate.
    Count,
    /// How many sources the generated queries have.
    Distinct,
    /// The memory budget.
    Memory,
    /// The sheet of a workbook.
    Sheet,
    /// The separator of text.
    Delimiter,
    /// Whether a table has a header.
    Header,
    /// The decimal mark.
    Decimal,
    /// The encoding of text.
    Encoding,
    /// The character that escapes a quote.
    Escape,
    /// How many bad rows may be skipped.
    MaxRejects,
}

impl Setting {
    /// What messages call the setting.
    pub const fn noun(self) -> &'static str {
        match self {
            Self::Columns => "the choice of N and K",
            Self::Keep => "the list of columns to keep",
            Self::Fields => "the list of fields",
            Self::Count => "the number of queries",
            Self::Distinct => "the number of distinct sources",
            Self::Memory => "the memory budget",
            Self::Sheet => "the choice of a sheet",
            Self::Delimiter => "the choice of a separator",
            Self::Header => "the choice of a header",
            Self::Decimal => "the choice of a decimal mark",
            Self::Encoding => "the choice of an encoding",
            Self::Escape => "the escape character",
            Self::MaxRejects => "the limit on bad rows",
        }
    }
}
