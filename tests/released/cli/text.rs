//! Headers and numbers in text, and the lines that are passed over.

use super::ANSWERS;
use super::sandbox::{assert_read, pipe};

#[test]
fn n_and_k_have_known_names() {
    let sources = ["n", "Source", "SRC", "start", "from"].into_iter().cycle();
    for (k, n) in ["K", "target", "dst", "Destination", "END", "goal", "to"].iter().zip(sources) {
        assert_read("q.csv", format!("{k},id,{n}\n17,1,5\n0,2,100\n"), "");
    }
}

#[test]
fn lines_round_the_data_are_passed_over() {
    for content in [
        "seeker,hider\n5,17\n100,0\n",
        "# k,n\n17,5\n0,100\n",
        "# k n\n17 5\n0 100\n",
        "2\n5 17\n100 0\n",
        "Round three\n\n# made today\nk,n\n17,5\n \n# a note\n0,100\n\n",
        "n,k\n5,17\nn,k\n100,0\n",
        "n,k\n5,17\n100,0\n,\n",
        "id,n,k\n#1042,5,17\n#1043,100,0\n",
    ] {
        pipe(content, "solve").prints(ANSWERS).is_silent();
    }
    for content in ["", "\n", "n,k", "id,k,n\n", "0\n"] {
        pipe(content, "solve").prints("n,k,steps,ways\n");
    }
}

#[test]
fn doubtful_lines_get_a_warning() {
    for content in [
        "n,k\n5,17\n,\n100,0\n",
        "1,2,x\nn,k\n5,17\n100,0\n",
        "id,n,k\na,5,17\nTotal,100,0\n",
        "id,n,k\na,5,17\nSum,100,0\n",
        "n|k\n---+---\n5|17\n100|0\n(3 rows)\n",
        "n k\n1 5 17\n2 100 0\n",
    ] {
        pipe(content, "solve").prints(ANSWERS).warns();
        pipe(content, "solve --quiet").prints(ANSWERS).is_silent();
    }
    pipe("0,1\n", "solve --omit-header").prints("0,1,1,1\n").warns();
}

#[test]
fn empty_rows_have_a_number_and_blank_lines_have_none() {
    pipe("n,k\n1,5\n\n# a note\n2,6\n,\n3,7\n", "solve --fields row,k")
        .prints("row,k\n0,5\n1,6\n3,7\n");
}

#[test]
fn numbers_are_read_exactly_in_every_spelling() {
    let five = ["+5", "005", "5.0", "5,0", "5.000000000000000000e+00", "=\"5\"", "'5", "'5'"];
    for (cells, value) in [
        (&five[..], "5"),
        (&["np.int64(5)", "５", "٥", "۵", "५"], "5"),
        (&["1e+05", "100_000", "100'000", "100 000"], "100000"),
        (&["1.000.000"], "1000000"),
        (&["9007199254740993.0", "9.007199254740993e15"], "9007199254740993"),
    ] {
        for cell in cells {
            pipe(format!("n;k\n{cell};0\n"), "convert --max 1e18")
                .prints(&format!("n,k\n{value},0\n"));
        }
    }
    pipe("n,k\n\"1,000\",0\n", "convert").prints("n,k\n1000,0\n");
    pipe("1.000;2,000\n", "convert --decimal .").prints("n,k\n1,2000\n");
    pipe("1.000;2,000\n", "convert --decimal ,").prints("n,k\n1000,2\n");
}

#[test]
fn flags_settle_what_is_ambiguous() {
    for (content, flag, value) in [
        ("5.000,17\n100,0\n", "--decimal", "."),
        ("5,000\t17\n100\t0\n", "--decimal", ","),
        ("9,17,5\n9,0,100\n", "--columns", "3,2"),
        ("Seeker,id,Hider\n5,1,17\n100,2,0\n", "--columns", "seeker,HIDER"),
        ("id,n\n17,5\n0,100\n", "--columns", "n,1"),
        ("n,start,k\n1,5,17\n2,100,0\n", "--columns", "start,k"),
        ("id,n,k\n7,5,17,9\n8,100,0,9\n", "--columns", "2,3"),
    ] {
        pipe(content, "solve").exits(1).names(flag);
        assert_read("q.csv", content, &format!("{flag} {value}"));
    }
    for header in ["0,1", "1st,2nd"] {
        assert_read("q.csv", format!("{header}\n5,17\n100,0\n"), "--header yes");
    }
}

#[test]
fn bad_rows_are_named_by_their_line() {
    for (content, line) in [
        ("5,1x\n5,17\n", 1),
        ("NA,NA\n5,17\n", 1),
        ("€5,€17\n5,17\n", 1),
        ("#N/A,17\n5,17\n", 1),
        ("oops\n5,17\n", 1),
        ("a,b\nTBD,TBD\n5,17\n", 2),
        ("n,k\n#N/A,#N/A\n1,2\n", 2),
        ("id,n,k\n#1042,,\n", 2),
        ("id,n,k,note\n#71,5,17,a\n#72,5,18,slow, twice\n", 3),
        ("n,k\n5,17\n5,\n", 3),
        ("n,k\n5,17\n5.5,17\n", 3),
        ("n,k\n5,17\n-3,17\n", 3),
        ("n,k\n5,17\n5,100001\n", 3),
        ("n,k\n5,18446744073709551633\n", 2),
    ] {
        pipe(content, "solve").exits(1).names(&format!("line {line}"));
    }
}

#[test]
fn a_message_has_the_file_the_column_and_the_value_without_control_characters() {
    let ran = pipe("n,k\n5,17\n5,abc\x1b[2J\n", "solve");
    ran.exits(1).names("stdin").names("column 2").names("abc");
    assert!(!ran.stderr.contains('\x1b'));
}
