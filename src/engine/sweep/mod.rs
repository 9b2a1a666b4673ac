//! The `sweep` engine: one table for each source under the classic moves, with no search.

mod fill;

use super::bfs::{Bfs, Searcher};
use super::builder::{Fill, Footprint, Origin, TableWorker};
use super::{Backend, Cost, Setup, Worker};
use crate::error::Result;
use crate::game::{Cells, Direction, with_cells};
use crate::simd::Simd;
use crate::tuning::SWEEP_NS_PER_CELL;

#[derive(Debug)]
pub struct Sweep {
    setup: Setup,
    footprint: Footprint,
}

impl Backend for Sweep {
    fn serves() -> &'static str {
        "+1,-1,*2 on a board from 0 with no holes"
    }

    fn has_vector_code() -> bool {
        true
    }

    fn new(setup: &Setup) -> Result<Option<Self>> {
        if !setup.shape.is_classic() {
            return Ok(None);
        }
        Ok(Some(Self { setup: setup.clone(), footprint: Footprint::new(setup, 0)? }))
    }

    fn cost(&self) -> Cost {
        Cost::PerTable(self.footprint.cost(SWEEP_NS_PER_CELL, false))
    }

    fn worker(&self) -> Box<dyn Worker> {
        let sweeper = Sweeper { simd: self.setup.simd, backward: Bfs::searcher(&self.setup) };
        Box::new(TableWorker::new(&self.footprint, sweeper))
    }
}

#[derive(Debug)]
struct Sweeper {
    simd: Simd,
    /// Only listing routes asks for a table from a target.
    backward: Searcher,
}

impl Fill for Sweeper {
    fn fill(
        &mut self,
        table: &mut Cells,
        origin: Origin,
        previous: Option<Origin>,
    ) -> Result<bool> {
        if origin.direction == Direction::Backward {
            return self.backward.fill(table, origin, previous);
        }
        let previous = previous.filter(|previous| previous.direction == Direction::Forward);
        let previous = previous.map(|previous| previous.position);
        with_cells!(table, table => fill::fill(table, previous, origin.position, self.simd));
        Ok(true)
    }
}
