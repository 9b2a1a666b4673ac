//! Reads another program's answers, to be graded. What is not a number is a wrong answer here,
//! not an error.

use std::fmt;

use super::field::Field;
use super::options::TextOptions;
use crate::error::Result;

/// One value of an answer file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// A whole number.
    Number(i128),
    /// A whole number of 2^64 or more that was not read to its last digit, quoted.
    Huge(String),
    /// Whatever stood in the place of a whole number, quoted.
    Other(String),
}

impl fmt::Display for Claim {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(value) => value.fmt(formatter),
            Self::Huge(text) | Self::Other(text) => formatter.write_str(text),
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
    /// Names that may be those of columns kept from the queries.
    pub shadowed_fields: &'a [Field],
}

/// The values of an answer file, row by row.
pub trait AnswerReader: Send {
    /// What the values of a row stand for. The first row may change this.
    fn fields(&self) -> &[Field];

    /// Reads the next row into `claims`, which comes back short or empty at the end of the file.
    /// `truth` is what it should say, if there is a query left.
    fn next_row(&mut self, truth: Option<&Truth>, claims: &mut Vec<Claim>) -> Result<()>;
}
