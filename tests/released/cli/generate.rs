//! `generate`.

use std::collections::BTreeSet;

use super::sandbox::{Sandbox, run};

#[test]
fn a_folder_has_distinct_tests_with_their_answers() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --count 20 --workload edge --fields steps,route --dir tests").exits(0);
    let names = (1..=20).flat_map(|test| [format!("{test:02}.in"), format!("{test:02}.out")]);
    assert_eq!(sandbox.list("tests"), names.collect::<Vec<_>>());
    assert_eq!([sandbox.text("tests/04.in"), sandbox.text("tests/04.out")], ["1 2\n", "1\n1 2\n"]);
    let queries = (1..=20).map(|test| sandbox.text(&format!("tests/{test:02}.in")));
    assert_eq!(queries.collect::<BTreeSet<_>>().len(), 20);

    sandbox.run("generate --count 20 --dir tests").exits(1);
    assert_eq!(sandbox.text("tests/04.in"), "1 2\n");
}

#[test]
fn tests_may_have_a_count_line_and_a_modulus() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --count 10 --workload edge --count-line --modulo 5 --dir t").exits(0);
    assert_eq!([sandbox.text("t/01.in"), sandbox.text("t/01.out")], ["1\n0 100000\n", "22\n3\n"]);
}

#[test]
fn the_same_seed_gives_the_same_tests_under_other_moves() {
    let script = "hideseek generate --count 30 --workload edge --moves 2x,10x+1 --seed 7 --dir t";
    Sandbox::new()
        .shell(&format!("{script} && cat t/2[7-9].in t/30.in"))
        .prints("4 65684\n50892 2\n6 96444\n69642 99999\n");
}

#[test]
fn queries_keep_to_open_cells() {
    for workload in ["uniform", "grouped --distinct 2", "skewed --distinct 2", "far", "edge"] {
        let board = "--min 10 --max 30 --avoid 10-12,20-29";
        let ran = run(&format!("generate --count 200 --to judge {board} --workload {workload}"));
        let cells: Vec<u64> =
            ran.text().split_whitespace().map(|cell| cell.parse().unwrap()).collect();
        assert_eq!(cells.len(), 400);
        assert!(cells.iter().all(|cell| matches!(cell, 13..=19 | 30)), "{workload}");
    }
    run("generate --count 3 --min 10 --max 99 --avoid 20-59 --seed 7 --to judge")
        .prints("97 93\n67 63\n61 97\n");
}

#[test]
fn bytes_do_not_depend_on_threads() {
    let generate = |threads| run(&format!("generate --count 100k --to bin32 --threads {threads}"));
    assert!(generate(1).exits(0).stdout == generate(3).exits(0).stdout);
}
