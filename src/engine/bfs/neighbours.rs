//! A rule's moves, in the forms that are fastest in a search's inner loop.
//!
//! Cells are numbered from the start of the board. A move that leaves the board gives a number
//! beyond the table, for the bounds check to drop.

use std::sync::{Arc, OnceLock};

use crate::engine::adjacency::{Adjacency, FormulaOverflow};
use crate::engine::traits::Setup;
use crate::error::Result;
use crate::game::{Direction, Op};

/// A set of moves, as a function from a cell to its neighbours.
pub trait Neighbours {
    /// Whether adjacent cells lead to unrelated places, which makes branches unpredictable.
    const IS_SCATTERED: bool = false;

    fn each(&self, cell: usize, visit: impl FnMut(usize));
}

/// The moves of a rule, grouped by cost and shared by all threads.
#[derive(Debug)]
pub struct Graph {
    pub setup: Setup,
    /// One group for each cost, cheapest first.
    groups: Vec<CostGroup>,
}

#[derive(Debug, Default)]
struct CostGroup {
    cost: u64,
    /// The moves that are quick to compute from a cell's number.
    computed: Vec<Op>,
    /// The other moves, whose results are looked up in an [`Adjacency`].
    looked_up: Vec<Op>,
    successors: OnceLock<Result<Arc<Adjacency>, FormulaOverflow>>,
    predecessors: OnceLock<Arc<Adjacency>>,
}

impl Graph {
    pub fn new(setup: &Setup) -> Self {
        let is_computed = |op: &Op| match op {
            Op::Add(_) | Op::Subtract(_) => true,
            Op::Multiply(_) | Op::Divide(_) => setup.rule.board().min() == 0,
            Op::Formula(_) => false,
        };
        let mut groups = vec![];
        for (cost, ops) in setup.rule.ops_by_cost() {
            let (computed, looked_up) = ops.into_iter().partition(is_computed);
            groups.push(CostGroup { cost, computed, looked_up, ..Default::default() });
        }
        Self { setup: setup.clone(), groups }
    }

    /// The most memory that the adjacency lists take for each cell.
    pub fn bytes_per_cell(&self) -> u64 {
        let with_adjacency = self.groups.iter().filter(|group| !group.looked_up.is_empty());
        with_adjacency.map(|group| Adjacency::bytes_per_cell(group.looked_up.len())).sum()
    }

    /// One set for each cost, cheapest first. The first call evaluates the formulas.
    pub fn move_sets(&self, direction: Direction) -> Result<Vec<MoveSet>> {
        self.groups.iter().map(|group| self.move_set(group, direction)).collect()
    }

    fn move_set(&self, group: &CostGroup, direction: Direction) -> Result<MoveSet> {
        let cells = self.setup.rule.board().cells();
        let adjacency = self.adjacency(group, direction)?;
        let mut set = MoveSet { cost: group.cost, adjacency, ..MoveSet::default() };
        for &op in &group.computed {
            let op = match direction {
                Direction::Forward => Some(op),
                Direction::Backward => op.inverse(),
            };
            match op {
                Some(Op::Add(amount)) if amount < cells => set.offsets.push(amount as usize),
                Some(Op::Subtract(amount)) if amount < cells => {
                    set.offsets.push((amount as usize).wrapping_neg());
                }
                Some(Op::Multiply(factor)) if factor < cells => {
                    set.multipliers.push(factor as usize);
                }
                Some(Op::Divide(factor)) if factor < cells => set.divisors.push(factor as u32),
                // The move is too large to exist anywhere on the board.
                _ => {}
            }
        }
        Ok(set)
    }

    fn adjacency(&self, group: &CostGroup, direction: Direction) -> Result<Option<Arc<Adjacency>>> {
        if group.looked_up.is_empty() {
            return Ok(None);
        }
        let board = self.setup.rule.board();
        let build = || Adjacency::successors(&group.looked_up, board).map(Arc::new);
        let successors = match group.successors.get_or_init(build) {
            Ok(successors) => successors,
            &Err(FormulaOverflow { op, position }) => return Err(op.overflow_at(position)),
        };
        let transpose = || Arc::new(successors.transposed(board.cells() as usize));
        Ok(Some(match direction {
            Direction::Forward => successors.clone(),
            Direction::Backward => group.predecessors.get_or_init(transpose).clone(),
        }))
    }
}

/// Moves of one cost, in one list for each kind, so that the inner loop never branches on the kind.
#[derive(Debug, Default)]
pub struct MoveSet {
    pub cost: u64,
    /// A subtraction is stored negated. If it goes below 0, it wraps to a number far beyond the
    /// table.
    pub offsets: Vec<usize>,
    pub multipliers: Vec<usize>,
    pub divisors: Vec<u32>,
    pub adjacency: Option<Arc<Adjacency>>,
}

impl Neighbours for &MoveSet {
    #[inline(always)]
    fn each(&self, cell: usize, mut visit: impl FnMut(usize)) {
        for &offset in &self.offsets {
            visit(cell.wrapping_add(offset));
        }
        if let Some(adjacency) = &self.adjacency {
            for &neighbour in adjacency.of(cell) {
                if neighbour as usize != cell {
                    visit(neighbour as usize);
                }
            }
        }
        // Scaling 0 stays put, which is no move.
        if cell == 0 {
            return;
        }
        for &factor in &self.multipliers {
            visit(product(cell, factor));
        }
        for &factor in &self.divisors {
            if (cell as u32).is_multiple_of(factor) {
                visit((cell as u32 / factor) as usize);
            }
        }
    }
}

/// The successors under moves that are all looked up. Where a move does not exist, its slot holds
/// the cell itself. That does no harm, as none of these moves is free.
#[derive(Clone, Copy)]
pub struct Scattered<'a> {
    moves: usize,
    slots: &'a [u32],
}

impl<'a> Scattered<'a> {
    pub fn new(set: &'a MoveSet) -> Option<Self> {
        let Adjacency::Successors { moves, slots } = &**set.adjacency.as_ref()? else {
            return None;
        };
        let has_others =
            !(set.offsets.is_empty() && set.multipliers.is_empty() && set.divisors.is_empty());
        (!has_others).then_some(Self { moves: *moves, slots })
    }
}

impl Neighbours for Scattered<'_> {
    const IS_SCATTERED: bool = true;

    #[inline(always)]
    fn each(&self, cell: usize, mut visit: impl FnMut(usize)) {
        for &neighbour in &self.slots[cell * self.moves..][..self.moves] {
            visit(neighbour as usize);
        }
    }
}

/// `-1,+1,*2`.
pub struct ClassicMoves;

impl Neighbours for ClassicMoves {
    #[inline(always)]
    fn each(&self, cell: usize, mut visit: impl FnMut(usize)) {
        visit(cell.wrapping_sub(1));
        visit(cell + 1);
        visit(cell * 2);
    }
}

/// A [`MoveSet`] with a known number of moves of each kind, so that the loops unroll and the values
/// stay in registers. Where a move does not exist, it may lead to the cell itself. That does no
/// harm, as none of these moves is free.
pub struct FewMoves<
    'a,
    const OFFSETS: usize,
    const MULTIPLIERS: usize,
    const DIVISORS: usize,
    const LOOKED_UP: usize,
> {
    offsets: [usize; OFFSETS],
    multipliers: [usize; MULTIPLIERS],
    divisors: [u32; DIVISORS],
    successors: &'a [u32],
}

impl<'a, const O: usize, const M: usize, const D: usize, const L: usize> FewMoves<'a, O, M, D, L> {
    /// `None` unless `set` has just so many moves of each kind.
    pub fn new(set: &'a MoveSet) -> Option<Self> {
        let successors = match set.adjacency.as_deref() {
            None if L == 0 => &[][..],
            Some(Adjacency::Successors { moves, slots }) if *moves == L => slots,
            _ => return None,
        };
        Some(Self {
            offsets: set.offsets[..].try_into().ok()?,
            multipliers: set.multipliers[..].try_into().ok()?,
            divisors: set.divisors[..].try_into().ok()?,
            successors,
        })
    }
}

impl<const O: usize, const M: usize, const D: usize, const L: usize> Neighbours
    for FewMoves<'_, O, M, D, L>
{
    const IS_SCATTERED: bool = O + M + D == 0;

    #[inline(always)]
    fn each(&self, cell: usize, mut visit: impl FnMut(usize)) {
        for offset in self.offsets {
            visit(cell.wrapping_add(offset));
        }
        for factor in self.multipliers {
            visit(product(cell, factor));
        }
        for factor in self.divisors {
            if (cell as u32).is_multiple_of(factor) {
                visit((cell as u32 / factor) as usize);
            }
        }
        for &neighbour in &self.successors[cell * L..][..L] {
            visit(neighbour as usize);
        }
    }
}

/// `cell` and `factor` are below 2^31, so the product cannot overflow where `usize` has 64 bits.
#[inline(always)]
fn product(cell: usize, factor: usize) -> usize {
    usize::try_from(cell as u64 * factor as u64).unwrap_or(usize::MAX)
}
