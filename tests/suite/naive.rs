//! The judge: the problem solved straight from its definition, with nothing from the crate but the
//! list of moves.

use std::collections::VecDeque;

use hideseek::{Op, Rule};
use proptest::prelude::*;

/// `[steps, ways]` as the output formats show them. A cost of 2^63 or more stays as it is.
pub type Truth = [i128; 2];

/// The moves from `x` that stay on the board, as (op, cost, where to).
pub fn moves_from(rule: &Rule, x: u64) -> impl Iterator<Item = (Op, i128, u64)> {
    rule.moves().iter().filter_map(move |step| {
        let x = u128::from(x);
        let to = match step.op {
            Op::Add(a) => x + u128::from(a),
            Op::Subtract(a) if x >= a.into() => x - u128::from(a),
            Op::Multiply(m) => x * u128::from(m),
            Op::Divide(m) if x % u128::from(m) == 0 => x / u128::from(m),
            _ => return None,
        };
        (to != x && to <= rule.max().into()).then_some((step.op, step.cost.into(), to as u64))
    })
}

/// Relaxes moves until no cost falls, then counts the paths along the tight ones.
pub fn table(rule: &Rule, source: u64) -> Vec<Truth> {
    let cells = rule.max() as usize + 1;
    let (mut steps, mut queue) = (vec![i128::MAX; cells], VecDeque::from([source]));
    steps[source as usize] = 0;
    while let Some(x) = queue.pop_front() {
        for (_, cost, to) in moves_from(rule, x) {
            if steps[x as usize] + cost < steps[to as usize] {
                steps[to as usize] = steps[x as usize] + cost;
                queue.push_back(to);
            }
        }
    }
    let steps = &steps;
    let tight = |x: usize| {
        let moves = moves_from(rule, x as u64);
        moves
            .filter(move |&(_, cost, to)| steps[x] == steps[to as usize] - cost)
            .map(|(.., to)| to as usize)
    };
    let (mut uncounted, mut ways) = (vec![0; cells], vec![0i128; cells]);
    (0..cells).filter(|&x| steps[x] < i128::MAX).flat_map(tight).for_each(|to| uncounted[to] += 1);
    let mut ready = vec![source as usize];
    ways[source as usize] = 1;
    while let Some(x) = ready.pop() {
        for to in tight(x) {
            ways[to] = ways[to].saturating_add(ways[x]);
            uncounted[to] -= 1;
            ready.extend((uncounted[to] == 0).then_some(to));
        }
    }
    let truth = |(&steps, ways)| match ways {
        0 => [-1, 0],
        1..=0x7fff_ffff_ffff_ffff => [steps, ways],
        _ => [steps, -1],
    };
    steps.iter().zip(ways).map(truth).collect()
}

/// What `solve` must print for `queries`.
pub fn csv(rule: &Rule, queries: &[[u64; 2]]) -> String {
    let mut tables = std::collections::HashMap::new();
    let row = |&[n, k]: &[u64; 2]| {
        let [steps, ways] = tables.entry(n).or_insert_with(|| table(rule, n))[k as usize];
        format!("{n},{k},{steps},{ways}\n")
    };
    "n,k,steps,ways\n".to_owned() + &queries.iter().map(row).collect::<String>()
}

/// Valid rules on boards up to `max`: half of any moves, half of those that `direct` may serve.
pub fn rules(max: u64) -> impl Strategy<Value = Rule> {
    use prop::sample::{select, subsequence};
    let any = subsequence(
        vec!["+1", "-1", "+2", "-2", "+7", "-5", "+1000", "*2", "*3", "*7", "/2", "/3"],
        1..=5,
    );
    let direct = subsequence(vec!["+1", "-1", "*2", "*3", "*4", "*10"], 1..=6);
    let costs = prop_oneof![
        Just(vec![1; 6]),
        prop::collection::vec(select(vec![0u64, 1, 1, 2, 3, 8, 1 << 40]), 6)
    ];
    let board = prop_oneof![0..4u64, 0..=max, 0..=max];
    (prop_oneof![any, direct], costs, board).prop_filter_map(
        "free moves in both directions",
        |(ops, costs, max)| {
            let moves: Vec<_> =
                ops.iter().zip(costs).map(|(op, cost)| format!("{op}:{cost}")).collect();
            Rule::parse(&moves.join(","), max).ok()
        },
    )
}
