//! Workbooks that only Excel or a script would write. `test_workbooks.py` has other programs' files.

use crate::columnar::to_xlsx;
use crate::support::Sandbox;

/// A row of cells that state no place, each from its attributes and its content.
fn row(cells: &[(&str, &str)]) -> String {
    let cell = |(attributes, content): &(&str, &str)| format!("<c {attributes}>{content}</c>");
    format!("<row>{}</row>", cells.iter().map(cell).collect::<String>())
}

#[test]
fn computed_formulas_and_unknown_errors() {
    let rows = [
        row(&[("", "<v>5</v>"), ("", "<f>0.17*100</f><v>17.000000000000004</v>")]),
        row(&[("t=\"e\"", "<v>#N/A</v>"), ("t=\"e\"", "<f>A:A</f><v>#SPILL!</v>")]),
        row(&[("", "<v>1</v>"), ("", "<f>A3-1</f><v>0</v>")]),
    ];
    let sandbox = Sandbox::new();
    let ran = sandbox.pipe(to_xlsx(&rows.concat(), "<sst></sst>"), "convert --rejects log");
    assert_eq!(ran.text(), "n,k\n5,17\n1,0\n");
    assert!(sandbox.text("log").ends_with("\"#N/A,#SPILL!\"\n"), "{}", sandbox.text("log"));
}

#[test]
fn a_huge_cell_is_refused_before_it_is_held() {
    let text = "1&amp;".repeat(1 << 20);
    let inline = to_xlsx(&row(&[("t=\"str\"", &format!("<v>{text}</v>"))]), "<sst></sst>");
    Sandbox::new().pipe(inline, "solve").says(1, &["sheet `S`", "limit of 1 MiB"]);
    let shared = to_xlsx("", &format!("<sst><si><t>{text}</t></si></sst>"));
    Sandbox::new().pipe(shared, "solve").says(1, &["limit of 1 MiB"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_shared_string_may_be_in_every_row() {
    let strings = format!("<sst><si><t>{}</t></si></sst>", "x".repeat(30_000));
    let rows = row(&[("", "<v>5</v>"), ("", "<v>17</v>"), ("t=\"s\"", "<v>0</v>")]).repeat(5000);
    let sandbox = Sandbox::new();
    sandbox.write("q.xlsx", to_xlsx(&rows, &strings));
    let ran = sandbox.shell("TMPDIR=none hideseek solve q.xlsx --columns 1,2 --to judge --stats");
    assert!(ran.text() == "4\n2\n".repeat(5000));
    let mebibytes: f64 = ran.stat("peak memory").strip_suffix(" MiB").unwrap().parse().unwrap();
    assert!(mebibytes < 64.0, "{mebibytes}");
}

#[test]
fn a_workbook_with_a_password_is_not_called_damaged() {
    let compound_file = [&b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"[..], &[0; 504]].concat();
    let sandbox = Sandbox::new();
    sandbox.write("q.xlsx", &compound_file).run("solve q.xlsx").says(1, &["has a password"]);
    sandbox.pipe(compound_file, "solve").says(1, &["password"]);
}
