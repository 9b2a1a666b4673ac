//! Text as people save it gives the right queries, or a message that names the cause.

use crate::support::{ANSWERS, QUERIES, Sandbox};

/// The five standard queries as `top`, then one `row` for each, with N and K filled in.
fn saved_as(top: &str, row: &str) -> String {
    let rows =
        QUERIES.map(|[n, k]| row.replace("{N}", &n.to_string()).replace("{K}", &k.to_string()));
    top.to_owned() + &rows.concat()
}

#[track_caller]
fn assert_accepted(content: &[u8], flags: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", content);
    for ran in [
        sandbox.run(&format!("solve q.csv {flags}")),
        sandbox.pipe(content, &format!("solve {flags}")),
    ] {
        let shown = content.escape_ascii();
        assert_eq!(
            (str::from_utf8(&ran.stdout).unwrap(), ran.stderr.as_str()),
            (ANSWERS, ""),
            "{shown}"
        );
    }
}

#[test]
fn ordinary_files_need_no_flag() {
    for (top, row) in [
        ("", "{N} {K}\r"),
        ("\u{feff}", "{N},{K}\r\n"),
        ("", "   {N}  \t {K}  \n"),
        ("", "{N},\t{K}\n"),
        ("5 \n", "{N} {K}\n"),
        ("K|N\n", "{K} | {N}\n"),
        ("Dst\tnote\tSRC\n", "{K}\ta,b;c\t{N}\n"),
        ("sep=;\r\nN;K\r\n", "{N},0;{K},0\r\n\r\n"),
        (",n,k\n", "7,{N}.0,{K}.0\n"),
        ("\"\",\"from\",\"to\"\n", "\"1\",\"{N}\", \"{K}\" \n"),
        ("\"k\" \"id\" \"n\"\n", "{K} \"a b\" {N}\n"),
        ("note,K,N\n", "\"see\n7,8 \"\"x\"\"\",{K},{N}\n"),
        ("size,n,k\n", "5\" disk,{N},{K}\n"),
        ("id,n,k\n", "#1042,{N},{K}\n"),
        ("#id,n,k\n", "#1042,{N},{K}\n"),
        ("#,k,n\n", "#1,{K},{N}\n"),
        ("id,k,n\n", "#1,{K},{N}\n# it is 5\" wide,\"so\n\n"),
        ("# k n\n", "{K}.000000000000000000e+00 +00{N}\n"),
        ("# k n\n", "{K},{N}\n"),
        ("# made today\n# k,n\n# by hand\n", "{K},{N}\n"),
        ("Round 3 queries,\n,\n Source , Target \n\n", "{N},{K}\n\n"),
        ("Report,2024\nfrom here to there\nk,n\n", "{K},{N}\n"),
        ("2024\nTable of n and k values\nk n\n", "{K} {N}\n"),
        ("Week 3\nSubin,sister\n", "{N},{K}\n"),
        ("", "Title\u{a0}\nsep=,\nk,n\n{K},{N}\n\u{1a}\u{feff}"),
        ("n,k\n", "{N},{K}\n\"N\", K\n"),
        ("Created: Jan 5, 2024, 10\nk,n\n", "{K},{N}\n"),
        ("Title, today\n# k,n\n", "{K},{N}\n"),
        ("My \"big title\nk,n\n", "{K},{N}\n"),
        ("Title,\na,b\n", "{N},{K}\n#note,,\n"),
        ("# Queries\n", "{N} {K}\n"),
        ("note,x,n,k\n", "# 7,\"two\nlines,x\",{N},{K}\n"),
        ("note x n k\n", "#7 \"two\nlines\" {N} {K}\n"),
        (&"# so many comments\n".repeat(20_000), "{N},{K}\n"),
        ("n,k,\n", "{N}\u{a0},{K},\n"),
    ] {
        assert_accepted(saved_as(top, row).as_bytes(), "");
    }
    let clean = saved_as("n,k\n", "{N},{K}\n");
    assert_accepted(clean.trim_end().as_bytes(), "");
    assert_accepted((clean.trim_end().to_owned() + "\x1a").as_bytes(), "");
    assert_accepted(
        clean.replace("100000", "\"100,000\"").replace(",1000\n", ",1_000\n").as_bytes(),
        "",
    );
    assert_accepted(&[b"\xbc\xf6\xba\xf3,\xb5\xbf\xbb\xfd", &clean.as_bytes()[3..]].concat(), "");
    let any_bytes = saved_as("x,n,k\n", "?,{N},{K}\n").into_bytes();
    assert_accepted(
        &any_bytes.split(|&byte| byte == b'?').collect::<Vec<_>>().join(&b"\0\xff\x01"[..]),
        "",
    );
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let text = saved_as("\u{feff}K\tN\r\n", "{K}\t{N}\r\n");
        assert_accepted(&text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>(), "");
    }
}

#[test]
fn flags_settle_what_detection_will_not_guess() {
    for (top, row, flags) in [
        ("", "9,{K},{N}\n", "--columns 3,2"),
        ("", "#9,{K},{N}\n", "--columns 3,2"),
        ("a b c\n", "x {K} {N}\n", "--columns 3,2"),
        ("Seeker,id,Hider\n", "{N},1,{K}\n", "--columns seeker,HIDER"),
        ("n,k\n", "{K},{N}\n", "--columns k,1"),
        ("", "{N}.000;{K}.000\n", "--decimal ."),
        ("", "{N},000;{K},000\n", "--decimal ,"),
        ("0,1\n", "{N},{K}\n", "--header yes"),
        ("1st,2nd\n", "{N},{K}\n", "--header yes"),
        ("# x,y\n", "{N},{K}\n", "--header yes"),
        ("# n,k\n", "{K},{N}\n", "--header yes --columns 2,1"),
        ("", "#1 {N} {K}\n", "--columns 2,3"),
        ("tags,a,b\n", "1;2;3;x,{N},{K}\n", "--columns 2,3"),
        ("note,k,n\n", "\"a\\\",1,2\n\\\\\",{K},{N}\n", "--escape \\"),
        ("note,k,n\n", "\"a\"\"\",{K},{N}\n", "--escape \""),
        ("k:n\n", "{K}:{N}\n", "--delimiter :"),
    ] {
        assert_accepted(saved_as(top, row).as_bytes(), flags);
    }
}

#[test]
fn bad_and_ambiguous_files_name_their_cause() {
    for (content, words) in [
        ("n,k\r\n\r\n5,17\r\n5.5,17\r\n", &["line 4", "5.5", "whole"][..]),
        ("n,k\r5,17\r-3,17\r", &["line 3", "-3", "negative"]),
        ("n,k\n5,100001\n", &["line 2", "100001", "--max"]),
        ("n,k\n5,18446744073709551633\n", &["line 2", "18446744073709551633"]),
        ("n,k\n5,17\n5,\n", &["line 3", "empty"]),
        ("n,k\n5,17\n5,1,000\n", &["line 3", "3 cells"]),
        ("x,n,k\n\"a\nb\r\nc\",5,17\n1,2\n", &["line 5", "2 cells"]),
        ("5,1x\n5,17\n", &["line 1", "1x"]),
        ("5,1x\n", &["line 1", "1x"]),
        ("NA,NA\n5,17\n", &["line 1", "NA"]),
        ("a,b\nNA,NA\n5,17\n", &["line 2", "NA"]),
        ("k,n\nfoo,bar\n5,17\n", &["line 2", "bar"]),
        ("k n\nfoo bar\n5 17\n", &["line 2", "bar"]),
        ("#N/A,17\n5,17\n", &["line 1", "#N/A"]),
        ("oops\n5,17\n", &["line 1", "oops"]),
        ("n;k\n5;1.000\n", &["1.000", "--decimal"]),
        ("n\tk\n5\t1,000\n", &["1,000", "--decimal"]),
        ("1,5,17\n2,1,2\n", &["--columns"]),
        ("#1,5,17\n#2,1,2\n", &["--columns"]),
        ("a 5 17\nb 1 2\n", &["--columns"]),
        ("id,n\n1,5\n", &["--columns"]),
        ("n,start,k\n1,5,17\n", &["--columns"]),
        ("3\n5 17\n1 2\n", &["as 3", "is 2"]),
        ("1\n5 17\n1 2\n", &["as 1", "is 2"]),
        ("5\n17\n", &["line 2", "one cell"]),
        ("n,k\n5,17\n\"5,17\n1,2\n", &["line 3", "quote"]),
        ("n,k\n\"1\"2,17\n", &["line 2", "closing quote"]),
        ("x,n,k\n\"a \\\"b\\\" c\",5,17\n", &["line 2", "--escape"]),
        ("id,n,k\n#A12,,\n", &["line 2", "empty"]),
        ("id,n,k\n1,5,17\n#A12,tbd,tbd\n", &["line 3", "tbd"]),
        ("n,k\n5,17\n#a,\"b\n1,2\n#c\"\n", &["line 3"]),
        ("n,k\n5,17\nk,n\n17,5\n", &["line 3", "different header"]),
        ("a,b\n5,17\nb,a\n17,5\n", &["line 3", "different header"]),
        ("# n k\n5 17\n# k n\n17 5\n", &["line 3", "different header"]),
        ("n,k\n5,17\nk,id\n3,4\n", &["line 3", "different header"]),
        ("a,b\nTBD,TBD\n5,17\n", &["line 2", "TBD"]),
        ("id,n\nfoo,bar\n5,17\n", &["--columns"]),
        ("n,k\n#N/A,#N/A\n1,2\n", &["line 2", "#N/A"]),
        ("n,k\n#VALUE!,#REF!\n1,2\n", &["line 2", "#VALUE!"]),
        ("id,n,k,note\n#71,5,17,a\n#72,5,18,b, c\n", &["line 3", "5 cells"]),
        ("id,n,k\n#1042,,\n", &["line 2", "empty"]),
        ("# source and target\n1 5 17\n", &["--columns"]),
        ("# source -> target\n1 5 17\n", &["--columns"]),
        ("Source and target\nid,a,b\n1,5,17\n", &["--columns"]),
        ("5,1x\nn,k\n1,2\n", &["line 1", "above the header"]),
        ("a,5,17\nb,1,2\nn,k\n1,2\n", &["--columns"]),
        (&"title\n".repeat(150), &["100 titles"]),
        ("no queries here\n", &["line 1", "two numbers"]),
        ("PK\x03\x04 a workbook", &["xlsx"]),
    ] {
        Sandbox::new()
            .write("q.csv", content)
            .run("solve q.csv")
            .says(1, words)
            .says(1, &["q.csv"]);
    }
    Sandbox::new().pipe("n,k\n5,17\n", "solve --header no").says(1, &["line 1", "`n`"]);
    Sandbox::new().pipe("n,k\n5,17\n", "solve --columns n,goal").says(1, &["`goal`", "n,k"]);
}

#[test]
fn flags_do_not_turn_a_bad_row_into_the_header() {
    for (content, flags) in [
        ("id,n,k\nA1,,\nA2,TBD,TBD\nA3,5,17\n", "--columns 2,3"),
        ("id,a,b\nA1,,\nA2,TBD,TBD\nA3,5,17\n", "--columns 2,3"),
        ("n,k\n5,1x\n6,2y\n5,17\n", "--header yes --columns 1,2"),
        ("1st,2nd\n5,\nx,y\n5,17\n", "--header yes"),
    ] {
        let ran = Sandbox::new().pipe(content, &format!("solve --rejects bad.csv {flags}"));
        assert_eq!(ran.says(0, &["2 rejected"]).text(), "row,n,k,steps,ways\n2,5,17,4,2\n");
    }
}

#[test]
fn files_without_rows_have_no_answers() {
    for content in [
        "",
        "\u{feff}",
        "\n\r\n,\n",
        "n,k",
        "id,k,n\n",
        "a;b\n",
        "# nothing, 5 times\n",
        "0\n",
        "\x1a",
    ] {
        assert_eq!(Sandbox::new().pipe(content, "solve").text(), "n,k,steps,ways\n", "{content:?}");
    }
}

#[test]
fn kept_cells_come_through_whatever_they_start_with() {
    let rows = ["#A12,,", "# 7,,", "\"two\nlines\",,", "\u{feff}a,,", "\u{1a}b,,", "\u{1a},,"];
    let table = format!("id,n,k\n{}\n", rows.join("\n"));
    let ran = Sandbox::new().pipe(&table, "solve --append --fields row");
    let numbered: String = rows.iter().zip(0..).map(|(row, at)| format!("{row},{at}\n")).collect();
    assert_eq!(ran.text(), format!("id,n,k,row\n{numbered}"));

    let joined = "\u{feff}a,5,17\n\u{feff}\"b\",5,17\n";
    let ran = Sandbox::new().pipe(joined, "convert --columns 2,3 --keep 1 --omit-header");
    assert_eq!(ran.text(), "a,5,17\nb,5,17\n");
}

#[test]
fn a_line_as_wide_as_the_table_is_never_passed_over_in_silence() {
    for (content, line) in [
        ("n,k\n# slow, but fine\n5,17\n#a,b\n", "line 2: `# slow, but fine` (and 1 more"),
        ("id,n,k\na,5,17\n#A 12,,\n", "line 3: `#A 12,,`"),
        ("later,,\nid,n,k\na,5,17\nlater,,\n", "line 4: `later,,`"),
        ("id,n,k\na,5,17\n1 row,,\n", "line 3: `1 row,,`"),
    ] {
        let ran = Sandbox::new().pipe(content, "solve --to judge");
        assert_eq!(ran.says(0, &["warning", line]).text(), "4\n2\n");
    }
}

#[test]
fn an_escape_stands_for_a_quote_or_itself() {
    let saved = r#"id,n,k
"a \"b\", \\",5,17
"C:\temp, ""x""",5,17
d\e,5,17
"#;
    let kept = r#""a ""b"", \",4
"C:\temp, ""x""",4
d\e,4
"#;
    let ran =
        Sandbox::new().pipe(saved, r"solve --escape \ --keep id --fields steps --omit-header");
    assert_eq!(ran.text(), kept);
}

#[test]
fn text_in_a_named_encoding_is_written_as_utf8() {
    let sandbox = Sandbox::new();
    for (label, cell, text) in [
        ("windows-1252", &b"\xe9\x80"[..], "é€"),
        ("EUC-KR", b"\xbc\xf6\xba\xf3", "수빈"),
        // The second byte of this is a bar in ASCII.
        ("shift_jis", b"\x83\x7c", "ポ"),
    ] {
        let saved = [cell, b",n,k\n", cell, b",5,17\n"].concat();
        let ran = sandbox.pipe(&saved, &format!("convert --keep {text} --encoding {label}"));
        assert_eq!(ran.text(), format!("{text},n,k\n{text},5,17\n"));
    }
    let marked = sandbox.pipe("\u{feff}é,n,k\n", "convert --keep all --encoding latin1");
    assert_eq!(marked.text(), "é,n,k\n");
    for one_character in [[b'5', 0], [0, b'5']] {
        assert_eq!(sandbox.pipe(one_character, "convert --source 1").text(), "n,k\n1,5\n");
    }
    sandbox.run("solve --encoding klingon").says(2, &["--encoding", "windows-1252"]);
    sandbox.run("solve --from bin32 --encoding latin1").says(2, &["--encoding", "is bin32"]);
    sandbox
        .run("precompute --sources 1 -o t.hst --escape ^")
        .says(2, &["--escape", "none is read"]);
}

#[test]
fn a_count_from_0_is_not_taken_for_pandas() {
    for (content, is_doubtful) in
        [("0\n1\n2\n", false), ("0\n5\n10\n", false), ("0\n5\n17\n", true)]
    {
        let ran = Sandbox::new().write("q.csv", content).run("solve q.csv --source 0");
        assert_eq!(ran.says(0, &[]).stderr.contains("pandas"), is_doubtful, "{content}");
    }
}

#[test]
fn a_first_row_of_0_1_is_answered_with_a_warning() {
    let ran = Sandbox::new().pipe("0,1\n5,17\n", "solve --omit-header");
    assert_eq!(ran.says(0, &["warning", "--header"]).text(), "0,1,1,1\n5,17,4,2\n");
    Sandbox::new().pipe("0,1,2\n0,5,17\n", "solve --columns 2,3").says(0, &["--header"]);
    assert_eq!(Sandbox::new().pipe("0,1\n5,17\n", "solve --header no").stderr, "");
}
