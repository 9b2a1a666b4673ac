//! The library's errors and panics as Python exceptions, with remedies in terms of keywords.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hideseek::{Error, Remedy};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// The exception for `error`.
pub fn exception(error: Error) -> PyErr {
    match error {
        // `Batch` names the row of its own errors. This one is from a single query, so it has no
        // row.
        Error::InBatch { error, .. } => exception_at("", &error),
        other => exception_at("", &other),
    }
}

/// The exception for `error`, with a message that starts with `place`.
pub fn exception_at(place: &str, error: &Error) -> PyErr {
    let mut message = format!("{place}{}", error.problem());
    if let Some(remedy) = error.remedy() {
        message = format!("{message}; {}", advice(&remedy));
    }
    match error {
        Error::Memory { .. } => PyMemoryError::new_err(message),
        // The kind picks the subclass of `OSError`.
        Error::Io { source, .. } => io::Error::new(source.kind(), message).into(),
        _ => PyValueError::new_err(message),
    }
}

fn advice(remedy: &Remedy) -> String {
    match remedy {
        Remedy::RaiseMax => "pass a larger max=".into(),
        Remedy::LowerMax => "pass a smaller max=".into(),
        Remedy::LowerMin => "pass a smaller min=".into(),
        Remedy::ScaleDownCosts => "scale down the costs in moves=".into(),
        Remedy::RestrictMove => "give it a condition in moves=, or pass a smaller max=".into(),
        Remedy::RaiseMemory => "pass a larger memory=".into(),
        Remedy::RaiseMemoryOrLowerMax => "pass a larger memory= or a smaller max=".into(),
        Remedy::LowerThreads => "pass a smaller threads=".into(),
        Remedy::PrecomputeTables => "pass sources= to write tables instead".into(),
        Remedy::UseEngine(names) => {
            let choices: Vec<_> = names.iter().map(|name| format!("engine=\"{name}\"")).collect();
            format!("pass {}", choices.join(" or "))
        }
        other => other.to_string(),
    }
}

/// Runs `work`, and turns a panic into a `RuntimeError`. pyo3's own `PanicException` does not
/// derive from `Exception`, so it would end a worker process instead of failing one task.
pub fn catch_panic<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let reason = panic.downcast_ref::<String>().map(String::as_str);
        let reason = reason.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason given");
        Err(PyRuntimeError::new_err(format!("internal error in hideseek: {reason}")))
    })
}
