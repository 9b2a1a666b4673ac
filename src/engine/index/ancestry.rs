//! Finds a cell's labels, and the number of ancestors that two cells share.
//!
//! In depth-first order, that number is the least depth after the one place, up to and including the
//! other. Each cell knows the least depths to the two ends of its *group* of places, and a sparse
//! table covers the groups between.

use std::ops::Range;

/// The places of one group.
const GROUP_PLACES: usize = 64;

/// The places of one *block*, which is what a thread labels at a time, and what a checksum covers.
const BLOCK_PLACES: usize = 1024;

/// What a query needs to know of one of its ends. It fits a quarter of a cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub struct Node {
    /// How many entries the labels of all the places before it have.
    pub first_entry: u32,
    pub place: u32,
    pub depth: u16,
    /// The least depth from the start of its group to itself.
    least_before: u16,
    /// The least depth from the next place to the end of its group.
    least_after: u16,
}

impl Node {
    pub fn block(&self) -> usize {
        self.place as usize / BLOCK_PLACES
    }
}

#[derive(Debug)]
pub struct Ancestry {
    /// One for each cell.
    pub nodes: Vec<Node>,
    /// The depth at each place.
    pub depths: Vec<u16>,
    /// At level i, the least depth in the 2^i groups from each one on.
    least_in_groups: Vec<Vec<u16>>,
    /// The first entry of each block, and last the number of entries.
    block_starts: Vec<u32>,
}

impl Ancestry {
    /// Its memory for each cell, with what it needs while it is made.
    pub const BYTES_PER_CELL: u64 = 2 * size_of::<Node>() as u64 + 4;

    /// From the place of each cell and the depth at each place. `None` unless those describe trees in
    /// depth-first order, whose labels have fewer than 2^32 entries.
    pub fn new(places: &[u32], depths: Vec<u16>) -> Option<Self> {
        let (mut at_place, mut block_starts) = (Vec::with_capacity(depths.len()), vec![]);
        let (mut entries, mut deepest_allowed) = (0u32, 0);
        for (place, &depth) in depths.iter().enumerate() {
            if place % BLOCK_PLACES == 0 {
                block_starts.push(entries);
            }
            let node = Node { first_entry: entries, place: place as u32, depth, ..Node::default() };
            at_place.push(Some(node).filter(|_| depth <= deepest_allowed)?);
            deepest_allowed = depth.checked_add(1)?;
            entries = entries.checked_add(deepest_allowed.into())?;
        }
        block_starts.push(entries);

        let mut least_in_group = vec![];
        for group in at_place.chunks_mut(GROUP_PLACES) {
            let (mut before, mut after) = (u16::MAX, u16::MAX);
            for node in group.iter_mut() {
                before = before.min(node.depth);
                node.least_before = before;
            }
            for node in group.iter_mut().rev() {
                node.least_after = after;
                after = after.min(node.depth);
            }
            least_in_group.push(before);
        }
        let nodes = places.iter().map(|&place| at_place.get(place as usize).copied());
        let nodes = nodes.collect::<Option<_>>()?;
        Some(Self { nodes, depths, least_in_groups: sparse_table(least_in_group), block_starts })
    }

    /// How many ancestors two cells share. A cell counts as its own ancestor.
    #[inline(always)]
    pub fn shared(&self, a: &Node, b: &Node) -> usize {
        let (first, last) = std::hint::select_unpredictable(a.place < b.place, (a, b), (b, a));
        let (start, end) = (first.place as usize, last.place as usize);
        let (next_group, last_group) = (start / GROUP_PLACES + 1, end / GROUP_PLACES);
        if last_group < next_group {
            let between = self.depths[start + 1..end + 1].iter().copied().min();
            return between.unwrap_or(first.depth + 1).into();
        }
        let mut least = first.least_after.min(last.least_before);
        if let Some(level) = (last_group - next_group).checked_ilog2() {
            let row = &self.least_in_groups[level as usize];
            least = least.min(row[next_group]).min(row[last_group - (1 << level)]);
        }
        least.into()
    }

    /// The entries of all the labels: one for each ancestor of each cell.
    pub fn entries(&self) -> u32 {
        self.block_starts[self.blocks()]
    }

    pub fn blocks(&self) -> usize {
        self.block_starts.len() - 1
    }

    /// The number of blocks on a board of `cells` cells.
    pub fn blocks_for(cells: usize) -> usize {
        cells.div_ceil(BLOCK_PLACES)
    }

    pub fn block_places(&self, block: usize) -> Range<usize> {
        block * BLOCK_PLACES..self.depths.len().min((block + 1) * BLOCK_PLACES)
    }

    pub fn block_entries(&self, block: usize) -> Range<u32> {
        self.block_starts[block]..self.block_starts[block + 1]
    }
}

fn sparse_table(values: Vec<u16>) -> Vec<Vec<u16>> {
    let mut levels = vec![values];
    loop {
        let (last, half) = (&levels[levels.len() - 1], 1 << (levels.len() - 1));
        if last.len() <= half {
            return levels;
        }
        let next = last.iter().zip(&last[half..]).map(|(&a, &b)| a.min(b)).collect();
        levels.push(next);
    }
}
