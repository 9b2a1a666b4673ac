//! The field `route`, and routes under formulas.

use super::sandbox::{pipe, run};

#[test]
fn the_field_route_is_the_first_route() {
    for engine in ["auto", "bfs", "direct", "meet"] {
        pipe(
            "10 1\n1 10\n3 3\n",
            &format!("solve --moves=-1,/2,/3 --fields n,steps,route --engine {engine}"),
        )
        .prints("n,steps,route\n10,3,10 9 3 1\n1,-1,\n3,0,3\n");
    }
    pipe("5 17\n", "solve --to judge --fields steps,route").prints("4\n5 4 8 16 17\n");
    pipe("5 4\n4 5\n", "solve --moves +1 --to judge --fields steps,route").prints("-1\n\n1\n4 5\n");
    for format in ["bin32", "bin64", "npy"] {
        pipe("5 17\n", &format!("solve --fields route --to {format}")).exits(2);
    }
}

#[test]
fn every_route_of_the_default_board_fits() {
    let ran = pipe("100000 0\n", "solve --to judge --fields route");
    assert!(
        ran.text()
            .split_whitespace()
            .map(|cell| cell.parse::<u32>().unwrap())
            .eq((0..=100_000).rev())
    );
}

#[test]
fn query_shows_formulas_and_remainders() {
    run("query 2 162 --moves 2x,10x+1")
        .prints("2 to 162: 4 steps, 1 way\n  1. 2 *2 → 4 *2 → 8 [10x+1] → 81 *2 → 162\n");
    run("query 2 4 --moves 'x*x,6-x,*2,+2' --json --routes all").prints(concat!(
        r#"{"n":2,"k":4,"steps":1,"ways":4,"routes":[[{"move":"+2","times":1,"to":4}],"#,
        r#"[{"move":"*2","times":1,"to":4}],[{"move":"6-x","times":1,"to":4}],"#,
        r#"[{"move":"x*x","times":1,"to":4}]]}"#,
        "\n"
    ));
    run("query 0 100k --moves +3,-5,+7,+14:2 --modulo 1000000007 --routes 0")
        .prints("0 to 100000: 14288 steps, 622640781 ways modulo 1000000007\n");
}
