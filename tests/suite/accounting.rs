//! No line that might be a query disappears without a word.

use crate::fast_paths::agree_on;
use proptest::prelude::*;
use proptest::sample::select;

use crate::seeded::seeded;
use crate::support::Sandbox;

const THREADS_AND_ENGINES: [&str; 3] = ["--threads 1", "--threads 3", "--engine sweep"];

/// Rows of the columns id, N and K that are sound in any file.
const GOOD_ROWS: &[&str] =
    &["a,{N},17", "#72,{N},17", "7,'{N}','17'", "Total,{N},17", "b,{N}.0,１７", "c,=\"{N}\",17"];

const DAMAGED_ROWS: &[&str] = &[
    "#72,{N},17,slow,twice",
    "#72,{N}",
    "#A7,{N},17,x",
    "#72,{N},",
    "a,{N},x",
    "a,{N}x,17",
    "a,€{N},€17",
    "a,{N}",
    "a,b,{N},17,c",
];

const NOISE: &[&str] = &["", "# a note", "#todo", ",,"];

/// A messy file. Each line that is meant as a query has `1000 + its line number` as N.
#[derive(Debug)]
struct Messy {
    text: String,
    good_lines: Vec<usize>,
    damaged_lines: Vec<usize>,
}

fn messy_files() -> impl Strategy<Value = Messy> {
    let titles = prop::collection::vec(select(&["Round three", "", "# made today"][..]), 0..3);
    let header = select(&["id,n,k", "id,from,to", "id,a,b", "# id,n,k", ""][..]);
    let line = prop_oneof![4 => select(GOOD_ROWS), 2 => select(DAMAGED_ROWS), 1 => select(NOISE)];
    let body = prop::collection::vec(line, 1..12);
    let frame = select(
        &[
            ("", ",", ""),
            ("", ";", ""),
            ("", "\t", ""),
            ("", " ", ""),
            ("", ",", ","),
            ("| ", " | ", " |"),
            ("(", ", ", ")"),
        ][..],
    );
    let line_end = select(&["\n", "\r\n", "\r"][..]);
    (titles, header, body, frame, line_end).prop_map(|(titles, header, body, frame, line_end)| {
        let mut file = Messy { text: String::new(), good_lines: vec![], damaged_lines: vec![] };
        for (line, number) in titles.into_iter().chain([header]).chain(body).zip(1..) {
            if GOOD_ROWS.contains(&line) {
                file.good_lines.push(number);
            } else if DAMAGED_ROWS.contains(&line) {
                file.damaged_lines.push(number);
            }
            let (before, delimiter, after) = if line.contains(',') { frame } else { ("", "", "") };
            let line = line.replace(',', delimiter).replace("{N}", &(1000 + number).to_string());
            file.text += &format!("{before}{line}{after}{line_end}");
        }
        file
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_query_line_is_answered_rejected_or_reported(
        file in messy_files(),
        flags in select(&["", "--columns 2,3", "--columns 2,3 --header no"][..]),
        chunk_bytes in 1..60usize,
    ) {
        agree_on(file.text.as_bytes(), chunk_bytes, 0b1000);
        let sandbox = Sandbox::new();
        let ran = sandbox.pipe(&file.text, &format!("solve --fields n,k --rejects bad.csv {flags}"));
        if ran.code != Some(0) {
            ran.says(1, &["line "]);
            return Ok(());
        }
        let rejects = sandbox.text("bad.csv");
        for number in file.good_lines.iter().chain(&file.damaged_lines) {
            let is_answered = ran.text().split([',', '\n']).any(|cell| cell == (1000 + number).to_string());
            let is_rejected = rejects.contains(&format!("\n{number},"));
            let is_reported = ran.stderr.contains(&format!("line {number}:"));
            prop_assert!(is_answered || is_rejected || is_reported, "line {number} is lost");
        }
    }
}

#[test]
fn empty_rows_keep_their_numbers() {
    let solve = |content| Sandbox::new().pipe(content, "solve --fields row,k --omit-header");
    assert_eq!(
        solve("n,k\n1,5\n,\n3,7\n").says(0, &["line 3 is an empty row"]).text(),
        "0,5\n2,7\n"
    );
    assert_eq!(solve("n\tk\n\t\n\n\t\n3\t7\n\t\n").says(0, &["2 empty rows"]).text(), "2,7\n");
    let ran = solve("Title,\n,\nn,k\n1,5\n\n3,7\n,\n,\n");
    assert_eq!((ran.text(), ran.stderr.as_str()), ("0,5\n1,7\n", ""));

    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "n,k\n".to_owned() + &"1,5\n,\nx,1\n,\n,\n".repeat(30_000));
    let expected: String = (0..30_000).map(|group| format!("{}\n", 5 * group)).collect();
    for flags in THREADS_AND_ENGINES {
        let ran =
            sandbox.run(&format!("solve q.csv --to judge --fields row --rejects bad.csv {flags}"));
        assert!(
            ran.says(0, &["89998 empty rows, the first on line 3"]).text() == expected,
            "{flags}"
        );
    }
}

#[test]
fn stats_count_the_lines_passed_over() {
    let content =
        "Round 3\n\n# made today\nn | k\n--+--\n5 | 17\n  |\n# again\nn | k\n1 | 2\n(3 rows)\n\n";
    let ran = Sandbox::new().pipe(content, "solve --stats");
    assert_eq!(ran.stat("rows"), "2");
    for (kind, count) in [
        ("blank lines", "2"),
        ("empty rows", "1"),
        ("comments", "2"),
        ("titles", "1"),
        ("headers", "2"),
        ("rulers", "1"),
        ("footers", "1"),
    ] {
        assert_eq!(ran.stat(&format!("{kind} passed over")), count, "{kind}");
    }
}

#[test]
fn a_title_with_the_numbers_of_a_query_is_reported() {
    Sandbox::new().pipe("5,17,x\nn,k\n1,2\n", "solve").says(0, &["line 1", "as a title"]);
}

#[test]
fn two_readings_of_a_mark_need_the_flag_however_far_apart() {
    let sandbox = Sandbox::new();
    let between = "5,17\n".repeat(100_000);
    for (first, second) in
        [("\"1,000\"", "\"2,00\""), ("\"2,00\"", "\"1,000\""), ("2.00", "1.000.000")]
    {
        sandbox.write("q.csv", format!("n,k\n5,{first}\n{between}6,{second}\n{between}"));
        for flags in ["--threads 1", "--threads 3", "--no-mmap"] {
            let ran = sandbox.run(&format!("convert q.csv --max 1e6 {flags}"));
            ran.says(1, &["line 100003", "line 2", "--decimal"]);
            assert_eq!(ran.stdout.iter().filter(|&&byte| byte == b'\n').count(), 100_002);
        }
    }
    let ran = sandbox.pipe("5,\"1,000\"\n6,\"2,00\"\n", "convert --decimal ,");
    assert_eq!(ran.text(), "n,k\n5,1\n6,2\n");
}

#[test]
fn only_a_last_row_labelled_total_gets_a_warning() {
    let sandbox = Sandbox::new();
    let (rows, padding) = ("a,5,17\n".repeat(50_000), "# no row\n".repeat(50_000));
    for flags in THREADS_AND_ENGINES {
        let solve =
            |content: String| sandbox.write("q.csv", content).run(&format!("solve q.csv {flags}"));
        solve(format!("id,n,k\n{rows}Total,6,19\n{padding}")).says(0, &["line 50002", "total"]);
        assert_eq!(solve(format!("id,n,k\nSum,6,19\n{padding}{rows}")).stderr, "");
    }
    sandbox.pipe("id,n,k\na,5,17\nSum,5,1e9\n", "solve").says(1, &["line 3", "total"]);
}

#[test]
fn long_runs_of_nothing_are_read() {
    let sandbox = Sandbox::new();
    for filler in ["\n", "\t\n", "#\n"].map(|line| line.repeat(200_000)) {
        sandbox.write("q.tsv", format!("{filler}n\tk\n5\t17\n{filler}"));
        assert_eq!(sandbox.run("solve q.tsv --to judge").text(), "4\n2\n");
    }
}
