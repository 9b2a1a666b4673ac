//! Applies the moves of one direction to many cells at a time.

use std::hint::select_unpredictable;

use crate::engine::meter::Halt;
use crate::engine::traits::Setup;
use crate::game::{Board, Counting, Direction, Op};
use crate::tuning::MEET_NS_PER_FORMULA;

/// Cells are expanded in runs of this many, between checks of the meter.
pub const CELLS_PER_RUN: usize = 64;

/// The moves of one direction.
#[derive(Debug)]
pub struct Moves {
    pub board: Board,
    pub counting: Counting,
    /// The moves that are not free, grouped by cost, cheapest first.
    pub paid: Vec<(u64, Vec<Op>)>,
    pub free: Vec<Op>,
    /// XOR with this turns a position into its key in a max-heap, so that cells come out in the
    /// direction of the free moves.
    pub flip: u64,
}

impl Moves {
    /// `None` if `direction` is backward and some move has no inverse.
    pub fn new(setup: &Setup, direction: Direction) -> Option<Self> {
        let is_forward = direction == Direction::Forward;
        let (mut paid, mut free) = (vec![], vec![]);
        for (cost, mut ops) in setup.rule.ops_by_cost() {
            if !is_forward {
                for op in &mut ops {
                    *op = op.inverse()?;
                }
            }
            if cost == 0 { free = ops } else { paid.push((cost, ops)) }
        }
        Some(Self {
            board: setup.rule.board().clone(),
            counting: setup.counting,
            free,
            paid,
            flip: if setup.rule.free_moves_go_down() == is_forward { 0 } else { u64::MAX },
        })
    }

    /// Where `ops` lead from `departures`, written into `buffer`.
    #[inline]
    pub fn arrivals<'a>(
        &self,
        ops: &[Op],
        departures: &[CellWays],
        buffer: &'a mut Vec<CellWays>,
    ) -> Result<&'a [CellWays], Halt> {
        buffer.resize(buffer.len().max(departures.len() * ops.len()), CellWays::default());
        let mut count = 0;
        for &op in ops {
            count += apply(op, departures, &mut buffer[count..], &self.board)?;
        }
        if !self.board.avoided().is_empty() {
            count = drop_avoided(&mut buffer[..count], &self.board);
        }
        Ok(&buffer[..count])
    }
}

/// The nanoseconds of making each of `ops` from so many `cells`, if a plain move takes `move_ns`.
pub fn price(ops: &[Op], cells: usize, move_ns: u64) -> u64 {
    let is_evaluated = |op: &&Op| matches!(op, Op::Formula(_)) && op.affine().is_none();
    let formulas = ops.iter().filter(is_evaluated).count() as u64;
    cells as u64 * (move_ns * ops.len() as u64 + MEET_NS_PER_FORMULA * formulas)
}

/// A cell, and the number of cheapest routes to it.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellWays {
    pub cell: u64,
    pub ways: u64,
}

/// Fills `arrivals` with where `op` leads from `departures`, and returns how many there are.
fn apply(
    op: Op,
    departures: &[CellWays],
    arrivals: &mut [CellWays],
    board: &Board,
) -> Result<usize, Halt> {
    /// A position that is off every board.
    const NOWHERE: u64 = u64::MAX;
    let mut failure = None;
    let count = match op {
        Op::Add(amount) => land(departures, arrivals, board, |cell| cell.saturating_add(amount)),
        Op::Subtract(amount) => {
            land(departures, arrivals, board, |cell| cell.checked_sub(amount).unwrap_or(NOWHERE))
        }
        Op::Multiply(factor) => {
            land(departures, arrivals, board, |cell| cell.saturating_mul(factor))
        }
        Op::Divide(factor) if factor.is_power_of_two() => {
            land(departures, arrivals, board, |cell| {
                select_unpredictable(cell & (factor - 1) == 0, cell >> factor.ilog2(), NOWHERE)
            })
        }
        Op::Divide(factor) => land(departures, arrivals, board, |cell| {
            select_unpredictable(cell % factor == 0, cell / factor, NOWHERE)
        }),
        Op::Formula(_) => land(departures, arrivals, board, |cell| match op.try_apply(cell) {
            Ok(next) => next.unwrap_or(NOWHERE),
            Err(error) => {
                failure.get_or_insert(error);
                NOWHERE
            }
        }),
    };
    failure.map_or(Ok(count), |error| Err(error.into()))
}

/// Applies `next_of` to each departure, and keeps the arrivals that are at another cell of the
/// board. Which those are is unpredictable, so the loop has no branch.
#[inline(always)]
fn land(
    departures: &[CellWays],
    arrivals: &mut [CellWays],
    board: &Board,
    mut next_of: impl FnMut(u64) -> u64,
) -> usize {
    let mut count = 0;
    for &CellWays { cell, ways } in departures {
        let next = next_of(cell);
        arrivals[count] = CellWays { cell: next, ways };
        count += usize::from(board.contains(next) & (next != cell));
    }
    count
}

/// Moves the arrivals that are not at avoided cells to the start, and returns how many there are.
fn drop_avoided(arrivals: &mut [CellWays], board: &Board) -> usize {
    let mut count = 0;
    for index in 0..arrivals.len() {
        arrivals[count] = arrivals[index];
        count += usize::from(!board.avoided().contains(arrivals[index].cell));
    }
    count
}
