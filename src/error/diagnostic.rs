//! What is wrong with the content of a file, and where.

use std::fmt::{self, Display};

use super::remedy::{Remedy, Setting};
use crate::units::Bytes;

/// A row of a file, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// The line of a text file at which the row starts.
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
    /// The problem in words, with the column, the value and any advice on mending the data.
    pub problem: String,
    /// The column at fault, counted from 1.
    pub column: Option<usize>,
    /// The value at fault, with control characters escaped, and cut short if long.
    pub value: Option<String>,
    /// The setting to change, if changing one would help.
    pub remedy: Option<Remedy>,
    pub(super) mention: Option<Mention>,
}

/// Where the text of a problem names a setting, so that a front end can show its own name there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
pub struct Mention {
    setting: Setting,
    /// Counted from the end of the text, because a file, line or column may be put in front of it.
    bytes_after: usize,
}

impl Diagnostic {
    pub(crate) fn new(problem: impl Display) -> Self {
        Self {
            problem: problem.to_string(),
            column: None,
            value: None,
            remedy: None,
            mention: None,
        }
    }

    /// A problem whose text is `before`, the name of `setting`, and `after`. Its remedy is to
    /// correct that setting.
    pub(crate) fn naming(before: impl Display, setting: Setting, after: impl Display) -> Self {
        let after = after.to_string();
        Self {
            remedy: Some(Remedy::Correct(setting)),
            mention: Some(Mention { setting, bytes_after: after.len() }),
            ..Self::new(format_args!("{before}{}{after}", setting.noun()))
        }
    }

    /// Completes the sentence "`need`, and the memory budget leaves it `available`".
    pub(crate) fn over_budget(need: impl Display, available: u64) -> Self {
        let leaves = format!(" leaves it {}", Bytes(available));
        Self::naming(format_args!("{need}, and "), Setting::Memory, leaves)
            .with_remedy(Remedy::RaiseMemory)
    }

    /// The problem, with the setting that it mentions called by the `name` that a front end gives.
    #[doc(hidden)]
    pub fn problem_with(&self, name: fn(Setting) -> &'static str) -> String {
        let mut problem = self.problem.clone();
        if let Some(Mention { setting, bytes_after }) = self.mention {
            let end = problem.len() - bytes_after;
            problem.replace_range(end - setting.noun().len()..end, name(setting));
        }
        problem
    }

    pub(crate) fn with_remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    /// Blames the column at `index`, which counts from 0, and which the user knows by its `label`.
    #[cfg(feature = "files")]
    pub(crate) fn in_column(self, index: usize, label: impl Display) -> Self {
        Self { problem: format!("{label}: {}", self.problem), column: Some(index + 1), ..self }
    }

    #[cfg(feature = "files")]
    pub(crate) fn with_value(self, value: String) -> Self {
        Self { value: Some(value), ..self }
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
