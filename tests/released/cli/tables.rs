//! `precompute`, and the use of its files.

use super::ANSWERS;
use super::sandbox::{Sandbox, fixture, pipe, run};

const RULE_OF_VERSION_2: &str =
    "--moves '+2,-3:2,10x+1,x//2 if x>50' --min 1 --max 100 --avoid 13,40-44";

#[test]
fn both_versions_are_written_byte_for_byte() {
    for (name, flags) in [
        ("version-1.hst", "--sources 0,1,5,100 --max 100 --moves x-1,x+1,2x".to_owned()),
        ("version-2.hst", format!("--sources 1,5,13,100 {RULE_OF_VERSION_2}")),
    ] {
        for means in ["--threads 1", "--threads 3 --engine bfs"] {
            let sandbox = Sandbox::new();
            sandbox.run(&format!("precompute {flags} {means} -o t.hst")).exits(0);
            assert!(sandbox.read("t.hst") == fixture(name), "{name} {means}");
        }
    }
}

#[test]
fn version_2_brings_its_whole_rule() {
    let sandbox = Sandbox::new();
    sandbox.write("t.hst", fixture("version-2.hst")).write("q.csv", "1 11\n1 13\n2 21\n5 99\n");
    let computed = sandbox.run(&format!("solve q.csv {RULE_OF_VERSION_2}"));
    for tables in ["--tables t.hst", "t.hst", "--tables t.hst --min 1 --avoid 13,40-44"] {
        sandbox.run(&format!("solve q.csv {tables}")).prints(computed.text());
    }
    sandbox.run("solve q.csv --tables t.hst --min 0").exits(2);
    sandbox.run("solve q.csv --tables t.hst --avoid 14").exits(2);
    sandbox
        .run("inspect t.hst --verify")
        .exits(0)
        .reports("format version: 2\n")
        .reports("rule: +2,-3:2,10x+1,x//2 if x>50 on 1..=100 avoiding 13,40-44\n")
        .reports("tables: 4\n");
    sandbox.run("verify --tables t.hst").exits(0).reports("pairs=400 ").reports(" mismatches=0\n");
}

#[test]
fn shards_of_one_rule_serve_together() {
    let sandbox = Sandbox::new();
    for (name, flags) in
        [("low", "5 --max 100"), ("high", "100 --max 100"), ("other", "5 --max 101")]
    {
        sandbox.run(&format!("precompute --sources {flags} -o {name}.hst")).exits(0);
    }
    let ran = sandbox.run("solve q.csv --tables low.hst --tables high.hst --stats");
    assert_eq!(ran.prints(ANSWERS).stat("rows from tables"), "2");
    sandbox.run("solve q.csv --tables low.hst --tables other.hst").exits(1);
}

#[test]
fn a_table_serves_any_modulus_even_where_its_count_overflowed() {
    let sandbox = Sandbox::new();
    sandbox.run("precompute --sources 0,110 --moves +1,+2:2 --max 120 -o t.hst").exits(0);
    let solve = |flags| {
        sandbox.pipe("0 120\n110 120\n", &format!("solve --tables t.hst --fields ways {flags}"))
    };
    solve("").prints("ways\n-1\n89\n");
    solve("--modulo 50").prints("ways\n21\n39\n");
}

#[test]
fn a_damaged_file_gives_no_answer() {
    let whole = fixture("version-2.hst");
    let flipped = |offset: usize| {
        let mut bytes = whole.clone();
        bytes[offset] ^= 0x40;
        bytes
    };
    // These are in the version, the rule, the first table and the index.
    let damaged = [8, 41, 100, whole.len() - 10].map(flipped);
    for content in damaged.iter().map(Vec::as_slice).chain([&whole[..whole.len() - 1]]) {
        Sandbox::new().write("t.hst", content).pipe("1 11\n", "solve --tables t.hst").exits(1);
    }
}

#[test]
fn tables_for_other_programs_start_at_min_and_take_a_modulus() {
    let precompute = "precompute --sources 1 --moves +1,*2 --min 1 --max 4 --avoid 3 --modulo 3";
    let rows = "1,1,0,1\n1,2,1,2\n1,3,-1,0\n1,4,2,2\n";
    run(&format!("{precompute} --to csv -o -")).prints(&format!("n,k,steps,ways\n{rows}"));
    for format in ["parquet", "arrow"] {
        let ran = run(&format!("{precompute} --to {format} -o -"));
        pipe(&ran.exits(0).stdout, "convert --keep steps,ways")
            .prints("steps,ways,n,k\n0,1,1,1\n1,2,1,2\n-1,0,1,3\n2,2,1,4\n");
    }
    run("precompute --sources 1 --max 2 --modulo 2 --to csv -o -")
        .prints("n,k,steps,ways\n1,0,1,1\n1,1,0,1\n1,2,1,0\n");
    run("precompute --sources 0 --moves +1:5e18 --max 2 -o t.csv").exits(1);
}
