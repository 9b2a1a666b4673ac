//! Tables as programs print them give the right queries, and never only some of them.

use crate::support::Sandbox;

const ANSWERS: &str = "row,n,k,steps,ways\n0,5,17,4,2\n1,1000,0,1000,1\n";

#[track_caller]
fn assert_read(content: &str, flags: &str, warning: Option<&str>) {
    let ran = Sandbox::new().pipe(content, &format!("solve --fields row,n,k,steps,ways {flags}"));
    assert_eq!(str::from_utf8(&ran.stdout).unwrap(), ANSWERS, "{content}{}", ran.stderr);
    match warning {
        Some(words) => drop(ran.says(0, &["warning", words])),
        None => assert_eq!(ran.stderr, "", "{content}"),
    }
}

#[test]
fn drawn_tables() {
    for content in [
        "| k | n |\n|--:|:--|\n| 17 | 5 |\n| 0 | 1000 |\n",
        "```\n| a | b |\n| - | - |\n| 5 | 17 |\n| 1000 | 0 |\n```\n",
        "| **k** | **n** |\n| --- | --- |\n| 17 | 5 |\n| 0 | 1000 |\n",
        "```csv\nn,k\n5,17\n1000,0\n```\n",
        "| 0 | 1 |\n|--:|--:|\n| 5 | 17 |\n| 1000 | 0 |\n",
        "| 5 | 17 |\n| 1000 | 0 |\n",
        "  n   | k\n------+----\n    5 | 17\n 1000 |  0\n(2 rows)\n\n",
        "+------+----+\n| n    | k  |\n+------+----+\n|    5 | 17 |\n| 1000 |  0 |\n+------+----+\n2 rows in set (0.00 sec)\n",
        "+------+----+\n|    5 | 17 |\n| 1000 |  0 |\n+------+----+\n",
        "┌────┬──────┐\n│ k  │  n   │\n├────┼──────┤\n│ 17 │ 5    │\n│ 0  │ 1000 │\n└────┴──────┘\n",
        "shape: (2, 2)\n┌──────┬─────┐\n│ a    ┆ b   │\n│ ---  ┆ --- │\n│ i64  ┆ i64 │\n╞══════╪═════╡\n│ 5    ┆ 17  │\n│ 1000 ┆ 0   │\n└──────┴─────┘\n",
        "n     k \n----  --\n5     17\n1000  0 \n",
    ] {
        assert_read(content, "", None);
    }
    let markdown = "| a | b | c |\n|---|---|---|\n| 7 | 5 | 17 |\n| 8 | 1000 | 0 |\n";
    assert_read(markdown, "--columns 2,3", None);
    assert_read("| 5 | 17 |\n| 1000 | 0 |\n", "--columns 2,3", Some("no ruler"));
    let ran = Sandbox::new().pipe(markdown, "solve --columns b,c --keep all --fields k");
    assert_eq!(ran.text(), "a,k\n7,17\n8,0\n");
    assert_read("n|k\n----+----\n5|17\n1000|0\n(3 rows)\n", "", Some("as 3, but it is 2"));
}

#[test]
fn row_names() {
    for content in [
        "\"k\" \"n\"\n\"1\" 17 5\n\"2\" 0 1000\n",
        "\"V1\",\"V2\"\n\"7\",5,17\n\"9\",1000,0\n",
        "\"id\" \"n\" \"k\"\n\"1\" 7 5 17\n\"2\" 8 1000 0\n",
        "n\tk\nfirst\t5\t17\nsecond\t1000\t0\n",
        "      n   k\n0     5  17\n1  1000   0\n\n[2 rows x 2 columns]\n",
        "      0   1\n0     5  17\n1  1000   0\n",
        "       a   b\nid          \n0      5  17\n1   1000   0\n",
        "\"\",\"V1\",\"V2\"\n\"1\",5,17\n\"2\",1000,0\n",
        "      a   b\nx     5  17\ny  1000   0\n",
        "     [,1] [,2]\n[1,]    5   17\n[2,] 1000    0\n",
        "# A tibble: 2 × 2\n      n     k\n  <dbl> <dbl>\n1     5    17\n2  1000     0\n",
        "       n     k\n   <num> <num>\n1:     5    17\n2:  1000     0\n",
    ] {
        assert_read(content, "", None);
    }
    assert_read("n k\n1 5 17\n2 1000 0\n", "", Some("one name short"));
    assert_read("a,b\n7,5,17\n9,1000,0\n", "--columns 2,3 --header yes", None);
    assert_read("id,n,k\n7,5,17,9\n8,1000,0,9\n", "--columns 2,3", None);
    for content in ["id,n,k\n1,5,17,9\n2,1,2,9\n", "n,k\n5,1,000\n", "n,k\n$1,000,17\n"] {
        Sandbox::new().pipe(content, "solve").says(1, &["line 2", "--columns"]);
    }
}

#[test]
fn python_values() {
    for content in [
        "(5, 17)\n(1000, 0)\n",
        "[(5, 17), (1000, 0)]\n",
        "[('k', 'n'),\n (17, 5),\n (0, 1000)]\n",
        "[\n  [5, 17],\n  [1000, 0]\n]\n",
        "[[   5   17]\n [1000    0]]\n",
        "[[   5.   17.]\n [1000.    0.]]\n",
        "array([[   5,   17],\n       [1000,    0]], dtype=int32)\n",
        "[(np.int64(5), np.int64(17)), (np.int64(1000), np.int64(0))]",
    ] {
        assert_read(content, "", None);
    }
    Sandbox::new().pipe("(5, 17)\n(1000, 1", "solve").says(1, &["line 2"]);
    let ran = Sandbox::new().pipe("[(5, x), (5, 17)]", "solve --columns 1,2 --rejects bad.csv");
    assert_eq!(ran.text(), "row,n,k,steps,ways\n1,5,17,4,2\n");
}

#[test]
fn decorated_numbers_and_spare_separators() {
    for content in [
        "=\"5\",=\"17\"\n=\"1000\",=\"0\"\n",
        "\"=\"\"5\"\"\",\"=\"\"17\"\"\"\n'1000,'0\n",
        "'k','n'\n'17','5'\n'0','1000'\n",
        "'5','17'\n1000,0\n",
        "５，１７\n１０００，０\n",
        "5;17\n1 000;0\n",
        "\"k;n\"\n\"17;5\"\n\"0;1000\"\n",
        "\"5,17\"\n\"\"\"1,000\"\",0\"\n",
        "5,17,\n1000,0,\n",
        "a;b\n5;17;;\n1000;0;;\n",
        "n,k,note\n5,17,x,\n1000,0,,\n",
        "n,k\n5,17\n1000,0,\n",
        "n,k,\n5,17\n1000,0\n",
    ] {
        assert_read(content, "", None);
    }
    for content in ["€5,€17\n1,2\n", "<5>,<17>\n1,2\n", "n=5,k=17\n"] {
        Sandbox::new().pipe(content, "solve").says(1, &["line 1", "not a number"]);
    }
    Sandbox::new().pipe("n,k,note\n1,2,x\n5,1,000,\n", "solve").says(1, &["line 3", "4 cells"]);
}

#[test]
fn a_truncated_print_ends_the_run() {
    for content in [
        "     n   k\n0    5  17\n..  ..  ..\n99   1   2\n",
        "[[5 17]\n ...\n [1 2]]\n",
        "array([[5, 17],\n       ...,\n       [1, 2]], shape=(2000, 2))\n",
        "[(5, 17), ...]\n",
        "│ n ┆ k  │\n│ 5 ┆ 17 │\n│ … ┆ …  │\n│ 1 ┆ 2  │\n",
        "     n  k\n  1: 5 17\n ---     \n200: 1  2\n",
        "  n  k\n1 5 17\n# ℹ 90 more rows\n",
        "  n  k\n1 5 17\n [ reached 'max' / getOption(\"max.print\") -- omitted 9 rows ]\n",
        "+---+---+\n|  n|  k|\n+---+---+\n|  5| 17|\n+---+---+\nonly showing top 1 row\n",
    ] {
        Sandbox::new().pipe(content, "solve --rejects bad.csv").says(1, &["truncated print"]);
    }
}
