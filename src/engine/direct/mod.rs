//! The `direct` engine: rules of offsets and jumps on any board, with no table of the board.
//!
//! A route is a walk, then any number of jumps with a walk after each. [`walks`] knows the cheapest
//! walk over any distance, and [`takeoffs`] the few cells from which a cheapest route to some
//! position can have jumped last. So [`search`] can work back from K, jump by jump. That serves
//! every query, and the other modules are shortcuts to the same answers:
//!
//! | Module | Serves |
//! | --- | --- |
//! | [`classic`] | the classic moves, in constant time |
//! | [`levels`] | batches, away from the edges of the board, from tables of takeoffs |
//! | [`climb`] | `+1`, `-1` and one multiplier, in a loop with no memory |
//!
//! Under other moves than the classic, a batch tries `levels` first. The queries that it leaves, and
//! the first few single ones, take `climb` if that applies, and else `search`. `docs/algorithms.md` has the proofs.

mod anchors;
mod bound;
mod classic;
mod climb;
mod edges;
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
use crate::simd::Simd;
use crate::tuning::{
    CLASSIC_NS, CLIMB_NS_PER_LEVEL, MAX_SINGLE_SEARCHES, SEARCH_NS, WALK_SETUP_NS_PER_CELL,
};
use anchors::Anchors;
use climb::Climb;
use levels::{Leftover, Levels};
use search::Search;
use walks::{WalkLayout, Walks};

/// With jumps, the sizes of the offsets may add up to this: a search tries as many takeoffs for
/// each jump of each state.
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
    let shared = Shared {
        linear: linear.clone(),
        is_classic: setup.shape.is_classic(),
        simd: setup.simd,
        counting: setup.counting,
        cost_bound: setup.rule.cost_bound(),
        shared_bytes: setup.shared_bytes,
        layout,
        climb: Climb::new(linear),
        walks: OnceLock::new(),
        levels: OnceLock::new(),
    };
    Ok(Some(AnyEngine::Query(Box::new(Direct::new(Arc::new(shared))))))
}

/// What all threads share. The tables are built by the first that needs them.
#[derive(Debug)]
struct Shared {
    linear: Linear,
    is_classic: bool,
    simd: Simd,
    counting: Counting,
    cost_bound: u64,
    shared_bytes: u64,
    layout: WalkLayout,
    climb: Option<Climb>,
    walks: OnceLock<Arc<Walks>>,
    levels: OnceLock<Levels>,
}

impl Shared {
    fn walks(&self) -> &Arc<Walks> {
        self.walks.get_or_init(|| Arc::new(Walks::new(&self.linear, &self.layout, self.counting)))
    }

    fn levels(&self) -> &Levels {
        let build =
            || Levels::new(&self.linear, self.walks().clone(), self.cost_bound, self.shared_bytes);
        self.levels.get_or_init(build)
    }

    /// The query as the moves of `linear` see it.
    fn oriented(&self, [n, k]: Pair<u64>) -> Query {
        if self.linear.is_reversed { Query::new(k, n) } else { Query::new(n, k) }
    }
}

#[derive(Debug)]
struct Direct {
    shared: Arc<Shared>,
    search: Search,
    scratch: levels::Scratch,
    single_queries: u64,
}

impl Direct {
    fn new(shared: Arc<Shared>) -> Self {
        let (search, scratch) = Default::default();
        Self { shared, search, scratch, single_queries: 0 }
    }

    /// Counts a query that comes alone, and says whether the level tables are worth their setup.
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
            if answer.ways().is_some() || shared.counting == Counting::Exact {
                return Ok(answer);
            }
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
        meter.spent_ns += shared.levels().solve(queries, answers, &mut self.scratch, shared.simd);
        for place in 0..self.scratch.leftovers.len() {
            let Leftover { index, awaits_table } = self.scratch.leftovers[place];
            let spent_before = meter.spent_ns;
            answers[index] = self
                .solve_without_levels(queries[index], meter)
                .map_err(|halt| Stopped { index, halt })?;
            // Once its table is built, such a query is cheap; the planner should not hear otherwise.
            if awaits_table {
                meter.spent_ns = spent_before + (meter.spent_ns - spent_before).min(SEARCH_NS);
            }
        }
        Ok(())
    }
}

impl QueryEngine for Direct {
    fn cost(&self) -> QueryCost {
        let Shared { is_classic, layout, .. } = &*self.shared;
        QueryCost {
            setup_ns: WALK_SETUP_NS_PER_CELL * layout.cells() as f64,
            query_ns: if *is_classic { CLASSIC_NS } else { SEARCH_NS as f64 },
            is_constant: *is_classic,
        }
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
        if self.shared.is_classic {
            let Shared { linear, simd, .. } = &*self.shared;
            classic::solve(queries, bytemuck::cast_slice_mut(answers), linear.max, *simd);
        } else if let [query] = *queries
            && !self.note_single_query()
        {
            answers[0] = self
                .solve_without_levels(query, meter)
                .map_err(|halt| Stopped { index: 0, halt })?;
        } else {
            for start in (0..queries.len()).step_by(levels::BLOCK) {
                let block = start..queries.len().min(start + levels::BLOCK);
                self.solve_block(&queries[block.clone()], &mut answers[block], meter)
                    .map_err(|stopped| Stopped { index: start + stopped.index, ..stopped })?;
            }
        }
        Ok(())
    }

    fn solve_narrow(&mut self, queries: &[Pair<u32>], answers: &mut [Pair<u32>]) -> bool {
        let Shared { linear, simd, is_classic, .. } = &*self.shared;
        if *is_classic {
            classic::solve(queries, answers, linear.max, *simd);
        }
        *is_classic
    }

    fn trace(&mut self, query: Query, meter: &mut Meter<'_>) -> Result<Trace, Halt> {
        let (shared, query) = (&*self.shared, self.shared.oriented([query.n, query.k]));
        let answer = self.search.solve(&shared.linear, shared.walks(), query, meter)?;
        let anchors = Anchors::new(&shared.linear, shared.walks(), query, answer, &self.search);
        Ok(Trace { answer, remaining: Arc::new(anchors) })
    }

    fn shrink(&mut self) {
        self.search = Search::default();
    }
}
