//! Leaves no temporary file behind when a signal ends the run.
//!
//! The handlers are our own because a fault in a mapped file cannot be put off to another thread:
//! returning from SIGBUS only repeats it.

#![allow(unsafe_code)]

#[cfg(unix)]
pub use unix::install;

/// Other systems keep their defaults, so an interrupted run may leave its temporary file.
#[cfg(not(unix))]
pub fn install() {}

#[cfg(unix)]
mod unix {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    use std::{mem, ptr};

    use hideseek::io::{defer_if_guarded, remove_unfinished_outputs};
    use libc::c_int;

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

    /// Signals after which the thread cannot go on. SIGSEGV stays with Rust's runtime, which reports
    /// a stack overflow and then aborts.
    const CRASH_SIGNALS: [c_int; 5] =
        [libc::SIGABRT, libc::SIGFPE, libc::SIGILL, libc::SIGSYS, libc::SIGTRAP];

    /// Installs the handlers.
    pub fn install() {
        for signal in STOP_SIGNALS {
            handle_if_default(signal, on_stop);
        }
        #[cfg(target_os = "linux")]
        for signal in (libc::SIGRTMIN()..=libc::SIGRTMAX()).chain([libc::SIGIO, libc::SIGPWR]) {
            handle_if_default(signal, on_stop);
        }
        for signal in CRASH_SIGNALS {
            handle_if_default(signal, clean_up_and_die);
        }
        // SAFETY: the handler makes only async-signal-safe calls, and takes no lock.
        unsafe {
            libc::signal(libc::SIGBUS, on_lost_page as *const () as libc::sighandler_t);
            // Exceeding `ulimit -f` then fails the write, like a full disk.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        }
    }

    /// Leaves alone a signal that is ignored, as under `nohup`, or that a profiler handles.
    fn handle_if_default(signal: c_int, handler: extern "C" fn(c_int)) {
        // SAFETY: all zeros is a valid `sigaction`, and the pointers outlive the calls. The handlers
        // of this module make only async-signal-safe calls, and take no lock.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            if action.sa_sigaction == libc::SIG_DFL {
                action.sa_sigaction = handler as libc::sighandler_t;
                // Without SA_NODEFER, a signal raised in its own handler would wait for its return.
                action.sa_flags = libc::SA_RESTART | libc::SA_NODEFER;
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
    }

    extern "C" fn on_stop(signal: c_int) {
        if !defer_if_guarded(signal) {
            clean_up_and_die(signal);
        }
    }

    extern "C" fn clean_up_and_die(signal: c_int) {
        remove_unfinished_outputs();
        // SAFETY: all three calls are async-signal-safe.
        unsafe {
            // Dying of the signal tells the shell why we ended.
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
            // Process 1, as in a container, survives that. It exits with the code a shell would show.
            libc::_exit(128 + signal);
        }
    }

    extern "C" fn on_lost_page(_: c_int) {
        const MESSAGE: &[u8] = b"error: a mapped input file was truncated, or its disk failed, \
                                 while it was being read; run again once it is complete\n";
        static REPORTED: AtomicBool = AtomicBool::new(false);
        // Several threads may fault at once; the others fault again until the first has exited.
        if REPORTED.swap(true, SeqCst) {
            return;
        }
        remove_unfinished_outputs();
        // SAFETY: both calls are async-signal-safe, and the pointer and length are those of `MESSAGE`.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(1);
        }
    }
}
