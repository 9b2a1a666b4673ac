//! `precompute --index`, the file that it writes, and `--engine index`.

use std::io::Write;

use hideseek::lab::Workload;
use hideseek::{Query, Solver, TableFile};

use crate::naive;
use crate::support::{Sandbox, generated, in_repository, to_csv};

const RULES: [&str; 5] =
    ["+1,-1,*2,/2", "+1:3,-1:500,*3:0", "+4,x*x", "+1,+2:2,-1", "+1:2e14,+2:4e14,/2"];

fn with_index(moves: &str, max: u64) -> Sandbox {
    let sandbox = Sandbox::new();
    let flags = format!("--moves {moves} --max {max} -o i.hst");
    sandbox.run(&format!("precompute --index {flags}")).says(0, &["wrote the index to i.hst"]);
    sandbox
}

#[test]
fn a_stored_index_gives_answers_routes_and_remainders() {
    let queries = to_csv(&generated(Workload::Grouped, 1000, Some(9), 2100));
    for moves in RULES {
        let sandbox = with_index(moves, 2100);
        let ran = sandbox.pipe(&queries, "solve --tables i.hst --stats");
        assert_eq!([ran.stat("rows from tables"), ran.stat("engine")], ["1000", "none"]);
        for flags in ["", "--memory 100K", "--modulo 1000", "--fields n,k,route"] {
            let by_bfs = format!("solve --moves {moves} --max 2100 --engine bfs {flags}");
            let by_bfs = by_bfs.replace("--memory 100K", "");
            let stored = sandbox.pipe(&queries, &format!("solve --tables i.hst {flags}"));
            assert!(stored.text() == sandbox.pipe(&queries, &by_bfs).text(), "{moves} {flags}");
        }
        let report = sandbox.run("verify --tables i.hst --sources 0,5,2100");
        assert!(report.text().contains("stored tables\npairs=6303 "), "{moves}");
    }
}

#[test]
fn the_file_is_the_same_on_any_threads_and_processor() {
    for moves in RULES {
        let sandbox = with_index(moves, 4200);
        let command = format!("precompute --index --moves {moves} --max 4200 --threads 3 -o j.hst");
        assert!(
            sandbox
                .hideseek(&command)
                .env("HIDESEEK_SIMD", "off")
                .output()
                .unwrap()
                .status
                .success()
        );
        assert!(sandbox.read("i.hst") == sandbox.read("j.hst"), "{moves}");
    }
}

#[test]
fn the_fixture_of_version_3_opens_whole() {
    let file = TableFile::open(in_repository("tests/fixtures/version-3.hst")).unwrap();
    assert_eq!(file.rule().to_string(), "+1,-1:2,*2,x//3 on 2..=60 avoiding 13");
    assert!(file.is_index() && file.version() == 3 && file.sources().eq(2..=60));
    file.verify().unwrap();
    for n in 2..=60 {
        for (k, [steps, ways]) in (2..).zip(naive::table(file.rule(), n)) {
            let answer = file.get(Query::new(n, k)).unwrap().unwrap();
            assert_eq!(
                [answer.steps().map_or(-1, i128::from), answer.ways().unwrap().into()],
                [steps, ways]
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn the_python_reader_gives_the_same_answers() {
    let queries = generated(Workload::Edge, 300, None, 4200);
    let script = "import sys, read_table\n\
                  reader = read_table.Reader('i.hst')\n\
                  print('n,k,steps,ways')\n\
                  for n, k in (map(int, line.split(',')) for line in list(open('q.csv'))[1:]):\n    \
                      print(n, k, *reader.look_up(n, k), sep=',')";
    for moves in RULES {
        let sandbox = with_index(moves, 4200);
        sandbox.write("q.csv", to_csv(&queries)).write("ask.py", script);
        let ran = sandbox
            .shell(&format!("PYTHONPATH={} python3 -B ask.py", in_repository("docs").display()));
        assert!(ran.text() == sandbox.run("solve q.csv --tables i.hst").text(), "{moves}");
    }
}

#[test]
fn any_damage_is_an_error_and_never_a_wrong_answer() {
    let sandbox = Sandbox::new();
    let sound = std::fs::read(in_repository("tests/fixtures/version-3.hst")).unwrap();
    let is_refused = |bytes: &[u8]| {
        sandbox.write("d.hst", bytes);
        TableFile::open(sandbox.path("d.hst")).and_then(|file| file.get(Query::new(5, 17))).is_err()
    };
    assert!(!is_refused(&sound));
    for at in (0..sound.len()).step_by(3) {
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(is_refused(&flipped) && is_refused(&sound[..at]), "{at}");
    }
    assert!(is_refused(&[&sound[..], &[0]].concat()));
}

#[test]
fn a_query_reads_only_its_own_blocks_and_damage_is_no_reject() {
    let sandbox = with_index("+1,-1,*2,/2", 9999);
    let mut bytes = sandbox.read("i.hst");
    let last = bytes.len() - 100;
    bytes[last] ^= 1;
    sandbox.write("i.hst", bytes);
    let file = TableFile::open(sandbox.path("i.hst")).unwrap();
    let failures = (0..10_000).filter(|&n| file.get(Query::new(n, n)).is_err()).count();
    assert_eq!(failures, 10_000 % 1024);

    let queries = to_csv(&generated(Workload::Uniform, 100, None, 9999));
    sandbox
        .pipe(queries, "solve --tables i.hst --rejects r.csv -o a.csv")
        .says(1, &["i.hst", "damaged"]);
    let damaged_cell = (0..10_000).find(|&n| file.get(Query::new(n, n)).is_err()).unwrap();
    sandbox.run(&format!("query {damaged_cell} 17 --tables i.hst")).says(1, &["damaged"]);
    sandbox.run("inspect i.hst").says(0, &[]);
    sandbox.run("inspect i.hst --verify").says(1, &["the index is damaged"]);
    assert_eq!(sandbox.files(), ["i.hst"]);
}

#[test]
fn an_index_that_is_overwritten_in_use_is_an_error() {
    let sandbox = with_index("+1,-1,*2,/2", 300);
    let file = TableFile::open(sandbox.path("i.hst")).unwrap();
    let solver = Solver::builder(&file.rule().clone()).stored_tables(file).build().unwrap();
    assert_eq!(solver.solve(Query::new(5, 17)).unwrap().steps(), Some(4));
    let mut writer = std::fs::File::options().append(true).open(sandbox.path("i.hst")).unwrap();
    writer.write_all(b"more").unwrap();
    assert!(solver.solve(Query::new(5, 17)).unwrap_err().to_string().contains("changed"));
}

#[test]
fn a_long_stream_turns_to_the_index_and_goes_on_in_chunks() {
    let sandbox = with_index("+1,-1,*2,/2", 20_000);
    sandbox.write("q.csv", to_csv(&generated(Workload::Uniform, 200_000, None, 20_000)));
    let ran = sandbox.run("solve q.csv --moves +1,-1,*2,/2 --max 20000 --memory 40M --stats");
    assert_eq!([ran.stat("engine"), ran.stat("tables built")], ["meet, index", "0"]);
    assert!(ran.text() == sandbox.run("solve q.csv --tables i.hst").text());
}

#[test]
fn refusals_say_what_to_do() {
    let sandbox = Sandbox::new();
    let no_index = "--moves +1,-1,*2,/3";
    sandbox
        .pipe("5 17", &format!("solve --engine index {no_index}"))
        .says(2, &["no small index", "--engine meet or bfs"]);
    sandbox
        .run(&format!("precompute --index {no_index} -o i.hst"))
        .says(2, &["no small index", "--sources"]);
    sandbox.run("precompute --index --memory 20M -o i.hst").says(1, &["the index", "--memory"]);
    sandbox.run("precompute --index --sources 5 -o i.hst").says(2, &["--sources"]);
    sandbox.run("precompute --index -o i.csv").says(2, &[".hst"]);
    sandbox.run("precompute --index --modulo 7 -o i.hst").says(2, &["--modulo"]);
    sandbox.run("precompute --index --engine bfs -o i.hst").says(2, &["--engine"]);
    assert!(sandbox.files().is_empty());
    sandbox
        .run("precompute --index --max 9 --columns 1,2 -o i.xyz")
        .says(0, &["--columns", "`.xyz`"]);
}

#[cfg(unix)]
#[test]
fn precomputing_every_table_mentions_the_index() {
    let ran = Sandbox::new()
        .shell("hideseek precompute --sources all --max 9999 --to hst -o - | head -c 1 >/dev/null");
    ran.says(0, &["--index would hold the same answers in about"]);
}
