//! Finds the queries on which the usual wrong solutions fail, under any rule.
//!
//! This is mutation testing. Round each of a few positions, a small piece of the board is searched
//! once rightly and once with each [`Mistake`]. A query whose two answers differ is a trap for that
//! mistake. The pieces only guide the choice of queries; the answers of tests come from the solver.

mod mistake;
mod neighbourhood;
mod search;

use rustc_hash::FxHashSet;

use self::mistake::Mistake;
use self::neighbourhood::Neighbourhood;
use self::search::search;
use super::limits::{Limits, size_order};
use super::open_cells::OpenCells;
use super::random::Random;
use crate::game::{Direction, Pair, Rule};
use crate::rows::FixedEnd;

/// How many of the lowest cells, of the holes, and of seeded cells get a neighbourhood.
const LOW_CENTRES: u64 = 16;
const HOLE_CENTRES: usize = 3;
const SEEDED_CENTRES: u64 = 8;

/// The radius of a neighbourhood. Round the first two cells it is wide, as some mistakes show late:
/// under `-1,/2,/3`, never halving a multiple of 3 first goes wrong from 642 to 1.
const NARROW_RADIUS: u64 = 64;
const WIDE_RADIUS: u64 = 1024;
const FIXED_END_RADIUS: u64 = 4096;

/// How many seeded traps are drawn for each mistake, after its smallest.
const SEEDED_ROUNDS: usize = 32;

/// Distinct traps within `limits`, none of them `known`. First comes the smallest for each mistake
/// that no earlier one catches, and then come seeded ones for each mistake in turn.
pub fn find(rule: &Rule, limits: &Limits, seed: u64, known: &[Pair<u64>]) -> Vec<Pair<u64>> {
    let mut random = Random::new(seed, u64::MAX);
    let mut by_mistake = traps_by_mistake(rule, limits, &mut random);
    for traps in &mut by_mistake {
        traps.retain(|trap| !known.contains(trap));
    }
    by_mistake.retain(|traps| !traps.is_empty());
    // A mistake with few traps goes first, as no random query is likely to catch it.
    by_mistake.sort_by_key(Vec::len);

    let (mut chosen, mut seen) = (vec![], FxHashSet::default());
    for traps in &by_mistake {
        if !traps.iter().any(|trap| seen.contains(trap)) {
            let smallest = traps.iter().copied().min_by_key(|&trap| size_order(trap));
            seen.extend(smallest);
            chosen.extend(smallest);
        }
    }
    for _ in 0..SEEDED_ROUNDS {
        for traps in &by_mistake {
            let trap = traps[random.up_to(traps.len() as u64 - 1) as usize];
            chosen.extend(seen.insert(trap).then_some(trap));
        }
    }
    chosen
}

fn traps_by_mistake(rule: &Rule, limits: &Limits, random: &mut Random) -> Vec<Vec<Pair<u64>>> {
    let mistakes = Mistake::all(rule, &limits.ends);
    let mut by_mistake = vec![vec![]; mistakes.len()];
    for (centre, direction, radius) in centres(limits, random) {
        let around = Neighbourhood::new(rule, centre, direction, radius);
        let queries = around.queries(&limits.ends);
        let right = search(&around, None);
        for (&mistake, traps) in mistakes.iter().zip(&mut by_mistake) {
            let searched =
                mistake.changes_search(direction).then(|| search(&around, Some(mistake)));
            let wrong = searched.as_ref().unwrap_or(&right);
            for &(cell, query) in &queries {
                if mistake.shows(query, right[cell], wrong[cell]) {
                    traps.push(query);
                }
            }
        }
    }
    by_mistake
}

/// Where to search from, in which direction, and how far.
fn centres(limits: &Limits, random: &mut Random) -> Vec<(u64, Direction, u64)> {
    match limits.fixed {
        Some(FixedEnd::Source(n)) => return vec![(n, Direction::Forward, FIXED_END_RADIUS)],
        Some(FixedEnd::Target(k)) => return vec![(k, Direction::Backward, FIXED_END_RADIUS)],
        None => {}
    }
    let open = OpenCells::of(&limits.ends);
    let last = open.count - 1;
    let cells = (0..LOW_CENTRES).chain([last, last.saturating_sub(1), last / 2 + 1]);
    let mut positions: Vec<_> = cells.map(|cell| open.position(cell.min(last))).collect();
    positions.extend((0..SEEDED_CENTRES).map(|_| open.of_any_magnitude(random)));
    for hole in limits.ends.avoided().ranges().iter().take(HOLE_CENTRES) {
        positions.extend([hole.start().saturating_sub(1), hole.end() + 1]);
    }
    positions.retain(|&position| limits.ends.is_open(position));
    positions.sort_unstable();
    positions.dedup();

    let mut centres = vec![];
    for (rank, position) in positions.into_iter().enumerate() {
        let radius = if rank < 2 { WIDE_RADIUS } else { NARROW_RADIUS };
        centres.push((position, Direction::Forward, radius));
        centres.push((position, Direction::Backward, radius));
    }
    centres
}
