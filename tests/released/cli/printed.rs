//! Tables as programs print them.

use super::sandbox::assert_read;

#[test]
fn drawn_tables_are_read() {
    for content in [
        "| k | n |\n|--:|:--|\n| 17 | 5 |\n| 0 | 100 |\n",
        "```\n| a | b |\n| - | - |\n| 5 | 17 |\n| 100 | 0 |\n```\n",
        "| 5 | 17 |\n| 100 | 0 |\n",
        "  n  | k\n-----+----\n   5 | 17\n 100 |  0\n(2 rows)\n\n",
        "+-----+----+\n| n   | k  |\n+-----+----+\n|   5 | 17 |\n| 100 |  0 |\n+-----+----+\n\
         2 rows in set (0.00 sec)\n",
        "┌────┬─────┐\n│ k  │  n  │\n├────┼─────┤\n│ 17 │ 5   │\n│ 0  │ 100 │\n└────┴─────┘\n",
        "┌───────┬───────┐\n│   n   │   k   │\n│ int32 │ int32 │\n├───────┼───────┤\n\
         │     5 │    17 │\n│   100 │     0 │\n└───────┴───────┘\n",
        "shape: (2, 2)\n┌─────┬─────┐\n│ a   ┆ b   │\n│ --- ┆ --- │\n│ i64 ┆ i64 │\n╞═════╪═════╡\n\
         │ 5   ┆ 17  │\n│ 100 ┆ 0   │\n└─────┴─────┘\n",
        "n    k \n---  --\n5    17\n100  0 \n",
    ] {
        assert_read("q.txt", content, "");
    }
}

#[test]
fn row_names_are_no_queries() {
    for content in [
        "\"k\" \"n\"\n\"1\" 17 5\n\"2\" 0 100\n",
        "\"\",\"V1\",\"V2\"\n\"1\",5,17\n\"2\",100,0\n",
        ",n,k\n0,5,17\n1,100,0\n",
        "n\tk\nfirst\t5\t17\nsecond\t100\t0\n",
        "     n   k\n0    5  17\n1  100   0\n\n[2 rows x 2 columns]\n",
        "     [,1] [,2]\n[1,]    5   17\n[2,]  100    0\n",
        "# A tibble: 2 × 2\n      n     k\n  <dbl> <dbl>\n1     5    17\n2   100     0\n",
    ] {
        assert_read("q.txt", content, "");
    }
}

#[test]
fn column_numbers_count_row_names_and_bars_without_a_ruler() {
    for content in [
        "\"a\" \"b\"\n\"1\" 5 17\n\"2\" 100 0\n",
        "| 5 | 17 |\n| 100 | 0 |\n",
        "| a | b | c |\n|---|---|---|\n| 7 | 5 | 17 |\n| 8 | 100 | 0 |\n",
    ] {
        assert_read("q.txt", content, "--columns 2,3");
    }
}

#[test]
fn python_values_are_read() {
    for content in [
        "(5, 17)\n(100, 0)\n",
        "[5, 17]\n[100, 0]\n",
        "[(5, 17), (100, 0)]\n",
        "[('k', 'n'),\n (17, 5),\n (0, 100)]\n",
        "[\n  [5, 17],\n  [100, 0]\n]\n",
        "[[  5.  17.]\n [100.   0.]]\n",
        "array([[  5,  17],\n       [100,   0]], dtype=int32)\n",
        "[(np.int64(5), np.int64(17)), (np.int64(100), np.int64(0))]",
    ] {
        assert_read("q.txt", content, "");
    }
}
