//! The field `route`: written by `solve`, and graded by `check`.

use std::collections::HashMap;

use hideseek::lab::Workload;
use hideseek::{Query, Routes, Rule};

use crate::support::{Ran, Sandbox, generated, to_csv};

fn first_route(rule: &Rule, [n, k]: [u64; 2]) -> String {
    let route = Routes::new(rule, Query::new(n, k)).unwrap().next();
    let positions = route.iter().flat_map(|route| route.positions());
    positions.map(|position| position.to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_engine_writes_the_first_route() {
    let (sandbox, queries) = (Sandbox::new(), generated(Workload::Edge, 300, None, 200));
    sandbox.write("q.csv", to_csv(&queries));
    for (moves, engines) in [
        ("+1,-1,*2", "auto bfs sweep meet"),
        ("-1,/2,/3", "direct bfs"),
        ("+3:2,x*x,/2", "auto bfs meet"),
    ] {
        let rule = Rule::parse(moves, 200).unwrap();
        let routes = queries.iter().map(|&query| first_route(&rule, query) + "\n");
        let expected: String = routes.collect();
        for engine in engines.split(' ') {
            let flags = format!("--moves {moves} --max 200 --engine {engine} --memory 32M");
            let ran = sandbox.run(&format!("solve q.csv --fields route --to judge {flags}"));
            assert!(ran.text() == expected, "{moves}, {engine}");
        }
    }
}

/// What `solve` prints for the routes of `queries`, and its statistics.
fn assert_first_routes(sandbox: &Sandbox, rule: &Rule, queries: &[[u64; 2]], flags: &str) -> Ran {
    sandbox.write("q.csv", to_csv(queries));
    let mut known = HashMap::new();
    let mut expected = String::new();
    for &query in queries {
        expected += known.entry(query).or_insert_with(|| first_route(rule, query) + "\n");
    }
    let ran = sandbox.run(&format!("solve q.csv --fields route --to judge --stats {flags}"));
    assert!(ran.text() == expected, "{flags}");
    ran
}

#[test]
fn routes_share_the_table_of_their_group() {
    let sandbox = Sandbox::new();
    let few_sources: Vec<_> = (0..2000).map(|row| [100 + row % 70, row * 7 % 601]).collect();
    let few_targets: Vec<_> = few_sources.iter().map(|&[n, k]| [k, n]).collect();
    for moves in ["+1,-1,*2", "+1,-1,*2,x//3", "-1:2,+5,*2:0", "+2,x*x,/3"] {
        let rule = Rule::parse(moves, 600).unwrap();
        let flags = format!("--moves={moves} --max 600 --engine bfs --threads 1");
        for queries in [&few_sources, &few_targets] {
            let ran = assert_first_routes(&sandbox, &rule, queries, &flags);
            assert!(ran.stat("tables built") == "70", "{moves}");
        }
        sandbox.run(&format!("precompute {flags} --sources 100-169 -o t.hst")).bytes();
        let ran = assert_first_routes(&sandbox, &rule, &few_sources, "--tables t.hst --engine bfs");
        assert_eq!(ran.stat("tables built"), "0");
    }
}

#[test]
fn routes_that_do_not_fit_in_memory_are_found_in_pieces() {
    // These routes alternate between two moves, so each takes far more memory than is expected.
    let moves = "x+1-x%2,x+x%2";
    let queries: Vec<_> = (0..1500).map(|row| [row % 3, 1000 + row / 3]).collect();
    let rule = Rule::parse(moves, 1500).unwrap();
    let flags = format!("--moves {moves} --max 1500 --engine bfs --memory 16M");
    let ran = assert_first_routes(&Sandbox::new(), &rule, &queries, &flags);
    let tables: u64 = ran.stat("tables built").parse().unwrap();
    assert!((4..500).contains(&tables), "{tables}");
}

#[test]
fn check_accepts_what_solve_writes_in_every_layout() {
    let sandbox = Sandbox::new();
    // Unreachable first and last, and a route that could pass for a number with a space in it.
    sandbox.write("q.csv", "n,k\n1,5\n200,100\n10,1\n7,7\n100,99\n3,4\n");
    for fields in ["steps,route", "route", "route,steps", "n,k,route,ways"] {
        for output in [
            "a.csv",
            "a.tsv",
            "a.csv --omit-header",
            "a.tsv --omit-header",
            "a.txt --to judge",
            "a.parquet",
            "a.arrow",
        ] {
            let flags = format!("--moves=-1,/2,/3 --fields {fields}");
            sandbox.run(&format!("solve q.csv {flags} -o {output}")).says(0, &[]);
            let file = output.split(' ').next().unwrap();
            let graded = sandbox.run(&format!("check q.csv {file} {flags}"));
            let printed = String::from_utf8_lossy(&graded.stdout);
            assert!(printed.starts_with("6 queries: 6 right"), "{fields}, {output}: {printed}");
        }
    }
    sandbox.run("check q.csv a.arrow --moves=-1,/2,/3").says(0, &["`route` is graded only if"]);
    sandbox.run("solve q.csv --fields route -o a.npy").says(2, &["npy cannot hold"]);
}

#[test]
fn any_shortest_route_is_right_and_a_wrong_one_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("q.txt", "5 17\n1 2\n");
    for (flags, answer, fault) in [
        ("", "4\n5 4 8 16 17", ""),
        ("", "4\n5 10 9 18 17 ", ""),
        ("", "4 [5, 10, 9, 18, 17]", ""),
        ("", "4\n5 4 8 17", "move 3, from 8 to 17, is illegal: the rule has no such move"),
        ("", "4\n5 6 7 8 16 17", "the route is too long by 1: its steps come to 5"),
        ("", "5\n5 4 8 16 17", "expected steps=4 route=(any shortest), got steps=5"),
        ("", "4\n4 8 16 17", "the route starts at 4, not at 5"),
        ("", "4\n5 4 8 16", "the route ends at 16, not at 17"),
        ("", "4\n5 4 x 16 17", "`x` in the route is not a position"),
        ("", "4\n5 -4 17", "`-4` in the route is not a position"),
        ("", "4\n5 18446744073709551616 17", "`18446744073709551616` in the route is not a"),
        ("", "-1", "the route is empty"),
        ("--max 17", "4\n5 10 9 18 17", "move 3, from 9 to 18, is illegal: it leaves the board"),
        ("--avoid 8", "4\n5 4 8 16 17", "move 2, from 4 to 8, is illegal: it lands on an avoided"),
        ("--moves +1,-1:3,*2", "6\n5 4 8 16 17", "too long by 1: its steps come to 6"),
    ] {
        sandbox.write("a.txt", format!("{answer}\n1\n1 2\n"));
        let ran = sandbox.run(&format!("check q.txt a.txt --fields steps,route {flags}"));
        let printed = String::from_utf8_lossy(&ran.stdout);
        // The second answer stays in step, whatever the first is.
        let totals = if fault.is_empty() { "2 right, 0 wrong" } else { "1 right, 1 wrong" };
        assert!(printed.contains(fault) && printed.contains(totals), "{answer}: {printed}");
    }
}

#[test]
fn a_route_longer_than_a_row_is_still_graded() {
    let sandbox = Sandbox::new();
    sandbox.write("q.txt", "400000 0\n1 2\n");
    let route = sandbox.run("query 400k 0 --max 1M --judge").text().to_owned();
    let check = || sandbox.run("check q.txt a.txt --fields steps,route --max 1M");
    sandbox.write("a.txt", route.clone() + "1\n1 2\n");
    assert!(check().text().starts_with("2 queries: 2 right"));
    sandbox.write("a.txt", route.replace(" 7 ", " ") + "1\n1 2\n");
    assert!(
        check().says(1, &[]).stdout.starts_with(b"query 1 (400000 0): move 399993, from 8 to 6")
    );
}

#[test]
fn a_route_too_long_to_print_is_a_bad_row() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "n,k\n1,2\n1000000000000,0\n,3\n3,4\n");
    let solve = "solve q.csv --max 1e12 --append --fields steps,route";
    sandbox.run(solve).says(1, &["line 3", "1000000000000 moves", "limit of 1000000 characters"]);
    let ran = sandbox.run(&format!("{solve} --rejects bad.csv"));
    assert_eq!(ran.text(), "n,k,steps,route\n1,2,1,1 2\n,3,,\n3,4,1,3 4\n");
    assert!(sandbox.text("bad.csv").contains("\n3,\"the route from 1000000000000 to 0"));
}
