//! A window: as many rows as fit in memory, held so that they can be grouped by source.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::by_source;
use super::query_list::QueryList;
use super::sink::Pending;
use super::state::State;
use super::stream::{Decoded, Stream, StreamReader};
use crate::buffer::{Buffer, BufferPool};
use crate::engine::MAX_TABLE_CELLS;
use crate::error::Result;
use crate::game::{Chunk, Pair, Word, with_pairs};
use crate::tuning::{MAX_CHUNK_ROWS, MIN_CHUNKS_PER_THREAD, MIN_WINDOW_CHUNK_ROWS};

pub struct Window<Notes> {
    pub queries: HeldQueries,
    pub chunks: Vec<Pending<Notes>>,
}

/// How the rows of a stream were held while they waited for tables.
#[derive(Clone, Debug, Default)]
pub struct Windows {
    /// How many windows were read.
    pub count: u64,
    /// How much of them went to temporary files.
    pub spilled_bytes: u64,
    /// Why the disk could not take them, so that tables may have been built more than once.
    pub spill_failure: Option<String>,
}

/// The queries of a window's chunks, concatenated.
///
/// Each position is held as the number of its cell. That fits 32 bits on any board that has tables.
pub struct HeldQueries {
    /// The pieces of a window that has been split share one buffer.
    buffer: Arc<Buffer<Pair<u32>>>,
    range: Range<usize>,
    /// The position of cell 0.
    min: u64,
}

impl HeldQueries {
    pub fn new(cells: Buffer<Pair<u32>>, min: u64) -> Self {
        Self { range: 0..cells.len(), buffer: Arc::new(cells), min }
    }

    pub fn cells(&self) -> &[Pair<u32>] {
        &self.buffer[self.range.clone()]
    }

    pub fn list(&self) -> QueryList<'_> {
        QueryList::of_cells(self.cells(), self.min)
    }
}

/// The memory that a row takes in a window while it is grouped, without its notes.
pub fn bytes_per_row(state: &State) -> u64 {
    size_of::<Pair<u32>>() as u64 + by_source::bytes_per_row(state.width)
}

/// A window that chunks are being added to.
pub struct WindowBuilder<Notes> {
    cells: Buffer<Pair<u32>>,
    min: u64,
    chunks: Vec<Pending<Notes>>,
    pub rows: usize,
}

impl<Notes> WindowBuilder<Notes> {
    /// With room for `capacity` rows. Only those that are added take memory.
    pub fn new(state: &State, capacity: usize, buffers: &BufferPool) -> Result<Self> {
        let board = state.board();
        assert!(board.cells() <= MAX_TABLE_CELLS, "rows wait only for tables");
        Ok(Self { cells: buffers.take(capacity)?, min: board.min(), chunks: vec![], rows: 0 })
    }

    pub fn push(&mut self, chunk: &Chunk, pending: Pending<Notes>) {
        let (cells, min) = (&mut self.cells[self.rows..][..chunk.rows()], self.min);
        with_pairs!(chunk, pairs => {
            let positions = pairs.queries.as_flattened();
            for (cell, &position) in cells.as_flattened_mut().iter_mut().zip(positions) {
                *cell = u32::narrow(Into::<u64>::into(position) - min);
            }
        });
        self.rows += chunk.rows();
        self.chunks.push(pending);
    }

    pub fn finish(self) -> Window<Notes> {
        let queries = HeldQueries { range: 0..self.rows, ..HeldQueries::new(self.cells, self.min) };
        Window { queries, chunks: self.chunks }
    }
}

/// Reads rows until they would take `max_bytes` while they are grouped, or until the run ends.
/// The window begins with the rows of `start`.
pub fn read<S: Stream>(
    state: &State,
    reader: &mut StreamReader<'_, S>,
    start: Option<Window<S::Notes>>,
    max_bytes: u64,
    buffers: &BufferPool,
) -> Result<Window<S::Notes>> {
    let (stream, threads, row_bytes) =
        (reader.stream, reader.threads.count(), bytes_per_row(state));
    let max_rows = ((max_bytes / row_bytes) as usize).min(by_source::MAX_ROWS / 2);
    let min_chunks = MIN_CHUNKS_PER_THREAD * threads;
    let max_chunk_rows = (max_rows / min_chunks).clamp(1, MAX_CHUNK_ROWS);
    // Chunks in flight still arrive once it is full, and each can hold twice the rows asked for.
    let start_rows = start.as_ref().map_or(0, |start| start.queries.cells().len());
    let capacity = max_rows.max(start_rows) + (threads + 1) * 2 * max_chunk_rows;
    let mut window = WindowBuilder::new(state, capacity, buffers)?;
    let mut bytes = 0;
    if let Some(Window { queries, chunks }) = start {
        bytes = start_rows as u64 * row_bytes + chunks.iter().map(notes_bytes::<S>).sum::<u64>();
        window.cells[..start_rows].copy_from_slice(queries.cells());
        (window.rows, window.chunks) = (start_rows, chunks);
    }

    let (rows_so_far, is_full) = (AtomicUsize::new(start_rows), AtomicBool::new(false));
    let mut has_bad_row = false;
    // Chunks start small, so that even a few costly rows are shared between the threads.
    let next_rows = || {
        let rows = (rows_so_far.load(Relaxed) / min_chunks).max(MIN_WINDOW_CHUNK_ROWS);
        (!is_full.load(Relaxed)).then_some(rows.min(max_chunk_rows))
    };
    let add = |_: &mut (), Decoded { chunk, pending }: &mut Decoded<S::Notes>| {
        bytes += chunk.rows() as u64 * row_bytes + notes_bytes::<S>(pending);
        if S::ends_run(&pending.notes) {
            has_bad_row = true;
            stream.cancel_read();
        }
        window.push(chunk, std::mem::take(pending));
        rows_so_far.store(window.rows, Relaxed);
        is_full.store(bytes >= max_bytes || window.rows >= max_rows || has_bad_row, Relaxed);
        Ok(())
    };
    let outcome = reader.for_each_chunk(next_rows, || (), |_, _| Ok(()), add);
    // A bad row comes before whatever went wrong in reading on past it.
    if has_bad_row {
        reader.has_ended = true;
    } else {
        outcome?;
    }
    Ok(window.finish())
}

/// The memory that the rows of `window` take before they are grouped.
pub fn held_bytes<S: Stream>(window: &Window<S::Notes>) -> u64 {
    let notes: u64 = window.chunks.iter().map(notes_bytes::<S>).sum();
    size_of_val(window.queries.cells()) as u64 + notes
}

/// Cuts `window` into consecutive pieces, so that grouping one takes about `max_bytes`.
pub fn split<S: Stream>(
    state: &State,
    window: Window<S::Notes>,
    max_bytes: u64,
) -> Vec<Window<S::Notes>> {
    let HeldQueries { buffer, range, min } = window.queries;
    let (mut pieces, mut start, mut bytes) = (Vec::<Window<S::Notes>>::new(), range.start, 0);
    for chunk in window.chunks {
        let chunk_bytes =
            chunk.rows as u64 * by_source::bytes_per_row(state.width) + S::bytes_of(&chunk.notes);
        if pieces.is_empty() || bytes + chunk_bytes > max_bytes {
            let queries = HeldQueries { buffer: buffer.clone(), range: start..start, min };
            pieces.push(Window { queries, chunks: vec![] });
            bytes = 0;
        }
        (start, bytes) = (start + chunk.rows, bytes + chunk_bytes);
        let piece = pieces.last_mut().expect("one has been started");
        piece.queries.range.end = start;
        piece.chunks.push(chunk);
    }
    pieces
}

/// Notes count twice, to allow for the gaps that so many small blocks leave in the heap.
fn notes_bytes<S: Stream>(chunk: &Pending<S::Notes>) -> u64 {
    2 * S::bytes_of(&chunk.notes)
}
