//! Hands rendered chunks to the writer in input order. Only here is the first line of a chunk known,
//! so bad rows are reported from here, and the first one always wins.

use super::accounts::{Accounts, Remarks};
use super::render::Rendered;
use crate::error::{Diagnostic, Result};
use crate::formats::{QueryReader, Writer};
use crate::io::Output;
use crate::rows::{BadRow, LineKind, Notes, Warning};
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
    remarks: Remarks,
}

impl Report {
    /// What in the input may have been meant otherwise than it was read.
    pub fn warnings(&self) -> Vec<Warning> {
        self.remarks.warnings.clone()
    }

    /// How many lines of this kind were passed over.
    pub fn skipped(&self, kind: LineKind) -> u64 {
        self.remarks.skipped[kind as usize]
    }
}

/// Where the bad rows go that a run goes on past.
pub struct RejectLog<'a> {
    /// Gets `line,reason,text` for each, after `file` if there are several.
    pub output: &'a mut Output,
    /// Puts a reason in the words of the front end.
    pub describe: fn(&Diagnostic) -> String,
}

impl RejectLog<'_> {
    fn write(&mut self, rejects: &[BadRow], accounts: &Accounts) -> Result<()> {
        let mut rows = csv::Writer::from_writer(vec![]);
        for BadRow { line, reason, text, .. } in rejects {
            let file = accounts.names_files.then_some(&accounts.schema.name);
            let (line, reason) = ((accounts.line + line).to_string(), (self.describe)(reason));
            rows.write_record(file.into_iter().chain([&line, &reason, text]))
                .expect("writing to memory cannot fail");
        }
        self.output.write(&rows.into_inner().expect("writing to memory cannot fail"))
    }
}

/// Writes chunks, and knows which line of the input each starts at.
pub struct Delivery<'a> {
    accounts: Accounts,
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
        Ok(Self { accounts: Accounts::new(reader), writer, rejects, report: Report::default() })
    }

    /// Writes the good rows and logs the rejects; then fails if the chunk ended in a fault.
    pub fn deliver(&mut self, rendered: &mut Rendered, notes: &Notes) -> Result<()> {
        self.accounts.turn_to(notes)?;
        let mut rejects = &notes.rejects[..];
        // Only now can it be seen that a number contradicts one in an earlier chunk.
        if let Some(conflict) = self.accounts.tally.find_conflict(&notes.text, self.accounts.line)
            && rendered.cut_at_example(conflict.index)
        {
            rejects = &rejects[..rejects.partition_point(|bad| bad.line < conflict.line)];
        }
        for part in rendered.parts() {
            self.report.formulas += part.formulas;
            self.writer.write(part)?;
        }
        if let Some(unfit) = rendered.unfit.take() {
            return Err(unfit);
        }
        self.report.answered += rendered.answered;
        self.report.missing += notes.missing.len() as u64;
        self.report.rejected += notes.rejects.len() as u64;
        self.report.ways_overflowed |= rendered.ways_overflowed;
        if let Some(log) = &mut self.rejects
            && !rejects.is_empty()
        {
            log.write(rejects, &self.accounts)?;
        }
        self.pass_over(notes)
    }

    /// Moves past a chunk without writing it, or fails if it ended in a fault.
    pub fn pass_over(&mut self, notes: &Notes) -> Result<()> {
        self.accounts.add(notes)
    }

    /// Completes the output, once every chunk has been delivered.
    pub fn finish(self) -> Result<Report> {
        let remarks = self.accounts.finish()?;
        self.writer.finish(self.report.answered)?;
        Ok(Report { remarks, ..self.report })
    }
}
