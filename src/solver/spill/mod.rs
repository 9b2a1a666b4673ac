//! Builds each table once, for a stream of which neither the rows nor the tables fit in memory.
//!
//! 1. [`Spill::write`]: window by window, the rows are sorted by source and written to disk.
//! 2. [`Spill::answer`]: the sorted runs are merged. A range of sources at a time, their queries are
//!    read, looked up in tables, and overwritten by their answers.
//! 3. [`Spill::read_back`]: each window is read again, to be gathered into input order.

mod merge;
mod scratch;
mod stored_window;

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::by_source::{self, Grouped};
use super::plan::Plan;
use super::query_list::QueryList;
use super::slots::{NO_TABLE, Slots, with_slots};
use super::state::State;
use super::stream::{Stream, StreamReader};
use super::window::{self, Window, Windows};
use crate::buffer::BufferPool;
use crate::error::Result;
use crate::game::{Direction, Pair, Word};
use crate::observer::Observer;
use crate::tuning::{
    MAX_MERGED_ROWS, SPILL_SEGMENT_BYTES, SPILL_WINDOW_BYTES, SPILLED_BYTES_PER_WINDOW_BYTE,
};
use merge::{Merge, Run};
use scratch::Scratch;
use stored_window::{Layout, SortedWindow};

/// A spill's own windows take at most this fraction of the memory: two are held at a time, and at
/// first also the large window that led to the spill.
const WINDOWS_IN_MEMORY: u64 = 4;

/// Rows on disk. Its methods must be called in the solver's rayon pool.
pub struct Spill<'a> {
    state: &'a State,
    direction: Direction,
    /// For all the rows that are in memory at a time.
    memory: u64,
    scratch: Scratch,
    windows: Vec<Layout>,
    runs: Vec<Run>,
    /// Whether some rows got no table.
    has_gaps: bool,
}

impl<'a> Spill<'a> {
    /// Fails unless the disk has room for a first window of `memory` bytes.
    pub fn new(state: &'a State, direction: Direction, memory: u64) -> io::Result<Self> {
        let scratch = Scratch::new(SPILL_SEGMENT_BYTES.min(memory / 2))?;
        scratch.reserve(0, room_for(memory))?;
        let (windows, runs) = Default::default();
        Ok(Self { state, direction, memory, scratch, windows, runs, has_gaps: false })
    }

    /// Step 1, for `first` and as much of the stream after it as the disk has room for. Adds what
    /// it did to `totals`.
    pub fn write<S: Stream<Notes: Serialize>>(
        &mut self,
        first: Window<S::Notes>,
        reader: &mut StreamReader<'_, S>,
        totals: &mut Windows,
    ) -> Result<()> {
        let Self { state, direction, memory, ref scratch, .. } = *self;
        let keeps_queries =
            reader.stream.shows_queries() || state.query_pool().is_some() || state.checks_costs;
        // Small windows sort within the processor's cache. They grow with the spill, to stay few.
        let window_bytes = |spilled_bytes: u64| {
            let wanted = SPILL_WINDOW_BYTES.max(spilled_bytes / SPILLED_BYTES_PER_WINDOW_BYTE);
            wanted.min(memory / WINDOWS_IN_MEMORY)
        };
        let (buffers, mut end) = (BufferPool::recycling(), 0);
        let mut waiting = window::split::<S>(state, first, window_bytes(0)).into_iter();

        let sort_next = || {
            let window = match waiting.next() {
                Some(window) => window,
                None if reader.has_ended => return Ok(None),
                None => {
                    // Room is secured first, as there is no memory to hold rows that the disk refuses.
                    let bytes = window_bytes(end);
                    if let Err(reason) = scratch.reserve(end, room_for(bytes)) {
                        totals.spill_failure = Some(reason.to_string());
                        return Ok(None);
                    }
                    totals.count += 1;
                    window::read(state, reader, None, bytes, &buffers)?
                }
            };
            let queries = window.queries.list();
            let sources = by_source::count_sources(queries, direction, state.board());
            let grouped = by_source::sort(state, queries, &sources, direction, &buffers)?;
            let sorted = SortedWindow::new(window, grouped, end, keeps_queries)?;
            end = sorted.layout.end;
            self.windows.push(sorted.layout);
            self.runs.extend(sorted.runs(state.width));
            Ok(Some(sorted))
        };
        overlap(sort_next, |sorted| sorted.write(scratch))?;
        totals.spilled_bytes += end;
        Ok(())
    }

    /// Step 2.
    pub fn answer(&mut self, observer: &dyn Observer) -> Result<()> {
        let Self { state, direction, ref scratch, .. } = *self;
        let (slot_bytes, buffers) = (Slots::bytes_each(state.width), BufferPool::recycling());
        // One range is answered, and at worst sorted anew, while the one before is written.
        let row_bytes = 2 * slot_bytes as u64 + by_source::bytes_per_row(state.width);
        let max_rows = MAX_MERGED_ROWS.min((self.memory / row_bytes) as usize).max(self.runs.len());
        let mut merge = Merge::new(scratch, &self.runs, state.width, max_rows)?;

        let answer_next = || {
            let runs = merge.next_range()?;
            if runs.is_empty() {
                return Ok(None);
            }
            let mut slots = Slots::new(state.width, max_rows, &buffers)?;
            let mut unfilled = slots.as_bytes_mut();
            for run in &runs {
                let bytes;
                (bytes, unfilled) = unfilled.split_at_mut(run.rows * slot_bytes);
                scratch.read_at(run.offset, bytes)?;
            }
            let lengths: Vec<usize> = runs.iter().map(|run| run.rows).collect();
            self.has_gaps |= answer_runs(state, direction, &mut slots, &lengths, observer)?;
            Ok(Some((runs, slots)))
        };
        overlap(answer_next, |(runs, slots): (Vec<Run>, Slots)| {
            let mut unwritten = slots.as_bytes();
            for run in runs {
                let bytes;
                (bytes, unwritten) = unwritten.split_at(run.rows * slot_bytes);
                scratch.write_at(run.offset, bytes)?;
            }
            Ok(())
        })
    }

    /// Step 3: hands each window to `deliver`, with its answers.
    pub fn read_back<Notes: DeserializeOwned + Send>(
        &self,
        mut deliver: impl FnMut(Window<Notes>, Grouped) -> Result<()> + Send,
    ) -> Result<()> {
        let (mut layouts, buffers) = (self.windows.iter(), BufferPool::recycling());
        let load_next = || match layouts.next() {
            Some(layout) => layout.load(self.state, &self.scratch, &buffers).map(Some),
            None => Ok(None),
        };
        overlap(load_next, |(window, grouped)| {
            deliver(window, Grouped { has_gaps: self.has_gaps, ..grouped })
        })
    }
}

/// Plans for the `runs` at the start of `slots`, which were sorted in `direction`, and overwrites
/// their queries with answers. Returns whether it left gaps.
fn answer_runs(
    state: &State,
    direction: Direction,
    slots: &mut Slots,
    runs: &[usize],
    observer: &dyn Observer,
) -> Result<bool> {
    let rows = runs.iter().sum();
    let read = |first: usize, queries: &mut [Pair<u64>]| {
        with_slots!(&*slots, slots => {
            for (query, &slot) in queries.iter_mut().zip(&slots[first..]) {
                *query = direction.orient(Word::widen_pair(slot));
            }
        });
    };
    let queries = QueryList::new(rows, &read);
    match Plan::new(state, queries)?.tables {
        Some(tables) if tables.direction == direction => {
            by_source::answer(state, &tables, slots, runs, observer)
        }
        // These rows have far fewer ends of the other kind, so their order is of no use.
        Some(tables) => {
            let grouped = by_source::solve(state, &tables, queries, observer)?;
            with_slots!(slots, slots => grouped.gather(0, &mut slots[..rows]));
            Ok(grouped.has_gaps)
        }
        None => {
            with_slots!(slots, slots => slots[..rows].fill(Word::narrow_pair([NO_TABLE, 0])));
            Ok(true)
        }
    }
}

/// Hands each item of `produce` to `consume`, in order. The next item is produced meanwhile, so that
/// the disk works while the processors do.
fn overlap<T: Send>(
    mut produce: impl FnMut() -> Result<Option<T>> + Send,
    mut consume: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let mut next = produce()?;
    while let Some(item) = next {
        let (consumed, produced) = rayon::join(|| consume(item), &mut produce);
        consumed?;
        next = produced?;
    }
    Ok(())
}

/// The disk space for rows that were allowed `memory` bytes, which they may exceed by a few chunks.
fn room_for(memory: u64) -> u64 {
    memory + memory / 2
}
