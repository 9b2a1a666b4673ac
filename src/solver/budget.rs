//! How a solver divides its memory.

/// The memory of a solver unless it is given another, in bytes.
pub const DEFAULT_MEMORY: u64 = 512 << 20;

/// A part of the whole budget.
#[derive(Clone, Copy)]
struct Share {
    thirty_seconds: u64,
}

/// One table with its queues, if it needs that much.
const ONE_TABLE: Share = Share { thirty_seconds: 28 };
/// All the tables that are built at once, if there are several.
const CONCURRENT_TABLES: Share = Share { thirty_seconds: 16 };
/// One search that has outgrown its thread's share. Such searches take turns, so whether a query
/// fits does not depend on the number of threads.
const LARGE_SEARCH: Share = Share { thirty_seconds: 26 };
/// The searches of all threads together.
const SMALL_SEARCHES: Share = Share { thirty_seconds: 1 };
/// What an engine works out once for all its workers.
const SHARED: Share = Share { thirty_seconds: 2 };
/// Rows that wait to be grouped, when there is next to nothing left for them.
const MIN_ROWS: Share = Share { thirty_seconds: 1 };

/// `direct` streams in little memory, whatever the budget.
const MAX_SHARED_BYTES: u64 = 32 << 20;

/// Two bitmaps of the board, with their counts, take less than a byte for this many cells.
const CELLS_PER_CENSUS_BYTE: u64 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub total: u64,
    pub threads: usize,
}

impl Budget {
    fn share(self, share: Share) -> u64 {
        (u128::from(self.total) * u128::from(share.thirty_seconds) / 32) as u64
    }

    pub fn one_table(self) -> u64 {
        self.share(ONE_TABLE)
    }

    pub fn large_search(self) -> u64 {
        self.share(LARGE_SEARCH)
    }

    pub fn small_search(self) -> u64 {
        self.share(SMALL_SEARCHES) / self.threads as u64
    }

    pub fn shared(self) -> u64 {
        self.share(SHARED).min(MAX_SHARED_BYTES)
    }

    /// How many tables may be built at once, if each takes `worker_bytes`.
    pub fn builders(self, worker_bytes: u64) -> usize {
        (self.share(CONCURRENT_TABLES) / worker_bytes.max(1)).clamp(1, self.threads as u64) as usize
    }

    /// What is left for rows and cached tables, once the engines have `engine_bytes`.
    pub fn spare(self, engine_bytes: u64, cells: u64) -> u64 {
        let census = cells / CELLS_PER_CENSUS_BYTE;
        self.total.saturating_sub(engine_bytes).saturating_sub(census).max(self.share(MIN_ROWS))
    }
}
