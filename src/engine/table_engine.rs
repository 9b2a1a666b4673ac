//! What all table engines share: building one table after another in the same memory, in cells as
//! narrow as the answers allow.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::traits::{MultiSourceCost, MultiSourceSearch, Setup, TableCost, TableEngine};
use crate::error::{Error, Remedy, Result};
use crate::game::{CellWidth, Direction, PackedTable};

/// Cells are numbered in 32 bits, and the product of two numbers must fit in 64.
pub const MAX_TABLE_CELLS: u64 = 1 << 31;

/// The part of a table engine that differs from the others.
pub trait Fill: Debug + Send + Sync + RefUnwindSafe + 'static {
    /// Whether it is nearly as quick from a target as from a source.
    const SEARCHES_BACKWARDS: bool;

    /// The nanoseconds that it takes for each cell of the board.
    fn ns_per_cell(&self) -> f64;

    /// The memory that it needs for each cell, beside the table.
    fn bytes_per_cell(&self) -> u64;

    /// The same filler with scratch memory of its own.
    fn fork(&self) -> Self;

    /// Overwrites `table` with the answers from `start`. The table holds those from `previous`, if
    /// that is given. Returns whether every count of ways fitted its cell.
    fn fill(
        &mut self,
        table: &mut PackedTable,
        start: Start,
        previous: Option<Start>,
    ) -> Result<bool>;

    /// As [`TableEngine::predecessors`].
    fn predecessors(&mut self, position: u64, visit: &mut dyn FnMut(u64, u64)) -> Result<()>;

    /// As [`TableEngine::multi_source`], with its cost.
    fn multi_source(&self) -> Option<(Box<dyn MultiSourceSearch>, MultiSourceCost)> {
        None
    }
}

/// Where the search of a table starts, and which way it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Start {
    pub source: u64,
    pub direction: Direction,
}

/// Makes a [`TableEngine`] of a [`Fill`]. Nothing is allocated before the first table is asked for.
#[derive(Debug)]
pub struct FillEngine<F> {
    setup: Setup,
    filler: F,
    /// Starts as narrow as the rule's costs allow, and grows when a table's ways overflow it.
    width: CellWidth,
    last: Option<(Start, Arc<PackedTable>)>,
}

impl<F: Fill> FillEngine<F> {
    /// Refuses a rule whose narrowest table does not fit.
    pub fn new(setup: &Setup, filler: F) -> Result<Self> {
        let engine = Self::unchecked(setup, filler);
        engine.check_size()?;
        Ok(engine)
    }

    fn unchecked(setup: &Setup, filler: F) -> Self {
        let width = CellWidth::narrowest(setup.rule.cost_bound());
        Self { setup: setup.clone(), filler, width, last: None }
    }

    /// The memory of a table in cells of `width`, with the filler's own.
    fn bytes(&self, width: CellWidth) -> u64 {
        self.setup.rule.board().cells().saturating_mul(width as u64 + self.filler.bytes_per_cell())
    }

    fn check_size(&self) -> Result<()> {
        let (rule, available) = (&self.setup.rule, self.setup.table_bytes);
        let needed = self.bytes(self.width);
        let what = || format!("one table for {}", rule.brief());
        if rule.board().cells() > MAX_TABLE_CELLS {
            let what = format!("{}, which is over the limit of 2^31 cells,", what());
            return Err(Error::memory(what, needed, available, Remedy::LowerMax));
        }
        if needed > available {
            return Err(Error::memory(what(), needed, available, Remedy::RaiseMemoryOrLowerMax));
        }
        Ok(())
    }

    fn allocate(&self) -> Result<PackedTable> {
        self.check_size()?;
        Ok(PackedTable::new(self.width, self.setup.rule.board(), self.setup.rule.cost_bound()))
    }
}

impl<F: Fill> TableEngine for FillEngine<F> {
    fn cost(&self) -> TableCost {
        // Under the classic moves ties never come at two doublings in a row, so the ways at most
        // double for every two bits of K, and the narrowest cells always do. Other rules can only
        // find out by searching.
        let widest = if self.setup.shape.is_classic() { self.width } else { CellWidth::U128 };
        let board = self.setup.rule.board();
        TableCost {
            table_ns: self.filler.ns_per_cell() * board.cells() as f64,
            table_bytes: PackedTable::bytes_for(widest, board),
            builder_bytes: self.bytes(widest).min(self.setup.table_bytes),
            searches_backwards: F::SEARCHES_BACKWARDS,
            multi_source: self.filler.multi_source().map(|(_, cost)| cost),
        }
    }

    fn fork(&self) -> Box<dyn TableEngine> {
        Box::new(Self::unchecked(&self.setup, self.filler.fork()))
    }

    fn build(&mut self, source: u64, direction: Direction) -> Result<Arc<PackedTable>> {
        if let Some(table) = self.last_table(source, direction) {
            return Ok(table);
        }
        let start = Start { source, direction };
        let (mut previous, mut reusable) = (None, None);
        if let Some((last, table)) = self.last.take()
            && let Some(table) = Arc::into_inner(table)
        {
            (previous, reusable) = (Some(last), Some(table));
        }
        loop {
            let mut table = match reusable.take() {
                Some(table) => table,
                None => self.allocate()?,
            };
            let ways_fit = self.filler.fill(&mut table, start, previous.take())?;
            // The widest cells hold an overflow as "2^63 or more".
            if !ways_fit && let Some(wider) = self.width.wider() {
                self.width = wider;
                continue;
            }
            let table = Arc::new(table);
            self.last = Some((start, table.clone()));
            return Ok(table);
        }
    }

    fn last_table(&self, source: u64, direction: Direction) -> Option<Arc<PackedTable>> {
        let (start, table) = self.last.as_ref()?;
        (*start == Start { source, direction }).then(|| table.clone())
    }

    fn multi_source(&self) -> Option<Box<dyn MultiSourceSearch>> {
        self.filler.multi_source().map(|(search, _)| search)
    }

    fn predecessors(&mut self, position: u64, visit: &mut dyn FnMut(u64, u64)) -> Result<()> {
        self.filler.predecessors(position, visit)
    }
}
