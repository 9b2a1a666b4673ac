//! How text is split into cells, and how cells are written.

use super::sandbox::{Sandbox, assert_read, pipe};

#[test]
fn separators_are_detected() {
    for content in [
        "5\t17\n100\t0\n",
        "5;17\n100;0\n",
        "5|17\n100|0\n",
        "  5   17 \n100 0\n",
        "5，17\n100，0\n",
        "sep=;\nk;n\n17;5\n0;100\n",
        "n , k\n 5 ,\t17\n100,  0 \n",
        "5,17,\n100,0,\n",
        "n,k\n5,17\n100,0,\n",
        "n,k,\n5,17\n100,0\n",
        // Tab, semicolon, bar, comma and space are preferred in that order.
        "a;b|c,d e\tn\tk\nf;g|h,i j\t5\t17\n;|, x\t100\t0\n",
        "a|b,c d;n;k\ne|f,g h;5;17\n|, x;100;0\n",
        "a,b c|n|k\nd,e f|5|17\n, x|100|0\n",
        "a b,n,k\nc d,5,17\nx,100,0\n",
    ] {
        assert_read("q.csv", content, "");
    }
    assert_read("q.csv", "k:n\n17:5\n0:100\n", "--delimiter :");
    assert_read("q.csv", "5\t17\n100\t0\n", "--delimiter tab");
}

#[test]
fn lines_end_in_any_way() {
    for content in [
        "n,k\r\n5,17\r\n100,0\r\n",
        "n,k\r5,17\r100,0\r",
        "n,k\r\n5,17\n100,0",
        "n,k\n5,17\n100,0\n\x1a",
        "n,k\n5,17\n100,0\x1a",
    ] {
        assert_read("q.csv", content, "");
    }
}

#[test]
fn cells_and_whole_lines_may_be_quoted() {
    for content in [
        "\"n\",\"k\"\n\"5\",\"17\"\n\"100\",\"0\"",
        "n,k\n\"5\", \"17\" \n \"100\" ,0\n",
        "note,k,n\n\"see\n7,8,9\r\n\"\"x\"\"\",17,5\n\"\",0,100\n",
        "size,n,k\n5\" disk,5,17\na\"b\"c,100,0\n",
        "path,n,k\n\"C:\\\",5,17\n\\,100,0\n",
        "\"k\" \"id\" \"n\"\n17 \"a b\" 5\n0 \"c\" 100\n",
        "\"k;n\"\n\"17;5\"\n\"0;100\"\n",
        "\"5,17\"\n\"\"\"100\"\",0\"\n",
    ] {
        assert_read("q.csv", content, "");
    }
}

#[test]
fn broken_rows_are_named_by_their_line() {
    for (content, line) in [
        ("n,k\n5,17\n\"5,17\n1,2\n", 3),
        ("n,k\n\"1\"2,17\n", 2),
        ("id,n,k\na,5,17\n\"b\"c,5,17\n", 3),
        ("n,k\n5,17\n5,1,000\n", 3),
        ("n,k\r\n\r\n5,17\r\n5\r\n", 4),
        ("n,k\r5,17\r5\r", 3),
        ("x,n,k\n\"a\nb\r\nc\",5,17\n1,2\n", 5),
        ("id n k\na 5 17\nb c 5 17\n", 3),
    ] {
        pipe(content, "solve").exits(1).names(&format!("line {line}"));
    }
}

#[test]
fn output_is_quoted_only_where_its_format_needs_it() {
    let table = "id;n;k\r\n\"plain\";5;17\r\na,b;5;17\r\n\"c\"\"d\";5;17\r\n\"e\r\nf\";5;17\r\n\
                 g\th;5;17\r\n i ;5;17\r\n;5;17\r\n";
    pipe(table, "solve --keep id --fields steps")
        .prints("id,steps\nplain,4\n\"a,b\",4\n\"c\"\"d\",4\n\"e\r\nf\",4\ng\th,4\n i ,4\n,4\n");
    pipe(table, "solve --keep id --fields steps --to tsv").prints(
        "id\tsteps\nplain\t4\na,b\t4\n\"c\"\"d\"\t4\n\"e\r\nf\"\t4\n\"g\th\"\t4\n i \t4\n\t4\n",
    );
}

#[test]
fn quoted_line_breaks_survive_a_long_file() {
    let sandbox = Sandbox::new();
    let note = |row: usize| format!("\"{}\n1,2,3\n\"\"{row}\"\"\"", "x".repeat(row % 90));
    let rows = |end: &str| (0..8_000).map(|row| note(row) + end).collect::<String>();
    let table = format!("note,n,k\n{}", rows(",5,17\n"));
    let expected = format!("note,n,k,steps,ways\n{}", rows(",5,17,4,2\n"));
    sandbox.write("q.csv", &table);
    for input in ["q.csv --threads 1", "q.csv --threads 3", "q.csv --no-mmap", "-"] {
        let ran = sandbox.pipe(&table, &format!("solve --append {input}"));
        assert!(ran.text() == expected, "{input}");
    }
}

#[test]
fn a_row_may_have_nearly_1_mib() {
    let note = "x".repeat(1_000_000);
    assert_read("q.csv", format!("note,n,k\na,5,17\n\"{note}\",100,0\n"), "");
}

#[test]
fn unicode_is_read_with_and_without_a_bom() {
    for bom in ["", "\u{feff}"] {
        let plain = format!("{bom}5,17\n100,0\n");
        let table = format!("{bom}id\tK\tN\r\né숨😀\t17\t5\r\n");
        assert_read("q.csv", &plain, "");
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let utf16 = |text: &str| text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>();
            assert_read("q.csv", utf16(&plain), "");
            pipe(utf16(&table), "solve --append").prints("id,K,N,steps,ways\né숨😀,17,5,4,2\n");
        }
    }
}

#[test]
fn other_cells_may_hold_any_bytes() {
    assert_read("q.csv", b"\xbc\xf6\xba\xf3,\xb5\xbf\xbb\xfd\n5,17\n100,0\n", "");
    assert_read("q.csv", b"x,n,k\n\0\xff\x01,5,17\n\xe9,100,0\n", "");
    let ran = pipe(b"x,n,k\ncaf\xe9,5,17\n", "solve --append");
    assert_eq!(ran.exits(0).stdout, b"x,n,k,steps,ways\ncaf\xe9,5,17,4,2\n");
}
