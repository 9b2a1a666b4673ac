//! The judge: the problem solved straight from its definition. It takes the list of moves and the
//! board from the crate, and the values of formulas, which have a judge of their own.

use std::collections::VecDeque;

use hideseek::{Op, Rule};

/// `[steps, ways]` as the output formats show them. A cost of 2^63 or more stays as it is.
pub type Truth = [i128; 2];

fn is_open(rule: &Rule, x: u128) -> bool {
    let (board, has) =
        (rule.board(), |first: u64, last: u64| (first.into()..=last.into()).contains(&x));
    has(board.min(), board.max())
        && !board.avoided().ranges().iter().any(|hole| has(*hole.start(), *hole.end()))
}

/// The moves from `x` that stay on the board, as (op, cost, where to).
pub fn moves_from(rule: &Rule, x: u64) -> impl Iterator<Item = (Op, i128, u64)> {
    rule.moves().iter().filter_map(move |step| {
        let x = u128::from(x);
        let to = match step.op {
            Op::Add(a) => x + u128::from(a),
            Op::Subtract(a) => x.checked_sub(a.into())?,
            Op::Multiply(m) => x * u128::from(m),
            Op::Divide(m) => (x % u128::from(m) == 0).then(|| x / u128::from(m))?,
            formula => formula.try_apply(x as u64).unwrap()?.into(),
        };
        (to != x && is_open(rule, to)).then_some((step.op, step.cost.into(), to as u64))
    })
}

/// The answers from `source` to each cell, from the first of the board on.
pub fn table(rule: &Rule, source: u64) -> Vec<Truth> {
    table_modulo(rule, source, None)
}

/// Relaxes moves until no cost falls, then counts the paths along the tight ones.
pub fn table_modulo(rule: &Rule, source: u64, modulus: Option<u64>) -> Vec<Truth> {
    let (min, cells) = (rule.board().min(), rule.board().cells() as usize);
    if !is_open(rule, source.into()) {
        return vec![[-1, 0]; cells];
    }
    let edges = |x: usize| {
        moves_from(rule, min + x as u64).map(|(_, cost, to)| (cost, (to - min) as usize))
    };
    let source = (source - min) as usize;
    let (mut steps, mut queue) = (vec![i128::MAX; cells], VecDeque::from([source]));
    steps[source] = 0;
    while let Some(x) = queue.pop_front() {
        for (cost, to) in edges(x) {
            if steps[x] + cost < steps[to] {
                steps[to] = steps[x] + cost;
                queue.push_back(to);
            }
        }
    }
    let steps = &steps;
    let tight = |x: usize| {
        edges(x).filter(move |&(cost, to)| steps[x] == steps[to] - cost).map(|(_, to)| to)
    };
    let (mut uncounted, mut ways) = (vec![0; cells], vec![0i128; cells]);
    (0..cells).filter(|&x| steps[x] < i128::MAX).flat_map(tight).for_each(|to| uncounted[to] += 1);
    let mut ready = vec![source];
    ways[source] = 1;
    while let Some(x) = ready.pop() {
        for to in tight(x) {
            ways[to] = ways[to].saturating_add(ways[x]);
            ways[to] = modulus.map_or(ways[to], |modulus| ways[to] % i128::from(modulus));
            uncounted[to] -= 1;
            ready.extend((uncounted[to] == 0).then_some(to));
        }
    }
    let truth = |(&steps, ways)| match (steps, ways) {
        (i128::MAX, _) => [-1, 0],
        (_, ..=0x7fff_ffff_ffff_ffff) => [steps, ways],
        _ => [steps, -1],
    };
    steps.iter().zip(ways).map(truth).collect()
}
