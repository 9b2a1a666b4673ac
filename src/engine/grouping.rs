//! Brings the queries that share a table together, and their answers back into input order.
//!
//! The batch is cut into one block for each thread, and each block is counting-sorted by itself, so
//! a group is one run of slots in every block. Answers overwrite their queries in those slots.

use rayon::prelude::*;

use super::Direction;
use super::census::PositionSet;
use crate::buffer::Buffer;
use crate::error::Result;
use crate::game::{Pair, Word};
use crate::simd::{Simd, prefetch};

/// Rows between asking for a slot and using it.
const LOOK_AHEAD: usize = 24;

/// A batch sorted by source or by target.
pub struct Grouping<W> {
    slots: Buffer<Pair<W>>,
    /// The slot of each row.
    places: Buffer<u32>,
    /// For each block, the slots that each group has in it.
    sizes: Vec<Vec<u32>>,
    block_rows: usize,
}

impl<W: Word> Grouping<W> {
    /// The memory for each row, its share of the group sizes included.
    pub const BYTES_PER_ROW: u64 = (size_of::<Pair<W>>() + size_of::<u32>() + 1) as u64;

    /// The most rows that one grouping can number.
    pub const MOST_ROWS: usize = 1 << 31;

    /// Sorts `queries`, whose ends in this direction are `origins`.
    pub fn new(
        queries: &[Pair<W>],
        origins: &PositionSet,
        direction: Direction,
        simd: Simd,
    ) -> Result<Self> {
        assert!(queries.len() <= Self::MOST_ROWS);
        let groups = origins.count() as usize;
        // Each block has a counter for every group: together at most a byte for each row.
        let blocks = (queries.len() / (4 * groups).max(1)).clamp(1, rayon::current_num_threads());
        let block_rows = queries.len().div_ceil(blocks).max(1);
        let mut slots = Buffer::zeroed(queries.len())?;
        let mut places = Buffer::zeroed(queries.len())?;
        let sizes = (queries.par_chunks(block_rows))
            .zip(slots.par_chunks_mut(block_rows))
            .zip(places.par_chunks_mut(block_rows))
            .enumerate()
            .map(|(block, ((queries, slots), places))| {
                let group = |query: &Pair<W>| origins.rank(query[direction.origin()].into());
                simd.run(
                    #[inline(always)]
                    || {
                        sort_block(
                            queries,
                            groups,
                            group,
                            slots,
                            places,
                            (block * block_rows) as u32,
                        )
                    },
                )
            })
            .collect();
        Ok(Self { slots, places, sizes, block_rows })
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
        for (answer, &place) in answers.iter_mut().zip(&self.places[first_row..]) {
            *answer = slots[place as usize];
        }
    }
}

/// Returns the size of each group.
#[inline(always)]
fn sort_block<W: Word>(
    queries: &[Pair<W>],
    groups: usize,
    group_of: impl Fn(&Pair<W>) -> u32,
    slots: &mut [Pair<W>],
    places: &mut [u32],
    first_slot: u32,
) -> Vec<u32> {
    let mut counters = vec![0u32; groups];
    for (query, place) in queries.iter().zip(&mut *places) {
        *place = group_of(query);
        counters[*place as usize] += 1;
    }
    let mut start = 0;
    for counter in &mut counters {
        start += std::mem::replace(counter, start);
    }
    for place in &mut *places {
        let cursor = &mut counters[*place as usize];
        *place = first_slot + *cursor;
        *cursor += 1;
    }
    for (row, &query) in queries.iter().enumerate() {
        // With many groups every store misses the cache, and stores wait for each other.
        prefetch(
            slots,
            places.get(row + LOOK_AHEAD).map_or(0, |place| place - first_slot) as usize,
        );
        slots[(places[row] - first_slot) as usize] = query;
    }
    // The cursors have ended up at the ends of their groups.
    for group in (1..groups).rev() {
        counters[group] -= counters[group - 1];
    }
    counters
}
