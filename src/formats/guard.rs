//! Keeps damaged or oversized input from bringing the program down inside another crate's decoder.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use crate::error::{Diagnostic, Error, Remedy};
use crate::rows::printable;
use crate::units::Bytes;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread will become an error, so that a panic hook should not print it.
pub fn panic_is_caught() -> bool {
    IS_GUARDED.get()
}

/// Why a file cannot be read any further.
#[derive(Clone, Debug)]
pub(super) enum Fault {
    /// The file is damaged, for the reason that the decoder gives.
    Damaged(String),
    /// The file may be sound, but has something that cannot be read. This is the whole message.
    Unsupported(String),
    /// Something that must be in memory all at once does not fit its share of that.
    TooLarge { what: &'static str, needed: u64, available: u64 },
}

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::damaged(error)
    }
}

impl Fault {
    pub fn damaged(reason: impl Display) -> Self {
        Self::Damaged(shorten(reason))
    }

    /// For a schema that the decoder refuses.
    #[cfg(feature = "columnar")]
    pub fn unknown_type(reason: impl Display) -> Self {
        Self::Unsupported(format!(
            "a column has a type that cannot be read, or the file is damaged ({}); cast the column \
             or leave it out",
            shorten(reason)
        ))
    }

    #[cfg(feature = "xlsx")]
    pub fn long_row() -> Self {
        Self::Unsupported("a cell or a row is longer than the limit of 1 MiB; shorten it".into())
    }

    /// Fails if `what` needs more than is `available`.
    pub fn check_size(what: &'static str, needed: u64, available: u64) -> Result<(), Self> {
        if needed > available { Err(Self::TooLarge { what, needed, available }) } else { Ok(()) }
    }

    /// The problem and its remedy. `format` is what messages call the kind of file.
    pub fn diagnostic(&self, format: &str) -> Diagnostic {
        match self {
            Self::Damaged(reason) => Diagnostic::new(format_args!(
                "the file is truncated, damaged or not {format} ({reason})"
            ))
            .with_remedy(Remedy::ReplaceFileOrNameFormat),
            Self::Unsupported(problem) => Diagnostic::new(problem),
            &Self::TooLarge { what, needed, available } => {
                Diagnostic::over_budget(format!("{what} expands to {}", Bytes(needed)), available)
            }
        }
    }

    /// As an error of the whole `file`.
    pub fn in_file(&self, file: &str, format: &str) -> Error {
        Error::in_file(file, None, self.diagnostic(format))
    }
}

/// Cuts a decoder's reason short, as it may quote any amount of the file.
fn shorten(reason: impl Display) -> String {
    const MAX_BYTES: usize = 200;
    let reason = reason.to_string();
    printable(&reason.as_bytes()[..reason.len().min(MAX_BYTES)])
}

/// Runs a decoder that may panic on damaged input. What it was working on must not be used again
/// after a fault.
pub(super) fn guarded<T>(decode: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|_| Err(Fault::damaged("its parts contradict each other")))
}
