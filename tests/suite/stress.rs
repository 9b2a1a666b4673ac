//! `stress`, on solutions that are right and on some that are wrong in the usual ways.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::support::{BINARY, Ran, Sandbox, in_repository, wait_until};

fn stress(sandbox: &Sandbox, flags: &str, program: &[&str]) -> Ran {
    Ran::wait(sandbox.hideseek(&format!("stress {flags} --")).args(program).spawn().unwrap())
}

/// What it prints of a `script` for `sh` that fails. The script has the query in `$n` and `$k`,
/// and `solve` prints the right answer.
fn failure_of(flags: &str, script: &str) -> String {
    let solve = format!("solve() {{ echo $n $k | '{BINARY}' solve --to judge \"$@\"; }}");
    let ran =
        stress(&Sandbox::new(), flags, &["sh", "-c", &format!("{solve}; read n k; {script}")]);
    String::from_utf8(ran.says(1, &[]).stdout.clone()).unwrap()
}

/// A zombie has ended, and only waits for some process to notice.
fn is_running(pid: &str) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
    status.is_ok_and(|status| !status.contains(") Z "))
}

#[test]
fn three_typical_wrong_solutions_are_caught_with_small_queries() {
    for (solution, code, ending) in [
        ("right", 0, "12 queries: 12 right, 0 wrong, 0 crashed, 0 timed out\n"),
        ("one_way", 1, "query: 0 2\n  expected steps=2 ways=2\n  got      steps=2 ways=1\n"),
        ("short_board", 1, "query: 3 5\n  expected steps=2 ways=2\n  got      steps=2 ways=1\n"),
        ("crash", 1, "got      a crash with exit code 1: IndexError: list index out of range\n"),
    ] {
        let path = in_repository(&format!("data/solutions/{solution}.py"));
        let program = ["python3", path.to_str().unwrap()];
        let ran = stress(&Sandbox::new(), "--count 12 --max 1000 --timeout 1m", &program);
        let printed = String::from_utf8_lossy(&ran.says(code, &[]).stdout).into_owned();
        assert!(printed.ends_with(ending), "{solution}: {printed}");
    }
}

#[test]
fn a_zero_one_search_that_marks_on_push_is_caught() {
    let path = in_repository("data/solutions/marks_on_push.py");
    let flags = "--moves +1,-1,x2:0 --fields steps --within 3-6 --timeout 1m";
    let ran = stress(&Sandbox::new(), flags, &["python3", path.to_str().unwrap()]);
    let ending = "smallest failing query: 4 6\n  expected steps=1\n  got      steps=2\n";
    assert!(ran.says(1, &[]).stdout.ends_with(ending.as_bytes()));
}

/// The queries that a program is given, in order. The script has them in `$n` and `$k`.
fn queries_given(flags: &str, script: &str) -> Vec<[u64; 2]> {
    let sandbox = Sandbox::new();
    let script = format!("read n k; echo $n $k >> given; {script}");
    stress(&sandbox, &format!("{flags} --threads 1 --timeout 1m"), &["sh", "-c", &script]);
    let ends: Vec<u64> =
        sandbox.text("given").split_whitespace().map(|end| end.parse().unwrap()).collect();
    ends.as_chunks().0.to_vec()
}

#[test]
fn the_smallest_queries_come_first_and_then_the_edge_cases() {
    let given = queries_given("", "");
    assert_eq!(given.len(), 500);
    assert_eq!(given[..4], [[0, 0], [0, 1], [1, 0], [1, 1]]);
    assert_eq!(given[399..402], [[19, 19], [0, 100_000], [100_000, 0]]);
    assert_eq!(given.iter().collect::<HashSet<_>>().len(), 500);
}

#[test]
fn every_query_is_within_the_range_also_in_shrinking() {
    let flags = "--moves +1 --within 50-900 --source 60 --fields steps --count 9";
    let given = queries_given(flags, "[ $k -lt 800 ] && echo $((k < n ? -1 : k - n))");
    assert!(given.iter().all(|&[n, k]| n == 60 && (50..=900).contains(&k)));
    assert!(given.contains(&[60, 50]) && given.contains(&[60, 800]));

    let sandbox = Sandbox::new();
    sandbox.write("q.txt", "5 17\n0 3\n");
    stress(&sandbox, "q.txt --within 1-20", &["true"]).says(2, &["query 2 (0 3)", "1-20"]);
}

#[test]
fn a_program_that_prints_no_ways_is_told_of_the_flag() {
    stress(&Sandbox::new(), "--max 0 --timeout 1m", &["echo", "0"]).says(1, &["--fields steps"]);
}

#[test]
fn stdin_is_a_file_that_has_a_size() {
    let script = "[ -f /dev/stdin ] && [ $(stat -L -c %s /dev/stdin) = 4 ] && echo 0 1";
    stress(&Sandbox::new(), "--max 0 --timeout 1m", &["sh", "-c", script]).says(0, &[]);
}

#[test]
fn a_timeout_counts_only_if_it_happens_again_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("q.txt", "1 1\n2 2\n");
    // The first run of each query hangs. The second is right only if no other run lives.
    let script = "read n k; if [ ! -e $n.pid ]; then echo $$ > $n.pid; exec sleep 600; fi; \
                  for pid in $(cat *.pid); do kill -0 $pid && exit 1; done; echo 0 1";
    let ran = stress(&sandbox, "q.txt --threads 2 --timeout 3s", &["sh", "-c", script]);
    assert_eq!(ran.text(), "2 queries: 2 right, 0 wrong, 0 crashed, 0 timed out\n");
}

#[test]
fn a_program_that_always_hangs_is_not_given_every_query() {
    let ran = stress(&Sandbox::new(), "--timeout 10ms", &["sleep", "600"]);
    let printed = String::from_utf8_lossy(&ran.says(1, &[]).stdout).into_owned();
    assert!(printed.contains("5 timed out; 495 more were not run"), "{printed}");
}

#[test]
fn a_failure_is_shown_while_later_runs_go_on() {
    let sandbox = Sandbox::new();
    sandbox.write("q.txt", "1 1\n2 2\n");
    let script =
        "read n k; [ $n = 2 ] && until [ -e shown ]; do sleep 0.01; done; echo 0 $((n + 1))";
    let mut command = sandbox.hideseek("stress q.txt --timeout 1m -- sh -c");
    let mut running = command.arg(script).spawn().unwrap();
    let first_line = BufReader::new(running.stderr.as_mut().unwrap()).lines().next();
    sandbox.write("shown", "");
    assert!(Ran::wait(running).stdout.starts_with(b"2 queries: 0 right, 2 wrong"));
    let expected = "first failure: 1 1: expected steps=0 ways=1, got steps=0 ways=2";
    assert_eq!(first_line.unwrap().unwrap(), expected);
}

#[test]
fn invisible_characters_are_shown() {
    let long = format!("{}1\u{200b}", "0 ".repeat(50));
    for (output, shown) in [
        ("\u{feff}0 1", "`\\u{feff}0 1`"),
        ("0\u{a0}1", "`0\\u{a0}1`"),
        ("0 1\u{1b}[0m", "`0 1\\x1b[0m`"),
        (&long, "`1\\u{200b}`"),
    ] {
        let printed = failure_of("--max 0 --timeout 1m", &format!("echo '{output}'"));
        assert!(printed.contains(shown), "{printed}");
    }
}

#[test]
fn each_kind_of_failure_is_counted_by_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("q.txt", "0 0\n1 1\n2 2\n3 3\n4 4\n5 5\n6 6\n7 7\n");
    let script = "read n k; case $n in 0) echo 0 2;; 1) echo 0 1 1;; 2) ;; 3) yes;; \
                  4) echo 0 1; exit 3;; 5) kill -SEGV $$;; *) echo 0 1;; esac";
    let ran = stress(&sandbox, "q.txt --timeout 1m", &["sh", "-c", script]);
    assert_eq!(
        String::from_utf8_lossy(&ran.says(1, &[]).stdout),
        "8 queries: 2 right, 4 wrong, 2 crashed, 0 timed out\n\
         smallest failing query: 0 0\n  expected steps=0 ways=1\n  got      steps=0 ways=2\n"
    );
}

#[test]
fn a_failure_beyond_the_smallest_queries_is_moved_down() {
    let printed =
        failure_of("--count 2 --min 5 --target 9 --timeout 1m", "[ $n -lt 777 ] && solve");
    assert!(printed.contains("smallest failing query found: 777 9\n"), "{printed}");
    // A board one cell short.
    let printed = failure_of("--count 9 --max 8 --timeout 1m", "solve --max 7");
    assert!(printed.contains("smallest failing query: 0 7\n"), "{printed}");
}

#[test]
fn only_bare_integers_are_an_answer() {
    for script in ["echo '# debug'; solve", "solve | sed 's/$/.0/'", "solve; echo -----"] {
        let printed = failure_of("--max 0 --timeout 1m", script);
        assert!(printed.contains("which has more than integers"), "{printed}");
    }
}

#[test]
fn a_rule_with_few_routes_still_gets_queries_that_have_one() {
    let flags = "--moves 2x,10x+1 --min 1 --max 1e9 --fields steps --count 20 --timeout 1m";
    let script = "case $k in $n) echo 0;; $((2 * n))) echo 1;; *) echo -1;; esac";
    let printed = failure_of(flags, script);
    assert!(printed.contains("smallest failing query: 1 4\n"), "{printed}");
}

#[test]
fn a_folder_of_tests_is_run_and_its_own_failure_is_shown() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --count 1 --workload edge --max 9 --dir t").says(0, &[]);
    let ran = stress(&sandbox, "t --timeout 1m", &["sh", "-c", "read n k; [ $n -lt $k ]"]);
    let printed = String::from_utf8_lossy(&ran.says(1, &[]).stdout).into_owned();
    assert!(printed.contains("smallest of those that failed: 0 9\n"), "{printed}");
    assert!(printed.contains("smallest failing query: 0 0\n"), "{printed}");
}

#[test]
fn routes_are_graded() {
    let script = "solve --fields steps,route | sed 's/ 2 / /'";
    let printed = failure_of("--count 9 --max 50 --fields steps,route --timeout 1m", script);
    assert!(printed.contains("query: 0 3\n"), "{printed}");
    assert!(printed.contains("route=`0 1 3`: move 2, from 1 to 3, is illegal"), "{printed}");
}

#[test]
fn arguments_reach_the_program_as_they_are() {
    let (sandbox, odd) = (Sandbox::new(), "$HOME; * 'a b' --max");
    let program = ["sh", "-c", "printf %s \"$0\" > seen; echo 0 1", odd];
    stress(&sandbox, "--max 0 --timeout 1m", &program).says(0, &[]);
    assert_eq!(sandbox.text("seen"), odd);
    stress(&sandbox, "", &["./missing"]).says(1, &["cannot run ./missing"]);
}

#[test]
fn a_timeout_ends_the_whole_group() {
    let sandbox = Sandbox::new();
    let script = "sleep 600 & echo $! > child; wait";
    let ran = stress(&sandbox, "--max 0 --timeout 1s", &["sh", "-c", script]);
    assert!(ran.says(1, &[]).stdout.starts_with(b"1 query: 0 right, 0 wrong, 0 crashed, 1 timed"));
    wait_until(|| !is_running(&sandbox.text("child")));
}

#[test]
fn an_interrupt_ends_the_whole_group_and_nothing_else() {
    let sandbox = Sandbox::new();
    let mut bystander = Command::new("sleep").arg("600").stdout(Stdio::null()).spawn().unwrap();
    let script = "sleep 600 & echo $! > part; mv part child; wait";
    let mut command = sandbox.hideseek("stress --max 0 --timeout 10m -- sh -c");
    let mut running = command.arg(script).spawn().unwrap();
    wait_until(|| sandbox.path("child").exists());
    assert!(is_running(&sandbox.text("child")));
    sandbox.shell(&format!("kill -TERM {}", running.id())).says(0, &[]);
    assert_eq!(running.wait().unwrap().signal(), Some(15));
    wait_until(|| !is_running(&sandbox.text("child")));
    assert!(bystander.try_wait().unwrap().is_none());
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}
