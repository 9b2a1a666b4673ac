//! Breadth-first search from up to 32 sources at once.
//!
//! Where a few moves lead anywhere, searches from different sources reach most cells at nearly the
//! same time, so they can share one pass over the board (Then and others, "The More the Merrier",
//! VLDB 2014). Each source has a [lane](crate::engine::lane), and a set of lanes is a bit mask.
//!
//! A cell is visited once for each distinct distance at which the sources reach it. That is 1 to 9
//! times for neighbouring sources and about 10 for scattered ones, in place of 32.
//!
//! A level takes two loops:
//!
//! 1. List the cells that some lanes have just reached. They are found in ascending order, so
//!    memory is read in streams.
//! 2. Follow the edges out of those. The masks rule out most edges, and along each of the others
//!    the ways of all its lanes are added at once, in vectors.
//!
//! The speed of memory limits the search, so a count has only 16 bits and saturates. The few that
//! do are [counted again](super::recount) afterwards.

use std::mem::take;

use crate::buffer::BufferPool;
use crate::engine::adjacency::Adjacency;
use crate::engine::lane::{LANES, LaneMask, LaneTables, LaneWays};
use crate::tuning::Thresholds;

/// Loop 1 takes cells in blocks of this many, in vectors, and skips a block that no lane arrives in.
const BLOCK_CELLS: usize = 32;

/// For each set of 8 lanes, all ones in those lanes and 0 in the others.
static WIDE_MASKS: [[u16; 8]; 256] = {
    let mut masks = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (lanes, lane) = (index / 8, index % 8);
        masks[lanes][lane] = if lanes >> lane & 1 == 0 { 0 } else { u16::MAX };
        index += 1;
    }
    masks
};

/// A cell of the frontier, with the lanes that have just reached it.
#[derive(Clone, Copy, Default)]
struct Visit {
    cell: u32,
    lanes: LaneMask,
}

#[derive(Default)]
pub struct Outcome {
    /// The lanes whose tables are incomplete. Their sources are left to the single search.
    pub given_up: LaneMask,
    pub has_large_ways: bool,
    /// The cells of all the frontiers together.
    pub visits: u64,
    /// Summed over the lanes.
    pub cells_reached: u64,
}

/// The memory of a search, which ends up holding its tables.
pub struct LaneSearch {
    pub tables: LaneTables,
    max_depth: u8,
    /// For each cell, the lanes that have reached it at this level or an earlier one.
    seen: Vec<LaneMask>,
    /// For each cell, the lanes that reach it at the next level.
    arriving: Vec<LaneMask>,
    /// For each block, whether any lane is arriving in it.
    has_arrivals: Vec<bool>,
    /// The frontier is `visits[..frontier_len]`.
    visits: Vec<Visit>,
    frontier_len: usize,
}

impl LaneSearch {
    /// Its masks are `seen`, `arriving`, one for each of the 8 bits of a depth, and the room of one
    /// while a lane is copied. One more byte covers the rest.
    pub const BYTES_PER_CELL: u64 =
        (size_of::<LaneWays>() + (2 + 8 + 1) * size_of::<LaneMask>() + size_of::<Visit>() + 1)
            as u64;

    /// `None` if the system refuses the memory for the ways, which is the largest part.
    pub fn new(cells: usize, thresholds: Thresholds) -> Option<Self> {
        let cells = cells.next_multiple_of(BLOCK_CELLS);
        let tables = LaneTables {
            ways: BufferPool::default().take(cells).ok()?,
            depth_bits: Vec::with_capacity(u8::BITS as usize * cells),
            min_large_ways: thresholds.min_large_ways,
            large_ways: Default::default(),
        };
        Some(Self {
            tables,
            max_depth: thresholds.max_lane_depth,
            seen: vec![0; cells],
            arriving: vec![0; cells],
            has_arrivals: vec![false; cells / BLOCK_CELLS],
            visits: vec![Visit::default(); cells],
            frontier_len: 0,
        })
    }

    /// Comes before every search, even the first. That would otherwise read each new page before
    /// writing it, which costs two page faults in place of one.
    pub fn clear(&mut self) {
        self.tables.ways.fill([0; LANES]);
        self.tables.depth_bits.clear();
        self.tables.large_ways = Default::default();
        self.seen.fill(0);
        self.arriving.fill(0);
    }

    /// Makes `cell` the source of `lane`.
    pub fn start(&mut self, cell: usize, lane: usize) {
        self.tables.ways[cell][lane] = 1;
        self.arriving[cell] |= 1 << lane;
        self.has_arrivals[cell / BLOCK_CELLS] = true;
    }

    #[inline(always)]
    pub fn search(&mut self, adjacency: &Adjacency) -> Outcome {
        let mut outcome = Outcome::default();
        for depth in 0..=self.max_depth {
            self.list_frontier(depth);
            let frontier = &self.visits[..self.frontier_len];
            if frontier.is_empty() {
                break;
            }
            outcome.visits += frontier.len() as u64;
            if depth == self.max_depth {
                outcome.given_up = frontier.iter().fold(0, |all, visit| all | visit.lanes);
            } else {
                outcome.has_large_ways |= self.expand(adjacency) >= self.tables.min_large_ways;
            }
        }
        outcome.cells_reached = self.seen.iter().map(|lanes| u64::from(lanes.count_ones())).sum();
        outcome
    }

    /// Loop 1: turns the arrivals into the frontier, and records their `depth`.
    #[inline(always)]
    fn list_frontier(&mut self, depth: u8) {
        let (depth_bits, cells) = (&mut self.tables.depth_bits, self.seen.len());
        if depth.is_power_of_two() {
            // The depth needs one more bit.
            depth_bits.resize(depth_bits.len() + cells, 0);
        }
        // The arrays in which an arrival sets its lanes.
        let mut records = vec![&mut self.seen[..]];
        for (bit, masks) in depth_bits.chunks_mut(cells).enumerate() {
            if depth >> bit & 1 == 1 {
                records.push(masks);
            }
        }

        let mut listed = 0;
        let blocks = self.arriving.as_chunks_mut::<BLOCK_CELLS>().0;
        for (index, (block, has_arrivals)) in
            blocks.iter_mut().zip(&mut self.has_arrivals).enumerate()
        {
            if !take(has_arrivals) {
                continue;
            }
            let (first_cell, arrivals) = (index * BLOCK_CELLS, take(block));
            for record in &mut records {
                for (mask, lanes) in record[first_cell..][..BLOCK_CELLS].iter_mut().zip(&arrivals) {
                    *mask |= lanes;
                }
            }
            let (room, mut kept) = (&mut self.visits[listed..][..BLOCK_CELLS], 0);
            for (offset, &lanes) in arrivals.iter().enumerate() {
                room[kept % BLOCK_CELLS] = Visit { cell: (first_cell + offset) as u32, lanes };
                kept += usize::from(lanes != 0);
            }
            listed += kept;
        }
        self.frontier_len = listed;
    }

    /// Loop 2: makes one move from every cell of the frontier. Returns the largest count at the
    /// cells that it reached.
    #[inline(always)]
    fn expand(&mut self, adjacency: &Adjacency) -> u16 {
        // With a constant number of moves, the loop over them unrolls. Each move then has a branch
        // of its own, which is easier to predict.
        match adjacency {
            Adjacency::Successors { moves: 4, slots } => self.expand_along(rows::<4>(slots)),
            Adjacency::Successors { moves: 5, slots } => self.expand_along(rows::<5>(slots)),
            Adjacency::Successors { moves: 6, slots } => self.expand_along(rows::<6>(slots)),
            _ => self.expand_along(|cell| adjacency.of(cell)),
        }
    }

    #[inline(always)]
    fn expand_along<'a>(&mut self, neighbours: impl Fn(usize) -> &'a [u32]) -> u16 {
        let ways = &mut self.tables.ways[..];
        // With one length, they share one bounds check.
        let (seen, arriving) = (&self.seen[..ways.len()], &mut self.arriving[..ways.len()]);
        let (has_arrivals, mut most_ways) = (&mut self.has_arrivals[..], [0; LANES]);
        for visit in &self.visits[..self.frontier_len] {
            for &to in neighbours(visit.cell as usize) {
                let to = to as usize;
                let lanes = visit.lanes & !seen[to];
                if lanes == 0 {
                    continue;
                }
                arriving[to] |= lanes;
                has_arrivals[to / BLOCK_CELLS] = true;

                let (before, after, masks) =
                    (ways[visit.cell as usize], &mut ways[to], widen(lanes));
                for lane in 0..LANES {
                    after[lane] = after[lane].saturating_add(before[lane] & masks[lane]);
                    most_ways[lane] = after[lane].max(most_ways[lane]);
                }
            }
        }
        most_ways.into_iter().fold(0, u16::max)
    }
}

/// The successors of any cell, if each has `MOVES`.
#[inline(always)]
fn rows<'a, const MOVES: usize>(slots: &'a [u32]) -> impl Fn(usize) -> &'a [u32] {
    |cell| &slots.as_chunks::<MOVES>().0[cell]
}

/// All ones in these `lanes`, and 0 in the others. A table is faster than what the compiler makes
/// of a test of each bit.
#[inline(always)]
fn widen(lanes: LaneMask) -> LaneWays {
    let mut masks = [[0; 8]; LANES / 8];
    for (mask, byte) in masks.iter_mut().zip(lanes.to_le_bytes()) {
        *mask = WIDE_MASKS[usize::from(byte)];
    }
    bytemuck::cast(masks)
}
