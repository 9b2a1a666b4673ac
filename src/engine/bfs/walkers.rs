//! Takes a breadth-first search through many levels at once, while its front is only a few cells.
//!
//! A *walker* is a queued cell from which `+1` or `-1` leads on over unreached cells, while every
//! other move leads off the board, to a reached cell or back onto its trail. If all queued cells are
//! walkers, and far enough apart, each level only moves them on by one. Checking and filling a whole
//! stretch of that takes a few vector loops.

use std::ops::Range;

use super::neighbours::MoveSet;
use crate::game::{Cell, Packing};

/// A longer queue is hardly ever all walkers.
const MAX_WALKERS: usize = 4;

/// The levels that are taken at once.
const STRETCH: usize = 256;

/// The moves `+1` and `-1`, as [`MoveSet::offsets`] holds them.
const UP: usize = 1;
const DOWN: usize = -1_isize as usize;

/// A breadth-first search between two levels.
pub struct Walkers<'a, C> {
    pub cells: &'a mut [C],
    pub packing: Packing<C>,
    pub moves: &'a MoveSet,
    /// The cells of the newest level.
    pub queue: &'a mut [u32],
}

/// The cells that one walker is about to cross.
#[derive(Clone, Copy)]
struct Stretch {
    start: usize,
    /// [`UP`] or [`DOWN`].
    step: usize,
}

impl Stretch {
    /// The cells that lie these numbers of steps from the start, unless some are below the board.
    fn cells(self, steps: Range<usize>) -> Option<Range<usize>> {
        if self.step == UP {
            return Some(self.start + steps.start..self.start + steps.end);
        }
        Some((self.start + 1).checked_sub(steps.end)?..self.start + 1 - steps.start)
    }
}

impl<C: Cell> Walkers<'_, C> {
    /// Leaves the cells and the queue as the search would have them some levels later, if any.
    pub fn run_ahead(mut self) {
        if self.queue.is_empty() || self.queue.len() > MAX_WALKERS || self.moves.listed.is_some() {
            return;
        }
        let mut stretches = Vec::with_capacity(MAX_WALKERS);
        while self.find_stretches(&mut stretches) {
            for (walker, &stretch) in stretches.iter().enumerate() {
                self.queue[walker] = self.cross(stretch) as u32;
            }
        }
    }

    /// Lists a stretch for each queued cell. Returns whether all have one.
    fn find_stretches(&self, stretches: &mut Vec<Stretch>) -> bool {
        stretches.clear();
        for &start in &*self.queue {
            let start = start as usize;
            let may_meet = stretches.iter().any(|other| other.start.abs_diff(start) <= 2 * STRETCH);
            let both_ways = [UP, DOWN].map(|step| Stretch { start, step });
            match both_ways.into_iter().find(|&stretch| self.is_clear(stretch)) {
                Some(stretch) if !may_meet => stretches.push(stretch),
                _ => return false,
            }
        }
        true
    }

    /// Whether each cell of `stretch` leads to the next for the first time, and to nothing else new.
    fn is_clear(&self, stretch: Stretch) -> bool {
        let MoveSet { offsets, multipliers, divisors, .. } = self.moves;
        let (Some(left), Some(entered)) =
            (stretch.cells(0..STRETCH), stretch.cells(1..STRETCH + 1))
        else {
            return false;
        };
        if !offsets.contains(&stretch.step) || !self.are_unreached(entered) {
            return false;
        }
        // Every move keeps the order of cells, so the ends of the stretch bound where it leads.
        let (low, high) = (left.start, left.end - 1);
        for &offset in offsets.iter().filter(|&&offset| offset != stretch.step) {
            // Only the landings outside `left` matter. A move back finds the walker's trail inside it,
            // and a move ahead that lands inside also lands on the last cell entered, which fails.
            let shifted = |cell: usize| cell.saturating_add_signed(offset as isize);
            let outside = match offset as isize > 0 {
                true => shifted(low).max(high + 1)..shifted(high + 1),
                false => shifted(low)..shifted(high + 1).min(low),
            };
            if !self.are_reached(outside) {
                return false;
            }
        }
        let products = |&by: &usize| low.saturating_mul(by)..(high + 1).saturating_mul(by);
        let quotients = |&by: &u32| low / by as usize..high / by as usize + 1;
        let mut jumps = multipliers.iter().map(products).chain(divisors.iter().map(quotients));
        jumps.all(|landings| self.are_reached(landings))
    }

    /// False if some are off the board.
    fn are_unreached(&self, range: Range<usize>) -> bool {
        self.cells.get(range).is_some_and(|cells| all(cells, |cell| cell == C::UNREACHED))
    }

    /// Whether all on the board have been reached, so that no later route to them counts.
    fn are_reached(&self, range: Range<usize>) -> bool {
        let on_board = range.start.min(self.cells.len())..range.end.min(self.cells.len());
        all(&self.cells[on_board], |cell| cell != C::UNREACHED)
    }

    /// Fills the cells of a clear stretch, and returns the last.
    fn cross(&mut self, stretch: Stretch) -> usize {
        let entered = stretch.cells(1..STRETCH + 1).expect("a clear stretch is on the board");
        let (start, cost) = (self.cells[stretch.start], self.moves.cost);
        let one_move = self.packing.pack(cost, 0);
        // Both loops run upwards, to be vectorised.
        if stretch.step == UP {
            let mut below = start;
            for cell in &mut self.cells[entered] {
                below = below + one_move;
                *cell = below;
            }
            stretch.start + STRETCH
        } else {
            let mut lowest = start + self.packing.pack(cost * STRETCH as u64, 0);
            for cell in &mut self.cells[entered] {
                *cell = lowest;
                lowest = lowest - one_move;
            }
            stretch.start - STRETCH
        }
    }
}

/// [`Iterator::all`] without the early exit, which would keep it from being vectorised.
fn all<C: Cell>(cells: &[C], holds: impl Fn(C) -> bool) -> bool {
    let mut failures = C::of(0);
    for &cell in cells {
        failures = failures | C::of(u64::from(!holds(cell)));
    }
    failures == C::of(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where walkers under `+1` and `-1` end up on 2,000 cells, if those `between` them are reached.
    fn run_ahead(mut queue: [u32; 2], between: Range<usize>) -> [u32; 2] {
        let (packing, mut cells) = (Packing::<u32>::new(12), vec![u32::UNREACHED; 2000]);
        cells[between].fill(packing.pack(0, 1));
        let moves = &MoveSet { cost: 1, offsets: vec![UP, DOWN], ..MoveSet::default() };
        Walkers { cells: &mut cells, packing, moves, queue: &mut queue }.run_ahead();
        for cell in queue {
            assert_eq!(packing.ways(cells[cell as usize]), 1);
        }
        queue
    }

    #[test]
    fn walkers_go_on_by_whole_stretches_until_one_cannot() {
        assert_eq!(run_ahead([600, 1200], 600..1201), [600 - 512, 1200 + 512]);
        assert_eq!(run_ahead([600, 1900], 600..1901), [600, 1900]);
    }
}
