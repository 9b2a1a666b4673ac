//! Reads another program's answers, to be graded. What is not a number is a wrong answer here,
//! not an error.

use std::fmt;

use crate::error::Result;
use crate::rows::{Field, ReadOptions, TextOptions, quote};

/// One value of an answer file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// A whole number.
    Number(i128),
    /// A whole number of 2^64 or more that was not read to its last digit, quoted.
    Huge(String),
    /// Whatever stood in the place of a whole number, quoted.
    Other(String),
    /// The positions of a route.
    Route(Vec<u64>),
}

impl Claim {
    /// The route that has these `values`, or else the first of them that is no position.
    pub(super) fn route(values: impl IntoIterator<Item = Self>) -> Self {
        let mut positions = vec![];
        for value in values {
            match value {
                Self::Number(number) => match u64::try_from(number) {
                    Ok(position) => positions.push(position),
                    Err(_) => return Self::Other(format!("`{number}`")),
                },
                other => return other,
            }
        }
        Self::Route(positions)
    }

    /// The route in one cell of a table, which may be written as a list.
    pub(super) fn route_in_cell(cell: &[u8]) -> Self {
        let words = cell.split(|byte| byte.is_ascii_whitespace() || b",[]()".contains(byte));
        Self::route(words.filter(|word| !word.is_empty()).map(|word| {
            let number = str::from_utf8(word).ok().and_then(|digits| digits.parse().ok());
            number.map_or_else(|| Self::Other(quote(word)), Self::Number)
        }))
    }
}

/// So many positions of a long route are shown, from its start.
const SHOWN_POSITIONS: usize = 12;

impl fmt::Display for Claim {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(value) => value.fmt(formatter),
            Self::Huge(text) | Self::Other(text) => formatter.write_str(text),
            Self::Route(positions) => {
                let shown: Vec<_> =
                    positions.iter().take(SHOWN_POSITIONS).map(u64::to_string).collect();
                let dots = if positions.len() > SHOWN_POSITIONS { " ..." } else { "" };
                write!(formatter, "`{}{dots}`", shown.join(" "))
            }
        }
    }
}

/// The true value of each field of one row, in the order of [`Field::ALL`].
pub type Truth = [i64; Field::ALL.len()];

/// How to read an answer file.
pub(super) struct AnswerOptions<'a> {
    /// The fields, unless the header or the shape is to show them.
    pub fields: Option<&'a [Field]>,
    /// Of these, the decimal mark and the separator apply.
    pub text: &'a TextOptions,
    /// The budget of the whole run.
    #[cfg(any(feature = "columnar", feature = "xlsx"))]
    pub memory: u64,
    /// Names that may be those of columns kept from the queries.
    pub shadowed_fields: &'a [Field],
}

impl<'a> AnswerOptions<'a> {
    pub fn new(
        fields: Option<&'a [Field]>,
        read: &'a ReadOptions,
        shadowed_fields: &'a [Field],
    ) -> Self {
        Self {
            fields,
            text: &read.text,
            #[cfg(any(feature = "columnar", feature = "xlsx"))]
            memory: read.memory,
            shadowed_fields,
        }
    }
}

/// The values of an answer file, row by row.
pub trait AnswerReader: Send {
    /// What the values of a row stand for. The first row may change this.
    fn fields(&self) -> &[Field];

    /// Whether a column is named `route`, graded or not.
    fn names_route(&self) -> bool {
        false
    }

    /// Reads the next row into `claims`, which comes back short or empty at the end of the file.
    /// `truth` is what it should say, if there is a query left.
    fn next_row(&mut self, truth: Option<&Truth>, claims: &mut Vec<Claim>) -> Result<()>;
}

/// Each field to grade and its column: by name where the names allow, or else by position.
pub(super) fn find_columns(
    names: &[Vec<u8>],
    width: usize,
    chosen: Option<&[Field]>,
) -> Option<Vec<(Field, usize)>> {
    let mut named = vec![];
    for &field in chosen.unwrap_or(&Field::ALL) {
        let is_its_name = |name: &Vec<u8>| name.eq_ignore_ascii_case(field.name().as_bytes());
        // Kept columns come first, and may have any name.
        named.extend(names.iter().rposition(is_its_name).map(|column| (field, column)));
    }
    let names_suffice = match chosen {
        Some(chosen) => named.len() == chosen.len(),
        None => named.iter().any(|(field, _)| Field::ANSWER.contains(field)),
    };
    if names_suffice {
        return Some(named);
    }
    let fields = chosen.unwrap_or(if width == 4 { Field::BOTH } else { Field::ANSWER });
    (fields.len() == width).then(|| fields.iter().copied().zip(0..).collect())
}
