//! The released commands and flags. Frozen: see `main.rs`.

use std::fs::{self, File};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const QUERIES: &str = "n,k\n5,17\n1,2\n";
const ANSWERS: &str = "n,k,steps,ways\n5,17,4,2\n1,2,1,2\n";

/// The same queries, in a file that needs every flag of [`INPUT_FLAGS`].
const ODD_QUERIES: &str = "1st~2nd~3rd\n17,000~a~5\n2~b~1\n";
const INPUT_FLAGS: &str =
    "--from csv --columns 3,1 --delimiter ~ --decimal , --header yes --no-mmap";
const RESOURCE_FLAGS: &str = "--threads 1 --memory 64M --quiet";

/// A directory to run in, with the queries in `q.csv` and `odd.dat` and tables in `t.hst`.
struct Sandbox(TempDir);

struct Outcome {
    stdout: Vec<u8>,
    stderr: String,
}

impl Sandbox {
    fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write("q.csv", QUERIES);
        sandbox.write("odd.dat", ODD_QUERIES);
        sandbox.write("t.hst", crate::table_file());
        sandbox.write("stdin", "");
        sandbox
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Runs the command with the file `stdin` as its standard input, and checks its exit code.
    #[track_caller]
    fn run(&self, arguments: &str, code: i32) -> Outcome {
        let output = Command::new(env!("CARGO_BIN_EXE_hideseek"))
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .stdin(File::open(self.0.path().join("stdin")).unwrap())
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(code), "{arguments}: {stderr}");
        Outcome { stdout: output.stdout, stderr }
    }

    #[track_caller]
    fn text(&self, arguments: &str) -> String {
        String::from_utf8(self.run(arguments, 0).stdout).unwrap()
    }

    #[track_caller]
    fn prints(&self, arguments: &str, expected: &str) {
        assert_eq!(self.text(arguments), expected, "{arguments}");
    }

    #[track_caller]
    fn prints_bytes(&self, arguments: &str, expected: &[u8]) {
        assert_eq!(self.run(arguments, 0).stdout, expected, "{arguments}");
    }

    #[track_caller]
    fn fails(&self, arguments: &str, code: i32, key_word: &str) {
        let stderr = self.run(arguments, code).stderr;
        assert!(stderr.contains(key_word), "{arguments}: {stderr}");
    }
}

fn bin32(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn bin64(values: &[i64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn npy(dtype: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

#[test]
fn solve_writes_every_format() {
    let sandbox = Sandbox::new();
    sandbox.prints("solve q.csv", ANSWERS);
    sandbox.prints("solve q.csv --to csv --omit-header -o -", "5,17,4,2\n1,2,1,2\n");
    sandbox.prints("solve q.csv --to tsv --fields ways,row,k", "ways\trow\tk\n2\t0\t17\n2\t1\t2\n");
    sandbox.prints("solve q.csv --to judge", "4\n2\n1\n2\n");
    sandbox.prints_bytes("solve q.csv --to bin32", &bin32(&[4, 2, 1, 2]));
    sandbox.prints_bytes("solve q.csv --to bin64 --fields n,steps", &bin64(&[5, 4, 1, 1]));
    sandbox.prints_bytes("solve q.csv --to npy", &npy("<i4", "(2, 2)", &bin32(&[4, 2, 1, 2])));
    let wide = npy("<i8", "(2, 2)", &bin64(&[4, 2, 1, 2]));
    sandbox.prints_bytes("solve q.csv --to npy --max 1e18", &wide);
    let other_rule = npy("<i8", "(2, 2)", &bin64(&[12, 1, 1, 1]));
    sandbox.prints_bytes("solve q.csv --to npy --moves +1", &other_rule);

    sandbox.prints("solve q.csv --output a.csv", "");
    assert_eq!(sandbox.read_text("a.csv"), ANSWERS);
    sandbox.prints("solve q.csv -o a.bin", "");
    assert_eq!(sandbox.read("a.bin"), bin32(&[4, 2, 1, 2]));
}

#[test]
fn solve_takes_every_rule_engine_and_resource_flag() {
    let sandbox = Sandbox::new();
    for engine in ["auto", "bfs", "sweep", "direct"] {
        sandbox.prints(&format!("solve q.csv --engine {engine} {RESOURCE_FLAGS}"), ANSWERS);
    }
    sandbox.prints(&format!("solve odd.dat {INPUT_FLAGS} --memory 512MB --threads 2"), ANSWERS);
    sandbox.prints("solve q.csv --moves +1,-1,x2:0 --fields steps --to judge", "2\n0\n");
    sandbox.prints("solve q.csv --moves -1,/2 --max 1k --omit-header", "5,17,-1,0\n1,2,-1,0\n");

    sandbox.write("stdin", "0 7\n1 2\n");
    sandbox.prints("solve - --tables t.hst --tables t.hst --omit-header", "0,7,5,2\n1,2,1,2\n");
    sandbox.prints("solve --header no --delimiter space --to judge", "5\n4\n1\n2\n");

    let outcome = sandbox.run("solve q.csv --stats --engine bfs", 0);
    assert_eq!(outcome.stdout, ANSWERS.as_bytes());
    for line in ["rows: 2\n", "tables built: 2\n", "engine: bfs\n"] {
        assert!(outcome.stderr.contains(line), "{}", outcome.stderr);
    }
}

#[test]
fn a_count_that_overflows_is_minus_one_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("stdin", "0 200\n");
    let outcome = sandbox.run("solve --moves +1,+2:2 --to judge", 0);
    assert_eq!(outcome.stdout, b"200\n-1\n");
    assert!(outcome.stderr.contains("warning"));
    assert_eq!(sandbox.run("solve --moves +1,+2:2 -q", 0).stderr, "");
}

#[test]
fn columns_are_kept_and_bad_rows_logged() {
    let sandbox = Sandbox::new();
    sandbox.write("stdin", "id,from,to\n=a,5,17\nb,x,2\nc,1,2\n");
    let answers = "id,row,n,k,steps,ways\n'=a,0,5,17,4,2\nc,2,1,2,1,2\n";
    sandbox.prints("solve --keep id --rejects r.csv", answers);
    sandbox.prints("solve --keep all --verbatim --rejects r.csv", &answers.replace('\'', ""));
    let rejects = sandbox.read_text("r.csv");
    assert!(rejects.starts_with("line,reason,text\n3,"), "{rejects}");
    assert!(rejects.ends_with(",\"b,x,2\"\n"), "{rejects}");

    let converted = "id,n,k\n=a,5,17\nc,1,2\n";
    sandbox.prints("convert --columns from,to --keep 1 --verbatim --rejects c.csv", converted);
    assert_eq!(sandbox.read_text("c.csv"), rejects);
}

#[test]
fn convert_writes_what_solve_reads() {
    let sandbox = Sandbox::new();
    sandbox.prints(&format!("convert odd.dat {INPUT_FLAGS} {RESOURCE_FLAGS}"), QUERIES);
    sandbox.prints("convert q.csv --to tsv --omit-header --moves +1 --max 17", "5\t17\n1\t2\n");
    sandbox.prints("convert q.csv --to judge --count-line", "2\n5 17\n1 2\n");
    sandbox.prints_bytes("convert q.csv --to bin32", &bin32(&[5, 17, 1, 2]));
    sandbox.prints_bytes("convert q.csv --to bin64", &bin64(&[5, 17, 1, 2]));
    sandbox.prints_bytes("convert q.csv --to npy", &npy("<i4", "(2, 2)", &bin32(&[5, 17, 1, 2])));

    for format in ["csv", "tsv", "judge", "bin32", "bin64", "npy"] {
        sandbox.prints(&format!("convert q.csv --to {format} --output stdin.{format}"), "");
        sandbox.write("stdin", sandbox.read(&format!("stdin.{format}")));
        sandbox.prints(&format!("solve --from {format}"), ANSWERS);
    }
    for extension in ["txt", "tsv", "bin", "bin64", "npy", "csv.gz", "bin.zst"] {
        sandbox.prints(&format!("convert q.csv -o q.{extension}"), "");
        sandbox.prints(&format!("solve q.{extension}"), ANSWERS);
    }
    assert!(sandbox.read("q.csv.gz").starts_with(&[0x1f, 0x8b]));
    assert!(sandbox.read("q.bin.zst").starts_with(&[0x28, 0xb5, 0x2f, 0xfd]));
}

#[test]
fn query_shows_routes() {
    let sandbox = Sandbox::new();
    let first = "5 to 17: 4 steps, 2 ways\n  1. 5 -1 → 4 *2 → 8 *2 → 16 +1 → 17\n";
    let both = format!("{first}  2. 5 *2 → 10 -1 → 9 *2 → 18 -1 → 17\n");
    sandbox.prints("query 5 17", &both);
    sandbox.prints(&format!("query 5 17 --routes all --engine bfs {RESOURCE_FLAGS}"), &both);
    sandbox.prints("query 5 17 --routes 1", &format!("{first}  and 1 more (see --routes)\n"));
    sandbox.prints("query 0 7 --routes 0 --tables t.hst", "0 to 7: 5 steps, 2 ways\n");
    let far = "0 to 1000000000000000000: 76 steps, 48 ways\n";
    sandbox.prints("query 0 1e18 --max 1e18 --routes 0", far);
    sandbox.prints("query 5 17 --judge", "4\n5 4 8 16 17\n");
    let walk = r#"{"n":100000,"k":0,"steps":100000,"ways":1,"routes":[[{"move":"-1","times":100000,"to":0}]]}"#;
    sandbox.prints("query 100k 0 --json", &format!("{walk}\n"));

    sandbox.prints("query 5 4 --moves +1", "5 to 4: unreachable\n");
    sandbox.prints("query 5 4 --moves +1 --judge", "-1\n");
    let none = "{\"n\":5,\"k\":4,\"steps\":-1,\"ways\":0,\"routes\":[]}\n";
    sandbox.prints("query 5 4 --moves +1 --json", none);
}

#[test]
fn query_draws_routes() {
    let graph = r#"digraph routes {
  graph [rankdir=LR, labelloc=t, fontname=Helvetica, label="5 to 17: 4 steps, 2 ways"]
  node [shape=box, style=rounded, height=0.3, width=0.3, fontname=Helvetica]
  edge [fontname=Helvetica, fontsize=11, arrowsize=0.7]
  5 [style="rounded,filled", fillcolor=lightblue]
  17 [style="rounded,filled", fillcolor=gold]
  4 -> 8 [label="*2"]
  5 -> 4 [label="-1"]
  5 -> 10 [label="*2"]
  8 -> 16 [label="*2"]
  9 -> 18 [label="*2"]
  10 -> 9 [label="-1"]
  16 -> 17 [label="+1"]
  18 -> 17 [label="-1"]
}
"#;
    Sandbox::new().prints("query 5 17 --dot", graph);
}

#[test]
fn check_grades_answers() {
    let sandbox = Sandbox::new();
    let right = "2 queries: 2 right, 0 wrong, 0 missing, 0 surplus\n";
    sandbox.write("a.csv", ANSWERS);
    sandbox.prints(&format!("check odd.dat a.csv {INPUT_FLAGS} {RESOURCE_FLAGS}"), right);
    sandbox.write("a.dat", bin64(&[12, 1]));
    let flags = "--to bin64 --fields steps --moves +1 --max 17 --engine bfs";
    sandbox.prints(&format!("check q.csv a.dat {flags}"), right);
    sandbox.write("small.txt", "0 7\n1 2\n");
    sandbox.write("stdin", "5 2\n1 2\n");
    sandbox.prints("check small.txt - --tables t.hst", right);

    sandbox.write("stdin", "4 2\n1 1\n");
    let report = "query 2 (1 2): expected steps=1 ways=2, got steps=1 ways=1\n\
        2 queries: 1 right, 1 wrong, 0 missing, 0 surplus\n";
    assert_eq!(sandbox.run("check q.csv -", 1).stdout, report.as_bytes());
    sandbox.write("stdin", "4 2\n");
    assert!(sandbox.run("check q.csv -", 1).stdout.ends_with(b"1 missing, 0 surplus\n"));
    sandbox.write("stdin", "4 2\n1 2\n1 2\n");
    assert!(sandbox.run("check q.csv -", 1).stdout.ends_with(b"0 missing, 1 surplus\n"));
}

#[test]
fn precompute_writes_every_format() {
    let sandbox = Sandbox::new();
    for engine in ["auto", "bfs", "sweep"] {
        let flags = format!("--sources 0,5 --max 7 --engine {engine} {RESOURCE_FLAGS}");
        sandbox.prints(&format!("precompute {flags} --output {engine}.hst"), "");
        assert_eq!(sandbox.read(&format!("{engine}.hst")), crate::table_file(), "{engine}");
    }
    sandbox.prints("precompute --sources 0,5 --max 7 --to hst -o tables", "");
    assert_eq!(sandbox.read("tables"), crate::table_file());

    let one_table = "precompute --sources 1 --max 2";
    let rows = "n,k,steps,ways\n1,0,1,1\n1,1,0,1\n1,2,1,2\n";
    sandbox.prints(&format!("{one_table} --to csv -o -"), rows);
    sandbox.prints(&format!("{one_table} --to tsv -o -"), &rows.replace(',', "\t"));
    let cells = bin32(&[1, 1, 0, 1, 1, 2]);
    sandbox.prints_bytes(&format!("{one_table} --to bin32 -o -"), &cells);
    sandbox.prints_bytes(&format!("{one_table} --to bin64 -o -"), &bin64(&[1, 1, 0, 1, 1, 2]));
    sandbox.prints(&format!("{one_table} -o t.npy"), "");
    assert_eq!(sandbox.read("t.npy"), npy("<i4", "(1, 3, 2)", &cells));
    assert_eq!(sandbox.read("t.sources.npy"), npy("<i8", "(1,)", &bin64(&[1])));

    let rows = "n,k,steps,ways\n0,0,0,1\n0,1,1,1\n1,0,-1,0\n1,1,0,1\n";
    sandbox.prints("precompute --sources all --moves +1 --max 1 --to csv -o -", rows);
    sandbox.text(&format!("precompute --sources-from odd.dat {INPUT_FLAGS} --max 17 -o f.hst"));
    assert!(sandbox.text("inspect f.hst").contains("sources: 1,5\n"));
}

#[test]
fn inspect_describes_a_table_file() {
    let sandbox = Sandbox::new();
    let report = "format version: 1\nrule: +1,-1,*2 on 0..=7\ntables: 2\nsources: 0,5\n\
        bytes a cell: 1\nsize: 112 B\nchecksums: all match\n";
    sandbox.prints(&format!("inspect t.hst --verify --all-sources {RESOURCE_FLAGS}"), report);
    sandbox.write("t.hst", crate::damaged_table_file());
    sandbox.run("inspect t.hst", 0);
    sandbox.fails("inspect t.hst --verify", 1, "checksum");
}

#[test]
fn generate_repeats_its_bytes() {
    let sandbox = Sandbox::new();
    for (workload, queries) in [
        ("uniform", "95017 87969\n34282 27203\n23998 95436\n58558 31533\n"),
        ("grouped", "92907 95017\n8071 34282\n45912 23998\n45720 58558\n"),
        ("skewed", "45720 22691\n560 5826\n84822 53599\n24617 78899\n"),
        ("far", "950 56015\n342 86399\n239 52282\n585 84234\n"),
        ("edge", "0 100000\n100000 0\n0 0\n1 2\n"),
    ] {
        let arguments = format!("generate --count 4 --workload {workload} --seed 7 --to judge");
        sandbox.prints(&arguments, queries);
    }
    let grouped = "generate --count 4 --workload grouped --distinct 2";
    let rows = "90029,33805\n90029,52255\n54391,35733\n54391,54618\n";
    sandbox.prints(&format!("{grouped} --omit-header -o - {RESOURCE_FLAGS}"), rows);
    sandbox.prints(&format!("{grouped} --output g.csv"), "");
    assert_eq!(sandbox.read_text("g.csv"), format!("n,k\n{rows}"));
    sandbox.prints("generate --count 1 --moves +1 --max 0 --to judge --count-line", "1\n0 0\n");
}

#[test]
fn verify_sums_up() {
    let sandbox = Sandbox::new();
    let flags = format!("--sources 0-3 --moves +1,-1,x2 --max 20 --engine bfs {RESOURCE_FLAGS}");
    let report = sandbox.text(&format!("verify {flags}"));
    assert!(report.ends_with("pairs=84 steps=285 ways=148 mismatches=0\n"), "{report}");
    let report = sandbox.text("verify --tables t.hst");
    assert!(report.ends_with("pairs=16 steps=40 ways=22 mismatches=0\n"), "{report}");
}

#[test]
fn bench_keeps_its_json_keys() {
    let sandbox = Sandbox::new();
    let workload = "--count 10 --workload grouped --distinct 2 --seed 1";
    let flags = format!("--moves +1,-1,x2 --max 100 --engine bfs --runs 2 {RESOURCE_FLAGS}");
    let json = sandbox.text(&format!("bench --json --svg chart.svg {workload} {flags}"));
    assert!(sandbox.read_text("chart.svg").contains("<svg"));

    let report: Value = serde_json::from_str(&json).unwrap();
    assert!(report["cpu"].is_string() && report["instruction_set"].is_string(), "{json}");
    assert!(report["cores"].is_u64(), "{json}");
    assert_eq!(report["rule"], "+1,-1,*2 on 0..=100");
    assert_eq!(report["runs"], 2);

    let case = &report["cases"][0];
    assert_eq!(case["workload"], "grouped");
    assert_eq!(case["engine"], "bfs");
    assert_eq!(case["threads"], 1);
    assert_eq!(case["rows"], 10);
    assert_eq!(case["distinct_sources"], 2);
    assert_eq!(case["samples_seconds"].as_array().map(Vec::len), Some(2));
    assert!(case["stage"].is_string() && case.get("peak_memory_bytes").is_some(), "{json}");
    for key in ["tables_built", "bytes", "median_seconds", "spread"] {
        assert!(case[key].is_number(), "{key}: {json}");
    }
    for key in ["queries_per_second", "tables_per_second", "megabytes_per_second"] {
        assert!(case[key].is_number(), "{key}: {json}");
    }
}

#[test]
fn bench_takes_a_file_and_tables() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.dat", ODD_QUERIES.replace("17", "7"));
    let arguments = format!("bench odd.dat {INPUT_FLAGS} --tables t.hst --runs 1 --threads 1");
    assert_ne!(sandbox.text(&arguments), "");
}

#[test]
fn help_version_and_completions_print() {
    let sandbox = Sandbox::new();
    let commands = "solve query check precompute inspect generate convert bench verify completions";
    let overview = sandbox.text("--help");
    for command in commands.split(' ') {
        assert!(overview.contains(command), "{command}");
        for arguments in [["help", command], [command, "--help"], [command, "-h"]] {
            assert!(sandbox.text(&arguments.join(" ")).contains(&format!("hideseek {command}")));
        }
    }
    assert!(sandbox.text("-h").contains("solve"));
    for flag in ["-V", "--version"] {
        sandbox.prints(flag, concat!("hideseek ", env!("CARGO_PKG_VERSION"), "\n"));
    }
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(sandbox.text(&format!("completions {shell}")).contains("precompute"), "{shell}");
    }
}

#[test]
fn bad_data_exits_1_and_bad_usage_2() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "earlier");
    sandbox.fails("solve q.csv --max 16 -o a.csv", 1, "--max");
    assert_eq!(sandbox.read_text("a.csv"), "earlier");
    sandbox.fails("solve missing.csv", 1, "missing.csv");
    sandbox.fails("inspect q.csv", 1, "q.csv");
    sandbox.write("stdin", "n,k\n5,17\n5,1x\n");
    sandbox.fails("solve", 1, "line 3");

    sandbox.fails("solve q.csv --no-such-flag", 2, "--no-such-flag");
    sandbox.fails("solve q.csv --moves +1,+1:2", 2, "+1");
    sandbox.fails("solve q.csv --tables t.hst --max 8", 2, "t.hst");
    sandbox.fails("solve q.csv --threads 0", 2, "--threads");
}
