//! `stress`.

use super::sandbox::{Sandbox, run};

/// Under these moves the way from N up to K is K - N steps, and there is none back.
const RULE: &str = "--moves +1 --max 9 --timeout 1m";
const RIGHT: &str = "if [ $k -ge $n ]; then echo $((k - n)) 1; else echo -1 0; fi";

fn program(body: &str) -> String {
    format!("-- sh -c 'read n k; {body}'")
}

#[test]
fn a_right_solution_passes() {
    for flags in ["", "--workload grouped --distinct 3 --seed 7 --threads 1 --memory 64M --quiet"] {
        run(&format!("stress --count 6 {RULE} {flags} {}", program(RIGHT)))
            .prints("6 queries: 6 right, 0 wrong, 0 crashed, 0 timed out\n");
    }
}

#[test]
fn the_smallest_failing_query_is_found() {
    let wrong =
        program(&format!("if [ $n -ge 2 ] && [ $k -gt $n ]; then echo 9 9; else {RIGHT}; fi"));
    Sandbox::new()
        .write("q.csv", "0 1\n5 8\n")
        .run(&format!("stress q.csv {RULE} {wrong}"))
        .exits(1)
        .reports("2 queries: 1 right, 1 wrong, 0 crashed, 0 timed out\n")
        .reports("5 8\n")
        .reports(
            "smallest failing query: 2 3\n  expected steps=1 ways=1\n  got      steps=9 ways=9\n",
        );
}

#[test]
fn failures_are_counted_by_kind() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "0 0\n");
    for (timeout, body, tally) in [
        ("60", "echo 0 1 1", "1 wrong, 0 crashed, 0 timed out"),
        ("60s", "echo steps: 0 1", "1 wrong, 0 crashed, 0 timed out"),
        ("1min", "yes", "1 wrong, 0 crashed, 0 timed out"),
        ("1m", "echo 0 1; exit 3", "0 wrong, 1 crashed, 0 timed out"),
        ("1m", "echo 0 1; kill $$", "0 wrong, 1 crashed, 0 timed out"),
        ("50ms", "sleep 60", "0 wrong, 0 crashed, 1 timed out"),
    ] {
        sandbox
            .run(&format!("stress q.csv --timeout {timeout} {}", program(body)))
            .exits(1)
            .reports(tally);
    }
    sandbox.run("stress q.csv").exits(2);
}

#[test]
fn the_program_gets_its_arguments_as_they_are_and_prints_the_fields() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "5 17\n5 17\n");
    for arguments in [
        "-- printf '%s\\n' 4 2",
        "--fields steps --engine meet -- echo 4",
        "--fields ways --modulo 2 --min 1 --avoid 99 -- echo 0",
        "--fields steps,route -- printf '4\\n5 10 9 18 17\\n'",
    ] {
        sandbox
            .run(&format!("stress q.csv --count 1 --timeout 1m {arguments}"))
            .exits(0)
            .reports(": 1 right");
    }
}

#[test]
fn one_end_may_be_fixed() {
    for (flag, test) in [("--source 2", "[ $n = 2 ]"), ("--target 7", "[ $k = 7 ]")] {
        let fixed = program(&format!("{test} || exit 1; {RIGHT}"));
        run(&format!("stress --count 3 {flag} {RULE} {fixed}")).exits(0).reports(" 3 right");
    }
}

#[test]
fn a_folder_of_tests_gives_the_queries() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --count 3 --moves +1 --max 9 --dir tests").exits(0);
    sandbox
        .run(&format!("stress tests {RULE} {}", program(RIGHT)))
        .exits(0)
        .reports("3 queries: 3 right");
}
