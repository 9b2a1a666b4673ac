//! Whole tables: the answers from one source to everywhere.

use std::sync::Arc;

use super::api::Solver;
use super::budget::DEFAULT_MEMORY;
use super::engines::table_engine;
use crate::engine::{Engine, Setup, TableEngine};
use crate::error::Result;
use crate::game::{Answer, Counting, Direction, PackedTable, Query, Rule};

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
    counting: Counting,
    pub(crate) packed: Arc<PackedTable>,
}

impl Table {
    /// Builds the table from `source` within 512 MiB. Takes O(cells × moves) time on one thread,
    /// and 4 to 16 bytes a cell, with up to 8 more while it searches and 8 for each formula.
    ///
    /// # Errors
    ///
    /// [`Error::OffBoard`](crate::Error::OffBoard) for such a source,
    /// [`Error::Memory`](crate::Error::Memory) if the table does not fit, and
    /// [`Error::MoveOverflow`](crate::Error::MoveOverflow) if a formula cannot be computed.
    pub fn build(rule: &Rule, source: u64) -> Result<Self> {
        Self::build_within(rule, source, DEFAULT_MEMORY)
    }

    /// As [`Table::build`], within `memory` bytes. No table has more than 2^31 cells.
    ///
    /// # Errors
    ///
    /// As for [`Table::build`].
    pub fn build_within(rule: &Rule, source: u64, memory: u64) -> Result<Self> {
        rule.board().check(source)?;
        TableBuilder::new(Engine::Auto, &Solver::builder(rule).setup(memory, 0)?)?.build(source)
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
    #[inline]
    pub fn get(&self, target: u64) -> Result<Answer> {
        self.rule.board().check(target)?;
        self.counting.reduce(self.packed.get(target)).checked(Query::new(self.source, target))
    }

    /// Replaces queries from its source by their answers. A cost that overflowed stays saturated.
    #[cfg(feature = "files")]
    pub(crate) fn look_up<W: crate::game::Word>(&self, slots: &mut [crate::game::Pair<W>]) {
        self.packed.look_up(slots);
        self.counting.reduce_all(slots);
    }
}

/// Builds one [`Table`] after another on the calling thread. If the last has been dropped, the next
/// reuses its memory. A clone has memory of its own, for another thread.
#[derive(Debug)]
pub struct TableBuilder {
    setup: Setup,
    engine: Box<dyn TableEngine>,
}

impl TableBuilder {
    fn new(choice: Engine, setup: &Setup) -> Result<Self> {
        Ok(Self { setup: setup.clone(), engine: table_engine(choice, setup)? })
    }

    /// The table from `source`. Sources in ascending order are quickest.
    ///
    /// # Errors
    ///
    /// As for [`Table::build`].
    pub fn build(&mut self, source: u64) -> Result<Table> {
        let Setup { rule, counting, .. } = &self.setup;
        rule.board().check(source)?;
        let packed = self.engine.build(source, Direction::Forward)?;
        Ok(Table { rule: rule.clone(), source, counting: *counting, packed })
    }

    /// As [`Self::build`], but copies the table if it has been searched `ahead`.
    #[cfg(feature = "files")]
    pub(crate) fn build_or_copy(
        &mut self,
        source: u64,
        ahead: Option<&super::search_ahead::SearchAhead>,
    ) -> Result<Table> {
        let Some(lane) = ahead.and_then(|ahead| ahead.table(source)) else {
            return self.build(source);
        };
        let Setup { rule, counting, .. } = &self.setup;
        Ok(Table {
            rule: rule.clone(),
            source,
            counting: *counting,
            packed: lane.to_table().into(),
        })
    }
}

impl Clone for TableBuilder {
    fn clone(&self) -> Self {
        Self { setup: self.setup.clone(), engine: self.engine.fork() }
    }
}

impl Solver {
    /// The answers from `source` to every position, by the solver's engine, within its memory.
    ///
    /// # Errors
    ///
    /// As for [`Solver::table_builder`] and [`Table::build`].
    pub fn table(&self, source: u64) -> Result<Table> {
        self.table_builder()?.build(source)
    }

    /// For building many tables.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`](crate::Error::Setting) if the solver's engine builds no tables, and
    /// [`Error::Memory`](crate::Error::Memory) if one does not fit.
    pub fn table_builder(&self) -> Result<TableBuilder> {
        TableBuilder::new(self.state.choice, &self.state.setup)
    }

    /// How many [`TableBuilder`]s fit its memory and threads at once.
    pub fn max_table_builders(&self) -> usize {
        self.state.builders()
    }
}
