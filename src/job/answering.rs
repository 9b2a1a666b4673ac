//! Answers and delivers the chunks of a window, once its tables have been looked up.

use std::sync::Mutex;

use super::ordered::{RowCounter, Stages, run_ordered};
use super::pass::Pass;
use super::render::{Answered, Rendered};
use super::window::HeldChunk;
use crate::error::Result;
use crate::formats::Next;
use crate::game::{Pair, Word};
use crate::observer::Observer;
use crate::solver::{ChunkSolver, Prepared, Solver};
use crate::sync::lock;

/// Consecutive chunks of a window, whose tables have been looked up.
pub struct Answering<'a, 'p, Q, A> {
    pub pass: &'a Pass<'p>,
    pub solver: &'a Solver,
    pub observer: &'a dyn Observer,
    /// Those of the chunks, end to end.
    pub queries: &'a [Pair<Q>],
    pub prepared: &'a Prepared<A>,
}

impl<Q: Word, A: Word> Answering<'_, '_, Q, A> {
    /// Answers and delivers `chunks`, whose queries are those that were prepared.
    pub fn deliver(self, chunks: Vec<HeldChunk>) -> Result<()> {
        let first_query = chunks.first().map_or(0, |chunk| chunk.range.start);
        let threads = self.pass.resources.threads().min(chunks.len());
        let chunks = Mutex::new(chunks.into_iter());
        run_ordered(&AnsweringStages { answering: self, first_query, chunks }, threads)
    }
}

struct AnsweringStages<'a, 'p, Q, A> {
    answering: Answering<'a, 'p, Q, A>,
    first_query: usize,
    chunks: Mutex<std::vec::IntoIter<HeldChunk>>,
}

struct AnsweringWorker<'a, A> {
    chunk: HeldChunk,
    solver: ChunkSolver<'a>,
    answers: Vec<Pair<A>>,
    rendered: Rendered,
}

impl<'a, Q: Word, A: Word> Stages for AnsweringStages<'a, '_, Q, A> {
    type Worker = AnsweringWorker<'a, A>;

    fn new_worker(&self) -> Self::Worker {
        let Answering { pass, solver, observer, .. } = self.answering;
        let (chunk, answers, rendered) = Default::default();
        let solver = solver.chunk_solver(observer, pass.renderer.skips_bad_rows);
        AnsweringWorker { chunk, solver, answers, rendered }
    }

    fn read(&self, worker: &mut Self::Worker) -> Result<Next> {
        Ok(Next::load(&mut *lock(&self.chunks), &mut worker.chunk))
    }

    fn process(&self, worker: &mut Self::Worker, _: &mut RowCounter<'_>) -> Result<()> {
        let Answering { pass, queries, prepared, .. } = self.answering;
        let AnsweringWorker { chunk, solver, answers, rendered } = worker;
        let start = chunk.range.start - self.first_query;
        let queries = &queries[start..][..chunk.range.len()];
        answers.resize(queries.len(), Pair::default());
        solver.solve(prepared, start, queries, answers)?;
        let answered = Answered {
            first_row: chunk.first_row,
            chunk: &super::pass::to_chunk(queries, answers),
            failures: &solver.failures,
        };
        pass.renderer.render(&answered, &mut chunk.notes, rendered);
        Ok(())
    }

    fn write(&self, worker: &mut Self::Worker) -> Result<()> {
        lock(&self.answering.pass.delivery).deliver(&mut worker.rendered, &worker.chunk.notes)
    }
}
