//! What `solve` and `convert` share: one pass from a query file to an output, row by row.

use hideseek::internals::{
    Document, Encoder, Format, Job, Keep, Output, Place, Plan, ReadOptions, Report, Resources,
    TableSet, refuse_overlap,
};
use hideseek::{Error, Result, Rule};

use super::flags::{InputFlags, OutputFlags, RunFlags, open_queries, place_parser};
use super::print::{counted, say};
use super::progress::Goal;

#[derive(clap::Args)]
pub struct RowFlags {
    /// The queries
    #[arg(value_parser = place_parser(), value_hint = clap::ValueHint::FilePath, default_value = "-")]
    input: Place,

    /// Go on past bad rows, and log each to FILE as line,reason,text
    #[arg(long, value_name = "FILE", value_parser = place_parser())]
    pub rejects: Option<Place>,

    /// Copy these input columns, or all others, to the front of csv or tsv output
    #[arg(long, value_name = "LIST|all", help_heading = "Output")]
    keep: Option<Keep>,

    /// Do not put an apostrophe before kept cells that a spreadsheet would run as formulas
    #[arg(long, requires = "keep", help_heading = "Output")]
    verbatim: bool,

    #[command(flatten)]
    from: InputFlags,

    #[command(flatten)]
    pub run: RunFlags,
}

impl RowFlags {
    /// Refuses flags that cannot go together, and outputs that would overwrite an input or one of `tables`.
    pub fn refuse_conflicts(&self, to: &OutputFlags, tables: &[Place]) -> Result<()> {
        let format: Format = to.format()?;
        if self.keep.is_some() && !format.is_table() {
            return Err(Error::Usage(format!("--keep needs csv or tsv output, not {format}")));
        }
        if self.rejects == Some(Place::default()) && to.output == Place::default() {
            return Err(Error::Usage("the output and the rejects cannot both go to stdout".into()));
        }
        refuse_overlap(
            tables.iter().chain([&self.input]),
            [&to.output].into_iter().chain(&self.rejects),
        )
    }

    /// Writes every row to `place`, answered if `solving` is given, and says what was not plain.
    pub fn write(
        &self,
        rule: &Rule,
        solving: Option<(&Plan, &TableSet)>,
        (encoder, place): (Encoder, &Place),
        resources: &Resources,
    ) -> Result<Report> {
        let output = Output::create(place)?;
        let mut rejects = self.rejects.as_ref().map(Output::create).transpose()?;
        let options = ReadOptions {
            keep: self.keep.clone(),
            go_on: rejects.is_some(),
            ..self.from.options()
        };
        let reader = open_queries(&self.input, &options, rule, &self.run)?;
        let kept_names = reader.decoder.dialect().map(|dialect| dialect.kept_names());
        let encoder = encoder.keeping(kept_names.unwrap_or_default(), self.verbatim);

        let mut document = Document::start(output, &encoder, None)?;
        let (job, goal) =
            (Job { rule, solving, encoder: &encoder, resources }, Goal::Bytes(reader.file_size()));
        let report = self.run.with_bar(resources, goal, Some(place), || {
            job.run(reader, &mut document, rejects.as_mut())
        })?;
        Output::commit_all(rejects.into_iter().chain([document.finish(report.answered)?]))?;

        report.warnings().iter().for_each(|warning| self.run.warn(warning));
        let Report { answered, rejected, .. } = report;
        if let Some(log) = self.rejects.as_ref().filter(|_| rejected > 0 || !self.run.quiet) {
            let (rows, done) =
                (counted(answered + rejected, "row"), solving.map_or("written", |_| "answered"));
            say(format_args!(
                "{rows}: {answered} {done}, {rejected} rejected (see {})",
                log.name("stdout")
            ));
        }
        if let formulas @ 1.. = report.formulas + encoder.header(0).formulas {
            self.run.warn(format_args!(
                "a leading apostrophe was added to {} that a spreadsheet would run as a formula; \
                 --verbatim leaves them",
                counted(formulas, "kept cell")
            ));
        }
        Ok(report)
    }
}
