//! Queries that have a route under any rule, because they are the ends of a random walk.

use super::open_cells::OpenCells;
use super::random::Random;
use crate::game::{Op, Pair, Rule};
use crate::rows::FixedEnd;

const MAX_MOVES: u64 = 64;

/// The two ends of one random walk. With a `fixed` target, it walks backwards from there, by the
/// moves that have an inverse.
pub fn query(
    rule: &Rule,
    cells: &OpenCells,
    fixed: Option<FixedEnd>,
    random: &mut Random,
) -> Pair<u64> {
    let source = match fixed {
        Some(FixedEnd::Target(target)) => {
            let inverses: Vec<_> =
                rule.moves().iter().filter_map(|step| step.op.inverse()).collect();
            return [walk(rule, &inverses, target, random), target];
        }
        Some(FixedEnd::Source(source)) => source,
        None => {
            // Sources of every magnitude, as moves that multiply need room.
            let halvings = random.up_to(cells.count.ilog2().into());
            cells.position(random.up_to((cells.count - 1) >> halvings))
        }
    };
    let ops: Vec<_> = rule.moves().iter().map(|step| step.op).collect();
    [source, walk(rule, &ops, source, random)]
}

fn walk(rule: &Rule, ops: &[Op], mut position: u64, random: &mut Random) -> u64 {
    for _ in 0..=random.up_to(MAX_MOVES - 1) {
        let arrivals = ops.iter().filter_map(|op| op.apply(position));
        let open: Vec<_> = arrivals.filter(|&cell| rule.board().is_open(cell)).collect();
        if open.is_empty() {
            break;
        }
        position = open[random.up_to(open.len() as u64 - 1) as usize];
    }
    position
}
