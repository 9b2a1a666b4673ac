//! Ends the run cleanly on a signal: guarded work finishes, and temporary files are removed.
//!
//! `signal-hook` passes each signal to a thread, where ordinary code may run. It has no safe call
//! that reads or resets a signal's action, or that holds a crashed thread, so those are `unsafe`.

#![allow(unsafe_code)]

use std::time::Duration;
use std::{io, mem, ptr, thread};

use hideseek::io::{SIGNALLED, remove_temporary_files, wait_for_guarded_work};
use libc::{SIG_DFL, SIG_IGN, SIGBUS, c_int};
use signal_hook::iterator::Signals;
use signal_hook::{flag, low_level};

use super::print::say;

/// Signals that end a process by default, and come from outside it.
const STOP_SIGNALS: [c_int; 10] = [
    libc::SIGALRM,
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGPROF,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGVTALRM,
    libc::SIGXCPU,
];

/// Signals after which a thread cannot go on. SIGSEGV stays with Rust's runtime, which reports a
/// stack overflow and then aborts.
const CRASH_SIGNALS: [c_int; 4] = [libc::SIGABRT, SIGBUS, libc::SIGSYS, libc::SIGTRAP];

/// How long a crashed thread waits for the clean-up, which it may itself be blocking.
const CRASH_WAIT: Duration = Duration::from_secs(10);

/// Installs the handlers. It fails if the system has no thread or file descriptor to spare.
pub fn install() -> io::Result<()> {
    // Exceeding `ulimit -f` then fails the write, like a full disk.
    set_action(libc::SIGXFSZ, SIG_IGN);
    // Rust's own handler would let a second thread that faults kill the process with no message.
    set_action(SIGBUS, SIG_DFL);

    let mut signals = Signals::new([0; 0])?;
    let watched = signals.handle();
    thread::Builder::new().spawn(move || signals.forever().for_each(end_run))?;

    let caught = STOP_SIGNALS.into_iter().chain(CRASH_SIGNALS);
    #[cfg(target_os = "linux")]
    let caught =
        caught.chain([libc::SIGIO, libc::SIGPWR]).chain(libc::SIGRTMIN()..=libc::SIGRTMAX());
    // A signal that is ignored, as under `nohup`, or that a profiler handles, is left alone.
    for signal in caught.filter(|&signal| has_default_action(signal)) {
        flag::register(signal, &SIGNALLED)?;
        watched.add_signal(signal)?;
        if CRASH_SIGNALS.contains(&signal) {
            // SAFETY: sleeping is async-signal-safe, and takes no lock.
            unsafe { low_level::register(signal, || thread::sleep(CRASH_WAIT)) }?;
        }
    }
    Ok(())
}

fn end_run(signal: c_int) {
    if !CRASH_SIGNALS.contains(&signal) {
        wait_for_guarded_work();
    }
    remove_temporary_files();
    if signal == SIGBUS {
        say(
            "error: a mapped input file was truncated, or its disk failed, while it was being read; \
             run again once it is complete",
        );
        low_level::exit(1);
    }
    // Dying of the signal tells the shell why the run ended.
    set_action(signal, SIG_DFL);
    low_level::raise(signal).ok();
    // Process 1, as in a container, survives that. It exits with the code that a shell would show.
    low_level::exit(128 + signal);
}

fn has_default_action(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction == SIG_DFL
    }
}

fn set_action(signal: c_int, action: libc::sighandler_t) {
    assert!(action == SIG_DFL || action == SIG_IGN);
    // SAFETY: neither of those actions runs any code.
    unsafe { libc::signal(signal, action) };
}
