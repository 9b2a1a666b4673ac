//! How memory is divided. Every share of it is decided here.

use std::num::NonZero;

/// The memory of a solver unless it is given another, in bytes.
pub const DEFAULT_MEMORY: u64 = 512 << 20;

/// The command itself, and the mapped input round the cursor.
const PROGRAM_BYTES: u64 = 14 << 20;

/// One chunk of a file in all its forms, at worst, with a thread's stack.
const THREAD_BYTES: u64 = 3 << 20;

/// A thread that compresses takes about 2 MiB, and together they must be a small part of the memory.
const MEMORY_PER_COMPRESSING_THREAD: u64 = 32 << 20;

/// A thread that copies typed columns handles blocks of many MiB, and the allocator keeps the room of
/// those for that thread once they are freed. Up to 50 MiB a thread was measured, with cells of 900 KB.
const MEMORY_PER_COPYING_THREAD: u64 = 64 << 20;

/// `direct` streams in little memory, whatever the budget.
const MAX_SHARED_BYTES: u64 = 32 << 20;

/// Counting the sources and targets of a window takes less than a byte for this many cells.
const CELLS_PER_COUNTING_BYTE: u64 = 2;

/// The memory for searches, tables and rows, and the threads that share it.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub total: u64,
    pub threads: usize,
}

impl Budget {
    /// For a whole process that is to stay within `memory`, on up to `threads` threads (default: one
    /// for each core). It gets fewer if they would take over half of the memory.
    ///
    /// The total allows for one thread only, so that whether a query fits does not depend on their
    /// number. The others are paid for with fewer rows: see [`Self::further_threads`].
    pub fn of_process(memory: u64, threads: Option<NonZero<usize>>) -> Self {
        let wanted = threads.or_else(|| std::thread::available_parallelism().ok());
        let affordable = (memory / 2 / THREAD_BYTES).max(1);
        let threads = affordable.min(wanted.map_or(1, NonZero::get) as u64) as usize;
        Self { total: less(memory, PROGRAM_BYTES + THREAD_BYTES), threads }
    }

    /// The chunks of a file that all threads but the first hold.
    pub fn further_threads(self) -> u64 {
        (self.threads as u64 - 1) * THREAD_BYTES
    }

    /// One table with its queues, or an index that was asked for, if it needs that much.
    pub fn one_table(self) -> u64 {
        self.thirty_seconds(28)
    }

    /// An index that `auto` chooses to build, beside the rows from which it decided that.
    pub fn optional_index(self) -> u64 {
        self.thirty_seconds(24)
    }

    /// How many tables may be built at once, if each takes `builder_bytes`.
    pub fn builders(self, builder_bytes: u64) -> usize {
        (self.thirty_seconds(16) / builder_bytes.max(1)).clamp(1, self.threads as u64) as usize
    }

    /// How many of those builders may also search from many sources, if that takes `search_bytes`.
    pub fn multi_source_builders(self, builder_bytes: u64, search_bytes: u64) -> usize {
        let builders = self.builders(builder_bytes) as u64;
        let left = self.thirty_seconds(16).saturating_sub(builders * builder_bytes);
        (left / search_bytes.max(1)).min(builders) as usize
    }

    /// One thread's search.
    pub fn small_search(self) -> u64 {
        self.thirty_seconds(1) / self.threads as u64
    }

    /// A search that has outgrown its thread's share. Such searches take turns, so whether a query
    /// fits does not depend on the number of threads.
    pub fn large_search(self) -> u64 {
        self.thirty_seconds(26)
    }

    /// What an engine works out once for all threads.
    pub fn shared(self) -> u64 {
        self.thirty_seconds(2).min(MAX_SHARED_BYTES)
    }

    /// The text of the routes in all the chunks in flight.
    pub fn routes(self) -> u64 {
        self.thirty_seconds(4)
    }

    /// What is left for rows and cached tables on a board of `cells`, once the engines have
    /// `engine_bytes`. It is never nothing, as rows must get through.
    pub fn beside_engines(self, engine_bytes: u64, cells: u64) -> RowMemory {
        let taken = engine_bytes.saturating_add(cells / CELLS_PER_COUNTING_BYTE);
        RowMemory(self.total.saturating_sub(taken).max(self.thirty_seconds(1)))
    }

    fn thirty_seconds(self, count: u64) -> u64 {
        (u128::from(self.total) * u128::from(count) / 32) as u64
    }
}

/// The part of a [`Budget`] that rows and cached tables share.
#[derive(Clone, Copy, Debug)]
pub struct RowMemory(u64);

impl RowMemory {
    /// What is left if a file's reader, writer and chunks hold `bytes`.
    pub fn less(self, bytes: u64) -> Self {
        Self(less(self.0, bytes))
    }

    /// The most that cached tables may take while `row_bytes` of rows wait: half, and no more than
    /// leaves a sixteenth for grouping those rows.
    pub fn cache(self, row_bytes: u64) -> u64 {
        (self.0 / 2).min(self.0.saturating_sub(row_bytes + self.0 / 16))
    }

    /// The share for the routes of the rows that wait, if the output shows routes.
    pub fn routes(self) -> u64 {
        self.0 / 2
    }

    /// What rows may take beside `cache_bytes` of tables.
    pub fn rows(self, cache_bytes: u64) -> u64 {
        self.0 - cache_bytes.min(self.0 / 2)
    }
}

/// The default memory of a process whose container has this `limit`. The kernel's buffers and other
/// processes count towards that too.
pub fn default_within(limit: Option<u64>) -> u64 {
    limit.map_or(DEFAULT_MEMORY, |limit| DEFAULT_MEMORY.min(limit / 4 * 3))
}

/// The most of a process's `memory` that a reader or a writer may fill with something that it must
/// hold whole, such as a batch of Arrow or the text of a workbook.
pub fn loaded_whole(memory: u64) -> u64 {
    memory / 2
}

/// The same for one of several things that it holds at once, such as the pages of Parquet.
pub fn one_of_several(memory: u64) -> u64 {
    memory / 4
}

/// How many of a process's `threads` may compress its output.
pub fn compressing_threads(memory: u64, threads: usize) -> usize {
    (memory / MEMORY_PER_COMPRESSING_THREAD).clamp(1, threads as u64) as usize
}

/// How many of a process's `threads` may work if columns are copied from or to Parquet or Arrow.
pub fn copying_threads(memory: u64, threads: usize) -> usize {
    (memory / MEMORY_PER_COPYING_THREAD).clamp(1, threads as u64) as usize
}

/// Memory that is too small for its `overhead` still gives a quarter to the work.
fn less(memory: u64, overhead: u64) -> u64 {
    memory.saturating_sub(overhead).max(memory / 4)
}
