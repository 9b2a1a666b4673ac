//! From answered pieces to the output: rendering on any thread, then delivery in input order.

use super::Sink;
use crate::engine::Work;
use crate::error::{Error, Result};
use crate::format::text::{Ledger, Warning};
use crate::format::{BadRow, Decoder, Encoded, Encoder, Notes, Rows};
use crate::game::{Answer, Pair, Query, Rule, Word};
use crate::io::Output;

/// What a job did.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Rows written.
    pub answered: u64,
    /// Rows logged as rejects. With `answered`, these are all the data rows.
    pub rejected: u64,
    /// Whether some count of ways was 2^63 or more.
    pub ways_overflowed: bool,
    /// Kept cells that were given a leading apostrophe.
    pub formulas: u64,
    /// How many windows the input took, if it was grouped.
    pub windows: u64,
    /// What the engines did.
    pub work: Work,
    /// The lines of text that were passed over.
    pub ledger: Ledger,
}

impl Report {
    /// What in the input may have been meant otherwise than it was read.
    pub fn warnings(&self) -> Vec<Warning> {
        self.ledger.warnings(self.answered + self.rejected)
    }
}

/// One piece, ready to be written. Reuse it to keep its buffer.
#[derive(Default)]
pub struct Rendered {
    bytes: Encoded,
    answered: u64,
    ways_overflowed: bool,
    /// A value that did not fit the format; `bytes` has the rows before it.
    unfit: Option<Error>,
    /// Where in `bytes` the row of each of the piece's mark examples starts.
    example_offsets: Vec<usize>,
}

/// What interrupts a run of consecutively numbered queries. At one place, they apply in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    /// The output ends here if the next number contradicts one in an earlier piece.
    MarkExample,
    /// So many rows have numbers, but are no queries.
    Gap(u64),
    /// The rest of the piece is not written.
    End,
    /// The next query is rejected for its answer.
    RejectedQuery,
}

/// Renders pieces.
pub struct Renderer<'a> {
    pub encoder: &'a Encoder,
    /// `None` if there are no answers, only queries.
    pub rule: Option<&'a Rule>,
    pub go_on: bool,
}

impl Renderer<'_> {
    /// Encodes the rows of a piece whose first data row is number `first_row`.
    pub fn render<W: Word>(
        &self,
        first_row: u64,
        (queries, answers): (&[Pair<W>], &[Pair<W>]),
        notes: &mut Notes,
        out: &mut Rendered,
    ) {
        let mut breaks = vec![];
        breaks.extend(notes.rejects.iter().map(|bad| (bad.after, Break::Gap(1))));
        breaks.extend(notes.text.empty_runs.iter().map(|run| (run.after, Break::Gap(run.count))));
        breaks.extend(notes.text.mark_examples.iter().map(|seen| (seen.after, Break::MarkExample)));
        breaks.push((queries.len(), Break::End));
        if self.rule.is_some() {
            self.refuse_too_costly(queries, answers, notes, &mut breaks);
        }
        breaks.sort();
        out.example_offsets.clear();
        out.bytes.clear();
        out.answered = 0;
        out.ways_overflowed = self.rule.is_some_and(|rule| !rule.has_default_moves())
            && (answers.iter().map(|&answer| Answer::from_pair(answer)))
                .any(|answer| answer.ways().is_none() && !answer.is_too_costly());

        let (mut start, mut row) = (0, first_row);
        for (stop, reason) in breaks {
            let rows =
                Rows { first_row: row, range: start..stop, queries, answers, kept: &notes.kept };
            out.unfit = self.encoder.encode(rows, &mut out.bytes).err();
            if out.unfit.is_some() {
                return;
            }
            out.answered += (stop - start) as u64;
            row += (stop - start) as u64;
            start = stop;
            match reason {
                Break::MarkExample => out.example_offsets.push(out.bytes.as_bytes().len()),
                Break::Gap(rows) => row += rows,
                Break::End => return,
                Break::RejectedQuery => (start, row) = (start + 1, row + 1),
            }
        }
    }

    /// Turns queries whose least cost overflowed into bad rows.
    fn refuse_too_costly<W: Word>(
        &self,
        queries: &[Pair<W>],
        answers: &[Pair<W>],
        notes: &mut Notes,
        breaks: &mut Vec<(usize, Break)>,
    ) {
        for (after, &line) in notes.query_lines.iter().enumerate() {
            let [n, k] = queries[after].map(Into::into);
            if let Err(error) = Answer::from_pair(answers[after]).checked(Query::new(n, k)) {
                let bad = BadRow {
                    after,
                    line: line.into(),
                    reason: error.to_string(),
                    text: format!("{n},{k}"),
                };
                if !self.go_on {
                    notes.fault = Some(bad);
                    return breaks.push((after, Break::End));
                }
                breaks.push((after, Break::RejectedQuery));
                notes.rejects.push(bad);
            }
        }
        notes.rejects.sort_by_key(|bad| bad.line);
    }
}

/// Writes pieces, and knows which line of the input each starts at.
pub struct Delivery<'a> {
    decoder: &'a Decoder,
    sink: &'a mut dyn Sink,
    rejects: Option<&'a mut Output>,
    line: u64,
    pub report: Report,
}

impl<'a> Delivery<'a> {
    pub fn new(
        decoder: &'a Decoder,
        sink: &'a mut dyn Sink,
        mut rejects: Option<&'a mut Output>,
    ) -> Result<Self> {
        if let Some(log) = &mut rejects {
            log.write(b"line,reason,text\n")?;
        }
        let report = Report { ledger: decoder.ledger(), ..Report::default() };
        Ok(Self { decoder, sink, rejects, line: decoder.first_line(), report })
    }

    /// Writes the good rows and logs the rejects; then fails if the piece ended in a fault.
    pub fn deliver(&mut self, rendered: &mut Rendered, notes: &Notes) -> Result<()> {
        let (mut bytes, mut rejects) = (rendered.bytes.as_bytes(), &notes.rejects[..]);
        let mut unfit = rendered.unfit.take();
        // Only now can it be seen that a number contradicts one in an earlier piece.
        if let Some(conflict) = self.report.ledger.find_conflict(&notes.text, self.line)
            && let Some(&offset) = rendered.example_offsets.get(conflict.index)
        {
            bytes = &bytes[..offset];
            rejects = &rejects[..rejects.partition_point(|bad| bad.line < conflict.line)];
            unfit = None;
        }
        self.sink.write(bytes)?;
        unfit.map_or(Ok(()), Err)?;
        self.report.answered += rendered.answered;
        self.report.rejected += notes.rejects.len() as u64;
        self.report.ways_overflowed |= rendered.ways_overflowed;
        self.report.formulas += rendered.bytes.formulas;
        if let (Some(log), false) = (&mut self.rejects, rejects.is_empty()) {
            log.write(&log_rows(rejects, self.line))?;
        }
        self.pass_over(notes)
    }

    /// Moves past a piece without writing it, or fails if it ended in a fault.
    pub fn pass_over(&mut self, notes: &Notes) -> Result<()> {
        self.decoder.account_for(notes, self.line, &mut self.report.ledger)?;
        self.line += notes.lines;
        Ok(())
    }
}

fn log_rows(rejects: &[BadRow], first_line: u64) -> Vec<u8> {
    let mut log = csv::Writer::from_writer(vec![]);
    for BadRow { line, reason, text, .. } in rejects {
        log.write_record([&(first_line + line).to_string(), reason, text])
            .expect("writing to memory cannot fail");
    }
    log.into_inner().expect("writing to memory cannot fail")
}
