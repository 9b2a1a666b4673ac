//! What is wrong with the content of a file, and where.

use std::fmt::{self, Display};

use super::Remedy;

/// A row of a file, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// The line of text at which it starts.
    Line(u64),
    /// A record of a binary file.
    Record(u64),
}

impl Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(formatter, "line {number}"),
            Self::Record(number) => write!(formatter, "record {number}"),
        }
    }
}

/// What is wrong or doubtful in a row or a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Diagnostic {
    /// In words, with the column and the value, and any advice on mending the data itself.
    pub problem: String,
    /// The column at fault, counted from 1.
    pub column: Option<usize>,
    /// The value at fault, with control characters escaped, and cut short if long.
    pub value: Option<String>,
    /// The setting to change, if changing one would help.
    pub remedy: Option<Remedy>,
}

impl Diagnostic {
    pub(crate) fn new(problem: impl Display) -> Self {
        Self { problem: problem.to_string(), column: None, value: None, remedy: None }
    }

    #[cfg(feature = "files")]
    pub(crate) fn with_remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    /// `index` counts from 0.
    #[cfg(feature = "files")]
    pub(crate) fn with_cell(self, index: usize, value: String) -> Self {
        Self { column: Some(index + 1), value: Some(value), ..self }
    }
}

impl Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.problem)?;
        match &self.remedy {
            Some(remedy) => write!(formatter, "; {remedy}"),
            None => Ok(()),
        }
    }
}
