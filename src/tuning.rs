//! The tuning constants of the engines and the planner. None of them changes an answer.
//!
//! Prices are nanoseconds of one thread, read off `cargo bench --bench parts`. Only their ratios
//! matter, and those only near a break-even point, where either choice is good.

// Those for streams have no use without files.
#![cfg_attr(not(feature = "files"), allow(dead_code))]

/// The limits that decide between a special path and the general one. Tests lower them, so that
/// small boards reach every case.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// Whether a special path is left out under rules where it would be slower.
    pub skips_slower_paths: bool,
    /// The fewest tables for each thread that repay setting up a search from many sources.
    pub min_tables_for_lanes: u64,
    /// The fewest sources that `bfs` searches from at once.
    pub min_lanes: usize,
    /// A lane is given up if a route takes this many moves.
    pub max_lane_depth: u8,
    /// A count in a lane is large, and is found again afterwards, if it is this or more. At least 2.
    pub min_large_ways: u16,
    /// A lane is given up if it has more than one large count for every this many cells.
    pub cells_per_large_count: u64,
    /// The level tables of `direct` have at most this many rows in all. Deeper levels would miss
    /// the cache, and few queries reach them.
    pub max_level_rows: u64,
}

impl Thresholds {
    /// What every solver has outside the tests.
    pub const DEFAULT: Self = Self {
        skips_slower_paths: true,
        min_tables_for_lanes: 32,
        min_lanes: 16,
        max_lane_depth: u8::MAX,
        min_large_ways: u16::MAX,
        cells_per_large_count: 32,
        max_level_rows: 1 << 17,
    };
}

/// `bfs` under one cost, for each move of each cell.
pub const BREADTH_FIRST_NS_PER_MOVE: f64 = 1.1;
/// Likewise under a *shallow* rule, whose moves lead far both ways. Its frontiers are wide and
/// scattered, and defeat the branch predictor.
pub const SHALLOW_NS_PER_MOVE: f64 = 2.7;
/// `bfs` under several costs, likewise.
pub const BY_COST_NS_PER_MOVE: f64 = 6.0;
/// `sweep`, for each cell.
pub const SWEEP_NS_PER_CELL: f64 = 0.1;

/// Setting a cell of one table to unreached, in the cache.
pub const CLEAR_TABLE_NS_PER_CELL: f64 = 0.08;
/// Likewise for all the lanes of a search from many sources, which do not fit the cache.
pub const CLEAR_LANES_NS_PER_CELL: f64 = 7.0;

/// A move leads *far* if it crosses more than one in this many of the board's cells.
pub const FAR_MOVE_FRACTION: u64 = 16;
/// `bfs` from many sources, for each move out of each cell of each frontier.
pub const MULTI_SOURCE_NS_PER_MOVE: f64 = 3.6;
/// How many of its frontiers hold a typical cell, if the sources are next to each other. It is one
/// more each time that their distance doubles, up to the figure for scattered sources.
pub const NEIGHBOURS_VISITS_PER_CELL: f64 = 3.5;
pub const SCATTERED_VISITS_PER_CELL: f64 = 9.5;
/// After a search from many sources has proved slower than single ones, this many are skipped.
pub const SEARCHES_SKIPPED_AFTER_LOSS: u32 = 32;

/// `direct` under the classic moves, for each query.
pub const CLASSIC_NS: f64 = 2.0;
/// `direct`, for each cell of the table of walks.
pub const WALK_SETUP_NS_PER_CELL: f64 = 100.0;
/// `direct`, for a query that its level tables answer, before any level.
pub const LEVEL_QUERY_NS: u64 = 3;
/// `direct`, for each entry of a level table that a query reads.
pub const LEVEL_ENTRY_NS: u64 = 3;
/// Likewise in a table with more than two entries in a row, whose loop is not unrolled.
pub const WIDE_LEVEL_ENTRY_NS: u64 = 8;
/// `direct`, for each level that the loop for one multiplier climbs.
pub const CLIMB_NS_PER_LEVEL: u64 = 8;
/// `direct`, for starting a search.
pub const SEARCH_NS: u64 = 100;
/// `direct`, for each takeoff that a search considers.
pub const SEARCH_NS_PER_TAKEOFF: u64 = 25;
/// `direct`, for each cell of a walk that is counted near an edge of the board.
pub const EDGE_NS_PER_CELL: u64 = 60;

/// `direct`, for each point of a grid, and for each link from its window.
pub const GRID_NS_PER_POINT: f64 = 4.0;
pub const GRID_NS_PER_LINK: f64 = 0.3;
/// `direct`, for each link of a grid along which it counts ways.
pub const GRID_NS_PER_USED_LINK: u64 = 30;

/// `meet`, for each move of each cell that it leaves.
pub const MEET_NS_PER_MOVE: u64 = 6;
/// Likewise where it searches breadth-first.
pub const MEET_NS_PER_BREADTH_FIRST_MOVE: u64 = 4;
/// What it adds to either if the move is a formula that has to be evaluated.
pub const MEET_NS_PER_FORMULA: u64 = 12;
/// `meet`, for each distinct cost that it reaches.
pub const MEET_NS_PER_LEVEL: u64 = 80;
/// `meet`, for each cell of the board, when it first touches its arrays.
pub const DENSE_SETUP_NS_PER_CELL: u64 = 20;
/// `meet`, for a typical query before any has been measured.
pub const MEET_QUERY_NS: f64 = 30_000.0;

/// Building the index, for each cell, and for each pair of neighbours that is joined.
pub const INDEX_NS_PER_CELL: f64 = 350.0;
pub const INDEX_NS_PER_WORK: f64 = 20.0;
/// A query from the index, whose labels are not in the cache.
pub const INDEX_QUERY_NS: u64 = 100;
/// Finding out whether a rule has a small index takes about a twentieth of this.
pub const MIN_NS_TO_CONSIDER_INDEX: f64 = 40e6;
/// `auto` allows a build this share of the time that it stands to save. A hopeless one shows that
/// after about a sixth of its allowance.
pub const INDEX_ALLOWANCE_SHARE: f64 = 0.3;
/// After a build has failed, `auto` tries again once it would have saved this many times as much.
pub const INDEX_RETRY_FACTOR: f64 = 8.0;
/// While an index is an option, `auto` decides on it once it has read this fraction of a window.
pub const WINDOWS_PER_TRIAL_WINDOW: u64 = 8;

/// The work between two checks for cancellation.
pub const POLL_INTERVAL_NS: u64 = 1_000_000;

/// Below this many queries, building the classic kernel's table would cost more than it saves.
pub const MIN_KERNEL_QUERIES: usize = 2048;

/// A level table of `direct` is built once this many times fewer queries than it has rows have
/// wanted it: a row costs about that much less than a search.
pub const LEVEL_ROWS_PER_QUERY: u64 = 4;
/// Likewise for the flat array of walks, whose rows are cheaper.
pub const FLAT_ROWS_PER_QUERY: u64 = 16;
/// After this many queries one at a time, `direct` expects more, and uses its level tables for them.
pub const MAX_SINGLE_SEARCHES: u64 = 64;
/// A level with more takeoffs than this in a row is no quicker than a search.
pub const MAX_LEVEL_WIDTH: usize = 48;

/// The points of the grid of `direct` have at most this many parents in all, which is enough for
/// four multipliers on any board, and takes a few MiB. A query that needs more goes to the search.
pub const MAX_GRID_PARENTS: usize = 1 << 19;
/// The tables of its links have at most this many entries, to stay in the cache.
pub const MAX_GRID_LINKS: u64 = 1 << 16;
/// It finishes routes near the lower edge from remembered searches, if no position there is above
/// this. Otherwise too few queries would share them.
pub const MAX_LOW_POSITION: u64 = 1 << 12;

/// `meet` keeps its labels in arrays, not hash maps, on boards of up to this many cells. Beyond
/// that, the arrays miss the cache more often than the maps do.
pub const MAX_DENSE_CELLS: u64 = 1 << 18;
/// `meet` searches breadth-first in one array on boards of up to this many cells, memory allowing.
/// It is the largest size at which that was measured to beat the hash maps.
pub const MAX_BREADTH_FIRST_CELLS: u64 = 1 << 24;

/// Sorting a row into its group, looking it up in a table and fetching the answer back.
pub const GROUPING_NS_PER_ROW: f64 = 20.0;

/// Searching backwards is slower for each table, so it needs this many sources for each target.
pub const SOURCES_PER_TARGET: u64 = 4;

/// A batch of at most this many queries is not sampled: that would cost as much as answering it.
pub const MAX_UNSAMPLED_ROWS: usize = 8;
/// The planner tries up to this many queries of a batch, in runs of [`SAMPLE_RUN`].
pub const SAMPLE_ROWS: usize = 256;
pub const SAMPLE_RUN: usize = 4;
/// Of a large batch it tries one in this many, since a few costly queries may take most of the time.
pub const ROWS_PER_SAMPLE_ROW: usize = 1024;
/// For that it may spend this much more for each row of the batch.
pub const SAMPLE_NS_PER_ROW: f64 = 0.4;

/// A query may always take this long before a table is built for it instead.
pub const MIN_QUERY_ALLOWANCE_NS: f64 = 20_000.0;

/// A chunk should take about this long: enough to hide handing it over, and short enough for all
/// threads to end together.
pub const CHUNK_NS: f64 = 1_000_000.0;
/// The most rows in a chunk: with their text and answers, they fit in one core's L2 cache.
pub const MAX_CHUNK_ROWS: usize = 1 << 14;
/// The fewest rows in a chunk. Engines take their quickest paths only for more than one.
pub const MIN_CHUNK_ROWS: usize = 4;

/// The rows of one parallel task while a batch is grouped: enough to make its overhead vanish.
pub const ROWS_PER_TASK: usize = 1 << 16;

/// The counting sort asks for a row's slot this many rows before it stores to it.
pub const PREFETCHED_ROWS: usize = 24;

/// With more cells than this for each row, sorting a batch's positions is quicker than marking
/// them in a bitmap of the board.
pub const MAX_BITMAP_CELLS_PER_ROW: u64 = 512;

/// Each chunk of a stream may be this many times as large as the one before.
pub const CHUNK_GROWTH: usize = 4;
/// This many rows are expected to follow for each that has been read. So at most about this
/// fraction of the tables' time is spent before it turns to them.
pub const ROWS_EXPECTED_PER_ROW_SEEN: f64 = 8.0;
/// After this many rows their cost has settled, and the size of a file may say that it is longer.
pub const SETTLED_ROWS: u64 = 1 << 16;
/// Beside a row that takes this long, collecting it costs nothing.
pub const COSTLY_ROW_NS: f64 = 100.0 * GROUPING_NS_PER_ROW;
/// The rows of a chunk from which the number of distinct sources is estimated.
pub const DISTINCT_SAMPLE_ROWS: usize = 1024;

/// A window is cut into at least this many chunks for each thread, of at least so many rows.
pub const MIN_CHUNKS_PER_THREAD: usize = 8;
pub const MIN_WINDOW_CHUNK_ROWS: usize = 64;

/// The memory of one window of a spill is at least this, and this fraction of the spill so far.
pub const SPILL_WINDOW_BYTES: u64 = 32 << 20;
pub const SPILLED_BYTES_PER_WINDOW_BYTE: u64 = 64;
/// One file of a spill holds at least this or half the memory, and this fraction of the spill so far.
pub const SPILL_SEGMENT_BYTES: u64 = 128 << 20;
pub const SPILLED_BYTES_PER_SEGMENT_BYTE: u64 = 8;
/// The most rows of a spill that are looked up at once. More would only miss the cache.
pub const MAX_MERGED_ROWS: usize = 1 << 21;
