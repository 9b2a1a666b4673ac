//! Builds whole tables one after another in the same memory, in cells as narrow as they allow.

use super::search::{Saturated, Search};
use super::sweep;
use crate::error::{Error, Remedy, Result};
use crate::game::{CellWidth, Cells, Rule, with_cells};
use crate::simd::Simd;

/// Positions are held as `u32`, and the product of two must fit in 64 bits.
const MOST_CELLS: u64 = 1 << 31;

/// How a table is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// By search, under any rule.
    Search,
    /// By vector passes, under the default moves.
    Sweep(Simd),
}

impl Method {
    /// The quickest method that serves `rule`.
    pub fn fastest(rule: &Rule, simd: Simd) -> Self {
        if rule.has_default_moves() { Self::Sweep(simd) } else { Self::Search }
    }

    /// The memory that a builder takes at first, or the refusal if that is over `budget`.
    pub fn check_fit(self, rule: &Rule, budget: u64) -> Result<u64> {
        self.check_width(rule, CellWidth::narrowest(rule.cost_bound()), budget)
    }

    /// The memory that a builder may grow to.
    pub fn most_bytes(self, rule: &Rule) -> u64 {
        // Under the default moves ties never come at two doublings in a row, so the ways at most
        // double for every two bits of K, and the narrowest cells always do. Other rules can only
        // find out by searching.
        let narrowest = CellWidth::narrowest(rule.cost_bound());
        self.bytes(rule, if rule.has_default_moves() { narrowest } else { CellWidth::U128 })
    }

    fn bytes(self, rule: &Rule, width: CellWidth) -> u64 {
        let queues = if self == Self::Search { Search::bytes_per_cell(rule) } else { 0 };
        (rule.max() + 1).saturating_mul(width as u64 + queues)
    }

    fn check_width(self, rule: &Rule, width: CellWidth, budget: u64) -> Result<u64> {
        let needed = self.bytes(rule, width);
        let what = || format!("one table for {rule}");
        if rule.max() >= MOST_CELLS {
            let what = format!("{}, which is over the limit of 2^31 cells,", what());
            Err(Error::memory(what, needed, budget, Remedy::LowerMax))
        } else if needed > budget {
            Err(Error::memory(what(), needed, budget, Remedy::RaiseMemoryOrLowerMax))
        } else {
            Ok(needed)
        }
    }
}

/// One thread's table and queues. Nothing is allocated before the first table is asked for.
pub struct TableBuilder {
    rule: Rule,
    method: Method,
    budget: u64,
    /// Starts as narrow as the rule's costs allow, and grows when a table's ways overflow it.
    width: CellWidth,
    search: Option<Search>,
    /// The last table, and its source.
    table: Option<(Cells, u64)>,
}

impl TableBuilder {
    /// A builder that stays within `budget` bytes.
    pub fn new(rule: Rule, method: Method, budget: u64) -> Self {
        let width = CellWidth::narrowest(rule.cost_bound());
        Self { rule, method, budget, width, search: None, table: None }
    }

    /// The table of answers from `source`, which must be on the board.
    pub fn build(&mut self, source: u64) -> Result<&Cells> {
        let table = self.build_owned(source)?;
        Ok(&self.table.insert((table, source)).0)
    }

    /// The table that [`Self::build`] last returned.
    pub fn last(&self) -> &Cells {
        &self.table.as_ref().expect("a table has been built").0
    }

    /// As [`Self::build`], but hands the table's memory over.
    pub fn build_owned(&mut self, source: u64) -> Result<Cells> {
        loop {
            let (table, previous) = self.table.take().unzip();
            let mut table = table.map_or_else(|| self.allocate(), Ok)?;
            match (self.fill(&mut table, previous, source), self.width.wider()) {
                (Err(Saturated), Some(wider)) => self.width = wider,
                _ => return Ok(table),
            }
        }
    }

    fn allocate(&self) -> Result<Cells> {
        self.method.check_width(&self.rule, self.width, self.budget)?;
        Ok(Cells::new(self.width, self.rule.max() as usize + 1, self.rule.cost_bound()))
    }

    fn fill(
        &mut self,
        table: &mut Cells,
        previous: Option<u64>,
        source: u64,
    ) -> Result<(), Saturated> {
        match self.method {
            Method::Sweep(simd) => {
                with_cells!(table, table => sweep::fill(table, previous, source, simd))
            }
            Method::Search => {
                let search = self.search.get_or_insert_with(|| Search::new(&self.rule));
                with_cells!(table, table => search.fill(table, source))?;
            }
        }
        Ok(())
    }
}
