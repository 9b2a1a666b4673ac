//! The `sweep` engine: one table for each source under the classic moves, with no search.

mod fill;

use super::bfs::Bfs;
use super::table_engine::{Fill, FillEngine, Start};
use super::traits::{AnyEngine, Description, Setup};
use crate::error::Result;
use crate::game::{Direction, PackedTable, with_typed_table};
use crate::simd::Simd;
use crate::tuning::SWEEP_NS_PER_CELL;

pub const SWEEP: Description =
    Description { serves: "+1,-1,*2 on a board from 0 with no holes", has_vector_code: true, new };

fn new(setup: &Setup) -> Result<Option<AnyEngine>> {
    if !setup.shape.is_classic() {
        return Ok(None);
    }
    let sweep = Sweep { simd: setup.simd, backward: Bfs::new(setup) };
    Ok(Some(AnyEngine::Table(Box::new(FillEngine::new(setup, sweep)?))))
}

#[derive(Debug)]
struct Sweep {
    simd: Simd,
    /// Searches backwards, which only the listing of routes asks for.
    backward: Bfs,
}

impl Fill for Sweep {
    const SEARCHES_BACKWARDS: bool = false;

    fn ns_per_cell(&self) -> f64 {
        SWEEP_NS_PER_CELL
    }

    fn bytes_per_cell(&self) -> u64 {
        0
    }

    fn fork(&self) -> Self {
        Self { simd: self.simd, backward: self.backward.fork() }
    }

    fn fill(
        &mut self,
        table: &mut PackedTable,
        start: Start,
        previous: Option<Start>,
    ) -> Result<bool> {
        if start.direction == Direction::Backward {
            return self.backward.fill(table, start, previous);
        }
        let previous = previous.filter(|previous| previous.direction == Direction::Forward);
        let previous_source = previous.map(|previous| previous.source);
        with_typed_table!(table, table => fill::fill(table, previous_source, start.source, self.simd));
        Ok(true)
    }

    fn predecessors(&mut self, position: u64, visit: &mut dyn FnMut(u64, u64)) -> Result<()> {
        self.backward.predecessors(position, visit)
    }
}
