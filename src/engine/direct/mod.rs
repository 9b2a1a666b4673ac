//! The `direct` engine: rules of offsets and jumps on any board, with no table of the board.
//!
//! An *offset* is a move `+d` or `-d`, a *walk* is a route of offsets only, and a *jump* is a move
//! y → m·y + b. So every route is a walk, then any number of jumps with a walk after each.
//!
//! [`walks`] gives the cheapest walk over any distance. [`takeoffs`] gives the few cells from which
//! a cheapest route to some position can have made its last jump. With those, [`search`] works back
//! from K, jump by jump. It can answer every query; four other modules are faster where they
//! apply:
//!
//! | Module | Serves |
//! | --- | --- |
//! | [`classic`] | the classic moves, in constant time |
//! | [`levels`] | batches, away from the edges of the board, from tables of takeoffs |
//! | [`grid`] | far queries, from a flat grid of all the takeoffs round K / m₁ᵃm₂ᵇ… |
//! | [`climb`] | `+1`, `-1` and one multiplier, in a loop with no memory |
//!
//! Under any but the classic moves, a batch goes to `levels` first. The queries that it leaves
//! over, and the first few that come one at a time, go to the first of `climb`, `grid` and `search`
//! that applies.

mod anchors;
mod bound;
mod classic;
mod climb;
mod edges;
mod grid;
mod levels;
mod polynomial;
mod search;
mod takeoffs;
mod walks;

use std::sync::{Arc, OnceLock};

use super::meter::{Halt, Meter, Stopped};
use super::traits::{AnyEngine, Description, QueryCost, QueryEngine, Setup, Trace};
use crate::error::Result;
use crate::game::{Answer, Counting, Linear, Pair, Query, Shape};
use crate::tuning::{
    CLASSIC_NS, CLIMB_NS_PER_LEVEL, MAX_SINGLE_SEARCHES, SEARCH_NS, WALK_SETUP_NS_PER_CELL,
};
use anchors::Anchors;
use climb::Climb;
use grid::{GridLayout, GridSearch};
use levels::{Leftover, Levels};
use search::JumpSearch;
use walks::{WalkLayout, Walks};

/// If a rule has jumps, the sizes of its offsets may add up to at most this. The search tries that
/// many takeoffs for each jump into each node.
const MAX_OFFSET_SUM: u64 = 4096;

pub const DIRECT: Description = Description {
    serves: "small offsets that are not free, with moves that all multiply or all divide, on a \
             board with no holes that is wider than the offsets",
    has_vector_code: true,
    new,
};

fn new(setup: &Setup) -> Result<Option<AnyEngine>> {
    let (Shape::Classic(linear) | Shape::Linear(linear)) = &setup.shape else { return Ok(None) };
    let Some(layout) = WalkLayout::new(linear, setup.counting) else { return Ok(None) };
    let offset_sum: u64 = linear.offsets.iter().map(|offset| offset.by.unsigned_abs()).sum();
    if offset_sum > MAX_OFFSET_SUM && !linear.jumps.is_empty() {
        return Ok(None);
    }
    let shared = Arc::new(Shared {
        linear: linear.clone(),
        setup: setup.clone(),
        layout,
        climb: Climb::new(linear),
        walks: OnceLock::new(),
        levels: OnceLock::new(),
        grid: OnceLock::new(),
    });
    let engine: Box<dyn QueryEngine> = if setup.shape.is_classic() {
        Box::new(Classic { shared })
    } else {
        Box::new(Direct::new(shared))
    };
    Ok(Some(AnyEngine::Query(engine)))
}

/// What all threads share. The first thread that needs `walks`, `levels` or `grid` builds it.
#[derive(Debug)]
struct Shared {
    linear: Linear,
    setup: Setup,
    layout: WalkLayout,
    climb: Option<Climb>,
    walks: OnceLock<Arc<Walks>>,
    levels: OnceLock<Levels>,
    grid: OnceLock<Option<GridLayout>>,
}

impl Shared {
    fn walks(&self) -> &Arc<Walks> {
        self.walks
            .get_or_init(|| Arc::new(Walks::new(&self.linear, &self.layout, self.setup.counting)))
    }

    fn levels(&self) -> &Levels {
        self.levels.get_or_init(|| Levels::new(&self.linear, self.walks().clone(), &self.setup))
    }

    fn grid(&self) -> Option<grid::Context<'_>> {
        let (linear, walks) = (&self.linear, self.walks());
        let layout = self.grid.get_or_init(|| GridLayout::new(linear, walks)).as_ref()?;
        Some(grid::Context { linear, walks, layout, simd: self.setup.simd })
    }

    fn setup_ns(&self) -> f64 {
        WALK_SETUP_NS_PER_CELL * self.layout.cells() as f64
    }

    /// The query, with N and K swapped if `linear` holds the inverses of the rule's moves.
    fn oriented(&self, [n, k]: Pair<u64>) -> Query {
        if self.linear.is_reversed { Query::new(k, n) } else { Query::new(n, k) }
    }
}

/// The engine under the classic moves. It has no scratch memory, so even a single query can afford
/// a fork of its own.
#[derive(Debug)]
struct Classic {
    shared: Arc<Shared>,
}

impl QueryEngine for Classic {
    fn cost(&self) -> QueryCost {
        QueryCost { setup_ns: self.shared.setup_ns(), query_ns: CLASSIC_NS, is_constant: true }
    }

    fn fork(&self) -> Box<dyn QueryEngine> {
        Box::new(Self { shared: self.shared.clone() })
    }

    fn solve(
        &mut self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        _: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        let Shared { linear, setup, .. } = &*self.shared;
        classic::solve_wide(queries, bytemuck::cast_slice_mut(answers), linear.max, setup.simd);
        Ok(())
    }

    fn solve_narrow(&mut self, queries: &[Pair<u32>], answers: &mut [Pair<u32>]) -> bool {
        let Shared { linear, setup, .. } = &*self.shared;
        classic::solve_narrow(queries, answers, linear.max, setup.simd);
        true
    }

    fn trace(&mut self, query: Query, meter: &mut Meter<'_>) -> Result<Trace, Halt> {
        Direct::new(self.shared.clone()).trace(query, meter)
    }

    fn shrink(&mut self) {}
}

/// The engine under any other rule.
#[derive(Debug)]
struct Direct {
    shared: Arc<Shared>,
    search: JumpSearch,
    grid: GridSearch,
    lists: levels::BlockLists,
    single_queries: u64,
}

impl Direct {
    fn new(shared: Arc<Shared>) -> Self {
        let (search, grid, lists) = Default::default();
        Self { shared, search, grid, lists, single_queries: 0 }
    }

    /// Counts a query that comes alone. Returns whether enough have come to repay building the
    /// level tables.
    fn note_single_query(&mut self) -> bool {
        self.single_queries += 1;
        self.single_queries > MAX_SINGLE_SEARCHES && self.shared.climb.is_none()
    }

    /// Answers any query, without the level tables.
    fn solve_without_levels(
        &mut self,
        query: Pair<u64>,
        meter: &mut Meter<'_>,
    ) -> Result<Answer, Halt> {
        let (shared, query) = (&*self.shared, self.shared.oriented(query));
        if let Some(climb) = &shared.climb {
            let (answer, levels) = climb.solve(query);
            meter.spent_ns += CLIMB_NS_PER_LEVEL * (levels + 1);
            if answer.ways().is_some() || shared.setup.counting == Counting::Exact {
                return Ok(answer);
            }
        }
        if let Some(context) = shared.grid()
            && let Some(answer) = self.grid.solve(context, &mut self.search, query, meter)?
        {
            return Ok(answer);
        }
        self.search.solve(&shared.linear, shared.walks(), query, meter)
    }

    fn solve_block(
        &mut self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        let shared = &*self.shared;
        meter.spent_ns +=
            levels::solve(shared.levels(), queries, answers, &mut self.lists, shared.setup.simd);
        for number in 0..self.lists.leftovers.len() {
            let Leftover { index, awaits_table } = self.lists.leftovers[number];
            let spent_before = meter.spent_ns;
            answers[index] = self
                .solve_without_levels(queries[index], meter)
                .map_err(|halt| Stopped { index, halt })?;
            // Such a query will be cheap once its table is built, so its cost is capped for the
            // planner.
            if awaits_table {
                meter.spent_ns = spent_before + (meter.spent_ns - spent_before).min(SEARCH_NS);
            }
        }
        Ok(())
    }
}

impl QueryEngine for Direct {
    fn cost(&self) -> QueryCost {
        let setup_ns = self.shared.setup_ns();
        QueryCost { setup_ns, query_ns: SEARCH_NS as f64, is_constant: false }
    }

    fn fork(&self) -> Box<dyn QueryEngine> {
        Box::new(Self::new(self.shared.clone()))
    }

    fn solve(
        &mut self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        if let [query] = *queries
            && !self.note_single_query()
        {
            answers[0] = self
                .solve_without_levels(query, meter)
                .map_err(|halt| Stopped { index: 0, halt })?;
        } else {
            for start in (0..queries.len()).step_by(levels::BLOCK_QUERIES) {
                let block = start..queries.len().min(start + levels::BLOCK_QUERIES);
                self.solve_block(&queries[block.clone()], &mut answers[block], meter)
                    .map_err(|stopped| Stopped { index: start + stopped.index, ..stopped })?;
            }
        }
        Ok(())
    }

    fn trace(&mut self, query: Query, meter: &mut Meter<'_>) -> Result<Trace, Halt> {
        let (shared, query) = (&*self.shared, self.shared.oriented([query.n, query.k]));
        let answer = self.search.solve(&shared.linear, shared.walks(), query, meter)?;
        let anchors = Anchors::new(&shared.linear, shared.walks(), query, answer, &self.search);
        Ok(Trace { answer, remaining: Arc::new(anchors) })
    }

    fn shrink(&mut self) {
        (self.search, self.grid) = Default::default();
    }
}
