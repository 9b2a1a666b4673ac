//! Grouped BFS: queries that share a source share one table.
//!
//! One search from N gives the steps and the ways to every K at once. So a batch is answered in
//! four steps:
//!
//! 1. [`count_sources`] finds the distinct sources, and numbers them.
//! 2. [`sort`] brings the rows of each source together, by a counting sort.
//! 3. [`answer`] builds one table for each source, in parallel with rayon, and overwrites that
//!    source's rows with their answers. Under many rules one search builds 32 tables at once.
//! 4. [`Grouped::gather`] copies the answers out in input order.
//!
//! That takes O(rows + sources × cells × moves) time. Beside the rows, it needs memory for only one
//! search for each thread.
//!
//! If a batch has far fewer targets than sources, the tables are searched backwards from each K. N
//! and K then swap places as they are read, and nothing else here changes.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::cache::Lookup;
use super::position_set::{PositionSet, SharedBitmap};
use super::query_list::QueryList;
use super::slots::{NO_TABLE, Slots, with_slots};
use super::state::State;
use super::tables::Tables;
use crate::buffer::{Buffer, BufferPool, take_front};
use crate::error::{Error, Result};
use crate::game::{Answer, Board, Direction, Pair, Width, Word};
use crate::observer::Observer;
use crate::simd::prefetch;
use crate::sync::lock;
use crate::tuning::{MAX_BITMAP_CELLS_PER_ROW, PREFETCHED_ROWS, ROWS_PER_TASK};

/// The most rows that can be grouped at once, as slots are numbered in 32 bits.
pub const MAX_ROWS: usize = 1 << 31;

/// The memory that grouping takes for each row: its slot, the slot's number, and a byte for its
/// share of the counters.
pub fn bytes_per_row(width: Width) -> u64 {
    (Slots::bytes_each(width) + size_of::<u32>() + 1) as u64
}

/// Rows that have been sorted by source.
pub struct Grouped {
    /// Runs of rows, end to end. Each run is in ascending order of source.
    pub slots: Slots,
    /// The length of each run.
    pub runs: Vec<usize>,
    /// For each row of the input, its place among the slots.
    pub slot_of_row: Buffer<u32>,
    /// Whether some slots hold [`NO_TABLE`] in place of an answer.
    pub has_gaps: bool,
}

/// Takes `queries` through steps 2 and 3. The plan that made `tables` has done step 1.
pub fn solve(
    state: &State,
    tables: &Tables<'_>,
    queries: QueryList<'_>,
    observer: &dyn Observer,
) -> Result<Grouped> {
    state.threads.install(|| {
        let buffers = BufferPool::default();
        let mut grouped = sort(state, queries, &tables.sources, tables.direction, &buffers)?;
        grouped.has_gaps = answer(state, tables, &mut grouped.slots, &grouped.runs, observer)?;
        Ok(grouped)
    })
}

/// Step 1: the distinct sources of `queries`, which lie on `board`.
pub fn count_sources(queries: QueryList<'_>, direction: Direction, board: &Board) -> PositionSet {
    if board.cells() / MAX_BITMAP_CELLS_PER_ROW > queries.rows() as u64 {
        let mut sources = Vec::with_capacity(queries.rows());
        queries.for_each(direction, |_, [source, _]| sources.push(source));
        return PositionSet::sorted(sources);
    }
    let sources = SharedBitmap::new(board);
    (0..queries.rows().div_ceil(ROWS_PER_TASK)).into_par_iter().for_each(|task| {
        let queries = queries.piece(task, ROWS_PER_TASK);
        queries.for_each(direction, |_, [source, _]| sources.insert(source));
    });
    sources.into_set()
}

/// Step 2: sorts `queries`, whose sources are among `sources`.
///
/// Each thread sorts a stretch of the input by itself, into one run. The runs are never merged: the
/// rows of a source are simply a few slices, one from each run.
pub fn sort(
    state: &State,
    queries: QueryList<'_>,
    sources: &PositionSet,
    direction: Direction,
    buffers: &BufferPool,
) -> Result<Grouped> {
    let rows = queries.rows();
    assert!(rows <= MAX_ROWS);
    // Each run needs a 4-byte counter for every source. These may come to a byte for each row.
    let run_count = (rows / (4 * sources.count() as usize).max(1)).clamp(1, state.threads.count());
    let run_rows = rows.div_ceil(run_count).max(1);

    let mut slots = Slots::new(state.width, rows, buffers)?;
    let mut slot_of_row = buffers.take(rows)?;
    with_slots!(&mut slots, slots => {
        let runs = slots.par_chunks_mut(run_rows).zip(slot_of_row.par_chunks_mut(run_rows));
        runs.enumerate().for_each(|(index, (slots, slot_of_row))| {
            let (queries, first_slot) = (queries.piece(index, run_rows), (index * run_rows) as u32);
            state.setup.simd.run(
                #[inline(always)]
                || {
                    assign_slots(queries, sources, direction, first_slot, slot_of_row);
                    fill_slots(queries, direction, first_slot, slot_of_row, slots);
                },
            );
        });
    });
    let runs = slot_of_row.chunks(run_rows).map(<[u32]>::len).collect();
    Ok(Grouped { slots, runs, slot_of_row, has_gaps: false })
}

/// Gives each query of one run a slot, from `first_slot` on, in ascending order of source.
#[inline(always)]
fn assign_slots(
    queries: QueryList<'_>,
    sources: &PositionSet,
    direction: Direction,
    first_slot: u32,
    slot_of_row: &mut [u32],
) {
    // For now, `slot_of_row` holds the number of the row's source.
    queries.for_each(
        direction,
        #[inline(always)]
        |row, [source, _]| slot_of_row[row] = sources.rank(source),
    );
    // Count the rows of each source.
    let mut counters = vec![0u32; sources.count() as usize];
    for &number in &*slot_of_row {
        counters[number as usize] += 1;
    }
    // Turn each count into the first slot of that source.
    let mut next_slot = first_slot;
    for counter in &mut counters {
        next_slot += std::mem::replace(counter, next_slot);
    }
    // Give each row the next free slot of its source.
    for slot in slot_of_row {
        let counter = &mut counters[*slot as usize];
        *slot = *counter;
        *counter += 1;
    }
}

/// Puts each query of one run into its slot.
#[inline(always)]
fn fill_slots<W: Word>(
    queries: QueryList<'_>,
    direction: Direction,
    first_slot: u32,
    slot_of_row: &[u32],
    slots: &mut [Pair<W>],
) {
    queries.for_each(
        direction,
        #[inline(always)]
        |row, query| {
            // With many sources every store misses the cache, and stores wait for each other.
            if let Some(ahead) = slot_of_row.get(row + PREFETCHED_ROWS) {
                prefetch(slots, (ahead - first_slot) as usize);
            }
            slots[(slot_of_row[row] - first_slot) as usize] = W::narrow_pair(query);
        },
    );
}

/// Step 3: overwrites the queries in `slots`, which are sorted `runs`, with their answers. Returns
/// whether it left gaps, for sources that get no table.
pub fn answer(
    state: &State,
    tables: &Tables<'_>,
    slots: &mut Slots,
    runs: &[usize],
    observer: &dyn Observer,
) -> Result<bool> {
    with_slots!(slots, slots => answer_groups(state, tables, Groups::new(slots, runs), observer))
}

fn answer_groups<W: Word>(
    state: &State,
    tables: &Tables<'_>,
    groups: Groups<'_, W>,
    observer: &dyn Observer,
) -> Result<bool> {
    let (groups, has_gaps) = (Mutex::new(groups), AtomicBool::new(false));
    let next_groups = |count: usize| -> Vec<_> { lock(&groups).by_ref().take(count).collect() };

    // Each thread takes the next few sources, gets their tables, and looks up their rows.
    let work = |task: usize| {
        let (mut builder, mut route_finder) = (tables.builder(task), tables.route_finder());
        loop {
            let groups = next_groups(builder.sources_at_once());
            if groups.is_empty() {
                return Ok(());
            }
            builder.prepare(groups.iter().map(|group| group.source));
            for mut group in groups {
                if observer.is_cancelled() {
                    return Err(Error::Cancelled);
                }
                let Some(table) = builder.table(group.source)? else {
                    group.leave_unanswered();
                    has_gaps.store(true, Relaxed);
                    continue;
                };
                if let Some(route_finder) = &mut route_finder {
                    route_finder.find(&table, &group.runs)?;
                }
                group.look_up(&table)?;
                state.counters.note_look_ups(&table, group.rows());
                observer.advance(group.rows() as u64);
            }
        }
    };
    // There is one task for each table that fits in memory at once. An error stops them all.
    let tasks = (0..tables.threads()).into_par_iter().with_max_len(1);
    tasks.try_for_each(|task| work(task).inspect_err(|_| lock(&groups).runs.clear()))?;
    Ok(has_gaps.into_inner())
}

/// The rows of one source: a slice from each run that has any.
struct Group<'a, W> {
    source: u64,
    runs: Vec<&'a mut [Pair<W>]>,
}

impl<W: Word> Group<'_, W> {
    fn rows(&self) -> usize {
        self.runs.iter().map(|run| run.len()).sum()
    }

    fn leave_unanswered(&mut self) {
        self.runs.iter_mut().for_each(|run| run.fill(W::narrow_pair([NO_TABLE, 0])));
    }

    /// A large group shares its look-ups with threads that have no table to build.
    fn look_up(&mut self, table: &Lookup<'_>) -> Result<()> {
        if self.rows() <= ROWS_PER_TASK {
            return table.look_up(&mut self.runs);
        }
        let tasks = self.runs.par_iter_mut().flat_map(|run| run.par_chunks_mut(ROWS_PER_TASK));
        tasks.try_for_each(|rows| table.look_up(&mut [rows]))
    }
}

/// Takes sorted runs apart, source by source, in ascending order.
struct Groups<'a, W> {
    /// What is left of each run.
    runs: Vec<&'a mut [Pair<W>]>,
}

impl<'a, W: Word> Groups<'a, W> {
    fn new(mut slots: &'a mut [Pair<W>], lengths: &[usize]) -> Self {
        let runs = lengths.iter().map(|&length| take_front(&mut slots, length)).collect();
        Self { runs }
    }
}

impl<'a, W: Word> Iterator for Groups<'a, W> {
    type Item = Group<'a, W>;

    fn next(&mut self) -> Option<Group<'a, W>> {
        self.runs.retain(|run| !run.is_empty());
        let source = self.runs.iter().map(|run| run[0][0]).min()?;
        let mut runs = vec![];
        for run in self.runs.iter_mut().filter(|run| run[0][0] == source) {
            // Doubling the bound first keeps the binary search within memory that is about to be used.
            let mut bound = 1;
            while bound < run.len() && run[bound][0] == source {
                bound *= 2;
            }
            let rows = run[..bound.min(run.len())].partition_point(|slot| slot[0] == source);
            runs.push(take_front(run, rows));
        }
        Some(Group { source: source.into(), runs })
    }
}

impl Grouped {
    /// Step 4: copies out the answers of the rows from `first_row` on, in input order.
    pub fn gather<W: Word>(&self, first_row: usize, answers: &mut [Pair<W>]) {
        let slot_of_row = &self.slot_of_row[first_row..][..answers.len()];
        with_slots!(&self.slots, slots => {
            let slots = &slots[..];
            for (answer, &slot) in answers.iter_mut().zip(slot_of_row) {
                *answer = Answer::from_pair(slots[slot as usize]).to_pair();
            }
        });
    }
}
