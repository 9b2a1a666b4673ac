//! Input that can be read only once, from start to end, as a file or a pipe can.

use super::ordered::{Next, Stages};
use super::sink::{Answered, Pending, Sink};
use super::threads::Threads;
use super::turnstile::Turnstile;
use crate::error::{Failure, Result};
use crate::game::{Chunk, Width};
use crate::observer::Observer;

/// A source of rows, with the sink for their answers. It also hears the progress.
pub trait Stream: Sink<Notes: Default> + Observer {
    /// One thread's buffer for rows that have been read and not yet decoded.
    type Raw: Default;

    /// Takes the next rows: about `rows` of them, never more than twice that, and fewer rather than
    /// wait. Called by one thread at a time.
    fn read(&self, rows: usize, raw: &mut Self::Raw) -> Result<Next>;

    /// Makes a [`read`](Self::read) that is waiting for input return.
    fn cancel_read(&self);

    /// Replaces the queries of `chunk`, and its `notes`. Returns how many row numbers they take,
    /// which bad rows do too.
    fn decode(&self, raw: &mut Self::Raw, chunk: &mut Chunk, notes: &mut Self::Notes) -> u64;

    /// How much of the input has been read, from 0 to 1, if its size is known.
    fn share_read(&self) -> Option<f64>;

    /// The memory that it holds besides the rows that wait for tables.
    fn overhead_bytes(&self) -> u64;

    /// The memory that `notes` hold.
    fn bytes_of(notes: &Self::Notes) -> u64;

    /// Whether the chunk of these `notes` has a bad row that ends the run.
    fn ends_run(notes: &Self::Notes) -> bool;

    /// Fails as writing these chunks would, if it can tell that without their answers.
    fn fail_early(&self, chunks: &mut dyn Iterator<Item = &Self::Notes>) -> Result<()>;

    /// Whether [`Sink::encode`] reads the queries, and not only the answers.
    fn shows_queries(&self) -> bool;

    /// Whether it also wants the first route of each query.
    fn shows_routes(&self) -> bool;
}

/// A chunk that has just been decoded.
pub struct Decoded<Notes> {
    pub chunk: Chunk,
    pub pending: Pending<Notes>,
}

/// Reads a [`Stream`] on all threads, a stretch at a time, and numbers its rows.
pub struct StreamReader<'a, S> {
    pub stream: &'a S,
    pub threads: &'a Threads,
    width: Width,
    next_row: Turnstile<u64>,
    pub has_ended: bool,
}

struct Worker<W, S: Stream> {
    raw: S::Raw,
    decoded: Decoded<S::Notes>,
    callers: W,
}

impl<'a, S: Stream> StreamReader<'a, S> {
    pub fn new(stream: &'a S, width: Width, threads: &'a Threads) -> Self {
        Self { stream, threads, width, next_row: Turnstile::new(0), has_ended: false }
    }

    /// Takes each chunk from the stream to its sink on one thread, and has `answer` answer it on the
    /// way. It goes on for as long as [`Self::for_each_chunk`] does.
    pub fn answer_each_chunk<W>(
        &mut self,
        next_rows: impl Fn() -> Option<usize> + Sync,
        new_worker: impl Fn() -> W + Sync,
        answer: impl Fn(&mut W, &mut Chunk) -> Result<Vec<Failure>> + Sync,
    ) -> Result<()> {
        let stream = self.stream;
        self.for_each_chunk(
            next_rows,
            || (new_worker(), S::Encoded::default()),
            |(worker, encoded), Decoded { chunk, pending }| {
                let (first_row, failures) = (pending.first_row, answer(worker, chunk)?);
                let answered = Answered { first_row, chunk, failures, routes: None };
                stream.encode(answered, &mut pending.notes, encoded)
            },
            |(_, encoded), decoded| stream.write(&decoded.pending.notes, encoded),
        )
    }

    /// Decodes chunks until the stream ends, or until `next_rows`, which gives the size of each,
    /// gives `None`. Each goes to `process` in parallel, and then to `write` in order.
    pub fn for_each_chunk<W>(
        &mut self,
        next_rows: impl Fn() -> Option<usize> + Sync,
        new_worker: impl Fn() -> W + Sync,
        process: impl Fn(&mut W, &mut Decoded<S::Notes>) -> Result<()> + Sync,
        mut write: impl FnMut(&mut W, &mut Decoded<S::Notes>) -> Result<()> + Send,
    ) -> Result<()> {
        let Self { stream, threads, width, ref next_row, ref mut has_ended } = *self;
        let mut write =
            |worker: &mut Worker<W, S>, ()| write(&mut worker.callers, &mut worker.decoded);
        let stages = Stages {
            new_worker: &|| Worker::<W, S> {
                raw: S::Raw::default(),
                decoded: Decoded { chunk: Chunk::new(width), pending: Pending::default() },
                callers: new_worker(),
            },
            read: &mut |worker| {
                let Some(rows) = next_rows() else { return Ok(Next::End) };
                Ok(match stream.read(rows, &mut worker.raw)? {
                    Next::Small(()) => Next::Small(next_row.take_ticket()),
                    Next::Full(()) => Next::Full(next_row.take_ticket()),
                    Next::End => {
                        *has_ended = true;
                        Next::End
                    }
                })
            },
            cancel_read: &|| stream.cancel_read(),
            process: &|worker, turn_to_number| {
                let Decoded { chunk, pending } = &mut worker.decoded;
                let numbers = stream.decode(&mut worker.raw, chunk, &mut pending.notes);
                pending.rows = chunk.rows();
                turn_to_number.enter(|next_row| {
                    pending.first_row = *next_row;
                    *next_row += numbers;
                });
                process(&mut worker.callers, &mut worker.decoded)
            },
            write: Some(&mut write),
        };
        stages.run(threads)
    }
}
