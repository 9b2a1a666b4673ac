//! The field `route`: the first shortest route of each query, as text.

use crate::error::{Error, Failure, Remedy, Result};
use crate::game::{Board, Chunk, Query};
use crate::rows::Notes;
use crate::solver::budget::Budget;
use crate::solver::{FirstRoutes, Route, Solver};

/// Any route of the default board fits, and so does its row in the limit for a row that is read.
const MAX_ROUTE_BYTES: u64 = 1_000_000;

/// The positions of the first shortest route between spaces, or nothing if there is no route.
pub fn route_text(solver: &Solver, query: Query) -> Result<String> {
    spell(solver.first_route(query, None)?, query)
}

fn spell(route: Option<Route>, query: Query) -> Result<String> {
    let Some(route) = route else { return Ok(String::new()) };
    let (mut text, mut digits) = (String::new(), itoa::Buffer::new());
    for position in route.positions() {
        if !text.is_empty() {
            text.push(' ');
        }
        text.push_str(digits.format(position));
        if text.len() as u64 > MAX_ROUTE_BYTES {
            let moves: u64 = route.legs().iter().map(|leg| leg.times).sum();
            let problem = format!(
                "the route from {} to {} has {moves} moves, and takes more than the limit of \
                 {MAX_ROUTE_BYTES} characters",
                query.n, query.k
            );
            return Err(Error::setting(problem, Remedy::FoldRoute));
        }
    }
    Ok(text)
}

/// The routes of one chunk.
#[derive(Default)]
pub struct ChunkRoutes {
    /// One for each query; empty for those that failed.
    pub texts: Vec<String>,
    /// The queries that have an answer, but no route to print.
    pub failures: Vec<Failure>,
}

impl ChunkRoutes {
    /// Leaves out the rows without N or K, and the queries that are `unanswered`.
    pub fn new(
        solver: &Solver,
        known: Option<&FirstRoutes>,
        chunk: &Chunk,
        unanswered: &[Failure],
        notes: &Notes,
    ) -> Self {
        let mut routes = Self { texts: vec![String::new(); chunk.rows()], failures: vec![] };
        for index in 0..chunk.rows() {
            if notes.is_missing(index) || unanswered.iter().any(|failure| failure.index == index) {
                continue;
            }
            let [n, k] = chunk.query(index);
            let query = Query::new(n, k);
            match solver.first_route(query, known).and_then(|route| spell(route, query)) {
                Ok(text) => routes.texts[index] = text,
                Err(error) => routes.failures.push(Failure { index, error }),
            }
        }
        routes
    }
}

/// The most rows in a chunk, if every one might have the longest route that `board` allows.
pub fn max_chunk_rows(board: &Board, budget: Budget) -> usize {
    let position_bytes = board.max().to_string().len() as u64 + 1;
    let longest = board.cells().saturating_mul(position_bytes).min(MAX_ROUTE_BYTES);
    // A route is held twice: by itself, and among the encoded rows.
    let rows = budget.routes() / budget.threads as u64 / (2 * longest);
    rows.max(1) as usize
}
