//! The search from many sources and the grid of far queries, against the naive judge. Thresholds are
//! lowered so that small boards reach them.

use std::num::NonZero;

use hideseek::internals::{Simd, Thresholds};
use hideseek::{Engine, Rule, Solver};
use proptest::prelude::*;
use proptest::sample::select;

use crate::agreement::{Case, solve};
use crate::naive;
use crate::rules;
use crate::seeded::seeded;

/// Every rule of one cost is searched in lanes, and `direct` has no level tables.
const EAGER: Thresholds = Thresholds {
    skips_slower_paths: false,
    min_tables_for_lanes: 1,
    min_lanes: 1,
    max_level_rows: 1,
    ..Thresholds::DEFAULT
};

/// Every count above 1 is found again after the search.
const RECOUNTED: Thresholds = Thresholds { min_large_ways: 2, cells_per_large_count: 1, ..EAGER };

/// Some lanes of most searches are given up.
const NARROW: Thresholds =
    Thresholds { max_lane_depth: 10, min_large_ways: 4, cells_per_large_count: 8, ..EAGER };

fn solvers(case: &Case, engine: Engine, thresholds: Thresholds, threads: usize) -> Vec<Solver> {
    let mut builder = Solver::builder(&case.rule).engine(engine).thresholds(thresholds);
    builder = builder.threads(NonZero::new(threads).unwrap());
    if let Some(modulus) = case.modulus {
        builder = builder.modulo(modulus);
    }
    let build = |simd| builder.clone().instruction_set(simd).build().unwrap();
    Simd::available().into_iter().map(build).collect()
}

/// The second batch is answered from the tables that the first has left in the cache.
fn assert_bfs_is_right(case: &Case, thresholds: Thresholds, threads: usize) {
    for solver in solvers(case, Engine::Bfs, thresholds, threads) {
        case.assert_agrees(&solver, Engine::Bfs);
        let built = solver.stats().tables_built;
        case.assert_agrees(&solver, Engine::Bfs);
        assert_eq!(solver.stats().tables_built, built);
    }
}

fn with_one_cost(rule: &Rule, cost: u64) -> Rule {
    let moves = rule.moves().iter().map(|step| hideseek::Move::new(step.op, cost));
    Rule::new_on(moves, rule.board().clone()).unwrap()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn many_sources_under_any_moves(
        rule in rules::general(260),
        cost in select(vec![1, 1, 3, 1 << 40]),
        modulus in rules::moduli(),
        count in select(vec![1, 2, 31, 32, 33, 63, 64, 65]),
        spacing in 1..4usize,
        thresholds in select(vec![EAGER, RECOUNTED, NARROW]),
        threads in 1..3usize,
    ) {
        let rule = with_one_cost(&rule, cost);
        let sources = || (rule.board().min()..=rule.max()).step_by(spacing).take(count);
        assert_bfs_is_right(&Case::from_sources(&rule, modulus, sources()), thresholds, threads);

        // From every cell to the same few, which are searched backwards.
        let mut case = Case::from_sources(&rule, modulus, rule.board().min()..=rule.max());
        let targets: Vec<u64> = sources().collect();
        let rows = case.queries.iter().zip(&case.expected);
        (case.queries, case.expected) = rows.filter(|([_, k], _)| targets.contains(k)).unzip();
        assert_bfs_is_right(&case, thresholds, threads);
    }

    #[test]
    fn far_queries_under_any_linear_moves(
        rule in prop_oneof![rules::linear(1, 1500), rules::linear(7, 4000)],
        modulus in rules::moduli(),
        seed: u64,
    ) {
        let mut case = Case::from_sources(&rule, modulus, rules::positions(rule.board(), seed).take(3));
        // Under dividing moves the far end is the source.
        case.queries.extend((rule.board().min()..=rule.max()).map(|k| [rule.max(), k]));
        case.expected.extend(naive::table_modulo(&rule, rule.max(), modulus));
        for solver in solvers(&case, Engine::Direct, EAGER, 1) {
            case.assert_agrees(&solver, Engine::Direct);
        }
    }
}

#[test]
fn lanes_of_full_size_that_overflow_are_searched_again() {
    // The first has routes of hundreds of moves. Under the second, each move can be made in four ways.
    let many_ways = "+1,x+1 if x>=0,x+1 if x>-1,x+1 if x>-2,1500-x";
    for (moves, modulus) in [("+1,-1,1500-x", None), (many_ways, None), (many_ways, Some(1_000))] {
        let case = Case::from_sources(&Rule::parse(moves, 1500).unwrap(), modulus, 480..520);
        assert_bfs_is_right(&case, EAGER, 1);
    }
}

#[test]
fn each_unrolled_form_of_the_single_search_is_right_on_wide_levels() {
    let rules = [
        "-1,*2",
        "+1,-1,*3",
        "+1,-1,*2,*3",
        "+1,-1,-10,*2",
        "+1,-1,+7,-7,*3",
        "+1,-1,*2,/3",
        "+1,-1,*2,*3,/2,/3",
        "+1,-1,*2,x//3",
        "+1,-1,2x,3x+1 if x%2==1,x//3",
        "+1,-1,9000-x",
        "2x%9001,(x+1)%9001",
        "2x%9001,(x+1)%9001,x//3",
        "2x%9001,(x+1)%9001,x//3,x*x%9001",
        "2x%9001,(x+1)%9001,x//3,x*x%9001,9000-x",
        "+1,*2,/3,/5,x//7",
    ];
    for moves in rules {
        let case = Case::from_sources(&Rule::parse(moves, 9000).unwrap(), None, [0, 1, 4321, 9000]);
        assert_bfs_is_right(&case, Thresholds::DEFAULT, 1);
    }
}

#[test]
fn a_reused_table_keeps_nothing_of_a_search_that_reached_few_cells() {
    let rules = [
        "*2,/3,*5,/7 on 0..=3000",
        "*2:2,/3,*5:3 on 0..=3000 avoiding 12,40-49",
        "*2:0,/3 on 0..=3000",
        "-1,/2 on 0..=3000",
        "x//2,x*x on 0..=3000",
    ];
    for rule in rules {
        let rule: Rule = rule.parse().unwrap();
        let solver = Solver::builder(&rule).engine(Engine::Bfs).build().unwrap();
        let mut builder = solver.table_builder().unwrap();
        for source in [6, 12, 7, 2999, 45, 90, 0, 2500, 30, 1] {
            let (table, fresh) =
                (builder.build(source), solver.table_builder().unwrap().build(source));
            let (table, fresh) = (table.unwrap(), fresh.unwrap());
            for target in 0..=3000 {
                assert_eq!(
                    table.get(target).unwrap(),
                    fresh.get(target).unwrap(),
                    "{rule} from {source}"
                );
            }
        }
    }
}

#[test]
fn the_search_from_many_sources_keeps_to_the_memory() {
    let rule = Rule::parse("+1,-1,*2,/3", 3000).unwrap();
    let case = Case::from_sources(&rule, None, 1000..1140);
    // The lanes of one thread take about 550 KB, so these have room for none, one and two.
    for memory in [1 << 20, 3 << 19, 4 << 20] {
        let builder = Solver::builder(&rule).engine(Engine::Bfs).memory(memory);
        let solver = builder.threads(NonZero::new(2).unwrap()).build().unwrap();
        assert_eq!(solve(&solver, &case.queries), case.expected);
        assert_eq!(solver.stats().tables_built, 140);
    }
}
