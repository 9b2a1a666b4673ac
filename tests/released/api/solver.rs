//! A solver's settings, tables and routes.

use std::num::NonZero;
use std::thread;

use hideseek::{Answer, Engine, Error, Query, Result, Rule, Solver, Stats};

use super::numbers;

#[test]
fn engines_are_listed() -> Result<()> {
    let engines = [Engine::Bfs, Engine::Sweep, Engine::Direct, Engine::Meet];
    assert!(engines.is_sorted() && Engine::ALL.starts_with(&engines));
    assert!(!Engine::ALL.contains(&Engine::Auto));
    assert_eq!(engines.map(Engine::name), ["bfs", "sweep", "direct", "meet"]);
    assert_eq!((Engine::Auto.name(), "meet".parse::<Engine>()?), ("auto", Engine::Meet));
    Ok(())
}

#[test]
fn engines_serve_their_rules_alike() -> Result<()> {
    let general = &[Engine::Auto, Engine::Meet][..];
    let linear = &[Engine::Auto, Engine::Meet, Engine::Direct][..];
    let cells = || (1..=60).step_by(3);
    let queries: Vec<_> = cells().flat_map(|n| cells().map(move |k| Query::new(n, k))).collect();
    for (rule, engines) in [
        ("+1,-1,*2 on 0..=60", linear),
        ("+1,-1,*2:0 on 0..=60", linear),
        ("-1,/2,/3 on 0..=60", linear),
        ("+1,-1,+7,-7,*3 on 0..=60", linear),
        ("+3,-5,+7 on 0..=60", linear),
        ("2x,10x+1 on 0..=60", linear),
        ("+1,-1,*2,/2 on 0..=60", general),
        ("+2:3,x//3,x*x if x>2 on 1..=60 avoiding 13,40-44", general),
    ] {
        let rule: Rule = rule.parse()?;
        let answers_of = |engine| -> Result<Vec<Answer>> {
            let mut answers = vec![Answer::default(); queries.len()];
            Solver::builder(&rule).engine(engine).build()?.solve_into(&queries, &mut answers)?;
            Ok(answers)
        };
        let expected = answers_of(Engine::Bfs)?;
        for &engine in engines {
            assert!(answers_of(engine)? == expected, "{engine} under {rule}");
        }
    }
    Ok(())
}

#[test]
fn a_builder_sets_everything() -> Result<()> {
    let rule = Rule::parse("+1,+2:2", 1_000)?;
    let builder = Solver::builder(&rule).memory(64 << 20).threads(NonZero::<usize>::MIN);
    assert_eq!(builder.clone().build()?.modulus(), None);
    for engine in [Engine::Bfs, Engine::Meet] {
        let solver = builder.clone().engine(engine).modulo(1_000_000_007).build()?;
        assert_eq!((solver.rule(), solver.modulus()), (&rule, Some(1_000_000_007)));
        assert_eq!(solver.engines(), [engine]);
        assert_eq!(numbers(solver.solve(Query::new(0, 1_000))?), (Some(1_000), Some(107_579_939)));
    }
    for modulus in [0, 1, 1 << 63] {
        assert!(matches!(builder.clone().modulo(modulus).build(), Err(Error::Usage(_))));
    }
    Ok(())
}

#[test]
fn tables_are_kept_and_shared_by_clones() -> Result<()> {
    let solver = Solver::builder(&Rule::parse("+1,-1,*2", 1_000)?).engine(Engine::Bfs).build()?;
    let query = Query::new(5, 17);
    assert_eq!((solver.stats(), solver.try_solve(query)?), (Stats::default(), None));
    let answer = solver.clone().solve(query)?;
    assert_eq!(solver.try_solve(query)?, Some(answer));
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(solver.solve(query).unwrap(), answer));
        }
    });
    let Stats { engines, tables_built, tables_backward, queries_stored, .. } = solver.stats();
    assert_eq!(engines, [Engine::Bfs]);
    assert_eq!((tables_built, tables_backward, queries_stored), (1, 0, 0));
    assert!(matches!(solver.try_solve(Query::new(5, 1_001)), Err(Error::OffBoard { .. })));
    Ok(())
}

#[test]
fn one_target_takes_one_table() -> Result<()> {
    let solver = Solver::builder(&Rule::parse("-1,/2,/3", 1_000)?).engine(Engine::Bfs).build()?;
    let queries: Vec<_> = (0..1_000).map(|n| Query::new(n, 1)).collect();
    let mut answers = vec![Answer::default(); 1_000];
    solver.solve_into(&queries, &mut answers)?;
    assert_eq!(numbers(answers[16]), (Some(4), Some(3)));
    assert_eq!((solver.stats().tables_built, solver.stats().tables_backward), (1, 1));
    Ok(())
}

#[test]
fn a_solver_builds_whole_tables() -> Result<()> {
    let rule: Rule = "+1,-1,*2 on 1..=100".parse()?;
    let solver = Solver::builder(&rule).threads(NonZero::<usize>::MIN).build()?;
    assert_eq!(solver.max_table_builders(), 1);
    let mut builder = solver.table_builder()?;
    let mut clone = builder.clone();
    let from_thread = thread::spawn(move || clone.build(5)).join().unwrap()?;
    let (first, second) = (builder.build(5)?, builder.build(17)?);
    for table in [solver.table(5)?, from_thread, first] {
        assert_eq!((table.source(), table.rule()), (5, &rule));
        assert_eq!(numbers(table.get(17)?), (Some(4), Some(2)));
        assert!(matches!(table.get(0), Err(Error::OffBoard { .. })));
    }
    assert_eq!(numbers(second.get(5)?), (Some(12), Some(1)));
    assert!(matches!(builder.build(101), Err(Error::OffBoard { .. })));
    Ok(())
}

#[test]
fn a_solver_lists_routes() -> Result<()> {
    for engine in [Engine::Auto, Engine::Bfs, Engine::Meet] {
        let solver = Solver::builder(&Rule::parse("+1,-1,*2", 100)?).engine(engine).build()?;
        let routes = solver.routes(Query::new(5, 17))?;
        assert_eq!((routes.edges_up_to(8), routes.edges_up_to(7)), (Some(routes.edges()), None));
        let positions: Vec<Vec<u64>> = routes.map(|route| route.positions().collect()).collect();
        assert_eq!(positions, [[5, 4, 8, 16, 17], [5, 10, 9, 18, 17]]);
    }
    let mut routes = Solver::new(&Rule::parse("2x,10x+1", 999)?)?.routes(Query::new(2, 162))?;
    assert_eq!(routes.next().unwrap().to_string(), "2 *2 → 4 *2 → 8 [10x+1] → 81 *2 → 162");
    Ok(())
}
