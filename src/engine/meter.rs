//! Keeps a search within its limits of memory and time, and lets the caller cancel it.

use crate::error::Error;
use crate::observer::Observer;
use crate::tuning::POLL_INTERVAL_NS;

/// Why a query was given up.
#[derive(Debug)]
pub enum Halt {
    /// The search needs more memory than the meter allows.
    Memory,
    /// The search takes longer than the meter allows.
    Effort,
    /// An error that more memory or time would not prevent.
    Failed(Error),
    /// A stored index cannot be trusted, so no other query can be answered either.
    Damaged(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The query at which an engine gave up, and why. The queries before it have been answered.
#[derive(Debug)]
pub struct Stopped {
    pub index: usize,
    pub halt: Halt,
}

/// Adds up the time that searches take. The time is estimated, from a fixed number of nanoseconds
/// for each operation. No clock is read, so the same input always leads to the same decisions.
pub struct Meter<'a> {
    max_bytes: u64,
    max_query_ns: u64,
    observer: &'a dyn Observer,
    /// The estimated time of all the queries so far.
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

    /// Records `ns` more time for the current query, whose search now takes `bytes` of memory.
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
