//! The positions that routes may use.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use super::positions::Positions;
use super::query::Query;
use crate::error::{Error, Remedy, Result};

/// A range of positions, less any cells that routes must avoid.
///
/// A query outside the range is an error. One that starts or ends on an avoided cell is
/// unreachable.
///
/// ```
/// use hideseek::Board;
///
/// let board = Board::new(1..=100)?.avoiding(&"13,40-49".parse()?);
/// assert!(board.is_open(12) && !board.is_open(13) && !board.is_open(0));
/// assert_eq!(board.to_string(), "1..=100 avoiding 13,40-49");
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    min: u64,
    max: u64,
    avoided: Arc<Positions>,
}

impl Board {
    /// The board of all these cells.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] if there is none, or if the last is 2^63 or more.
    pub fn new(cells: RangeInclusive<u64>) -> Result<Self> {
        let (min, max) = cells.into_inner();
        if max >= 1 << 63 {
            let problem = format!("positions must be below 2^63, and {max} is not");
            return Err(Error::setting(problem, Remedy::LowerMax));
        }
        if min > max {
            let problem = format!("the board {min}..={max} has no cell");
            return Err(Error::setting(problem, Remedy::LowerMin));
        }
        Ok(Self { min, max, avoided: Arc::default() })
    }

    /// The same board, with `cells` avoided as well. Any that lie off the board are ignored.
    #[must_use]
    pub fn avoiding(self, cells: &Positions) -> Self {
        let all = self.avoided.ranges().iter().chain(cells.ranges());
        let clipped = all.map(|range| self.min.max(*range.start())..=self.max.min(*range.end()));
        Self { avoided: Arc::new(clipped.collect()), ..self }
    }

    /// The first position.
    pub fn min(&self) -> u64 {
        self.min
    }

    /// The last position.
    pub fn max(&self) -> u64 {
        self.max
    }

    /// The cells that no route touches.
    pub fn avoided(&self) -> &Positions {
        &self.avoided
    }

    /// The number of positions from the first to the last, avoided ones included.
    pub fn cells(&self) -> u64 {
        self.max - self.min + 1
    }

    /// Whether `position` lies between the first and the last, even if it is avoided.
    #[inline(always)]
    pub fn contains(&self, position: u64) -> bool {
        position.wrapping_sub(self.min) <= self.max - self.min
    }

    /// Whether `position` is on the board and not avoided.
    #[inline]
    pub fn is_open(&self, position: u64) -> bool {
        self.contains(position) && (self.avoided.is_empty() || !self.avoided.contains(position))
    }

    /// Checks that the board [contains](Self::contains) `position`.
    ///
    /// # Errors
    ///
    /// [`Error::OffBoard`].
    pub fn check(&self, position: u64) -> Result<()> {
        if self.contains(position) {
            Ok(())
        } else {
            Err(Error::OffBoard { position, min: self.min, max: self.max })
        }
    }

    pub(crate) fn check_query(&self, query: Query) -> Result<()> {
        self.check(query.n)?;
        self.check(query.k)
    }

    /// Whether the board starts at 0 and has no avoided cells.
    pub(crate) fn is_plain(&self) -> bool {
        self.min == 0 && self.avoided.is_empty()
    }
}

/// The board of the classic game, `0..=100000`.
impl Default for Board {
    fn default() -> Self {
        Self { min: 0, max: 100_000, avoided: Arc::default() }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}..={}", self.min, self.max)?;
        if !self.avoided.is_empty() {
            write!(formatter, " avoiding {}", self.avoided)?;
        }
        Ok(())
    }
}

/// Reads what `Display` writes.
impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::Usage("a board reads like `1..=100 avoiding 13,40-49`".into());
        let (cells, avoided) = match text.split_once(" avoiding ") {
            Some((cells, list)) => (cells, list.parse()?),
            None => (text, Positions::default()),
        };
        let (min, max) = cells.split_once("..=").ok_or_else(malformed)?;
        let (Ok(min), Ok(max)) = (min.parse(), max.parse()) else { return Err(malformed()) };
        Ok(Self::new(min..=max)?.avoiding(&avoided))
    }
}
