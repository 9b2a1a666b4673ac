//! Every engine, instruction set, direction and thread count against the naive judge.

use std::collections::BTreeSet;

use hideseek::internals::Simd;
use hideseek::{Engine, Error, Query, Rule, Solver, Table};
use proptest::prelude::*;

use crate::agreement::{Case, solve};
use crate::rules::{self, CLASSIC, GENERAL, LINEAR};
use crate::seeded::seeded;

fn classic(max: u64) -> Rule {
    Rule::parse("+1,-1,*2", max).unwrap()
}

#[test]
fn classic_moves_on_every_small_board() {
    for max in (0..70).chain([127, 128, 129, 255]) {
        let mut case = Case::from_sources(&classic(max), None, 0..=max);
        case.assert_served_by(CLASSIC);
        // Only long batches take the kernel.
        let times = 2048usize.div_ceil(case.queries.len());
        (case.queries, case.expected) = (case.queries.repeat(times), case.expected.repeat(times));
        case.assert_served_by(CLASSIC);
    }
}

#[test]
fn the_default_board_from_edge_and_random_sources() {
    let rule = Rule::default();
    let edges = [0, 1, 2, 3, 777, 49_999, 50_000, 50_001, 99_999, 100_000];
    let sources = edges.into_iter().chain(rules::positions(rule.board(), 1).take(4));
    Case::from_sources(&rule, None, sources).assert_served_by(CLASSIC);
    Case::from_sources(&rule, Some(7), [0]).assert_served_by(CLASSIC);
}

#[test]
fn boards_round_the_limits_of_the_kernel_and_of_narrow_cells() {
    for max in [(1 << 17) - 1, 1 << 17, (1 << 20) - 3] {
        Case::from_sources(&classic(max), None, [0, 3]).assert_served_by(CLASSIC);
    }
}

#[test]
fn every_batch_length_and_thread_count() {
    for (moves, engines) in [("+1,-1,*2", CLASSIC), ("+2,-1,*3", LINEAR)] {
        let rule = Rule::parse(moves, 299).unwrap();
        let all = Case::from_sources(&rule, None, 0..=299);
        // The last group is large enough to share its look-ups.
        let rows =
            (0..20_000).map(|row| row * 7919 % 90_000).chain((0..70_000).map(|row| row % 300));
        let rows: Vec<usize> = rows.collect();
        let first = |length: usize| Case {
            queries: rows[..length].iter().map(|&row| all.queries[row]).collect(),
            expected: rows[..length].iter().map(|&row| all.expected[row]).collect(),
            rule: rule.clone(),
            modulus: None,
        };
        for length in (0..11).chain(254..259).chain(1023..1027).chain(2046..2116) {
            first(length).assert_served_by(engines);
        }
        for threads in [1, 2, 3, 8] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| first(rows.len()).assert_served_by(engines));
        }
    }
}

/// Also asks `direct` one query at a time, which keeps it off its level tables.
fn assert_linear_rule_is_right(rule: &Rule, modulus: Option<u64>, seed: u64) {
    let case = Case::from_sources(rule, modulus, rules::positions(rule.board(), seed).take(6));
    case.assert_served_by(LINEAR);
    let solver = case.solver(Engine::Direct, Simd::Portable).unwrap();
    for (query, &expected) in case.queries.iter().zip(&case.expected).step_by(5) {
        assert_eq!(solve(&solver, &[*query]), [expected], "{rule}, {modulus:?}, {query:?}");
    }
}

/// Asks for one cell from each source of `case`. Given four sources, `bfs` searches backwards.
fn assert_one_target_is_right(case: &Case, cell: u64) {
    let cells = case.rule.board().cells() as usize;
    let rows = || (cell as usize..case.queries.len()).step_by(cells);
    let solver = case.solver(Engine::Bfs, Simd::Portable).unwrap();
    let answers = solve(&solver, &rows().map(|row| case.queries[row]).collect::<Vec<_>>());
    assert!(answers.into_iter().eq(rows().map(|row| case.expected[row])));
    assert_eq!(solver.stats().tables_backward, u64::from(rows().count() >= 4));
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_moves_on_any_small_board(rule in rules::general(50), modulus in rules::moduli()) {
        let case = Case::from_sources(&rule, modulus, rule.board().min()..=rule.max());
        case.assert_served_by(GENERAL);
        assert_one_target_is_right(&case, rule.board().cells() / 2);
    }

    #[test]
    fn meet_answers_a_batch_as_it_does_one_query(
        rule in rules::general(600),
        modulus in rules::moduli(),
        seed: u64,
    ) {
        let case = Case::from_sources(&rule, modulus, rules::positions(rule.board(), seed).take(2));
        let solver = case.solver(Engine::Meet, Simd::Portable).unwrap();
        case.assert_agrees(&solver, Engine::Meet);
        for (query, &expected) in case.queries.iter().zip(&case.expected).step_by(37) {
            // A new solver's lone query takes the general search.
            let solver = case.solver(Engine::Meet, Simd::Portable).unwrap();
            prop_assert_eq!(solve(&solver, &[*query]), [expected]);
        }
    }

    #[test]
    fn narrow_fronts_that_run_ahead(rule in rules::walking(), modulus in rules::moduli(), seed: u64) {
        let sources: BTreeSet<_> = rules::positions(rule.board(), seed).take(6).collect();
        let case = Case::from_sources(&rule, modulus, sources);
        case.assert_agrees(&case.solver(Engine::Bfs, Simd::Portable).unwrap(), Engine::Bfs);
        assert_one_target_is_right(&case, seed % rule.board().cells());
    }

    #[test]
    fn offsets_and_jumps_near_the_edges(rule in rules::linear(9, 80), modulus in rules::moduli(), seed: u64) {
        assert_linear_rule_is_right(&rule, modulus, seed);
    }

    /// With offsets this short, most walks are beyond the table and take the polynomial.
    #[test]
    fn offsets_and_jumps_on_long_boards(rule in rules::linear(5, 1500), modulus in rules::moduli(), seed: u64) {
        assert_linear_rule_is_right(&rule, modulus, seed);
    }
}

#[test]
fn ways_that_outgrow_every_cell() {
    for (moves, max, engines) in [
        ("+1,-1,+7,-7,*3", 30_000, LINEAR),
        ("+3,-5,+7", 100_000, LINEAR),
        ("+1,+2:2,-1", 400, LINEAR),
        ("+1:0,+2:0,-1", 200, GENERAL),
        ("-1:0,-2:0,-3:0", 200, GENERAL),
        ("x+1 if x<500,x+1 if x<600,x-1 if x>0", 200, GENERAL),
    ] {
        let rule = Rule::parse(moves, max).unwrap();
        for modulus in [None, Some(1_000_000_007), Some(1 << 40)] {
            let mut case = Case::from_sources(&rule, modulus, [max, 0, max / 2]);
            // A long walk is the worst case of `meet`.
            let rows = (0..case.queries.len()).step_by(1 + max as usize / 20);
            case.assert_agrees(&case.solver(Engine::Bfs, Simd::detect()).unwrap(), Engine::Bfs);
            if engines.contains(&Engine::Direct) {
                case.assert_agrees(
                    &case.solver(Engine::Direct, Simd::detect()).unwrap(),
                    Engine::Direct,
                );
            }
            (case.queries, case.expected) =
                rows.map(|row| (case.queries[row], case.expected[row])).unzip();
            case.assert_served_by(engines);
        }
    }
}

#[test]
fn a_cost_of_63_bits_is_an_error_and_not_unreachable() {
    for moves in [
        "+1:4611686018427387904",
        "+1:4611686018427387904,+5:18446744073709551615,-3",
        "+1:4611686018427387904,*2:18446744073709551615",
    ] {
        let rule = Rule::parse(moves, 9).unwrap();
        for &engine in LINEAR {
            let solver = Solver::with_engine(&rule, engine, 1 << 20).unwrap();
            assert_eq!(solver.solve(Query::new(3, 4)).unwrap().steps(), Some(1 << 62));
            for k in 5..=9 {
                let alone = solver.solve(Query::new(3, k));
                assert!(matches!(alone, Err(Error::CostOverflow { n: 3, .. })), "{moves} {engine}");
                let queries = [[[3u64, 4]; 40].as_slice(), &[[3, k], [3, 9]]].concat();
                let in_batch = solver.solve_batch(&queries[..], &mut [[0i64; 2]; 42][..], &());
                assert!(
                    matches!(in_batch, Err(Error::InBatch { index: 40, .. })),
                    "{moves} {engine}"
                );
            }
        }
        assert!(matches!(Table::build(&rule, 3).unwrap().get(9), Err(Error::CostOverflow { .. })));
    }
}

#[test]
fn engines_refuse_what_their_proofs_do_not_cover() {
    for (engine, rule) in [
        (Engine::Sweep, "+1,-1,*2 on 1..=99"),
        (Engine::Sweep, "+1,-1,*2 on 0..=99 avoiding 13"),
        (Engine::Sweep, "+1,-1,*2:2 on 0..=99"),
        (Engine::Direct, "+1,-1,*2 on 0..=99 avoiding 13"),
        (Engine::Direct, "+1:0,-1,*2 on 0..=99"),
        (Engine::Direct, "+1,*2,/3 on 0..=99"),
        (Engine::Direct, "+1,2x/3 on 0..=99"),
        (Engine::Direct, "+7,-5 on 0..=10"),
        (Engine::Direct, "+5000,-4999 on 0..=100000"),
    ] {
        let refusal = Solver::with_engine(&rule.parse().unwrap(), engine, 1 << 28);
        assert!(matches!(refusal, Err(Error::Usage(_))), "{engine}, {rule}");
    }
}

#[test]
fn meet_stays_exact_as_the_ways_outgrow_its_slots() {
    // Six moves to one cell fill its slot before the last of them has arrived.
    let parallel: Vec<_> = (0..6).map(|index| format!("x+1 if x<{}", 500 + index)).collect();
    // From block to block of 32 cells, routes fork four times, and then 15 of the 16 gather.
    let gathering = "x//32*32+32+x%16*2 if x//32%5<4,x//32*32+33+x%16*2 if x//32%5<4,\
        x//32*32+32 if x//32%5==4 and x%32>0";
    // After nine steps each, both sides still fit their slots, and their products pass 2^63.
    let offsets: Vec<_> = (250..264).map(|offset| format!("+{offset}")).collect();
    for (moves, max) in [(&*parallel.join(","), 40), (gathering, 1600), (&offsets.join(","), 5000)]
    {
        let rule = Rule::parse(moves, max).unwrap();
        for modulus in [None, Some(1_000_000_007)] {
            let case = Case::from_sources(&rule, modulus, [0]);
            for (&query, &expected) in case.queries.iter().zip(&case.expected).step_by(3) {
                // A solver that has once run out of room keeps to the general search.
                let solver = case.solver(Engine::Meet, Simd::Portable).unwrap();
                assert_eq!(solve(&solver, &[query; 2]), [expected; 2], "{moves}, {query:?}");
            }
        }
    }
}
