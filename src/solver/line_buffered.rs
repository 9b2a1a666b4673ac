//! Answers each chunk of a stream before reading the next, for a caller who waits for the answers.
//!
//! No row is held back to share a table with later ones. Tables are kept in the cache instead, and
//! an index is built once the rows so far would have repaid it.

use super::by_source;
use super::chunk_solver::ChunkSolver;
use super::indexing;
use super::plan::Plan;
use super::query_list::QueryList;
use super::state::State;
use super::stream::{Stream, StreamReader};
use super::threads::Threads;
use crate::error::{Failure, Result};
use crate::game::{Chunk, Pair};
use crate::tuning::{MAX_CHUNK_ROWS, MAX_UNSAMPLED_ROWS};

/// Answers every row of `stream`.
pub fn solve<S: Stream>(state: &State, stream: &S) -> Result<()> {
    indexing::require(state, stream)?;
    StreamReader::new(stream, state.width, &Threads::private(1)).answer_each_chunk(
        || Some(MAX_CHUNK_ROWS),
        || (),
        |(), chunk| match chunk.rows() {
            ..=MAX_UNSAMPLED_ROWS => solve_few(state, stream, chunk),
            _ => solve_many(state, stream, chunk),
        },
    )
}

/// Making a plan, or waking another thread, would take longer than these rows do.
fn solve_few<S: Stream>(state: &State, stream: &S, chunk: &mut Chunk) -> Result<Vec<Failure>> {
    let mut solver = ChunkSolver::new(state, stream, stream.skips_failures());
    let failures = solver.solve_from_tables_at_hand(chunk)?;
    let savings_ns =
        indexing::savings_ns(state, chunk.rows() as f64, solver.take_spent_ns() as f64);
    indexing::consider(state, savings_ns, stream)?;
    Ok(failures)
}

/// Rows that have arrived together may share their tables.
fn solve_many<S: Stream>(state: &State, stream: &S, chunk: &mut Chunk) -> Result<Vec<Failure>> {
    let queries: Vec<Pair<u64>> = (0..chunk.rows()).map(|row| chunk.query(row)).collect();
    let read = |first: usize, block: &mut [Pair<u64>]| {
        block.copy_from_slice(&queries[first..][..block.len()]);
    };
    let queries = QueryList::new(queries.len(), &read);
    let mut plan = Plan::new(state, queries)?;
    if plan.gives_way_to_index(state, queries.rows(), stream)? {
        plan = Plan::new(state, queries)?;
    }
    let mut solver = ChunkSolver::new(state, stream, stream.skips_failures());
    let Some(tables) = &mut plan.tables else { return solver.solve(chunk) };
    let cache_bytes = state.row_memory().cache(0);
    tables.evict_others(cache_bytes);
    tables.keep_within(cache_bytes);
    let grouped = by_source::solve(state, tables, queries, stream)?;
    solver.gather(chunk, &grouped, 0)
}
