//! The shortest routes themselves, listed lazily.

mod graph;
mod route;

pub use route::{Leg, Route};

use super::{DEFAULT_MEMORY, Engine};
use crate::error::Result;
use crate::game::{Answer, Query, Rule};
use graph::RouteGraph;

/// An iterator over all the shortest routes of one query.
///
/// Routes come in a fixed order: where two part, the one whose move sorts first as an
/// [`Op`](crate::Op) is first. Each takes time in proportion to its length, except that under rules
/// which [`Engine::Direct`] serves, a walk of any length takes constant time.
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
    /// The route last listed: each position it left, and which of the legs from there it took.
    trail: Vec<(u64, usize)>,
    started: bool,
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
        rule.check_query(query)?;
        let graph = RouteGraph::new(rule, query, engine, memory)?;
        Ok(Self { graph, query, trail: vec![], started: false })
    }

    /// The cost and number of the routes.
    pub fn answer(&self) -> Answer {
        self.graph.answer
    }

    /// The union of all the routes, as the position that each edge leaves and the leg it takes.
    /// A walk that no route joins or leaves is one edge. Takes time in proportion to that graph.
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
        self.graph.folded_edges(self.query.n)
    }

    /// Steps the trail back to the last fork with an untried leg, takes it, and says where it leads.
    fn backtrack(&mut self) -> Option<u64> {
        while let Some((position, taken)) = self.trail.pop() {
            if let Some(leg) = self.graph.leg(position, taken + 1) {
                self.trail.push((position, taken + 1));
                return Some(leg.to);
            }
        }
        None
    }
}

impl Iterator for Routes {
    type Item = Route;

    fn next(&mut self) -> Option<Route> {
        self.graph.answer.steps()?;
        let first = !std::mem::replace(&mut self.started, true);
        let mut position = if first { self.query.n } else { self.backtrack()? };
        // Every leg of the graph leads on to the target, so there are no dead ends.
        while let Some(leg) = self.graph.leg(position, 0) {
            self.trail.push((position, 0));
            position = leg.to;
        }
        let legs =
            self.trail.iter().filter_map(|&(position, taken)| self.graph.leg(position, taken));
        Some(Route::new(self.query.n, legs))
    }
}

impl std::iter::FusedIterator for Routes {}
