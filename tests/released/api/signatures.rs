//! Traits and signatures. The compiler makes these checks.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::NonZero;
use std::ops::RangeInclusive;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;
use std::sync::Arc;

use hideseek::{
    Answer, Answers, Board, ConvertedQueries, Diagnostic, Engine, Error, Formula, Leg, Location,
    Move, Observer, Op, Positions, Queries, Query, Remedy, Result, Routes, Rule, Setting, Solver,
    SolverBuilder, Stats, Table, TableBuilder, TableFile,
};

#[test]
fn types_keep_their_traits() {
    fn owned<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    fn movable<T: Clone + Debug + Send + Unpin + 'static>() {}
    fn borrowed<T: Copy + Debug + Send + Sync + Unpin>() {}
    fn equal<T: Eq>() {}
    fn copied<T: Copy>() {}
    fn key<T: Eq + Hash>() {}
    fn ordered<T: Copy + Ord + Hash>() {}
    fn default<T: Default>() {}
    fn shown<T: Display>() {}
    fn parsed<T: FromStr<Err = Error> + Display>() {}
    fn collected<T: FromIterator<u64> + FromIterator<RangeInclusive<u64>>>() {}
    fn observer<T: Observer + Sync + ?Sized>() {}

    owned::<(Board, Diagnostic, Formula, Location, Positions)>();
    owned::<(Remedy, Setting, SolverBuilder, Stats)>();
    movable::<TableBuilder>();
    borrowed::<ConvertedQueries>();
    equal::<(Diagnostic, Location, Remedy, Setting, Stats)>();
    copied::<(Location, Setting)>();
    key::<(Board, Positions)>();
    ordered::<Formula>();
    default::<(Board, Positions, Stats)>();
    shown::<Diagnostic>();
    shown::<Formula>();
    shown::<Location>();
    shown::<Remedy>();
    parsed::<Board>();
    parsed::<Positions>();
    parsed::<Rule>();
    collected::<Positions>();
    observer::<()>();
    observer::<dyn Observer>();
}

#[test]
fn batches_keep_their_layouts() {
    fn queries<T: Queries>() {}
    fn answers<T: Answers>() {}
    // Generic code may count on what the traits imply.
    fn _implied<Q: Queries, A: Answers>(q: Q, a: A) -> (impl Copy + Send + Sync, impl Send) {
        (q, a)
    }

    queries::<&[Query]>();
    queries::<&[[u32; 2]]>();
    queries::<&[[u64; 2]]>();
    queries::<&[[i32; 2]]>();
    queries::<&[[i64; 2]]>();
    queries::<(&[u32], &[u32])>();
    queries::<(&[u64], &[u64])>();
    queries::<(&[i32], &[i32])>();
    queries::<(&[i64], &[i64])>();
    queries::<ConvertedQueries>();
    answers::<&mut [Answer]>();
    answers::<&mut [[i32; 2]]>();
    answers::<&mut [[i64; 2]]>();
    answers::<(&mut [i32], &mut [i32])>();
    answers::<(&mut [i64], &mut [i64])>();
}

#[test]
#[allow(clippy::type_complexity)]
fn functions_keep_their_signatures() {
    let _: fn(RangeInclusive<u64>) -> Result<Board> = Board::new;
    let _: fn(Board, &Positions) -> Board = Board::avoiding;
    let _: [fn(&Board) -> u64; 3] = [Board::min, Board::max, Board::cells];
    let _: fn(&Board) -> &Positions = Board::avoided;
    let _: [fn(&Board, u64) -> bool; 2] = [Board::contains, Board::is_open];
    let _: fn(&Board, u64) -> Result<()> = Board::check;

    let _: fn(&Positions) -> &[RangeInclusive<u64>] = Positions::ranges;
    let _: fn(&Positions) -> bool = Positions::is_empty;
    let _: fn(&Positions) -> u64 = Positions::count;
    let _: fn(&Positions, u64) -> bool = Positions::contains;
    fn _iter(positions: &Positions) -> impl Iterator<Item = u64> + Send + Sync + Unpin {
        positions.iter()
    }

    let _: fn(Formula) -> Op = Op::Formula;
    let _: fn(Op, u64) -> Result<Option<u64>> = Op::try_apply;

    let _: fn(Vec<Move>, Board) -> Result<Rule> = Rule::new_on;
    let _: fn(std::iter::Once<Move>, Board) -> Result<Rule> = Rule::new_on;
    let _: fn(&str, Board) -> Result<Rule> = Rule::parse_on;
    let _: [fn(&Rule) -> String; 2] = [Rule::move_list, Rule::brief];
    let _: fn(&Rule) -> &Board = Rule::board;

    let _: &'static [Engine] = Engine::ALL;
    let _: fn(Engine) -> &'static str = Engine::name;

    let _: fn(&Rule) -> SolverBuilder = Solver::builder;
    let _: fn(SolverBuilder, Engine) -> SolverBuilder = SolverBuilder::engine;
    let _: fn(SolverBuilder, u64) -> SolverBuilder = SolverBuilder::memory;
    let _: fn(SolverBuilder, NonZero<usize>) -> SolverBuilder = SolverBuilder::threads;
    let _: fn(SolverBuilder, u64) -> SolverBuilder = SolverBuilder::modulo;
    let _: fn(SolverBuilder, TableFile) -> SolverBuilder = SolverBuilder::stored_tables;
    let _: fn(SolverBuilder, Arc<TableFile>) -> SolverBuilder = SolverBuilder::stored_tables;
    let _: fn(SolverBuilder, Box<TableFile>) -> SolverBuilder = SolverBuilder::stored_tables;
    let _: fn(SolverBuilder) -> Result<Solver> = SolverBuilder::build;

    let _: fn(&Solver) -> &Rule = Solver::rule;
    let _: fn(&Solver) -> Option<u64> = Solver::modulus;
    let _: fn(&Solver) -> Vec<Engine> = Solver::engines;
    let _: fn(&Solver) -> Stats = Solver::stats;
    let _: fn(&Solver, Query) -> Result<Option<Answer>> = Solver::try_solve;
    let _: fn(&Solver, &'static [Query], &'static mut [Answer], &dyn Observer) -> Result<()> =
        Solver::solve_batch;
    let _: fn(&Solver, Query) -> Result<Routes> = Solver::routes;
    let _: fn(&Solver, u64) -> Result<Table> = Solver::table;
    let _: fn(&Solver) -> Result<TableBuilder> = Solver::table_builder;
    let _: fn(&Solver) -> usize = Solver::max_table_builders;
    let _: fn(&mut TableBuilder, u64) -> Result<Table> = TableBuilder::build;
    let _: fn(&Routes, usize) -> Option<Vec<(u64, Leg)>> = Routes::edges_up_to;
    fn _converted<'a>(read: &'a (dyn Fn(usize, &mut [Query]) + Sync)) -> ConvertedQueries<'a> {
        ConvertedQueries::new(0usize, read)
    }

    let _: fn(&TableFile) -> u32 = TableFile::version;
    let _: fn(&TableFile, &dyn Observer) -> Result<()> = TableFile::verify_observed;
    fn _sizes(file: &TableFile) -> impl Iterator<Item = u8> + Clone + Send + Sync + Unpin {
        file.cell_sizes()
    }

    let _: fn(&(), u64) = Observer::advance;
    let _: fn(&()) -> bool = Observer::is_cancelled;

    let _: fn(&Error) -> String = Error::problem;
    let _: fn(&Error) -> Option<Remedy> = Error::remedy;
    let _: [fn(u64) -> Location; 2] = [Location::Line, Location::Record];
    let _: fn(Setting) -> Remedy = Remedy::Correct;
    let _: fn(Vec<&'static str>) -> Remedy = Remedy::UseEngine;
    const _: &str = Setting::Memory.noun();
}

#[test]
#[allow(clippy::type_complexity)]
fn fields_keep_their_types() {
    let _: fn(Stats) -> (Vec<Engine>, u64, u64, u64) =
        |stats| (stats.engines, stats.tables_built, stats.tables_backward, stats.queries_stored);
    let _: fn(Diagnostic) -> (String, Option<usize>, Option<String>, Option<Remedy>) =
        |Diagnostic { problem, column, value, remedy, .. }| (problem, column, value, remedy);
    let _ = |error: Error| match error {
        Error::Setting { problem, remedy, .. } => {
            let _: (String, Remedy) = (problem, remedy);
        }
        Error::OffBoard { min, .. } => {
            let _: u64 = min;
        }
        Error::Negative { value, .. } => {
            let _: i64 = value;
        }
        Error::MoveOverflow { formula, position, .. } => {
            let _: (String, u64) = (formula, position);
        }
        Error::AnswerOverflow { value, .. } => {
            let _: u64 = value;
        }
        Error::InBatch { index, error, .. } => {
            let _: (usize, Box<Error>) = (index, error);
        }
        Error::Memory { remedy_kind, .. } => {
            let _: Remedy = remedy_kind;
        }
        Error::Data { location, diagnostic, .. } => {
            let _: (Option<Location>, Box<Diagnostic>) = (location, diagnostic);
        }
        Error::Io { remedy, .. } => {
            let _: Option<Remedy> = remedy;
        }
        _ => {}
    };
}
