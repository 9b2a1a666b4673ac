//! `hideseek check`

use crate::support::Sandbox;

fn grade(answers: &str, flags: &str) -> (Option<i32>, String) {
    let ran = Sandbox::new()
        .write("q.txt", "5 17\n1 2\n9 3\n")
        .pipe(answers, &format!("check q.txt - {flags}"));
    (ran.code, String::from_utf8(ran.stdout).unwrap())
}

#[test]
fn right_answers_pass_in_any_layout() {
    let passed = (Some(0), "3 queries: 3 right, 0 wrong, 0 missing, 0 surplus\n".into());
    assert_eq!(grade("4 2\r\n1\n2\t6   1", ""), passed);
    assert_eq!(grade("5\t17\t4\t2\n1\t2\t1\t2\n9\t3\t6\t1\n", ""), passed);
    assert_eq!(grade("4\n1\n6\n", "--fields steps"), passed);
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "id,n,k\n\"a,b\",5,17\nc,1,2\nd,9,3\n");
    for flags in [
        "a.csv",
        "a.tsv --omit-header",
        "a.csv.gz --keep id --fields ways,row",
        "a.bin",
        "a.bin64",
        "a.npy",
        "a.npy --fields n,k,steps,ways",
    ] {
        sandbox.run(&format!("solve q.csv -o {flags}")).says(0, &[]);
        assert_eq!(
            sandbox.run(&format!("check q.csv {}", flags.split(' ').next().unwrap())).text(),
            passed.1,
            "{flags}"
        );
    }
}

#[test]
fn wrong_missing_and_surplus_answers_fail() {
    for (answers, report) in [
        (
            "4 2 1 1 6 1",
            "query 2 (1 2): expected steps=1 ways=2, got steps=1 ways=1\n3 queries: 2 right, 1 wrong,",
        ),
        ("4 2 1 2 6 one", "got steps=6 ways=`one`\n"),
        ("4 2 1 2 6", "got steps=6\n3 queries: 2 right, 1 wrong,"),
        (
            "4 2",
            "query 2 (1 2): expected steps=1 ways=2, got nothing: the answers end here\n3 queries: 1 right, 0 wrong, 2 missing",
        ),
        ("", "0 right, 0 wrong, 3 missing"),
        ("4 2 1 2 6 1 0", "got steps=0\n3 queries: 3 right, 0 wrong, 0 missing, 1 surplus"),
        ("n,k,steps\n5,17,4\n2,1,1\n9,3,6\n", "expected n=1 k=2 steps=1, got n=2 k=1 steps=1"),
    ] {
        let (code, printed) = grade(answers, "");
        assert!(code == Some(1) && printed.contains(report), "{answers:?}: {printed}");
    }
    assert_eq!(grade("5 1 9", "--fields n").0, Some(2));
}

#[test]
fn columns_that_cannot_be_graded_are_named() {
    let check = |answers| Sandbox::new().write("q.txt", "5 17").pipe(answers, "check q.txt -");
    check("n,k,steps,count\n5,17,4,9\n").says(0, &["warning", "`ways`"]);
    check("n,k,dist,count\n5,17,4,9\n").says(1, &["stdin", "dist,count"]);
}

#[test]
fn answers_may_have_the_dialects_of_queries() {
    let long_line = format!("4 2 {}1 2 6 1", " ".repeat(3 << 20));
    for answers in [
        "4.0\n2.0\n1.0\n2.0\n6.0\n1.0\n",
        "# steps ways\n4.000e+00 2.000e+00\n1e0 2e0\n6e0 1e0\n",
        "# ways steps\n2,4\n2,1\n1,6\n",
        "5 17 4 2\n1 2 1 2\n9 3 6 1\n",
        "4\t2\t1\t2\n6\t1\n",
        "4,2 1,2 6,1",
        "\u{feff}4,0;2,0\r1,0;2,0\r6,0;1,0\r",
        "dist,count\n4,2\n1,2\n6,1\n",
        "Results\n\nWays;Steps\n2;4\n# easy\n2;1\nWays;Steps\n1;6\n",
        "| steps | ways |\n|---|---|\n| 4 | 2 |\n| 1 | 2 |\n| 6 | 1 |\n",
        "   steps  ways\n0      4     2\n1      1     2\n2      6     1\n",
        "[(4, 2), (1, 2), (6, 1)]\n",
        "[[4 2]\n [1 2]\n [6 1]]\n",
        &long_line,
    ] {
        let (code, printed) = grade(answers, "");
        assert_eq!(code, Some(0), "{answers:.99}: {printed}");
    }
    assert_eq!(grade("4.000 2.000 1.000 2.000 6.000 1.000", "--decimal .").0, Some(0));
    assert_eq!(grade("4.5 2 1 2 6 1", "").0, Some(1));
    let ran = Sandbox::new().write("q.txt", "5 3").pipe("-1.0e+00 0.0", "check q.txt - --moves +1");
    assert!(ran.text().contains("1 right"));
}

#[test]
fn answers_have_the_limits_of_queries() {
    let check =
        |answers: String| Sandbox::new().write("q.txt", "5 17").pipe(answers, "check q.txt -");
    check(format!("steps,ways\n4,2{}\n", ",".repeat(2 << 20))).says(1, &["line 2", "1 MiB"]);
    check("4".repeat(2 << 20)).says(1, &["line 1", "1 MiB"]);
    check("steps,ways\n\"4,2\n".into()).says(1, &["line 2", "quote"]);
    check("4.000 2.000".into()).says(1, &["line 1", "--decimal"]);
}

#[test]
fn a_kept_column_named_row_is_not_graded() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "row,n,k\n0,5,17\n20,1,2\n");
    sandbox.run("solve q.csv --keep row -o a.csv").says(0, &[]);
    assert!(sandbox.run("check q.csv a.csv").text().contains("2 right"));
    assert_eq!(grade("row,steps\n0,4\n2,1\n1,6\n", "").0, Some(1));
}

#[test]
fn a_count_too_large_for_us_is_not_verified() {
    // The count is the 121st Fibonacci number.
    let check = |answers| {
        let flags = "check q.txt - --moves +1,+2:2 --fields ways";
        let ran = Sandbox::new().write("q.txt", "0 120").pipe(answers, flags);
        (ran.code, String::from_utf8(ran.stdout).unwrap())
    };
    let unverified = "1 query: 0 right, 0 wrong, 0 missing, 0 surplus, 1 not verified\n";
    for answer in ["9223372036854775808", "8670007398507948658051921", "1e60"] {
        assert_eq!(check(answer), (Some(0), unverified.into()));
    }
    assert!(check("-1").1.contains("1 right"));
    assert_eq!(check("9223372036854775807").0, Some(1));
    assert_eq!(grade("4 9223372036854775808 1 2 6 1", "").0, Some(1));
}

#[test]
fn an_ambiguous_number_is_an_error_only_where_it_is_graded() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "5,17\n".repeat(20_000));
    let good_rows = "1;4;2\n".repeat(19_999);
    sandbox.write("a.csv", format!("row;steps;ways\n{good_rows}20.000;4;2\n"));
    sandbox.run("check q.csv a.csv").says(0, &[]);
    sandbox.write("a.csv", format!("row;steps;ways\n{good_rows}1;4;2.000\n"));
    sandbox.run("check q.csv a.csv").says(1, &["line 20001", "--decimal"]);
    sandbox.write("a.csv", "4 2\n".repeat(19_999) + "4 2.000\n");
    sandbox.run("check q.csv a.csv").says(1, &["line 20000", "--decimal"]);
}
