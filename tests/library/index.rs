//! The index on boards that are too large for the tests of every engine, and when `auto` takes it.

use std::num::NonZero;
use std::sync::Mutex;

use hideseek::internals::Simd;
use hideseek::{Answer, Engine, Error, Observer, Query, Rule, Solver};
use proptest::prelude::*;
use rayon::prelude::*;

use crate::agreement::{Case, solve};
use crate::rules;
use crate::seeded::seeded;

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

/// From a few sources to every cell.
fn case(rule: &Rule, modulus: Option<u64>) -> Case {
    Case::from_sources(rule, modulus, rules::positions(rule.board(), 5).take(8))
}

fn uniform_queries(rule: &Rule, count: u64) -> Vec<[u64; 2]> {
    let cells = rule.board().cells();
    (0..count).map(|row| [row * 7919 % cells, row * row % cells]).collect()
}

#[test]
fn every_width_of_label_and_shape_of_tree() {
    for (text, modulus) in [
        ("+1,-1,*2,/2 on 0..=5000", None),
        ("+1,-1,*2 on 7..=5000 avoiding 13,2000-2003", None),
        ("+1,-1,x*x on 0..=5000", Some(6)),
        ("x/2,3x+1 if x%2==1 on 0..=5000", None),
        ("+1:0,-3:7,*2:0 on 0..=3000", None),
        // Some cells have a thousand neighbours, and one has them all.
        ("+1,x//1000,x-x on 0..=5000", None),
        ("+1:1e12,-1,*2:3e9 on 0..=3000", None),
        // The counts outgrow a float, and then 63 bits.
        ("+1,+2:2 on 0..=60", None),
        ("+1,+2:2,-1 on 0..=3000", None),
        ("+1,+2:2,-1 on 0..=3000", Some(1_000_000_007)),
        ("+1,-1,+2:2,-2:2 on 0..=3000", Some(2)),
    ] {
        let case = case(&rule(text), modulus);
        for simd in Simd::available() {
            case.assert_agrees(&case.solver(Engine::Index, simd).unwrap(), Engine::Index);
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn any_moves_on_a_board_of_several_blocks(rule in rules::general(2500), modulus in rules::moduli()) {
        let case = case(&rule, modulus);
        let solver = case.solver(Engine::Index, Simd::detect()).unwrap();
        let refusal = solver.solve(Query::new(rule.max(), rule.max())).err();
        prop_assume!(!refusal.is_some_and(|error| error.to_string().contains("no small index")));
        case.assert_agrees(&solver, Engine::Index);
    }
}

#[test]
fn a_rule_with_no_index_that_fits_is_refused_with_the_engine_to_use() {
    let refusal = |text: &str, memory: u64| {
        let solver = Solver::with_engine(&rule(text), Engine::Index, memory);
        solver.and_then(|solver| solver.solve(Query::new(5, 17))).unwrap_err().to_string()
    };
    let problem = refusal("+1,-1,*2,/3 on 0..=100000", 1 << 30);
    assert!(problem.ends_with("has no small index; use the engine meet or bfs"), "{problem}");
    // Too little for the cells, for their bags, and for the labels.
    for memory in [1 << 19, 2 << 20, 4 << 20] {
        let problem = refusal("+1,-1,*2,/2:2 on 0..=8000", memory);
        assert!(problem.contains("the index") && problem.ends_with("engine meet"), "{problem}");
    }
}

#[test]
fn auto_takes_the_index_once_it_pays() {
    let engines_after = |text: &str, batches: &[u64]| {
        let (rule, threads) = (rule(text), NonZero::<usize>::MIN);
        let solver = Solver::builder(&rule).threads(threads).memory(64 << 20).build().unwrap();
        for &rows in batches {
            let queries = uniform_queries(&rule, rows);
            let sample = solve(&Solver::new(&rule).unwrap(), &queries[..20]);
            assert_eq!(solve(&solver, &queries)[..20], sample);
        }
        solver.stats().engines
    };
    let text = "+1,-1,*2,/2 on 0..=10000";
    assert_eq!(engines_after(text, &[100]), [Engine::Meet]);
    assert!(engines_after(text, &[100_000]).contains(&Engine::Index));
    assert!(engines_after(text, &[2000; 30]).contains(&Engine::Index));
    assert!(!engines_after("+1,-1,*2,/3 on 0..=20000", &[20_000]).contains(&Engine::Index));
    assert_eq!(engines_after("+1,-1,*2,*3 on 0..=10000", &[100_000]), [Engine::Direct]);
}

/// Cancels once the index is `stop_at` done.
struct Watcher {
    shares: Mutex<Vec<f64>>,
    stop_at: f64,
}

impl Observer for Watcher {
    fn building_index(&self, share: f64) {
        self.shares.lock().unwrap().push(share);
    }

    fn is_cancelled(&self) -> bool {
        self.shares.lock().unwrap().iter().any(|&share| share >= self.stop_at)
    }
}

#[test]
fn building_reports_its_progress_and_can_be_cancelled() {
    let builder = Solver::builder(&rule("+1,-1,*2,/2 on 0..=8000")).engine(Engine::Index);
    let solver = builder.threads(NonZero::<usize>::MIN).build().unwrap();
    for stop_at in [0.1, 0.7, 2.0] {
        let (watcher, mut answer) =
            (Watcher { shares: Mutex::default(), stop_at }, [Answer::default()]);
        let outcome = solver.solve_batch(&[Query::new(5, 17)][..], &mut answer[..], &watcher);
        assert_eq!(matches!(outcome, Err(Error::Cancelled)), stop_at < 1.0);
        let shares = watcher.shares.into_inner().unwrap();
        assert!(shares.is_sorted() && shares.last() == Some(&1.0), "{shares:?}");
        assert_eq!(solver.try_solve(Query::new(5, 17)).unwrap().is_some(), stop_at > 1.0);
    }
}

#[test]
fn the_tasks_of_a_pool_can_all_ask_for_the_index_at_once() {
    let case = case(&rule("+1,-1,*2,/2 on 0..=3000"), None);
    let solver = case.solver(Engine::Index, Simd::detect()).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let answers: Vec<_> = pool
        .install(|| case.queries.par_chunks(100).flat_map(|chunk| solve(&solver, chunk)).collect());
    assert_eq!(answers, case.expected);
}
