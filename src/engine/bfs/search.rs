//! Fills a table by searching outwards from one cell, under any rule.
//!
//! Cells are reached in order of cost and listed in one flat queue, so a cell's cost is final the
//! moment it is first written; later arrivals at that cost only add ways. A backward search is the
//! same code with every move undone.

use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

use super::neighbours::{ClassicMoves, FewMoves, Graph, MoveSet, Neighbours, Scattered};
use super::walkers::Walkers;
use crate::error::Result;
use crate::game::{Answer, Board, Cell, Counting, Direction, Packing, Rule, TypedTable};
use crate::simd::Simd;

/// Once a level ends beyond this index of the queue, breadth-first search moves the unvisited cells
/// to the start. The queue then stays small, and leaves the cache to the table.
const QUEUE_COMPACTION_CELLS: usize = 2048;

/// A level is sorted if it has more than one in this many of the board's cells.
const CELLS_PER_SORTED_CELL: usize = 128;

/// A table is cleared cell by cell if fewer than one in this many of its cells were reached.
const CELLS_PER_CLEARED_CELL: usize = 16;

/// The ways of some cell did not fit, so the search stopped and must be run again in wider cells.
/// The widest cells never give this error: they store "2^63 or more".
#[derive(Debug)]
pub struct WaysOverflow;

/// How a search ended: with so many cells in its queue, or with an overflow.
type Searched = Result<usize, WaysOverflow>;

/// A rule prepared for searching, with the queues that its searches reuse.
#[derive(Debug)]
pub struct TableSearch {
    board: Board,
    counting: Counting,
    simd: Simd,
    order: Order,
    queue: Vec<u32>,
    /// How many cells the last search reached, if the queue still lists them all.
    last_reached: Option<usize>,
}

/// The algorithm by which cells are visited in order of cost.
#[derive(Debug)]
enum Order {
    Classic(MoveSet),
    BreadthFirst(MoveSet),
    ByCost(CostOrder),
}

impl TableSearch {
    /// The board must have fewer than 2^32 cells.
    pub fn new(graph: &Graph, direction: Direction) -> Result<Self> {
        let (setup, rule) = (&graph.setup, &graph.setup.rule);
        let (mut sets, is_forward) = (graph.move_sets(direction)?, direction == Direction::Forward);
        let order = if setup.shape.is_classic() && is_forward {
            Order::Classic(sets.remove(0))
        } else if rule.allows_breadth_first() {
            Order::BreadthFirst(sets.remove(0))
        } else {
            Order::ByCost(CostOrder::new(sets, rule.free_moves_go_down() == is_forward))
        };
        let (board, queue) = (rule.board().clone(), vec![0; rule.board().cells() as usize + 1]);
        Ok(Self {
            board,
            counting: setup.counting,
            simd: setup.simd,
            order,
            queue,
            last_reached: None,
        })
    }

    /// The most memory that a search takes for each cell, beside the table and one bit for sorting.
    pub fn bytes_per_cell(rule: &Rule) -> u64 {
        if rule.has_free_moves() { 8 } else { 4 }
    }

    /// Overwrites `table` with the answers from `source`. `is_reused` is whether it holds those of
    /// the last search.
    pub fn fill<C: Cell>(
        &mut self,
        table: &mut TypedTable<C>,
        source: u64,
        is_reused: bool,
    ) -> Result<(), WaysOverflow> {
        let cells = table.cells_mut();
        match self.last_reached.take() {
            Some(reached) if is_reused && reached < cells.len() / CELLS_PER_CLEARED_CELL => {
                for &cell in &self.queue[..reached] {
                    cells[cell as usize] = C::UNREACHED;
                }
            }
            _ => cells.fill(C::UNREACHED),
        }
        if !self.board.is_open(source) {
            return Ok(());
        }
        // Avoided cells are marked as reached at cost 0, so the search needs no test to keep off
        // them.
        self.fill_avoided(table, C::of(0));
        let source = (source - self.board.min()) as usize;
        let traversal = Traversal::start(table, &mut self.queue, source, self.counting);
        let outcome = self.order.search(traversal, self.simd);
        self.fill_avoided(table, C::UNREACHED);
        // Compacting the queue drops the source first.
        self.last_reached = Some(outcome?).filter(|_| self.queue[0] as usize == source);
        Ok(())
    }

    fn fill_avoided<C: Cell>(&self, table: &mut TypedTable<C>, value: C) {
        let cell = |position: &u64| (position - self.board.min()) as usize;
        for range in self.board.avoided().ranges() {
            table.cells_mut()[cell(range.start())..=cell(range.end())].fill(value);
        }
    }
}

impl Order {
    fn search<C: Cell>(&mut self, traversal: Traversal<'_, C>, simd: Simd) -> Searched {
        let moves = match self {
            Self::Classic(moves) => return traversal.breadth_first(ClassicMoves, moves, simd),
            Self::ByCost(order) => return order.search(traversal),
            Self::BreadthFirst(moves) => &*moves,
        };
        // These common forms have unrolled loops. The four numbers of each count its offsets, its
        // multipliers, its divisors and its moves that are looked up.
        macro_rules! try_few_moves {
            ($(<$($count:literal),*>)*) => {$(
                if let Some(few) = FewMoves::<$($count),*>::new(moves) {
                    return traversal.breadth_first(few, moves, simd);
                }
            )*};
        }
        try_few_moves!(<1, 1, 0, 0> <2, 1, 0, 0> <2, 2, 0, 0> <3, 1, 0, 0> <4, 1, 0, 0>);
        try_few_moves!(<2, 1, 1, 0> <2, 2, 2, 0> <2, 1, 0, 1> <2, 1, 0, 2> <2, 0, 0, 1>);
        try_few_moves!(<0, 0, 0, 2> <0, 0, 0, 3> <0, 0, 0, 4>);
        match Scattered::new(moves) {
            Some(scattered) => traversal.breadth_first(scattered, moves, simd),
            None => traversal.breadth_first(moves, moves, simd),
        }
    }
}

/// The state of one running search.
struct Traversal<'a, C> {
    cells: &'a mut [C],
    packing: Packing<C>,
    /// Only the widest cells reduce their ways by a modulus. Narrower ones count exactly, or
    /// overflow.
    counting: Counting,
    /// The cells reached so far are `queue[..reached]`, cheapest first.
    queue: &'a mut [u32],
    reached: usize,
    has_overflowed: bool,
    /// Collects the overflows of [`Self::arrive_branchless`]: any bit above the ways means that a
    /// count did not fit.
    carries: C,
}

impl<'a, C: Cell> Traversal<'a, C> {
    #[inline(always)]
    fn start(
        table: &'a mut TypedTable<C>,
        queue: &'a mut [u32],
        source: usize,
        counting: Counting,
    ) -> Self {
        let (packing, cells) = (table.packing, table.cells_mut());
        cells[source] = packing.pack(0, 1);
        queue[0] = source as u32;
        Self {
            cells,
            packing,
            counting,
            queue,
            reached: 1,
            has_overflowed: false,
            carries: C::of(0),
        }
    }

    /// Relaxes one edge: records routes that end at `position`, if it is on the board and has no
    /// cheaper ones. `steps` and `ways` come as the two halves of a cell, so that comparing the
    /// steps need not wait for the ways to load.
    #[inline(always)]
    fn arrive(&mut self, position: usize, steps: C, ways: C) {
        let Some(cell) = self.cells.get_mut(position) else { return };
        if self.packing.is_cheaper(*cell, steps) {
            return;
        }
        let arrival = steps | ways;
        if self.packing.is_unreached(*cell) {
            *cell = arrival;
            self.queue[self.reached] = position as u32;
            self.reached += 1;
        } else if C::IS_WIDEST && self.counting != Counting::Exact {
            let ways = self.counting.add(self.packing.ways(*cell), self.packing.ways(arrival));
            *cell = self.packing.pack(self.packing.steps(arrival), ways);
        } else if let Some(both) = self.packing.add_ways(*cell, arrival) {
            *cell = both;
        } else {
            *cell = arrival | self.packing.ways_mask();
            self.has_overflowed = true;
        }
    }

    /// [`Self::arrive`] without a branch, for a position on the board. It does more work, but is
    /// faster under formulas, whose scattered neighbours defeat the branch predictor.
    #[inline(always)]
    fn arrive_branchless(&mut self, position: usize, arrival: C) {
        let (cell, mask) = (self.cells[position], self.packing.ways_mask());
        let cheaper = cell.min(arrival);
        let merged = select_unpredictable(cell ^ arrival <= mask, arrival + (cell & mask), cheaper);
        // Ways that do not fit have carried into the steps.
        self.carries = self.carries | (merged ^ cheaper);
        self.cells[position] = merged;
        self.queue[self.reached] = position as u32;
        self.reached += usize::from(cell == C::UNREACHED);
    }

    #[inline(always)]
    fn check_ways_fit(&self) -> Result<(), WaysOverflow> {
        let has_overflowed = self.has_overflowed || self.carries > self.packing.ways_mask();
        if has_overflowed && !C::IS_WIDEST { Err(WaysOverflow) } else { Ok(()) }
    }

    /// `neighbours` are `moves` in the form that runs fastest.
    #[inline(never)]
    fn breadth_first<M: Neighbours>(self, neighbours: M, moves: &MoveSet, simd: Simd) -> Searched {
        // Nothing points to this local copy, so the compiler can keep it in registers.
        let (mut traversal, packing) = (Traversal { ..self }, self.packing);
        let one_move = packing.pack(moves.cost, 0);
        loop {
            let mut steps = traversal.cells[traversal.queue[0] as usize] & !packing.ways_mask();
            let mut next = 0;
            // Each iteration visits one level, until it is time to compact the queue.
            while next < traversal.reached.min(QUEUE_COMPACTION_CELLS) {
                steps = steps + one_move;
                let level_end = traversal.reached;
                for index in next..level_end {
                    let position = traversal.queue[index] as usize;
                    let ways = traversal.cells[position] & packing.ways_mask();
                    neighbours.each(
                        position,
                        #[inline(always)]
                        |neighbour| {
                            if M::IS_SCATTERED && !C::IS_WIDEST {
                                traversal.arrive_branchless(neighbour, steps | ways);
                            } else {
                                traversal.arrive(neighbour, steps, ways);
                            }
                        },
                    );
                }
                next = level_end;
            }
            traversal.check_ways_fit()?;
            if next == traversal.reached {
                return Ok(next);
            }
            traversal.queue.copy_within(next..traversal.reached, 0);
            traversal.reached -= next;
            let queue = &mut traversal.queue[..traversal.reached];
            if queue.len() > traversal.cells.len() / CELLS_PER_SORTED_CELL && !M::IS_SCATTERED {
                sort_level(queue, traversal.cells.len());
            }
            Walkers { cells: traversal.cells, packing, moves, queue }.run_ahead(simd);
        }
    }
}

/// Sorts a wide `level` of a board of so many `cells`, through a bitmap. Adjacent cells mostly have
/// the same moves open, so the search then reads memory in streams and mispredicts fewer branches.
fn sort_level(level: &mut [u32], cells: usize) {
    let mut bitmap = vec![0u64; cells.div_ceil(64)];
    for &cell in &*level {
        bitmap[cell as usize / 64] |= 1 << (cell % 64);
    }
    let mut sorted = 0;
    for (index, mut bits) in bitmap.into_iter().enumerate() {
        while bits != 0 {
            level[sorted] = index as u32 * 64 + bits.trailing_zeros();
            sorted += 1;
            bits &= bits - 1;
        }
    }
}

/// Dijkstra's search without a priority queue.
///
/// The queue is sorted by cost. So the moves of one cost, applied along the queue by a cursor,
/// produce their arrivals in order of cost. Merging the arrivals of all the cursors gives every
/// arrival in order.
#[derive(Debug)]
struct CostOrder {
    /// For each positive cost: its moves, and the index in the queue of the next cell to apply them
    /// to.
    paid: Vec<(MoveSet, usize)>,
    free: Option<FreeMoves>,
}

impl CostOrder {
    fn new(sets: Vec<MoveSet>, free_moves_go_down: bool) -> Self {
        let mut order = Self { paid: vec![], free: None };
        for moves in sets {
            if moves.cost == 0 {
                let flip = if free_moves_go_down { 0 } else { u32::MAX };
                order.free = Some(FreeMoves { moves, flip, heap: BinaryHeap::new() });
            } else {
                order.paid.push((moves, 0));
            }
        }
        order
    }

    #[inline(never)]
    fn search<C: Cell>(&mut self, traversal: Traversal<'_, C>) -> Searched {
        let (packing, traversal) = (traversal.packing, &mut Traversal { ..traversal });
        let cheapest = self.paid.first().map_or(1, |(moves, _)| moves.cost);
        self.paid.iter_mut().for_each(|(_, cursor)| *cursor = 0);
        let (mut level, mut level_start) = (0, 0);
        loop {
            if let Some(free) = &mut self.free {
                free.spread(traversal, level_start);
            }
            traversal.check_ways_fit()?;
            level_start = traversal.reached;
            let mut next_level = u64::MAX;
            for (moves, cursor) in &mut self.paid {
                while *cursor < traversal.reached {
                    let position = traversal.queue[*cursor] as usize;
                    let cell = traversal.cells[position];
                    let cost = Answer::add_costs(packing.steps(cell), moves.cost);
                    if cost > level {
                        next_level = next_level.min(cost);
                        break;
                    }
                    let (steps, ways) = (packing.pack(cost, 0), cell & packing.ways_mask());
                    (&*moves).each(
                        position,
                        #[inline(always)]
                        |neighbour| traversal.arrive(neighbour, steps, ways),
                    );
                    *cursor += 1;
                }
            }
            // A cursor that reached the end of the queue has not seen the cells added since.
            if traversal.reached > level_start {
                next_level = next_level.min(Answer::add_costs(level, cheapest));
            }
            if next_level == u64::MAX {
                traversal.check_ways_fit()?;
                return Ok(traversal.reached);
            }
            level = next_level;
        }
    }
}

/// Free moves join cells of equal cost. They all go in one direction, so they form no cycle. Taking
/// the cells of one cost in that direction completes each cell's ways before they are passed on.
#[derive(Debug)]
struct FreeMoves {
    moves: MoveSet,
    /// XOR with this turns a position into its key in the max-heap, so that cells come out in the
    /// direction of the free moves.
    flip: u32,
    heap: BinaryHeap<u32>,
}

impl FreeMoves {
    /// Follows free moves from the queue's cells from `first_new` on, which have one cost. The
    /// moves all go one way, so taking the cells in that direction completes the ways of each
    /// before they are passed on.
    #[inline(always)]
    fn spread<C: Cell>(&mut self, traversal: &mut Traversal<'_, C>, mut first_new: usize) {
        loop {
            for &position in &traversal.queue[first_new..traversal.reached] {
                self.heap.push(position ^ self.flip);
            }
            first_new = traversal.reached;
            let Some(key) = self.heap.pop() else { return };
            let position = (key ^ self.flip) as usize;
            let (cell, mask) = (traversal.cells[position], traversal.packing.ways_mask());
            let (steps, ways) = (cell & !mask, cell & mask);
            (&self.moves).each(
                position,
                #[inline(always)]
                |neighbour| traversal.arrive(neighbour, steps, ways),
            );
        }
    }
}
