//! A run stays within `--memory`, or is refused before it has taken more.

use crate::support::{Ran, Sandbox};

/// A table of so many further `columns` and `rows`, with `cell` in each.
fn table(columns: usize, rows: usize, cell: impl Fn(usize) -> String) -> String {
    let mut text = (0..columns).fold("n,k".to_owned(), |names, at| names + &format!(",c{at}"));
    for row in 0..rows {
        text += &format!("\n5,17{}", format!(",{}", cell(row)).repeat(columns));
    }
    text
}

fn peak_mib(ran: &Ran) -> f64 {
    ran.says(0, &[]).stat("peak memory").strip_suffix(" MiB").unwrap().parse().unwrap()
}

/// The code of a test build is far larger than that of a release, so what a run of one row takes is
/// not counted.
#[track_caller]
fn assert_within_64_mib(ran: &Ran) {
    let idle = peak_mib(&Sandbox::new().pipe("5,17", "solve --append --to parquet --stats"));
    assert!(peak_mib(ran) - idle <= 56.0, "{} MiB, and {idle} MiB when idle", peak_mib(ran));
}

#[test]
fn wide_tables_and_long_cells() {
    let sandbox = Sandbox::new();
    sandbox.write("wide", table(1000, 60, |row| row.to_string()));
    sandbox.write("long", table(1, 30, |row| format!("{row:09}").repeat(100_000)));
    for (name, output) in [("wide", "a.parquet"), ("long", "a.parquet"), ("long", "a.arrow")] {
        let solve = format!("solve {name} --append --memory 64M --threads 8 --stats -o {output}");
        assert_within_64_mib(&sandbox.run(&solve));
        assert_eq!(
            sandbox.run(&format!("convert {output}")).text(),
            sandbox.run(&format!("convert {name}")).text()
        );
    }
}

#[test]
fn a_table_that_is_too_wide_is_refused_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write("wide", table(4200, 1, |_| "x".into()));
    let ran = sandbox.run("solve wide --append --memory 64M --to parquet");
    assert!(ran.says(1, &["4204 columns", "raise --memory"]).stdout.is_empty());
    sandbox.run("solve wide --append -o a.parquet").says(0, &[]);
    sandbox.run("solve a.parquet --append --memory 64M").says(1, &["columns", "raise --memory"]);
    sandbox.run("solve a.parquet --memory 64M").says(0, &[]);
}

#[test]
fn large_searches_on_many_threads() {
    let sandbox = Sandbox::new();
    // Each part is a chunk of its own, for another thread.
    let parts = ["q"; 8].join(" ");
    sandbox.write("q", "0,300000\n");
    let flags = "--moves +1 --max 1e18 --engine meet --threads 8 --memory 64M --stats";
    let ran = sandbox.run(&format!("solve {parts} {flags} --fields steps"));
    assert_eq!(ran.text(), "steps\n".to_owned() + &"300000\n".repeat(8));
    assert_within_64_mib(&ran);
}
