//! Single answers for a caller that must not be kept waiting.

use super::engines::Candidate;
use super::{Core, Solver};
use crate::engine::{Meter, QueryCost};
use crate::error::Result;
use crate::game::{Answer, Direction, Query};
use crate::tuning::{MIN_QUERY_ALLOWANCE_NS, POLL_INTERVAL_NS};

impl Solver {
    /// As [`Solver::solve`], or `None` if that would take a new table or a search of more than about
    /// a millisecond. It runs on the calling thread alone, and never waits for another's table. A few
    /// calls take longer, to set up an engine or to check a stored table.
    ///
    /// # Errors
    ///
    /// As for [`Solver::solve`].
    ///
    /// ```
    /// use hideseek::{Engine, Query, Rule, Solver};
    ///
    /// let query = Query::new(5, 17);
    /// let solver = Solver::with_engine(&Rule::default(), Engine::Bfs, 64 << 20)?;
    /// assert_eq!(solver.try_solve(query)?, None);
    /// let answer = solver.solve(query)?;
    /// assert_eq!(solver.try_solve(query)?, Some(answer));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn try_solve(&self, query: Query) -> Result<Option<Answer>> {
        self.rule().board().check_query(query)?;
        let answer = self.0.quick_answer(query)?;
        answer.map(|answer| self.0.setup.counting.reduce(answer).checked(query)).transpose()
    }
}

impl Core {
    fn quick_answer(&self, query: Query) -> Result<Option<Answer>> {
        let is_ready = |engine: &&_| self.setup_ns(engine) <= POLL_INTERVAL_NS as f64;
        let engine = self.engines.per_query.as_ref().filter(is_ready);
        // So cheap an answer takes no longer than finding a table does.
        if let Some(engine) = engine
            && engine.cost.query_ns <= MIN_QUERY_ALLOWANCE_NS
        {
            return Ok(self.brief_search(engine, query));
        }
        if let Some(table) = self.cache.get(Direction::Forward, query.n) {
            return Ok(Some(table.get(query.k)));
        }
        if let Some(file) = self.stored.file_of(query.n) {
            return file.get(query);
        }
        Ok(engine.and_then(|engine| self.brief_search(engine, query)))
    }

    /// A search that fails is left for [`Solver::solve`] to explain, or to get round.
    fn brief_search(&self, engine: &Candidate<QueryCost>, query: Query) -> Option<Answer> {
        let allowance_ns = self.query_allowance_ns().min(POLL_INTERVAL_NS);
        let mut meter = Meter::new(self.budget.small_search(), allowance_ns, &());
        let mut answer = [Answer::UNREACHABLE];
        let mut worker = engine.take_worker();
        let outcome = worker.solve(&[[query.n, query.k]], &mut answer, &mut meter);
        if outcome.is_err() {
            worker.shrink();
        }
        engine.return_worker(worker, self.budget.threads);
        self.counters.note_engine(engine.engine);
        outcome.ok().map(|()| answer[0])
    }
}
