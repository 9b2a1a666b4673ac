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
