//! `--append` and `--keep`.

use super::sandbox::{Sandbox, pipe};

#[test]
fn the_table_comes_back_with_answers_at_the_right() {
    let table = "Orders\n# made today\nto;note;from\r\n17;fast, please;005\r\n2;=1+1;1.0\r\n";
    let expected = "to,note,from,steps,ways\n17,\"fast, please\",005,4,2\n2,=1+1,1.0,1,2\n";
    for engine in ["auto", "bfs", "meet"] {
        pipe(table, &format!("solve --append --engine {engine}")).prints(expected).is_silent();
    }
    pipe("5,17,a\n", "solve --append --columns 1,2").prints("n,k,column3,steps,ways\n5,17,a,4,2\n");
    pipe("5,17\n", "solve --append --fields row,route --to tsv --omit-header")
        .prints("5\t17\t0\t5 4 8 16 17\n");
}

#[test]
fn a_null_gets_empty_answers_and_is_otherwise_a_bad_row() {
    for null in ["", "NA", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "None"] {
        let table = format!("n,k\n{null},17\n5,{null}\n5,17\n");
        pipe(&table, "solve --append")
            .prints(&format!("n,k,steps,ways\n{null},17,,\n5,{null},,\n5,17,4,2\n"));
        pipe(&table, "solve").exits(1).names("line 2");
    }
    pipe("n,k\n,\n5,17\n", "solve --append").prints("n,k,steps,ways\n,,,\n5,17,4,2\n");
    pipe("k\n17\n\n5\n", "solve --append --source 5").prints("k,steps,ways\n17,4,2\n,,\n5,0,1\n");
    pipe("n,k\n5,17\nx,\n", "solve --append").exits(1).names("line 3");
}

#[test]
fn a_name_that_is_taken_gets_a_suffix() {
    let sandbox = Sandbox::new();
    sandbox.pipe("n,k,steps\n5,17,9\n", "solve --append -o a.csv").warns();
    assert_eq!(sandbox.text("a.csv"), "n,k,steps,steps_1,ways\n5,17,9,4,2\n");
    sandbox.run("check a.csv a.csv").exits(1).reports("1 wrong");
}

#[test]
fn appending_needs_named_columns() {
    for format in ["judge", "bin32", "bin64", "npy"] {
        pipe("5,17\n", &format!("solve --append --to {format}")).exits(2);
    }
}

#[test]
fn kept_columns_come_first_in_the_order_given() {
    let table = "a,n,b,k\nx,5,y,17\n";
    pipe(table, "solve --keep b,1 --fields steps").prints("b,a,steps\ny,x,4\n");
    pipe(table, "solve --keep all").prints("a,b,n,k,steps,ways\nx,y,5,17,4,2\n");
    pipe(table, "solve --keep c").exits(1).names("--keep");
}

#[test]
fn a_kept_formula_gets_an_apostrophe() {
    let table = "id,n,k\n=1+1,5,17\n@a,5,17\n+a,5,17\n-a,5,17\n-5,5,17\n";
    let expected = "id,steps\n'=1+1,4\n'@a,4\n'+a,4\n'-a,4\n-5,4\n";
    pipe(table, "solve --keep id --fields steps").prints(expected).warns();
    pipe(table, "solve --keep id --fields steps --verbatim")
        .prints(&expected.replace('\'', ""))
        .is_silent();
}
