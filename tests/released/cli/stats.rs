//! The keys of `solve --stats`.

use super::sandbox::{Sandbox, fixture, pipe, run};

#[test]
fn every_run_reports_its_work() {
    let ran = run("solve q.csv --stats --engine meet --threads 1");
    let keys = ["rows", "tables built", "engine", "threads"];
    assert_eq!(keys.map(|key| ran.stat(key)), ["2", "0", "meet", "1"]);
    assert!(ran.stat("time").strip_suffix(" s").unwrap().parse::<f64>().is_ok());
    assert!(ran.stat("rate").ends_with(" rows/s"));
    assert_ne!(ran.stat("instruction set"), "");
    if cfg!(target_os = "linux") {
        assert!(ran.stat("peak memory").ends_with("iB"));
    }
}

#[test]
fn rows_are_counted_by_their_fate() {
    let ran = pipe("n,k\n5,17\n5,\n5,\nx,1\nx,2\nx,3\n", "solve --stats --append --rejects log");
    let keys = ["rows", "rows answered", "rows without a query", "rows rejected"];
    assert_eq!(keys.map(|key| ran.stat(key)), ["6", "1", "2", "3"]);

    let sandbox = Sandbox::new();
    sandbox.write("t.hst", fixture("version-1.hst"));
    let ran = sandbox.pipe("5 17\n0 9\n6 9\n", "solve --stats --tables t.hst");
    assert_eq!(["rows from tables", "rows computed"].map(|key| ran.stat(key)), ["2", "1"]);
}

#[test]
fn lines_that_are_passed_over_are_counted_by_kind() {
    let content =
        "Round 3\n\n# made today\nn | k\n--+--\n5 | 17\n  |\n# again\nn | k\n1 | 2\n(2 rows)\n\n";
    let ran = pipe(content, "solve --stats");
    let kinds = ["blank lines", "empty rows", "comments", "titles", "headers", "rulers", "footers"];
    let counts = kinds.map(|kind| ran.stat(&format!("{kind} passed over")));
    assert_eq!(counts, ["2", "1", "2", "1", "2", "1", "1"]);
}

#[test]
fn tables_from_a_target_are_counted() {
    let sources: String = (1..999).map(|source| format!("{source}\n")).collect();
    let ran = pipe(sources, "solve --target 1 --moves=-1,/2,/3 --max 999 --engine bfs --stats");
    assert_eq!(["tables built", "tables searched backwards"].map(|key| ran.stat(key)), ["1", "1"]);
}

#[test]
fn no_table_is_built_twice_in_little_memory() {
    let sandbox = Sandbox::new();
    sandbox
        .run("generate --count 400k --workload grouped --distinct 2000 --max 9999 -o q.bin")
        .exits(0);
    let solve = "hideseek solve q.bin --max 9999 --to bin32";
    let ran = sandbox
        .shell(&format!("mkdir tmp; TMPDIR=tmp {solve} --engine sweep --memory 24M --stats"));
    assert_eq!(ran.stat("tables built"), "2000");
    assert!(ran.stdout == sandbox.shell(solve).exits(0).stdout);
    assert!(sandbox.list("tmp").is_empty());
}
