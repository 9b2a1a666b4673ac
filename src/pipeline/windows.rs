//! Feeds the table engines, which must see many rows at once to share tables between them.
//!
//! Each window pays for its tables again, so windows are as large as the budget allows. Only when
//! the input overflows one and its tables would fit is the memory given to tables instead.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::job::{Carried, Pass};
use super::{Next, relay};
use crate::buffer::Buffer;
use crate::engine::{BatchSolver, Grouping, Plan, ROWS_PER_TASK};
use crate::error::Result;
use crate::format::Notes;
use crate::game::{Pair, Word};
use crate::store::TableSet;

/// The rows of consecutive pieces, end to end.
struct Window<W> {
    queries: Buffer<Pair<W>>,
    rows: usize,
    pieces: Vec<HeldPiece>,
    /// The memory that the queries and the pieces' notes take.
    bytes: u64,
    is_last: bool,
}

#[derive(Default)]
struct HeldPiece {
    /// Its place among the window's queries.
    range: Range<usize>,
    first_row: u64,
    notes: Notes,
}

/// A job under way, window by window.
pub(super) struct Windows<'p, 'a, 'b> {
    pass: &'p mut Pass<'a, 'b>,
    plan: &'a Plan,
    solver: BatchSolver<'a, TableSet>,
    rows_read: u64,
}

impl<'p, 'a, 'b> Windows<'p, 'a, 'b> {
    pub fn new(pass: &'p mut Pass<'a, 'b>, plan: &'a Plan, tables: &'a TableSet) -> Self {
        Self { pass, plan, solver: BatchSolver::new(plan, tables), rows_read: 0 }
    }

    pub fn run<W: Word>(mut self) -> Result<()> {
        let (watch, mut kept_share) = (self.pass.reader.watch(), 0);
        loop {
            let from = self.pass.job.resources.progress.done();
            let window = self.fill::<W>(self.plan.spare - kept_share)?;
            self.fail_early(&window)?;
            let (part_rows, next_share) = self.share_memory(&window, kept_share)?;
            let is_last = window.is_last;
            kept_share = next_share;
            self.answer(window, part_rows, from..watch.position())?;
            self.pass.delivery.report.windows += 1;
            if is_last {
                self.pass.delivery.report.work = self.solver.work;
                return Ok(());
            }
        }
    }

    /// Reads until the rows, with what grouping them will take, come to `budget` bytes.
    fn fill<W: Word>(&mut self, budget: u64) -> Result<Window<W>> {
        let Pass { job, reader, decoder, .. } = &mut *self.pass;
        let threads = job.resources.threads();
        let query_bytes = size_of::<Pair<W>>() as u64;
        let most_rows = (budget / (query_bytes + Grouping::<W>::BYTES_PER_ROW))
            .min(Grouping::<W>::MOST_ROWS as u64 / 2);
        let piece_rows = (most_rows as usize / (8 * threads)).clamp(1, ROWS_PER_TASK);
        // Pieces in flight still arrive once it is full, and text can hold twice the rows asked for.
        let queries = Buffer::zeroed(most_rows as usize + (threads + 1) * 2 * piece_rows)?;
        let mut window = Window { queries, rows: 0, pieces: vec![], bytes: 0, is_last: false };
        let (is_full, has_fault, watch) =
            (AtomicBool::new(false), AtomicBool::new(false), reader.watch());
        let (rows_before, mut has_ended) = (self.rows_read, false);
        let outcome = relay(
            (job.resources, threads),
            Carried::<W>::default,
            |carried| {
                let next = if is_full.load(Relaxed) {
                    return Ok(Next::End);
                } else {
                    carried.take(reader, piece_rows)?
                };
                has_ended = next == Next::End;
                Ok(next)
            },
            |carried, ticket| {
                decoder.decode(&mut carried.piece, &mut carried.batch);
                carried.first_row = rows_before + ticket.claim(carried.batch.rows());
                Ok(())
            },
            |Carried { batch, first_row, .. }| {
                self.rows_read += batch.rows();
                let (range, notes) = (
                    window.rows..window.rows + batch.queries.len(),
                    std::mem::take(&mut batch.notes),
                );
                window.queries[range.clone()].copy_from_slice(&batch.queries);
                window.rows = range.end;
                window.bytes += range.len() as u64 * query_bytes + 2 * notes.bytes();
                if notes.fault.is_some() {
                    has_fault.store(true, Relaxed);
                    watch.abandon();
                }
                let needed = window.bytes + window.rows as u64 * Grouping::<W>::BYTES_PER_ROW;
                is_full.fetch_or(
                    needed >= budget || window.rows as u64 >= most_rows || notes.fault.is_some(),
                    Relaxed,
                );
                window.pieces.push(HeldPiece { range, first_row: *first_row, notes });
                Ok(())
            },
            || watch.abandon(),
        );
        // A bad row comes before whatever went wrong in reading on past it.
        if !has_fault.into_inner() {
            outcome?;
        }
        window.is_last = has_ended;
        Ok(window)
    }

    /// Reports a bad row without building tables first, unless an earlier row's answer might fail.
    fn fail_early<W>(&mut self, window: &Window<W>) -> Result<()> {
        let job = self.pass.job;
        let answers_may_fail = job.rule.costs_may_overflow() || job.encoder.may_refuse(job.rule);
        if !answers_may_fail && window.pieces.iter().any(|piece| piece.notes.fault.is_some()) {
            window
                .pieces
                .iter()
                .try_for_each(|piece| self.pass.delivery.pass_over(&piece.notes))?;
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
        let most_kept = budget - budget / 4;
        let wanted = match window.is_last && kept_share == 0 {
            true => 0,
            false => self.pass.job.resources.pool()?.install(|| self.solver.bytes_to_keep(queries)),
        };
        if wanted == 0 || wanted > most_kept {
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
        self.solver.keep_within(room.saturating_sub(grouping).clamp(kept_share, most_kept));
        Ok(((grouping / Grouping::<W>::BYTES_PER_ROW) as usize, most_kept))
    }

    /// Answers and delivers the window, in parts of about `part_rows`. It came from `span` of the file.
    fn answer<W: Word>(
        &mut self,
        window: Window<W>,
        part_rows: usize,
        span: Range<u64>,
    ) -> Result<()> {
        let Pass { job, renderer, delivery, .. } = &mut *self.pass;
        let resources = job.resources;
        let reach = |row: f64| {
            let share = row / window.rows.max(1) as f64;
            resources
                .progress
                .reach(span.start + (share * span.end.saturating_sub(span.start) as f64) as u64);
        };
        let mut pieces = window.pieces.into_iter().peekable();
        while let Some(first) = pieces.next() {
            let (start, mut part) = (first.range.start, vec![first]);
            part.extend(std::iter::from_fn(|| {
                pieces.next_if(|piece| piece.range.end - start <= part_rows)
            }));
            let queries =
                &window.queries[start..part.last().map_or(start, |piece| piece.range.end)];
            let report = |share| reach(start as f64 + share * queries.len() as f64);
            let prepared = resources.pool()?.install(|| self.solver.prepare(queries, &report))?;

            let mut part = part.into_iter();
            relay(
                (resources, resources.threads()),
                <(HeldPiece, Carried<W>)>::default,
                |(held, _)| Next::load(&mut part, held),
                |(held, Carried { answers, memo, rendered, .. }), _| {
                    let queries = &window.queries[held.range.clone()];
                    answers.resize(queries.len(), Pair::default());
                    prepared.answer(held.range.start - start, queries, answers, memo)?;
                    renderer.render(held.first_row, (queries, answers), &mut held.notes, rendered);
                    Ok(())
                },
                |(held, carried)| {
                    reach(held.range.end as f64);
                    delivery.deliver(&mut carried.rendered, &held.notes)
                },
                || {},
            )?;
        }
        Ok(())
    }
}
