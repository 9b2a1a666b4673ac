//! Formulas, floors, holes and moduli, on every command.

use hideseek::Rule;

use crate::naive;
use crate::support::{ANSWERS, QUERIES, Ran, Sandbox, answers_csv, to_csv};

const FLAGS: &str = "--moves +2,-3:2,10x+1,x//2 --min 3 --max 300 --avoid 13,40-44";
const RULE: &str = "+2,-3:2,10x+1,x//2 on 3..=300 avoiding 13,40-44";

fn numbers(csv: &str) -> Vec<[u64; 2]> {
    let pair =
        |line: &str| line.split_once(',').map(|(n, k)| [n, k].map(|end| end.parse().unwrap()));
    csv.lines().skip(1).map(|line| pair(line).unwrap()).collect()
}

#[test]
fn every_command_keeps_to_the_rule() {
    let (sandbox, rule) = (Sandbox::new(), RULE.parse::<Rule>().unwrap());
    sandbox.run(&format!("generate --count 3000 --workload edge -o g.csv {FLAGS}")).says(0, &[]);
    let mut queries = numbers(&sandbox.text("g.csv"));
    assert!(queries.iter().flatten().all(|&cell| rule.board().is_open(cell)));
    queries.extend([[13, 13], [13, 20], [20, 42]]);
    let expected = answers_csv(&rule, &queries);
    assert!(expected.ends_with("13,13,-1,0\n13,20,-1,0\n20,42,-1,0\n"));
    sandbox.write("q.csv", to_csv(&queries)).write("a.csv", &expected);
    for engine in ["auto", "bfs", "meet"] {
        assert!(sandbox.run(&format!("solve q.csv --engine {engine} {FLAGS}")).text() == expected);
    }
    sandbox.run(&format!("check q.csv a.csv {FLAGS}")).says(0, &[]);
    assert!(sandbox.run(&format!("verify {FLAGS}")).text().ends_with("mismatches=0\n"));
    sandbox
        .run(&format!("bench --count 20 --workload far --runs 1 --modulo 7 {FLAGS}"))
        .says(0, &[]);

    sandbox.run(&format!("precompute --sources all -o t.hst {FLAGS}")).says(0, &[]);
    let ran = sandbox.run("solve q.csv --tables t.hst --stats");
    assert!(ran.text() == expected && ran.stat("rows computed") == "0");
    assert!(
        sandbox
            .run("inspect t.hst")
            .text()
            .starts_with(&format!("format version: 2\nrule: {RULE}\n"))
    );
    sandbox.run("solve q.csv --tables t.hst --avoid 13").says(2, &["--avoid"]);
    let exported = sandbox.run(&format!("precompute --sources 7 --to csv -o - {FLAGS}"));
    assert!(exported.text() == answers_csv(&rule, &(3..=300).map(|k| [7, k]).collect::<Vec<_>>()));
}

#[test]
fn equal_moves_take_the_same_engine() {
    let ran = Sandbox::new().pipe(to_csv(&QUERIES), "solve --moves x-1,1+x,2x --engine sweep");
    assert_eq!(ran.text(), ANSWERS);
}

#[test]
fn a_query_below_the_floor_is_a_bad_row() {
    let sandbox = Sandbox::new();
    let input = "1,10\n".repeat(500) + "0,10\n";
    sandbox.pipe(&input, "solve --min 1 --max 10").says(1, &["line 501", "1..=10", "lower --min"]);
    sandbox.pipe(&input, "convert --min 1 --rejects bad.csv").says(0, &["1 rejected"]);
    sandbox.run("query 0 5 --min 1").says(2, &["lower --min"]);
    sandbox.run("solve --min 11 --max 10").says(2, &["lower --min"]);
    sandbox.run("verify --min 1 --sources 0").says(2, &["--sources"]);
}

#[test]
fn avoided_cells_come_from_a_file_too() {
    let sandbox = Sandbox::new();
    sandbox
        .write("holes.txt", "# broken stairs\r\n3-4\r\n\r\n900\r\n")
        .write("bad.txt", "3\n4-x\n");
    let solve = |list| {
        sandbox.pipe("0 7", &format!("solve --moves +2,+3 --max 7 --to judge --avoid {list}"))
    };
    assert_eq!(solve("@holes.txt").text(), "3\n1\n");
    let utf16: Vec<u8> = "\u{feff}3-4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("utf16.txt", utf16).write("latin1.txt", b"# caf\xe9\n3-4\n");
    for list in ["@utf16.txt", "@latin1.txt"] {
        assert_eq!(solve(list).text(), "3\n1\n");
    }
    solve("@bad.txt").says(2, &["bad.txt", "line 2"]);
    solve("@missing.txt").says(1, &["missing.txt"]);
    solve("@holes.txt -o holes.txt").says(1, &["same file"]);
}

#[test]
fn counts_modulo_a_number_never_overflow() {
    let (sandbox, rule) = (Sandbox::new(), Rule::parse("+1,+2:2", 200).unwrap());
    let flags = "--moves +1,+2:2 --max 200";
    let [steps, ways] = naive::table_modulo(&rule, 0, Some(1000))[200];
    sandbox.run(&format!("precompute --sources 0 -o t.hst {flags}")).says(0, &[]);
    for engine in ["--engine bfs", "--engine direct", "--engine meet", "--tables t.hst"] {
        let ran =
            sandbox.pipe("0 200\n9 0", &format!("solve --to judge --modulo 1000 {flags} {engine}"));
        assert_eq!((ran.text(), &*ran.stderr), (&*format!("{steps}\n{ways}\n-1\n0\n"), ""));
    }
    let on_a_huge_board = "query 0 9 --moves +1,+2:2 --max 1e9 --modulo 7 --engine direct";
    sandbox.run(on_a_huge_board).says(2, &["only with exact counts"]);
    let shown = sandbox.run(&format!("query 0 200 --routes 1 --modulo 1000 {flags}"));
    assert!(
        shown.text().starts_with(&format!("0 to 200: 200 steps, {ways} ways modulo 1000\n  1. "))
    );
    let exported =
        sandbox.run(&format!("precompute --sources 0 --to csv -o - --modulo 1000 {flags}"));
    assert!(exported.text().ends_with(&format!("0,200,{steps},{ways}\n")));
    assert!(sandbox.run(&format!("verify --modulo 6 {flags}")).text().ends_with("mismatches=0\n"));
    sandbox.run("precompute --sources 0 -o u.hst --modulo 7").says(2, &["exact counts"]);
    sandbox.run("solve --modulo 1").says(2, &["from 2"]);
}

#[test]
fn a_malformed_formula_is_pointed_at() {
    let ran = Sandbox::new().run("solve --moves +1,x^2");
    ran.says(2, &["**", "xor", "\n  x^2\n   ^"]);
    Sandbox::new()
        .pipe("120 200", "solve --moves +1,2**x%7")
        .says(1, &["`2**x%7`", "position 127"]);
}

#[test]
fn routes_name_their_formulas() {
    let query = |style: &str| {
        let mut command = Sandbox::new().hideseek(&format!("query 3 101 {style}"));
        let command = command.args(["--moves", "3x+1 if x%2==1,10x+1"]).current_dir(".");
        Ran::wait(command.spawn().unwrap()).text().to_owned()
    };
    assert_eq!(query(""), "3 to 101: 2 steps, 1 way\n  1. 3 [3x+1 if x%2==1] → 10 [10x+1] → 101\n");
    let json: serde_json::Value = serde_json::from_str(&query("--json")).unwrap();
    assert_eq!(json["routes"][0][0]["move"], "3x+1 if x%2==1");
    assert!(query("--dot").contains("  3 -> 10 [label=\"3x+1 if x%2==1\"]\n"));
}

#[test]
fn boards_beyond_any_table() {
    let sandbox = Sandbox::new();
    for moves in ["+1,-1,+7,-7,*3", "+1,-1,*2,/2"] {
        let flags = format!("--moves {moves} --max 1e9");
        sandbox
            .write("q.txt", "5 17\n900 31\n")
            .run(&format!("solve q.txt -o a.csv {flags}"))
            .says(0, &[]);
        sandbox.run(&format!("check q.txt a.csv {flags}")).says(0, &[]);
        let ran = sandbox.run(&format!("verify --sources 0,1e9 {flags}"));
        assert!(ran.text().contains("nearest") && ran.text().ends_with("mismatches=0\n"));
    }
    sandbox
        .run("query 1e9 0 --max 1e9 --moves +1,-1,+7,-7,*3 --dot")
        .says(1, &["too large", "--routes"]);
}

#[test]
fn a_search_that_outgrows_the_memory_is_a_bad_row() {
    let sandbox = Sandbox::new();
    let (input, solve) =
        ("5 17\n1e17 3e16\n9 2\n", "solve --moves +1,-1,*2,/3 --max 1e18 --memory 20M");
    sandbox.pipe(input, solve).says(1, &["line 2", "raise --memory"]);
    let ran = sandbox.pipe(input, &format!("{solve} --rejects bad.csv --fields row"));
    assert_eq!(ran.says(0, &["1 rejected"]).text(), "row\n0\n2\n");
}

#[test]
fn many_multipliers_are_answered_alike_on_any_number_of_threads() {
    let flags = "--moves +1,-1,*2,*3,*5,*7,*11,*13,*17,*19,*23,*29 --max 1e18 --to judge";
    let solve = |threads| {
        Sandbox::new().pipe("0 999999999999999989", &format!("solve {flags} --threads {threads}"))
    };
    assert_eq!(solve(1).text(), solve(64).text());
}
