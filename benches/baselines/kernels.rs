//! Times our kernels and tables beside the textbook ones, in cache and on one thread.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::num::NonZero;
use std::time::Instant;

use bytemuck::cast_slice_mut;
use hideseek::internals::{Pair, Simd, Word};
use hideseek::lab::{Generator, Workload};
use hideseek::{Engine, Rule, Solver};

use crate::textbook;

/// Too many for a branch predictor to learn, as some do with 16,384.
const QUERIES: u64 = 1 << 18;

/// The moves of BOJ 9019.
const ROTATING_DIGITS: &str = "2x%10000,(x-1)%10000,x%1000*10+x//1000,x%10*1000+x//10";

/// The sources of the timed tables. `compare.py` gives SciPy the same.
fn sources() -> impl Iterator<Item = u64> {
    (1250..100_000).step_by(2500)
}

/// Seconds for each query or table, by name, from one round.
pub fn measure() -> BTreeMap<&'static str, f64> {
    let (rule, huge) = (Rule::default(), Rule::parse("+1,-1,*2", 10u64.pow(18)).unwrap());
    let jumps = Rule::parse("+1,-1,+7,-7,*3", 100_000).unwrap();
    let (direct, small_loop) = queries::<u32>(&rule, Workload::Uniform, Simd::detect(), 8);
    let (portable, _) = queries::<u32>(&rule, Workload::Uniform, Simd::Portable, 4);
    let (far, far_loop) = queries::<u64>(&huge, Workload::Far, Simd::detect(), 1);
    let textbook_bfs = per_item(sources().count(), 2, || {
        sources()
            .for_each(|source| drop(black_box(textbook::bfs(source as usize, black_box(100_000)))));
    });
    BTreeMap::from([
        ("direct", direct),
        ("portable", portable),
        ("loop", small_loop),
        ("far direct", far),
        ("far loop", far_loop),
        ("textbook bfs", textbook_bfs),
        ("bfs", table(&rule, Engine::Bfs, 2)),
        ("sweep", table(&rule, Engine::Sweep, 30)),
        ("jumps bfs", table(&jumps, Engine::Bfs, 2)),
        ("formula cell", cell(ROTATING_DIGITS)),
        ("plain cell", cell("+1,-1,*2,/2")),
    ])
}

fn per_item(items: usize, repeats: usize, mut work: impl FnMut()) -> f64 {
    work();
    let start = Instant::now();
    (0..repeats).for_each(|_| work());
    start.elapsed().as_secs_f64() / (items * repeats) as f64
}

/// The times of `direct` and of the loop, whose answers must agree.
fn queries<W: Word>(rule: &Rule, workload: Workload, simd: Simd, repeats: usize) -> (f64, f64) {
    let generator = Generator::new(workload, QUERIES, None, 1, rule.board()).unwrap();
    let queries: Vec<Pair<W>> = generator.queries(0..QUERIES).map(W::narrow_pair).collect();
    let (mut ours, mut theirs) = (queries.clone(), queries.clone());
    let direct = Solver::builder(rule)
        .engine(Engine::Direct)
        .instruction_set(simd)
        .threads(NonZero::<usize>::MIN)
        .build()
        .unwrap();
    let our_time = per_item(queries.len(), repeats, || {
        let queries = black_box(&queries[..]);
        let solved = match size_of::<W>() {
            4 => direct.solve_batch(queries, cast_slice_mut::<_, [i32; 2]>(&mut ours), &()),
            _ => direct.solve_batch(queries, cast_slice_mut::<_, [i64; 2]>(&mut ours), &()),
        };
        solved.unwrap();
    });
    let their_time = per_item(queries.len(), repeats, || {
        for (&[n, k], answer) in black_box(&queries).iter().zip(&mut theirs) {
            *answer = textbook::log_loop(n.into(), k.into()).map(W::narrow);
        }
    });
    assert!(ours == theirs, "the kernel and the loop disagree");
    (our_time, their_time)
}

/// For each cell of a `bfs` table on a board of four digits.
fn cell(moves: &str) -> f64 {
    let solver = Solver::builder(&Rule::parse(moves, 9_999).unwrap()).engine(Engine::Bfs).build();
    let mut builder = solver.unwrap().table_builder().unwrap();
    per_item(sources().count() * 10_000, 10, || {
        sources().for_each(|source| drop(black_box(builder.build(source / 10 + 7).unwrap())));
    })
}

fn table(rule: &Rule, engine: Engine, repeats: usize) -> f64 {
    let mut builder =
        Solver::builder(rule).engine(engine).build().unwrap().table_builder().unwrap();
    let time = per_item(sources().count(), repeats, || {
        sources().for_each(|source| drop(black_box(builder.build(source).unwrap())));
    });
    if *rule == Rule::default() {
        let ((steps, ways), table) = (textbook::bfs(1250, 100_000), builder.build(1250).unwrap());
        let ours = (0..=100_000)
            .map(|k| table.get(k).unwrap())
            .map(|answer| (answer.steps(), answer.ways()));
        let theirs = steps
            .into_iter()
            .zip(ways)
            .map(|(steps, ways)| (Some(steps as u64), Some(ways.into())));
        assert!(ours.eq(theirs), "our table and the textbook's disagree");
    }
    time
}
