//! Whatever goes wrong, what was at the output path is intact and no temporary file remains.

use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use crate::support::{Ran, Sandbox, wait_until};

const OLD: &str = "the old answers";

fn with_old_output() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("old", OLD).write("q.csv", "5,17\n".repeat(100_000));
    sandbox
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox) {
    assert_eq!(sandbox.files(), ["old", "q.csv"]);
    assert_eq!(sandbox.text("old"), OLD);
}

/// Waits until the run has written something beside the old output.
fn wait_for_temporary(sandbox: &Sandbox) {
    let has_content =
        |name: &String| sandbox.path(name).metadata().is_ok_and(|metadata| metadata.len() > 0);
    wait_until(|| sandbox.files().iter().filter(|name| name.ends_with(".tmp")).any(has_content));
}

fn signal(sandbox: &Sandbox, child: &Child, number: i32) {
    sandbox.shell(&format!("kill -{number} {}", child.id())).says(0, &[]);
}

#[test]
fn a_full_disk() {
    let sandbox = with_old_output();
    for command in [
        "solve q.csv",
        "solve q.csv --engine bfs",
        "convert q.csv",
        "precompute --sources 0-9",
        "generate --count 1M",
    ] {
        sandbox
            .shell(&format!("ulimit -f 64; hideseek {command} -o old"))
            .says(1, &["cannot write old"]);
        sandbox.run(&format!("{command} -o /dev/full")).says(1, &["No space left"]);
        assert_untouched(&sandbox);
    }
    sandbox.run("solve q.csv -o old --rejects /dev/full").says(1, &["No space left"]);
    assert_untouched(&sandbox);
}

#[test]
fn an_unwritable_destination_is_found_before_any_input_comes() {
    let sandbox = with_old_output();
    for flags in [
        "-o missing/a.csv",
        "-o .",
        "-o new/",
        "-o q.csv/a.csv",
        "-o old --rejects missing/bad.csv",
    ] {
        let mut child = sandbox.hideseek(&format!("solve {flags}")).spawn().unwrap();
        let _open_pipe = child.stdin.take();
        wait_until(|| child.try_wait().unwrap().is_some());
        Ran::wait(child).says(1, &["cannot write"]);
        assert_untouched(&sandbox);
    }
}

#[test]
fn output_onto_an_input() {
    let sandbox = with_old_output();
    sandbox
        .shell("ln -s q.csv soft && ln q.csv hard && hideseek precompute --sources 5 -o t.hst")
        .says(0, &[]);
    for command in [
        "solve q.csv -o ./q.csv",
        "solve q.csv -o soft",
        "solve soft -o hard",
        "solve -o q.csv < q.csv",
        "solve q.csv >> hard",
        "solve q.csv --rejects soft",
        "solve q.csv -o new --rejects ./new",
        "solve q.csv --tables t.hst --to csv -o t.hst",
        "convert q.csv -o soft",
        "precompute --sources-from q.csv -o q.csv",
    ] {
        sandbox.shell(&format!("hideseek {command}")).says(1, &["same file"]);
    }
    assert_eq!((sandbox.read("q.csv").len(), sandbox.files().len()), (500_000, 5));
}

#[test]
fn signals() {
    for number in [2, 15, 9] {
        for command in [
            "solve -o old --rejects bad.csv",
            "precompute --sources all --moves +1,-1:2,+3:0 --max 30k -o old",
        ] {
            let sandbox = with_old_output();
            let mut child = sandbox.hideseek(command).spawn().unwrap();
            let mut open_pipe = child.stdin.take().unwrap();
            open_pipe.write_all(b"5,17\n").unwrap();
            wait_for_temporary(&sandbox);
            // A shell starts background jobs with Ctrl-C ignored, and they are to stay so.
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let ignored = status
                .lines()
                .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:\t")?, 16).ok());
            let number = if ignored.unwrap() >> (number - 1) & 1 == 1 { 15 } else { number };
            signal(&sandbox, &child, number);
            assert_eq!(child.wait().unwrap().signal(), Some(number));
            assert_eq!(sandbox.text("old"), OLD);
            if number != 9 {
                assert_untouched(&sandbox);
            }
        }
    }
}

#[test]
fn an_input_truncated_mid_run() {
    // Cutting off the last row loses no page, so only the final check can notice.
    for (flags, length) in [("", 0), ("", 2_999_996), ("--no-mmap", 2_000_000)] {
        let sandbox = with_old_output();
        sandbox.write("q.csv", "5,x\n".repeat(750_000));
        // The run stalls on its rejects until they are read.
        let mut child = sandbox
            .hideseek(&format!("solve q.csv -o old --header no --threads 2 --rejects - {flags}"))
            .spawn()
            .unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 100]).unwrap();
        std::fs::File::options()
            .write(true)
            .open(sandbox.path("q.csv"))
            .unwrap()
            .set_len(length)
            .unwrap();
        Ran::wait(child).says(1, &["truncated"]);
        assert_untouched(&sandbox);
    }
}

#[test]
fn input_that_is_no_query_file() {
    let sandbox = with_old_output();
    sandbox.run("solve . -o old").says(1, &["cannot read .", "directory"]);
    sandbox.run("solve missing.csv -o old").says(1, &["missing.csv"]);
    for seed in 0..20u64 {
        let noise = (0..100_000u64)
            .map(|index| crc32fast::hash(&(seed << 32 | index).to_be_bytes()).to_le_bytes()[1]);
        let ran = sandbox.write("q.csv", noise.collect::<Vec<_>>()).run("solve q.csv -o old");
        assert!(!ran.says(1, &["q.csv"]).stderr.trim_end().contains(char::is_control));
    }
    assert_untouched(&sandbox);
}

#[test]
fn links_permissions_and_fifos_are_respected() {
    let sandbox = with_old_output();
    symlink("old", sandbox.path("link")).unwrap();
    std::fs::set_permissions(sandbox.path("old"), PermissionsExt::from_mode(0o640)).unwrap();
    sandbox.pipe("5 17", "solve --to judge -o link").says(0, &[]);
    assert!(sandbox.path("link").is_symlink());
    assert_eq!(
        (
            sandbox.text("old").as_str(),
            sandbox.path("old").metadata().unwrap().permissions().mode() & 0o777
        ),
        ("4\n2\n", 0o640)
    );

    let script =
        "mkfifo fifo; (echo 5 17 | hideseek solve --to judge -o fifo &); cat fifo; test -p fifo";
    assert_eq!(sandbox.shell(script).text(), "4\n2\n");
    sandbox.shell("echo 1 2 | hideseek solve --to judge -o /dev/stdout >> old").says(0, &[]);
    assert_eq!(sandbox.text("old"), "4\n2\n1\n2\n");
}
