//! What `bench` reports. How fast anything is has no place here.

use hideseek::lab::Workload;

use crate::support::{Sandbox, generated, to_csv};

#[test]
fn bench_reports_every_case_with_its_samples() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("bench --max 300 --count 900 --workload grouped --distinct 9 --runs 2 --threads 2 --json --svg c.svg");
    let report: serde_json::Value = serde_json::from_str(ran.text()).unwrap();
    let cases = report["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 3 * 3 * 2);
    for case in cases {
        assert_eq!(
            (case["rows"].as_u64(), case["distinct_sources"].as_u64()),
            (Some(900), Some(9))
        );
        assert_eq!(case["tables_built"], if case["engine"] == "direct" { 0 } else { 9 });
        assert_eq!(case["samples_seconds"].as_array().unwrap().len(), 2);
    }
    assert!(sandbox.text("c.svg").contains("grouped, sweep"));
}

#[test]
fn the_summary_fits_one_screen_and_has_other_rules() {
    let ran = Sandbox::new().run("bench --count 50 --runs 1");
    let lines: Vec<_> = ran.text().lines().collect();
    assert!(lines.len() < 24 && lines[1..].iter().all(|line| line.len() <= 80), "{}", ran.text());
    for words in ["queries a second", "and copying it", "auto takes: direct", "moves -1,/2,/3"] {
        assert!(ran.text().contains(words), "{words}: {}", ran.text());
    }
    let full = Sandbox::new().run("bench --count 50 --runs 1 --max 99 --workload far --full");
    assert!(full.text().contains("far, sweep: 50 rows") && !full.text().contains("moves -1"));
}

#[test]
fn a_table_engine_gets_whole_sources_of_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", to_csv(&generated(Workload::Grouped, 30_000, Some(300), 100_000)));
    let ran = sandbox.run("bench q.csv --runs 1 --threads 1 --json");
    let report: serde_json::Value = serde_json::from_str(ran.text()).unwrap();
    let cases = ["summary", "cases"].iter().flat_map(|key| report[key].as_array().unwrap());
    let by_tables: Vec<_> = cases.filter(|case| case["engine"] == "bfs").collect();
    assert_eq!(by_tables.len(), 4);
    for case in by_tables {
        let (rows, tables) = (case["rows"].as_u64().unwrap(), case["tables_built"].as_u64());
        assert_eq!(Some(rows / 100), tables, "{case}");
        assert_eq!(case["is_sample"], rows < 30_000);
    }
    assert_eq!(report["summary"][0]["rows"], 30_000);
}

#[test]
fn rows_from_stored_tables_are_labelled() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "n,k\n1,5\n1,6\n1,7\n2,9\n");
    sandbox.run("precompute --sources 1 --moves +1,-1,x2,/2 --max 50 -o t.hst").says(0, &[]);
    let ran = sandbox.run("bench q.csv --tables t.hst --runs 1 --full");
    assert!(ran.text().contains("file, bfs: 4 rows, 2 sources (75% stored+bfs)"), "{}", ran.text());
    assert!(ran.text().contains("auto: 75% stored+"), "{}", ran.text());
}

#[test]
fn a_folder_has_the_rows_that_solve_reads_in_it() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("parts")).unwrap();
    sandbox.write("parts/1.in", "5 17\n").write("parts/1.out", "4 2\n");
    let rows = sandbox.run("solve parts --stats").stat("rows").to_owned();
    let ran = sandbox.run("bench parts --max 20 --engine direct --runs 1");
    assert!(ran.text().contains(&format!("Your file of {rows} row")), "{}", ran.text());
}
