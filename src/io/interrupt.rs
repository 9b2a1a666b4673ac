//! Lets work that must not stop half way, such as committing outputs, put off a signal.
//!
//! The command's signal handler sets [`SIGNALLED`] and wakes a thread, which waits for the guarded
//! work and then ends the process. Without that handler, a guard does nothing.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

/// Whether a signal has asked the process to end.
pub static SIGNALLED: AtomicBool = AtomicBool::new(false);

static LIVE_GUARDS: AtomicUsize = AtomicUsize::new(0);

/// Keeps a signal from ending the process for as long as it lives. Guards must not be nested.
pub struct SignalGuard(());

impl SignalGuard {
    /// Never returns if a signal has already come.
    pub fn acquire() -> Self {
        // Counting comes first, so that a signal that the check misses will wait for this guard.
        LIVE_GUARDS.fetch_add(1, SeqCst);
        if SIGNALLED.load(SeqCst) {
            release_guard();
        }
        Self(())
    }

    /// Whether a signal is waiting, so that the guarded work should end soon.
    pub fn is_signalled(&self) -> bool {
        SIGNALLED.load(SeqCst)
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        release_guard();
    }
}

fn release_guard() {
    LIVE_GUARDS.fetch_sub(1, SeqCst);
    stop_if_signalled();
}

/// Never returns if a signal has come, so that this thread cannot end the run in another way.
pub fn stop_if_signalled() {
    while SIGNALLED.load(SeqCst) {
        thread::park();
    }
}

/// Waits until no work is guarded. Once [`SIGNALLED`] is set, no more can start.
pub fn wait_for_guarded_work() {
    while LIVE_GUARDS.load(SeqCst) > 0 {
        thread::sleep(Duration::from_millis(1));
    }
}
