//! `--rejects`.

use super::sandbox::{Sandbox, pipe};

const TABLE: &str = "id;n;k\na;5;17\nb;n/a;12\n\nc;1\n\"d\"e;1;2\nf;1;100001\ng;100;0\n";

#[test]
fn each_bad_row_is_logged_with_its_line_and_text() {
    let sandbox = Sandbox::new();
    sandbox.pipe(TABLE, "solve --rejects log").exits(0).names("6 rows: 2 answered, 4 rejected");
    let log = sandbox.text("log");
    let lines: Vec<_> = log.lines().collect();
    assert_eq!((lines.len(), lines[0]), (5, "line,reason,text"));
    let rows =
        [("3,", ",b;n/a;12"), ("5,", ",c;1"), ("6,", ",\"\"\"d\"\"e;1;2\""), ("7,", ",f;1;100001")];
    for (line, (number, text)) in lines[1..].iter().zip(rows) {
        assert!(line.starts_with(number) && line.ends_with(text), "{line}");
    }

    sandbox.pipe(TABLE, "solve --rejects - -o a.csv").prints(&log);
    sandbox.run("solve q.csv --rejects log").exits(0);
    assert_eq!(sandbox.text("log"), "line,reason,text\n");
}

#[test]
fn row_leads_the_default_fields_unless_the_table_is_kept() {
    let solve = |flags| pipe(TABLE, &format!("solve --rejects log {flags}"));
    solve("").prints("row,n,k,steps,ways\n0,5,17,4,2\n5,100,0,100,1\n");
    solve("--to judge").prints("0\n4\n2\n5\n100\n1\n");
    solve("--fields steps").prints("steps\n4\n100\n");
    solve("--append").prints("id,n,k,steps,ways\na,5,17,4,2\ng,100,0,100,1\n");
    let words = [0, 4, 2, 5, 100, 1].map(i32::to_le_bytes).concat();
    assert_eq!(solve("--to bin32").exits(0).stdout, words);
}

#[test]
fn a_query_without_an_answer_is_a_bad_row() {
    let solve = "solve --moves +1:5e18 --max 9 --fields row,steps";
    pipe("0 2\n3 4\n", solve).exits(1).names("line 1");
    pipe("0 2\n3 4\n", &format!("{solve} --rejects log"))
        .prints("row,steps\n1,5000000000000000000\n");
}

#[test]
fn the_first_bad_row_wins_and_all_are_logged_in_order() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", format!("n,k\n{}", ("5,17\n".repeat(29_999) + "5,x\n").repeat(4)));
    for flags in ["--threads 1", "--threads 4", "--engine bfs"] {
        sandbox.run(&format!("solve q.csv -o a.bin {flags}")).exits(1).names("line 30001");
        sandbox.run(&format!("solve q.csv -o a.bin --rejects log {flags}")).exits(0);
        let log = sandbox.text("log");
        let numbers = log.lines().map(|line| line.split(',').next().unwrap());
        assert!(numbers.eq(["line", "30001", "60001", "90001", "120001"]), "{log}");
    }
}

#[test]
fn what_makes_later_rows_doubtful_ends_the_run() {
    for content in [
        "n,k\n5,17\nk,n\n17,5\n",
        "n,k\n5,17\n\"5,17\n1,2\n",
        "3\n5 17\n1 2\n",
        "1\n5 17\n1 2\n",
        "n,k\n5,\"1,000\"\n6,\"2,00\"\n",
        "     n   k\n0    5  17\n..  ..  ..\n99   1   2\n",
        "[[5 17]\n ...\n [1 2]]\n",
    ] {
        let sandbox = Sandbox::new();
        sandbox.pipe(content, "solve -o a.csv --rejects log").exits(1);
        assert_eq!(sandbox.list("."), ["q.csv"]);
    }
}
