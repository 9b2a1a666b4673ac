//! Boards that no table reaches, judged by reasoning that shares nothing with the engines'.

use std::collections::BTreeMap;

use hideseek::{Engine, Rule, Solver};

use crate::agreement::{Case, solve};
use crate::naive::Truth;
use crate::rules;

fn merge(a: Truth, b: Truth) -> Truth {
    if a[0] == b[0] { [a[0], a[1] + b[1]] } else { a.min(b) }
}

/// Under `+1`, `-1` and `*m` at these costs, a route with j multiplications writes K as
/// (N + d₀)·mʲ + d₁·mʲ⁻¹ + ... + dⱼ, and walks each digit d. This tries every j, and all the digits
/// of up to 3m in size, far more than can pay, from the last to the first.
fn by_signed_digits([up, down, multiply]: [i128; 3], m: i128, max: u64, [n, k]: [u64; 2]) -> Truth {
    let walk = |digit: i128| if digit < 0 { -digit * down } else { digit * up };
    let (mut best, mut prefixes) = ([i128::MAX, 0], BTreeMap::from([(i128::from(k), [0, 1])]));
    for _ in 0..66 {
        let mut shorter = BTreeMap::new();
        for (&prefix, &[cost, ways]) in &prefixes {
            best = merge(best, [cost + walk(prefix - i128::from(n)), ways]);
            for digit in (-3 * m..=3 * m).filter(|digit| (prefix - digit) % m == 0) {
                if (1..=max.into()).contains(&(prefix - digit)) {
                    let known = shorter.entry((prefix - digit) / m).or_insert([i128::MAX, 0]);
                    *known = merge(*known, [cost + multiply + walk(digit), ways]);
                }
            }
        }
        prefixes = shorter;
    }
    best
}

fn random_queries(rule: &Rule, count: usize) -> Vec<[u64; 2]> {
    let [sources, targets] = [1, 1 << 40].map(|seed| rules::positions(rule.board(), seed));
    sources.zip(targets).map(<[u64; 2]>::from).take(count).collect()
}

#[test]
fn one_multiplier_by_signed_digits() {
    for max in [(1 << 24) + 1, (1 << 31) - 1, 1 << 31, 10u64.pow(18), i64::MAX as u64] {
        for (costs, m) in [([1, 1, 1], 2), ([1, 1, 0], 2), ([2, 3, 5], 3)] {
            // A walk across the largest board would cost 2^63 or more.
            if max > 10u64.pow(18) && costs[0] > 1 {
                continue;
            }
            let [up, down, multiply] = costs;
            let rule = Rule::parse(&format!("+1:{up},-1:{down},*{m}:{multiply}"), max).unwrap();
            let mut queries = random_queries(&rule, 250);
            // Small queries among large ones make the classic kernel share its blocks.
            queries.extend(random_queries(&Rule::parse("+1", 1 << 24).unwrap(), 250));
            let expected: Vec<_> =
                queries.iter().map(|&query| by_signed_digits(costs, m, max, query)).collect();
            let case = Case {
                rule,
                modulus: None,
                queries: queries.repeat(5),
                expected: expected.repeat(5),
            };
            for simd in hideseek::internals::Simd::available() {
                case.assert_agrees(&case.solver(Engine::Direct, simd).unwrap(), Engine::Direct);
            }

            // Undone, the same routes lead from K to N.
            let undone = Rule::parse(&format!("-1:{up},+1:{down},/{m}:{multiply}"), max).unwrap();
            let turned: Vec<_> = queries.iter().map(|&[n, k]| [k, n]).collect();
            assert_eq!(solve(&Solver::new(&undone).unwrap(), &turned), expected, "{undone}");
        }
    }
}

/// Under `+3` and `+5`, the fewest coins are the most fives, in any order.
#[test]
fn offsets_by_binomials() {
    let rule = Rule::parse("+3,+5", 10u64.pow(18)).unwrap();
    let modulus = 1_000_000_006;
    let [exact, modular] = [Solver::builder(&rule), Solver::builder(&rule).modulo(modulus)];
    let (exact, modular) = (exact.build().unwrap(), modular.build().unwrap());
    for query @ [n, k] in random_queries(&rule, 600).into_iter().filter(|[n, k]| n + 15 < *k) {
        let threes = (0..5).find(|threes| (k - n - 3 * threes) % 5 == 0).unwrap();
        let steps = threes + (k - n - 3 * threes) / 5;
        let ways = (0..threes)
            .fold(num_bigint::BigUint::from(1u8), |ways, i| ways * (steps - i) / (i + 1));
        let shown = i64::try_from(&ways).map_or(-1, i128::from);
        assert_eq!(solve(&exact, &[query]), [[steps.into(), shown]], "{query:?}");
        let remainder = i128::try_from(ways % modulus).unwrap();
        assert_eq!(solve(&modular, &[query]), [[steps.into(), remainder]], "{query:?}");
    }
}

/// `meet` knows nothing of strides or origins, so where its search is short it can judge `direct`.
#[test]
fn direct_and_meet_agree_far_from_zero() {
    for moves in ["+1,-1,+7,-7,*3", "+1,-1,-10,*2,*3", "-1,/2,/3", "+2,-3,2x+1,10x-7", "+5,*2:0,*3"]
    {
        let rule = Rule::parse(moves, 10u64.pow(18)).unwrap();
        let mut queries = vec![];
        for (index, n) in rules::positions(rule.board(), 5).enumerate().take(300) {
            let mut k = n;
            for turn in 0..index % 7 {
                let next = rule.moves()[(index / 7 + turn * turn) % rule.moves().len()].op.apply(k);
                k = next.filter(|&next| next <= rule.max()).unwrap_or(k);
            }
            queries.push([n, k]);
        }
        let answers =
            |engine| solve(&Solver::with_engine(&rule, engine, 1 << 28).unwrap(), &queries);
        assert_eq!(answers(Engine::Direct), answers(Engine::Meet), "{rule}");
    }
}
