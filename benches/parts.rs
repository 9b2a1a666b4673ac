//! Criterion benchmarks of each part of the hot path, on one thread: `cargo bench --bench parts`.

use std::hint::black_box;
use std::io::Cursor;
use std::time::Duration;

use criterion::{BatchSize, Criterion, Throughput};
use hideseek::Rule;
use hideseek::internals::{
    Batch, Census, Chunk, Direct, Direction, Encoded, Field, Format, Generator, Grouping, Input,
    Memo, Method, Pair, QueryReader, ROWS_PER_TASK, ReadOptions, Rows, Simd, TableBuilder, Word,
    Workload, WriteOptions,
};

const HUGE: u64 = 1_000_000_000_000_000_000;

fn queries<W: Word>(workload: Workload, count: usize, max: u64) -> Vec<Pair<W>> {
    Generator::new(workload, count as u64, None, 1, max).unwrap().queries(0..count as u64).collect()
}

fn tables(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("table");
    let sources: Vec<Pair<u64>> = queries(Workload::Uniform, 64, 100_000);
    let searches = ["+1,-1,*2", "+1,-1,+7,-7,*3", "+1:2,-1:3,*2:5", "+1,-1,*2:0"]
        .map(|moves| ("bfs", moves, Method::Search));
    let sweeps =
        Simd::available().into_iter().map(|simd| (simd.name(), "+1,-1,*2", Method::Sweep(simd)));
    for (name, moves, method) in searches.into_iter().chain(sweeps) {
        let mut builder = TableBuilder::new(Rule::parse(moves, 100_000).unwrap(), method, u64::MAX);
        let mut sources = sources.iter().cycle();
        group.throughput(Throughput::Elements(100_001)).bench_function(
            format!("{name} {moves}"),
            |bencher| {
                bencher
                    .iter(|| black_box(builder.build(sources.next().unwrap()[0]).unwrap()).bytes());
            },
        );
    }
}

fn grouping(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("grouping");
    for workload in [Workload::Uniform, Workload::Grouped, Workload::Skewed] {
        let queries: Vec<Pair<u32>> = queries(workload, 1 << 21, 100_000);
        let mut answers = queries.clone();
        group.throughput(Throughput::Elements(queries.len() as u64)).bench_function(
            workload.name(),
            |bencher| {
                bencher.iter(|| {
                    let sources = Census::of(&queries, 100_000).sources;
                    Grouping::new(&queries, &sources, Direction::Forward, Simd::detect())
                        .unwrap()
                        .gather(0, &mut answers);
                });
            },
        );
    }
}

fn kernels(criterion: &mut Criterion) {
    fn run<W: Word>(
        criterion: &mut Criterion,
        moves: &str,
        max: u64,
        workload: Workload,
        simd: Simd,
    ) {
        let direct = Direct::new(&Rule::parse(moves, max).unwrap(), simd, u64::MAX).unwrap();
        let queries: Vec<Pair<W>> = queries(workload, direct.rows_per_task(), max);
        let (mut answers, mut memo) = (queries.clone(), Memo::default());
        let name = format!("{moves} {max:e} {} {}", workload.name(), simd.name());
        (criterion
            .benchmark_group("direct")
            .throughput(Throughput::Elements(queries.len() as u64)))
        .bench_function(name, |bencher| {
            bencher.iter(|| direct.solve(black_box(&queries), &mut answers, &mut memo))
        });
    }
    for simd in Simd::available() {
        run::<u32>(criterion, "+1,-1,*2", 100_000, Workload::Uniform, simd);
    }
    run::<u64>(criterion, "+1,-1,*2", HUGE, Workload::Far, Simd::detect());
    for moves in ["+1:2,-1:3,*2:5", "+1,-1,*2,*3"] {
        run::<u64>(criterion, moves, 100_000, Workload::Uniform, Simd::Portable);
        run::<u64>(criterion, moves, 100_000, Workload::Far, Simd::Portable);
    }
    run::<u64>(criterion, "+1,-1,*2,*3,*5", HUGE, Workload::Far, Simd::Portable);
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
        let (mut chunk, mut batch) = (Chunk::default(), Batch::<u32>::default());
        reader.read(ROWS_PER_TASK, &mut chunk).unwrap();
        chunk.decode(&mut batch);
        assert_eq!(batch.queries, queries);
        group.throughput(Throughput::Elements(batch.rows()));
        group.bench_function(name, |bencher| bencher.iter(|| chunk.decode(&mut batch)));
    }
}

fn formatting(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("format");
    let (rule, queries) =
        (Rule::default(), queries::<u32>(Workload::Uniform, ROWS_PER_TASK, 100_000));
    let mut answers = queries.clone();
    Direct::new(&rule, Simd::detect(), 0)
        .unwrap()
        .solve(&queries, &mut answers, &mut Memo::default())
        .unwrap();
    for (name, format, fields) in [
        ("csv", Format::Csv, Field::BOTH),
        ("csv with row", Format::Csv, &Field::ALL),
        ("judge", Format::Judge, Field::ANSWER),
        ("bin64", Format::Bin64, Field::ANSWER),
    ] {
        let (encoder, mut out) =
            (format.encoder(&WriteOptions::answers(fields, &rule, false)), Encoded::default());
        group.throughput(Throughput::Elements(queries.len() as u64)).bench_function(
            name,
            |bencher| {
                let encode = |rows| {
                    out.clear();
                    encoder.encode(rows, &mut out)
                };
                bencher.iter_batched(
                    || Rows::plain(0, &queries, &answers),
                    encode,
                    BatchSize::SmallInput,
                );
            },
        );
    }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let criterion = Criterion::default().warm_up_time(Duration::from_millis(300));
    let mut criterion =
        criterion.measurement_time(Duration::from_secs(1)).sample_size(20).configure_from_args();
    for benchmark in [tables, grouping, kernels, parsing, formatting] {
        benchmark(&mut criterion);
    }
    criterion.final_summary();
}
