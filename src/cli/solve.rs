//! `hideseek solve`

use std::time::Instant;

use hideseek::internals::{
    Bytes, Document, Encoder, Field, Format, Job, Keep, Output, Place, Plan, ReadOptions, Report,
    Resources, peak_memory, refuse_overlap,
};
use hideseek::{Error, Result};

use super::flags::{InputFlags, OutputFlags, RunFlags, SolvingFlags, open_queries, place_parser};
use super::print::{counted, metric, say};
use super::progress::Goal;

#[derive(clap::Args)]
pub struct Args {
    /// The queries
    #[arg(value_parser = place_parser(), value_hint = clap::ValueHint::FilePath, default_value = "-")]
    input: Place,

    /// Go on past bad rows, and log each to FILE as line,reason,text
    #[arg(long, value_name = "FILE", value_parser = place_parser())]
    rejects: Option<Place>,

    /// Report rows, tables built, engine, time and rate on stderr
    #[arg(long)]
    stats: bool,

    #[command(flatten)]
    to: OutputFlags,

    /// Ordered choice of row,n,k,steps,ways [default: n,k,steps,ways for csv and tsv, else steps,ways]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Output")]
    fields: Option<Vec<Field>>,

    /// Copy these input columns, or all others, to the front of csv or tsv output
    #[arg(long, value_name = "LIST|all", help_heading = "Output")]
    keep: Option<Keep>,

    /// Do not put an apostrophe before kept cells that a spreadsheet would run as formulas
    #[arg(long, requires = "keep", help_heading = "Output")]
    verbatim: bool,

    #[command(flatten)]
    from: InputFlags,

    #[command(flatten)]
    solving: SolvingFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let started = Instant::now();
        let ((rule, tables), format) = (self.solving.open()?, self.to.format()?);
        self.refuse_conflicts(format)?;
        let resources = self.run.resources();
        let plan = resources.plan(&rule, self.solving.engine.unwrap_or_default())?;
        let output = Output::create(&self.to.output)?;
        let mut rejects = self.rejects.as_ref().map(Output::create).transpose()?;

        let options = ReadOptions {
            keep: self.keep.clone(),
            go_on: rejects.is_some(),
            ..self.from.options()
        };
        let reader = open_queries(&self.input, &options, &rule, &self.run)?;
        let kept_names =
            reader.decoder.dialect().map(|dialect| dialect.kept_names()).unwrap_or_default();
        let encoder = Encoder::answers(format, &self.fields(format), &rule, !self.to.omit_header)
            .keeping(kept_names, self.verbatim);
        let mut document = Document::start(output, &encoder, None)?;
        let job = Job {
            rule: &rule,
            solving: Some((&plan, &tables)),
            encoder: &encoder,
            resources: &resources,
        };
        let goal = Goal::Bytes(reader.file_size());
        let mut report = self.run.with_bar(&resources, goal, Some(&self.to.output), || {
            job.run(reader, &mut document, rejects.as_mut())
        })?;
        Output::commit_all(rejects.into_iter().chain([document.finish(report.answered)?]))?;

        report.formulas += encoder.header(0).formulas;
        self.comment_on(&report);
        if self.stats {
            self.print_stats(&report, &plan, &resources, started.elapsed().as_secs_f64());
        }
        Ok(())
    }

    fn refuse_conflicts(&self, format: Format) -> Result<()> {
        if self.keep.is_some() && !format.is_table() {
            return Err(Error::Usage(format!("--keep needs csv or tsv output, not {format}")));
        }
        if self.rejects == Some(Place::default()) && self.to.output == Place::default() {
            return Err(Error::Usage("answers and rejects cannot both go to stdout".into()));
        }
        let outputs = [&self.to.output].into_iter().chain(&self.rejects);
        refuse_overlap(self.solving.table_places().iter().chain([&self.input]), outputs)
    }

    fn fields(&self, format: Format) -> Vec<Field> {
        // With rows missing, only their numbers can match answers to queries.
        let row = self.rejects.iter().map(|_| &Field::Row);
        self.fields.clone().unwrap_or_else(|| row.chain(Field::defaults(format)).copied().collect())
    }

    fn comment_on(&self, report: &Report) {
        let &Report { answered, rejected, formulas, ref work, .. } = report;
        if let Some(log) = self.rejects.as_ref().filter(|_| rejected > 0 || !self.run.quiet) {
            let rows = counted(answered + rejected, "row");
            say(format_args!(
                "{rows}: {answered} answered, {rejected} rejected (see {})",
                log.name("stdout")
            ));
        }
        self.run.warn_of_ways(report.ways_overflowed);
        if formulas > 0 {
            self.run.warn(format_args!(
                "a leading apostrophe was added to {} that a spreadsheet would run as a formula; \
                 --verbatim leaves them",
                counted(formulas, "kept cell")
            ));
        }
        if work.tables_rebuilt >= 10 && work.tables_rebuilt >= work.tables_built / 4 {
            self.run.warn(format_args!(
                "the input took {} windows, so {} tables were built again; more --memory would help",
                report.windows, work.tables_rebuilt
            ));
        }
    }

    fn print_stats(&self, report: &Report, plan: &Plan, resources: &Resources, seconds: f64) {
        let (work, rows) = (&report.work, report.answered + report.rejected);
        let engines: Vec<String> = work.engines.iter().map(ToString::to_string).collect();
        let stat = |name: &str, value: &dyn std::fmt::Display| say(format_args!("{name}: {value}"));
        stat("rows", &rows);
        if self.rejects.is_some() {
            stat("rows answered", &report.answered);
            stat("rows rejected", &report.rejected);
        }
        if !self.solving.tables.is_empty() {
            stat("rows from tables", &work.rows_stored);
            stat("rows computed", &report.answered.saturating_sub(work.rows_stored));
        }
        stat("tables built", &work.tables_built);
        if work.tables_backward > 0 {
            stat("tables searched backwards", &work.tables_backward);
        }
        if report.windows > 1 {
            stat("windows", &report.windows);
        }
        stat("engine", &if engines.is_empty() { "none".into() } else { engines.join(", ") });
        stat("instruction set", &plan.simd.name());
        stat("threads", &resources.threads());
        if let Some(bytes) = peak_memory() {
            stat("peak memory", &Bytes(bytes));
        }
        stat("time", &format_args!("{seconds:.3} s"));
        stat("rate", &format_args!("{} rows/s", metric(rows as f64 / seconds)));
    }
}
