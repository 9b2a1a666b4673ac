//! Lets Python exit while a daemon thread reads an Arrow stream.
//!
//! A stream's producer may run Python code. Before 3.14, Python ends a thread that tries that during
//! its exit, and if the thread is within C++ or Rust, the process aborts. So the exit waits for the
//! batches that are being read, and no other thread reads any more.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::exceptions::PySystemExit;
use pyo3::prelude::*;

/// A producer that takes longer than this for a batch is taken to be waiting for input.
const MAX_WAIT: Duration = Duration::from_secs(2);

static EXITING_THREAD: OnceLock<ThreadId> = OnceLock::new();
static READERS: AtomicUsize = AtomicUsize::new(0);

pub fn register_hook(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let hook = wrap_pyfunction!(wait_for_readers, module)?;
    module.py().import("atexit")?.call_method1("register", (hook,)).map(drop)
}

#[pyfunction]
fn wait_for_readers(py: Python<'_>) {
    EXITING_THREAD.get_or_init(|| thread::current().id());
    let start = Instant::now();
    py.detach(|| {
        while READERS.load(SeqCst) > 0 && start.elapsed() < MAX_WAIT {
            thread::sleep(Duration::from_millis(1));
        }
    });
}

/// Holds up Python's exit until it is dropped.
pub struct Reading(());

impl Reading {
    pub fn start() -> PyResult<Self> {
        READERS.fetch_add(1, SeqCst);
        let reading = Self(());
        check_exit().map(|()| reading)
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        READERS.fetch_sub(1, SeqCst);
    }
}

/// Raises `SystemExit`, which ends a thread quietly, if another thread is ending Python.
pub fn check_exit() -> PyResult<()> {
    match EXITING_THREAD.get() {
        Some(&exiting) if exiting != thread::current().id() => Err(PySystemExit::new_err(())),
        _ => Ok(()),
    }
}
