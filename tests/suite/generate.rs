//! `hideseek generate`

use hideseek::Rule;
use hideseek::lab::Workload;

use crate::naive;
use crate::support::{Sandbox, generated};

/// Users keep seeds instead of files, so these checksums must never change.
#[test]
fn a_seed_always_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    for threads in [1, 5] {
        let checksum = |workload: Workload| {
            let flags = format!(
                "generate --count 50k --seed 42 --workload {} --threads {threads}",
                workload.name()
            );
            crc32fast::hash(sandbox.run(&flags).bytes())
        };
        assert_eq!(
            Workload::ALL.map(checksum),
            [579_655_250, 2_553_957_211, 3_021_312_429, 3_876_134_903, 3_700_579_084]
        );
    }
    assert_ne!(
        sandbox.run("generate --count 9 --seed 1").text(),
        sandbox.run("generate --count 9 --seed 2").text()
    );
}

#[test]
fn edge_has_what_wrong_solutions_miss() {
    let (queries, rule) =
        (generated(Workload::Edge, 300, None, 2000), Rule::parse("+1,-1,*2", 2000).unwrap());
    let count =
        |test: &dyn Fn(u64, u64) -> bool| queries.iter().filter(|&&[n, k]| test(n, k)).count();
    let needs_room_above = |n, k| {
        n < k
            && naive::table(&Rule::parse("+1,-1,*2", k).unwrap(), n)[k as usize][0]
                > naive::table(&rule, n)[k as usize][0]
    };
    for (what, rows) in [
        ("N = K", count(&|n, k| n == k)),
        ("N > K", count(&|n, k| n > k)),
        ("from 0", count(&|n, _| n == 0)),
        ("from 1", count(&|n, _| n == 1)),
        ("to the end", count(&|_, k| k == 2000)),
        ("overshooting", count(&needs_room_above)),
        ("many ways", count(&|n, k| naive::table(&rule, n)[k as usize][1] >= 5)),
    ] {
        assert!(rows >= 10, "{what}: {rows} rows");
    }
}

#[test]
fn a_file_of_edge_cases_follows_the_rule_as_a_folder_does() {
    let flags = "--count 25 --workload edge --moves +1,-1,x2:0";
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate {flags} --dir t")).says(0, &[]);
    let file = sandbox.run(&format!("generate {flags} --threads 3"));
    assert_eq!(file.text(), sandbox.run("convert t").text());
    assert!(file.text().contains("\n4,6\n"), "{}", file.text());
}

#[test]
fn queries_stay_within_a_range_and_routes_do_not() {
    let sandbox = Sandbox::new();
    for workload in Workload::ALL.map(Workload::name) {
        let flags = format!("--workload {workload} --moves +3,-1,x2 --avoid 9 --within 4-15");
        let ran = sandbox.run(&format!("generate --count 500 --to judge {flags}"));
        let mut ends = ran.text().split_whitespace().map(|end| end.parse::<u64>().unwrap());
        assert!(ends.all(|end| matches!(end, 4..=8 | 10..=15)), "{workload}");
    }
    sandbox.run("generate --within 4-15 --source 4 --fields steps,route --dir t").says(0, &[]);
    let answers: Vec<_> = (1..=12).map(|test| sandbox.text(&format!("t/{test:02}.out"))).collect();
    assert!(answers.contains(&"3\n4 8 16 15\n".to_owned()), "{answers:?}");
    sandbox.run("generate --count 5 --within 4-15 --target 1").says(2, &["not within 4-15"]);
}

#[test]
fn the_queries_of_a_file_become_tests() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "id,a,b\nx,5,17\ny,1,2\nz,5,17\n").write("none.csv", "n,k\n");
    let from_file = "generate --queries q.csv --columns a,b";
    sandbox.run(&format!("{from_file} --dir t")).says(0, &[]);
    let answers = ["t/01.out", "t/02.out", "t/03.out"].map(|name| sandbox.text(name));
    assert_eq!(answers, ["4\n2\n", "1\n2\n", "4\n2\n"]);
    assert_eq!(sandbox.run("convert t").text(), "n,k\n5,17\n1,2\n5,17\n");

    sandbox.run(from_file).says(2, &["--dir"]);
    sandbox.run(&format!("{from_file} --dir u --within 2-20")).says(2, &["query 2 (1 2)"]);
    sandbox.run(&format!("{from_file} --dir u --max 10")).says(1, &["q.csv", "line 2"]);
    sandbox.run("generate --queries none.csv --dir u").says(2, &["0 queries"]);
    assert!(!sandbox.path("u").exists());
}

#[test]
fn impossible_requests_are_usage_errors() {
    for flags in [
        "--distinct 5",
        "--workload grouped --distinct 0",
        "--workload skewed --distinct 12 --max 10",
        "--count-line",
        "--within 9-5",
        "--within 7",
        "--within 1-1e6",
        "--queries q.txt --dir t",
        "--columns 1,2",
    ] {
        Sandbox::new().run(&format!("generate --count 5 {flags}")).says(2, &["--"]);
    }
}

#[test]
fn a_test_folder_has_distinct_queries_and_their_answers() {
    let sandbox = Sandbox::new();
    let flags = "--moves=-1,/2 --max 9 --fields steps,route";
    sandbox.run(&format!("generate --count 100 --dir all {flags}")).says(0, &[]);
    let joined = |extension| -> Vec<_> {
        (1..=100).map(|test| sandbox.text(&format!("all/{test:03}.{extension}"))).collect()
    };
    let mut queries = joined("in");
    let solved = sandbox.pipe(queries.concat(), &format!("solve --to judge {flags}"));
    assert_eq!(joined("out").concat(), solved.text());
    queries.sort();
    queries.dedup();
    assert_eq!((queries.len(), sandbox.path("all").read_dir().unwrap().count()), (100, 200));

    sandbox
        .run("generate --count 2 --workload edge --count-line --modulo 5 --dir two")
        .says(0, &[]);
    assert_eq!(
        [sandbox.text("two/01.in"), sandbox.text("two/01.out")],
        ["1\n0 100000\n", "22\n3\n"]
    );
}

#[test]
fn a_test_folder_is_written_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    sandbox.write("7.out", "mine");
    sandbox.run("generate --count 9 --dir .").says(1, &["never overwritten"]);
    sandbox.run("generate --count 101 --max 9 --dir new").says(2, &["only 100 distinct"]);
    assert_eq!(sandbox.files(), ["7.out"]);
    // The second query walks down the whole board.
    let long = "generate --count 2 --workload edge --max 1e9 --fields route --dir new";
    sandbox.run(long).says(2, &["limit of 1000000 characters"]);
    assert_eq!(sandbox.path("new").read_dir().unwrap().count(), 0);
}
