//! What a signal handler needs in order to end a run cleanly: the temporary files to delete, and
//! whether outputs are being committed, which must not stop half way.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int};
use std::path::Path;
use std::ptr;
use std::sync::atomic::{AtomicI32, AtomicPtr, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The paths of temporary files, where a signal handler can reach them without a lock.
static UNFINISHED: [AtomicPtr<c_char>; 8] = [const { AtomicPtr::new(ptr::null_mut()) }; 8];

/// One of the three values below, or the number of a signal that waits for a commit to end.
static STATE: AtomicI32 = AtomicI32::new(RUNNING);
const RUNNING: i32 = 0;
const COMMITTING: i32 = -1;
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

/// For a signal handler: returns true if a commit is under way, after which `signal` is raised
/// again. Otherwise no commit will start any more, and the caller must end the process.
pub fn defer_during_commit(signal: c_int) -> bool {
    let mut state = STATE.load(SeqCst);
    loop {
        let is_committing = !matches!(state, RUNNING | STOPPING);
        let next = if is_committing { signal } else { STOPPING };
        match STATE.compare_exchange(state, next, SeqCst, SeqCst) {
            Ok(_) => return is_committing,
            Err(current) => state = current,
        }
    }
}

/// Makes [`defer_during_commit`] hold signals back for as long as it lives.
pub struct CommitGuard {
    _one_at_a_time: MutexGuard<'static, ()>,
}

impl CommitGuard {
    /// Never returns if a handler on another thread is already ending the process.
    pub fn new() -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        let lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        while STATE.compare_exchange(RUNNING, COMMITTING, SeqCst, SeqCst).is_err() {
            std::thread::park();
        }
        Self { _one_at_a_time: lock }
    }
}

impl Drop for CommitGuard {
    fn drop(&mut self) {
        let state = STATE.swap(RUNNING, SeqCst);
        if state != COMMITTING {
            // SAFETY: `raise` has no preconditions. The handler that deferred the signal gets it.
            unsafe { libc::raise(state) };
        }
    }
}
