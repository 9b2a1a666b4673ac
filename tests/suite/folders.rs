//! What a folder holds besides its parts: partition keys, markers, links and a judge's answers.

use crate::support::Sandbox;

/// The formats in which a part can have one named column, and others beside it.
const TABLE_FORMATS: [&str; 3] = ["csv", "parquet", "arrows"];

fn with_files(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, content) in files {
        std::fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
        sandbox.write(name, content);
    }
    sandbox
}

/// Has a part in `format` in each of the folders, from CSV text with a column `k` and
/// perhaps an `id` before it.
fn with_parts(format: &str, parts: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (folder, csv) in parts {
        std::fs::create_dir_all(sandbox.path(folder)).unwrap();
        let keep = if csv.starts_with("id,") { "--keep id" } else { "" };
        let flags = format!("--source 0 --fields k {keep} --to {format}");
        sandbox.pipe(csv, &format!("solve {flags} -o {folder}/part")).says(0, &[]);
    }
    sandbox
}

#[test]
fn a_folder_with_a_known_name_holds_n() {
    for format in TABLE_FORMATS {
        let parts = [("d/n=5/day=a%2Fb", "id,k\nx,17\n"), ("d/n=12/day=007", "id,k\ny,7\n")];
        let sandbox = with_parts(format, &parts);
        let answers = "n,k,steps,ways\n5,17,4,2\n12,7,5,1\n";
        for input in ["d", "d/n=5 d/n=12", "d/n=5/day=a%2Fb/part d/n=12/day=007/part"] {
            assert_eq!(sandbox.run(&format!("solve {input}")).text(), answers, "{format}");
        }
        let table = "id,k,n,day,steps,ways\nx,17,5,a/b,4,2\ny,7,12,007,5,1\n";
        assert_eq!(sandbox.run("solve d --append --engine bfs").text(), table);
        sandbox.run("solve d --append -o a.parquet").says(0, &[]);
        let copied = sandbox.run("solve a.parquet --keep day --fields n");
        assert_eq!(copied.text(), "day,n\na/b,5\n007,12\n");
        let kept = sandbox.run("solve d --keep all --fields steps");
        assert_eq!(kept.text(), "id,day,steps\nx,a/b,4\ny,007,5\n");
        let kept = sandbox.run("solve d --keep day,id,n --fields steps");
        assert_eq!(kept.text(), "day,id,n,steps\na/b,x,5,4\n007,y,12,5\n");
        assert_eq!(sandbox.run("convert d --columns k,n").text(), "n,k\n17,5\n7,12\n");
    }
}

#[test]
fn no_other_column_takes_the_place_of_a_folder() {
    for header in ["order,dest\n702,17\n", "order\n17\n", "source,k\n1,17\n", "702,17\n"] {
        let sandbox = with_files(&[("d/n=5/part.csv", header)]);
        sandbox.run("solve d").says(1, &["part.csv", "--columns"]);
    }
    let sandbox = with_files(&[("d/n=5/part.csv", "order,dest\n702,17\n")]);
    assert_eq!(sandbox.run("convert d --columns n,dest").text(), "n,k\n5,17\n");
    assert_eq!(sandbox.run("convert d --columns 1,2").text(), "n,k\n702,17\n");
    assert_eq!(with_files(&[("d/k=17/part", "5\n")]).run("convert d").text(), "n,k\n5,17\n");
    with_files(&[("d/n=5/k=17/part", "id\nx\n")]).run("solve d").says(1, &["must be in the file"]);
}

#[test]
fn a_folder_of_words_is_not_n_and_a_column_of_the_file_wins() {
    let sandbox = with_files(&[("d/source=web/n=9/id=z/part.csv", "id,n,k\nx,5,17\n")]);
    assert_eq!(
        sandbox.run("solve d --append").text(),
        "id,n,k,source,steps,ways\nx,5,17,web,4,2\n"
    );
    assert_eq!(sandbox.run("convert d --keep id").text(), "id,n,k\nx,5,17\n");
    let sandbox = with_files(&[("n=1000/q.csv", "5,17\n")]);
    assert_eq!(sandbox.run("solve n=1000/q.csv --append").text(), "n,k,steps,ways\n5,17,4,2\n");
}

#[test]
fn a_folder_with_no_position_makes_bad_rows() {
    for format in TABLE_FORMATS {
        let null = ("d/n=__HIVE_DEFAULT_PARTITION__", "k\n1\n2\n");
        let sandbox = with_parts(format, &[("d/n=5", "k\n17\n"), null]);
        sandbox.run("solve d").says(1, &["null", "--append"]);
        assert_eq!(
            sandbox.run("solve d --append").text(),
            "k,n,steps,ways\n17,5,4,2\n1,,,\n2,,,\n"
        );
        for value in ["1e9", "2.5", "abc"] {
            let bad = format!("d/a=1/n={value}");
            let sandbox = with_parts(format, &[(&bad, "k\n1\n2\n"), ("d/a=2/n=5", "k\n17\n")]);
            sandbox.run("solve d").says(1, &[&bad, "`n`"]);
            let ran = sandbox.run("solve d --rejects log --keep a");
            assert_eq!(ran.says(0, &["2 rejected"]).text(), "a,row,n,k,steps,ways\n2,2,5,17,4,2\n");
        }
    }
}

#[test]
fn an_unfinished_table_or_one_with_a_log_is_refused() {
    for (name, reason) in [
        ("d/_tmp.part-1.csv", "not finished"),
        ("d/part-1.csv._COPYING_", "not finished"),
        ("d/_started_7", "not finished"),
        ("d/_delta_log/0.json", "transaction log"),
        ("d/_spark_metadata/0", "its own engine"),
    ] {
        let sandbox = with_files(&[("d/a.csv", "5,17\n"), ("d/_committed_6", ""), (name, "1,2\n")]);
        sandbox.run("solve d").says(1, &[reason]);
        #[cfg(unix)]
        sandbox.shell("hideseek solve d/*").says(1, &[reason]);
    }
}

#[test]
fn lock_files_and_answers_are_skipped() {
    for [input, other] in [
        ["q.csv", "~$q.xlsx"],
        ["q.csv", ".~lock.q.csv#"],
        ["1.in", "1.out"],
        ["1.in", "1.ans"],
        ["in/1.in", "out/1.a"],
        ["01", "01.a"],
    ] {
        let (input, other) = (format!("d/{input}"), format!("d/{other}"));
        let ran = with_files(&[(&input, "5 17\n"), (&other, "4 2\n")]).run("convert d");
        assert_eq!((ran.text(), &*ran.stderr), ("n,k\n5,17\n", ""), "{other}");
    }
    assert_eq!(with_files(&[("d/run.out", "5 17\n")]).run("convert d").text(), "n,k\n5,17\n");
}

#[test]
fn a_generated_folder_of_tests_is_solved_and_checked() {
    for (writing, reading) in [
        ("", ""),
        ("--count-line", ""),
        ("--target 1", "--target 1"),
        ("--source 5 --count-line", "--source 5 --count-line"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("generate --count 3 --dir t {writing}")).says(0, &[]);
        let answers = ["t/01.out", "t/02.out", "t/03.out"].map(|name| sandbox.text(name)).concat();
        assert_eq!(sandbox.run(&format!("solve t --to judge {reading}")).text(), answers);
        assert!(sandbox.pipe(answers, &format!("check t - {reading}")).text().contains("3 right"));
        assert!(sandbox.run(&format!("check t t {reading}")).text().contains("3 right"));
    }
}

#[test]
fn only_the_inputs_of_a_judge_are_queries() {
    for [input, answer] in [["d/secret/1.in", "d/secret/1.ans"], ["d/tests/01", "d/tests/01.a"]] {
        let sandbox =
            with_files(&[(input, "5 17\n"), (answer, "4 2\n"), ("d/limits.txt", "1 256\n")]);
        let ran = sandbox.run("convert d");
        assert_eq!(ran.says(0, &["limits.txt is not named like a test"]).text(), "n,k\n5,17\n");
    }
}

#[test]
fn a_folder_of_answers_is_checked_test_by_test() {
    let sandbox = with_files(&[
        ("d/a/1.in", "5 17\n"),
        ("d/b/02", "1 2\n"),
        ("d/c.1.in", "3 3\n"),
        ("mine/a/1.ans", "4\n"),
        ("mine/b/02.a", "1\n2\n"),
        ("mine/c.1.out", "0\u{200b} 1\n"),
    ]);
    let ran = sandbox.run("check d mine");
    let printed = String::from_utf8_lossy(&ran.says(1, &[]).stdout).into_owned();
    assert!(printed.contains("1.ans: query 1 (5 17): expected steps=4 ways=2, got steps=4\n"));
    assert!(printed.contains("got steps=`0\\u{200b}`"), "{printed}");
    assert!(printed.ends_with("3 queries: 1 right, 2 wrong, 0 missing, 0 surplus\n"), "{printed}");
    sandbox.run("check d d").says(1, &["1.in", "has no answer"]);
    sandbox.run("check d/c.1.in mine").says(2, &["needs a folder of tests"]);
    sandbox.write("mine/c.1.ans", "0 1\n").run("check d mine").says(1, &["remove one"]);
}

#[cfg(unix)]
#[test]
fn no_file_is_read_twice_through_a_link() {
    let sandbox = with_files(&[("d/v2/part.csv", "5,17\n"), ("elsewhere.csv", "1,2\n")]);
    let links =
        "ln -s v2 d/latest; ln -s .. d/v2/up; ln d/v2/part.csv d/w; ln -s ../elsewhere.csv d/x";
    sandbox.shell(links).says(0, &[]);
    for input in ["d", "d/*"] {
        let ran = sandbox.shell(&format!("hideseek solve {input} --fields n"));
        assert_eq!(ran.says(0, &["is the same file as d/v2/part.csv"]).text(), "n\n5\n1\n");
    }
}
