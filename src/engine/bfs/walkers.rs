//! Advances a breadth-first search by many levels at once, while its frontier is only a few cells.
//!
//! A *walker* is a queued cell from which `+1` or `-1` leads on over unreached cells, while every
//! other move leads off the board, to a reached cell or back onto the walker's trail. If all queued
//! cells are walkers, and too far apart to meet, each level only moves them on by one. A few vector
//! loops can then check and fill a whole *segment* of each walker's path. That covers about half the
//! cells of a table under the default rule.

use std::ops::Range;

use super::neighbours::MoveSet;
use crate::game::{Cell, Packing};
use crate::simd::Simd;

/// With more cells than this in the queue, they are hardly ever all walkers.
const MAX_WALKERS: usize = 4;

/// The length of a segment, and so the number of levels that are skipped at once.
const SEGMENT_CELLS: usize = 256;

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
struct Segment {
    start: usize,
    /// [`UP`] or [`DOWN`].
    step: usize,
}

impl Segment {
    /// The cells whose distances from the start are in `steps`. `None` if some are below the board.
    fn cells(self, steps: Range<usize>) -> Option<Range<usize>> {
        if self.step == UP {
            return Some(self.start + steps.start..self.start + steps.end);
        }
        Some((self.start + 1).checked_sub(steps.end)?..self.start + 1 - steps.start)
    }
}

impl<C: Cell> Walkers<'_, C> {
    /// Advances the search by whole segments for as long as every queued cell is a walker. The
    /// cells and the queue end up as the ordinary search would have left them.
    #[inline(never)]
    pub fn run_ahead(mut self, simd: Simd) {
        if self.queue.is_empty() || self.queue.len() > MAX_WALKERS || self.moves.adjacency.is_some()
        {
            return;
        }
        let mut segments = Vec::with_capacity(MAX_WALKERS);
        simd.run(
            #[inline(always)]
            || {
                while self.find_segments(&mut segments) {
                    for (walker, &segment) in segments.iter().enumerate() {
                        self.queue[walker] = self.cross(segment) as u32;
                    }
                }
            },
        );
    }

    /// Finds a clear segment for each queued cell. Returns whether all have one.
    #[inline(always)]
    fn find_segments(&self, segments: &mut Vec<Segment>) -> bool {
        segments.clear();
        for (walker, &start) in self.queue.iter().enumerate() {
            let start = start as usize;
            if segments.iter().any(|other| other.start.abs_diff(start) <= 2 * SEGMENT_CELLS) {
                return false;
            }
            for step in [UP, DOWN] {
                if self.is_clear(Segment { start, step }) {
                    segments.push(Segment { start, step });
                    break;
                }
            }
            let is_blocked = segments.len() == walker;
            if is_blocked {
                return false;
            }
        }
        true
    }

    /// Whether the cells of `segment` are unreached, and each leads to no unreached cell but the
    /// next.
    #[inline(always)]
    fn is_clear(&self, segment: Segment) -> bool {
        let MoveSet { offsets, multipliers, divisors, .. } = self.moves;
        let (Some(departed), Some(entered)) =
            (segment.cells(0..SEGMENT_CELLS), segment.cells(1..SEGMENT_CELLS + 1))
        else {
            return false;
        };
        if !offsets.contains(&segment.step) || !self.are_unreached(entered) {
            return false;
        }
        // Every move is monotonic, so its landings from the two ends bound all those from the
        // segment.
        let (low, high) = (departed.start, departed.end - 1);
        for &offset in offsets.iter().filter(|&&offset| offset != segment.step) {
            // Only the landings outside `departed` matter. A move back finds the walker's trail inside it,
            // and a move ahead that lands inside also lands on the last cell entered, which fails.
            let shifted = |cell: usize| cell.saturating_add_signed(offset as isize);
            let outside = if offset as isize > 0 {
                shifted(low).max(high + 1)..shifted(high + 1)
            } else {
                shifted(low)..shifted(high + 1).min(low)
            };
            if !self.are_reached(outside) {
                return false;
            }
        }
        for &factor in multipliers {
            if !self.are_reached(low.saturating_mul(factor)..(high + 1).saturating_mul(factor)) {
                return false;
            }
        }
        for &divisor in divisors {
            if !self.are_reached(low / divisor as usize..high / divisor as usize + 1) {
                return false;
            }
        }
        true
    }

    /// Whether all the cells of `range` are on the board and unreached.
    #[inline(always)]
    fn are_unreached(&self, range: Range<usize>) -> bool {
        range.end <= self.cells.len() && all(&self.cells[range], |cell| cell == C::UNREACHED)
    }

    /// Whether the cells of `range` that are on the board are all reached, so that no later route
    /// to them counts.
    #[inline(always)]
    fn are_reached(&self, range: Range<usize>) -> bool {
        let on_board = range.start.min(self.cells.len())..range.end.min(self.cells.len());
        all(&self.cells[on_board], |cell| cell != C::UNREACHED)
    }

    /// Fills the cells of a clear segment, and returns the last.
    #[inline(always)]
    fn cross(&mut self, segment: Segment) -> usize {
        let entered = segment.cells(1..SEGMENT_CELLS + 1).expect("a clear segment is on the board");
        let (start, cost) = (self.cells[segment.start], self.moves.cost);
        let one_move = self.packing.pack(cost, 0);
        // Both loops run upwards, to be vectorised.
        if segment.step == UP {
            let mut below = start;
            for cell in &mut self.cells[entered] {
                below = below + one_move;
                *cell = below;
            }
            segment.start + SEGMENT_CELLS
        } else {
            let mut lowest = start + self.packing.pack(cost * SEGMENT_CELLS as u64, 0);
            for cell in &mut self.cells[entered] {
                *cell = lowest;
                lowest = lowest - one_move;
            }
            segment.start - SEGMENT_CELLS
        }
    }
}

/// [`Iterator::all`] without the early exit, which would prevent vectorisation.
#[inline(always)]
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
        Walkers { cells: &mut cells, packing, moves, queue: &mut queue }.run_ahead(Simd::detect());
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
