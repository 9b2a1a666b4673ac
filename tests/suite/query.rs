//! `hideseek query`

use crate::support::Sandbox;

fn query(arguments: &str) -> String {
    Sandbox::new().run(&format!("query {arguments}")).text().into()
}

#[test]
fn for_a_person() {
    assert_eq!(
        query("100k 0"),
        "100000 to 0: 100000 steps, 1 way\n  1. 100000 -1 (100000 times) → 0\n"
    );
    assert_eq!(query("0 1 --moves +2,+3"), "0 to 1: unreachable\n");
    assert_eq!(
        query("0 1e18 --max 1e18 --routes 0"),
        "0 to 1000000000000000000: 76 steps, 48 ways\n"
    );
    assert!(query("1 7 --routes 1").ends_with("  and 3 more (see --routes)\n"));
    Sandbox::new().run("query 5 100001").says(2, &["--max"]);
}

#[test]
fn as_json() {
    let first = r#"[{"move":"-1","times":1,"to":4},{"move":"*2","times":2,"to":16},{"move":"+1","times":1,"to":17}]"#;
    assert_eq!(
        query("5 17 --json --routes 1"),
        format!("{{\"n\":5,\"k\":17,\"steps\":4,\"ways\":2,\"routes\":[{first}]}}\n")
    );
    assert_eq!(query("3 3 --json"), "{\"n\":3,\"k\":3,\"steps\":0,\"ways\":1,\"routes\":[[]]}\n");
    assert_eq!(
        query("3 2 --moves +1 --json"),
        "{\"n\":3,\"k\":2,\"steps\":-1,\"ways\":0,\"routes\":[]}\n"
    );
    let crowded: serde_json::Value =
        serde_json::from_str(&query("0 200 --moves +1,+2:2 --json")).unwrap();
    assert_eq!(
        (crowded["ways"].as_i64(), crowded["routes"].as_array().unwrap().len()),
        (Some(-1), 10)
    );
}

#[test]
fn for_a_judge() {
    assert_eq!(query("5 17 --judge"), "4\n5 4 8 16 17\n");
    assert_eq!(query("3 2 --moves +1 --judge"), "-1\n");
}

#[test]
fn as_a_graph_with_walks_folded() {
    let graph = query("300 400 --dot");
    let edges: Vec<_> = graph.lines().filter(|line| line.contains("->")).collect();
    assert_eq!(edges, ["  300 -> 400 [label=\"+1 (100 times)\", style=dashed]"]);
    assert_eq!(query("5 17 --dot").matches("->").count(), 8);
}
