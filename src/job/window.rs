//! A window: as many consecutive rows as fit in memory.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use super::ordered::{RowCounter, Stages, run_ordered};
use super::pass::{Decoded, Pass};
use crate::buffer::{Buffer, BufferPool};
use crate::error::Result;
use crate::formats::{Next, RawChunk};
use crate::game::{Pair, Word};
use crate::rows::Notes;
use crate::solver::MAX_GROUPED_ROWS;
use crate::sync::lock;
use crate::tuning::{MAX_CHUNK_ROWS, MIN_CHUNKS_PER_THREAD, MIN_WINDOW_CHUNK_ROWS};

pub struct Window<Q> {
    /// Those of all its chunks, end to end, and then unused room.
    buffer: Buffer<Pair<Q>>,
    pub chunks: Vec<HeldChunk>,
    /// The memory that the queries and the chunks' notes take.
    pub bytes: u64,
    /// The number of the row after its last.
    end_row: u64,
    /// Whether the input ends with it, or the run does at a bad row.
    pub is_last: bool,
}

#[derive(Default)]
pub struct HeldChunk {
    /// Its place among the window's queries.
    pub range: Range<usize>,
    pub first_row: u64,
    pub notes: Notes,
}

/// Consecutive chunks of a window.
pub struct Part<Q> {
    buffer: Arc<Buffer<Pair<Q>>>,
    /// Its place among the window's queries.
    range: Range<usize>,
    pub chunks: Vec<HeldChunk>,
}

impl<Q: Word> Part<Q> {
    pub fn queries(&self) -> &[Pair<Q>] {
        &self.buffer[self.range.clone()]
    }
}

impl<Q: Word> Window<Q> {
    /// Reads from row `first_row` until the rows come to `budget` bytes, if each will need
    /// `work_bytes_per_row` beside its query.
    pub fn read(
        pass: &Pass<'_>,
        first_row: u64,
        budget: u64,
        work_bytes_per_row: u64,
        buffers: &BufferPool,
    ) -> Result<Self> {
        lock(&pass.delivery).report.windows += 1;
        let threads = pass.resources.threads();
        let max_rows = budget / (size_of::<Pair<Q>>() as u64 + work_bytes_per_row);
        let max_rows = max_rows.min(MAX_GROUPED_ROWS as u64 / 2) as usize;
        let chunks = MIN_CHUNKS_PER_THREAD * threads;
        let max_chunk_rows = (max_rows / chunks).clamp(1, MAX_CHUNK_ROWS);
        // Chunks in flight still arrive once it is full, and text can hold twice the rows asked for.
        let buffer = buffers.take(max_rows + (threads + 1) * 2 * max_chunk_rows)?;
        let empty = Self { buffer, chunks: vec![], bytes: 0, end_row: first_row, is_last: false };
        let filling = Filling {
            pass,
            window: Mutex::new(empty),
            first_row,
            budget,
            work_bytes_per_row,
            max_rows,
            max_chunk_rows,
            rows: 0.into(),
            is_full: false.into(),
            has_ended: false.into(),
        };
        let outcome = run_ordered(&filling, threads);
        let mut window = filling.window.into_inner().unwrap_or_else(PoisonError::into_inner);
        // A bad row comes before whatever went wrong in reading on past it.
        if !window.has_fault() {
            outcome?;
        }
        window.is_last = filling.has_ended.into_inner() || window.has_fault();
        Ok(window)
    }

    pub fn queries(&self) -> &[Pair<Q>] {
        &self.buffer[..self.chunks.last().map_or(0, |chunk| chunk.range.end)]
    }

    pub fn has_fault(&self) -> bool {
        self.chunks.iter().any(|chunk| chunk.notes.fault.is_some())
    }

    /// The number of the next row, if the run goes on after this window.
    pub fn next_row(&self) -> Option<u64> {
        (!self.is_last).then_some(self.end_row)
    }

    /// Cuts it into parts whose notes and work come to about `max_bytes` each.
    pub fn into_parts(self, max_bytes: u64, work_bytes_per_row: u64) -> Vec<Part<Q>> {
        let (buffer, mut parts, mut bytes) = (Arc::new(self.buffer), Vec::<Part<Q>>::new(), 0);
        for chunk in self.chunks {
            let chunk_bytes = chunk.range.len() as u64 * work_bytes_per_row + chunk.notes.bytes();
            match parts.last_mut().filter(|_| bytes + chunk_bytes <= max_bytes) {
                Some(part) => {
                    (part.range.end, bytes) = (chunk.range.end, bytes + chunk_bytes);
                    part.chunks.push(chunk);
                }
                None => {
                    bytes = chunk_bytes;
                    parts.push(Part {
                        buffer: buffer.clone(),
                        range: chunk.range.clone(),
                        chunks: vec![chunk],
                    });
                }
            }
        }
        parts
    }
}

/// Reads chunks into a window.
struct Filling<'a, 'p, Q> {
    pass: &'a Pass<'p>,
    window: Mutex<Window<Q>>,
    first_row: u64,
    budget: u64,
    work_bytes_per_row: u64,
    max_rows: usize,
    max_chunk_rows: usize,
    rows: AtomicUsize,
    is_full: AtomicBool,
    has_ended: AtomicBool,
}

#[derive(Default)]
struct FillingWorker<Q> {
    chunk: RawChunk,
    batch: Decoded<Q>,
    first_row: u64,
}

impl<Q: Word> Stages for Filling<'_, '_, Q> {
    type Worker = FillingWorker<Q>;

    fn new_worker(&self) -> Self::Worker {
        FillingWorker::default()
    }

    fn read(&self, worker: &mut Self::Worker) -> Result<Next> {
        if self.is_full.load(Relaxed) {
            return Ok(Next::End);
        }
        // Chunks start small, so that even a few costly rows are shared between the threads.
        let rows =
            self.rows.load(Relaxed) / (MIN_CHUNKS_PER_THREAD * self.pass.resources.threads());
        let rows = rows.max(MIN_WINDOW_CHUNK_ROWS).min(self.max_chunk_rows);
        let next = lock(&self.pass.reader).read_bounded(rows, &mut worker.chunk)?;
        self.has_ended.store(next == Next::End, Relaxed);
        Ok(next)
    }

    fn process(&self, worker: &mut Self::Worker, rows: &mut RowCounter<'_>) -> Result<()> {
        worker.batch.decode(&mut worker.chunk);
        worker.first_row = self.first_row + rows.claim(worker.batch.rows());
        Ok(())
    }

    fn write(&self, FillingWorker { batch, first_row, .. }: &mut Self::Worker) -> Result<()> {
        let window = &mut *lock(&self.window);
        let start = self.rows.fetch_add(batch.queries.len(), Relaxed);
        let range = start..start + batch.queries.len();
        window.end_row += batch.rows();
        let notes = std::mem::take(&mut batch.notes);
        window.buffer[range.clone()].copy_from_slice(&batch.queries);
        window.bytes += size_of_val(&batch.queries[..]) as u64 + 2 * notes.bytes();
        if notes.fault.is_some() {
            self.cancel_read();
        }
        let needed = window.bytes + range.end as u64 * self.work_bytes_per_row;
        if needed >= self.budget || range.end >= self.max_rows || notes.fault.is_some() {
            self.is_full.store(true, Relaxed);
        }
        window.chunks.push(HeldChunk { range, first_row: *first_row, notes });
        Ok(())
    }

    fn cancel_read(&self) {
        self.pass.input.cancel();
    }
}
