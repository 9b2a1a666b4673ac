//! Encodes an answered chunk, on any thread.
//!
//! A *mark example* is a chunk's first number that uses `.` or `,` in some way. If it contradicts an
//! earlier chunk, the output must stop before it, so the rows are cut into parts there. A chunk of
//! plain numbers has one part.

use std::ops::Range;

use super::route_text::ChunkRoutes;
use crate::error::{Error, Failure};
use crate::formats::{Encoded, Encoder, Rows};
use crate::game::{Chunk, Pair, Word, with_pairs};
use crate::rows::{BadRow, Notes};
use crate::solver::{Answered, Solver};

/// One chunk, ready to be written. Reuse it to keep its buffers.
#[derive(Default)]
pub struct Rendered {
    /// The rows, cut before each of the chunk's mark examples. Any further parts are spare.
    parts: Vec<Encoded>,
    part_count: usize,
    /// How many parts come before each mark example.
    example_parts: Vec<usize>,
    pub(super) answered: u64,
    pub(super) ways_overflowed: bool,
    /// A value that did not fit the format; the parts have the rows before it.
    pub(super) unfit: Option<Error>,
}

impl Rendered {
    /// Every row.
    pub(super) fn parts(&mut self) -> &mut [Encoded] {
        &mut self.parts[..self.part_count]
    }

    /// Drops the rows from the mark example of this `index` on. Returns false if they end sooner.
    pub(super) fn cut_at_example(&mut self, index: usize) -> bool {
        let Some(&count) = self.example_parts.get(index) else { return false };
        (self.part_count, self.unfit) = (count, None);
        true
    }

    /// The part that the next rows belong to.
    fn open_part(&mut self) -> &mut Encoded {
        if self.part_count == self.example_parts.last().copied().unwrap_or(0) {
            if self.part_count == self.parts.len() {
                self.parts.push(Encoded::default());
            }
            self.parts[self.part_count].clear();
            self.part_count += 1;
        }
        &mut self.parts[self.part_count - 1]
    }
}

/// What interrupts a run of consecutively numbered queries. At one place, they apply in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    /// The output ends here if the next number contradicts one in an earlier chunk.
    MarkExample,
    /// So many rows have numbers, but are no queries.
    Gap(u64),
    /// The rest of the chunk is not written.
    End,
    /// The next query has no answer, and is rejected.
    RejectedQuery,
}

/// Renders chunks.
#[derive(Clone, Copy)]
pub struct Renderer<'a> {
    pub encoder: &'a dyn Encoder,
    /// What finds the routes, if the encoder shows them.
    pub router: Option<&'a Solver>,
    /// Whether to look for counts of 2^63 or more, which takes a pass over the answers.
    pub ways_may_overflow: bool,
    /// Whether a query that failed is a reject, rather than the fault that ends the run.
    pub skips_bad_rows: bool,
}

impl Renderer<'_> {
    /// Encodes the good rows of `chunk`, and adds its failures to `notes` as bad rows.
    pub fn render(&self, answered: &Answered<'_>, notes: &mut Notes, out: &mut Rendered) {
        let &Answered { mut first_row, chunk, ref failures } = answered;
        let mut breaks = vec![(chunk.rows(), Break::End)];
        breaks.extend(notes.rejects.iter().map(|bad| (bad.after, Break::Gap(1))));
        breaks.extend(notes.text.empty_runs.iter().map(|run| (run.after, Break::Gap(run.count))));
        breaks.extend(notes.text.mark_examples.iter().map(|seen| (seen.after, Break::MarkExample)));
        let routes = match self.router {
            Some(solver) => {
                with_pairs!(chunk, pairs => ChunkRoutes::new(solver, &pairs.queries, failures, notes))
            }
            None => ChunkRoutes::default(),
        };
        let mut failures: Vec<_> = failures.iter().chain(&routes.failures).collect();
        failures.sort_by_key(|failure| failure.index);
        self.refuse_failures(chunk, &failures, notes, &mut breaks);
        breaks.sort();

        out.example_parts.clear();
        (out.part_count, out.answered, out.ways_overflowed, out.unfit) = (0, 0, false, None);
        let mut start = 0;
        for (stop, reason) in breaks {
            if stop > start {
                let (kept, missing) = (&notes.kept, within(&notes.missing, start..stop));
                let (range, routes, file) = (start..stop, &routes.texts, &notes.part.file);
                let rows = Rows { first_row, range, chunk, routes, kept, file, missing };
                if let Err(unfit) = self.encoder.encode(&rows, out.open_part()) {
                    out.unfit = Some(unfit);
                    return;
                }
                out.ways_overflowed |= self.ways_may_overflow
                    && with_pairs!(chunk, pairs => has_overflowed_ways(&pairs.answers[start..stop]));
                out.answered += (stop - start) as u64;
                first_row += (stop - start) as u64;
                start = stop;
            }
            match reason {
                Break::MarkExample => out.example_parts.push(out.part_count),
                Break::Gap(rows) => first_row += rows,
                Break::End => return,
                Break::RejectedQuery => (start, first_row) = (start + 1, first_row + 1),
            }
        }
    }

    fn refuse_failures(
        &self,
        chunk: &Chunk,
        failures: &[&Failure],
        notes: &mut Notes,
        breaks: &mut Vec<(usize, Break)>,
    ) {
        for &&Failure { index, ref error } in failures {
            if notes.is_missing(index) {
                continue;
            }
            let [n, k] = chunk.query(index);
            let bad = BadRow {
                after: index,
                line: notes.line_of(index),
                reason: error.diagnostic(),
                text: format!("{n},{k}"),
            };
            if !self.skips_bad_rows {
                notes.fault = Some(bad);
                return breaks.push((index, Break::End));
            }
            notes.rejects.push(bad);
            breaks.push((index, Break::RejectedQuery));
        }
        if !failures.is_empty() {
            notes.rejects.sort_by_key(|bad| (bad.line, bad.after));
        }
    }
}

/// Those of the ascending `indices` that lie in `range`.
fn within(indices: &[u32], range: Range<usize>) -> &[u32] {
    let below = |limit: usize| indices.partition_point(|&index| (index as usize) < limit);
    &indices[below(range.start)..below(range.end)]
}

fn has_overflowed_ways<A: Word>(answers: &[Pair<A>]) -> bool {
    // Only an overflowed count is negative. With no early exit, this loop is vectorised.
    answers.iter().fold(0, |signs, [_, ways]| signs | ways.signed()) < 0
}
