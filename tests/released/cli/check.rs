//! `check`.

use super::BOTH_RIGHT;
use super::sandbox::{Ran, Sandbox, pipe};

fn grade(queries: &str, answers: &str, flags: &str) -> Ran {
    Sandbox::new().write("q.csv", queries).pipe(answers, &format!("check q.csv - {flags}"))
}

#[test]
fn every_format_that_solve_writes_is_graded() {
    let sandbox = Sandbox::new();
    sandbox.write("other.csv", "5,17\n100,1\n");
    for format in
        ["csv", "tsv", "judge", "bin32", "bin64", "npy", "parquet", "arrow", "feather", "arrows"]
    {
        sandbox.run(&format!("solve q.csv --to {format} -o a")).exits(0);
        sandbox.run(&format!("check q.csv a --to {format}")).prints(BOTH_RIGHT);
        sandbox
            .run(&format!("check other.csv a --to {format}"))
            .exits(1)
            .reports("1 right, 1 wrong");
    }
    for (name, flags) in [
        ("a.bin", ""),
        ("a.bin64.zst", ""),
        ("a.tsv", "--omit-header"),
        ("a.csv.gz", "--fields ways,row"),
        ("a.npy", "--fields n,k,steps,ways"),
        ("a.parquet", "--append"),
    ] {
        sandbox.run(&format!("solve q.csv -o {name} {flags}")).exits(0);
        sandbox.run(&format!("check q.csv {name}")).prints(BOTH_RIGHT);
    }
}

#[test]
fn answers_have_the_dialects_of_queries() {
    for answers in [
        "4 2\r\n100\n\n\t1",
        "4 2 100 1",
        "4.0\n2.0\n1e2\n1.0\n",
        "5 17 4 2\n100 0 100 1\n",
        "# ways steps\n2 4\n1 100\n",
        "\u{feff}Results\r\n\r\nWays;note;Steps\r\n2;\"a;b\";4\r\n1;c;100\r\n",
        "| steps | ways |\n|---|---|\n| 4 | 2 |\n| 100 | 1 |\n",
        "   steps  ways\n0      4     2\n1    100     1\n",
        "[(4, 2), (100, 1)]\n",
    ] {
        pipe(answers, "check q.csv -").prints(BOTH_RIGHT);
    }
    let utf16 = "\u{feff}4 2\r\n100 1\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    pipe(utf16.collect::<Vec<_>>(), "check q.csv -").prints(BOTH_RIGHT);
    pipe(format!("4 2{}100 1", " ".repeat(2 << 20)), "check q.csv -").prints(BOTH_RIGHT);
    grade("5,000:17\n100:0\n", "steps:ways\n4,000:2\n100:1\n", "--decimal , --delimiter :")
        .prints(BOTH_RIGHT);
}

#[test]
fn anything_but_the_answer_is_wrong() {
    for answers in ["4 2 100 one", "4 2 100 1.5", "4 2 100", "n,k,steps\n5,17,4\n0,100,100\n"] {
        pipe(answers, "check q.csv -")
            .exits(1)
            .reports("query 2 (100 0)")
            .reports("1 right, 1 wrong");
    }
    pipe("", "check q.csv -").exits(1).reports("0 right, 0 wrong, 2 missing");
}

#[test]
fn row_is_graded_only_if_it_is_ours() {
    pipe("row,steps\n0,4\n7,100\n", "check q.csv -").exits(1);
    pipe("row,steps\n1,4\n2,100\n", "check q.csv -").prints(BOTH_RIGHT);
    grade("row,n,k\n0,5,17\n7,100,0\n", "row,steps\n0,4\n7,100\n", "").prints(BOTH_RIGHT);
}

#[test]
fn any_shortest_route_is_right() {
    let queries = "5 17\n5 17\n";
    for answers in
        ["4\n5 10 9 18 17\n4\n5 4 8 16 17\n", "steps,route\n4,5 10 9 18 17\n4,5 4 8 16 17\n"]
    {
        grade(queries, answers, "--fields steps,route").prints(BOTH_RIGHT);
    }
    for route in ["5 4 8 17", "5 6 7 8 16 17", "4 8 16 17", "5 4 8 16"] {
        let answers = format!("steps,route\n4,5 10 9 18 17\n4,{route}\n");
        grade(queries, &answers, "--fields steps,route").exits(1).reports("1 right, 1 wrong");
        grade(queries, &answers, "").prints(BOTH_RIGHT);
    }
    grade("5 4\n4 5\n", "-1\n1\n4 5\n", "--moves +1 --fields steps,route").prints(BOTH_RIGHT);
}

#[test]
fn a_count_too_large_for_us_is_not_verified() {
    // The count is the 121st Fibonacci number.
    let check =
        |ways, flags| grade("0 120", ways, &format!("--moves +1,+2:2 --fields ways {flags}"));
    check("8670007398507948658051921", "").exits(0).reports("0 right").reports("1 not verified");
    check("-1", "").exits(0).reports("1 right");
    check("9223372036854775807", "").exits(1);
    check("921", "--modulo 1000").exits(0).reports("1 right");
}
