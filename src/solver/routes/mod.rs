//! The shortest routes themselves, listed lazily.

mod graph;
mod route;

use std::num::NonZero;

pub use route::{Leg, Route};

use super::api::Solver;
use super::budget::DEFAULT_MEMORY;
use super::first_routes::FirstRoutes;
use super::indexing;
use super::single::Single;
use crate::engine::{Engine, Trace};
use crate::error::{Error, Result};
use crate::game::{Answer, Query, Rule};
use graph::{MoveBits, RouteGraph};

/// An iterator over all the shortest routes of one query.
///
/// Routes come in a fixed order: where two part, the one whose move sorts first as an
/// [`Op`](crate::Op) is first. Each takes time in proportion to its length, except that under rules
/// which [`Engine::Direct`] serves, a run of one offset takes only logarithmic time.
///
/// ```
/// use hideseek::{Query, Routes, Rule};
///
/// let routes = Routes::new(&Rule::default(), Query::new(5, 17))?;
/// assert_eq!(routes.answer().ways(), Some(2));
/// let positions: Vec<Vec<u64>> = routes.map(|route| route.positions().collect()).collect();
/// assert_eq!(positions, [[5, 4, 8, 16, 17], [5, 10, 9, 18, 17]]);
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Routes {
    graph: RouteGraph,
    query: Query,
    answer: Answer,
    /// The route last listed.
    trail: Vec<Stretch>,
    started: bool,
}

/// Repeats of one move, from positions that all offer the same choices.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    from: u64,
    leg: Leg,
    /// The choices after the one that was taken.
    untried: MoveBits,
}

impl Solver {
    /// The shortest routes of `query`. Preparing them costs about what [`Solver::solve`] does, though
    /// stored tables do not help, and an index is asked for every move. Every engine gives the same routes in the same order.
    ///
    /// # Errors
    ///
    /// As for [`Solver::solve`].
    pub fn routes(&self, query: Query) -> Result<Routes> {
        self.rule().board().check_query(query)?;
        indexing::require(&self.state, &())?;
        let Trace { answer, remaining } = Single::new(&self.state, &()).trace(query)?;
        let answer = self.finish(query, answer)?;
        let graph = RouteGraph { rule: self.rule().clone(), remaining };
        Ok(Routes { graph, query, answer, trail: vec![], started: false })
    }

    /// The first of [`Solver::routes`], which takes no search if it is among the `known` ones.
    pub(crate) fn first_route(
        &self,
        query: Query,
        known: Option<&FirstRoutes>,
    ) -> Result<Option<Route>> {
        let runs = match known.and_then(|known| known.get([query.n, query.k])) {
            Some(Some(runs)) => runs,
            Some(None) => return Ok(None),
            None => return Ok(self.routes(query)?.next()),
        };
        let (mut legs, mut position) = (vec![], query.n);
        for run in runs {
            let op = self.rule().moves()[usize::from(run.index)].op;
            let leg = Leg::starting_at(position, op, run.times.into());
            legs.push(leg);
            position = leg.to;
        }
        Ok(Some(Route::new(query.n, legs.into_iter())))
    }
}

impl Routes {
    /// Prepares to list the routes of `query`, within 512 MiB. This costs what
    /// [`Solver::solve`](crate::Solver::solve) does.
    ///
    /// # Errors
    ///
    /// As for [`Solver::solve`](crate::Solver::solve).
    pub fn new(rule: &Rule, query: Query) -> Result<Self> {
        Self::with_engine(rule, query, Engine::Auto, DEFAULT_MEMORY)
    }

    /// As [`Routes::new`], with the choices of [`Solver::with_engine`](crate::Solver::with_engine).
    /// Every engine gives the same routes in the same order.
    ///
    /// # Errors
    ///
    /// As for [`Solver::with_engine`](crate::Solver::with_engine) and
    /// [`Solver::solve`](crate::Solver::solve).
    pub fn with_engine(rule: &Rule, query: Query, engine: Engine, memory: u64) -> Result<Self> {
        rule.board().check_query(query)?;
        let solver =
            Solver::builder(rule).engine(engine).memory(memory).threads(NonZero::<usize>::MIN);
        solver.build().map_err(Error::flattened)?.routes(query)
    }

    /// The cost and number of the routes.
    pub fn answer(&self) -> Answer {
        self.answer
    }

    /// The union of all the routes, as the position that each edge leaves and the leg it takes.
    /// A walk that no route joins or leaves is one edge. Takes time and memory in proportion to that
    /// graph, which can be enormous; [`Routes::edges_up_to`] sets a limit.
    ///
    /// ```
    /// use hideseek::{Query, Routes, Rule};
    ///
    /// let edges = Routes::new(&Rule::default(), Query::new(100_000, 0))?.edges();
    /// assert_eq!(edges.len(), 1);
    /// assert_eq!((edges[0].0, edges[0].1.times, edges[0].1.to), (100_000, 100_000, 0));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn edges(&self) -> Vec<(u64, Leg)> {
        self.edges_up_to(usize::MAX).expect("no graph has more edges than that")
    }

    /// As [`Routes::edges`], or `None` as soon as there prove to be more than `limit`.
    pub fn edges_up_to(&self, limit: usize) -> Option<Vec<(u64, Leg)>> {
        match self.answer.steps() {
            Some(_) => self.graph.edges(self.query.n, limit),
            None => Some(vec![]),
        }
    }

    /// Takes the first of `choices`, once or for as long as the choices stay the same.
    fn take_first(&mut self, from: u64, choices: MoveBits, once: bool) -> u64 {
        let (op, untried) = (self.graph.op(choices.trailing_zeros()), choices & (choices - 1));
        let leg =
            if once { Leg::starting_at(from, op, 1) } else { self.graph.steady_leg(from, op) };
        let is_merged = self
            .trail
            .last_mut()
            .is_some_and(|last| last.untried == untried && last.leg.absorb(leg));
        if !is_merged {
            self.trail.push(Stretch { from, leg, untried });
        }
        leg.to
    }

    /// Steps the trail back to the last fork with an untried move, makes it, and says where it leads.
    fn backtrack(&mut self) -> Option<u64> {
        while let Some(Stretch { from, leg, untried }) = self.trail.pop() {
            if untried != 0 {
                let before_fork = Leg::starting_at(from, leg.op, leg.times - 1);
                if before_fork.times > 0 {
                    self.trail.push(Stretch { from, leg: before_fork, untried });
                }
                return Some(self.take_first(before_fork.to, untried, true));
            }
        }
        None
    }
}

impl Iterator for Routes {
    type Item = Route;

    fn next(&mut self) -> Option<Route> {
        self.answer.steps()?;
        let first = !std::mem::replace(&mut self.started, true);
        let mut position = if first { self.query.n } else { self.backtrack()? };
        // Every choice leads on to the target, so there are no dead ends.
        while let choices @ 1.. = self.graph.choices(position) {
            position = self.take_first(position, choices, false);
        }
        Some(Route::new(self.query.n, self.trail.iter().map(|stretch| stretch.leg)))
    }
}

impl std::iter::FusedIterator for Routes {}
