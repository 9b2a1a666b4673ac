//! Criterion benchmarks of each part of the hot path, on one thread: `cargo bench --bench parts`.

use std::hint::black_box;
use std::io::Cursor;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use hideseek::formats::{Encoded, Format, QueryReader, RawChunk, Rows};
use hideseek::internals::{Chunk, MAX_CHUNK_ROWS, Pair, Pairs, Simd, Width, Word};
use hideseek::io::Input;
use hideseek::lab::{Generator, Workload};
use hideseek::rows::{Field, Notes, ReadOptions, WriteOptions};
use hideseek::{Board, Engine, Query, Rule, Solver};

const HUGE: u64 = 1_000_000_000_000_000_000;

fn queries<W: Word>(workload: Workload, count: usize, max: u64) -> Vec<Pair<W>> {
    let (count, board) = (count as u64, Board::new(0..=max).unwrap());
    Generator::new(workload, count, None, 1, &board)
        .unwrap()
        .queries(0..count)
        .map(W::narrow_pair)
        .collect()
}

fn solver(moves: &str, max: u64, engine: Engine, simd: Simd) -> Solver {
    let rule = Rule::parse(moves, max).unwrap();
    Solver::builder(&rule).engine(engine).instruction_set(simd).build().unwrap()
}

fn tables(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("table");
    let sources: Vec<Pair<u64>> = queries(Workload::Uniform, 64, 100_000);
    let searches = ["+1,-1,*2", "+1,-1,+7,-7,*3", "+1,-1,*2,/2", "+1:2,-1:3,*2:5", "+1,-1,*2:0"]
        .map(|moves| (moves, Engine::Bfs, Simd::Portable));
    let sweeps = Simd::available().into_iter().map(|simd| ("+1,-1,*2", Engine::Sweep, simd));
    for (moves, engine, simd) in searches.into_iter().chain(sweeps) {
        let mut builder = solver(moves, 100_000, engine, simd).table_builder().unwrap();
        let mut sources = sources.iter().cycle();
        group.throughput(Throughput::Elements(100_001));
        group.bench_function(format!("{engine} {moves} {}", simd.name()), |bencher| {
            bencher.iter(|| builder.build(sources.next().unwrap()[0]).unwrap().source());
        });
    }
}

/// Times whole batches. Tables that fit the cache are built only by the first.
fn batch(criterion: &mut Criterion, name: &str, solver: &Solver, queries: &[Pair<u64>]) {
    let mut answers = vec![[0i64; 2]; queries.len()];
    let mut group = criterion.benchmark_group("batch");
    group.throughput(Throughput::Elements(queries.len() as u64));
    group.bench_function(name, |bencher| {
        bencher.iter(|| solver.solve_batch(black_box(queries), &mut answers[..], &()).unwrap());
    });
}

fn grouping(criterion: &mut Criterion) {
    for moves in ["+1,-1,*2", "+1,-1,*3"] {
        let few_sources = queries(Workload::Uniform, 1 << 21, 100_000)
            .into_iter()
            .map(|[n, k]: Pair<u64>| [n % 64, k]);
        let solver = solver(moves, 100_000, Engine::Bfs, Simd::detect());
        batch(criterion, &format!("grouping {moves}"), &solver, &few_sources.collect::<Vec<_>>());
    }
}

fn kernels(criterion: &mut Criterion) {
    let classic = solver("+1,-1,*2", 100_000, Engine::Direct, Simd::Portable);
    batch(
        criterion,
        "direct portable",
        &classic,
        &queries(Workload::Uniform, MAX_CHUNK_ROWS, 100_000),
    );
    let small = ["+1,-1,*2", "+1,-1,*2:0", "-1,/2,/3", "2x,10x+1", "+1,-1,+7,-7,*3", "+3,-5,+7"];
    let huge = ["+1,-1,*2", "+1:2,-1:3,*2:5", "+1,-1,+7,-7,*3", "+1,-1,*2,*3,*5"];
    let cases = (small.map(|moves| (moves, 100_000, Engine::Direct, MAX_CHUNK_ROWS)).into_iter())
        .chain(huge.map(|moves| (moves, HUGE, Engine::Direct, 256)))
        .chain([("+1,-1,*2,/2", 100_000, Engine::Meet, 256)]);
    for (moves, max, engine, count) in cases {
        for workload in [Workload::Uniform, Workload::Far] {
            let name = format!("{engine} {moves} {max:e} {}", workload.name());
            batch(
                criterion,
                &name,
                &solver(moves, max, engine, Simd::detect()),
                &queries(workload, count, max),
            );
        }
    }
}

/// One query at a time, where choosing an engine must cost next to nothing.
fn single_queries(criterion: &mut Criterion) {
    let queries: Vec<Pair<u64>> = queries(Workload::Uniform, 1024, 10_000_000);
    for engine in [Engine::Auto, Engine::Direct] {
        let solver = solver("+1:2,-1:3,*2:5", 10_000_000, engine, Simd::detect());
        let mut queries = queries.iter().map(|&[n, k]| Query::new(n, k)).cycle();
        criterion.bench_function(&format!("one query/{engine}"), |bencher| {
            bencher.iter(|| solver.solve(queries.next().unwrap()).unwrap());
        });
    }
}

fn parsing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parse");
    let queries: Vec<Pair<u32>> = queries(Workload::Uniform, 5000, 100_000);
    let fast = Some(Simd::detect());
    for (name, header, row, path) in [
        ("plain", "n,k\n", "N,K\n", fast),
        ("plain, portable", "n,k\n", "N,K\n", Some(Simd::Portable)),
        ("plain, general path", "n,k\n", "N,K\n", None),
        ("crlf", "n,k\r\n", "N,K\r\n", fast),
        ("id column", "id,n,k\n", "1234567,N,K\n", fast),
        ("floats", "n,k\n", "N.0,K.0\n", fast),
    ] {
        let rows = queries
            .iter()
            .map(|[n, k]| row.replace('N', &n.to_string()).replace('K', &k.to_string()));
        let text = header.to_owned() + &rows.collect::<String>();
        let options = ReadOptions { fast: path, ..ReadOptions::default() };
        let input = Input::from_reader(name, Cursor::new(text));
        let mut reader = QueryReader::from_input(input, None, &options, 0..=100_000).unwrap();
        let (mut raw, mut notes) = (RawChunk::default(), Notes::default());
        let mut chunk = Chunk::new(Width::Narrow);
        reader.read(MAX_CHUNK_ROWS, &mut raw).unwrap();
        raw.decode(&mut chunk, &mut notes);
        assert_eq!(chunk, Chunk::Narrow(Pairs { queries: queries.clone(), answers: vec![] }));
        group.throughput(Throughput::Elements(notes.data_rows));
        group.bench_function(name, |bencher| bencher.iter(|| raw.decode(&mut chunk, &mut notes)));
    }
}

fn formatting(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("format");
    let (rule, queries) =
        (Rule::default(), queries::<u32>(Workload::Uniform, MAX_CHUNK_ROWS, 100_000));
    let mut answers = queries.clone();
    let slots = bytemuck::cast_slice_mut::<_, [i32; 2]>(&mut answers);
    Solver::new(&rule).unwrap().solve_batch(&queries[..], slots, &()).unwrap();
    let chunk = Chunk::Narrow(Pairs { queries, answers });
    for (name, format, fields) in [
        ("csv", Format::CSV, Field::BOTH),
        ("csv with row", Format::CSV, &Field::ALL),
        ("judge", Format::JUDGE, Field::ANSWER),
        ("bin64", Format::BIN64, Field::ANSWER),
    ] {
        let (encoder, mut out) =
            (format.encoder(&WriteOptions::answers(fields, &rule, false)), Encoded::default());
        group.throughput(Throughput::Elements(chunk.rows() as u64)).bench_function(
            name,
            |bencher| {
                bencher.iter(|| {
                    out.clear();
                    encoder.encode(&Rows::plain(0, &chunk), &mut out)
                });
            },
        );
    }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let criterion = Criterion::default().warm_up_time(Duration::from_millis(300));
    let mut criterion =
        criterion.measurement_time(Duration::from_secs(1)).sample_size(20).configure_from_args();
    for benchmark in [tables, grouping, kernels, single_queries, parsing, formatting] {
        benchmark(&mut criterion);
    }
    criterion.final_summary();
}
