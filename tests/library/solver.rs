//! What a `Solver` does beside being right: layouts, planning, caching, limits and cancellation.

use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hideseek::{
    Answer, ConvertedQueries, Engine, Error, Observer, Query, Remedy, Rule, Solver, Table,
    TableFile,
};
use rayon::prelude::*;

use crate::agreement::{Case, solve};

const E18: u64 = 10u64.pow(18);

fn rule(moves: &str, max: u64) -> Rule {
    Rule::parse(moves, max).unwrap()
}

#[test]
fn every_layout_and_width_gives_the_same_answers() {
    for (moves, engine) in
        [("+1,-1,*2", Engine::Auto), ("+2,*3", Engine::Direct), ("+2,*3", Engine::Bfs)]
    {
        let case = Case::from_sources(&rule(moves, 9_000), None, [5, 0, 700, 8_999]);
        let (solver, rows) =
            (Solver::with_engine(&case.rule, engine, 1 << 26).unwrap(), case.queries.len());
        let [n, k] = [0, 1]
            .map(|end| case.queries.iter().map(|query| query[end] as i32).collect::<Vec<_>>());
        let (mut steps, mut ways) = (vec![0i32; rows], vec![0i32; rows]);
        solver.solve_batch((&n[..], &k[..]), (&mut steps[..], &mut ways[..]), &()).unwrap();
        let columns = steps.iter().zip(&ways).map(|(&steps, &ways)| [steps, ways].map(i128::from));
        assert!(columns.eq(case.expected.iter().copied()), "{moves} {engine}");

        let pairs: Vec<[u32; 2]> =
            case.queries.iter().map(|query| query.map(|end| end as u32)).collect();
        let mut answers = vec![Answer::default(); rows];
        solver.solve_batch(&pairs[..], &mut answers[..], &()).unwrap();
        assert!(
            answers
                .iter()
                .map(|answer| answer.ways().map(|ways| ways as i32))
                .eq(ways.into_iter().map(Some))
        );
    }
}

#[test]
fn the_first_bad_value_is_named_with_its_index() {
    for moves in ["+1,-1,*2", "+1,-1,*3", "+1,*2,/3"] {
        let solver = Solver::new(&rule(moves, 999)).unwrap();
        for (bad, problem) in [(-3, "-3 is negative"), (1 << 32, "4294967296 is off the board")] {
            let mut queries = vec![[5i64, 17]; 100_000];
            (queries[70_000][1], queries[90_000][0]) = (bad, -1);
            let error = solver
                .solve_batch(&queries[..], &mut vec![[0i64; 2]; 100_000][..], &())
                .unwrap_err();
            assert!(error.to_string().starts_with(&format!("index 70000: {problem}")), "{error}");
        }
    }
    let floored = Solver::new(&"+1,-1,*2 on 1..=9".parse().unwrap()).unwrap();
    assert_eq!(floored.solve(Query::new(0, 5)).unwrap_err().remedy(), Some(Remedy::LowerMin));

    let fibonacci = Solver::new(&rule("+1,+2:2", 99)).unwrap();
    let error =
        fibonacci.solve_batch(&[[0u32, 45], [0, 99], [0, 46]][..], &mut [[0i32; 2]; 3][..], &());
    assert_eq!(error.unwrap_err().to_string().split(" is ").next(), Some("index 2: 2971215073"));
}

#[test]
fn auto_weighs_rows_against_tables() {
    let engines = |moves, queries: &mut dyn Iterator<Item = [u64; 2]>| {
        let solver = Solver::new(&rule(moves, 100_000)).unwrap();
        solve(&solver, &queries.collect::<Vec<_>>());
        solver.stats().engines
    };
    let scattered = |rows: u64| (0..rows).map(|row| [row * 7919 % 100_000, row * 104_729 % 99_991]);
    assert_eq!(engines("+1,-1,*2,*3", &mut scattered(50_000)), [Engine::Direct]);
    assert_eq!(
        engines("+1,-1,*2,*3", &mut scattered(50_000).map(|[n, k]| [n % 2, k])),
        [Engine::Bfs]
    );
    assert_eq!(engines("+1,-1,*2,/2", &mut scattered(200)), [Engine::Meet]);
    assert_eq!(engines("+1,-1,*2,/2", &mut scattered(2000).map(|[n, _]| [n, 1])), [Engine::Bfs]);
    // A long walk is no work for a search from both ends.
    assert!(engines("+1,-1,x xor 1", &mut [[0, 100_000]].into_iter()).contains(&Engine::Bfs));
}

#[test]
fn tables_are_kept_between_calls_while_they_fit() {
    let case = Case::from_sources(&rule("+1,-1,*2,/2", 2_000), None, 0..20);
    for (memory, tables) in [(16 << 20, 20), (300 << 10, 59)] {
        let builder =
            Solver::builder(&case.rule).engine(Engine::Bfs).threads(NonZero::<usize>::MIN);
        let solver = builder.memory(memory).build().unwrap();
        (0..3).for_each(|_| case.assert_agrees(&solver.clone(), Engine::Bfs));
        let built = solver.stats().tables_built;
        assert!(if tables == 20 { built == 20 } else { built >= tables }, "{built} in {memory}");
    }
}

#[test]
fn one_solver_serves_many_threads_of_the_pool_that_it_uses() {
    let case = Case::from_sources(&rule("+1,-1,*2,/2", 500), None, 0..9);
    let solver = Solver::new(&case.rule).unwrap();
    (0..16).into_par_iter().for_each(|_| case.assert_agrees(&solver, Engine::Auto));
}

#[test]
fn stored_tables_answer_their_sources_and_engines_the_rest() {
    let open = || {
        TableFile::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version-1.hst"))
            .unwrap()
    };
    let case = Case::from_sources(open().rule(), Some(3), [0, 5, 6]);
    for engine in [Engine::Auto, Engine::Bfs, Engine::Direct] {
        let solver = Solver::builder(&case.rule)
            .engine(engine)
            .modulo(3)
            .stored_tables(open())
            .build()
            .unwrap();
        case.assert_agrees(&solver, engine);
        assert_eq!(solver.stats().queries_stored, 202);
    }
    let refusal = Solver::builder(&Rule::default()).stored_tables(open()).build();
    assert!(matches!(refusal, Err(Error::Data { .. })));
}

#[test]
fn whether_a_query_fits_does_not_depend_on_the_threads() {
    let (rule, query) = (rule("+1,-1,*2,/2", 10u64.pow(12)), Query::new(1_234, 76_543));
    let outcomes = |threads| {
        let builder = Solver::builder(&rule).threads(NonZero::new(threads).unwrap());
        let solve =
            |bits: u32| builder.clone().memory(1 << bits).build().unwrap().solve(query).ok();
        (12..26).map(solve).collect::<Vec<_>>()
    };
    assert!(outcomes(1)[0].is_none() && outcomes(1)[13].is_some());
    assert_eq!(outcomes(1), outcomes(64));
}

#[test]
fn a_table_that_outgrows_the_memory_leaves_the_query_to_a_search() {
    // Narrow cells fit, but the ways outgrow them.
    let (crowded, queries) = (rule("+1,+2:2,x xor 1:9", 10_000), [[0, 5]; 5_000]);
    let forced = Solver::with_engine(&crowded, Engine::Bfs, 300_000).unwrap();
    assert!(matches!(forced.solve(Query::new(0, 5)), Err(Error::Memory { .. })));
    let auto = Solver::with_engine(&crowded, Engine::Auto, 300_000).unwrap();
    assert_eq!(solve(&auto, &queries), [[5, 8]; 5_000]);
}

#[test]
fn a_formula_that_cannot_be_computed_is_an_error_and_not_a_missing_move() {
    for engine in [Engine::Auto, Engine::Bfs, Engine::Meet] {
        let solver = Solver::with_engine(&rule("+1,2**x%7", 999), engine, 1 << 24).unwrap();
        let error = solver.solve(Query::new(120, 200)).unwrap_err();
        assert!(
            matches!(&error, Error::MoveOverflow { formula, position: 127, .. } if formula == "2**x%7"),
            "{error}"
        );
    }
}

struct Patience {
    polls_left: AtomicU64,
    done: AtomicU64,
}

impl Observer for Patience {
    fn advance(&self, count: u64) {
        self.done.fetch_add(count, Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.polls_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err()
    }
}

#[test]
fn progress_adds_up_and_work_can_be_cancelled() {
    let many: Vec<_> = (0..100_000).map(|row| [row % 50, row % 999]).collect();
    let run = |rule: &Rule, engine, queries: &[[u64; 2]], polls: u64| {
        let observer = Patience { polls_left: polls.into(), done: 0.into() };
        let solver = Solver::with_engine(rule, engine, 1 << 30).unwrap();
        let outcome =
            solver.solve_batch(queries, &mut vec![[0i64; 2]; queries.len()][..], &observer);
        outcome.map(|()| observer.done.into_inner())
    };
    for (moves, engine) in
        [("+1,-1,*2", Engine::Auto), ("+1,*3", Engine::Direct), ("+1,*3", Engine::Bfs)]
    {
        assert_eq!(run(&rule(moves, 999), engine, &many, u64::MAX).unwrap(), 100_000);
        assert!(matches!(run(&rule(moves, 999), engine, &many, 2), Err(Error::Cancelled)));
    }
    let endless = run(&rule("+1,-1,*2,/2", E18), Engine::Meet, &[[E18 / 7, E18 / 3]], 3);
    assert!(matches!(endless, Err(Error::Cancelled)));
}

#[test]
fn converted_queries_give_the_same_answers() {
    for engine in [Engine::Auto, Engine::Bfs, Engine::Direct] {
        let case = Case::from_sources(&rule("+1,-1,*2", 9_000), None, [5, 0, 700, 8_999]);
        let queries: Vec<_> = case.queries.iter().map(|&[n, k]| Query::new(n, k)).collect();
        let read = |first: usize, block: &mut [Query]| {
            block.copy_from_slice(&queries[first..][..block.len()]);
        };
        let solver = Solver::with_engine(&case.rule, engine, 1 << 26).unwrap();
        let mut answers = vec![[0i64; 2]; queries.len()];
        let converted = ConvertedQueries::new(queries.len(), &read);
        solver.solve_batch(converted, &mut answers[..], &()).unwrap();
        assert!(answers.iter().map(|answer| answer.map(i128::from)).eq(case.expected), "{engine}");
    }
}

#[test]
fn a_quick_answer_is_right_or_absent() {
    for moves in ["+1,-1,*2", "+1,-1,+7,-7,*3", "-1,/2,/3", "+1,*2,/3"] {
        let rule = rule(moves, 2_000);
        let (solver, table) = (Solver::new(&rule).unwrap(), Table::build(&rule, 700).unwrap());
        let mut answered = 0;
        for k in 0..=2_000 {
            if let Some(answer) = solver.try_solve(Query::new(700, k)).unwrap() {
                assert_eq!(answer, table.get(k).unwrap(), "{moves} to {k}");
                answered += 1;
            }
        }
        assert!(answered > 100, "{moves}");
        assert_eq!(solver.stats().tables_built, 0);
        assert!(solver.try_solve(Query::new(0, 2_001)).is_err());
    }
    let endless = Solver::with_engine(&rule("+1", E18), Engine::Meet, 1 << 30).unwrap();
    assert_eq!(endless.try_solve(Query::new(0, E18)).unwrap(), None);
}

/// `rows` queries on `0..=max` in no order, from so many `sources` starting at `first`.
fn scattered(rows: u64, first: u64, sources: u64, max: u64) -> Vec<[u64; 2]> {
    (0..rows).map(|row| [first + row * 7919 % sources, row * 104_729 % (max + 1)]).collect()
}

#[test]
fn threads_that_share_a_solver_may_evict_each_others_tables() {
    let rule = rule("+1,-1,*2,*3", 500);
    let direct = Solver::with_engine(&rule, Engine::Direct, 1 << 26).unwrap();
    // The cache has room for the tables of one thread, but not for those of two.
    let shared = Solver::with_engine(&rule, Engine::Bfs, 1 << 20).unwrap();
    std::thread::scope(|scope| {
        for first in [0, 100, 200] {
            let (shared, queries) = (&shared, scattered(500, first, 50, 500));
            let expected = solve(&direct, &queries);
            scope.spawn(move || {
                (0..300).for_each(|_| assert_eq!(solve(shared, &queries), expected))
            });
        }
    });
}

#[test]
fn a_batch_beyond_memory_builds_each_table_once() {
    let one_large_source = [scattered(200_000, 0, 600, 2_000), scattered(150_000, 300, 1, 2_000)];
    let few_targets = scattered(200_000, 0, 400, 2_000).into_iter().map(|[n, k]| [k, n]);
    for (queries, tables) in [
        (scattered(200_000, 0, 600, 2_000), 600),
        (scattered(200_000, 0, 5, 2_000), 5),
        (one_large_source.concat(), 600),
        (few_targets.collect(), 400),
    ] {
        for moves in ["+1,-1,*2", "+1,-1,*3"] {
            let rule = rule(moves, 2_000);
            let direct = Solver::with_engine(&rule, Engine::Direct, 1 << 26).unwrap();
            let solver = Solver::with_engine(&rule, Engine::Bfs, 1 << 20).unwrap();
            assert!(solve(&solver, &queries) == solve(&direct, &queries), "{moves}");
            assert_eq!(solver.stats().tables_built, tables, "{moves}");
        }
    }
}

#[test]
fn a_batch_beyond_memory_fills_every_layout() {
    // Odd targets are unreachable from even sources, so -1 is among the answers.
    let rule = rule("+2,-2,*2", 2_000);
    let direct = Solver::with_engine(&rule, Engine::Direct, 1 << 26).unwrap();
    let solver = Solver::with_engine(&rule, Engine::Bfs, 1 << 20).unwrap();
    // The tables of few sources are kept between windows. Many sources are cut into ranges.
    for sources in [5, 600] {
        let queries = &scattered(200_000, 0, sources, 2_000)[..];
        let (expected, rows) = (solve(&direct, queries), queries.len());
        assert!(expected.contains(&[-1, 0]));

        let mut pairs = vec![[7i32; 2]; rows];
        solver.solve_batch(queries, &mut pairs[..], &()).unwrap();
        let (mut narrow_steps, mut narrow_ways) = (vec![7i32; rows], vec![7i32; rows]);
        solver.solve_batch(queries, (&mut narrow_steps[..], &mut narrow_ways[..]), &()).unwrap();
        let (mut steps, mut ways) = (vec![7i64; rows], vec![7i64; rows]);
        solver.solve_batch(queries, (&mut steps[..], &mut ways[..]), &()).unwrap();
        for (row, &truth) in expected.iter().enumerate() {
            assert_eq!(pairs[row].map(i128::from), truth);
            assert_eq!([narrow_steps[row], narrow_ways[row]].map(i128::from), truth);
            assert_eq!([steps[row], ways[row]].map(i128::from), truth);
        }
    }
}

#[test]
fn a_batch_beyond_memory_fails_at_its_first_bad_query() {
    // Each move costs 2^61, so four are too many. The two bad queries have far apart sources.
    let rule = rule("+1:2305843009213693952", 2_000);
    let mut queries: Vec<_> = (0..100_000).map(|row| [row % 900, row % 900 + 3]).collect();
    (queries[40_000], queries[70_000]) = ([800, 804], [1, 5]);
    let solver = Solver::with_engine(&rule, Engine::Bfs, 1 << 20).unwrap();
    let mut answers = vec![[0i64; 2]; queries.len()];
    let error = solver.solve_batch(&queries[..], &mut answers[..], &()).unwrap_err();
    assert!(matches!(error, Error::InBatch { index: 40_000, .. }), "{error}");
}
