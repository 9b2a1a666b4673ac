//! Every engine, instruction set, direction and thread count against the naive judge.

use hideseek::internals::{
    Direct, Memo, NoStoredTables, Pair, Plan, Recurrence, Simd, Word, Work, Workload,
};
use hideseek::{Answer, Engine, Error, Query, Rule, Solver, Table};
use proptest::prelude::*;

use crate::naive::{self, Truth};
use crate::support::{generated, seeded};

const ENGINES: [Engine; 4] = [Engine::Auto, Engine::Bfs, Engine::Sweep, Engine::Direct];

fn solve<W: Word>(plan: &Plan, queries: &[Pair<u64>]) -> (Vec<Truth>, Work) {
    let queries: Vec<Pair<W>> = queries.iter().map(|query| query.map(W::narrow)).collect();
    let mut answers = vec![Pair::default(); queries.len()];
    let work = plan.solve(&NoStoredTables, &queries, &mut answers).unwrap();
    (answers.iter().map(|answer| answer.map(|value| value.signed().into())).collect(), work)
}

/// Holds all that serves `rule` to `expected`, in both widths where the rule has two.
fn assert_all_agree(rule: &Rule, queries: &[Pair<u64>], expected: &[Truth]) {
    let is_narrow = rule.moves() == Rule::default().moves() && rule.max() < 1 << 31;
    for (engine, simd) in ENGINES
        .into_iter()
        .flat_map(|engine| Simd::available().into_iter().map(move |simd| (engine, simd)))
    {
        let Ok(plan) = Plan::new(rule, engine, simd, 1 << 28, rayon::current_num_threads()) else {
            continue;
        };
        let narrow = is_narrow.then(|| solve::<u32>(&plan, queries).0);
        for answers in narrow.into_iter().chain([solve::<u64>(&plan, queries).0]) {
            if let Some(row) = (0..queries.len()).find(|&row| answers[row] != expected[row]) {
                panic!(
                    "{rule}, {engine}, {simd:?}, {:?}: {:?} is not {:?}",
                    queries[row], answers[row], expected[row]
                );
            }
        }
    }
}

fn assert_sources_agree(rule: &Rule, sources: impl IntoIterator<Item = u64>) {
    let (mut queries, mut expected) = (vec![], vec![]);
    for n in sources {
        queries.extend((0..=rule.max()).map(|k| [n, k]));
        expected.extend(naive::table(rule, n));
    }
    assert_all_agree(rule, &queries, &expected);
    // Only long batches take the kernel.
    if queries.len() < 2048 {
        let times = 2048usize.div_ceil(queries.len());
        assert_all_agree(rule, &queries.repeat(times), &expected.repeat(times));
    }
}

fn default_moves(max: u64) -> Rule {
    Rule::parse("+1,-1,*2", max).unwrap()
}

fn answer(moves: &str, max: u64, n: u64, k: u64) -> hideseek::Result<(Option<u64>, Option<u64>)> {
    let answer = Solver::new(&Rule::parse(moves, max)?)?.solve(Query::new(n, k))?;
    Ok((answer.steps(), answer.ways()))
}

#[test]
fn default_moves_on_every_small_board() {
    (0..70)
        .chain([127, 128, 129, 255])
        .for_each(|max| assert_sources_agree(&default_moves(max), 0..=max));
}

#[test]
fn default_board_from_edge_and_random_sources() {
    let random = generated(Workload::Uniform, 4, None, 100_000).into_iter().map(|[n, _]| n);
    assert_sources_agree(
        &Rule::default(),
        [0, 1, 2, 3, 777, 49_999, 50_000, 50_001, 99_999, 100_000].into_iter().chain(random),
    );
}

#[test]
fn boards_round_the_limits_of_the_kernel_and_of_narrow_cells() {
    for max in [(1 << 17) - 1, 1 << 17, (1 << 20) - 3] {
        assert_sources_agree(&default_moves(max), [0, 3]);
    }
}

#[test]
fn every_batch_length_and_thread_count() {
    let rule = default_moves(999);
    let tables: Vec<_> = (0..=999).map(|n| naive::table(&rule, n)).collect();
    let mut queries = generated(Workload::Edge, 30_000, None, 999);
    // One group large enough to share its look-ups.
    queries.extend(generated(Workload::Grouped, 140_000, Some(1), 999));
    let expected: Vec<_> = queries.iter().map(|&[n, k]| tables[n as usize][k as usize]).collect();
    for length in (0..4).chain(254..259).chain(2046..2116) {
        assert_all_agree(&rule, &queries[..length], &expected[..length]);
    }
    for threads in [1, 2, 3, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| assert_all_agree(&rule, &queries, &expected));
    }
}

/// No table reaches these boards, so the judge is the general recurrence, itself judged below.
#[test]
fn huge_boards_agree_with_the_general_recurrence() {
    for max in [(1 << 24) + 1, (1 << 31) - 1, 1 << 31, 10u64.pow(18), i64::MAX as u64] {
        let rule = default_moves(max);
        let mut queries: Vec<_> = Workload::ALL
            .into_iter()
            .flat_map(|workload| generated(workload, 1500, None, max))
            .collect();
        let small = generated(Workload::Edge, 3000, None, 1 << 24);
        queries.extend(
            small
                .iter()
                .enumerate()
                .map(|(row, &query)| if row % 50 == 0 { [3, max] } else { query }),
        );
        let (general, mut expected) =
            (Direct::General(Recurrence::new(&rule, 0).unwrap()), queries.clone());
        general.solve(&queries, &mut expected, &mut Memo::default()).unwrap();
        for simd in Simd::available() {
            let plan = Plan::new(&rule, Engine::Direct, simd, 1 << 20, 1).unwrap();
            let answers = if max < 1 << 31 {
                solve::<u32>(&plan, &queries)
            } else {
                solve::<u64>(&plan, &queries)
            };
            assert!(
                answers.0.into_iter().eq(expected.iter().map(|answer| answer.map(i128::from))),
                "{rule}"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn random_rules_in_both_directions(rule in naive::rules(70), target in 0..1000u64) {
        let tables: Vec<_> = (0..=rule.max()).map(|n| naive::table(&rule, n)).collect();
        let all: Vec<_> = (0..=rule.max()).flat_map(|n| (0..=rule.max()).map(move |k| [n, k])).collect();
        assert_all_agree(&rule, &all, &tables.concat());

        let k = target % (rule.max() + 1);
        let column: Vec<_> = (0..=rule.max()).cycle().take(all.len().max(4)).map(|n| [n, k]).collect();
        let (answers, work) = solve::<u64>(&Plan::new(&rule, Engine::Bfs, Simd::Portable, 1 << 20, 2).unwrap(), &column);
        prop_assert!(answers.into_iter().eq(column.iter().map(|&[n, k]| tables[n as usize][k as usize])));
        prop_assert_eq!(work.tables_backward, u64::from(rule.max() >= 3));
    }
}

#[test]
fn cells_widen_as_the_ways_grow_and_then_saturate() {
    for (moves, max) in [
        ("+1,-1,+7,-7,*3", 100_000),
        ("+1,+2:2", 200),
        ("+1:0,+2:0,-1", 200),
        ("-1:0,-2:0,-3:0", 200),
    ] {
        assert_sources_agree(&Rule::parse(moves, max).unwrap(), [max, 0, max / 2]);
    }
    // The ways are Fibonacci numbers, of which the 92nd is the last below 2^63.
    assert_eq!(answer("+1,+2:2", 99, 0, 91).unwrap(), (Some(91), Some(7_540_113_804_746_346_429)));
    assert_eq!(answer("+1,+2:2", 99, 0, 92).unwrap(), (Some(92), None));
}

#[test]
fn a_cost_of_63_bits_is_an_error_and_not_unreachable() {
    for moves in ["+1:4611686018427387904", "+1:4611686018427387904,+5:18446744073709551615,-3"] {
        let rule = Rule::parse(moves, 9).unwrap();
        for solver in ENGINES
            .into_iter()
            .filter_map(|engine| Solver::with_engine(&rule, engine, 1 << 20).ok())
        {
            assert_eq!(solver.solve(Query::new(3, 4)).unwrap().steps(), Some(1 << 62));
            for k in 5..=9 {
                assert!(
                    matches!(solver.solve(Query::new(3, k)), Err(Error::CostOverflow { n: 3, .. })),
                    "{moves}"
                );
            }
        }
        assert!(matches!(Table::build(&rule, 3).unwrap().get(9), Err(Error::CostOverflow { .. })));
    }
    assert_eq!(
        answer("+1:9223372036854775807", 9, 3, 4).unwrap(),
        (Some(i64::MAX as u64), Some(1))
    );
    assert_eq!(answer("+1:9223372036854775807", 9, 3, 2).unwrap(), (None, Some(0)));
    assert_eq!(
        answer("+1,-1,*2", i64::MAX as u64, i64::MAX as u64, 0).unwrap(),
        (Some(i64::MAX as u64), Some(1))
    );
}

#[test]
fn known_values() {
    for (moves, max, n, k, steps, ways) in [
        ("+1,-1,*2", 100_000, 5, 17, Some(4), 2),
        ("+1,-1,*2", 100_000, 1, 7, Some(4), 4),
        ("+1,-1,*2", 100_000, 0, 27_853, Some(23), 68),
        ("+1,-1,*2", 15, 8, 15, Some(3), 1),
        ("+1,-1,*2", 16, 8, 15, Some(2), 1),
        ("+1,-1,*2:0", 100_000, 5, 17, Some(2), 2),
        ("+1,-1:0,*2", 100_000, 5, 17, Some(2), 2),
        ("+2,+3", 100_000, 0, 1, None, 0),
        ("+1,-1,*2", 10u64.pow(18), 0, 10u64.pow(18), Some(76), 48),
    ] {
        assert_eq!(answer(moves, max, n, k).unwrap(), (steps, Some(ways)), "{moves} {n} {k}");
    }
}

#[test]
fn the_solver_refuses_what_it_cannot_do() {
    let solver = Solver::new(&Rule::default()).unwrap();
    let queries = [Query::new(1, 2), Query::new(1, 100_001), Query::new(u64::MAX, 0)];
    let refusal = solver.solve_into(&queries, &mut [Answer::default(); 3]);
    assert!(matches!(refusal, Err(Error::OffBoard { position: 100_001, .. })));

    let many = Rule::parse("+1,-1,*2,*3,*5,*7,*11,*13", 10u64.pow(18)).unwrap();
    let refusal =
        Solver::with_engine(&many, Engine::Auto, 1 << 16).unwrap().solve(Query::new(0, many.max()));
    assert!(matches!(refusal, Err(Error::Memory { .. })));

    // Narrow cells fit, but the ways outgrow them.
    let crowded = Rule::parse("+1,+2:2", 10_000).unwrap();
    let refusal =
        Solver::with_engine(&crowded, Engine::Bfs, 100_000).unwrap().solve(Query::new(0, 5));
    assert!(matches!(refusal, Err(Error::Memory { .. })));
}

#[test]
fn auto_weighs_rows_against_tables() {
    let rule = Rule::parse("+1,-1,*2,*3", 10_000).unwrap();
    let plan =
        Plan::new(&rule, Engine::Auto, Simd::detect(), 1 << 28, rayon::current_num_threads())
            .unwrap();
    let engines = |queries: Vec<_>| Vec::from_iter(solve::<u64>(&plan, &queries).1.engines);
    assert_eq!(engines(generated(Workload::Far, 100, None, 10_000)), [Engine::Direct]);
    assert_eq!(
        engines(
            generated(Workload::Far, 100_000, None, 10_000)
                .iter()
                .map(|&[n, k]| [n % 2, k])
                .collect()
        ),
        [Engine::Bfs]
    );
}
