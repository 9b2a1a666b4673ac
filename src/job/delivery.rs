//! Hands rendered chunks to the writer in input order. Only here is the first line of a chunk known,
//! so bad rows are reported from here, and always in the order of the input.

use super::input_tally::InputTally;
use super::render::Rendered;
use crate::error::{Diagnostic, Result, Setting};
use crate::formats::{QueryReader, Writer};
use crate::io::Output;
use crate::rows::{BadRow, LineCounts, Notes, is_formula};
use crate::solver::Windows;

/// What a job did.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Rows written.
    pub answered: u64,
    /// Those of them that have no N or no K, and so empty answers.
    pub missing: u64,
    /// Rows logged as rejects. With `answered`, these are all the data rows.
    pub rejected: u64,
    /// Whether some count of ways was 2^63 or more.
    pub ways_overflowed: bool,
    /// Kept cells that were given a leading apostrophe.
    pub formulas: u64,
    /// How the rows were held, if they were grouped by source.
    pub windows: Windows,
    /// What had to be assumed in reading the input.
    pub warnings: Vec<Diagnostic>,
    /// How many lines of each kind were passed over.
    pub skipped: LineCounts,
}

/// The log of the bad rows that a run skips.
pub struct RejectLog<'a> {
    /// Gets `line,reason,text` for each, after `file` if there are several.
    pub output: &'a mut Output,
    /// More bad rows than this end the run.
    pub max_rows: Option<u64>,
    /// Words a reason for the user, who may know the settings by other names.
    pub describe: fn(&Diagnostic) -> String,
}

impl RejectLog<'_> {
    fn write(&mut self, rejects: &[BadRow], tally: &InputTally) -> Result<()> {
        let mut rows = csv::Writer::from_writer(vec![]);
        for BadRow { line, reason, text, .. } in rejects {
            let line = (tally.part.line + line).to_string();
            let reason = (self.describe)(reason);
            let cells = tally.file().into_iter().chain([&line[..], &reason, text]);
            rows.write_record(cells.map(as_text)).expect("writing to memory cannot fail");
        }
        self.output.write(&rows.into_inner().expect("writing to memory cannot fail"))
    }
}

/// `cell`, behind an apostrophe if a spreadsheet would run it as a formula.
fn as_text(cell: &str) -> String {
    if is_formula(cell.as_bytes()) { format!("'{cell}") } else { cell.into() }
}

/// Writes chunks, and knows which line of the input each starts at.
pub struct Delivery<'a> {
    tally: InputTally,
    writer: &'a mut dyn Writer,
    rejects: Option<RejectLog<'a>>,
    pub report: Report,
}

impl<'a> Delivery<'a> {
    pub fn new(
        reader: &QueryReader,
        writer: &'a mut dyn Writer,
        mut rejects: Option<RejectLog<'a>>,
    ) -> Result<Self> {
        if let Some(log) = &mut rejects {
            if reader.has_several_parts() {
                log.output.write(b"file,")?;
            }
            log.output.write(b"line,reason,text\n")?;
        }
        Ok(Self { tally: InputTally::new(reader), writer, rejects, report: Report::default() })
    }

    /// Writes the good rows and logs the rejects; then fails if a bad row ends the run here.
    pub fn deliver(&mut self, rendered: &mut Rendered, notes: &Notes) -> Result<()> {
        self.tally.turn_to(notes)?;
        let mut rejects = &notes.rejects[..];
        // Only now can it be seen that a number contradicts one in an earlier chunk.
        if let Some(conflict) = self.tally.part.find_conflict(&notes.text)
            && rendered.cut_at_example(conflict.index)
        {
            rejects = &rejects[..rejects.partition_point(|bad| bad.line < conflict.line)];
        }
        self.report.formulas += rendered.encoded.formulas;
        self.writer.write(&mut rendered.encoded)?;
        if let Some(refusal) = rendered.refusal.take() {
            return Err(refusal);
        }
        self.report.answered += rendered.answered;
        self.report.missing += notes.missing.len() as u64;
        self.report.ways_overflowed |= rendered.ways_overflowed;
        if let Some(log) = &mut self.rejects
            && !rejects.is_empty()
        {
            log.write(rejects, &self.tally)?;
        }
        self.pass_over(notes)
    }

    /// Moves past a chunk without writing it, or fails if a bad row ends the run there.
    pub fn pass_over(&mut self, notes: &Notes) -> Result<()> {
        self.tally.turn_to(notes)?;
        self.check_reject_limit(&notes.rejects)?;
        self.report.rejected += notes.rejects.len() as u64;
        self.tally.part.add(notes)
    }

    /// Fails at the first of the next `rejects` that is one too many.
    fn check_reject_limit(&self, rejects: &[BadRow]) -> Result<()> {
        let Some(log) = &self.rejects else { return Ok(()) };
        let Some(max) = log.max_rows else { return Ok(()) };
        let allowed = usize::try_from(max - self.report.rejected).unwrap_or(usize::MAX);
        let Some(BadRow { line, reason, .. }) = rejects.get(allowed) else { return Ok(()) };
        let before = format!("this is bad row {}, and ", max + 1);
        let after = format!(" is {max}: {}", (log.describe)(reason));
        Err(self.tally.part.bad_row(*line, Diagnostic::naming(before, Setting::MaxRejects, after)))
    }

    /// Completes the output, once every chunk has been delivered.
    pub fn finish(self, windows: Windows) -> Result<Report> {
        let (warnings, skipped) = self.tally.finish()?;
        self.writer.finish(self.report.answered)?;
        Ok(Report { windows, warnings, skipped, ..self.report })
    }
}
