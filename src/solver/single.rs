//! Answers queries one by one, on the calling thread.
//!
//! Each query gets up to three tries, whether its answer or its routes are wanted:
//!
//! 1. a small search, within the thread's share of the memory and the time that a table would take;
//! 2. a table, if one fits;
//! 3. a large search, which may take nearly all the memory.

use std::sync::Arc;

use super::engines::Lease;
use super::state::State;
use super::tables;
use crate::engine::{Halt, Meter, QueryCost, QueryEngine, Stopped, Trace};
use crate::error::{Error, Failure, Remedy, Result};
use crate::game::{Answer, Direction, PackedTable, Pair, Query};
use crate::observer::Observer;
use crate::sync::lock;
use crate::tuning::POLL_INTERVAL_NS;

pub struct Single<'a> {
    state: &'a State,
    observer: &'a dyn Observer,
    /// `None` if an engine that builds tables was forced.
    lease: Option<Lease<'a, dyn QueryEngine, QueryCost>>,
    /// The effort so far, for the caller to read and reset.
    pub spent_ns: u64,
}

impl<'a> Single<'a> {
    pub fn new(state: &'a State, observer: &'a dyn Observer) -> Self {
        let lease = state.query_pool().map(|pool| pool.lease());
        Self { state, observer, lease, spent_ns: 0 }
    }

    /// Answers 32-bit queries and returns true, if the engine has a quicker way for those.
    pub fn solve_narrow(&mut self, queries: &[Pair<u32>], answers: &mut [Pair<u32>]) -> bool {
        self.engine().is_some_and(|engine| engine.solve_narrow(queries, answers))
    }

    /// Answers `queries`, and returns those that failed. Unless it `skips_failures`, it stops at the
    /// first, and the later answers mean nothing.
    pub fn solve(
        &mut self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        skips_failures: bool,
    ) -> Result<Vec<Failure>> {
        let (mut meter, mut failures, mut done) = (self.small_meter(), vec![], 0);
        while done < queries.len() {
            let Err(stopped) = self.search(&queries[done..], &mut answers[done..], &mut meter)
            else {
                break;
            };
            let index = done + stopped.index;
            done = index + 1;
            let outcome = match stopped.halt {
                Halt::Damaged(error) => return Err(error),
                Halt::Failed(error) => Err(error),
                Halt::Memory | Halt::Effort => self.solve_large(queries[index]),
            };
            answers[index] = *outcome.as_ref().unwrap_or(&Answer::UNREACHABLE);
            match outcome {
                Ok(_) => {}
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) if skips_failures => failures.push(Failure { index, error }),
                Err(error) => return Ok(vec![Failure { index, error }]),
            }
        }
        self.spent_ns += meter.spent_ns;
        Ok(failures)
    }

    /// Answers one query if a table is at hand, or if the first try takes about a millisecond at
    /// most. A search that fails is left for [`Self::solve`] to explain, or to get round.
    pub fn solve_quickly(&mut self, Query { n, k }: Query) -> Result<Option<Answer>> {
        let state = self.state;
        let is_ready = |pool| state.setup_ns(pool) <= POLL_INTERVAL_NS as f64;
        let may_search = state.query_pool().is_some_and(is_ready);
        // A cheap search takes no longer than finding a table does.
        if (!may_search || state.has_costly_queries())
            && let Some(table) = state.cache.get(n, Direction::Forward)
        {
            return table.get(k).map(Some);
        }
        if !may_search {
            return Ok(None);
        }
        let allowance_ns = state.query_allowance_ns().min(POLL_INTERVAL_NS);
        let mut meter = Meter::new(state.budget.small_search(), allowance_ns, self.observer);
        let mut answer = [Answer::UNREACHABLE];
        if self.search(&[[n, k]], &mut answer, &mut meter).is_err() {
            self.shrink();
            return Ok(None);
        }
        Ok(Some(answer[0]))
    }

    /// Answers one query, and keeps what is needed to list its routes.
    pub fn trace(&mut self, query: Query) -> Result<Trace> {
        let mut meter = self.small_meter();
        if let Some(lease) = &mut self.lease {
            match lease.engine().trace(query, &mut meter) {
                Ok(trace) => return Ok(trace),
                Err(Halt::Failed(error) | Halt::Damaged(error)) => return Err(error),
                Err(Halt::Memory | Halt::Effort) => {}
            }
        }
        let from_table =
            |table: Arc<PackedTable>| Trace { answer: table.get(query.n), remaining: table };
        self.escalate(query, Direction::Backward, from_table, |engine, meter| {
            engine.trace(query, meter)
        })
    }

    /// The first try, for a run of queries.
    fn search(
        &mut self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        meter: &mut Meter<'_>,
    ) -> Result<(), Stopped> {
        let Some(engine) = self.engine() else {
            return Err(Stopped { index: 0, halt: Halt::Effort });
        };
        engine.solve(queries, answers, meter)?;
        if self.lease.as_ref().is_some_and(|lease| lease.pool.is_stored) {
            self.state.counters.note_stored(queries.len());
        }
        Ok(())
    }

    /// Answers a query that was too large for the first try.
    fn solve_large(&mut self, [n, k]: Pair<u64>) -> Result<Answer> {
        let state = self.state;
        if let Some(table) = state.cache.get(n, Direction::Forward) {
            self.shrink();
            return table.get(k);
        }
        let from_table = |table: Arc<PackedTable>| {
            if state.keeps_tables {
                state.cache.offer(n, Direction::Forward, &table, state.row_memory().cache(0));
            }
            table.get(k)
        };
        let search = |engine: &mut dyn QueryEngine, meter: &mut Meter<'_>| {
            let mut answer = [Answer::UNREACHABLE];
            engine.solve(&[[n, k]], &mut answer, meter).map_err(|stopped| stopped.halt)?;
            Ok(answer[0])
        };
        self.escalate(Query::new(n, k), Direction::Forward, from_table, search)
    }

    /// The second try, with a table in `direction`, and the third. Only one thread at a time makes
    /// them.
    fn escalate<T>(
        &mut self,
        Query { n, k }: Query,
        direction: Direction,
        from_table: impl FnOnce(Arc<PackedTable>) -> T,
        search: impl FnOnce(&mut dyn QueryEngine, &mut Meter<'_>) -> Result<T, Halt>,
    ) -> Result<T> {
        let state = self.state;
        self.shrink();
        let _turn = lock(&state.large_search);
        let source = direction.source([n, k]);
        if let Some(pool) = state.table_pool()
            && let Some(table) = tables::build(state, &mut pool.lease(), source, direction)?
        {
            self.spent_ns += state.query_allowance_ns();
            return Ok(from_table(table));
        }
        let available = state.budget.large_search();
        let mut meter = Meter::new(available, u64::MAX, self.observer);
        let outcome = self.engine().map_or(Err(Halt::Memory), |engine| search(engine, &mut meter));
        self.shrink();
        self.spent_ns += meter.spent_ns;
        outcome.map_err(|halt| match halt {
            Halt::Failed(error) | Halt::Damaged(error) => error,
            Halt::Memory | Halt::Effort => {
                let what = format!("the search from {n} to {k} is too large: going on");
                Error::memory(what, available.saturating_mul(2), available, Remedy::RaiseMemory)
            }
        })
    }

    #[inline]
    fn engine(&mut self) -> Option<&mut (dyn QueryEngine + 'static)> {
        let lease = self.lease.as_mut()?;
        if !lease.pool.is_stored {
            self.state.counters.note_engine(lease.pool.name);
        }
        Some(lease.engine())
    }

    fn shrink(&mut self) {
        if let Some(lease) = &mut self.lease {
            lease.engine().shrink();
        }
    }

    fn small_meter(&self) -> Meter<'a> {
        Meter::new(self.state.budget.small_search(), self.state.query_allowance_ns(), self.observer)
    }
}
