//! Parquet and Arrow. `../python` has the types, and reads the output with pyarrow.

use super::sandbox::{Sandbox, assert_read, fixture, pipe};
use super::{ANSWERS, BOTH_RIGHT};

const FILES: [(&str, &str); 9] = [
    ("none.parquet", "parquet"),
    ("snappy.parquet", "parquet"),
    ("zstd.parquet", "parquet"),
    ("lz4.parquet", "parquet"),
    ("gzip.parquet", "parquet"),
    ("none.arrow", "arrow"),
    ("zstd.arrow", "arrow"),
    ("lz4.feather", "feather"),
    ("stream.arrows", "arrows"),
];

#[test]
fn every_container_and_codec_is_read() {
    for (name, format) in FILES {
        assert_read(name, fixture(name), "");
        assert_read("q.csv", fixture(name), &format!("--from {format}"));
        pipe(fixture(name), "solve --append")
            .prints("id,To,From,steps,ways\n007,17,5,4,2\n,0,100,100,1\n");
    }
    assert_read("q.arrow", fixture("stream.arrows"), "");
    assert_read("q.arrows", fixture("none.arrow"), "");
}

#[test]
fn columns_are_chosen_and_kept_as_in_text() {
    for name in ["snappy.parquet", "none.arrow"] {
        let content = fixture(name);
        pipe(&content, "convert --columns 2,from --keep id").prints("id,n,k\n007,17,5\n,0,100\n");
        pipe(&content, "convert --source 1 --columns to").prints("n,k\n1,17\n1,0\n");
        pipe(&content, "solve --max 99").exits(1).names("record 2");
        pipe(&content, "solve --max 99 --keep all --rejects log")
            .prints("id,row,n,k,steps,ways\n007,0,5,17,4,2\n");
    }
}

#[test]
fn a_truncated_file_ends_the_run_even_under_rejects() {
    for name in ["snappy.parquet", "none.arrow", "stream.arrows"] {
        let whole = fixture(name);
        pipe(&whole[..whole.len() - 20], "solve --rejects log").exits(1);
    }
}

#[test]
fn output_is_chosen_by_name_or_extension_and_read_back() {
    let sandbox = Sandbox::new();
    for (format, magic) in [
        ("parquet", &b"PAR1"[..]),
        ("arrow", b"ARROW1"),
        ("feather", b"ARROW1"),
        ("arrows", b"\xff\xff\xff\xff"),
    ] {
        sandbox.run(&format!("solve q.csv -o a.{format}")).prints("");
        let written = sandbox.read(&format!("a.{format}"));
        assert!(written.starts_with(magic), "{format}");
        assert_eq!(sandbox.run(&format!("solve q.csv --to {format}")).stdout, written);
        sandbox
            .pipe(written, "solve --keep steps,ways --fields row")
            .prints("steps,ways,row\n4,2,0\n100,1,1\n");

        sandbox
            .shell(&format!("hideseek convert q.csv --to {format} | hideseek solve"))
            .prints(ANSWERS);
        let generate = "hideseek generate --count 2 --workload edge";
        sandbox
            .shell(&format!("{generate} --to {format} | hideseek convert"))
            .prints("n,k\n0,100000\n100000,0\n");
    }
}

#[test]
fn bytes_depend_on_neither_threads_nor_engine() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --count 140k --max 99 -o q.bin").exits(0);
    for format in ["parquet", "arrow"] {
        let solve = |flags| sandbox.run(&format!("solve q.bin --max 99 --to {format} {flags}"));
        let (one, several) = (solve("--threads 1"), solve("--threads 3 --engine bfs"));
        assert!(one.exits(0).stdout == several.exits(0).stdout, "{format}");
    }
}

#[test]
fn answers_are_graded_by_the_names_of_their_columns() {
    for name in ["answers.parquet", "answers.arrow"] {
        pipe(fixture(name), "check q.csv -").prints(BOTH_RIGHT);
    }
}
