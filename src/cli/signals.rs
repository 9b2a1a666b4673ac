//! Leaves no temporary file behind when a signal ends the run.
//!
//! The handlers are our own because a fault in a mapped file cannot be put off to another thread:
//! returning from SIGBUS only repeats it.

#![allow(unsafe_code)]

/// Other systems keep their defaults, so an interrupted run may leave its temporary file.
#[cfg(not(unix))]
pub fn install() {}

/// Installs the handlers, except for signals that the parent has set to be ignored, as `nohup` does.
#[cfg(unix)]
pub fn install() {
    use libc::{
        SIG_IGN, SIGABRT, SIGBUS, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ, sighandler_t, signal,
    };
    // SAFETY: both handlers make only calls that POSIX allows in a handler, and take no lock.
    unsafe {
        for number in [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT] {
            if signal(number, on_stop as *const () as sighandler_t) == SIG_IGN {
                signal(number, SIG_IGN);
            }
        }
        signal(SIGBUS, on_lost_page as *const () as sighandler_t);
        // Exceeding `ulimit -f` then fails the write, like a full disk.
        signal(SIGXFSZ, SIG_IGN);
    }
}

#[cfg(unix)]
extern "C" fn on_stop(number: libc::c_int) {
    hideseek::internals::remove_unfinished_outputs();
    // SAFETY: both calls are async-signal-safe. Dying of the signal tells the shell why we ended.
    unsafe {
        libc::signal(number, libc::SIG_DFL);
        libc::raise(number);
    }
}

#[cfg(unix)]
extern "C" fn on_lost_page(_: libc::c_int) {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    const MESSAGE: &[u8] =
        b"error: a mapped input file was truncated, or its disk failed, while it was \
                             being read; run again once it is complete\n";
    static REPORTED: AtomicBool = AtomicBool::new(false);
    // Several threads may fault at once; the others fault again until the first has exited.
    if REPORTED.swap(true, SeqCst) {
        return;
    }
    hideseek::internals::remove_unfinished_outputs();
    // SAFETY: both calls are async-signal-safe, and the pointer and length are those of `MESSAGE`.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(1);
    }
}
