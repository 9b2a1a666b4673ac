//! Long work without the GIL, which Ctrl-C can stop.
//!
//! Python runs signal handlers only on its main thread, and only when that thread polls for them.
//! So the work gets a thread of its own while the caller waits and polls. The work owns all its
//! data, so after a signal the caller can return without waiting for a step that cannot be
//! cancelled, such as building one large table.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use hideseek::Observer;
use pyo3::prelude::*;

use crate::errors::catch_panic;

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Cancellation(AtomicBool);

impl Observer for Cancellation {
    fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Runs `work` and returns its result, or else the exception that a signal handler raises
/// meanwhile.
pub fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Observer) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let cancellation = Arc::new(Cancellation::default());
    let observer = cancellation.clone();
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().name("hideseek".into()).spawn(move || {
        // The receiver is gone if the caller was interrupted.
        let _ = sender.send(catch_panic(|| work(&*observer)));
    })?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_CHECK_INTERVAL) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => unreachable!("the work's panics are caught"),
            }
            if let Err(interruption) = check_signals() {
                cancellation.0.store(true, Relaxed);
                return Err(interruption);
            }
        }
    })
}

/// Runs Python's signal handlers from a thread that has released the GIL.
pub fn check_signals() -> PyResult<()> {
    Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))
}
