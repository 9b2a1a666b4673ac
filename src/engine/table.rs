//! The public face of one table.

use super::{DEFAULT_MEMORY, Method, TableBuilder};
use crate::error::Result;
use crate::game::{Answer, Cells, Query, Rule};
use crate::simd::Simd;

/// The answers from one source to every position of the board, in one flat array.
///
/// ```
/// use hideseek::{Rule, Table};
///
/// let table = Table::build(&Rule::parse("-1,/2,/3", 1_000)?, 10)?;
/// assert_eq!(table.get(1)?.steps(), Some(3));
/// assert_eq!(table.get(11)?.steps(), None);
/// assert!(table.get(1_001).is_err());
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    rule: Rule,
    source: u64,
    cells: Cells,
}

impl Table {
    /// Builds the table from `source` within 512 MiB. Takes O(max × moves) time on one thread,
    /// and 4 to 16 bytes a cell, with up to 8 more while it searches.
    ///
    /// # Errors
    ///
    /// [`Error::OffBoard`](crate::Error::OffBoard) for such a source, and
    /// [`Error::Memory`](crate::Error::Memory) if the table does not fit.
    pub fn build(rule: &Rule, source: u64) -> Result<Self> {
        Self::build_within(rule, source, DEFAULT_MEMORY)
    }

    /// As [`Table::build`], within `memory` bytes. No table has more than 2^31 cells.
    ///
    /// # Errors
    ///
    /// As for [`Table::build`].
    pub fn build_within(rule: &Rule, source: u64, memory: u64) -> Result<Self> {
        rule.check_position(source)?;
        let method = Method::fastest(rule, Simd::detect());
        let cells = TableBuilder::new(rule.clone(), method, memory).build_owned(source)?;
        Ok(Self { rule: rule.clone(), source, cells })
    }

    /// The position that every route starts from.
    pub fn source(&self) -> u64 {
        self.source
    }

    /// The rule that the table was built under.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The answer for `target`, in constant time.
    ///
    /// # Errors
    ///
    /// [`Error::OffBoard`](crate::Error::OffBoard) or
    /// [`Error::CostOverflow`](crate::Error::CostOverflow).
    pub fn get(&self, target: u64) -> Result<Answer> {
        self.rule.check_position(target)?;
        self.cells.get(target).checked(Query::new(self.source, target))
    }
}
