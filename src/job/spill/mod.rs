//! Builds each table once, for input of which neither the rows nor the tables fit in memory.
//!
//! 1. Part by part, the rows are sorted by origin and written to temporary files.
//! 2. The sorted parts are merged. Batch by batch, in order of origin, the queries are looked up in
//!    their tables and overwritten by what they find.
//! 3. Each part is read back, put in input order again, and delivered.

mod merge;
mod overlap;
mod part;
mod scratch;

use std::io;
use std::marker::PhantomData;

use super::answering::Answering;
use super::pass::{Pass, RowProgress};
use super::window::{Part, Window};
use crate::buffer::{Buffer, BufferPool};
use crate::error::Result;
use crate::game::{Direction, Pair, Word};
use crate::rows::Field;
use crate::solver::{PrepareContext, Prepared, Solver, SortedRuns, grouping_bytes_per_row};
use crate::sync::lock;
use crate::tuning::{
    MAX_MERGED_ROWS, SPILL_PART_BYTES, SPILL_SEGMENT_BYTES, SPILLED_BYTES_PER_PART_BYTE,
};
use merge::{Merge, Run};
use overlap::overlap;
use part::{LoadedPart, PartLayout, SortedPart};
use scratch::Scratch;

/// Two parts are in memory at a time, and at first a window beside them.
const PARTS_IN_MEMORY: u64 = 4;

/// Rows on disk, with queries in words of `Q` and answers in words of `A`.
pub struct Spill<'a, 'p, Q, A> {
    pass: &'a Pass<'p>,
    solver: &'a Solver,
    direction: Direction,
    /// For all that is in memory at a time.
    memory: u64,
    scratch: Scratch,
    parts: Vec<PartLayout>,
    runs: Vec<Run>,
    words: PhantomData<(Q, A)>,
}

/// The input that did not fit on disk.
pub struct Unspilled {
    pub next_row: u64,
    pub reason: io::Error,
}

impl<'a, 'p, Q: Word, A: Word> Spill<'a, 'p, Q, A> {
    /// Fails unless there is room for a first window of `memory` bytes.
    pub fn new(
        pass: &'a Pass<'p>,
        solver: &'a Solver,
        direction: Direction,
        memory: u64,
    ) -> io::Result<Self> {
        let (scratch, words) = (Scratch::new(SPILL_SEGMENT_BYTES.min(memory / 2))?, PhantomData);
        scratch.reserve(0, room_for(memory))?;
        Ok(Self { pass, solver, direction, memory, scratch, parts: vec![], runs: vec![], words })
    }

    /// Spills `window` and as much of the input after it as the disk has room for. Then answers and
    /// delivers all that.
    pub fn run(mut self, window: Window<Q>) -> Result<Option<Unspilled>> {
        let unspilled = self.write_all(window)?;
        lock(&self.pass.delivery).report.spilled_bytes +=
            self.parts.last().map_or(0, |part| part.end);
        let progress =
            RowProgress::new(self.pass, self.parts.iter().map(|part| part.rows as u64).sum());
        let has_gaps = self.look_up_all(&progress)?;
        self.deliver_all(has_gaps, &progress)?;
        Ok(unspilled)
    }

    fn write_all(&mut self, first: Window<Q>) -> Result<Option<Unspilled>> {
        let Self { pass, solver, direction, memory, ref scratch, .. } = *self;
        let (buffers, work_bytes) = (BufferPool::recycling(), grouping_bytes_per_row::<A>());
        let shows_query = |field: &Field| matches!(field, Field::N | Field::K | Field::Route);
        let keeps_queries =
            pass.renderer.encoder.fields().iter().any(shows_query) || !solver.look_ups_suffice();
        // Small parts sort within the cache. They grow with the spill, which keeps them few.
        let part_bytes = |used: u64| {
            (used / SPILLED_BYTES_PER_PART_BYTE).max(SPILL_PART_BYTES).min(memory / PARTS_IN_MEMORY)
        };
        let (mut next_row, mut unspilled, mut used) = (first.next_row(), None, 0);
        let mut waiting = first.into_parts(part_bytes(0), work_bytes).into_iter();
        let sort_next = || {
            while waiting.len() == 0 {
                let Some(first_row) = next_row else { return Ok(None) };
                // Room is secured before rows are read, as there is no memory to hold them otherwise.
                if let Err(reason) = scratch.reserve(used, room_for(part_bytes(used))) {
                    unspilled = Some(Unspilled { next_row: first_row, reason });
                    return Ok(None);
                }
                let window = Window::read(pass, first_row, part_bytes(used), work_bytes, &buffers)?;
                next_row = window.next_row();
                waiting = window.into_parts(u64::MAX, work_bytes).into_iter();
            }
            let part: Part<Q> = waiting.next().expect("the loop has waited for one");
            let sorted = solver.sort::<A>(part.queries(), direction, &buffers)?;
            let part = SortedPart::new(part, sorted, used, keeps_queries)?;
            used = part.layout.end;
            self.parts.push(part.layout);
            self.runs.extend(part.runs());
            Ok(Some(part))
        };
        overlap(pass.resources.threads(), sort_next, |part| part.write(scratch))?;
        Ok(unspilled)
    }

    /// Overwrites each sorted query by its look-up. Returns whether some had no table.
    fn look_up_all(&self, progress: &RowProgress<'_>) -> Result<bool> {
        let (solver, scratch, buffers) = (self.solver, &self.scratch, BufferPool::recycling());
        // One batch is looked up, and at worst grouped anew, while the one before is written.
        let row_bytes = 2 * size_of::<Pair<A>>() as u64 + grouping_bytes_per_row::<A>();
        let max_rows =
            ((self.memory / row_bytes) as usize).min(MAX_MERGED_ROWS).max(self.runs.len());
        let mut merge = Merge::<A>::new(scratch, &self.runs, self.direction, max_rows)?;
        let mut has_gaps = false;
        let look_up_next = || {
            let runs = merge.next_batch()?;
            if runs.is_empty() {
                return Ok(None);
            }
            let (mut slots, mut rows) = (buffers.take::<Pair<A>>(max_rows)?, 0);
            for run in &runs {
                scratch.read_at(run.offset, &mut slots[rows..][..run.rows])?;
                rows += run.rows;
            }
            let run_rows = runs.iter().map(|run| run.rows).collect();
            let batch =
                SortedRuns { slots: &mut slots[..rows], run_rows, direction: self.direction };
            let context = PrepareContext { cache_bytes: 0, observer: progress, buffers: &buffers };
            has_gaps |= solver.look_up_sorted(batch, context)?;
            Ok(Some((runs, slots)))
        };
        let write = |(runs, lookups): (Vec<Run>, Buffer<Pair<A>>)| {
            let mut rows = 0;
            for run in runs {
                scratch.write_at(run.offset, &lookups[rows..][..run.rows])?;
                rows += run.rows;
            }
            Ok(())
        };
        overlap(self.pass.resources.threads(), look_up_next, write)?;
        Ok(has_gaps)
    }

    fn deliver_all(&self, has_gaps: bool, progress: &RowProgress<'_>) -> Result<()> {
        let Self { pass, solver, .. } = *self;
        let (mut parts, buffers) = (self.parts.iter(), BufferPool::recycling());
        let load_next = || parts.next().map(|part| part.load(&self.scratch, &buffers)).transpose();
        let deliver = |LoadedPart::<Q, A> { queries, lookups, slot_of_row, chunks }| {
            let prepared = Prepared::from_lookups(lookups, slot_of_row, has_gaps);
            Answering { pass, solver, observer: progress, queries: &queries, prepared: &prepared }
                .deliver(chunks)
        };
        overlap(pass.resources.threads(), load_next, deliver)
    }
}

/// The disk space for rows that were allowed `memory` bytes, which they may exceed by a few chunks.
fn room_for(memory: u64) -> u64 {
    memory + memory / 2
}
