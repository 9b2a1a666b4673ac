//! Keeps a search within its memory and effort, and lets the caller cancel it.

use crate::error::Error;
use crate::observer::Observer;
use crate::tuning::POLL_INTERVAL_NS;

/// Why a query was given up.
#[derive(Debug)]
pub enum Halt {
    /// It needs more than the meter's memory.
    Memory,
    /// It takes longer than the meter allows.
    Effort,
    /// More of either would not help.
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The query of a batch at which a worker gave up. Those before it are answered.
#[derive(Debug)]
pub struct Stopped {
    pub index: usize,
    pub halt: Halt,
}

/// Adds up the work that searches report. It counts operations at fixed prices rather than read a
/// clock, so the same input always takes the same decisions.
pub struct Meter<'a> {
    max_bytes: u64,
    max_query_ns: u64,
    observer: &'a dyn Observer,
    /// The work so far.
    pub spent_ns: u64,
    query_ns: u64,
    next_poll_ns: u64,
}

impl<'a> Meter<'a> {
    /// Allows each query `max_bytes` and `max_query_ns`.
    pub fn new(max_bytes: u64, max_query_ns: u64, observer: &'a dyn Observer) -> Self {
        let next_poll_ns = POLL_INTERVAL_NS;
        Self { max_bytes, max_query_ns, observer, spent_ns: 0, query_ns: 0, next_poll_ns }
    }

    pub fn max_bytes(&self) -> u64 {
        self.max_bytes
    }

    pub fn start_query(&mut self) {
        (self.query_ns, self.next_poll_ns) = (0, POLL_INTERVAL_NS);
    }

    /// Records `ns` more work on the current query, which now holds `bytes`.
    #[inline]
    pub fn charge(&mut self, ns: u64, bytes: u64) -> Result<(), Halt> {
        self.spent_ns += ns;
        self.query_ns += ns;
        if bytes > self.max_bytes {
            return Err(Halt::Memory);
        }
        if self.query_ns > self.max_query_ns {
            return Err(Halt::Effort);
        }
        if self.query_ns >= self.next_poll_ns {
            self.next_poll_ns = self.query_ns + POLL_INTERVAL_NS;
            if self.observer.is_cancelled() {
                return Err(Error::Cancelled.into());
            }
        }
        Ok(())
    }
}
