//! Help, and what counts as bad usage.

use super::ANSWERS;
use super::sandbox::{Sandbox, fixture, run};

#[test]
fn every_command_lists_its_flags() {
    let rule = "moves min max avoid";
    let solving = &format!("{rule} modulo engine tables");
    let input = "from columns source target count-line delimiter decimal header sheet no-mmap";
    let output = "output to omit-header";
    let workload = "count workload distinct seed";
    for (command, flags) in [
        ("solve", format!("{solving} {input} {output} stats rejects keep verbatim fields append")),
        ("query", format!("{solving} routes json dot judge")),
        ("check", format!("{solving} {input} fields to")),
        ("stress", format!("{solving} {input} {workload} timeout fields")),
        ("plot", format!("{solving} sources field output")),
        ("precompute", format!("{rule} {input} modulo engine sources sources-from output to")),
        ("inspect", "verify all-sources".to_owned()),
        ("generate", format!("{rule} {workload} {output} modulo count-line dir fields")),
        ("convert", format!("{rule} {input} {output} rejects keep verbatim")),
        ("bench", format!("{solving} {input} {workload} runs full json svg")),
        ("verify", format!("{solving} sources")),
    ] {
        let help = run(&format!("{command} --help"));
        let words: Vec<_> = help.text().split_whitespace().collect();
        for flag in flags.split(' ').chain(["threads", "memory", "quiet"]) {
            assert!(words.contains(&format!("--{flag}").as_str()), "{command} --{flag}");
        }
    }
    run("--help").exits(0).reports("stress").reports("plot");
    run("completions bash").exits(0).reports("stress").reports("--append");
}

#[test]
fn memory_has_several_spellings() {
    for size in ["64M", "64MiB", "64MB", "2GiB", "1G", "67108864"] {
        run(&format!("solve q.csv --memory {size}")).prints(ANSWERS);
    }
}

#[test]
fn bad_usage_exits_2() {
    for flags in [
        "--moves 1/2x",
        "--moves '+1:0,-1:0'",
        "--moves 'x*x' --engine sweep",
        "--engine none",
        "--min 9 --max 8",
        "--max 9223372036854775808",
        "--avoid x",
        "--modulo 1",
        "--modulo 9223372036854775808",
        "--fields none",
        "--from none",
        "--to none",
        "--columns 1",
        "--memory much",
    ] {
        run(&format!("solve q.csv {flags}")).exits(2);
    }
}

#[test]
fn rows_are_not_written_under_the_name_of_a_picture() {
    let sandbox = Sandbox::new();
    for extension in ["png", "jpg", "gif", "svg", "pdf"] {
        sandbox.run(&format!("solve q.csv -o a.{extension}")).exits(1);
    }
    assert_eq!(sandbox.list("."), ["q.csv"]);
}

#[test]
fn formats_have_other_extensions_and_names_in_any_case() {
    let sandbox = Sandbox::new();
    for (extension, format) in
        [("tab", "tsv"), ("bin32", "bin32"), ("pq", "parquet"), ("NPY", "NPY")]
    {
        sandbox.run(&format!("solve q.csv -o a.{extension}")).exits(0);
        let named = sandbox.run(&format!("solve q.csv --to {format}"));
        assert_eq!(sandbox.read(&format!("a.{extension}")), named.exits(0).stdout);
    }
    sandbox.write("q.xlsm", fixture("orders.xlsx")).run("solve q.xlsm").prints(ANSWERS);
}

#[test]
fn an_unknown_extension_is_text_and_a_flag_overrides_a_known_one() {
    let sandbox = Sandbox::new();
    sandbox.run("solve q.csv -o a.dat").exits(0);
    sandbox.run("solve q.csv -o a.npy --to csv").exits(0);
    assert_eq!([sandbox.text("a.dat"), sandbox.text("a.npy")], [ANSWERS; 2]);
    sandbox.run("solve a.npy --from csv").prints(ANSWERS);
}
