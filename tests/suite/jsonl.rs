//! JSON Lines, in and out.

use std::sync::Arc;

use crate::fast_paths::agree_on;
use arrow_array::types::Int32Type;
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, ListArray, RecordBatch,
    StringArray, StructArray,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::columnar::to_parquet;
use crate::seeded::seeded;
use crate::support::Sandbox;

const ANSWERS: &str = "n,k,steps,ways\n5,17,4,2\n1,2,1,2\n";

fn solve(content: &str, flags: &str) -> crate::support::Ran {
    Sandbox::new().write("q.jsonl", content).run(&format!("solve q.jsonl {flags}"))
}

#[test]
fn objects_are_read_as_programs_write_them() {
    for content in [
        "{\"n\":5,\"k\":17}\n{\"n\":1,\"k\":2}\n",
        "{\"n\": 5, \"k\": 17}\r\n\r\n  {\"k\": 2, \"n\": 1}",
        "\u{feff}{\"To\":17.0,\"From\":5e0}\n\u{feff}{\"To\":\"2\",\"From\":1.000}\n",
        "{\"a\":5,\"b\":17}\n{\"b\":2,\"a\":1}\n",
        "{ \"x\":{\"n\":[9,\"}\"]},\"\\u006e\":5,\"k\":17}\n{\"n\":1,\"k\":2,\"new\":null}\n",
    ] {
        let sandbox = Sandbox::new();
        for name in ["q.jsonl", "q.ndjson", "part-0.json"] {
            let ran = sandbox.write(name, content).run(&format!("solve {name}"));
            assert_eq!((ran.text(), ran.stderr.as_str()), (ANSWERS, ""), "{content}");
        }
        assert_eq!(sandbox.pipe(content, "solve").text(), ANSWERS, "{content}");
        let utf16: Vec<_> = content.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(sandbox.pipe(utf16, "solve").text(), ANSWERS, "{content}");
    }
    assert_eq!(solve("", "--append").text(), "n,k,steps,ways\n");
    assert_eq!(solve("{\"x\":17}\n", "--source 5 --fields steps").text(), "steps\n4\n");
    let exact = solve("{\"n\":9007199254740993,\"k\":0}", "--max 1e18 --fields n");
    assert_eq!(exact.text(), "n\n9007199254740993\n");
}

#[test]
fn bad_lines_name_their_cause() {
    for (line, cause) in [
        (r#"{"n":5.5,"k":17}"#, "key `n` (N): `5.5` is not a whole number"),
        (r#"{"n":5,"k":100001}"#, "--max"),
        (r#"{"n":true,"k":17}"#, "`true` is not a number"),
        (r#"{"n":5,"k":"1,000"}"#, "--decimal"),
        (r#"{"n":5,"k":null}"#, "--append"),
        (r#"{"n":5}"#, "key `k` (K)"),
        (r#"{"n":5,"k":17,"n":6}"#, "twice"),
        (r#"{"N":5,"K":17}"#, "the key `N`"),
        (r#"{"n":5,"k":17,"x":NaN}"#, "NaN"),
        (r#"{"n":5,"k":17}{"n":6,"k":17}"#, "not valid JSON"),
        (r#"{"n":5,"k":1"#, "not a whole JSON object"),
        ("[5,17]", "not a whole JSON object"),
    ] {
        let content = format!("{{\"n\":5,\"k\":17}}\n\n{line}\n{{\"n\":1,\"k\":2}}\n");
        solve(&content, "").says(1, &["q.jsonl: line 3", cause]);
        let ran = solve(&content, "--rejects log --fields row");
        assert_eq!(ran.says(0, &["1 rejected"]).text(), "row\n0\n2\n");
    }
    solve("[\n{\"n\":5,\"k\":17},\n{\"n\":1,\"k\":2}\n]", "--rejects log").says(1, &["jq -c"]);
    solve("{\"a\":1,\"b\":5,\"c\":17}", "").says(1, &["--columns"]);
    solve(&format!("{{\"n\":5,\"k\":17}}\n\"{}\"", "x".repeat(1 << 20)), "--rejects log")
        .says(1, &["line 2", "1 MiB"]);
    solve("{\"n\":5,\"k\":17}", "--delimiter ;").says(2, &["--delimiter", "is jsonl"]);
}

#[test]
fn appending_leaves_the_other_keys_as_they_are() {
    let content =
        "{\"id\": 1.50, \"n\": 5, \"k\": 17}\n{}\n{\"k\":2,\"x\":[{\"\\u00e9\":1e999}],\"n\":1}\n";
    assert_eq!(
        solve(content, "--append --to jsonl").text(),
        "{\"id\": 1.50, \"n\": 5, \"k\": 17,\"steps\":4,\"ways\":2}\n\
         {\"steps\":null,\"ways\":null}\n\
         {\"k\":2,\"x\":[{\"\\u00e9\":1e999}],\"n\":1,\"steps\":1,\"ways\":2}\n"
    );
    assert_eq!(
        solve(content, "--keep all --fields k --to jsonl --rejects log").text(),
        "{\"id\":1.50,\"k\":17}\n{\"x\":[{\"\\u00e9\":1e999}],\"k\":2}\n"
    );
    let taken = "{\"n\":5,\"k\":17,\"ways\":\"\"}\n";
    let ran = solve(taken, "--append --to jsonl");
    assert_eq!(ran.text(), "{\"n\":5,\"k\":17,\"ways\":\"\",\"steps\":4,\"ways_1\":2}\n");
    solve(&format!("{{\"n\":1,\"k\":2}}\n{taken}"), "--append --to jsonl")
        .says(1, &["line 2", "`ways`"]);
    let parts = Sandbox::new();
    parts.write("1.jsonl", "{\"n\":1,\"k\":2}\n").write("2.jsonl", taken);
    parts.run("solve 1.jsonl 2.jsonl --append --to jsonl").says(1, &["2.jsonl", "ways"]);
    solve(taken, "--keep n --to jsonl").says(2, &["two keys", "`n`"]);
}

#[test]
fn a_key_that_is_left_out_is_null() {
    let content = "{\"id\":\"a\",\"n\":3}\n{\"id\":\"b\\n\",\"n\":5,\"k\":17,\"ok\":true}\n";
    assert_eq!(
        solve(content, "--append").text(),
        "id,n,k,ok,steps,ways\na,3,,,,\n\"b\n\",5,17,true,4,2\n"
    );
    let sandbox = Sandbox::new();
    sandbox.write("1.jsonl", content).write("2.jsonl", "{\"k\":2,\"n\":1}\n");
    let ran = sandbox.run("solve 1.jsonl 2.jsonl --append");
    assert!(ran.text().ends_with("\n,1,2,,1,2\n"), "{}", ran.text());

    let late = "{\"n\":5,\"k\":17}\n".repeat(80_000) + "{\"n\":1,\"k\":2,\"note\":\"x\"}\n";
    solve(&late, "--append -o a.csv").says(1, &["line 80001", "`note`", "--keep"]);
    assert!(solve(&late, "--keep note --fields k").text().ends_with("\n,17\nx,2\n"));
    solve(content, "--keep note").says(1, &["--keep", "`note`"]);
}

#[test]
fn kept_cells_of_other_formats_have_the_types_that_those_know() {
    let sandbox = Sandbox::new();
    let ran =
        sandbox.pipe("id,n,k\n007,005,17\n\"=\"\"\\\",NA,2\n,1,2\n", "solve --append --to jsonl");
    assert_eq!(
        ran.text(),
        "{\"id\":\"007\",\"n\":5,\"k\":17,\"steps\":4,\"ways\":2}\n\
         {\"id\":\"=\\\"\\\\\",\"n\":null,\"k\":2,\"steps\":null,\"ways\":null}\n\
         {\"id\":null,\"n\":1,\"k\":2,\"steps\":1,\"ways\":2}\n"
    );
    sandbox.pipe(b"id,n,k\n\xe9,5,17\n", "solve --append --to jsonl").says(1, &["--encoding"]);

    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1), None]), None]);
    let flags: ArrayRef = Arc::new(BooleanArray::from(vec![true, false]));
    let columns: [(&str, ArrayRef); 7] = [
        ("n", Arc::new(Int64Array::from(vec![5, 1]))),
        ("k", Arc::new(Int64Array::from(vec![17, 2]))),
        ("x", Arc::new(Float64Array::from(vec![0.5, f64::NAN]))),
        ("s", Arc::new(StringArray::from(vec![Some(""), None]))),
        ("d", Arc::new(Date32Array::from(vec![0, 1]))),
        ("l", Arc::new(lists)),
        ("o", Arc::new(StructArray::try_from(vec![("ok", flags)]).unwrap())),
    ];
    let table = to_parquet(&RecordBatch::try_from_iter(columns).unwrap());
    assert_eq!(
        sandbox.pipe(table, "solve --keep all --fields ways --to jsonl").text(),
        "{\"x\":0.5,\"s\":\"\",\"d\":\"1970-01-01\",\"l\":[1,null],\"o\":{\"ok\":true},\"ways\":2}\n\
         {\"x\":\"NaN\",\"s\":null,\"d\":\"1970-01-02\",\"l\":null,\"o\":{\"ok\":false},\"ways\":2}\n"
    );
}

#[test]
fn every_command_takes_it() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --count 30k --max 999 -o q.jsonl.gz").bytes();
    let queries = sandbox.run("generate --count 30k --max 999");
    assert!(sandbox.run("convert q.jsonl.gz").text() == queries.text());
    sandbox.run("solve q.jsonl.gz --max 999 -o a.ndjson.zst").bytes();
    assert!(sandbox.run("check q.jsonl.gz a.ndjson.zst --max 999").text().contains("30000 right"));

    sandbox.write("q.csv", "5,17\n1,2\n");
    assert_eq!(
        sandbox.run("solve q.csv --fields row,route,file --to jsonl").text(),
        "{\"row\":0,\"route\":\"5 4 8 16 17\",\"file\":\"q.csv\"}\n\
         {\"row\":1,\"route\":\"1 2\",\"file\":\"q.csv\"}\n"
    );
    let answers = "{\"steps\":4,\"route\":[5,10,9,18,17]}\n{\"route\":\"1 2\"}\n";
    let ran = sandbox.pipe(answers, "check q.csv - --fields steps,route");
    assert!(String::from_utf8_lossy(&ran.says(1, &[]).stdout).contains("1 right, 1 wrong"));
    let table = sandbox.run("precompute --sources 1 --max 1 --to jsonl -o -");
    assert!(table.text().starts_with("{\"n\":1,\"k\":0,\"steps\":1,\"ways\":1}\n"));
}

const LINES: &[&str] = &[
    r#"{"n":5,"k":17,"id":"a,b"}"#,
    r#"{"k":2,"n":1}"#,
    r#"{"n":"x","k":2,"other":[]}"#,
    r#"{"n":3}"#,
    r#"{"n":0,"k":0.0,"id":false}"#,
    r#"{"n":05,"k":1.,"id":"é"}"#,
    r#"{"n":5.,"k":17,"id":null}"#,
    r#"{"n":5e1,"k":17,"id":"\""}"#,
    "{\"n\":5,\"k\":17,\"id\":\"\t\"}",
    r#"{"k":2,"n":1}}"#,
    r#"{"n":"#,
    "",
];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_fast_path_agrees_wherever_the_input_is_cut(
        lines in prop::collection::vec(select(LINES), 1..20),
        piece_bytes in 1..80usize,
        settings: u8,
    ) {
        agree_on(lines.join("\n").as_bytes(), piece_bytes, settings);
    }
}
