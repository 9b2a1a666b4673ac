//! The ways of a walk near an edge of the board, where some orders of its moves would fall off.
//!
//! The ways depend only on the displacement and on the room left at each end. For a long walk they
//! are a polynomial in the number of strides, as on the endless line. It is interpolated from short
//! walks with the same room.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::polynomial::Polynomial;
use super::walks::{Growth, LongWalk, Walks};
use crate::engine::meter::{Halt, Meter};
use crate::game::{Answer, Counting, Linear};
use crate::tuning::EDGE_NS_PER_CELL;

/// Each cache is emptied when it has this many entries, which keeps it to a few hundred KiB.
const MAX_CACHED: usize = 4096;

/// A walk's displacement, with the number of cells below its lower end and above its upper end.
/// Both are capped at the furthest that a cheapest walk can stray.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Corridor {
    displacement: i64,
    below: u64,
    above: u64,
}

/// Counts the cheapest walks on the board, and caches the counts of those near its edges.
#[derive(Debug, Default)]
pub struct WalkCounter {
    short: FxHashMap<Corridor, u64>,
    /// The ways of long walks, keyed by the corridor of the walk without its added strides.
    long: FxHashMap<Corridor, Polynomial>,
}

impl WalkCounter {
    /// The number of cheapest walks from `from` to `to`. There must be one, of a cost below 2^63.
    pub fn ways(
        &mut self,
        linear: &Linear,
        walks: &Walks,
        [from, to]: [u64; 2],
        meter: &mut Meter<'_>,
    ) -> Result<u64, Halt> {
        let corridor = Corridor {
            displacement: to as i64 - from as i64,
            below: (from.min(to) - linear.min).min(walks.stray),
            above: (linear.max - from.max(to)).min(walks.stray),
        };
        let is_roomy = corridor.below == walks.stray && corridor.above == walks.stray;
        let side = match walks.side(corridor.displacement) {
            Some(side) if !is_roomy => side,
            _ => return Ok(walks.endless(corridor.displacement).ways),
        };
        let Some(LongWalk { base, strides }) = side.split(from.abs_diff(to)) else {
            return self.short_ways(walks, corridor, meter);
        };
        let Growth::Polynomial { terms } = side.layout.growth else { return Ok(Answer::TOO_MANY) };

        let sign = corridor.displacement.signum();
        let shortened =
            |distance: u64| Corridor { displacement: sign * distance as i64, ..corridor };
        if let Some(polynomial) = self.long.get(&shortened(base)) {
            return Ok(polynomial.at(strides, walks.counting));
        }
        // The degree is the same as on the endless line. Under a modulus the leading terms may
        // vanish there, so the upper bound is used.
        let terms = match walks.counting {
            Counting::Exact => {
                side.polynomial(base, walks.counting).terms().unwrap_or(terms as usize)
            }
            Counting::Modulo(_) => terms as usize,
        };
        let mut values = vec![];
        while values.len() < terms && values.last() != Some(&Answer::TOO_MANY) {
            let distance = base + values.len() as u64 * side.layout.stride;
            values.push(count(walks, shortened(distance), meter)?);
        }
        let polynomial = Polynomial::through(values, walks.counting);
        let ways = polynomial.at(strides, walks.counting);
        remember(&mut self.long, shortened(base), polynomial);
        Ok(ways)
    }

    fn short_ways(
        &mut self,
        walks: &Walks,
        corridor: Corridor,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Halt> {
        if let Some(&ways) = self.short.get(&corridor) {
            return Ok(ways);
        }
        let ways = count(walks, corridor, meter)?;
        remember(&mut self.short, corridor, ways);
        Ok(ways)
    }
}

fn remember<T>(cache: &mut FxHashMap<Corridor, T>, corridor: Corridor, value: T) {
    if cache.len() == MAX_CACHED {
        cache.clear();
    }
    cache.insert(corridor, value);
}

/// Counts the cheapest walks that stay in the corridor, from 0 to its displacement.
fn count(walks: &Walks, corridor: Corridor, meter: &mut Meter<'_>) -> Result<u64, Halt> {
    let Corridor { displacement: end, below, above } = corridor;
    let cells = end.min(0) - below as i64..=end.max(0) + above as i64;
    // Cells are taken in descending order of remaining cost, so that each has all its ways before
    // it passes them on.
    let mut waiting = BTreeMap::new();
    waiting.insert((walks.cost(end), 0), 1);
    while let Some(((remaining, cell), ways)) = waiting.pop_last() {
        if cell == end {
            return Ok(ways);
        }
        meter.charge(EDGE_NS_PER_CELL, 0)?;
        for offset in &walks.offsets {
            let next = cell + offset.by;
            let then = walks.cost(end - next);
            if cells.contains(&next) && remaining.checked_sub(offset.cost) == Some(then) {
                let known = waiting.entry((then, next)).or_insert(0);
                *known = walks.counting.add(*known, ways);
            }
        }
    }
    unreachable!("the board is wide enough for any set of moves to be walked in some order")
}
