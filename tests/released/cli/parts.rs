//! Several inputs, and directories of parts.

use super::sandbox::{Sandbox, fixture};
use super::{ANSWERS, BOTH_RIGHT, QUERIES};

#[test]
fn each_input_has_its_own_format_and_rows_run_on() {
    let sandbox = Sandbox::new();
    let names = ["snappy.parquet", "members.csv.gz", "records.npy", "orders.xlsx"];
    let mut expected = "row,file,steps\n0,stdin,1\n".to_owned();
    for (name, row) in names.iter().zip((1..).step_by(2)) {
        sandbox.write(name, fixture(name));
        expected += &format!("{row},{name},4\n{},{name},100\n", row + 1);
    }
    let solve = format!("solve - {} --fields row,file,steps", names.join(" "));
    sandbox.pipe("target;source\n2;1\n", &solve).prints(&expected);
    sandbox.run("convert q.csv records.npy").prints("n,k\n5,17\n100,0\n5,17\n100,0\n");
    sandbox.run("solve q.csv --fields file,steps --to npy").exits(2);
}

#[test]
fn a_directory_is_read_in_numeric_order_with_its_subdirectories() {
    let sandbox = Sandbox::new();
    sandbox.write("d/part-10.csv", "n,k\n0,2\n").write("d/part-2.csv", "k,n\n1,0\n");
    sandbox.write("d/sub/part-1", "0 3\n").write("d/empty.csv", "");
    sandbox
        .run("solve d --fields file,k")
        .prints("file,k\nd/part-2.csv,1\nd/part-10.csv,2\nd/sub/part-1,3\n");
}

#[test]
fn markers_and_hidden_files_are_skipped() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a.csv", QUERIES).write("a.csv", ANSWERS);
    for marker in
        ["_SUCCESS", "_started_1", "_committed_1", "_metadata", "_common_metadata", ".a.csv.crc"]
    {
        sandbox.write(&format!("d/{marker}"), "");
    }
    sandbox.write("d/_committed_1", r#"{"added":["a.csv"],"removed":[]}"#);
    sandbox.write("d/_SUCCESS", "9,9\n").write("d/.a.csv.crc", "9,9\n");
    sandbox.run("solve d --fields file").prints("file\nd/a.csv\nd/a.csv\n").is_silent();
    sandbox.run("convert d").prints(QUERIES);
    sandbox.run("check d a.csv").prints(BOTH_RIGHT);
    sandbox.run("precompute --sources-from d --max 100 -o t.hst").exits(0);
    sandbox.run("inspect t.hst").reports("sources: 5,100\n");

    sandbox.write("d/.notes", "9,9\n").run("solve d").prints(ANSWERS).warns().names(".notes");
    sandbox.write("d/_temporary/0/part", "9,9\n").run("solve d").exits(1).names("_temporary");
}

#[test]
fn errors_and_rejects_name_the_file_and_its_own_line() {
    let sandbox = Sandbox::new();
    sandbox.write("b.csv", "n,k\n5,x\n1,2\n");
    sandbox.run("solve q.csv b.csv").exits(1).names("b.csv").names("line 2");
    sandbox.run("solve q.csv b.csv --rejects log --fields row").prints("row\n0\n1\n3\n");
    assert!(sandbox.text("log").starts_with("file,line,reason,text\nb.csv,2,"));
}

#[test]
fn kept_columns_are_matched_by_name() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a", "id,n,k\nx,5,17\n")
        .write("b", "k,id,n\n2,y,1\n")
        .write("c", "n,k,note\n1,2,z\n");
    sandbox.run("solve a b --append").prints("id,n,k,steps,ways\nx,5,17,4,2\ny,1,2,1,2\n");
    sandbox.run("solve a b --keep id --fields steps").prints("id,steps\nx,4\ny,1\n");
    sandbox.run("solve a c --append").exits(1);
}

#[test]
fn chosen_names_may_change_places() {
    let sandbox = Sandbox::new();
    sandbox.write("1", "a,b\n5,17\n").write("2", "b,a\n0,100\n");
    sandbox.run("solve 1 2 --columns a,b").prints(ANSWERS);
}

#[test]
fn tables_are_shared_between_parts() {
    let ran = Sandbox::new().write("b.csv", QUERIES).run("solve q.csv b.csv --engine bfs --stats");
    assert_eq!((ran.stat("rows"), ran.stat("tables built")), ("4", "2"));
}

#[test]
fn a_part_is_not_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a.csv", QUERIES).run("solve d -o d/a.csv").exits(1);
    assert_eq!(sandbox.text("d/a.csv"), QUERIES);
}
