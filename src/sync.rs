//! Locking without ceremony.

use std::sync::{Mutex, MutexGuard};

/// Locks `mutex`. It is poisoned only if another thread has panicked, and that panic spreads.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("another thread panicked")
}
