//! Feeds the table engines, which must see many rows at once to share tables between them.
//!
//! Each window pays for its tables again, so windows are as large as the budget allows. Only when
//! the input overflows one and its tables would fit is the memory given to tables instead.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::ordered::{RowCounter, Stages, run_ordered};
use super::pass::{Pass, Results};
use crate::buffer::Buffer;
use crate::engine::{BatchSolver, Grouping, Memo, Plan, ROWS_PER_TASK};
use crate::error::Result;
use crate::format::{Batch, Chunk, Next, Notes};
use crate::game::{Pair, Word};
use crate::store::TableSet;
use crate::sync::lock;

/// The rows of consecutive chunks, end to end.
struct Window<W> {
    queries: Buffer<Pair<W>>,
    rows: usize,
    /// The number of the row after its last.
    end_row: u64,
    chunks: Vec<HeldChunk>,
    /// The memory that the queries and the chunks' notes take.
    bytes: u64,
    is_last: bool,
}

impl<W> Window<W> {
    fn has_fault(&self) -> bool {
        self.chunks.iter().any(|chunk| chunk.notes.fault.is_some())
    }
}

#[derive(Default)]
struct HeldChunk {
    /// Its place among the window's queries.
    range: Range<usize>,
    first_row: u64,
    notes: Notes,
}

/// A job under way, window by window.
pub(super) struct Windows<'a, 'p> {
    pass: &'a Pass<'p>,
    plan: &'a Plan,
    solver: BatchSolver<'a, TableSet>,
    rows_read: u64,
}

impl<'a, 'p> Windows<'a, 'p> {
    pub fn new(pass: &'a Pass<'p>, plan: &'a Plan, tables: &'a TableSet) -> Self {
        Self { pass, plan, solver: BatchSolver::new(plan, tables), rows_read: 0 }
    }

    pub fn run<W: Word>(mut self) -> Result<()> {
        let mut kept_share = 0;
        loop {
            let from = self.pass.resources.progress.done();
            let window = self.fill::<W>(self.plan.spare - kept_share)?;
            self.fail_early(&window)?;
            let (part_rows, next_share) = self.share_memory(&window, kept_share)?;
            let is_last = window.is_last;
            kept_share = next_share;
            self.answer(window, part_rows, from..self.pass.input.position())?;
            lock(&self.pass.delivery).report.windows += 1;
            if is_last {
                lock(&self.pass.delivery).report.work = self.solver.work;
                return Ok(());
            }
        }
    }

    /// Reads until the rows, with what grouping them will take, come to `budget` bytes.
    fn fill<W: Word>(&mut self, budget: u64) -> Result<Window<W>> {
        let threads = self.pass.resources.threads();
        let max_rows = (budget / (size_of::<Pair<W>>() as u64 + Grouping::<W>::BYTES_PER_ROW))
            .min(Grouping::<W>::MOST_ROWS as u64 / 2) as usize;
        let chunk_rows = (max_rows / (8 * threads)).clamp(1, ROWS_PER_TASK);
        // Chunks in flight still arrive once it is full, and text can hold twice the rows asked for.
        let queries = Buffer::zeroed(max_rows + (threads + 1) * 2 * chunk_rows)?;
        let window = Window {
            queries,
            rows: 0,
            end_row: self.rows_read,
            chunks: vec![],
            bytes: 0,
            is_last: false,
        };
        let filling = Filling {
            pass: self.pass,
            window: Mutex::new(window),
            first_row: self.rows_read,
            budget,
            max_rows,
            chunk_rows,
            is_full: AtomicBool::new(false),
            has_ended: AtomicBool::new(false),
        };
        let outcome = run_ordered(&filling, threads);
        let mut window = filling.window.into_inner().unwrap_or_else(PoisonError::into_inner);
        // A bad row comes before whatever went wrong in reading on past it.
        if !window.has_fault() {
            outcome?;
        }
        window.is_last = filling.has_ended.into_inner();
        self.rows_read = window.end_row;
        Ok(window)
    }

    /// Reports a bad row without building tables first, unless an earlier row's answer might fail.
    fn fail_early<W>(&self, window: &Window<W>) -> Result<()> {
        let Pass { rule, renderer, delivery, .. } = self.pass;
        if !rule.costs_may_overflow() && !renderer.encoder.may_refuse() && window.has_fault() {
            for chunk in &window.chunks {
                lock(delivery).pass_over(&chunk.notes)?;
            }
        }
        Ok(())
    }

    /// Returns how many rows to group at once, and the memory to hold back from the next window.
    fn share_memory<W: Word>(
        &mut self,
        window: &Window<W>,
        kept_share: u64,
    ) -> Result<(usize, u64)> {
        let (budget, queries) = (self.plan.spare, &window.queries[..window.rows]);
        let max_kept = budget - budget / 4;
        let wanted = match window.is_last && kept_share == 0 {
            true => 0,
            false => self.pass.resources.pool()?.install(|| self.solver.bytes_to_keep(queries)),
        };
        if wanted == 0 || wanted > max_kept {
            self.solver.keep_within(0);
            return Ok((window.rows, 0));
        }
        // The first window was filled with no thought of keeping; grouping it in parts makes room.
        let (room, whole) = (
            budget.saturating_sub(window.bytes),
            window.rows as u64 * Grouping::<W>::BYTES_PER_ROW,
        );
        let grouping =
            if (wanted + budget / 8..wanted + whole).contains(&room) { budget / 8 } else { whole };
        self.solver.keep_within(room.saturating_sub(grouping).clamp(kept_share, max_kept));
        Ok(((grouping / Grouping::<W>::BYTES_PER_ROW) as usize, max_kept))
    }

    /// Answers and delivers the window, in parts of about `part_rows`. It came from `span` of the file.
    fn answer<W: Word>(
        &mut self,
        window: Window<W>,
        part_rows: usize,
        span: Range<u64>,
    ) -> Result<()> {
        let resources = self.pass.resources;
        let reach = |row: f64| {
            let share = row / window.rows.max(1) as f64;
            resources
                .progress
                .reach(span.start + (share * span.end.saturating_sub(span.start) as f64) as u64);
        };
        let mut chunks = window.chunks.into_iter().peekable();
        while let Some(first) = chunks.next() {
            let (start, mut part) = (first.range.start, vec![first]);
            part.extend(std::iter::from_fn(|| {
                chunks.next_if(|chunk| chunk.range.end - start <= part_rows)
            }));
            let queries =
                &window.queries[start..part.last().map_or(start, |chunk| chunk.range.end)];
            let report = |share| reach(start as f64 + share * queries.len() as f64);
            let prepared = resources.pool()?.install(|| self.solver.prepare(queries, &report))?;

            let answer = |range: Range<usize>, answers: &mut [Pair<W>], memo: &mut Memo| {
                prepared.answer(range.start - start, &window.queries[range], answers, memo)
            };
            let emptying = Emptying {
                pass: self.pass,
                chunks: Mutex::new(part.into_iter()),
                queries: &window.queries,
                answer: &answer,
                reach: &reach,
            };
            run_ordered(&emptying, resources.threads())?;
        }
        Ok(())
    }
}

/// Reads chunks into a window.
struct Filling<'a, 'p, W> {
    pass: &'a Pass<'p>,
    window: Mutex<Window<W>>,
    first_row: u64,
    budget: u64,
    max_rows: usize,
    chunk_rows: usize,
    is_full: AtomicBool,
    has_ended: AtomicBool,
}

#[derive(Default)]
struct FillingWorker<W> {
    chunk: Chunk,
    batch: Batch<W>,
    first_row: u64,
}

impl<W: Word> Stages for Filling<'_, '_, W> {
    type Worker = FillingWorker<W>;

    fn new_worker(&self) -> Self::Worker {
        FillingWorker::default()
    }

    fn read(&self, worker: &mut Self::Worker) -> Result<Next> {
        if self.is_full.load(Relaxed) {
            return Ok(Next::End);
        }
        let next = lock(&self.pass.reader).read(self.chunk_rows, &mut worker.chunk)?;
        self.has_ended.store(next == Next::End, Relaxed);
        Ok(next)
    }

    fn process(&self, worker: &mut Self::Worker, rows: &mut RowCounter<'_>) -> Result<()> {
        worker.chunk.decode(&mut worker.batch);
        worker.first_row = self.first_row + rows.claim(worker.batch.rows());
        Ok(())
    }

    fn write(&self, FillingWorker { batch, first_row, .. }: &mut Self::Worker) -> Result<()> {
        let window = &mut *lock(&self.window);
        window.end_row += batch.rows();
        let range = window.rows..window.rows + batch.queries.len();
        let notes = std::mem::take(&mut batch.notes);
        window.queries[range.clone()].copy_from_slice(&batch.queries);
        window.rows = range.end;
        window.bytes += size_of_val(&batch.queries[..]) as u64 + 2 * notes.bytes();
        if notes.fault.is_some() {
            self.cancel_read();
        }
        let needed = window.bytes + window.rows as u64 * Grouping::<W>::BYTES_PER_ROW;
        if needed >= self.budget || window.rows >= self.max_rows || notes.fault.is_some() {
            self.is_full.store(true, Relaxed);
        }
        window.chunks.push(HeldChunk { range, first_row: *first_row, notes });
        Ok(())
    }

    fn cancel_read(&self) {
        self.pass.input.cancel();
    }
}

/// Fills in the answers for some rows of a window.
type AnswerRows<'a, W> = dyn Fn(Range<usize>, &mut [Pair<W>], &mut Memo) -> Result<()> + Sync + 'a;

/// Answers and delivers chunks of a window.
struct Emptying<'a, 'p, W> {
    pass: &'a Pass<'p>,
    chunks: Mutex<std::vec::IntoIter<HeldChunk>>,
    queries: &'a [Pair<W>],
    answer: &'a AnswerRows<'a, W>,
    /// Reports progress, in rows of the window.
    reach: &'a (dyn Fn(f64) + Sync),
}

impl<W: Word> Stages for Emptying<'_, '_, W> {
    type Worker = (HeldChunk, Results<W>);

    fn new_worker(&self) -> Self::Worker {
        Default::default()
    }

    fn read(&self, (held, _): &mut Self::Worker) -> Result<Next> {
        Ok(Next::load(&mut *lock(&self.chunks), held))
    }

    fn process(&self, (held, results): &mut Self::Worker, _: &mut RowCounter<'_>) -> Result<()> {
        results.answers.resize(held.range.len(), Pair::default());
        (self.answer)(held.range.clone(), &mut results.answers, &mut results.memo)?;
        let queries = &self.queries[held.range.clone()];
        self.pass.render(held.first_row, queries, &mut held.notes, results);
        Ok(())
    }

    fn write(&self, (held, results): &mut Self::Worker) -> Result<()> {
        (self.reach)(held.range.end as f64);
        lock(&self.pass.delivery).deliver(&mut results.rendered, &held.notes)
    }
}
