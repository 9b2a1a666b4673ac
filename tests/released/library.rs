//! The released library. Frozen: see `main.rs`.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::FusedIterator;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fs, io};

use bytemuck::Pod;
use hideseek::{
    Answer, Engine, Error, Leg, Move, Op, Query, Result, Route, Routes, Rule, Solver, Table,
    TableFile,
};

const ENGINES: [Engine; 4] = [Engine::Auto, Engine::Bfs, Engine::Sweep, Engine::Direct];
const MEMORY: u64 = 64 << 20;

fn numbers(answer: Answer) -> (Option<u64>, Option<u64>) {
    (answer.steps(), answer.ways())
}

fn solve(moves: &str, max: u64, n: u64, k: u64) -> Result<Answer> {
    Solver::new(&Rule::parse(moves, max)?)?.solve(Query::new(n, k))
}

fn has_auto_traits<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(value: T) -> T {
    value
}

#[test]
fn types_keep_their_traits() {
    fn owned<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    fn cloned<T: Clone>() {}
    fn key<T: Clone + Eq + Hash>() {}
    fn ordered<T: Copy + Ord + Hash>() {}
    fn plain_data<T: Pod + Default + Eq + Hash>() {}
    fn shown<T: Display>() {}
    fn parsed<T: FromStr<Err = Error>>() {}
    fn route_iterator<T: FusedIterator<Item = Route>>() {}
    fn error<T: std::error::Error + Send + Sync + Unpin + 'static>() {}

    owned::<(Answer, Engine, Leg, Move, Op, Query)>();
    owned::<(Route, Routes, Rule, Solver, Table, TableFile)>();
    cloned::<(Routes, Solver, Table)>();
    key::<(Route, Rule)>();
    ordered::<(Engine, Leg, Move, Op)>();
    plain_data::<Answer>();
    plain_data::<Query>();
    shown::<Answer>();
    shown::<Engine>();
    shown::<Move>();
    shown::<Op>();
    shown::<Route>();
    shown::<Rule>();
    parsed::<Engine>();
    parsed::<Move>();
    route_iterator::<Routes>();
    error::<Error>();
}

#[test]
#[allow(clippy::type_complexity)]
fn functions_keep_their_signatures() {
    let _: fn(Answer) -> Option<u64> = Answer::steps;
    let _: fn(Answer) -> Option<u64> = Answer::ways;
    let _: fn(u64, u64) -> Query = Query::new;
    let _: [fn(u64) -> Op; 4] = [Op::Add, Op::Subtract, Op::Multiply, Op::Divide];
    let _: fn(Op, u64) -> Option<u64> = Op::apply;
    let _: fn(Op, u64) -> Move = Move::new;
    let _: fn(String) -> Error = Error::Usage;

    let _: fn(Vec<Move>, u64) -> Result<Rule> = Rule::new;
    let _: fn(std::iter::Once<Move>, u64) -> Result<Rule> = Rule::new;
    let _: fn(&str, u64) -> Result<Rule> = Rule::parse;
    let _: fn(&Rule) -> &[Move] = Rule::moves;
    let _: fn(&Rule) -> u64 = Rule::max;

    let _: fn(&Rule) -> Result<Solver> = Solver::new;
    let _: fn(&Rule, Engine, u64) -> Result<Solver> = Solver::with_engine;
    let _: fn(&Solver, Query) -> Result<Answer> = Solver::solve;
    let _: fn(&Solver, &[Query], &mut [Answer]) -> Result<()> = Solver::solve_into;

    let _: fn(&Rule, u64) -> Result<Table> = Table::build;
    let _: fn(&Rule, u64, u64) -> Result<Table> = Table::build_within;
    let _: fn(&Table) -> u64 = Table::source;
    let _: fn(&Table) -> &Rule = Table::rule;
    let _: fn(&Table, u64) -> Result<Answer> = Table::get;

    let _: fn(PathBuf) -> Result<TableFile> = TableFile::open;
    let _: fn(&'static str) -> Result<TableFile> = TableFile::open;
    let _: fn(&'static Path) -> Result<TableFile> = TableFile::open;
    let _: fn(&TableFile) -> &Rule = TableFile::rule;
    let _: fn(&TableFile, Query) -> Result<Option<Answer>> = TableFile::get;
    let _: fn(&TableFile) -> Result<()> = TableFile::verify;

    let _: fn(&Rule, Query) -> Result<Routes> = Routes::new;
    let _: fn(&Rule, Query, Engine, u64) -> Result<Routes> = Routes::with_engine;
    let _: fn(&Routes) -> Answer = Routes::answer;
    let _: fn(&Routes) -> Vec<(u64, Leg)> = Routes::edges;
    let _: fn(&Route) -> &[Leg] = Route::legs;

    let _: fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;
    let _: fn(Result<u8, String>) -> std::result::Result<u8, String> = |result| result;
}

#[test]
fn const_functions_stay_const() {
    const QUERY: Query = Query::new(5, 17);
    const DOUBLE: Move = Move::new(Op::Multiply(2), 0);
    const fn read(answer: Answer) -> (Option<u64>, Option<u64>) {
        (answer.steps(), answer.ways())
    }
    let Query { n, k } = QUERY;
    let Move { op, cost, .. } = DOUBLE;
    assert_eq!((n, k, op, cost), (5u64, 17u64, Op::Multiply(2), 0u64));
    assert_eq!(read(Answer::default()), (None, Some(0)));

    // A constant serves as a pattern only while equality is derived.
    assert!(matches!(Query { n: 5, k: 17 }, QUERY));
    assert!(matches!("x2:0".parse(), Ok(DOUBLE)));
}

#[test]
fn queries_and_answers_are_pairs_of_words() -> Result<()> {
    let words = bytemuck::cast::<Answer, [i64; 2]>;
    assert_eq!(bytemuck::cast::<Query, [u64; 2]>(Query::new(5, 17)), [5, 17]);
    assert_eq!(Query::default(), Query { n: 0, k: 0 });
    assert_eq!(words(solve("+1,-1,*2", 100, 5, 17)?), [4, 2]);
    assert_eq!(words(Answer::default()), [-1, 0]);
    assert_eq!(words(solve("+2,+3", 1_000, 0, 1)?), [-1, 0]);
    Ok(())
}

#[test]
fn answers_are_shown() -> Result<()> {
    let answer = solve("+1,-1,*2", 100, 5, 17)?;
    assert_eq!(answer.to_string(), "4 steps, 2 ways");
    assert_eq!(format!("{answer:?}"), "Answer { steps: Some(4), ways: Some(2) }");
    assert_eq!(solve("+1", 9, 0, 1)?.to_string(), "1 step, 1 way");
    assert_eq!(Answer::default().to_string(), "unreachable");

    let countless = solve("+1,+2:2", 200, 0, 200)?;
    assert_eq!(numbers(countless), (Some(200), None));
    assert_eq!(countless.to_string(), "200 steps, 2^63 or more ways");
    Ok(())
}

#[test]
fn ops_apply_sort_and_show() {
    let ops = [Op::Add(1), Op::Add(7), Op::Subtract(3), Op::Multiply(2), Op::Divide(4)];
    assert!(ops.is_sorted());
    assert_eq!(ops.map(|op| op.to_string()), ["+1", "+7", "-3", "*2", "/4"]);
    assert_eq!(ops.map(|op| op.apply(8)), [Some(9), Some(15), Some(5), Some(16), Some(2)]);
    assert_eq!(ops.map(|op| op.apply(0)), [Some(1), Some(7), None, None, None]);
    assert_eq!(ops.map(|op| op.apply(u64::MAX)), [None, None, Some(u64::MAX - 3), None, None]);
}

#[test]
fn moves_parse_in_every_spelling() -> Result<()> {
    for (text, op, cost, shown) in [
        ("+1", Op::Add(1), 1, "+1"),
        (" + 5 : 2 ", Op::Add(5), 2, "+5:2"),
        ("+1e3", Op::Add(1_000), 1, "+1000"),
        ("+1E+3", Op::Add(1_000), 1, "+1000"),
        ("+1.5k", Op::Add(1_500), 1, "+1500"),
        ("+18446744073709551615", Op::Add(u64::MAX), 1, "+18446744073709551615"),
        ("-1k:1M", Op::Subtract(1_000), 1_000_000, "-1000:1000000"),
        ("-007", Op::Subtract(7), 1, "-7"),
        ("*1_000", Op::Multiply(1_000), 1, "*1000"),
        ("x2:0", Op::Multiply(2), 0, "*2:0"),
        ("X 2", Op::Multiply(2), 1, "*2"),
        ("/3:1", Op::Divide(3), 1, "/3"),
    ] {
        let parsed: Move = text.parse()?;
        assert_eq!(parsed, Move::new(op, cost), "{text}");
        assert_eq!(parsed.to_string(), shown);
    }
    // It is the rule that checks a move's range.
    assert_eq!("+0".parse::<Move>()?.op, Op::Add(0));
    assert_eq!("*1".parse::<Move>()?.op, Op::Multiply(1));

    let mut changed = Move::new(Op::Add(1), 1);
    changed.op = Op::Add(2);
    changed.cost = 3;
    assert!(Move::new(Op::Add(2), 2) < changed && changed < Move::new(Op::Add(3), 0));
    Ok(())
}

#[test]
fn rules_are_sorted_and_checked() -> Result<()> {
    let moves = [Move::new(Op::Multiply(2), 0), Move::new(Op::Subtract(1), 1)];
    let rule = Rule::new(moves, 1_000)?;
    assert_eq!((rule.moves(), rule.max()), (&[moves[1], moves[0]][..], 1_000));
    assert_eq!(rule.to_string(), "-1,*2:0 on 0..=1000");
    assert_eq!(Rule::parse("x2,-1,+1", 100_000)?, Rule::default());
    assert_eq!(Rule::default().to_string(), "+1,-1,*2 on 0..=100000");

    for moves in ["", "+1,,-1", "+1:-1", "*2,x2:5", "+1:0,/2:0"] {
        assert!(matches!(Rule::parse(moves, 9), Err(Error::Usage(_))), "{moves}");
    }
    assert!(matches!(Rule::new([Move::new(Op::Divide(0), 1)], 9), Err(Error::Usage(_))));
    assert!(matches!(Rule::new([], 9), Err(Error::Usage(_))));
    Ok(())
}

#[test]
fn engines_have_names() -> Result<()> {
    assert!(ENGINES.is_sorted());
    assert_eq!(Engine::default(), Engine::Auto);
    for (engine, name) in ENGINES.into_iter().zip(["auto", "bfs", "sweep", "direct"]) {
        assert_eq!(name.parse::<Engine>()?, engine);
        assert_eq!(engine.to_string(), name);
    }
    assert_eq!(format!("{:>5}", Engine::Bfs), "  bfs");
    assert!(matches!("no such engine".parse::<Engine>(), Err(Error::Usage(_))));
    Ok(())
}

#[test]
fn every_engine_solves() -> Result<()> {
    let queries = [Query::new(5, 17), Query::new(0, 100_000), Query::new(9, 9)];
    for engine in ENGINES {
        let solver = Solver::with_engine(&Rule::default(), engine, MEMORY)?;
        let mut answers = [Answer::default(); 3];
        solver.solve_into(&queries, &mut answers)?;
        let expected = [(Some(4), Some(2)), (Some(22), Some(8)), (Some(0), Some(1))];
        assert_eq!(answers.map(numbers), expected, "{engine}");
        assert_eq!(solver.clone().solve(queries[0])?, answers[0]);
        solver.solve_into(&[], &mut [])?;
    }
    let huge = 10u64.pow(18);
    assert_eq!(numbers(solve("+1,-1,*2", huge, 0, huge)?), (Some(76), Some(48)));
    assert_eq!(numbers(solve("+2,+3", 100, 0, 5)?), (Some(2), Some(2)));
    Ok(())
}

#[test]
#[should_panic]
fn slices_of_different_lengths_panic() {
    if let Ok(solver) = Solver::new(&Rule::default()) {
        let _ = solver.solve_into(&[Query::new(5, 17)], &mut []);
    }
}

#[test]
fn tables_answer_every_target() -> Result<()> {
    let rule = Rule::parse("-1,/2,/3", 1_000)?;
    for table in [Table::build(&rule, 10)?, Table::build_within(&rule, 10, MEMORY)?.clone()] {
        assert_eq!((table.source(), table.rule()), (10, &rule));
        assert_eq!(numbers(table.get(1)?), (Some(3), Some(1)));
        assert_eq!(table.get(11)?, Answer::default());
        assert!(matches!(table.get(1_001), Err(Error::OffBoard { .. })));
    }
    assert!(matches!(Table::build(&rule, 1_001), Err(Error::OffBoard { .. })));
    Ok(())
}

#[test]
fn stored_tables_open() -> Result<()> {
    fn count(sources: impl ExactSizeIterator<Item = u64>) -> usize {
        sources.len()
    }
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("tables.hst");
    fs::write(&path, crate::table_file()).unwrap();

    let tables = TableFile::open(&path)?;
    tables.verify()?;
    assert_eq!(tables.rule(), &Rule::parse("+1,-1,*2", 7)?);
    assert_eq!(count(has_auto_traits(tables.sources())), 2);
    assert!(tables.sources().eq([0, 5]));
    assert_eq!(tables.get(Query::new(0, 7))?.map(numbers), Some((Some(5), Some(2))));
    assert_eq!(tables.get(Query::new(1, 7))?, None);
    assert!(matches!(tables.get(Query::new(0, 8)), Err(Error::OffBoard { .. })));

    let damaged_path = directory.path().join("damaged.hst");
    fs::write(&damaged_path, crate::damaged_table_file()).unwrap();
    let damaged = TableFile::open(damaged_path)?;
    assert!(matches!(damaged.verify(), Err(Error::Data { .. })));
    assert!(matches!(damaged.get(Query::new(0, 7)), Err(Error::Data { .. })));
    Ok(())
}

#[test]
fn routes_come_in_order() -> Result<()> {
    let (rule, query) = (Rule::default(), Query::new(5, 17));
    for engine in ENGINES {
        let mut routes = Routes::with_engine(&rule, query, engine, MEMORY)?;
        assert_eq!(numbers(routes.answer()), (Some(4), Some(2)));
        assert_eq!(routes.edges().len(), 8);
        let first = routes.next().unwrap();
        assert!(has_auto_traits(first.positions()).eq([5u64, 4, 8, 16, 17]));
        assert_eq!(first.to_string(), "5 -1 → 4 *2 → 8 *2 → 16 +1 → 17");
        let Leg { op, times, to, .. } = first.legs()[1];
        assert_eq!((op, times, to), (Op::Multiply(2), 2u64, 16u64));

        assert_eq!(routes.clone().count(), 1);
        assert!(routes.next().unwrap().positions().eq([5, 10, 9, 18, 17]));
        assert_eq!((routes.next(), routes.next()), (None, None));
    }
    Ok(())
}

#[test]
fn long_walks_are_folded() -> Result<()> {
    let mut routes = Routes::new(&Rule::default(), Query::new(100_000, 0))?;
    let [(from, leg)] = routes.edges()[..] else { panic!("a walk is one edge") };
    assert_eq!((from, leg.op, leg.times, leg.to), (100_000, Op::Subtract(1), 100_000, 0));
    assert_eq!(routes.next().unwrap().to_string(), "100000 -1 (100000 times) → 0");

    assert_eq!(Routes::new(&Rule::default(), Query::new(3, 3))?.next().unwrap().legs(), []);
    assert_eq!(Routes::new(&Rule::parse("+1", 9)?, Query::new(3, 2))?.next(), None);
    Ok(())
}

#[test]
fn errors_about_queries_keep_their_fields() {
    assert_eq!(Error::Usage("why".to_owned()).to_string(), "why");

    let Err(Error::OffBoard { position, max, .. }) = solve("+1,-1,*2", 100, 5, 101) else {
        panic!("101 is off the board");
    };
    assert_eq!((position, max), (101u64, 100u64));

    let Err(Error::CostOverflow { n, k, .. }) = solve("+1:5e18", 9, 1, 3) else {
        panic!("two moves cost more than 2^63");
    };
    assert_eq!((n, k), (1u64, 3u64));

    let Err(Error::Memory { what, needed, available, remedy, .. }) =
        Table::build_within(&Rule::default(), 0, 1_000)
    else {
        panic!("a table does not fit 1000 bytes");
    };
    let (what, remedy): (String, &'static str) = (what, remedy);
    assert!(!what.is_empty() && !remedy.is_empty());
    assert!(needed > 1_000u64 && available <= 1_000u64);
}

#[test]
fn errors_about_files_keep_their_fields() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("tables.hst");
    let name = path.display().to_string();

    let missing = TableFile::open(&path).unwrap_err();
    assert!(std::error::Error::source(&missing).is_some());
    let Error::Io { action, file, source, .. } = missing else { panic!("there is no file") };
    let (action, file, source): (&'static str, String, io::Error) = (action, file, source);
    assert_eq!((action, &file, source.kind()), ("read", &name, io::ErrorKind::NotFound));

    fs::write(&path, "n,k\n".repeat(100)).unwrap();
    let Err(Error::Data { file, problem, .. }) = TableFile::open(&path) else {
        panic!("text is no table file");
    };
    let (file, problem): (String, String) = (file, problem);
    assert_eq!(file, name);
    assert!(!problem.is_empty());
}
