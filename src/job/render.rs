//! Encodes an answered chunk, on any thread.
//!
//! Bad and empty rows take row numbers but are not written, so the encoder is given the runs of
//! queries between them.

use std::ops::Range;

use super::route_text::ChunkRoutes;
use crate::error::{Error, Failure};
use crate::formats::{Encoded, EncodedSize, Encoder, Rows};
use crate::game::{Chunk, Pair, Word, with_pairs};
use crate::rows::{BadRow, Notes, printable};
use crate::solver::{Answered, Solver};

/// One chunk, ready to be written. Reuse it to keep its buffers.
#[derive(Default)]
pub struct Rendered {
    pub(super) encoded: Encoded,
    /// How much was encoded before each of the chunk's mark examples: its first numbers that use
    /// `.` or `,` in some way. If one contradicts an earlier chunk, the output must stop there.
    before_examples: Vec<EncodedSize>,
    pub(super) answered: u64,
    pub(super) ways_overflowed: bool,
    /// The error for a value that did not fit the format. The rows before it are encoded.
    pub(super) refusal: Option<Error>,
}

impl Rendered {
    /// Drops the rows from the mark example of this `index` on. Returns false if they end sooner.
    pub(super) fn cut_at_example(&mut self, index: usize) -> bool {
        let Some(&size) = self.before_examples.get(index) else { return false };
        self.encoded.truncate(size);
        self.refusal = None;
        true
    }

    fn clear(&mut self) {
        self.encoded.clear();
        self.before_examples.clear();
        (self.answered, self.ways_overflowed, self.refusal) = (0, false, None);
    }
}

/// What ends a run of queries. Several at one place apply in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    /// The next row has a mark example, so the output may have to be cut here.
    MarkExample,
    /// This many bad or empty rows take row numbers.
    Gap(u64),
    /// The rest of the chunk is not written.
    End,
    /// The next query has no answer, and is rejected.
    RejectedQuery,
}

/// What is needed to encode the chunks of one job.
#[derive(Clone, Copy)]
pub struct Renderer<'a> {
    pub encoder: &'a dyn Encoder,
    /// What finds the routes, if the encoder shows them.
    pub router: Option<&'a Solver>,
    /// Whether to look for counts of 2^63 or more, which takes a pass over the answers.
    pub ways_may_overflow: bool,
    /// Whether a query that failed is a reject, rather than the end of the run.
    pub skips_bad_rows: bool,
}

impl Renderer<'_> {
    /// Encodes the good rows of `chunk`, and adds its failures to `notes` as bad rows.
    pub fn render(&self, answered: &Answered<'_>, notes: &mut Notes, out: &mut Rendered) {
        let &Answered { mut first_row, chunk, ref failures, routes: known } = answered;
        let mut breaks = vec![(chunk.rows(), Break::End)];
        breaks.extend(notes.rejects.iter().map(|bad| (bad.after, Break::Gap(1))));
        breaks.extend(notes.text.empty_runs.iter().map(|run| (run.after, Break::Gap(run.count))));
        breaks.extend(notes.text.mark_examples.iter().map(|seen| (seen.after, Break::MarkExample)));
        let routes = match self.router {
            Some(solver) => ChunkRoutes::new(solver, known, chunk, failures, notes),
            None => ChunkRoutes::default(),
        };
        let mut failures: Vec<_> = failures.iter().chain(&routes.failures).collect();
        failures.sort_by_key(|failure| failure.index);
        self.refuse_failures(chunk, &failures, notes, &mut breaks);
        breaks.sort_unstable();

        out.clear();
        let mut start = 0;
        for (stop, reason) in breaks {
            if stop > start {
                let rows = Rows {
                    first_row,
                    range: start..stop,
                    chunk,
                    routes: &routes.texts,
                    kept: &notes.kept,
                    file: &notes.part.file,
                    missing: within(&notes.missing, start..stop),
                };
                if let Err(refusal) = self.encoder.encode(&rows, &mut out.encoded) {
                    out.refusal = Some(refusal);
                    return;
                }
                out.ways_overflowed |= self.ways_may_overflow
                    && with_pairs!(chunk, pairs => has_overflowed_ways(&pairs.answers[start..stop]));
                out.answered += (stop - start) as u64;
                first_row += (stop - start) as u64;
                start = stop;
            }
            match reason {
                Break::MarkExample => out.before_examples.push(out.encoded.size()),
                Break::Gap(rows) => first_row += rows,
                Break::End => return,
                Break::RejectedQuery => (start, first_row) = (start + 1, first_row + 1),
            }
        }
    }

    /// Makes a bad row of each query that could not be answered.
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
            let text = notes.row_texts.get(index).map_or_else(|| format!("{n},{k}"), printable);
            let bad = BadRow {
                after: index,
                line: notes.line_of(index),
                reason: error.diagnostic(),
                text,
            };
            if !self.skips_bad_rows {
                notes.fault = Some(bad);
                return breaks.push((index, Break::End));
            }
            notes.rejects.push(bad);
            breaks.push((index, Break::RejectedQuery));
        }
        if !failures.is_empty() {
            notes.sort_rejects();
        }
    }
}

/// Those of the ascending `indices` that lie in `range`.
fn within(indices: &[u32], range: Range<usize>) -> &[u32] {
    let below = |limit: usize| indices.partition_point(|&index| (index as usize) < limit);
    &indices[below(range.start)..below(range.end)]
}

fn has_overflowed_ways<W: Word>(answers: &[Pair<W>]) -> bool {
    // Only an overflowed count is negative. With no early exit, this loop is vectorised.
    answers.iter().fold(0, |signs, [_, ways]| signs | ways.signed()) < 0
}
