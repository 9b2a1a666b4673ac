//! The driver: takes rows in, has them answered, and hands the answers on in input order.
//!
//! Files, the library's slices and Python's arrays all come through here. Rows go one of three ways:
//!
//! | Way | When | Memory |
//! | --- | --- | --- |
//! | chunk by chunk | single queries are cheaper than tables, or there is an index | one chunk for each thread |
//! | in windows, each [grouped by source](by_source) | the rows fit in memory, or else their tables do | one window, and the cache |
//! | a range of sources at a time | neither fits, so each window would build the tables again | the rows of one range |
//!
//! A slice can be read again and again. So it is planned as a whole, and for the third way it is
//! scanned once for each range. A stream can be read only once. So it starts chunk by chunk until
//! tables look cheaper, and for the third way its rows wait on disk.

use super::answer_slice::AnswerSlice;
use super::by_source::{self, Grouped};
use super::chunk_solver::ChunkSolver;
use super::first_routes::FirstRoutes;
use super::indexing;
use super::ordered::{Stages, read_from};
use super::plan::Plan;
use super::query_list::QueryList;
use super::sink::{Answered, Pending, Sink};
use super::slices::{self, SliceSink, SourceRange};
use super::state::State;
use super::window::Window;
use crate::error::{Error, Result};
use crate::game::Chunk;
use crate::observer::Observer;
use crate::tuning::MAX_CHUNK_ROWS;
#[cfg(feature = "files")]
use {
    super::budget::RowMemory,
    super::first_routes::TYPICAL_BYTES_PER_ROUTE,
    super::pace::Pace,
    super::spill::Spill,
    super::stream::{Stream, StreamReader},
    super::window::{self, Windows},
    crate::buffer::BufferPool,
    crate::tuning::WINDOWS_PER_TRIAL_WINDOW,
    serde::{Serialize, de::DeserializeOwned},
};

/// What all three ways share.
#[derive(Clone, Copy)]
pub struct Driver<'a> {
    pub state: &'a State,
    pub observer: &'a dyn Observer,
}

/// One thread's engine and buffers.
struct Worker<'a, K: Sink> {
    solver: ChunkSolver<'a>,
    chunk: Chunk,
    encoded: K::Encoded,
}

impl Driver<'_> {
    /// Answers the caller's `queries` into the caller's `answers`.
    pub fn solve_slices(self, queries: QueryList<'_>, mut answers: AnswerSlice<'_>) -> Result<()> {
        let (state, rows) = (self.state, queries.rows());
        indexing::require(state, self.observer)?;
        let mut plan = Plan::for_unchecked(state, queries)?;
        if plan.gives_way_to_index(state, rows, self.observer)? {
            plan = Plan::new(state, queries)?;
        }
        let mut window_rows = rows;
        if let Some(tables) = &mut plan.tables {
            let memory = state.row_memory();
            if state.keeps_tables {
                tables.evict_others(memory.cache(0));
                tables.keep_within(memory.cache(0));
            }
            let row_bytes = memory.rows(tables.cache_bytes());
            window_rows = (row_bytes / by_source::bytes_per_row(state.width)) as usize;
            window_rows = window_rows.min(by_source::MAX_ROWS);
            if rows > window_rows && tables.would_be_rebuilt() {
                let ranges = slices::cut_by_source(state, tables, queries, row_bytes);
                return self.solve_ranges(&ranges, queries, answers);
            }
        }
        let sink = SliceSink::new(state.setup.simd);
        for first_row in (0..rows).step_by(window_rows.max(1)) {
            let queries = queries.slice(first_row..rows.min(first_row + window_rows.max(1)));
            let answers = answers.take_front(queries.rows());
            let mut chunks = slices::chunks(answers, first_row, plan.chunk_rows);
            self.solve_window(&plan, queries, &mut chunks, &sink)?;
        }
        Ok(())
    }

    /// The third way, for slices. The failure with the lowest index wins, whichever range has it.
    fn solve_ranges(
        self,
        ranges: &[SourceRange],
        queries: QueryList<'_>,
        mut answers: AnswerSlice<'_>,
    ) -> Result<()> {
        let (mut outcome, mut rows) = (Ok(()), queries.rows());
        for range in ranges {
            match self.solve_range(range, queries, answers.front(rows)) {
                Err(Error::InBatch { index, error }) => {
                    (outcome, rows) = (Err(error.in_batch(index)), index);
                }
                other => other?,
            }
        }
        outcome
    }

    /// Takes one window, unless the range is a single source with more rows than that.
    fn solve_range(
        self,
        range: &SourceRange,
        queries: QueryList<'_>,
        answers: AnswerSlice<'_>,
    ) -> Result<()> {
        let sink = SliceSink::new(self.state.setup.simd);
        let mut chunks = slices::chunks(answers, 0, MAX_CHUNK_ROWS).peekable();
        while chunks.peek().is_some() {
            let window = range.pick(self.state, queries, &mut chunks)?;
            let plan = Plan::new(self.state, window.queries.list())?;
            self.solve_held(&plan, window, &sink)?;
        }
        Ok(())
    }

    fn solve_held<K: Sink>(
        self,
        plan: &Plan<'_>,
        window: Window<K::Notes>,
        sink: &K,
    ) -> Result<()> {
        let Window { queries, chunks } = window;
        self.solve_window(plan, queries.list(), &mut chunks.into_iter(), sink)
    }

    /// Answers `queries` as `plan` says, and sends them to `sink` as these `chunks`.
    fn solve_window<K: Sink>(
        self,
        plan: &Plan<'_>,
        queries: QueryList<'_>,
        chunks: &mut (dyn Iterator<Item = Pending<K::Notes>> + Send),
        sink: &K,
    ) -> Result<()> {
        let Self { state, observer } = self;
        let Some(tables) = &plan.tables else {
            return self.deliver(None, None, queries, chunks, sink);
        };
        let grouped = by_source::solve(state, tables, queries, observer)?;
        self.deliver(Some(&grouped), None, queries, chunks, sink)
    }

    /// Sends `queries` to `sink` as these `chunks`, with their answers from `grouped` if there is one.
    fn deliver<K: Sink>(
        self,
        grouped: Option<&Grouped>,
        routes: Option<&FirstRoutes>,
        queries: QueryList<'_>,
        chunks: &mut (dyn Iterator<Item = Pending<K::Notes>> + Send),
        sink: &K,
    ) -> Result<()> {
        let Self { state, observer } = self;
        let mut end = 0;
        let with_ranges = chunks.map(|pending| {
            end += pending.rows;
            (end - pending.rows..end, pending)
        });
        let mut write =
            |worker: &mut Worker<'_, K>, notes: K::Notes| sink.write(&notes, &mut worker.encoded);
        let stages = Stages {
            new_worker: &|| Worker {
                solver: ChunkSolver::new(state, observer, sink.skips_failures()),
                chunk: Chunk::new(state.width),
                encoded: K::Encoded::default(),
            },
            read: &mut read_from(with_ranges),
            cancel_read: &|| {},
            process: &|worker, (range, Pending { first_row, mut notes, .. })| {
                if observer.is_cancelled() {
                    return Err(Error::Cancelled);
                }
                let Worker { solver, chunk, encoded } = worker;
                queries.slice(range.clone()).load(chunk, state.board(), state.setup.simd)?;
                let failures = match grouped {
                    Some(grouped) => solver.gather(chunk, grouped, range.start)?,
                    None => solver.solve(chunk)?,
                };
                let answered = Answered { first_row, chunk, failures, routes };
                sink.encode(answered, &mut notes, encoded)?;
                Ok(notes)
            },
            write: if K::WRITES_IN_ORDER { Some(&mut write) } else { None },
        };
        stages.run(&state.threads)
    }
}

#[cfg(feature = "files")]
impl Driver<'_> {
    /// Answers every row of `stream`.
    pub fn solve_stream<S>(self, stream: &S) -> Result<Windows>
    where
        S: Stream<Notes: Serialize + DeserializeOwned>,
    {
        let (state, mut windows) = (self.state, Windows::default());
        let mut reader = StreamReader::new(stream, state.width, &state.threads);
        indexing::require(state, self.observer)?;
        self.solve_as_read(&mut reader)?;
        while !reader.has_ended {
            let memory = state.row_memory().less(stream.overhead_bytes());
            let route_bytes = if stream.shows_routes() { memory.routes() } else { 0 };
            let memory = memory.less(route_bytes);
            let window_bytes = memory.rows(state.cache.bytes());
            windows.count += 1;

            // An index needs the memory that a full window would take, so a part of one decides.
            // It is no help with routes, which tables give for less.
            let may_index = indexing::is_an_option(state) && !stream.shows_routes();
            let first_bytes = window_bytes / if may_index { WINDOWS_PER_TRIAL_WINDOW } else { 1 };
            let mut window = self.read_window(&mut reader, None, first_bytes)?;
            if stream.shows_routes() {
                self.solve_with_routes(window, route_bytes, stream)?;
                continue;
            }
            let mut plan = Plan::new(state, window.queries.list())?;
            if plan.gives_way_to_index(state, window.queries.cells().len(), self.observer)? {
                self.solve_held(&Plan::new(state, window.queries.list())?, window, stream)?;
                self.solve_as_read(&mut reader)?;
                continue;
            }
            if may_index && !reader.has_ended {
                window = self.read_window(&mut reader, Some(window), window_bytes)?;
                plan = Plan::new(state, window.queries.list())?;
            }

            if let Some(tables) = plan.tables.as_mut().filter(|_| !reader.has_ended) {
                tables.keep_within(memory.cache(window::held_bytes::<S>(&window)));
                if tables.would_be_rebuilt() && windows.spill_failure.is_none() {
                    match Spill::new(state, tables.direction, window_bytes) {
                        Ok(spill) => {
                            self.solve_spilled(spill, window, &mut reader, &mut windows)?;
                            continue;
                        }
                        Err(reason) => windows.spill_failure = Some(reason.to_string()),
                    }
                }
            }
            self.solve_beside_cache(&plan, window, memory, stream)?;
        }
        Ok(windows)
    }

    /// Reads a window of `max_bytes`, which begins with the rows of `start`.
    fn read_window<S: Stream>(
        self,
        reader: &mut StreamReader<'_, S>,
        start: Option<Window<S::Notes>>,
        max_bytes: u64,
    ) -> Result<Window<S::Notes>> {
        let window = window::read(self.state, reader, start, max_bytes, &BufferPool::default())?;
        // A bad row is reported before tables are built, unless an earlier answer might fail.
        if window.chunks.iter().any(|chunk| S::ends_run(&chunk.notes))
            && !self.state.queries_may_fail()
        {
            reader.stream.fail_early(&mut window.chunks.iter().map(|chunk| &chunk.notes))?;
        }
        Ok(window)
    }

    /// The first way: each chunk stays in one core's cache from reading to writing. Goes on until the
    /// stream ends, or until the rest needs a plan.
    fn solve_as_read<S: Stream>(self, reader: &mut StreamReader<'_, S>) -> Result<()> {
        let Some(pace) = Pace::new(self.state).filter(|_| !reader.has_ended) else { return Ok(()) };
        let stream = reader.stream;
        reader.answer_each_chunk(
            || pace.next_chunk_rows(),
            || ChunkSolver::new(self.state, self.observer, stream.skips_failures()),
            |solver, chunk| {
                let failures = solver.solve(chunk)?;
                pace.learn(chunk, solver.take_spent_ns(), stream.share_read());
                Ok(failures)
            },
        )
    }

    /// The second way. The window was filled before its tables were known, so if those are to be
    /// kept, it is grouped in pieces that leave room for them.
    fn solve_beside_cache<S: Stream>(
        self,
        plan: &Plan<'_>,
        window: Window<S::Notes>,
        memory: RowMemory,
        stream: &S,
    ) -> Result<()> {
        let Some(tables) = plan.tables.as_ref().filter(|tables| tables.are_kept()) else {
            return self.solve_held(plan, window, stream);
        };
        let held_bytes = window::held_bytes::<S>(&window);
        let piece_bytes = memory.rows(tables.cache_bytes()).saturating_sub(held_bytes);
        for piece in window::split::<S>(self.state, window, piece_bytes) {
            self.solve_held(plan, piece, stream)?;
        }
        Ok(())
    }

    /// The second way, if the output shows routes. Those wait in memory from when their table is at
    /// hand until their row is written. So `window` is answered in pieces whose routes fit.
    fn solve_with_routes<S: Stream>(
        self,
        window: Window<S::Notes>,
        route_bytes: u64,
        stream: &S,
    ) -> Result<()> {
        let Self { state, observer } = self;
        let (mut max_rows, mut waiting) = (route_bytes / TYPICAL_BYTES_PER_ROUTE, vec![window]);
        while let Some(piece) = waiting.pop() {
            let (rows, can_split) = (piece.queries.cells().len() as u64, piece.chunks.len() > 1);
            if rows > max_rows && can_split {
                let max_bytes = max_rows * by_source::bytes_per_row(state.width);
                waiting.extend(window::split::<S>(state, piece, max_bytes).into_iter().rev());
                continue;
            }
            let mut plan = Plan::new(state, piece.queries.list())?;
            let Some(tables) = &mut plan.tables else {
                self.solve_held(&plan, piece, stream)?;
                continue;
            };
            tables.routes = Some(FirstRoutes::new(route_bytes));
            let grouped = by_source::solve(state, tables, piece.queries.list(), observer)?;
            let routes = tables.routes.as_ref();
            if can_split && routes.is_some_and(FirstRoutes::is_full) {
                max_rows = rows / 2;
                waiting.push(piece);
                continue;
            }
            let chunks = &mut piece.chunks.into_iter();
            self.deliver(Some(&grouped), routes, piece.queries.list(), chunks, stream)?;
        }
        Ok(())
    }

    /// The third way, for `first` and as much of the stream after it as the disk has room for.
    fn solve_spilled<S>(
        self,
        mut spill: Spill<'_>,
        first: Window<S::Notes>,
        reader: &mut StreamReader<'_, S>,
        windows: &mut Windows,
    ) -> Result<()>
    where
        S: Stream<Notes: Serialize + DeserializeOwned>,
    {
        let stream = reader.stream;
        self.state.threads.install(|| {
            spill.write(first, reader, windows)?;
            spill.answer(self.observer)?;
            spill.read_back(|Window { queries, chunks }, grouped| {
                self.deliver(Some(&grouped), None, queries.list(), &mut chunks.into_iter(), stream)
            })
        })
    }
}
