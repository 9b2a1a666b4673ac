//! `--source` and `--target`, for input that holds only the other end.

use crate::support::Sandbox;

const FROM_FIVE: &str = "n,k,steps,ways\n5,17,4,2\n5,1000,11,2\n";

#[test]
fn the_first_line_is_data_or_a_header_unless_it_is_said_to_count() {
    let sandbox = Sandbox::new();
    for (file, flags) in [
        ("17\n1000\n", ""),
        ("K\r\n17\r\n1000", ""),
        ("my values\n17.0\n1e3\n", ""),
        ("\"\",\"to\"\n\"1\",17\n\"2\",1000\n", ""),
        ("2\n17\n1000\n", "--count-line"),
        ("a;b\nx;17\ny;1000\n", "--columns b"),
        ("1 17\n2 1000\n", "--columns 2"),
    ] {
        assert_eq!(sandbox.pipe(file, &format!("solve --source 5 {flags}")).text(), FROM_FIVE);
    }
    let ran = sandbox.pipe("1\n2\n", "solve --target 2 --omit-header");
    assert_eq!(ran.text(), "1,2,1,2\n2,2,0,1\n");
}

#[test]
fn nothing_is_guessed() {
    let sandbox = Sandbox::new();
    for file in ["5,17\n", "5 17\n", "n,k\n5,17\n", "1,000\n"] {
        sandbox.pipe(file, "solve --source 5").says(1, &["one column", "--columns"]);
    }
    sandbox.pipe("17\n1,000\n", "solve --source 5").says(1, &["line 2"]);
    sandbox.pipe("values\noops\n17\n", "solve --source 5").says(1, &["line 2", "`oops`"]);
    sandbox.pipe("0\n17\n", "solve --source 5").says(0, &["warning", "--header yes"]);
    assert_eq!(sandbox.pipe("1\n0\n", "solve --source 5 --count-line").says(0, &[]).stderr, "");
    sandbox.pipe("1x\n17\n", "solve --source 5").says(1, &["line 1", "(K)"]);
    sandbox.pipe("3\n17\n", "solve --source 5 --count-line").says(1, &["as 3, but it is 1"]);
    sandbox.pipe("k\n17\n", "solve --source 5 --count-line").says(1, &["number of queries"]);
    sandbox.pipe("17\n", "solve --source 5 --target 6").says(2, &[]);
    sandbox.pipe("17\n", "solve --source 5 --columns 1,2").says(2, &["one column"]);
    assert!(sandbox.pipe("17\n", "solve --target 5e9").stderr.contains("off the board"));
}

#[test]
fn other_formats_and_commands_take_the_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("k.bin", [17u32, 1000].map(u32::to_le_bytes).concat());
    sandbox.write("k.txt", "2\n17\n1000\n").write("answers.csv", FROM_FIVE);
    sandbox.run("solve answers.csv --fields k -o k.npy").says(0, &[]);
    for input in ["k.bin", "k.npy", "k.txt --count-line"] {
        assert_eq!(sandbox.run(&format!("solve --source 5 {input}")).text(), FROM_FIVE);
        assert_eq!(
            sandbox.run(&format!("convert --source 5 {input}")).text(),
            "n,k\n5,17\n5,1000\n"
        );
        let checked = sandbox.run(&format!("check --source 5 {input} answers.csv"));
        assert!(checked.text().contains("2 right"));
    }
    let ran = sandbox.pipe("17\n\n\"\"\n5\n", "solve --source 5 --append");
    assert_eq!(ran.text(), "k,steps,ways\n17,4,2\n,,\n,,\n5,0,1\n");
}

#[test]
fn a_column_may_have_no_rows() {
    let append = |file| Sandbox::new().pipe(file, "solve --source 5 --append").text().to_owned();
    assert_eq!(append(""), "k,steps,ways\n");
    assert_eq!(append("values\n"), "values,steps,ways\n");
}

#[test]
fn the_shortest_rows_fit_in_windows() {
    let flags = "solve --target 2 --max 999 --engine bfs --memory 4M --fields steps --omit-header";
    let ones = "1\n".repeat(600_000);
    assert!(Sandbox::new().write("ones", &ones).run(&format!("{flags} ones")).text() == ones);
}
