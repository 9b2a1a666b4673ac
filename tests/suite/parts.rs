//! Several inputs, and directories of parts.

use crate::support::Sandbox;

fn with_directory(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::create_dir_all(sandbox.path(name)).unwrap();
    sandbox
}

#[test]
fn each_part_has_its_own_format_and_header_and_rows_run_on() {
    let sandbox = with_directory("d/z=1");
    sandbox.write("d/p-2.csv", "k;n\n17;5\n").write("d/p-10.txt", "1\n1 2\n").write("d/p-0", "");
    sandbox.write("d/_SUCCESS", "{}").write("d/.p-2.csv.crc", "crc\0").write("d/.notes", "9,9");
    sandbox.pipe("3,4\n", "convert -o d/z=1/q.npy.gz").says(0, &[]);
    let ran = sandbox.pipe("7,7\n", "solve d - --fields row,file,n,steps");
    let rows = "0,d/p-2.csv,5,4\n1,d/p-10.txt,1,1\n2,d/z=1/q.npy.gz,3,1\n3,stdin,7,0\n";
    assert_eq!(ran.text(), format!("row,file,n,steps\n{rows}"));
    assert_eq!(ran.says(0, &["warning", ".notes"]).stderr.lines().count(), 1);
    sandbox.run("solve d --fields file,steps --to npy").says(2, &["`file`"]);
}

#[test]
fn errors_warnings_and_rejects_name_the_file_and_its_own_line() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "n,k\n5,17\n1,2\n").write("b", "n,k\n,\n5,x\n").write("short", "2\n5 17\n");
    for engine in ["auto", "bfs"] {
        sandbox.run(&format!("solve a b --engine {engine}")).says(1, &["b: line 3"]);
        sandbox.run(&format!("solve a short a --engine {engine}")).says(1, &["short: ", "as 2"]);
    }
    let ran = sandbox.run("solve a b a --rejects log --fields row --omit-header");
    assert_eq!(ran.says(0, &["warning: b: line 2 is an empty row"]).text(), "0\n1\n4\n5\n");
    assert!(sandbox.text("log").starts_with("file,line,reason,text\nb,3,"));
    sandbox.run("solve a absent").says(1, &["absent"]);
}

#[test]
fn kept_columns_are_matched_by_name_or_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "id,n,k\nx,5,17\n").write("b", "k,ID,n\n2,y,1\n").write("empty", "");
    sandbox.write("c", "n,k,note\n1,2,z\n");
    let ran = sandbox.run("solve empty a empty b empty --append");
    assert_eq!(ran.text(), "id,n,k,steps,ways\nx,5,17,4,2\ny,1,2,1,2\n");
    sandbox.run("solve a c --append").says(1, &["c: ", "`n,k,note`", "`id,n,k` in a"]);
    sandbox.run("solve a c --keep id").says(1, &["c: ", "`id`"]);
}

#[test]
fn no_part_is_overwritten_and_an_empty_or_unfinished_directory_is_refused() {
    let sandbox = with_directory("d");
    sandbox.run("solve d").says(1, &["no parts"]);
    sandbox.write("d/a.csv", "5,17\n");
    sandbox.run("solve d -o d/a.csv").says(1, &["same file"]);
    sandbox.run("precompute --sources-from d -o d/a.csv").says(1, &["same file"]);
    assert_eq!(sandbox.text("d/a.csv"), "5,17\n");
    std::fs::create_dir(sandbox.path("d/_temporary")).unwrap();
    sandbox.run("solve d").says(1, &["not finished"]);
}

#[test]
fn stored_tables_may_be_among_the_inputs() {
    let sandbox = Sandbox::new();
    sandbox.write("q", "5,17\n").run("precompute --sources 5 --moves +1 -o t.hst").says(0, &[]);
    let ran = sandbox.run("solve t.hst q --stats");
    assert_eq!((ran.text(), ran.stat("rows from tables")), ("n,k,steps,ways\n5,17,12,1\n", "1"));
    sandbox.run("solve t.hst q --rejects log").says(0, &[]);
    assert_eq!(sandbox.text("log"), "line,reason,text\n");
    sandbox.run("solve t.hst q -o t.hst --to csv").says(1, &["same file"]);
}

#[cfg(unix)]
#[test]
fn many_parts_share_tables_and_need_few_open_files() {
    use hideseek::lab::Workload;

    use crate::support::{generated, to_csv};

    let sandbox = with_directory("d");
    let queries = generated(Workload::Uniform, 150_000, None, 999);
    for (number, part) in queries.chunks(100).enumerate() {
        sandbox.write(&format!("d/part-{number}.csv"), to_csv(part));
    }
    sandbox.write("all.csv", to_csv(&queries));
    let flags = "--max 999 --fields row,n,k,steps,ways --stats --threads 3";
    let whole = sandbox.run(&format!("solve all.csv {flags} --engine bfs"));
    for engine in ["auto", "bfs --memory 4M", "bfs"] {
        let ran =
            sandbox.shell(&format!("ulimit -n 32; hideseek solve d {flags} --engine {engine}"));
        assert!(ran.text() == whole.text(), "{engine}");
        if engine == "bfs" {
            assert_eq!(ran.stat("tables built"), whole.stat("tables built"));
        }
    }
}

#[test]
fn unknown_names_that_have_changed_places_are_not_read_by_place() {
    let sandbox = Sandbox::new();
    sandbox.write("1", "a,b\n5,17\n").write("2", "b,a\n17,5\n").write("3", "x,y\n5,17\n");
    sandbox.run("solve 2 --append --fields row -o 2.parquet").says(0, &[]);
    sandbox.run("solve 1 2").says(1, &["2: N and K would be `b` and `a`", "--columns"]);
    sandbox.run("solve 1 2.parquet --columns 1,2").says(1, &["N and K would be `b` and `a`"]);
    for parts in ["1 2 --columns a,b", "1 3"] {
        let ran = sandbox.run(&format!("solve {parts} --fields steps"));
        assert_eq!(ran.text(), "steps\n4\n4\n");
    }
}

#[test]
fn names_that_differ_only_in_case_keep_their_own_cells() {
    let sandbox = Sandbox::new();
    sandbox.write("1", "n,k,a,A\n5,17,p,P\n").write("2", "A,a,k,n\nQ,q,2,1\n");
    assert_eq!(sandbox.run("solve 1 2 --keep all --fields n").text(), "a,A,n\np,P,5\nq,Q,1\n");
}

#[test]
fn n_and_k_are_matched_by_role_whatever_each_part_calls_them() {
    let sandbox = Sandbox::new();
    sandbox.write("1", "id,n,k\nx,5,17\n").write("2", "target,source,id\n2,1,y\n");
    sandbox.pipe("to,id,from\n4,z,3\n", "solve --append --fields row -o 3.parquet").says(0, &[]);
    sandbox.write("4", "row,k,n,id\n7,17,5,w\n");
    let table = "id,n,k,steps,ways\nx,5,17,4,2\ny,1,2,1,2\n";
    assert_eq!(sandbox.run("solve 1 2 --append").text(), table);
    sandbox.run("solve 3.parquet 4 --append --fields steps -o a.arrow").says(0, &[]);
    let copied = sandbox.run("solve a.arrow --append --fields ways");
    assert_eq!(copied.text(), "to,id,from,row,steps,ways\n4,z,3,0,1,1\n17,w,5,7,4,2\n");
    sandbox.write("5", "a,b\n5,17\n").write("6", "1 2\n");
    assert_eq!(sandbox.run("solve 5 6 --append").text(), "a,b,steps,ways\n5,17,4,2\n1,2,1,2\n");
}
