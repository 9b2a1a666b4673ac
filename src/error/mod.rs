//! The one error type. An error is data: what went wrong, where, and the kind of remedy.

mod diagnostic;
mod remedy;

use std::fmt::{self, Display};
use std::io;

use diagnostic::Mention;
pub use diagnostic::{Diagnostic, Location};
pub use remedy::{Remedy, Setting};

use crate::units::Bytes;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request was refused or could not be finished. It is shown as its
/// [`problem`](Self::problem), followed by its [`remedy`](Self::remedy).
///
/// ```
/// use hideseek::{Error, Rule};
///
/// let error = Rule::parse("+1,*1", 100).unwrap_err();
/// assert!(matches!(error, Error::Usage(_)));
/// assert_eq!(error.to_string(), "the factor of `*1` must be at least 2");
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The request is wrong whatever the data, as a malformed rule is.
    Usage(String),

    /// A setting cannot work whatever the data, and another value of it would.
    #[non_exhaustive]
    Setting {
        /// What is wrong with the setting.
        problem: String,
        /// What to change.
        remedy: Remedy,
        #[doc(hidden)]
        mention: Option<Mention>,
    },

    /// A position lies outside the board.
    #[non_exhaustive]
    OffBoard {
        /// The offending position.
        position: u64,
        /// The first position of the board.
        min: u64,
        /// The last position of the board.
        max: u64,
    },

    /// A position is below 0.
    #[non_exhaustive]
    Negative {
        /// The offending value.
        value: i64,
    },

    /// The cheapest route costs 2^63 or more.
    #[non_exhaustive]
    CostOverflow {
        /// The source of the query.
        n: u64,
        /// The target of the query.
        k: u64,
    },

    /// A move's formula has a value too large to compute.
    #[non_exhaustive]
    MoveOverflow {
        /// The move, without its cost.
        formula: String,
        /// The position at which the move was tried.
        position: u64,
    },

    /// An answer is too large for the integers that it was to be written in.
    #[non_exhaustive]
    AnswerOverflow {
        /// The steps or the ways that do not fit.
        value: u64,
    },

    /// One query of a batch failed.
    #[non_exhaustive]
    InBatch {
        /// The query's index in the batch.
        index: usize,
        /// Why the query failed.
        error: Box<Error>,
    },

    /// The caller asked for the work to stop.
    Cancelled,

    /// The work does not fit the memory budget.
    #[non_exhaustive]
    Memory {
        /// What had to be held in memory.
        what: String,
        /// The bytes that it needs, at least.
        needed: u64,
        /// The bytes that the budget has for it.
        available: u64,
        /// What to change, in words.
        remedy: &'static str,
        /// What to change.
        remedy_kind: Remedy,
    },

    /// A file's content is damaged, ambiguous or beyond a limit.
    #[non_exhaustive]
    Data {
        /// The file's name, as given.
        file: String,
        /// Where in the file, and what is wrong.
        problem: String,
        /// The row at fault, if it is one row.
        location: Option<Location>,
        /// The column, the value and the remedy.
        diagnostic: Box<Diagnostic>,
    },

    /// The operating system refused to read or write.
    #[non_exhaustive]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file's name, as given.
        file: String,
        /// The system's reason.
        source: io::Error,
        /// What to change, if a setting asked too much of the system.
        remedy: Option<Remedy>,
    },
}

impl Error {
    /// What went wrong and where, without the remedy.
    pub fn problem(&self) -> String {
        match self {
            Self::Usage(problem) | Self::Setting { problem, .. } => problem.clone(),
            Self::OffBoard { position, min, max } => {
                format!("{position} is off the board {min}..={max}")
            }
            Self::Negative { value } => format!("{value} is negative; positions start at 0"),
            Self::CostOverflow { n, k } => {
                format!("the least cost from {n} to {k} is 2^63 or more")
            }
            Self::MoveOverflow { formula, position } => {
                format!("the move `{formula}` is too large to compute at position {position}")
            }
            Self::AnswerOverflow { value } => {
                format!("{value} is too large for 32 bits; use 64-bit answers")
            }
            Self::InBatch { index, error } => format!("index {index}: {}", error.problem()),
            Self::Cancelled => "the work was cancelled".into(),
            Self::Memory { what, needed, available, .. } => {
                shortfall(what, *needed, *available).problem
            }
            Self::Data { file, problem, .. } => format!("{file}: {problem}"),
            Self::Io { action, file, source, .. } => format!("cannot {action} {file}: {source}"),
        }
    }

    /// The setting to change, if changing one would help.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::Setting { remedy, .. } | Self::Memory { remedy_kind: remedy, .. } => {
                Some(remedy.clone())
            }
            Self::OffBoard { position, min, .. } if position < min => Some(Remedy::LowerMin),
            Self::OffBoard { .. } => Some(Remedy::RaiseMax),
            Self::CostOverflow { .. } => Some(Remedy::ScaleDownCosts),
            Self::MoveOverflow { .. } => Some(Remedy::RestrictMove),
            Self::InBatch { error, .. } => error.remedy(),
            Self::Data { diagnostic, .. } => diagnostic.remedy.clone(),
            Self::Io { remedy, .. } => remedy.clone(),
            _ => None,
        }
    }

    /// The problem and the remedy in one value, as a warning or a rejected row has them.
    #[doc(hidden)]
    pub fn diagnostic(&self) -> Diagnostic {
        let mention = match self {
            Self::Setting { mention, .. } => *mention,
            Self::InBatch { error, .. } => error.diagnostic().mention,
            Self::Memory { what, needed, available, .. } => {
                shortfall(what, *needed, *available).mention
            }
            Self::Data { diagnostic, .. } => diagnostic.mention,
            _ => None,
        };
        Diagnostic { mention, ..Diagnostic::new(self.problem()).with_remedy(self.remedy()) }
    }

    /// A problem of a whole file.
    pub(crate) fn data(file: impl Display, problem: impl Display) -> Self {
        Self::in_file(file, None, Diagnostic::new(problem))
    }

    /// A problem of a whole file that a setting can solve.
    #[cfg(feature = "files")]
    pub(crate) fn data_with(file: impl Display, problem: impl Display, remedy: Remedy) -> Self {
        Self::in_file(file, None, Diagnostic::new(problem).with_remedy(remedy))
    }

    pub(crate) fn in_file(
        file: impl Display,
        location: Option<Location>,
        diagnostic: Diagnostic,
    ) -> Self {
        let problem = match location {
            Some(location) => format!("{location}: {}", diagnostic.problem),
            None => diagnostic.problem.clone(),
        };
        Self::Data { file: file.to_string(), problem, location, diagnostic: Box::new(diagnostic) }
    }

    /// The system would not start `count` threads.
    pub(crate) fn threads(count: usize, source: io::Error) -> Self {
        let (file, remedy) = (format!("{count} threads"), Some(Remedy::LowerThreads));
        Self::Io { action: "start", file, source, remedy }
    }

    pub(crate) fn setting(problem: impl Display, remedy: Remedy) -> Self {
        Self::Setting { problem: problem.to_string(), remedy, mention: None }
    }

    /// A wrong `setting`, whose name stands between `before` and `after` in the message.
    #[cfg(feature = "files")]
    pub(crate) fn naming(before: impl Display, setting: Setting, after: impl Display) -> Self {
        let Diagnostic { problem, mention, .. } = Diagnostic::naming(before, setting, after);
        Self::Setting { problem, remedy: Remedy::Correct(setting), mention }
    }

    pub(crate) fn memory(what: String, needed: u64, available: u64, remedy: Remedy) -> Self {
        Self::Memory { what, needed, available, remedy: remedy.text(), remedy_kind: remedy }
    }

    /// Gives an [`Error::Memory`] another remedy, and leaves any other error as it is.
    pub(crate) fn with_memory_remedy(self, remedy: impl FnOnce() -> Remedy) -> Self {
        let Self::Memory { what, needed, available, .. } = self else { return self };
        Self::memory(what, needed, available, remedy())
    }

    pub(crate) fn in_batch(self, index: usize) -> Self {
        Self::InBatch { index, error: Box::new(self) }
    }

    /// Turns a bad setting into [`Error::Usage`], and drops the index from the error of a batch.
    /// Some public functions promise those forms.
    pub(crate) fn flattened(self) -> Self {
        match self {
            Self::Setting { .. } => Self::Usage(self.to_string()),
            Self::InBatch { error, .. } => *error,
            other => other,
        }
    }
}

fn shortfall(what: &str, needed: u64, available: u64) -> Diagnostic {
    Diagnostic::over_budget(format_args!("{what} needs {}", Bytes(needed)), available)
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic().fmt(formatter)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Io { source, .. } => Some(source),
            _ => None,
        }
    }
}

/// A query that has no answer, though the others of its batch may.
#[derive(Debug)]
pub struct Failure {
    /// The query's index in the batch.
    pub index: usize,
    /// Why the query has no answer.
    pub error: Error,
}

/// Names the file and the action in an [`io::Error`].
pub trait IoContext<T> {
    /// Completes the sentence "cannot `action` `file`".
    fn cannot(self, action: &'static str, file: impl Display) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &'static str, file: impl Display) -> Result<T> {
        self.map_err(|source| Error::Io { action, file: file.to_string(), source, remedy: None })
    }
}
