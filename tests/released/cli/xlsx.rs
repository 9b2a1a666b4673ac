//! Excel workbooks.

use super::BOTH_RIGHT;
use super::sandbox::{Sandbox, assert_read, fixture, pipe};

#[test]
fn empty_and_hidden_sheets_are_read_only_by_name() {
    let workbook = fixture("orders.xlsx");
    assert_read("orders.xlsx", &workbook, "");
    assert_read("q.csv", &workbook, "--from xlsx --sheet March --columns 3,2");
    pipe(&workbook, "convert --sheet Hidden").prints("n,k\n1,2\n");
    pipe(&workbook, "convert --sheet April").exits(1).names("April");
    pipe(&workbook[..workbook.len() / 2], "solve --from xlsx").exits(1);
}

#[test]
fn kept_cells_keep_their_text_and_dates() {
    pipe(fixture("orders.xlsx"), "solve --sheet March --append")
        .prints("id,To,From,day,steps,ways\n007,17,5,2024-01-31,4,2\n#8,0,100,,100,1\n");
}

#[test]
fn errors_unsaved_formulas_and_fractions_are_bad_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("orders.xlsx", fixture("orders.xlsx"));
    let solve = "solve orders.xlsx --sheet 'Bad rows'";
    sandbox.run(solve).exits(1);
    sandbox
        .run(&format!("{solve} --rejects log --fields row,steps"))
        .prints("row,steps\n0,4\n4,100\n");
    assert!(sandbox.text("log").lines().skip(1).map(|line| &line[..2]).eq(["3,", "4,", "5,"]));
}

#[test]
fn check_takes_workbooks_and_the_sheet_is_that_of_the_queries() {
    let sandbox = Sandbox::new();
    sandbox.write("q.xlsx", fixture("orders.xlsx")).write("a.xlsx", fixture("answers.xlsx"));
    sandbox.run("check q.xlsx a.xlsx --sheet March").prints(BOTH_RIGHT);
}
