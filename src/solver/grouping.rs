//! Brings the queries that share a table together, and their answers back into input order.
//!
//! The batch is cut into one block for each thread, and each block is counting-sorted by itself, so
//! a group is one run of slots in every block. Answers overwrite their queries in those slots.

use rayon::prelude::*;

use super::Queries;
use super::census::PositionSet;
use crate::buffer::{Buffer, BufferPool};
use crate::error::Result;
use crate::game::{Direction, Pair, Word};
use crate::simd::{Simd, prefetch};

/// Rows between asking for a slot and using it.
const LOOK_AHEAD: usize = 24;

/// The most rows that one grouping can number.
pub const MAX_GROUPED_ROWS: usize = 1 << 31;

/// A batch sorted by source or by target.
pub struct Grouping<W> {
    /// The queries, block by block, with each block in ascending order of origin.
    pub slots: Buffer<Pair<W>>,
    /// The slot of each row.
    pub slot_of_row: Buffer<u32>,
    /// The slots in each block but the last.
    pub block_rows: usize,
    /// For each block, the slots that each group has in it.
    sizes: Vec<Vec<u32>>,
}

/// The memory that a grouping takes for each row, its share of the group sizes included.
pub const fn grouping_bytes_per_row<W>() -> u64 {
    (size_of::<Pair<W>>() + size_of::<u32>() + 1) as u64
}

impl<W: Word> Grouping<W> {
    /// Sorts `queries`, whose ends in this direction are among `origins`.
    pub fn new(
        queries: impl Queries,
        origins: &PositionSet,
        direction: Direction,
        simd: Simd,
        buffers: &BufferPool,
    ) -> Result<Self> {
        let (rows, groups) = (queries.count(), origins.count() as usize);
        assert!(rows <= MAX_GROUPED_ROWS);
        // Each block has a counter for every group: together at most a byte for each row.
        let blocks = (rows / (4 * groups).max(1)).clamp(1, rayon::current_num_threads());
        let block_rows = rows.div_ceil(blocks).max(1);
        let (mut slots, mut slot_of_row) = (buffers.take(rows)?, buffers.take(rows)?);
        let parts = slots.par_chunks_mut(block_rows).zip(slot_of_row.par_chunks_mut(block_rows));
        let sort = |(index, (slots, slot_of_row)): (usize, (&mut [Pair<W>], &mut [u32]))| {
            let first = index * block_rows;
            let queries = queries.slice(first..first + slots.len());
            simd.run(
                #[inline(always)]
                || {
                    find_groups(queries, origins, direction, slot_of_row);
                    sort_block(queries, groups, slots, slot_of_row, first as u32)
                },
            )
        };
        let sizes = parts.enumerate().map(sort).collect();
        Ok(Self { slots, slot_of_row, block_rows, sizes })
    }

    /// A grouping whose slots have been answered, so that its groups no longer matter.
    #[cfg(feature = "files")]
    pub fn from_slots(slots: Buffer<Pair<W>>, slot_of_row: Buffer<u32>) -> Self {
        Self { block_rows: slots.len(), slots, slot_of_row, sizes: vec![] }
    }

    /// The slots of each group, in ascending order of their origins.
    pub fn groups(&mut self) -> impl Iterator<Item = Vec<&mut [Pair<W>]>> + Send {
        let mut blocks: Vec<_> = self.slots.chunks_mut(self.block_rows).zip(&self.sizes).collect();
        (0..self.sizes.first().map_or(0, Vec::len)).map(move |group| {
            let runs =
                blocks.iter_mut().map(|(rest, sizes)| rest.split_off_mut(..sizes[group] as usize));
            runs.map(|run| run.expect("a block's sizes add up to its length")).collect()
        })
    }

    /// Copies out what the slots hold for the rows from `first_row` on.
    pub fn gather(&self, first_row: usize, answers: &mut [Pair<W>]) {
        let slots = &*self.slots;
        for (answer, &slot) in answers.iter_mut().zip(&self.slot_of_row[first_row..]) {
            *answer = slots[slot as usize];
        }
    }
}

#[inline(always)]
fn find_groups(
    queries: impl Queries,
    origins: &PositionSet,
    direction: Direction,
    group_of_row: &mut [u32],
) {
    let rows = queries.rows().map(|query| query[direction.origin()]).zip(group_of_row);
    match origins {
        PositionSet::Bitmap(bitmap) => {
            for (origin, group) in rows {
                *group = bitmap.rank(origin);
            }
        }
        PositionSet::Sorted(positions) => {
            for (origin, group) in rows {
                *group = positions.partition_point(|&position| position < origin) as u32;
            }
        }
    }
}

/// Turns each row's group into its slot, and fills the slots. Returns the size of each group.
#[inline(always)]
fn sort_block<W: Word>(
    queries: impl Queries,
    groups: usize,
    slots: &mut [Pair<W>],
    slot_of_row: &mut [u32],
    first_slot: u32,
) -> Vec<u32> {
    let mut counters = vec![0u32; groups];
    for &group in &*slot_of_row {
        counters[group as usize] += 1;
    }
    let mut start = 0;
    for counter in &mut counters {
        start += std::mem::replace(counter, start);
    }
    for group_then_slot in &mut *slot_of_row {
        let cursor = &mut counters[*group_then_slot as usize];
        *group_then_slot = first_slot + *cursor;
        *cursor += 1;
    }
    for (row, query) in queries.rows().enumerate() {
        // With many groups every store misses the cache, and stores wait for each other.
        let ahead = slot_of_row.get(row + LOOK_AHEAD).map_or(0, |slot| slot - first_slot);
        prefetch(slots, ahead as usize);
        slots[(slot_of_row[row] - first_slot) as usize] = W::narrow_pair(query);
    }
    // The cursors have ended up at the ends of their groups.
    for group in (1..groups).rev() {
        counters[group] -= counters[group - 1];
    }
    counters
}
