//! Fills a table by searching outwards from one cell, under any rule.
//!
//! Cells are reached in order of cost and listed in one flat queue, so a cell's cost is final the
//! moment it is first written; later arrivals at that cost only add ways. A backward search is the
//! same code under [`Rule::reversed`].

use std::collections::BinaryHeap;

use crate::game::{Answer, Cell, Move, Op, Packed, Packing, Rule};

/// Breadth-first search moves its queue back to the start after this many cells, which leaves the
/// cache to the table.
const QUEUE_STRIDE: usize = 2048;

/// The ways of some cell did not fit. In the widest cells that means "2^63 or more"; in narrower
/// ones the search stops early and must be run again.
#[derive(Debug)]
pub struct Saturated;

/// A rule prepared for searching, with the queues that its searches reuse.
pub struct Search {
    order: Order,
    queue: Vec<u32>,
}

enum Order {
    DefaultMoves,
    BreadthFirst(MoveSet),
    ByCost(CostOrder),
}

impl Search {
    /// The board must have fewer than 2^32 cells.
    pub fn new(rule: &Rule) -> Self {
        let order = if rule.has_default_moves() {
            Order::DefaultMoves
        } else if rule.uniform_cost().is_some() && !rule.costs_may_overflow() {
            Order::BreadthFirst(MoveSet::new(rule.moves(), rule.max()))
        } else {
            Order::ByCost(CostOrder::new(rule))
        };
        Self { order, queue: vec![0; rule.max() as usize + 1] }
    }

    /// The most memory that a search takes for each cell, beside the table.
    pub fn bytes_per_cell(rule: &Rule) -> u64 {
        if rule.has_free_moves() { 8 } else { 4 }
    }

    /// Overwrites `table` with the answers from `source`.
    pub fn fill<C: Cell>(&mut self, table: &mut Packed<C>, source: u64) -> Result<(), Saturated> {
        let front = Front::start(table, &mut self.queue, source as usize);
        match &mut self.order {
            Order::DefaultMoves => front.breadth_first(DefaultMoves, 1),
            // With the number of moves known, their loops unroll and their values stay in registers.
            Order::BreadthFirst(moves) => {
                match (&moves.offsets[..], &moves.multipliers[..], &moves.divisors[..]) {
                    (&[a], &[m], []) => front.breadth_first(FewMoves([a], [m]), moves.cost),
                    (&[a, b], &[m], []) => front.breadth_first(FewMoves([a, b], [m]), moves.cost),
                    (&[a, b], &[m, n], []) => {
                        front.breadth_first(FewMoves([a, b], [m, n]), moves.cost)
                    }
                    (&[a, b, c], &[m], []) => {
                        front.breadth_first(FewMoves([a, b, c], [m]), moves.cost)
                    }
                    (&[a, b, c, d], &[m], []) => {
                        front.breadth_first(FewMoves([a, b, c, d], [m]), moves.cost)
                    }
                    _ => front.breadth_first(&*moves, moves.cost),
                }
            }
            Order::ByCost(order) => order.search(front),
        }
    }
}

/// A search under way.
struct Front<'a, C> {
    cells: &'a mut [C],
    packing: Packing<C>,
    /// The cells reached so far are `queue[..reached]`, cheapest first.
    queue: &'a mut [u32],
    reached: usize,
    saturated: bool,
}

impl<'a, C: Cell> Front<'a, C> {
    #[inline(always)]
    fn start(table: &'a mut Packed<C>, queue: &'a mut [u32], source: usize) -> Self {
        let (packing, cells) = (table.packing, table.cells_mut());
        cells.fill(C::UNREACHED);
        cells[source] = packing.pack(0, 1);
        queue[0] = source as u32;
        Self { cells, packing, queue, reached: 1, saturated: false }
    }

    /// Records routes that end at `position`, if it is on the board and has no cheaper ones.
    #[inline(always)]
    fn arrive(&mut self, position: usize, arrival: C) {
        let Some(cell) = self.cells.get_mut(position) else { return };
        if self.packing.is_cheaper(*cell, arrival) {
            return;
        }
        if self.packing.is_unreached(*cell) {
            *cell = arrival;
            self.queue[self.reached] = position as u32;
            self.reached += 1;
        } else if let Some(both) = self.packing.tie(*cell, arrival) {
            *cell = both;
        } else {
            *cell = arrival | self.packing.ways_mask();
            self.saturated = true;
        }
    }

    #[inline(always)]
    fn check_room(&self) -> Result<(), Saturated> {
        if self.saturated && size_of::<C>() < size_of::<u128>() { Err(Saturated) } else { Ok(()) }
    }

    #[inline(never)]
    fn breadth_first(self, moves: impl Neighbours, cost: u64) -> Result<(), Saturated> {
        // A copy that nothing points to can live in registers.
        let (mut front, one_move) = (Front { ..self }, self.packing.pack(cost, 0));
        while front.reached > 0 {
            let mut next = 0;
            let pause = front.reached.max(QUEUE_STRIDE);
            while next < front.reached.min(pause) {
                let position = front.queue[next] as usize;
                let arrival = front.cells[position] + one_move;
                moves.each(
                    position,
                    #[inline(always)]
                    |neighbour| front.arrive(neighbour, arrival),
                );
                next += 1;
            }
            front.check_room()?;
            front.queue.copy_within(next..front.reached, 0);
            front.reached -= next;
        }
        Ok(())
    }
}

/// Lists where some moves lead. Results off the board are left for the bounds check to drop.
trait Neighbours {
    fn each(&self, position: usize, visit: impl FnMut(usize));
}

struct DefaultMoves;

impl Neighbours for DefaultMoves {
    #[inline(always)]
    fn each(&self, position: usize, mut visit: impl FnMut(usize)) {
        visit(position.wrapping_sub(1));
        visit(position + 1);
        visit(position * 2);
    }
}

/// Offsets and multipliers, as in a [`MoveSet`]. They all have a cost, so 0 times m does no harm.
struct FewMoves<const OFFSETS: usize, const MULTIPLIERS: usize>(
    [usize; OFFSETS],
    [usize; MULTIPLIERS],
);

impl<const OFFSETS: usize, const MULTIPLIERS: usize> Neighbours for FewMoves<OFFSETS, MULTIPLIERS> {
    #[inline(always)]
    fn each(&self, position: usize, mut visit: impl FnMut(usize)) {
        for offset in self.0 {
            visit(position.wrapping_add(offset));
        }
        for factor in self.1 {
            visit(product(position, factor));
        }
    }
}

/// Both are below 2^31, so this cannot overflow where `usize` has 64 bits.
#[inline(always)]
fn product(position: usize, factor: usize) -> usize {
    usize::try_from(position as u64 * factor as u64).unwrap_or(usize::MAX)
}

/// Moves of one cost, sorted by kind so that the inner loop has nothing to decide.
struct MoveSet {
    cost: u64,
    /// Subtractions are stored negated, and wrap to far off the board below 0.
    offsets: Vec<usize>,
    multipliers: Vec<usize>,
    divisors: Vec<u32>,
}

impl MoveSet {
    fn new(moves: &[Move], max: u64) -> Self {
        let mut set =
            Self { cost: moves[0].cost, offsets: vec![], multipliers: vec![], divisors: vec![] };
        for step in moves {
            match step.op {
                Op::Add(a) | Op::Subtract(a) | Op::Multiply(a) | Op::Divide(a) if a > max => {}
                Op::Add(amount) => set.offsets.push(amount as usize),
                Op::Subtract(amount) => set.offsets.push((amount as usize).wrapping_neg()),
                Op::Multiply(factor) => set.multipliers.push(factor as usize),
                Op::Divide(factor) => set.divisors.push(factor as u32),
            }
        }
        set
    }
}

impl Neighbours for &MoveSet {
    #[inline(always)]
    fn each(&self, position: usize, mut visit: impl FnMut(usize)) {
        for &offset in &self.offsets {
            visit(position.wrapping_add(offset));
        }
        if position == 0 {
            return;
        }
        for &factor in &self.multipliers {
            visit(product(position, factor));
        }
        for &factor in &self.divisors {
            if (position as u32).is_multiple_of(factor) {
                visit((position as u32 / factor) as usize);
            }
        }
    }
}

/// Search in order of cost without a priority queue. The queue is sorted by cost, so the moves of
/// one cost produce arrivals in order as their cursor walks along it; merging those streams gives
/// every arrival in order.
struct CostOrder {
    paid: Vec<(MoveSet, usize)>,
    free: Option<FreeMoves>,
}

impl CostOrder {
    fn new(rule: &Rule) -> Self {
        let mut moves = rule.moves().to_vec();
        moves.sort_by_key(|step| step.cost);
        let mut order = Self { paid: vec![], free: None };
        for same_cost in moves.chunk_by(|a, b| a.cost == b.cost) {
            let set = MoveSet::new(same_cost, rule.max());
            if set.cost == 0 {
                let flip = if same_cost[0].op.goes_up() { u32::MAX } else { 0 };
                order.free = Some(FreeMoves { moves: set, flip, waiting: BinaryHeap::new() });
            } else {
                order.paid.push((set, 0));
            }
        }
        order
    }

    #[inline(never)]
    fn search<C: Cell>(&mut self, front: Front<'_, C>) -> Result<(), Saturated> {
        let (packing, front) = (front.packing, &mut Front { ..front });
        let after = |steps: u64, cost| Answer::new(steps.saturating_add(cost), 1).steps;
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
                    let cost = after(packing.steps(cell), moves.cost);
                    if cost > level {
                        next_level = next_level.min(cost);
                        break;
                    }
                    let arrival = packing.pack(cost, packing.ways(cell));
                    (&*moves).each(
                        position,
                        #[inline(always)]
                        |neighbour| front.arrive(neighbour, arrival),
                    );
                    *cursor += 1;
                }
            }
            // Cursors that had run out have not seen the new cells.
            if front.reached > level_start {
                next_level = next_level.min(after(level, cheapest));
            }
            if next_level == u64::MAX {
                return front.check_room();
            }
            level = next_level;
        }
    }
}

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
            let arrival = front.cells[position];
            (&self.moves).each(
                position,
                #[inline(always)]
                |neighbour| front.arrive(neighbour, arrival),
            );
        }
    }
}
