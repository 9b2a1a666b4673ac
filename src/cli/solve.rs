//! `hideseek solve`

use std::time::Instant;

use hideseek::formats::Format;
use hideseek::job::{Job, Report};
use hideseek::lab::{Machine, peak_memory};
use hideseek::rows::{Field, LineKind, WriteOptions};
use hideseek::units::Bytes;
use hideseek::{Error, Result, Stats};

use super::flags::{OutputFlags, SolvingFlags};
use super::job::JobFlags;
use super::print::{metric, say};

#[derive(clap::Args)]
pub struct Args {
    /// Report rows, lines passed over, tables built, engine, time and rate on stderr
    #[arg(long, help_heading = "Resources", display_order = 90)]
    stats: bool,

    #[command(flatten)]
    job: JobFlags,

    #[command(flatten)]
    to: OutputFlags,

    /// Ordered choice of row,n,k,steps,ways,route,file [default: n,k,steps,ways where columns have names, else steps,ways]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Output")]
    fields: Option<Vec<Field>>,

    /// Write the input table as it is, with steps and ways added at the right. A row without N or K
    /// gets empty answers
    #[arg(long, conflicts_with = "keep", help_heading = "Output")]
    append: bool,

    /// Answer each line as soon as it arrives, for a program that waits for the answer [default if
    /// stdin is a terminal]
    #[arg(long, help_heading = "Output")]
    line_buffered: bool,

    #[command(flatten)]
    solving: SolvingFlags,
}

impl Args {
    /// With the default fields, and no statistics.
    pub fn plain(job: JobFlags, to: OutputFlags, solving: SolvingFlags) -> Self {
        Self { stats: false, job, to, fields: None, append: false, line_buffered: false, solving }
    }

    /// Returns the work that the solver did.
    pub fn run(mut self) -> Result<Stats> {
        let started = Instant::now();
        let mut parts = self.job.parts()?;
        self.solving.tables.extend(parts.take_stored_tables());
        let run = &self.job.run;
        let resources = self.job.resources(&parts, &self.to, self.append);
        let solver = self.solving.solver(&resources)?;
        let (rule, format) = (solver.rule(), self.to.format()?);
        self.refuse_unfit_columns(format)?;
        self.refuse_buffered_outputs(format)?;
        self.job.refuse_conflicts(&parts, &self.to, &self.solving.files())?;
        let options = WriteOptions::answers(&self.fields(format), rule, !self.to.omit_header);
        let options = WriteOptions { appends: self.append, ..options };
        let is_line_buffered = self.line_buffered || self.job.reads_terminal();
        let job = Job { rule, solver: Some(&solver), resources: &resources, is_line_buffered };
        let report = self.job.run_job(&parts, job, &self.to, options)?;

        run.warn_of_ways(report.ways_overflowed);
        if let Some(reason) = &report.windows.spill_failure {
            run.warn(format_args!(
                "{} has no room for the rows ({reason}), so the input took {} windows and tables may \
                 have been built again; another TMPDIR or more --memory would help",
                std::env::temp_dir().display(),
                report.windows.count
            ));
        }
        let work = solver.stats();
        if self.stats {
            self.print_stats(&report, &work, resources.threads(), started.elapsed().as_secs_f64());
        }
        Ok(work)
    }

    /// With `--line-buffered`, refuses an output that would hold rows back.
    fn refuse_buffered_outputs(&self, format: Format) -> Result<()> {
        let mut outputs = [&self.to.output].into_iter().chain(&self.job.rejects);
        let is_compressed = outputs.any(|output| output.compression().is_some());
        if self.line_buffered
            && (is_compressed || format.has_typed_columns() || format == Format::NPY)
        {
            let problem = "--line-buffered needs text or raw binary output that is not compressed";
            return Err(Error::Usage(problem.into()));
        }
        Ok(())
    }

    /// Refuses columns that `format` cannot hold.
    fn refuse_unfit_columns(&self, format: Format) -> Result<()> {
        if self.fields(format).contains(&Field::Route) && !format.holds_text() {
            return Err(Error::Usage(format!(
                "the field `route` is text, which {format} cannot hold"
            )));
        }
        let needs_names = self.append || self.fields(format).contains(&Field::File);
        if !needs_names || format.has_named_columns() {
            return Ok(());
        }
        let wanted = if self.append { "--append" } else { "the field `file`" };
        Err(Error::Usage(format!("{wanted} needs output with named columns, not {format}")))
    }

    fn fields(&self, format: Format) -> Vec<Field> {
        match &self.fields {
            Some(chosen) => chosen.clone(),
            None if self.append => Field::ANSWER.to_vec(),
            // With rows missing, only their numbers can match answers to queries.
            None if self.job.rejects.is_some() => [&[Field::Row], format.default_fields()].concat(),
            None => format.default_fields().to_vec(),
        }
    }

    fn print_stats(&self, report: &Report, work: &Stats, threads: usize, seconds: f64) {
        let rows = report.answered + report.rejected;
        let engines: Vec<String> = work.engines.iter().map(ToString::to_string).collect();
        let stat = |name: &str, value: &dyn std::fmt::Display| say(format_args!("{name}: {value}"));
        stat("rows", &rows);
        if self.job.rejects.is_some() {
            stat("rows answered", &(report.answered - report.missing));
            stat("rows rejected", &report.rejected);
        }
        if report.missing > 0 {
            stat("rows without a query", &report.missing);
        }
        if !self.solving.tables.is_empty() {
            stat("rows from tables", &work.queries_stored);
            stat("rows computed", &report.answered.saturating_sub(work.queries_stored));
        }
        for kind in LineKind::ALL {
            if let count @ 1.. = report.skipped[kind as usize] {
                stat(&format!("{} passed over", kind.plural()), &count);
            }
        }
        stat("tables built", &work.tables_built);
        if work.tables_backward > 0 {
            stat("tables searched backwards", &work.tables_backward);
        }
        if report.windows.count > 1 {
            stat("windows", &report.windows.count);
        }
        if report.windows.spilled_bytes > 0 {
            stat("spilled to disk", &Bytes(report.windows.spilled_bytes));
        }
        stat("engine", &if engines.is_empty() { "none".into() } else { engines.join(", ") });
        stat("instruction set", &Machine::instruction_set());
        stat("threads", &threads);
        if let Some(bytes) = peak_memory() {
            stat("peak memory", &Bytes(bytes));
        }
        stat("time", &format_args!("{seconds:.3} s"));
        stat("rate", &format_args!("{} rows/s", metric(rows as f64 / seconds)));
    }
}
