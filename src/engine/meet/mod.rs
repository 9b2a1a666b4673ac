//! The `meet` engine: a bidirectional search that counts routes, under any rule on any board.
//!
//! Each side settles every cell below some cost, its *radius*. Once the radii add up to the least
//! cost, each shortest route has exactly one first cell that the forward side has not settled. Both
//! sides know their ways to that cell, so the count is the sum of the products over such cells.

mod breadth_first;
mod labels;
mod moves;
mod side;

use std::sync::Arc;
use std::{panic, thread};

use rustc_hash::FxHashMap;

use super::meter::{Halt, Meter, Stopped};
use super::traits::{AnyEngine, Description, QueryCost, QueryEngine, Remaining, Setup, Trace};
use crate::error::Result;
use crate::game::{Answer, Direction, Pair, Query};
use crate::tuning::{DENSE_SETUP_NS_PER_CELL, MAX_DENSE_CELLS, MEET_QUERY_NS};
use breadth_first::BreadthFirst;
use labels::Labels;
use moves::Moves;
use side::Side;

pub const MEET: Description = Description { serves: "any rule", has_vector_code: false, new };

/// A lone search that outgrows this moves to a new thread.
const MAX_BYTES_ON_CALLER: u64 = 1 << 20;

fn new(setup: &Setup) -> Result<Option<AnyEngine>> {
    let Some(forward) = Moves::new(setup, Direction::Forward) else { return Ok(None) };
    let backward = Moves::new(setup, Direction::Backward);
    let shared = Shared { setup: setup.clone(), forward, backward };
    Ok(Some(AnyEngine::Query(Box::new(Meet::new(Arc::new(shared))))))
}

/// What all threads share.
#[derive(Debug)]
struct Shared {
    setup: Setup,
    forward: Moves,
    /// The inverse moves. If some move has no inverse, this is `None` and the search runs only
    /// forwards.
    backward: Option<Moves>,
}

#[derive(Debug)]
struct Meet {
    shared: Arc<Shared>,
    forward: Side,
    backward: Side,
    /// Whether `solve` has been called since the engine was made or shrunk.
    has_searched: bool,
    /// The time that the general search has taken so far. It decides when arrays are worth setting
    /// up.
    general_search_ns: u64,
    tries_breadth_first: bool,
    breadth_first: Option<BreadthFirst>,
}

impl Meet {
    fn new(shared: Arc<Shared>) -> Self {
        Self {
            tries_breadth_first: BreadthFirst::serves(&shared.setup.rule),
            shared,
            forward: Side::default(),
            backward: Side::default(),
            has_searched: false,
            general_search_ns: 0,
            breadth_first: None,
        }
    }

    /// Answers a query of which there are no others, or which is far larger than they.
    fn search_lone_query(&mut self, query: Query, meter: &mut Meter<'_>) -> Result<Answer, Halt> {
        // A search from one end covers so much of the board that even one repays the array.
        if self.shared.backward.is_none()
            && let Some(answer) = self.search_breadth_first(query, meter)?
        {
            return Ok(answer);
        }
        self.search_alone(query, meter)
    }

    /// The general search, for a query that may be large.
    ///
    /// The allocator keeps what a thread has freed for that thread, so threads that took turns at large
    /// searches would each keep the memory of one. A new thread takes over that of the last that ended.
    fn search_alone(&mut self, query: Query, meter: &mut Meter<'_>) -> Result<Answer, Halt> {
        let Some(mut best) = self.start(query, meter) else { return Ok(Answer::UNREACHABLE) };
        if !self.grow(&mut best, MAX_BYTES_ON_CALLER, meter)? {
            let go_on = || {
                (self.forward, self.backward) = (self.forward.clone(), self.backward.clone());
                self.grow(&mut best, u64::MAX, meter)
            };
            thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, go_on) {
                Ok(search) => search.join().unwrap_or_else(|panic| panic::resume_unwind(panic)),
                Err(_) => Ok(false),
            })?;
            // This has nothing to do, unless the system had no thread to spare.
            self.grow(&mut best, u64::MAX, meter)?;
        }
        Ok(self.answer(query.k))
    }

    fn search(&mut self, query: Query, meter: &mut Meter<'_>) -> Result<Answer, Halt> {
        let Some(mut best) = self.start(query, meter) else { return Ok(Answer::UNREACHABLE) };
        self.grow(&mut best, u64::MAX, meter)?;
        Ok(self.answer(query.k))
    }

    /// Starts both sides, and returns the least cost known. `None` if an end is closed.
    fn start(&mut self, Query { n, k }: Query, meter: &mut Meter<'_>) -> Option<u64> {
        let board = self.shared.setup.rule.board();
        meter.start_query();
        self.forward.start(n);
        self.backward.start(k);
        (board.is_open(n) && board.is_open(k)).then_some(if n == k { 0 } else { Answer::NO_ROUTE })
    }

    /// Grows the sides until the `best` cost is the least. Returns false if they outgrow `max_bytes` first.
    fn grow(
        &mut self,
        best: &mut u64,
        max_bytes: u64,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Halt> {
        let Self { shared, forward, backward, .. } = self;
        // A cell at a side's radius has all its ways, unless free moves can still add some. With
        // free moves, the search therefore goes one unit of cost further.
        let margin = u64::from(shared.setup.rule.has_free_moves());
        while let (Some(forward_radius), Some(backward_radius)) =
            (forward.radius(), backward.radius())
        {
            if *best != Answer::NO_ROUTE
                && forward_radius.saturating_add(backward_radius) >= *best + margin
            {
                break;
            }
            if forward.bytes() + backward.bytes() > max_bytes {
                return Ok(false);
            }
            // Growing the smaller side keeps the work within twice that of the better one-way
            // search.
            let joined = match &shared.backward {
                Some(moves) if backward.bytes() < forward.bytes() => {
                    backward.grow(moves, forward, meter)?
                }
                _ => forward.grow(&shared.forward, backward, meter)?,
            };
            *best = joined.min(*best);
        }
        Ok(true)
    }

    /// The answer, once the sides have grown.
    fn answer(&self, k: u64) -> Answer {
        let Self { shared, forward, backward, .. } = self;
        let counting = shared.setup.counting;
        let at_target = forward.labels.get(k);
        if forward.radius().is_none_or(|radius| at_target.steps < radius) {
            return at_target;
        }
        let mut answer = Answer::UNREACHABLE;
        for cell in forward.frontier() {
            let through = counting.concatenate(forward.labels.get(cell), backward.labels.get(cell));
            answer = counting.merge(answer, through);
        }
        answer
    }

    /// Answers one query of a batch, which may be long enough to repay setting up arrays.
    fn search_in_batch(&mut self, query: Query, meter: &mut Meter<'_>) -> Result<Answer, Halt> {
        if let Some(answer) = self.search_breadth_first(query, meter)? {
            return Ok(answer);
        }
        self.prefer_arrays(meter);
        let spent_before = meter.spent_ns;
        let found = self.search(query, meter);
        self.general_search_ns += meter.spent_ns - spent_before;
        found
    }

    /// Tries the breadth-first search. `None` means that the general search must answer the query.
    fn search_breadth_first(
        &mut self,
        query: Query,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Answer>, Halt> {
        let Shared { setup, forward, backward } = &*self.shared;
        if self.tries_breadth_first && self.breadth_first.is_none() {
            self.breadth_first = BreadthFirst::new(setup.rule.board(), meter.max_bytes());
        }
        let Some(breadth_first) = &mut self.breadth_first else { return Ok(None) };
        meter.start_query();
        let answer = breadth_first.search(query, forward, backward.as_ref(), meter)?;
        if answer.is_none() {
            // The ways overflowed a slot. If they do for one query, they will for most.
            (self.tries_breadth_first, self.breadth_first) = (false, None);
        }
        Ok(answer)
    }

    /// Switches the labels from hash maps to arrays, if the board is small and the arrays take at
    /// most half the memory. It waits until the searches have taken as long as the arrays' page
    /// faults will.
    fn prefer_arrays(&mut self, meter: &Meter<'_>) {
        let board = self.shared.setup.rule.board();
        let fits =
            board.cells() <= MAX_DENSE_CELLS && 4 * Labels::dense_bytes(board) <= meter.max_bytes();
        if !fits || self.general_search_ns < board.cells() * DENSE_SETUP_NS_PER_CELL {
            return;
        }
        for side in [&mut self.forward, &mut self.backward] {
            if matches!(side.labels, Labels::Sparse(_)) {
                side.labels = Labels::dense(board);
            }
        }
    }
}

impl QueryEngine for Meet {
    fn cost(&self) -> QueryCost {
        QueryCost { setup_ns: 0.0, query_ns: MEET_QUERY_NS, is_constant: false }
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
        // A batch can arrive one row at a time, so only the very first call counts as a lone query.
        let is_batch = self.has_searched || queries.len() > 1;
        self.has_searched = true;
        for (index, (&[n, k], answer)) in queries.iter().zip(answers).enumerate() {
            let found = if is_batch {
                self.search_in_batch(Query::new(n, k), meter)
            } else {
                self.search_lone_query(Query::new(n, k), meter)
            };
            *answer = found.map_err(|halt| Stopped { index, halt })?;
        }
        Ok(())
    }

    /// The backward side's labels give the remaining costs beyond the cells that the forward side
    /// settled. Going through those cells in reverse extends the remaining costs back to N.
    fn trace(&mut self, query: Query, meter: &mut Meter<'_>) -> Result<Trace, Halt> {
        let answer = self.search_alone(query, meter)?;
        let rule = &self.shared.setup.rule;
        let backward = std::mem::take(&mut self.backward).labels;
        self.general_search_ns = 0;
        let mut remaining = RemainingCosts { forward: FxHashMap::default(), backward };
        for &cell in self.forward.settled.iter().rev() {
            let spent = self.forward.labels.get(cell).steps;
            for step in rule.moves() {
                let next = step.op.try_apply(cell)?.filter(|&next| rule.board().is_open(next));
                let Some(after) = next.and_then(|next| remaining.cost_from(next)) else { continue };
                let cost = Answer::add_costs(after, step.cost);
                if Answer::add_costs(spent, cost) == answer.steps {
                    remaining.forward.insert(cell, cost);
                }
            }
        }
        Ok(Trace { answer, remaining: Arc::new(remaining) })
    }

    fn shrink(&mut self) {
        (self.forward, self.backward, self.breadth_first) = Default::default();
        self.has_searched = false;
    }
}

/// The costs to K that one search has found.
#[derive(Debug)]
struct RemainingCosts {
    /// The costs to K from the cells that the forward side settled, if they are on a shortest
    /// route.
    forward: FxHashMap<u64, u64>,
    /// The backward side's labels, which are costs to K.
    backward: Labels,
}

impl Remaining for RemainingCosts {
    fn cost_from(&self, position: u64) -> Option<u64> {
        self.forward.get(&position).copied().or_else(|| self.backward.get(position).steps())
    }
}
