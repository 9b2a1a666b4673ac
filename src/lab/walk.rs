//! Queries that have a route under any rule, because they are the ends of a random walk.

use super::limits::Limits;
use super::open_cells::OpenCells;
use super::random::Random;
use crate::game::{Op, Pair, Rule};
use crate::rows::FixedEnd;

const MAX_MOVES: u64 = 64;

/// The two ends of one random walk, within `limits`, whose open cells are `cells`. With a fixed
/// target, it walks backwards from there, by the moves that have an inverse.
pub fn query(rule: &Rule, limits: &Limits, cells: &OpenCells, random: &mut Random) -> Pair<u64> {
    let source = match limits.fixed {
        Some(FixedEnd::Target(target)) => {
            let inverses: Vec<_> =
                rule.moves().iter().filter_map(|step| step.op.inverse()).collect();
            return [walk(limits, &inverses, target, random), target];
        }
        Some(FixedEnd::Source(source)) => source,
        None => cells.of_any_magnitude(random),
    };
    let ops: Vec<_> = rule.moves().iter().map(|step| step.op).collect();
    [source, walk(limits, &ops, source, random)]
}

fn walk(limits: &Limits, ops: &[Op], mut position: u64, random: &mut Random) -> u64 {
    let mut open = vec![];
    for _ in 0..=random.up_to(MAX_MOVES - 1) {
        let arrivals = ops.iter().filter_map(|op| op.apply(position));
        open.clear();
        open.extend(arrivals.filter(|&cell| limits.ends.is_open(cell)));
        if open.is_empty() {
            break;
        }
        position = open[random.up_to(open.len() as u64 - 1) as usize];
    }
    position
}
