//! Breadth-first search from up to 32 sources at once.
//!
//! Where a few moves lead anywhere, searches from different sources reach most cells at nearly the
//! same time, so they can share one pass over the board (Then and others, "The More the Merrier",
//! VLDB 2014). Each source has a [lane](crate::engine::lane), and a set of lanes is a bit mask.
//!
//! A cell is visited once for each distinct distance at which the sources reach it. That is 1 to 8
//! times for neighbouring sources and about 10 for scattered ones, in place of 32.
//!
//! A level takes three loops, none of which has a branch that is hard to predict:
//!
//! 1. List the cells that some lanes have just reached. They are found in ascending order, so
//!    memory is read in streams.
//! 2. List the edges out of those that take some of those lanes to a cell that is new to them. This
//!    reads only masks, and rules out most edges.
//! 3. Along each such edge, add the ways of those lanes, in vectors.
//!
//! A lane whose moves or ways outgrow it is given up, and its source is left to the single search.

use crate::buffer::{Buffer, BufferPool};
use crate::engine::adjacency::Adjacency;
use crate::engine::lane::{LANES, Lanes, MAX_MOVES, WAYS_BITS, WAYS_MASK};
use crate::simd::prefetch;
use crate::tuning::Thresholds;

/// A set of lanes, as one bit for each.
pub type LaneMask = u32;

/// The edges of this many cells are listed before their ways are added, so the list stays in the cache.
const VISITS_PER_BLOCK: usize = 512;

/// The lanes of an edge are asked for this many edges before they are used.
const PREFETCHED_EDGES: usize = 16;

/// Which lanes have reached a cell.
#[derive(Clone, Copy, Default)]
struct Marks {
    /// At this level or an earlier one.
    seen: LaneMask,
    /// At the next level.
    arriving: LaneMask,
}

/// A cell of the frontier, with the lanes that have just reached it.
#[derive(Clone, Copy)]
struct Visit {
    cell: u32,
    lanes: LaneMask,
}

/// An edge that lies on shortest routes in these `lanes`.
#[derive(Clone, Copy, Default)]
struct Edge {
    from: u32,
    to: u32,
    lanes: LaneMask,
}

#[derive(Default)]
pub struct Outcome {
    pub given_up: LaneMask,
    /// The cells of all the frontiers together.
    pub visits: u64,
    /// Summed over the lanes.
    pub cells_reached: u64,
}

/// The memory of a search, which ends up holding its tables.
pub struct LaneSearch {
    pub cells: Buffer<Lanes>,
    marks: Vec<Marks>,
    /// One bit for each cell at which some lane is arriving.
    arrivals: Vec<u64>,
    frontier: Vec<Visit>,
    edges: Vec<Edge>,
}

impl LaneSearch {
    pub const BYTES_PER_CELL: u64 =
        (size_of::<Lanes>() + size_of::<Marks>() + size_of::<Visit>() + 1) as u64;

    /// `None` if the system refuses the memory.
    pub fn new(cells: usize) -> Option<Self> {
        Some(Self {
            cells: BufferPool::default().take(cells).ok()?,
            marks: vec![Marks::default(); cells],
            arrivals: vec![0; cells.div_ceil(64)],
            frontier: Vec::with_capacity(cells),
            edges: vec![],
        })
    }

    pub fn clear(&mut self) {
        self.cells.fill([0; LANES]);
        self.marks.fill(Marks::default());
    }

    /// Makes `cell` the source of `lane`.
    pub fn start(&mut self, cell: usize, lane: usize) {
        self.cells[cell][lane] = 1;
        self.marks[cell].arriving |= 1 << lane;
        self.arrivals[cell / 64] |= 1 << (cell % 64);
    }

    #[inline(always)]
    pub fn search(&mut self, adjacency: &Adjacency, thresholds: Thresholds) -> Outcome {
        let max_moves = thresholds.max_lane_moves.min(MAX_MOVES - 1);
        // Two counts below the top bit cannot carry into the moves when they are added.
        let too_many_ways = WAYS_MASK & u32::MAX << thresholds.lane_ways_bits;
        assert!(too_many_ways != 0, "the top bit of the ways is spare");

        let mut outcome = Outcome::default();
        for moves in 0.. {
            let active = self.list_frontier(&mut outcome);
            if moves > max_moves {
                outcome.given_up |= active;
            }
            if active & !outcome.given_up == 0 {
                break;
            }
            let all_sums = self.expand(adjacency, moves + 1);
            for (lane, sums) in all_sums.into_iter().enumerate() {
                outcome.given_up |= LaneMask::from(sums & too_many_ways != 0) << lane;
            }
        }
        outcome
    }

    /// Loop 1: turns the arrivals into the frontier, and returns the lanes that are in it.
    #[inline(always)]
    fn list_frontier(&mut self, outcome: &mut Outcome) -> LaneMask {
        let (mut active, mut cells_reached) = (0, 0);
        let (marks, mut frontier) = (&mut self.marks[..], std::mem::take(&mut self.frontier));
        frontier.clear();
        for (index, word) in self.arrivals.iter_mut().enumerate() {
            let mut bits = std::mem::take(word);
            while bits != 0 {
                let cell = index * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let marks = &mut marks[cell];
                let lanes = std::mem::take(&mut marks.arriving);
                marks.seen |= lanes;
                frontier.push(Visit { cell: cell as u32, lanes });
                active |= lanes;
                cells_reached += u64::from(lanes.count_ones());
            }
        }
        outcome.visits += frontier.len() as u64;
        self.frontier = frontier;
        outcome.cells_reached += cells_reached;
        active
    }

    /// Loops 2 and 3: makes one move from every cell of the frontier, which makes `moves` in all.
    /// Returns the bitwise OR of all the values that it wrote in each lane.
    #[inline(always)]
    fn expand(&mut self, adjacency: &Adjacency, moves: u32) -> Lanes {
        let Self { cells, marks, arrivals, frontier, edges } = self;
        let mut level = Level { cells, marks, arrivals, moves, all_sums: [0; LANES] };
        for visits in frontier.chunks(VISITS_PER_BLOCK) {
            // With a constant number of moves, the loop over them unrolls.
            let listed = match adjacency {
                Adjacency::Successors { moves: 4, slots } => {
                    level.list(visits, edges, rows::<4>(slots))
                }
                Adjacency::Successors { moves: 5, slots } => {
                    level.list(visits, edges, rows::<5>(slots))
                }
                Adjacency::Successors { moves: 6, slots } => {
                    level.list(visits, edges, rows::<6>(slots))
                }
                _ => level.list(visits, edges, |cell| adjacency.of(cell)),
            };
            level.follow(&edges[..listed]);
        }
        level.all_sums
    }
}

/// The successors of any cell, if each has `MOVES`.
#[inline(always)]
fn rows<'a, const MOVES: usize>(slots: &'a [u32]) -> impl Fn(usize) -> &'a [u32] {
    |cell| &slots.as_chunks::<MOVES>().0[cell]
}

/// The level that is being reached.
struct Level<'a> {
    cells: &'a mut [Lanes],
    marks: &'a mut [Marks],
    arrivals: &'a mut [u64],
    moves: u32,
    all_sums: Lanes,
}

impl Level<'_> {
    /// Loop 2: puts the useful edges out of `visits` at the start of `edges`, and returns their number.
    #[inline(always)]
    fn list<'n>(
        &self,
        visits: &[Visit],
        edges: &mut Vec<Edge>,
        neighbours: impl Fn(usize) -> &'n [u32],
    ) -> usize {
        let (marks, mut listed) = (&*self.marks, 0);
        for &Visit { cell: from, lanes } in visits {
            let neighbours = neighbours(from as usize);
            if edges.len() < listed + neighbours.len() {
                edges.resize(listed + neighbours.len(), Edge::default());
            }
            let room = &mut edges[listed..][..neighbours.len()];
            let mut kept = 0;
            for &to in neighbours {
                let lanes = lanes & !marks[to as usize].seen;
                room[kept] = Edge { from, to, lanes };
                kept += usize::from(lanes != 0);
            }
            listed += kept;
        }
        listed
    }

    /// Loop 3.
    #[inline(always)]
    fn follow(&mut self, edges: &[Edge]) {
        let (mut all_sums, moves) = (self.all_sums, self.moves << WAYS_BITS);
        for (index, &Edge { from, to, lanes }) in edges.iter().enumerate() {
            if let Some(ahead) = edges.get(index + PREFETCHED_EDGES) {
                self.prefetch(ahead.from);
                self.prefetch(ahead.to);
            }
            let to = to as usize;
            self.marks[to].arriving |= lanes;
            self.arrivals[to / 64] |= 1 << (to % 64);

            // Masks take the place of a branch, for which the compiler would use slow masked stores.
            let (before, after) = (self.cells[from as usize], &mut self.cells[to]);
            for lane in 0..LANES {
                let mask = if lanes & 1 << lane == 0 { 0 } else { u32::MAX };
                let ways = before[lane] & WAYS_MASK & mask;
                after[lane] = (after[lane] | moves & mask).wrapping_add(ways);
                all_sums[lane] |= after[lane];
            }
        }
        self.all_sums = all_sums;
    }

    /// A cell takes two cache lines.
    #[inline(always)]
    fn prefetch(&self, cell: u32) {
        prefetch(self.cells.as_flattened(), cell as usize * LANES);
        prefetch(self.cells.as_flattened(), cell as usize * LANES + LANES / 2);
    }
}
