//! `bench`. Its JSON may gain keys.

use serde_json::Value;

use super::sandbox::{Sandbox, fixture, run};

fn measurements(json: &str, list: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(json).unwrap();
    let measurements = report[list].as_array().unwrap().clone();
    assert!(!measurements.is_empty(), "{list}: {json}");
    measurements
}

#[test]
fn every_measurement_has_the_documented_keys() {
    let flags = "--count 10 --workload uniform --max 100 --engine meet --runs 1 --threads 1";
    let ran = run(&format!("bench --json {flags}"));
    let cases = measurements(ran.text(), "cases");
    for stage in ["kernel", "binary", "csv"] {
        assert!(cases.iter().any(|case| case["stage"] == stage), "{stage}");
    }
    for case in cases.iter().chain(&measurements(ran.text(), "summary")) {
        assert!(case["workload"] == "uniform" && case["moves"] == "+1,-1,*2", "{case}");
        assert!(case["engine"] == "meet" && case["engines_used"][0] == "meet", "{case}");
        assert!(case["is_sample"] == false && case["samples_seconds"][0].is_number(), "{case}");
        let counts = "threads rows distinct_sources tables_built rows_from_tables bytes";
        assert!(counts.split(' ').all(|key| case[key].is_u64()), "{case}");
        let measures =
            "median_seconds spread queries_per_second tables_per_second megabytes_per_second";
        assert!(measures.split(' ').all(|key| case[key].is_number()), "{case}");
        for key in ["peak_memory_bytes", "copy_seconds"] {
            let value = case.get(key).unwrap();
            assert!(value.is_null() || value.is_number() && case["stage"] != "kernel", "{case}");
        }
    }
}

#[test]
fn a_file_is_measured_as_it_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("q.xlsx", fixture("orders.xlsx")).write("t.hst", fixture("version-1.hst"));
    let ran = sandbox.run("bench q.xlsx --sheet March --tables t.hst --json --runs 1 --threads 1");
    let first = &measurements(ran.text(), "summary")[0];
    assert!(first["workload"] == "file" && first["stage"] == "file", "{first}");
    assert!(first["rows"] == 2 && first["rows_from_tables"] == 2, "{first}");
}

#[test]
fn full_adds_the_grid() {
    let rule = "--min 1 --max 100 --avoid 13 --modulo 7";
    let bench = format!("bench --count 10 --workload far {rule} --engine bfs --runs 1 --threads 1");
    let lines = |flag| run(&format!("{bench} {flag}")).text().lines().count();
    assert!(lines("--full") > lines(""));
}
