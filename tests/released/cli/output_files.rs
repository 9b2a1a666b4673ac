//! An output appears whole or not at all, and what it replaces keeps its identity.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdin};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::sandbox::Sandbox;
use super::{ANSWERS, QUERIES};

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    fs::metadata(sandbox.path(name)).unwrap().mode() & 0o777
}

/// Starts `script`, and returns once it has read more rows than a pipe holds.
fn start_reading(sandbox: &Sandbox, script: &str) -> (Child, ChildStdin) {
    let mut child = sandbox.command(script).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all("5 17\n".repeat(300_000).as_bytes()).unwrap();
    (child, stdin)
}

#[test]
fn a_replaced_file_keeps_its_mode_and_a_new_one_follows_the_umask() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", "earlier");
    fs::set_permissions(sandbox.path("old.csv"), Permissions::from_mode(0o604)).unwrap();
    let script = "umask 027; hideseek solve q.csv -o old.csv && hideseek solve q.csv -o new.csv";
    sandbox.shell(script).exits(0);
    assert_eq!(sandbox.text("old.csv"), ANSWERS);
    assert_eq!((mode(&sandbox, "old.csv"), mode(&sandbox, "new.csv")), (0o604, 0o640));
    assert_eq!(sandbox.list("."), ["new.csv", "old.csv", "q.csv"]);
}

#[test]
fn a_replaced_file_keeps_its_hard_links() {
    let sandbox = Sandbox::new();
    let earlier = "longer than the answers\n".repeat(9);
    sandbox.write("a.csv", &earlier);
    fs::hard_link(sandbox.path("a.csv"), sandbox.path("b.csv")).unwrap();
    sandbox.run("solve q.csv -o a.csv --max 99").exits(1);
    assert_eq!(sandbox.text("b.csv"), earlier);
    sandbox.run("solve q.csv -o a.csv").exits(0);
    assert_eq!([sandbox.text("a.csv"), sandbox.text("b.csv")], [ANSWERS; 2]);
    assert_eq!(fs::metadata(sandbox.path("a.csv")).unwrap().nlink(), 2);
    assert_eq!(sandbox.list("."), ["a.csv", "b.csv", "q.csv"]);
}

#[test]
fn symbolic_links_are_followed() {
    let sandbox = Sandbox::new();
    sandbox.write("d/old.csv", "earlier");
    for name in ["old.csv", "new.csv"] {
        symlink(format!("d/{name}"), sandbox.path(name)).unwrap();
        sandbox.run(&format!("solve q.csv -o {name}")).exits(0);
        assert!(sandbox.path(name).is_symlink());
        assert_eq!(sandbox.text(&format!("d/{name}")), ANSWERS);
    }
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let sandbox = Sandbox::new();
    symlink("q.csv", sandbox.path("soft.csv")).unwrap();
    fs::hard_link(sandbox.path("q.csv"), sandbox.path("hard.csv")).unwrap();
    for arguments in [
        "solve q.csv -o q.csv",
        "solve q.csv -o soft.csv",
        "solve q.csv -o hard.csv",
        "solve -o q.csv < q.csv",
        "solve q.csv >> q.csv",
        "solve q.csv --rejects q.csv",
        "convert q.csv -o q.csv",
    ] {
        sandbox.run(arguments).exits(1);
        assert_eq!(sandbox.text("q.csv"), QUERIES, "{arguments}");
    }
}

#[test]
fn a_failed_write_leaves_what_was_there() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "earlier").write("q.csv", "5 17\n".repeat(9_999));
    sandbox.shell("trap '' XFSZ; ulimit -f 8; hideseek solve q.csv -o a.csv").exits(1);
    assert_eq!(sandbox.text("a.csv"), "earlier");
    assert_eq!(sandbox.list("."), ["a.csv", "q.csv"]);
}

#[test]
fn the_destination_is_opened_before_the_input_is_read() {
    Sandbox::new().pipe("5,x\n", "solve -o absent/a.csv").exits(1).names("absent");
}

#[test]
fn a_fifo_is_written_directly() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkfifo out; cat out & hideseek solve q.csv -o out; wait").prints(ANSWERS);
    assert!(fs::metadata(sandbox.path("out")).unwrap().file_type().is_fifo());
}

#[test]
fn a_closed_stdout_is_a_success() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "5 17\n".repeat(300_000));
    sandbox
        .shell("(hideseek solve q.csv; echo $? > code) | head -n 1")
        .prints("n,k,steps,ways\n")
        .is_silent();
    assert_eq!(sandbox.text("code"), "0\n");
}

#[test]
fn a_signal_leaves_what_was_there() {
    for (name, number) in [("ALRM", 14), ("TERM", 15), ("KILL", 9)] {
        let sandbox = Sandbox::new();
        sandbox.write("a.csv", "earlier");
        let (mut child, _stdin) = start_reading(&sandbox, "exec hideseek solve -o a.csv");
        sandbox.shell(&format!("kill -s {name} {}", child.id())).exits(0);
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(sandbox.text("a.csv"), "earlier");
        if name != "KILL" {
            assert_eq!(sandbox.list("."), ["a.csv", "q.csv"], "{name}");
        }
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let sandbox = Sandbox::new();
    let (mut child, stdin) = start_reading(&sandbox, "trap '' HUP; exec hideseek solve -o a.bin");
    sandbox.shell(&format!("kill -s HUP {}", child.id())).exits(0);
    drop(stdin);
    assert!(child.wait().unwrap().success());
    assert_eq!(sandbox.read("a.bin").len(), 8 * 300_000);
}

#[test]
fn rows_of_a_pipe_are_answered_as_they_arrive() {
    let sandbox = Sandbox::new();
    for engine in ["direct", "meet"] {
        let script = format!("exec hideseek solve --omit-header --engine {engine}");
        let mut child = sandbox.command(&script).spawn().unwrap();
        let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(stdout).lines().try_for_each(|line| sender.send(line))
        });
        for (rows, answer) in [("n,k\n5,17\n", "5,17,4,2"), ("1,2\n", "1,2,1,2")] {
            stdin.write_all(rows.as_bytes()).unwrap();
            assert_eq!(lines.recv_timeout(Duration::from_secs(60)).unwrap().unwrap(), answer);
        }
        drop(stdin);
        assert!(child.wait().unwrap().success());
    }
}
