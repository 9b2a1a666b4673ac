//! What `bench` reports. How fast anything is has no place here.

use hideseek::lab::Workload;
use serde_json::{Value, json};

use crate::support::{Sandbox, generated, to_csv};

#[test]
fn bench_reports_every_case_with_its_samples() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("bench --max 300 --count 900 --workload grouped --distinct 9 --runs 2 --threads 2 --json --svg c.svg");
    let report: Value = serde_json::from_str(ran.text()).unwrap();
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
    for words in ["queries a second", "and copying it", "auto: direct", "moves -1,/2,/3"] {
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
    let report: Value = serde_json::from_str(ran.text()).unwrap();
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

const SMALL: &str = "bench --max 300 --count 60 --runs 1";

#[test]
fn each_listed_engine_is_timed_on_each_listed_thread_count() {
    let flags = format!("{SMALL} --workload uniform --engine bfs,meet,bfs --threads 3,1,2");
    let ran = Sandbox::new().run(&format!("{flags} --json --seed 7"));
    let report: Value = serde_json::from_str(ran.text()).unwrap();
    for list in ["summary", "cases"] {
        let binary =
            report[list].as_array().unwrap().iter().filter(|case| case["stage"] == "binary");
        let found: Vec<_> =
            binary.map(|case| format!("{} {}", case["engines_used"][0], case["threads"])).collect();
        assert_eq!(found.join(",").replace('"', ""), "bfs 3,bfs 1,bfs 2,meet 3,meet 1,meet 2");
    }
    assert_eq!(
        (&report["seed"], &report["version"]),
        (&json!(7), &json!(env!("CARGO_PKG_VERSION")))
    );
    assert!(humantime::parse_rfc3339(report["date"].as_str().unwrap()).is_ok());

    let ran = Sandbox::new().run(&flags);
    let gains =
        ran.text().lines().filter(|line| line.starts_with("uniform") && line.ends_with('x'));
    assert_eq!(gains.count(), 2 * 2 * 2, "{}", ran.text());
    assert!(ran.text().contains("gain: the rate over that on 3 threads"), "{}", ran.text());
    Sandbox::new().run("bench --moves x*x --engine bfs,sweep").says(2, &["sweep"]);
    Sandbox::new().run("solve --threads 1,2").says(2, &["--threads"]);
}

/// A report whose measurements have all been changed by `edit`, saved as `saved.json`.
fn with_baseline(edit: impl Fn(&mut Value)) -> Sandbox {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&format!("{SMALL} --workload uniform --engine meet --threads 1 --json"));
    let mut report: Value = serde_json::from_str(ran.text()).unwrap();
    for list in ["summary", "cases"] {
        report[list].as_array_mut().unwrap().iter_mut().for_each(&edit);
    }
    sandbox.write("saved.json", report.to_string());
    sandbox
}

/// Without `--count`, so the rows must come from the baseline.
const COMPARE: &str =
    "bench --max 300 --runs 1 --workload uniform --engine meet --baseline saved.json";

#[test]
fn a_run_fails_if_it_is_slower_than_its_baseline_beyond_tolerance_and_noise() {
    let verdict = |sandbox: &Sandbox, flags: &str, code: i32| {
        let ran = sandbox.run(&format!("{COMPARE} {flags}"));
        ran.says(code, &[]);
        String::from_utf8(ran.stdout).unwrap().lines().last().unwrap().to_owned()
    };
    let quick = with_baseline(|case| case["queries_per_second"] = json!(1e15));
    assert!(verdict(&quick, "", 1).starts_with("2 slower, 0 faster"));
    assert!(verdict(&quick, "--full --threads 1", 1).starts_with("5 slower"));
    assert!(verdict(&quick, "--threads 1,2", 1).ends_with("2 not saved"));
    assert!(verdict(&quick, "--tolerance 1e20%", 0).starts_with("0 slower, 0 faster, 2 within"));
    let ran = quick.run(&format!("{COMPARE} --json --threads 1"));
    assert!(serde_json::from_slice::<Value>(&ran.says(1, &["SLOWER"]).stdout).is_ok());
    assert_eq!(ran.stderr.matches("measuring again").count(), 2);
    let mut unread = quick.hideseek(&format!("{COMPARE} --json --threads 1")).spawn().unwrap();
    drop(unread.stdout.take());
    assert_eq!(unread.wait_with_output().unwrap().status.code(), Some(1));

    let slow = with_baseline(|case| case["queries_per_second"] = json!(1e-9));
    assert!(verdict(&slow, "", 0).starts_with("0 slower, 2 faster"));
    let noisy = with_baseline(|case| {
        case["queries_per_second"] = json!(1e15);
        case["spread"] = json!(1e20);
    });
    assert!(verdict(&noisy, "", 0).contains("2 too noisy to tell"));
}

#[test]
fn a_baseline_that_cannot_be_compared_is_refused() {
    let sandbox = with_baseline(|_| {});
    sandbox.run(&format!("{COMPARE} --count 61")).says(2, &["none of these measurements"]);
    sandbox.run("bench --baseline saved.json").says(2, &["0..=300", "give the same rule"]);
    sandbox.run(&format!("{COMPARE} --tolerance 0.1")).says(2, &["0.1% or 10%"]);
    sandbox.run("bench --tolerance 5%").says(2, &["--baseline"]);
    sandbox.write("saved.json", "").run(COMPARE).says(2, &["not a report", "--json"]);
}
