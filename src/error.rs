//! The one error type. Every message says where the trouble is and what to do about it.

use std::fmt::Display;
use std::io;

use crate::units::Bytes;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request was refused or could not be finished.
///
/// ```
/// use hideseek::{Error, Rule};
///
/// let error = Rule::parse("+1,*1", 100).unwrap_err();
/// assert!(matches!(error, Error::Usage(_)));
/// assert_eq!(error.to_string(), "the factor of `*1` must be at least 2");
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is wrong whatever the data: a malformed rule, or an engine that cannot serve it.
    #[error("{0}")]
    Usage(String),

    /// A position lies beyond the board.
    #[error("{position} is off the board 0..={max}; raise --max")]
    #[non_exhaustive]
    OffBoard {
        /// The offending position.
        position: u64,
        /// The last position of the board.
        max: u64,
    },

    /// The cheapest route costs 2^63 or more.
    #[error("the least cost from {n} to {k} is 2^63 or more; scale down the costs in --moves")]
    #[non_exhaustive]
    CostOverflow {
        /// The source of the query.
        n: u64,
        /// The target of the query.
        k: u64,
    },

    /// The work does not fit the memory budget.
    #[error("{what} needs {}, and --memory leaves it {}; {remedy}", Bytes(*needed), Bytes(*available))]
    #[non_exhaustive]
    Memory {
        /// What had to be held in memory.
        what: String,
        /// The bytes that it needs, at least.
        needed: u64,
        /// The bytes that the budget has for it.
        available: u64,
        /// What to change.
        remedy: &'static str,
    },

    /// A file's content is damaged, ambiguous or beyond a limit.
    #[error("{file}: {problem}")]
    #[non_exhaustive]
    Data {
        /// The file's name, as given.
        file: String,
        /// Where in the file, what is wrong, and the remedy.
        problem: String,
    },

    /// The operating system refused to read or write.
    #[error("cannot {action} {file}: {source}")]
    #[non_exhaustive]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file's name, as given.
        file: String,
        /// The system's reason.
        source: io::Error,
    },
}

impl Error {
    pub(crate) fn data(file: impl Display, problem: impl Display) -> Self {
        Self::Data { file: file.to_string(), problem: problem.to_string() }
    }
}

/// Names the file and the action in an [`io::Error`].
pub trait IoContext<T> {
    /// Completes the sentence "cannot `action` `file`".
    fn cannot(self, action: &'static str, file: impl Display) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &'static str, file: impl Display) -> Result<T> {
        self.map_err(|source| Error::Io { action, file: file.to_string(), source })
    }
}
