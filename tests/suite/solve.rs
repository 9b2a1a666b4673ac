//! `hideseek solve`, end to end.

use std::io::{BufRead, BufReader, Write};

use hideseek::Rule;
use hideseek::lab::Workload;

use crate::naive;
use crate::support::{ANSWERS, QUERIES, Ran, Sandbox, answers_csv, generated, to_csv};

#[test]
fn published_answers() {
    let sandbox = Sandbox::new();
    for line in include_str!("../fixtures/published.tsv").lines().skip(1) {
        let [_, moves, max, n, k, steps, ways, _] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let ran = sandbox
            .pipe(format!("{n} {k}"), &format!("solve --moves {moves} --max {max} --to judge"));
        let answer: Vec<_> = ran.text().lines().collect();
        assert!(answer[0] == steps && (ways.is_empty() || answer[1] == ways), "{line}: {answer:?}");
    }
}

#[test]
fn every_engine_thread_count_and_instruction_set_writes_the_same_bytes() {
    let (sandbox, rule) = (Sandbox::new(), Rule::parse("+1,-1,*2", 500).unwrap());
    let queries = generated(Workload::Uniform, 60_000, None, 500);
    let expected = answers_csv(&rule, &queries);
    sandbox.write("q.csv", to_csv(&queries)).run("convert q.csv -o q.bin").says(0, &[]);
    for engine in ["auto", "bfs", "sweep", "direct"] {
        for (input, simd) in [
            ("q.csv --threads 1", "on"),
            ("q.csv --threads 3", "off"),
            ("q.bin --threads 8", "on"),
            ("q.bin --no-mmap", "off"),
        ] {
            let mut command =
                sandbox.hideseek(&format!("solve {input} --max 500 --engine {engine} --stats"));
            let ran = Ran::wait(command.env("HIDESEEK_SIMD", simd).spawn().unwrap());
            assert!(ran.text() == expected, "{engine} {input}");
            assert_eq!(
                ran.stat("tables built"),
                if matches!(engine, "bfs" | "sweep") { "501" } else { "0" }
            );
            assert!(simd == "on" || ran.stat("instruction set") == "portable");
        }
    }
}

#[test]
fn many_sources_with_one_target_cost_one_table() {
    let queries: Vec<_> = (0..=100_000).map(|n| [n, 1]).collect();
    let ran = Sandbox::new().pipe(to_csv(&queries), "solve --moves -1,/2,/3 --engine bfs --stats");
    assert!(
        ran.text().starts_with("n,k,steps,ways\n0,1,-1,0\n1,1,0,1\n2,1,1,2\n")
            && ran.text().contains("\n10,1,3,1\n")
    );
    assert_eq!(ran.stat("tables built"), "1");
}

#[test]
fn output_formats_and_fields() {
    let sandbox = Sandbox::new();
    let solve = |flags: &str| sandbox.pipe("5 17\n1 2\n", &format!("solve {flags}"));
    assert_eq!(solve("--to judge").text(), "4\n2\n1\n2\n");
    assert_eq!(solve("--to tsv").text(), "n\tk\tsteps\tways\n5\t17\t4\t2\n1\t2\t1\t2\n");
    assert_eq!(solve("--fields ways,row,n --omit-header").text(), "2,0,5\n2,1,1\n");
    assert_eq!(solve("--to bin32").bytes(), [4, 2, 1, 2].map(i32::to_le_bytes).concat());
    assert_eq!(
        solve("--to bin64 --fields k,row").bytes(),
        [17, 0, 2, 1].map(i64::to_le_bytes).concat()
    );
    assert_eq!(
        solve("--to bin32 --moves +4").bytes(),
        [3, 1, -1, 0].map(i32::to_le_bytes).concat()
    );
    sandbox.write("q.txt", to_csv(&QUERIES)).run("solve q.txt -o A.TSV").says(0, &[]);
    assert_eq!(sandbox.text("A.TSV"), ANSWERS.replace(',', "\t"));
}

#[test]
fn values_past_a_width_are_marked_or_refused() {
    let sandbox = Sandbox::new();
    let ran = sandbox.pipe("0 92\n0 93\n", "solve --moves +1,+2:2 --omit-header");
    assert_eq!(
        (ran.text(), ran.stderr.matches("warning").count()),
        ("0,92,92,-1\n0,93,93,-1\n", 1)
    );
    assert_eq!(sandbox.pipe("0 92", "solve --moves +1,+2:2 --quiet").stderr, "");
    sandbox.pipe("0 5\n0 60\n", "solve --moves +1,+2:2 --to bin32").says(1, &["row 1", "bin64"]);
    sandbox.pipe("3e9 0", "solve --max 3e9 -o a.bin").says(1, &["3000000000", "bin64"]);
    for engine in ["bfs", "direct"] {
        let solve = format!("solve --moves +1:4e18 --max 9 --engine {engine}");
        sandbox.pipe("0 2\n\n0 3\n0 x\n", &solve).says(1, &["line 3", "2^63"]);
    }
    assert!(sandbox.files().is_empty());
}

#[test]
fn the_first_bad_row_is_reported_whatever_the_threads() {
    let sandbox = Sandbox::new();
    let mut rows = vec!["5,17\r\n"; 200_000];
    (rows[90_000], rows[90_001], rows[150_000]) = ("\r\n", "5,1\x1b[0m\r\n", "x,y\r\n");
    sandbox.write("q.csv", rows.concat());
    for flags in
        ["--threads 1", "--threads 8", "--engine bfs --threads 4", "--engine sweep --memory 4M"]
    {
        sandbox
            .run(&format!("solve q.csv -o a.csv {flags}"))
            .says(1, &["q.csv: line 90002: column 2", "`1\\x1b[0m`"]);
        assert_eq!(sandbox.files(), ["q.csv"]);
    }
}

#[test]
fn a_slip_on_the_command_line_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "id,n,k\na,5,17\n").write("sol.cpp", "int main() {}\n");
    sandbox.run("convert q.csv -o q.npy").bytes();
    for (arguments, code, words) in [
        ("solve --min=-5", 2, "`-5` is negative; positions start at 0"),
        ("query -5 17", 2, "`-5` is negative"),
        ("solve 5 17", 1, "`hideseek query 5 17`"),
        ("solve q.csv q.npy --keep id", 2, "error: --keep is for csv"),
        ("solve q.csv -o x.sqlite", 0, "x.sqlite is written as csv"),
        ("precompute --sources all --target 1 --max 9 -o t.hst", 0, "warning: --target"),
        #[cfg(unix)]
        ("stress -- sol.cpp", 1, "source file; compile it"),
    ] {
        sandbox.run(arguments).says(code, &[words]);
    }
    assert_eq!(sandbox.run("solve q.csv -o 01.out").says(0, &[]).stderr, "");
}

#[test]
fn bad_usage_is_exit_2_and_names_the_remedy() {
    for (flags, words) in [
        ("--moves +1,*2,/3 --engine direct", "--engine meet or bfs"),
        ("--moves +1:0,-1 --engine direct", "not free"),
        ("--moves +1,*3 --engine sweep", "--engine direct"),
        ("--moves +1,+1:2", "twice"),
        ("--max 9223372036854775808", "2^63"),
        ("--fields n,cost", "steps"),
        ("--threads 0", "threads"),
        ("--to json", "JSON"),
        ("--keep all --to bin32", "csv"),
        ("--from bin32 --header no", "--header is for csv"),
    ] {
        Sandbox::new().run(&format!("solve {flags}")).says(2, &[words]);
    }
}

#[test]
fn rows_on_a_slow_pipe_are_answered_as_they_come() {
    for line_end in ["\n", "\r", "\r\n"] {
        let mut child =
            Sandbox::new().hideseek("solve --omit-header").current_dir("/").spawn().unwrap();
        let (mut stdin, mut lines) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        for (query, answer) in [("5 17", "5,17,4,2"), ("1 2", "1,2,1,2")] {
            write!(stdin, "{query}{line_end}").unwrap();
            assert_eq!(lines.next().unwrap().unwrap(), answer);
        }
        drop(stdin);
        Ran::wait(child).says(0, &[]);
    }
}

#[cfg(unix)]
#[test]
fn a_bad_row_ends_the_run_though_the_pipe_stays_open() {
    for engine in ["direct", "sweep"] {
        let sandbox = Sandbox::new();
        let mut child = sandbox
            .hideseek(&format!("solve -o a.csv --threads 4 --engine {engine}"))
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(("5,17\n".repeat(30_000) + "5,x\n").as_bytes()).unwrap();
        crate::support::wait_until(|| child.try_wait().unwrap().is_some());
        Ran::wait(child).says(1, &["line 30001"]);
    }
}

#[cfg(unix)]
#[test]
fn head_ends_the_run_quietly() {
    for command in ["generate --count 1e12 | hideseek solve", "query 1e18 0 --max 1e18 --judge"] {
        let ran = Sandbox::new().shell(&format!("hideseek {command} | head -c 9"));
        assert_eq!((ran.bytes().len(), ran.stderr.as_str()), (9, ""));
    }
}

#[cfg(unix)]
#[test]
fn head_fails_the_run_if_another_output_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "n,k\n".to_owned() + &"5,17\n5,x\n".repeat(30_000)).write("old", "old");
    for outputs in ["--rejects - -o old", "--rejects old"] {
        let ran = sandbox.shell(&format!("hideseek solve q.csv {outputs} | head -n 2"));
        ran.says(1, &["cannot finish old", "stdout was closed"]);
        assert_eq!(sandbox.text("old"), "old");
    }
    sandbox.shell("hideseek solve q.csv --rejects /dev/null | head -n 2").says(0, &[]);
}

#[test]
fn verify_sums_every_pair() {
    let rule = Rule::parse("+1,-3,*2:0", 60).unwrap();
    let reachable: Vec<_> =
        (0..=60).flat_map(|n| naive::table(&rule, n)).filter(|truth| truth[0] >= 0).collect();
    let [steps, ways] =
        [0, 1].map(|field| reachable.iter().map(|truth| truth[field]).sum::<i128>());
    let ran = Sandbox::new().run("verify --moves +1,-3,*2:0 --max 60");
    assert_eq!(
        ran.text().lines().last().unwrap(),
        format!("pairs=3721 steps={steps} ways={ways} mismatches=0")
    );
}

#[test]
fn a_flag_replaces_only_the_name_of_its_setting() {
    const NAME: &str = "the choice of N and K";
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", format!("{NAME},{NAME},k\n5,5,17\n"));
    let mut command = sandbox.hideseek("solve q.csv --columns");
    let ran = Ran::wait(command.arg(format!("{NAME},k")).spawn().unwrap());
    ran.says(1, &[NAME, "give --columns its number"]);
}
