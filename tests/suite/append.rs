//! `solve --append` gives the table back whole.

use hideseek::lab::Workload;

use crate::support::{Sandbox, generated};

#[test]
fn names_order_cells_and_rows_without_a_query_come_back() {
    let table =
        "To,note,From\n17,\"a, \"\"b\"\"\",5.0\n,=1+1,5\n,,\n2,\"x\ny\",NA\n2, padded ,001\n";
    let expected = "To,note,From,steps,ways\n17,\"a, \"\"b\"\"\",5.0,4,2\n,=1+1,5,,\n,,,,\n\
                    2,\"x\ny\",NA,,\n2, padded ,001,1,2\n";
    for engine in ["auto", "bfs", "meet"] {
        let ran = Sandbox::new().pipe(table, &format!("solve --append --engine {engine}"));
        assert_eq!((ran.text(), &*ran.stderr), (expected, ""), "{engine}");
    }
}

#[test]
fn a_taken_name_gets_a_suffix_and_a_warning() {
    let ran = Sandbox::new().pipe("n,k,Steps,steps_1\n5,17,a,b\n", "solve --append");
    assert_eq!(ran.text(), "n,k,Steps,steps_1,steps_2,ways\n5,17,a,b,4,2\n");
    ran.says(0, &["warning", "`steps_2`"]);
}

#[test]
fn only_a_null_is_excused_and_only_under_the_flag() {
    let sandbox = Sandbox::new();
    sandbox.pipe("n,k\n5,\n", "solve").says(1, &["line 2", "--append"]);
    sandbox.pipe("n,k\n5,NA\n", "solve").says(1, &["line 2", "--append"]);
    sandbox.pipe("n,k\n5,x\n", "solve --append").says(1, &["line 2", "not a number"]);
    sandbox.pipe("n,k\n5,,x\n", "solve --append").says(1, &["line 2", "3 cells"]);
    sandbox.pipe("5,17\n", "solve --append --to npy").says(2, &["--append"]);
    let ran = sandbox.pipe("1,2\n5,x\n5,\n", "solve --append --fields row,k,ways --rejects bad");
    assert_eq!(ran.text(), "n,k,row,k_1,ways\n1,2,0,2,2\n5,,2,,\n");
    ran.says(0, &["3 rows: 1 answered, 1 without a query, 1 rejected"]);
}

#[test]
fn the_shortest_rows_without_a_query_fit_in_windows() {
    const ROWS: usize = 300_000;
    let sandbox = Sandbox::new();
    for (header, row, flags) in [("n,k", ",", ""), ("k", "", "--source 5")] {
        sandbox.write("q", format!("{header}\n") + &format!("{row}\n").repeat(ROWS));
        let flags = format!("{flags} --max 999 --engine bfs --memory 4M --omit-header");
        let ran = sandbox.run(&format!("solve q --append {flags}"));
        assert!(ran.text() == format!("{row},,\n").repeat(ROWS));
    }
}

#[test]
fn long_tables_agree_with_plain_answers_in_any_budget() {
    let sandbox = Sandbox::new();
    let queries = generated(Workload::Uniform, 150_000, None, 999);
    sandbox.write("plain.csv", crate::support::to_csv(&queries));
    let plain = sandbox.run("solve plain.csv --max 999 --omit-header");
    let (mut table, mut expected) = ("id,n,k\n".to_owned(), "id,n,k,steps,ways\n".to_owned());
    for (row, ([n, k], answered)) in queries.iter().zip(plain.text().lines()).enumerate() {
        let id = format!("{}{row}", ["", "-", "é"][row % 3]).repeat(1 + row % 7);
        table += &format!("{id},{n},{k}\n");
        expected += &format!("{id},{answered}\n");
        if row % 11 == 0 {
            table += "gap,,3\n";
            expected += "gap,,3,,\n";
        }
    }
    sandbox.write("table.csv", table);
    let solve = |flags| sandbox.run(&format!("solve table.csv --append --max 999 {flags}"));
    assert!(solve("").text() == expected);
    assert!(solve("--to tsv").text() == expected.replace(',', "\t"));
    let spilled = solve("--engine bfs --memory 4M --stats");
    assert!(spilled.text() == expected);
    assert_ne!(spilled.stat("spilled to disk"), "");
}

#[test]
fn a_null_does_not_excuse_the_other_end() {
    for (row, reason) in [("x,", "`x` is not a number"), (",-4", "`-4`"), ("NA,1.5", "`1.5`")] {
        let table = format!("id,n,k\na,5,17\nb,{row}\n");
        Sandbox::new().pipe(&table, "solve --append").says(1, &["line 3", reason]);
    }
}
