//! `--rejects` and `--keep`: every row is accounted for, and answers join back to their rows.

use crate::support::Sandbox;

#[test]
fn every_row_is_answered_or_logged_under_its_own_number() {
    let sandbox = Sandbox::new();
    let is_bad = |row: &u64| row % 7 == 3 || row % 1000 < 3;
    let rows =
        (0..60_000).map(|row| format!("r{row},5,{}\n", if is_bad(&row) { "x" } else { "17" }));
    sandbox.write("q.csv", "id,n,k\n".to_owned() + &rows.collect::<String>());
    let answers: String = (0..60_000)
        .filter(|row| !is_bad(row))
        .map(|row| format!("r{row},{row},5,17,4,2\n"))
        .collect();
    let reason = "column 3 (K): `x` is not a number; correct it";
    let log: String = (0..60_000)
        .filter(is_bad)
        .map(|row| format!("{},{reason},\"r{row},5,x\"\n", row + 2))
        .collect();
    let totals = format!(
        "60000 rows: {} answered, {} rejected",
        answers.lines().count(),
        log.lines().count()
    );
    for flags in ["--threads 1", "--threads 5", "--engine sweep", "--engine sweep --memory 8M"] {
        let ran = sandbox.run(&format!("solve q.csv --keep id --rejects bad.csv {flags}"));
        assert!(
            ran.says(0, &[&totals]).text() == "id,row,n,k,steps,ways\n".to_owned() + &answers,
            "{flags}"
        );
        assert!(sandbox.text("bad.csv") == "line,reason,text\n".to_owned() + &log, "{flags}");
    }
}

#[test]
fn binary_rows_and_costs_that_overflow_are_rejects_too() {
    let sandbox = Sandbox::new();
    sandbox.write("q.bin", [0, 1, 0, 3, 0, 10, 0, 3, 0, 2u32].map(u32::to_le_bytes).concat());
    for engine in ["bfs", "direct"] {
        let ran = sandbox.run(&format!(
            "solve q.bin --moves +1:4e18 --max 9 --rejects bad.csv --fields row,k --engine {engine}"
        ));
        assert_eq!(ran.says(0, &["2 answered, 3 rejected"]).text(), "row,k\n0,1\n4,2\n");
        assert!(
            sandbox.text("bad.csv").lines().map(|line| &line[..2]).eq(["li", "2,", "3,", "4,"])
        );
    }
}

#[test]
fn a_row_that_the_solver_refuses_is_logged_as_it_was() {
    let sandbox = Sandbox::new();
    let solve = "solve --moves +1:4611686018427387904 --max 9 --rejects log --fields row";
    for (header, good, bad) in [
        ("id;k;n\r\n", "a;4;3\r\n", "A17;9;3\r\n"),
        ("id;k;n\n", "'a';'4';3\n# a note\n", "A17; 9 ;３\n"),
        ("", "[(3, 4), ", "(3, 9)]\n"),
        ("", "{\"n\":3,\"k\":4}\n", "{\"k\":9,\"n\":3}\n"),
    ] {
        let content = header.to_owned() + &(good.repeat(50) + bad).repeat(200);
        for flags in ["", "--engine bfs", "--engine bfs --memory 1M"] {
            sandbox.pipe(&content, &format!("{solve} {flags}")).says(0, &["200 rejected"]);
            let log = sandbox.text("log").replace("\"\"", "'").replace('"', "");
            let row = bad.trim_end().replace('"', "'");
            assert_eq!(log.lines().filter(|line| line.ends_with(&row)).count(), 200, "{log}");
        }
    }
}

#[test]
fn the_log_has_no_live_formula() {
    let sandbox = Sandbox::new();
    sandbox.write("=a.csv", "n;k\n=1+1;2\n").write("b.csv", "k\n@x\n-3\n");
    sandbox.run("solve =a.csv =a.csv --rejects log").says(0, &["2 rejected"]);
    let row = "'=a.csv,2,column 1 (N): `=1+1` is not a number; correct it,'=1+1;2\n";
    assert_eq!(sandbox.text("log"), "file,line,reason,text\n".to_owned() + &row.repeat(2));
    sandbox.run("solve b.csv --source 0 --rejects log").says(0, &["2 rejected"]);
    assert!(sandbox.text("log").contains(",'@x\n") && sandbox.text("log").ends_with(",-3\n"));
}

#[test]
fn one_reject_too_many_fails_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "n,k\n".to_owned() + &("5,17\n".repeat(9999) + "5,x\n").repeat(4));
    for command in ["solve --threads 3", "solve --engine sweep", "convert"] {
        let run = |max: u32| {
            sandbox.run(&format!("{command} q.csv -o a.bin --rejects log --max-rejects {max}"))
        };
        run(0).says(1, &["line 10001", "--max-rejects is 0", "`x` is not a number"]);
        run(3).says(1, &["line 40001", "bad row 4"]);
        assert_eq!(sandbox.files(), ["q.csv"]);
    }
    sandbox.run("solve q.csv --rejects log --max-rejects 4").says(0, &["4 rejected"]);
    sandbox.run("solve q.csv --max-rejects 4").says(2, &["--rejects"]);
}

#[test]
fn what_makes_later_rows_doubtful_still_stops_the_run() {
    for (content, cause) in [
        ("n,k\n5,17\nk;n\n17,5\n", "different header"),
        ("n,k\n\"5,17\n1,2\n", "quote"),
        ("3\n5 x\n5 17\n", "is 2"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.pipe(content, "solve -o a.csv --rejects bad.csv").says(1, &[cause]);
        assert!(sandbox.files().is_empty());
    }
}

#[test]
fn kept_cells_are_quoted_and_formulas_defused() {
    let sandbox = Sandbox::new();
    let input = "note;n;k;=x\n\"a,\"\"b\"\"\nc\";5;17;=1+1\n-5;1;2;@a\n";
    let ran = sandbox.pipe(input, "solve --keep all --fields ways");
    assert_eq!(
        ran.says(0, &["3 kept cells", "--verbatim"]).text(),
        "note,'=x,ways\n\"a,\"\"b\"\"\nc\",'=1+1,2\n-5,'@a,2\n"
    );
    let ran = sandbox.pipe(input, "solve --keep 4,N --fields ways --verbatim --to tsv");
    assert_eq!((ran.text(), ran.stderr.as_str()), ("=x\tn\tways\n=1+1\t5\t2\n@a\t1\t2\n", ""));
    assert_eq!(
        sandbox.pipe("a,5,17", "solve --columns 2,3 --keep all --fields k").text(),
        "column1,k\na,17\n"
    );
    sandbox.pipe(input, "solve --keep id").says(1, &["--keep", "`id`"]);
}

#[test]
fn convert_takes_the_same_flags() {
    let ran = Sandbox::new()
        .pipe("# id,k,n\na,17,5\nb,x,1\n", "convert --columns 3,2 --keep id --rejects bad.csv");
    assert_eq!(ran.says(0, &["1 written, 1 rejected"]).text(), "id,n,k\na,5,17\n");
}
