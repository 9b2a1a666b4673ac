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
use crate::game::{Answer, Board, Cell, Counting, Direction, Packed, Packing, Rule};

/// Breadth-first search moves its queue back to the start once a level ends beyond this many cells,
/// which leaves the cache to the table.
const QUEUE_STRIDE: usize = 2048;

/// The ways of some cell did not fit. In the widest cells that means "2^63 or more"; in narrower
/// ones the search stops early and must be run again.
#[derive(Debug)]
pub struct Saturated;

/// A rule prepared for searching, with the queues that its searches reuse.
#[derive(Debug)]
pub struct Search {
    board: Board,
    counting: Counting,
    order: Order,
    queue: Vec<u32>,
}

#[derive(Debug)]
enum Order {
    Classic(MoveSet),
    BreadthFirst(MoveSet),
    ByCost(CostOrder),
}

impl Search {
    /// The board must have fewer than 2^32 cells.
    pub fn new(graph: &Graph, direction: Direction) -> Result<Self> {
        let (setup, rule) = (&graph.setup, &graph.setup.rule);
        let (mut sets, is_forward) = (graph.move_sets(direction)?, direction == Direction::Forward);
        let order = if setup.shape.is_classic() && is_forward {
            Order::Classic(sets.remove(0))
        } else if rule.uniform_cost().is_some() && !rule.costs_may_overflow() {
            Order::BreadthFirst(sets.remove(0))
        } else {
            Order::ByCost(CostOrder::new(sets, rule.free_moves_go_down() == is_forward))
        };
        let (board, queue) = (rule.board().clone(), vec![0; rule.board().cells() as usize + 1]);
        Ok(Self { board, counting: setup.counting, order, queue })
    }

    /// The most memory that a search takes for each cell, beside the table.
    pub fn bytes_per_cell(rule: &Rule) -> u64 {
        if rule.has_free_moves() { 8 } else { 4 }
    }

    /// Overwrites `table` with the answers from `origin`.
    pub fn fill<C: Cell>(&mut self, table: &mut Packed<C>, origin: u64) -> Result<(), Saturated> {
        table.cells_mut().fill(C::UNREACHED);
        if !self.board.is_open(origin) {
            return Ok(());
        }
        // Avoided cells pose as reached for nothing, so the search needs no test to keep off them.
        self.fill_avoided(table, C::of(0));
        let origin = (origin - self.board.min()) as usize;
        let outcome =
            self.order.search(Front::start(table, &mut self.queue, origin, self.counting));
        self.fill_avoided(table, C::UNREACHED);
        outcome
    }

    fn fill_avoided<C: Cell>(&self, table: &mut Packed<C>, value: C) {
        let cell = |position: &u64| (position - self.board.min()) as usize;
        for range in self.board.avoided().ranges() {
            table.cells_mut()[cell(range.start())..=cell(range.end())].fill(value);
        }
    }
}

impl Order {
    fn search<C: Cell>(&mut self, front: Front<'_, C>) -> Result<(), Saturated> {
        let moves = match self {
            Self::Classic(moves) => return front.breadth_first(ClassicMoves, moves),
            Self::ByCost(order) => return order.search(front),
            Self::BreadthFirst(moves) => &*moves,
        };
        if let Some(scattered) = Scattered::new(moves) {
            return match (scattered.rows::<2>(), scattered.rows::<3>(), scattered.rows::<4>()) {
                (Some(rows), _, _) => front.breadth_first(rows, moves),
                (_, Some(rows), _) => front.breadth_first(rows, moves),
                (_, _, Some(rows)) => front.breadth_first(rows, moves),
                _ => front.breadth_first(scattered, moves),
            };
        }
        if moves.listed.is_some() || !moves.divisors.is_empty() {
            return front.breadth_first(moves, moves);
        }
        match (&moves.offsets[..], &moves.multipliers[..]) {
            (&[a], &[m]) => front.breadth_first(FewMoves([a], [m]), moves),
            (&[a, b], &[m]) => front.breadth_first(FewMoves([a, b], [m]), moves),
            (&[a, b], &[m, n]) => front.breadth_first(FewMoves([a, b], [m, n]), moves),
            (&[a, b, c], &[m]) => front.breadth_first(FewMoves([a, b, c], [m]), moves),
            (&[a, b, c, d], &[m]) => front.breadth_first(FewMoves([a, b, c, d], [m]), moves),
            _ => front.breadth_first(moves, moves),
        }
    }
}

/// A search under way.
struct Front<'a, C> {
    cells: &'a mut [C],
    packing: Packing<C>,
    /// Narrow cells count exactly or not at all. Only the widest reduce their counts.
    counting: Counting,
    /// The cells reached so far are `queue[..reached]`, cheapest first.
    queue: &'a mut [u32],
    reached: usize,
    saturated: bool,
    /// Has bits among the steps once [`Self::arrive_unpredictably`] has met ways that do not fit.
    carries: C,
}

impl<'a, C: Cell> Front<'a, C> {
    const IS_WIDEST: bool = size_of::<C>() == size_of::<u128>();

    #[inline(always)]
    fn start(
        table: &'a mut Packed<C>,
        queue: &'a mut [u32],
        origin: usize,
        counting: Counting,
    ) -> Self {
        let (packing, cells) = (table.packing, table.cells_mut());
        cells[origin] = packing.pack(0, 1);
        queue[0] = origin as u32;
        Self { cells, packing, counting, queue, reached: 1, saturated: false, carries: C::of(0) }
    }

    /// Records routes that end at `position`, if it is on the board and has no cheaper ones. Their
    /// `steps` and `ways` come as the two halves of a cell, so that the test need not wait for the ways.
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
        } else if Self::IS_WIDEST && self.counting != Counting::Exact {
            let ways = self.counting.add(self.packing.ways(*cell), self.packing.ways(arrival));
            *cell = self.packing.pack(self.packing.steps(arrival), ways);
        } else if let Some(both) = self.packing.tie(*cell, arrival) {
            *cell = both;
        } else {
            *cell = arrival | self.packing.ways_mask();
            self.saturated = true;
        }
    }

    /// [`Self::arrive`] without a branch, for a position on the board. It does more work, which pays
    /// where formulas scatter the neighbours beyond any predictor.
    #[inline(always)]
    fn arrive_unpredictably(&mut self, position: usize, arrival: C) {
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
    fn check_room(&self) -> Result<(), Saturated> {
        let saturated = self.saturated || self.carries > self.packing.ways_mask();
        if saturated && !Self::IS_WIDEST { Err(Saturated) } else { Ok(()) }
    }

    /// `neighbours` are `moves` in the form that runs fastest.
    #[inline(never)]
    fn breadth_first<M: Neighbours>(self, neighbours: M, moves: &MoveSet) -> Result<(), Saturated> {
        // A copy that nothing points to can live in registers.
        let (mut front, packing) = (Front { ..self }, self.packing);
        let one_move = packing.pack(moves.cost, 0);
        while front.reached > 0 {
            let mut steps = front.cells[front.queue[0] as usize] & !packing.ways_mask();
            let mut next = 0;
            // One level a turn, until it is time to move the queue back.
            while next < front.reached.min(QUEUE_STRIDE) {
                steps = steps + one_move;
                let level_end = front.reached;
                for index in next..level_end {
                    let position = front.queue[index] as usize;
                    let ways = front.cells[position] & packing.ways_mask();
                    neighbours.each(
                        position,
                        #[inline(always)]
                        |neighbour| match M::IS_SCATTERED && !Self::IS_WIDEST {
                            true => front.arrive_unpredictably(neighbour, steps | ways),
                            false => front.arrive(neighbour, steps, ways),
                        },
                    );
                }
                next = level_end;
            }
            front.check_room()?;
            front.queue.copy_within(next..front.reached, 0);
            front.reached -= next;
            let queue = &mut front.queue[..front.reached];
            Walkers { cells: front.cells, packing, moves, queue }.run_ahead();
        }
        Ok(())
    }
}

/// Search in order of cost without a priority queue. The queue is sorted by cost, so the moves of
/// one cost produce arrivals in order as their cursor walks along it; merging those streams gives
/// every arrival in order.
#[derive(Debug)]
struct CostOrder {
    /// The moves of each cost, with their cursor.
    paid: Vec<(MoveSet, usize)>,
    free: Option<FreeMoves>,
}

impl CostOrder {
    fn new(sets: Vec<MoveSet>, free_moves_go_down: bool) -> Self {
        let mut order = Self { paid: vec![], free: None };
        for moves in sets {
            if moves.cost == 0 {
                let flip = if free_moves_go_down { 0 } else { u32::MAX };
                order.free = Some(FreeMoves { moves, flip, waiting: BinaryHeap::new() });
            } else {
                order.paid.push((moves, 0));
            }
        }
        order
    }

    #[inline(never)]
    fn search<C: Cell>(&mut self, front: Front<'_, C>) -> Result<(), Saturated> {
        let (packing, front) = (front.packing, &mut Front { ..front });
        let cheapest = self.paid.first().map_or(1, |(moves, _)| moves.cost);
        self.paid.iter_mut().for_each(|(_, cursor)| *cursor = 0);
        let (mut level, mut level_start) = (0, 0);
        loop {
            if let Some(free) = &mut self.free {
                free.spread(front, level_start);
            }
            front.check_room()?;
            level_start = front.reached;
            let mut next_level = u64::MAX;
            for (moves, cursor) in &mut self.paid {
                while *cursor < front.reached {
                    let position = front.queue[*cursor] as usize;
                    let cell = front.cells[position];
                    let cost = Answer::add_costs(packing.steps(cell), moves.cost);
                    if cost > level {
                        next_level = next_level.min(cost);
                        break;
                    }
                    let (steps, ways) = (packing.pack(cost, 0), cell & packing.ways_mask());
                    (&*moves).each(
                        position,
                        #[inline(always)]
                        |neighbour| front.arrive(neighbour, steps, ways),
                    );
                    *cursor += 1;
                }
            }
            // Cursors that had run out have not seen the new cells.
            if front.reached > level_start {
                next_level = next_level.min(Answer::add_costs(level, cheapest));
            }
            if next_level == u64::MAX {
                return front.check_room();
            }
            level = next_level;
        }
    }
}

#[derive(Debug)]
struct FreeMoves {
    moves: MoveSet,
    /// Turns positions into keys of the max-heap such that upstream cells come out first.
    flip: u32,
    waiting: BinaryHeap<u32>,
}

impl FreeMoves {
    /// Follows free moves from the cells of the newest cost. They all go one direction, so a cell
    /// has all its ways once every cell upstream has been taken.
    #[inline(always)]
    fn spread<C: Cell>(&mut self, front: &mut Front<'_, C>, mut listed: usize) {
        loop {
            for &position in &front.queue[listed..front.reached] {
                self.waiting.push(position ^ self.flip);
            }
            listed = front.reached;
            let Some(key) = self.waiting.pop() else { return };
            let position = (key ^ self.flip) as usize;
            let (cell, mask) = (front.cells[position], front.packing.ways_mask());
            let (steps, ways) = (cell & !mask, cell & mask);
            (&self.moves).each(
                position,
                #[inline(always)]
                |neighbour| front.arrive(neighbour, steps, ways),
            );
        }
    }
}
