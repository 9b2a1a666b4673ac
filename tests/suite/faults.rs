//! Whatever goes wrong, what was at the output path is intact and no temporary file remains.
//!
//! The tests that need more than every Linux offers are ignored. `tests/privileged` runs those it can.

use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use crate::support::{BINARY, Ran, Sandbox, wait_until};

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

/// Waits until the run has written to a nameless file.
fn wait_for_temporary(child: &Child) {
    let is_written = |file: std::fs::Metadata| file.nlink() == 0 && file.len() > 0;
    wait_until(|| {
        let descriptors = std::fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap();
        descriptors.flatten().any(|entry| entry.path().metadata().is_ok_and(is_written))
    });
}

/// Runs `script` with mounts of its own.
fn with_mounts(sandbox: &Sandbox, script: &str) -> Ran {
    sandbox.shell(&format!("unshare -Urm bash -ec '{script}'"))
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
    use libc::{SIGALRM, SIGINT, SIGKILL, SIGPROF, SIGPWR, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    let others = [SIGALRM, SIGPROF, SIGPWR, SIGUSR1, SIGUSR2, SIGXCPU, libc::SIGRTMIN()];
    for number in [SIGINT, SIGTERM, SIGKILL].into_iter().chain(others) {
        for command in [
            "solve -o old --rejects bad.csv",
            "precompute --sources all --moves +1,-1:2,+3:0 --max 30k -o old",
        ] {
            let sandbox = with_old_output();
            let mut child = sandbox.hideseek(command).spawn().unwrap();
            let mut open_pipe = child.stdin.take().unwrap();
            open_pipe.write_all(b"5,17\n").unwrap();
            wait_for_temporary(&child);
            // A shell starts background jobs with Ctrl-C ignored, and they are to stay so.
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let ignored = status
                .lines()
                .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:\t")?, 16).ok());
            let number = if ignored.unwrap() >> (number - 1) & 1 == 1 { 15 } else { number };
            // SIGXCPU would leave a core file.
            sandbox.shell(&format!("prlimit --core=0 --pid {}", child.id())).says(0, &[]);
            signal(&sandbox, &child, number);
            assert_eq!(child.wait().unwrap().signal(), Some(number));
            assert_untouched(&sandbox);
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
    sandbox.run("solve . -o old").says(1, &["same file as the input ./old"]);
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

#[test]
#[ignore = "needs PID namespaces"]
fn as_process_1_a_signal_ends_the_run() {
    let sandbox = with_old_output();
    let script = "mkfifo pipe; exec 3<> pipe; rm pipe; echo 5 17 >&3
        unshare -Urpf --kill-child hideseek solve -o old <&3 &
        until ls -l /proc/$(pgrep -P $!)/fd/ | grep '/#.*(deleted)'; do sleep 0.01; done
        kill -TERM $(pgrep -P $!)
        timeout 20 tail --pid $! -s 0.01 -f /dev/null || kill -KILL $!
        wait $!";
    sandbox.shell(script).says(128 + libc::SIGTERM, &[]);
    assert_untouched(&sandbox);
}

#[test]
#[ignore = "needs strace"]
fn with_strace_an_error_at_close_fails_the_run() {
    let sandbox = with_old_output();
    for (command, file) in [
        ("solve q.csv -o old", "(deleted)"),
        ("solve q.csv --to csv -o new.gz", "(deleted)"),
        ("solve q.csv > printed", "printed>"),
        ("query 5 17 > printed", "printed>"),
        ("generate --count 2 --dir tests", "02.in>"),
    ] {
        // A first run finds out which call of `close` is the first on that file. From there on,
        // every call fails.
        let script = format!("strace -y -e close -o trace hideseek {command}; cat trace");
        let trace = with_old_output().shell(&script);
        let call = 1 + trace.text().lines().position(|line| line.contains(file)).unwrap();
        let strace = format!("strace -o /dev/null -e inject=close:error=EDQUOT:when={call}+");
        sandbox.shell(&format!("{strace} hideseek {command}")).says(1, &["cannot write", "uota"]);
        sandbox.shell("rm -fd printed tests").says(0, &[]);
        assert_untouched(&sandbox);
    }
}

#[test]
#[ignore = "needs mount namespaces"]
fn with_mounts_a_named_temporary_file_is_renamed_or_removed() {
    // Without /proc, a nameless file could not be linked.
    for (ending, code, content) in [
        ("exec 3>&-", 0, "4\n2\n"),
        ("echo x y z >&3; exec 3>&-", 1, OLD),
        ("kill -TERM $!", 128 + libc::SIGTERM, OLD),
        ("kill -ABRT $!", 128 + libc::SIGABRT, OLD),
        ("kill -BUS $!", 1, OLD),
    ] {
        let sandbox = with_old_output();
        let script = format!(
            "mount -t tmpfs none /proc; ulimit -c 0; mkfifo pipe
             hideseek solve --to judge -o old < pipe &
             exec 3> pipe; rm pipe; echo 5 17 >&3
             until compgen -G \".*.tmp\"; do sleep 0.01; done
             {ending}; wait $!"
        );
        with_mounts(&sandbox, &script).says(code, &[]);
        assert_eq!(sandbox.files(), ["old", "q.csv"]);
        assert_eq!(sandbox.text("old"), content);
    }
}

#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    let sandbox = with_old_output();
    // The row is written only after the signal has been sent.
    let script = "trap '' HUP; mkfifo pipe; hideseek solve pipe --to judge -o old &
        exec 3> pipe; kill -HUP $!; echo 5 17 >&3; exec 3>&-; wait $!";
    sandbox.shell(script).says(0, &[]);
    assert_eq!(sandbox.text("old"), "4\n2\n");
}

#[test]
#[ignore = "needs strace"]
fn with_strace_a_signal_waits_while_a_file_is_overwritten() {
    let sandbox = with_old_output();
    // The signal comes when the copy is about to cut the old file to its new length.
    let script = "ln old link; echo 5 17 | strace -o /dev/null -e inject=ftruncate:signal=TERM \
                  hideseek solve --to judge -o old || exit";
    sandbox.shell(script).says(128 + libc::SIGTERM, &[]);
    assert_eq!(sandbox.text("link"), "4\n2\n");
    assert_eq!(sandbox.files(), ["link", "old", "q.csv"]);

    let script = "echo 1 2 | strace -o /dev/null -e inject=ftruncate:error=EIO \
                  hideseek solve --to judge -o old";
    let ran = sandbox.shell(script);
    let kept = &sandbox.files()[0];
    ran.says(1, &["incomplete", kept]);
    assert_eq!(sandbox.text(kept), "1\n2\n");
}

#[test]
fn hard_links_all_get_the_new_content_or_keep_the_old() {
    let sandbox = with_old_output();
    std::fs::hard_link(sandbox.path("old"), sandbox.path("link")).unwrap();
    sandbox.pipe("5 17\n5 x\n", "solve -o old").says(1, &["line 2"]);
    assert_eq!(sandbox.text("link"), OLD);
    for (input, flags) in [("5 17", "--to npy"), ("5 17", "--to judge"), ("", "--to judge")] {
        sandbox.pipe(input, &format!("solve {flags} -o old")).says(0, &[]);
        assert_eq!(sandbox.read("link"), sandbox.pipe(input, &format!("solve {flags}")).bytes());
    }
    assert_eq!(sandbox.files(), ["link", "old", "q.csv"]);
}

/// An ACL as Linux stores it: the owner and user 1234 may read and write, and nobody else anything.
fn acl() -> Vec<u8> {
    let (owner, user, group, mask, others) = (0x01u16, 0x02, 0x04, 0x10, 0x20);
    let mut bytes = 2u32.to_le_bytes().to_vec();
    for (tag, rights) in [(owner, 6u16), (user, 6), (group, 0), (mask, 6), (others, 0)] {
        let id = if tag == user { 1234 } else { u32::MAX };
        bytes.extend([&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat());
    }
    bytes
}

#[test]
#[ignore = "needs a file system with ACLs"]
fn with_acls_one_is_neither_lost_nor_gained() {
    const ACCESS: &str = "system.posix_acl_access";
    let sandbox = with_old_output();
    xattr::set(sandbox.path("old"), ACCESS, &acl()).unwrap();
    sandbox.pipe("5 17", "solve -o old").says(0, &[]);
    assert_eq!(xattr::get(sandbox.path("old"), ACCESS).unwrap(), Some(acl()));

    xattr::set(sandbox.path("."), "system.posix_acl_default", &acl()).unwrap();
    sandbox.pipe("5 17", "solve -o q.csv").says(0, &[]);
    assert_eq!(xattr::get(sandbox.path("q.csv"), ACCESS).unwrap(), None);
}

#[test]
#[ignore = "needs root"]
fn as_root_another_users_file_keeps_its_owner() {
    const AS_USER: &str = "setpriv --reuid 4321 --regid 4321 --clear-groups";
    // An ordinary directory, a sticky one, and one in which the user can create nothing.
    for (directory_mode, prefix) in [(777, ""), (777, AS_USER), (1777, AS_USER), (755, AS_USER)] {
        let sandbox = with_old_output();
        // The user may have no access to the build directory.
        let script = format!(
            "cp '{BINARY}' program; chown 1234:2345 . old; chmod 666 old; chmod {directory_mode} .
             echo 5 17 | {prefix} ./program solve --to judge -o old"
        );
        sandbox.shell(&script).says(0, &[]);
        let metadata = sandbox.path("old").metadata().unwrap();
        assert_eq!((metadata.uid(), metadata.gid(), metadata.mode() & 0o7777), (1234, 2345, 0o666));
        assert_eq!(sandbox.text("old"), "4\n2\n");
        assert_eq!(sandbox.files(), ["old", "program", "q.csv"]);
    }
}

#[test]
#[ignore = "needs mount namespaces"]
fn with_mounts_a_bind_mounted_file_is_written_or_left_whole() {
    let sandbox = with_old_output();
    let script = "mkdir small; mount -t tmpfs -o size=64k none small; cp old small/file
        mount --bind small/file old
        hideseek solve q.csv -o old || cat small/file
        echo 5 17 | hideseek solve --to judge -o old; cat small/file";
    let ran = with_mounts(&sandbox, script);
    assert_eq!(ran.says(0, &["No space left"]).text(), format!("{OLD}4\n2\n"));
    assert_eq!(sandbox.files(), ["old", "q.csv", "small"]);
}

#[test]
#[ignore = "needs mount namespaces"]
fn with_mounts_a_file_system_that_counts_no_blocks_is_not_full() {
    let script = "mkdir ram; mount -t ramfs none ram
        hideseek precompute --sources 5 -o ram/t.hst; hideseek inspect ram/t.hst --verify";
    with_mounts(&Sandbox::new(), script).says(0, &[]);
}

#[test]
#[ignore = "needs mount namespaces"]
fn with_mounts_the_default_memory_is_within_a_containers_limit() {
    let limit = "mount -t tmpfs none /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir memory
        echo 100000000 | tee memory.max > memory/memory.limit_in_bytes";
    let (sandbox, solve) = (Sandbox::new(), "hideseek solve --engine bfs --max 2e7 < /dev/null");
    sandbox.shell(solve).says(0, &[]);
    with_mounts(&sandbox, &format!("{limit}; {solve}")).says(1, &["--memory"]);
    with_mounts(&sandbox, &format!("{limit}; {solve} --memory 512M")).says(0, &[]);
}

#[test]
fn non_blocking_streams_are_waited_for() {
    let sandbox = with_old_output();
    sandbox.write("zeros", "0 0\n".repeat(100_000));
    for arguments in ["solve", "check - zeros", "query 5 17", "--help", "solve missing", "--bad"] {
        let expected = sandbox.shell(&format!("hideseek {arguments} < q.csv 2>&1"));
        let (mut reader, mut output) = UnixStream::pair().unwrap();
        let (mut writer, input) = UnixStream::pair().unwrap();
        input.set_nonblocking(true).unwrap();
        output.set_nonblocking(true).unwrap();
        let mut filler = 0;
        while let Ok(count) = output.write(&[0; 1024]) {
            filler += count;
        }
        let mut child = (sandbox.hideseek(arguments).stdin(OwnedFd::from(input)))
            .stdout(OwnedFd::from(output.try_clone().unwrap()))
            .stderr(OwnedFd::from(output))
            .spawn()
            .unwrap();
        let queries = sandbox.read("q.csv");
        let feeder = std::thread::spawn(move || writer.write_all(&queries).ok());
        // Time to meet the full stream. Too little of it cannot fail the test.
        std::thread::sleep(std::time::Duration::from_millis(150));
        let mut printed = vec![];
        reader.read_to_end(&mut printed).unwrap();
        assert_eq!(child.wait().unwrap().code(), expected.code, "{arguments}");
        assert!(printed[filler..] == expected.stdout, "{arguments}");
        feeder.join().unwrap();
    }
}

#[test]
fn control_characters_in_names_never_reach_stderr() {
    const NAME: &str = "a\x1b[2J\r\n\u{9b}b";
    let sandbox = with_old_output();
    for arguments in ["solve", "solve q.csv -o old --rejects", "inspect", "solve q.csv", ""] {
        let mut command = sandbox.hideseek(arguments);
        let ran = Ran::wait(command.arg(NAME).env("CLICOLOR_FORCE", "1").spawn().unwrap());
        assert!(ran.stderr.contains(r"a\x1b[2J\r\n\u{9b}b"), "{}", ran.stderr);
        assert!(!ran.stderr.replace('\n', "").contains(char::is_control), "{}", ran.stderr);
    }
}
