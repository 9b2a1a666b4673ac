//! What a signal handler needs in order to end a run cleanly: the temporary files to delete, and
//! whether work is under way that must not stop half way, such as committing the outputs.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int};
use std::path::Path;
use std::ptr;
use std::sync::atomic::{AtomicI32, AtomicPtr, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The paths of temporary files, where a signal handler can reach them without a lock.
static UNFINISHED: [AtomicPtr<c_char>; 8] = [const { AtomicPtr::new(ptr::null_mut()) }; 8];

/// One of the three values below, or the number of a signal that waits for a guard to be dropped.
static STATE: AtomicI32 = AtomicI32::new(RUNNING);
const RUNNING: i32 = 0;
const GUARDED: i32 = -1;
const STOPPING: i32 = -2;

/// Lists a path for [`remove_unfinished_outputs`] for as long as it lives.
pub struct Unfinished(Option<&'static AtomicPtr<c_char>>);

impl Unfinished {
    /// No command has more than three at once, so in the binary there is always a free slot.
    pub fn new(path: &Path) -> Self {
        // The string is never freed, since a handler on another thread may be reading it.
        let path = CString::new(path.as_os_str().as_encoded_bytes()).unwrap_or_default().into_raw();
        let claim = |slot: &&AtomicPtr<_>| {
            slot.compare_exchange(ptr::null_mut(), path, SeqCst, SeqCst).is_ok()
        };
        Self(UNFINISHED.iter().find(claim))
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        self.0.inspect(|slot| slot.store(ptr::null_mut(), SeqCst));
    }
}

/// Deletes the temporary files of outputs not yet committed. Safe to call in a signal handler.
pub fn remove_unfinished_outputs() {
    #[cfg(unix)]
    for path in UNFINISHED.iter().map(|slot| slot.load(SeqCst)).filter(|path| !path.is_null()) {
        // SAFETY: the pointer came from `CString::into_raw` and is never freed.
        unsafe { libc::unlink(path) };
    }
}

/// For a signal handler: returns true if a [`SignalGuard`] lives, after which `signal` is raised
/// again. Otherwise no guard will be made any more, and the caller must end the process.
pub fn defer_if_guarded(signal: c_int) -> bool {
    let mut state = STATE.load(SeqCst);
    loop {
        let is_guarded = !matches!(state, RUNNING | STOPPING);
        let next = if is_guarded { signal } else { STOPPING };
        match STATE.compare_exchange(state, next, SeqCst, SeqCst) {
            Ok(_) => return is_guarded,
            Err(current) => state = current,
        }
    }
}

/// Makes [`defer_if_guarded`] hold signals back for as long as it lives.
pub struct SignalGuard {
    _one_at_a_time: MutexGuard<'static, ()>,
}

impl SignalGuard {
    /// Never returns if a handler on another thread is already ending the process.
    pub fn acquire() -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        let lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        while STATE.compare_exchange(RUNNING, GUARDED, SeqCst, SeqCst).is_err() {
            std::thread::park();
        }
        Self { _one_at_a_time: lock }
    }

    /// Whether a signal is being held back, so that the work should end soon.
    pub fn is_signalled(&self) -> bool {
        STATE.load(SeqCst) != GUARDED
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        let state = STATE.swap(RUNNING, SeqCst);
        if state != GUARDED {
            // SAFETY: `raise` has no preconditions. The handler that deferred the signal gets it.
            unsafe { libc::raise(state) };
        }
    }
}
