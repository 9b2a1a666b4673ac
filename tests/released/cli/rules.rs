//! The flags that choose the rule.

use super::sandbox::{Sandbox, pipe, run};

#[test]
fn the_well_known_problems_have_their_answers() {
    for (arguments, steps) in [
        ("5 17", 4),
        ("5 17 --moves +1,-1,x2:0", 2),
        ("10 1 --moves -1,/2,/3 --max 1e6", 3),
        ("1 10 --moves +2,-1 --min 1 --max 10", 6),
        (
            "1234 3412 --moves '2x%10000,(x-1)%10000,x%1000*10+x//1000,x%10*1000+x//10' --max 9999",
            2,
        ),
        ("7 392 --moves 'x*x,2x,x-x,x/x' --max 1e9", 3),
        ("100 40021 --moves 2x,10x+1 --min 1 --max 1e9", 4),
        ("1111 997651 --moves +1,x2 --max 1e6", 850),
        ("0 18 --moves +3,+5 --max 1e18", 4),
        ("0 7 --moves +2,+3 --max 7 --avoid 3-4", 3),
        ("3 9 --max 1e18", 3),
        (
            "1 611 --moves '*2,x%10*10**(digits(x)-1)+x//10 if x>=10 and x%10!=0' --min 1 --max 999999",
            12,
        ),
        ("0 11 --moves +1:8,-1:8,x2:1,x3:2,x5:4 --max 2e18", 20),
        ("4 6 --moves -1,x2 --max 2e4", 2),
        ("0 8 --moves +1:1,-1:1,x2:10 --max 2e7", 8),
        ("120 51840 --moves x2,x3 --max 5e8", 7),
        ("59 0 --moves -1,/3 --max 1e18", 8),
        ("1e18 1 --moves x/2,2x/3,4x/5 --min 1 --max 1e18", 72),
        ("1001 1100611139403776 --moves x2,x4,x8,/2,/4,/8 --max 1e18", 14),
        ("0 31 --moves +1:5,-1:3,x6:10 --max 2e9", 33),
        ("7 1 --moves +1,-1,/2 --max 2147483648", 4),
        ("3 10 --moves -1,x2 --max 2e9", 3),
        ("123 0 --moves -1,/2 --max 1e6", 12),
        ("10 0 --moves -1,/2,/3 --max 2e9", 4),
        ("54 2 --moves +1,-1,/5,/11 --max 20000", 4),
    ] {
        run(&format!("query {arguments} --json --routes 0"))
            .exits(0)
            .reports(&format!("\"steps\":{steps},"));
    }
}

#[test]
fn the_board_has_a_first_cell_and_holes() {
    let sandbox = Sandbox::new();
    sandbox.write("holes", "4\n\n9-12\n").write("q.csv", "5 17\n4 5\n5 4\n");
    for avoid in ["4,9-12", "@holes"] {
        for engine in ["auto", "bfs", "meet"] {
            sandbox
                .run(&format!("solve q.csv --min 2 --avoid {avoid} --engine {engine}"))
                .prints("n,k,steps,ways\n5,17,5,1\n4,5,-1,0\n5,4,-1,0\n");
        }
    }
    sandbox.run("solve q.csv --min 5").exits(1).names("line 2").names("--min");
    sandbox.run("convert q.csv --min 5 --avoid 9").exits(1).names("line 2");
}

#[test]
fn ways_are_exact_under_any_modulus() {
    for engine in ["auto", "bfs", "direct", "meet"] {
        for (modulus, ways) in
            [("2", "1"), ("1k", "921"), ("9223372036854775807", "790376311980368693")]
        {
            let flags = format!("--moves +1,+2:2 --max 200 --modulo {modulus} --engine {engine}");
            pipe("0 120\n", &format!("solve --to judge {flags}"))
                .prints(&format!("120\n{ways}\n"))
                .is_silent();
        }
    }
}

#[test]
fn counts_have_several_spellings() {
    for count in ["100000", "100_000", "1e5", "100k", "0.1M"] {
        run(&format!("query {count} 0 --max {count} --routes 0"))
            .prints("100000 to 0: 100000 steps, 1 way\n");
    }
}

#[test]
fn verify_takes_any_rule() {
    for flags in ["--engine meet", "--min 1 --avoid 13 --moves '+1,x//3,x*x'", "--modulo 3"] {
        run(&format!("verify --sources all --max 30 {flags}")).exits(0).reports(" mismatches=0\n");
    }
}

#[test]
fn the_portable_code_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --count 5k -o q.csv").exits(0);
    let portable = sandbox.shell("HIDESEEK_SIMD=off hideseek solve q.csv");
    assert!(portable.text() == sandbox.run("solve q.csv").text());
}
