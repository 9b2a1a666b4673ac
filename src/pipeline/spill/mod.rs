//! Builds each table once, for input of which neither the rows nor the tables fit in memory.
//!
//! 1. Each window is sorted by origin, and written to a temporary file with the way to undo that.
//! 2. The sorted windows are merged. Batch by batch, in order of origin, the queries are looked up
//!    in their tables and overwritten by what they find.
//! 3. Each window is read back, put in input order again, and delivered.

mod merge;
mod scratch;

use std::io;
use std::marker::PhantomData;

use super::pass::{Pass, RowProgress};
use super::window::{Answering, HeldChunk, Window};
use crate::buffer::Buffer;
use crate::error::{IoContext, Result};
use crate::format::Notes;
use crate::game::{Direction, Pair, Word};
use crate::solver::{Plan, Prepared, Solver, grouping_bytes_per_row};
use crate::tuning::{MAX_CHUNK_ROWS, MAX_MERGED_ROWS};
use merge::{Merge, Run};
use scratch::ScratchFile;

const FILE: &str = "a temporary file";

/// Windows on disk, with queries in words of `Q` and answers in words of `A`.
pub struct Spill<Q, A> {
    file: ScratchFile,
    direction: Direction,
    /// The memory that one window takes, which is also the most that it takes on disk.
    window_bytes: u64,
    windows: Vec<SpilledWindow>,
    /// The sorted parts of all the windows.
    runs: Vec<Run>,
    words: PhantomData<(Q, A)>,
}

/// The sizes and offsets of one window's parts.
struct SpilledWindow {
    rows: usize,
    queries_at: u64,
    sorted_at: u64,
    slot_of_row_at: u64,
    chunks_at: u64,
    chunks_len: usize,
}

impl<Q: Word, A: Word> Spill<Q, A> {
    /// Fails unless there is room for a first window.
    pub fn new(direction: Direction, window_bytes: u64) -> io::Result<Self> {
        let (file, words) = (ScratchFile::new()?, PhantomData);
        let mut spill =
            Self { file, direction, window_bytes, windows: vec![], runs: vec![], words };
        spill.reserve_window().map(|()| spill)
    }

    /// Secures room on disk for one more window. One may run over its memory by a few chunks.
    pub fn reserve_window(&mut self) -> io::Result<()> {
        self.file.reserve(self.window_bytes + self.window_bytes / 2)
    }

    pub fn bytes(&self) -> u64 {
        self.file.len()
    }

    /// Sorts a window and writes it out. `plan` saves counting its origins again.
    pub fn push(&mut self, window: Window<Q>, plan: Option<Plan>, solver: &Solver) -> Result<()> {
        let sorted = solver.sort::<A>(window.queries(), plan, self.direction)?;
        let mut write = || {
            let chunks = encode_chunks(&window.chunks)?;
            Ok(SpilledWindow {
                rows: window.queries().len(),
                queries_at: self.file.append(window.queries())?,
                sorted_at: self.file.append(&sorted.slots)?,
                slot_of_row_at: self.file.append(&sorted.slot_of_row)?,
                chunks_at: self.file.append(&chunks)?,
                chunks_len: chunks.len(),
            })
        };
        let spilled = write().cannot("write", FILE)?;
        let mut offset = spilled.sorted_at;
        for block in sorted.slots.chunks(sorted.block_rows) {
            self.runs.push(Run { offset, rows: block.len() });
            offset += size_of_val(block) as u64;
        }
        self.windows.push(spilled);
        Ok(())
    }

    /// Answers and delivers every window.
    pub fn answer(mut self, pass: &Pass<'_>, solver: &Solver) -> Result<()> {
        let progress = RowProgress::new(pass, self.runs.iter().map(|run| run.rows as u64).sum());
        let has_gaps = self.look_up_all(solver, &progress)?;
        for window in std::mem::take(&mut self.windows) {
            let queries = self.read_back::<Pair<Q>>(window.queries_at, window.rows)?;
            let lookups = self.read_back::<Pair<A>>(window.sorted_at, window.rows)?;
            let slot_of_row = self.read_back(window.slot_of_row_at, window.rows)?;
            let chunks = decode_chunks(&self.read_back(window.chunks_at, window.chunks_len)?);
            let prepared = Prepared::from_lookups(lookups, slot_of_row, has_gaps);
            Answering { pass, solver, observer: &progress, queries: &queries, prepared: &prepared }
                .deliver(chunks.cannot("read", FILE)?)?;
        }
        Ok(())
    }

    /// Overwrites each sorted query by its look-up. Returns whether some had no table.
    fn look_up_all(&mut self, solver: &Solver, progress: &RowProgress<'_>) -> Result<bool> {
        let row_bytes = size_of::<Pair<A>>() as u64 + grouping_bytes_per_row::<A>();
        let max_rows =
            ((self.window_bytes / row_bytes) as usize).min(MAX_MERGED_ROWS).max(self.runs.len());
        let merge = Merge::<A>::new(&mut self.file, &self.runs, self.direction, max_rows);
        let (mut merge, mut has_gaps) = (merge.cannot("read", FILE)?, false);
        let mut buffer = Buffer::<Pair<A>>::zeroed(max_rows)?;
        loop {
            let parts = merge.next_batch(&mut self.file).cannot("read", FILE)?;
            if parts.is_empty() {
                return Ok(has_gaps);
            }
            let mut rows = 0;
            for part in &parts {
                self.file
                    .read_at(part.offset, &mut buffer[rows..][..part.rows])
                    .cannot("read", FILE)?;
                rows += part.rows;
            }
            let plan = solver.plan(&buffer[..rows])?;
            let prepared = solver.prepare::<A>(&plan, &buffer[..rows], 0, progress)?;
            has_gaps |= prepared.has_gaps();
            self.write_lookups(&parts, &prepared, &mut buffer).cannot("write", FILE)?;
        }
    }

    /// Writes the look-ups of a batch over its `parts`, in pieces that stay in the cache.
    fn write_lookups(
        &mut self,
        parts: &[Run],
        prepared: &Prepared<A>,
        buffer: &mut [Pair<A>],
    ) -> io::Result<()> {
        let mut first_row = 0;
        for mut part in parts.iter().copied() {
            while part.rows > 0 {
                let piece;
                (piece, part) = part.split::<A>(part.rows.min(MAX_CHUNK_ROWS));
                prepared.copy_lookups(first_row, &mut buffer[..piece.rows]);
                self.file.write_at(piece.offset, &buffer[..piece.rows])?;
                first_row += piece.rows;
            }
        }
        Ok(())
    }

    fn read_back<T: bytemuck::Pod>(&mut self, offset: u64, len: usize) -> Result<Buffer<T>> {
        let mut items = Buffer::zeroed(len)?;
        self.file.read_at(offset, &mut items).cannot("read", FILE)?;
        Ok(items)
    }
}

fn encode_chunks(chunks: &[HeldChunk]) -> io::Result<Vec<u8>> {
    let mut bytes = vec![];
    for chunk in chunks {
        bytes.extend((chunk.range.len() as u64).to_le_bytes());
        bytes.extend(chunk.first_row.to_le_bytes());
        chunk.notes.write_to(&mut bytes)?;
    }
    Ok(bytes)
}

fn decode_chunks(mut bytes: &[u8]) -> io::Result<Vec<HeldChunk>> {
    let (mut chunks, mut start) = (vec![], 0);
    while let Some((head, rest)) = bytes.split_first_chunk::<16>() {
        let [rows, first_row] = bytemuck::cast::<_, [[u8; 8]; 2]>(*head).map(u64::from_le_bytes);
        bytes = rest;
        let range = start..start + rows as usize;
        start = range.end;
        chunks.push(HeldChunk { range, first_row, notes: Notes::read_from(&mut bytes)? });
    }
    Ok(chunks)
}
