//! A finished index as a query engine.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::query::Index;
use crate::engine::meter::{Halt, Meter, Stopped};
use crate::engine::traits::{QueryCost, QueryEngine, Setup, Trace};
use crate::game::{Answer, Pair, Query};
use crate::mapping::BYTES_PER_FAULT;
use crate::tuning::INDEX_QUERY_NS;

/// The peak memory of a position on a route: an entry in a hash table that is growing.
const BYTES_PER_TRACED_POSITION: u64 = 72;

/// What a query brings in of a mapped file.
const RESIDENT_BYTES_PER_QUERY: u64 = 2 * BYTES_PER_FAULT as u64;

#[derive(Clone, Debug)]
pub struct IndexEngine {
    index: Arc<Index>,
    setup: Arc<Setup>,
}

impl IndexEngine {
    /// Under a modulus, no count of `index` may have overflowed.
    pub fn new(index: Arc<Index>, setup: &Setup) -> Self {
        Self { index, setup: Arc::new(setup.clone()) }
    }

    /// Whether all the labels may be in memory at once.
    fn fits(&self) -> bool {
        self.index.labels.bytes().len() as u64 <= self.setup.table_bytes
    }
}

impl QueryEngine for IndexEngine {
    fn cost(&self) -> QueryCost {
        QueryCost { setup_ns: 0.0, query_ns: INDEX_QUERY_NS as f64, is_constant: true }
    }

    fn fork(&self) -> Box<dyn QueryEngine> {
        Box::new(self.clone())
    }

    fn solve(
        &mut self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        meter.spent_ns += INDEX_QUERY_NS * queries.len() as u64;
        let (Setup { counting, simd, .. }, fits) = (&*self.setup, self.fits());
        // A file that does not fit is released after as many queries as this thread has room for.
        let room = (meter.max_bytes() / RESIDENT_BYTES_PER_QUERY) as usize;
        let piece = if fits { queries.len() } else { room }.max(1);
        for (queries, answers) in queries.chunks(piece).zip(answers.chunks_mut(piece)) {
            let outcome = self.index.solve(queries, answers, *counting, *simd);
            outcome.map_err(|error| Stopped { index: 0, halt: Halt::Damaged(error) })?;
            if !fits {
                self.index.labels.release();
            }
        }
        Ok(())
    }

    /// The routes are all followed now, since a file might be damaged by the time they are listed.
    fn trace(&mut self, Query { n, k }: Query, meter: &mut Meter<'_>) -> Result<Trace, Halt> {
        let rule = self.setup.rule.clone();
        let (mut remaining, mut waiting) = (FxHashMap::<u64, u64>::default(), vec![]);
        let mut answer = [Answer::UNREACHABLE];
        meter.start_query();
        self.solve(&[[n, k]], &mut answer, meter).map_err(|stopped| stopped.halt)?;
        if let Some(steps) = answer[0].steps() {
            remaining.insert(n, steps);
            waiting.push(n);
        }
        while let Some(position) = waiting.pop() {
            // Each move's landing, and what must remain from there if it continues a shortest route.
            let (mut queries, mut needed) = (vec![], vec![]);
            for step in rule.moves() {
                if let Some(next) =
                    step.op.apply(position).filter(|&next| rule.board().is_open(next))
                    && let Some(left) = remaining[&position].checked_sub(step.cost)
                {
                    queries.push([next, k]);
                    needed.push(left);
                }
            }
            let mut answers = vec![Answer::UNREACHABLE; queries.len()];
            self.solve(&queries, &mut answers, meter).map_err(|stopped| stopped.halt)?;
            for (([next, _], left), answer) in queries.into_iter().zip(needed).zip(answers) {
                if answer.steps == left && remaining.insert(next, left).is_none() {
                    waiting.push(next);
                }
            }
            meter.charge(INDEX_QUERY_NS, remaining.len() as u64 * BYTES_PER_TRACED_POSITION)?;
        }
        Ok(Trace { answer: answer[0], remaining: Arc::new(remaining) })
    }

    fn shrink(&mut self) {}
}
