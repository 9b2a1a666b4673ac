//! Answers rows as they are read, so that each chunk stays in one core's cache from start to end.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::ordered::{RowCounter, Stages, run_ordered};
use super::pass::{Decoded, Pass, to_chunk};
use super::render::{Answered, Rendered};
use crate::error::Result;
use crate::formats::{Next, RawChunk};
use crate::game::{Pair, Word};
use crate::observer::NO_OBSERVER;
use crate::solver::{ChunkSolver, Solver, StreamSoFar, chunk_rows};
use crate::sync::lock;
use crate::tuning::{CHUNK_GROWTH, MAX_CHUNK_ROWS};

/// How far streaming got.
pub enum Streamed {
    Finished,
    /// The rows from this one on are unread, and are to be planned for together.
    TablesFrom {
        row: u64,
    },
}

/// Streams until the input ends, or until tables could be cheaper for the rest. Without a `solver`,
/// the queries are only rewritten.
pub fn stream<Q: Word, A: Word>(pass: &Pass<'_>, solver: Option<&Solver>) -> Result<Streamed> {
    let first_chunk_rows = match solver.map(Solver::first_chunk_rows_if_streaming) {
        None => MAX_CHUNK_ROWS,
        Some(Some(rows)) => rows,
        // As when an engine that builds tables is forced.
        Some(None) => return Ok(Streamed::TablesFrom { row: 0 }),
    };
    let stream = Stream::<Q, A> {
        pass,
        solver,
        file_size: lock(&pass.reader).file_size(),
        chunk_rows: first_chunk_rows.into(),
        rows_read: 0.into(),
        wants_tables: false.into(),
        has_ended: false.into(),
        words: PhantomData,
    };
    run_ordered(&stream, pass.resources.threads())?;
    if stream.has_ended.into_inner() {
        return Ok(Streamed::Finished);
    }
    Ok(Streamed::TablesFrom { row: stream.rows_read.into_inner() })
}

struct Stream<'a, 'p, Q, A> {
    pass: &'a Pass<'p>,
    solver: Option<&'a Solver>,
    file_size: Option<u64>,
    /// The size of the next chunk, which follows the cost of the rows.
    chunk_rows: AtomicUsize,
    rows_read: AtomicU64,
    wants_tables: AtomicBool,
    has_ended: AtomicBool,
    words: PhantomData<(Q, A)>,
}

struct StreamWorker<'a, Q, A> {
    chunk: RawChunk,
    batch: Decoded<Q>,
    solver: Option<ChunkSolver<'a>>,
    answers: Vec<Pair<A>>,
    rendered: Rendered,
}

impl<'a, Q: Word, A: Word> Stages for Stream<'a, '_, Q, A> {
    type Worker = StreamWorker<'a, Q, A>;

    fn new_worker(&self) -> Self::Worker {
        let skips_failures = self.pass.renderer.skips_bad_rows;
        let solver = self.solver.map(|solver| solver.chunk_solver(NO_OBSERVER, skips_failures));
        let (chunk, batch, answers, rendered) = Default::default();
        StreamWorker { chunk, batch, solver, answers, rendered }
    }

    fn read(&self, worker: &mut Self::Worker) -> Result<Next> {
        if self.wants_tables.load(Relaxed) {
            return Ok(Next::End);
        }
        let next =
            lock(&self.pass.reader).read(self.chunk_rows.load(Relaxed), &mut worker.chunk)?;
        self.has_ended.store(next == Next::End, Relaxed);
        Ok(next)
    }

    fn process(&self, worker: &mut Self::Worker, rows: &mut RowCounter<'_>) -> Result<()> {
        let StreamWorker { chunk, batch, solver, answers, rendered } = worker;
        batch.decode(chunk);
        let first_row = rows.claim(batch.rows());
        self.rows_read.fetch_add(batch.rows(), Relaxed);
        let queries = &batch.queries[..];
        answers.resize(queries.len(), Pair::default());
        if let Some(solver) = solver {
            solver.solve_each(queries, answers)?;
            self.adapt(queries, solver.spent_ns);
        }
        let failures = solver.as_ref().map_or(&[][..], |solver| &solver.failures);
        let answered = Answered { first_row, chunk: &to_chunk(queries, answers), failures };
        self.pass.renderer.render(&answered, &mut batch.notes, rendered);
        Ok(())
    }

    fn write(&self, worker: &mut Self::Worker) -> Result<()> {
        self.pass.resources.progress.reach(self.pass.input.position());
        lock(&self.pass.delivery).deliver(&mut worker.rendered, &worker.batch.notes)
    }

    fn cancel_read(&self) {
        self.pass.input.cancel();
    }
}

impl<Q: Word, A> Stream<'_, '_, Q, A> {
    /// Learns from a chunk what the next should be.
    fn adapt(&self, queries: &[Pair<Q>], spent_ns: u64) {
        let row_ns = spent_ns as f64 / queries.len().max(1) as f64;
        let grown = CHUNK_GROWTH * self.chunk_rows.load(Relaxed);
        self.chunk_rows.store(chunk_rows(row_ns).min(grown), Relaxed);
        let share_read = self.file_size.map(|size| self.pass.input.position() as f64 / size as f64);
        let so_far = StreamSoFar { rows: self.rows_read.load(Relaxed), share_read, row_ns };
        if self.solver.is_some_and(|solver| solver.tables_could_win(queries, so_far)) {
            self.wants_tables.store(true, Relaxed);
        }
    }
}
