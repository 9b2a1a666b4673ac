//! The worker that all table engines share. It builds one table after another in the same memory,
//! in cells as narrow as they allow.

use std::fmt::Debug;
use std::sync::Arc;

use super::{Halt, Meter, Remaining, Setup, Stopped, TableCost, Trace, Worker};
use crate::error::{Error, Remedy, Result};
use crate::game::{Answer, CellWidth, Cells, Direction, Pair, Query};

/// Positions are held as `u32`, and the product of two must fit in 64 bits.
const MAX_CELLS: u64 = 1 << 31;

/// The part of a table engine that differs from the others.
pub trait Fill: Debug + Send {
    /// Overwrites `table` with the answers of `origin`. It holds those of `previous`, if that is
    /// given. Returns whether every count of ways fitted its cell.
    fn fill(&mut self, table: &mut Cells, origin: Origin, previous: Option<Origin>)
    -> Result<bool>;
}

/// Which table of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub position: u64,
    pub direction: Direction,
}

/// The memory of a table engine's worker under one rule.
#[derive(Clone, Debug)]
pub struct Footprint {
    setup: Setup,
    /// For each cell, beside the table.
    scratch_bytes: u64,
}

impl Footprint {
    /// Refuses a rule whose narrowest table does not fit.
    pub fn new(setup: &Setup, scratch_bytes: u64) -> Result<Self> {
        let footprint = Self { setup: setup.clone(), scratch_bytes };
        footprint.check(footprint.narrowest())?;
        Ok(footprint)
    }

    pub fn cost(&self, ns_per_cell: f64, searches_backwards: bool) -> TableCost {
        // Under the classic moves ties never come at two doublings in a row, so the ways at most
        // double for every two bits of K, and the narrowest cells always do. Other rules can only
        // find out by searching.
        let widest = if self.setup.shape.is_classic() { self.narrowest() } else { CellWidth::U128 };
        let board = self.setup.rule.board();
        TableCost {
            table_ns: ns_per_cell * board.cells() as f64,
            table_bytes: Cells::bytes_for(widest, board),
            worker_bytes: self.bytes(widest).min(self.setup.table_bytes),
            searches_backwards,
        }
    }

    fn narrowest(&self) -> CellWidth {
        CellWidth::narrowest(self.setup.rule.cost_bound())
    }

    fn bytes(&self, width: CellWidth) -> u64 {
        self.setup.rule.board().cells().saturating_mul(width as u64 + self.scratch_bytes)
    }

    fn check(&self, width: CellWidth) -> Result<()> {
        let Setup { rule, table_bytes, .. } = &self.setup;
        let what = || format!("one table for {}", rule.brief());
        if rule.board().cells() > MAX_CELLS {
            let what = format!("{}, which is over the limit of 2^31 cells,", what());
            Err(Error::memory(what, self.bytes(width), *table_bytes, Remedy::LowerMax))
        } else if self.bytes(width) > *table_bytes {
            let remedy = Remedy::RaiseMemoryOrLowerMax;
            Err(Error::memory(what(), self.bytes(width), *table_bytes, remedy))
        } else {
            Ok(())
        }
    }
}

/// One thread's table. Nothing is allocated before the first is asked for.
#[derive(Debug)]
pub struct TableWorker<F> {
    footprint: Footprint,
    filler: F,
    /// Starts as narrow as the rule's costs allow, and grows when a table's ways overflow it.
    width: CellWidth,
    last: Option<(Origin, Arc<Cells>)>,
}

impl<F: Fill> TableWorker<F> {
    pub fn new(footprint: &Footprint, filler: F) -> Self {
        Self { footprint: footprint.clone(), filler, width: footprint.narrowest(), last: None }
    }

    fn build(&mut self, position: u64, direction: Direction) -> Result<Arc<Cells>> {
        let origin = Origin { position, direction };
        let (mut previous, mut reusable) = (None, None);
        if let Some((last, table)) = self.last.take() {
            if last == origin {
                return Ok(self.last.insert((last, table)).1.clone());
            }
            reusable = Arc::into_inner(table);
            previous = reusable.is_some().then_some(last);
        }
        loop {
            let mut table = match reusable.take() {
                Some(table) => table,
                None => self.allocate()?,
            };
            let ways_fit = self.filler.fill(&mut table, origin, previous.take())?;
            // The widest cells hold an overflow as "2^63 or more".
            match self.width.wider() {
                Some(wider) if !ways_fit => self.width = wider,
                _ => return Ok(self.last.insert((origin, Arc::new(table))).1.clone()),
            }
        }
    }

    fn allocate(&self) -> Result<Cells> {
        let rule = &self.footprint.setup.rule;
        self.footprint.check(self.width)?;
        Ok(Cells::new(self.width, rule.board(), rule.cost_bound()))
    }
}

impl<F: Fill> Worker for TableWorker<F> {
    fn solve(
        &mut self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        _: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        for (index, (&[n, k], answer)) in queries.iter().zip(answers).enumerate() {
            match self.build(n, Direction::Forward) {
                Ok(table) => *answer = table.get(k),
                Err(error) => return Err(Stopped { index, halt: error.into() }),
            }
        }
        Ok(())
    }

    fn table(&mut self, origin: u64, direction: Direction) -> Result<Option<Arc<Cells>>> {
        self.build(origin, direction).map(Some)
    }

    fn trace(&mut self, query: Query, _: &mut Meter<'_>) -> Result<Trace, Halt> {
        let to_target = self.build(query.k, Direction::Backward)?;
        Ok(Trace { answer: to_target.get(query.n), remaining: to_target })
    }
}

/// For a table that was searched backwards from the target.
impl Remaining for Cells {
    fn cost_from(&self, position: u64) -> Option<u64> {
        self.get(position).steps()
    }
}
