//! What `solve` and `convert` share: the job that takes each row of a query file to an output.

use std::io::{self, IsTerminal};

use hideseek::formats::Format;
use hideseek::io::{Endpoint, IoContext, Output, Parts, refuse_overlap};
use hideseek::job::{Job, RejectLog, Report, Resources};
use hideseek::rows::{Keep, ReadOptions, WriteOptions};
use hideseek::units::parse_count;
use hideseek::{Error, Result};

use super::flags::{InputFlags, OutputFlags, RunFlags, endpoint_parser};
use super::help::UNUSUAL_INPUT;
use super::print::{counted, require_all, say};
use super::progress::Goal;
use super::remedies::describe;

#[derive(clap::Args)]
pub struct JobFlags {
    /// The queries: files, or directories of parts, in any mix of formats
    #[arg(value_parser = endpoint_parser(), value_hint = clap::ValueHint::AnyPath, default_value = "-")]
    input: Vec<Endpoint>,

    /// Go on past bad rows, and log each to FILE with its line and the reason
    #[arg(long, value_name = "FILE", value_parser = endpoint_parser(), help_heading = "Input")]
    pub rejects: Option<Endpoint>,

    /// With --rejects, fail if there are more bad rows than this
    #[arg(long, value_name = "COUNT", value_parser = parse_count, requires = "rejects")]
    #[arg(help_heading = UNUSUAL_INPUT)]
    max_rejects: Option<u64>,

    /// Copy these input columns, or all others, to the front of an output with named columns
    #[arg(long, value_name = "LIST|all", help_heading = "Output", display_order = 90)]
    keep: Option<Keep>,

    /// Do not put an apostrophe before kept cells that a spreadsheet would run as formulas
    #[arg(long, requires = "keep", help_heading = "Output", display_order = 91)]
    verbatim: bool,

    #[command(flatten)]
    pub from: InputFlags,

    #[command(flatten)]
    pub run: RunFlags,
}

impl JobFlags {
    /// For one input, with no rejects and no kept columns.
    pub fn plain(input: Endpoint, from: InputFlags, run: RunFlags) -> Self {
        Self {
            input: vec![input],
            rejects: None,
            max_rejects: None,
            keep: None,
            verbatim: false,
            from,
            run,
        }
    }

    /// Whether the queries are being typed.
    pub fn reads_terminal(&self) -> bool {
        self.input == [Endpoint::default()] && io::stdin().is_terminal()
    }

    /// The files to read.
    pub fn parts(&self) -> Result<Parts> {
        let as_position = |input: &Endpoint| {
            let path = input.path().filter(|path| !path.exists())?;
            parse_count(path.to_str()?).ok()
        };
        if let [n, k] = &self.input[..]
            && let (Some(n), Some(k)) = (as_position(n), as_position(k))
        {
            let problem =
                format!("there is no such file; for one query, run `hideseek query {n} {k}`");
            return Err(io::Error::new(io::ErrorKind::NotFound, problem)).cannot("read", n);
        }
        Parts::list(&self.input)
    }

    /// The threads and memory for a job from these `parts`, which perhaps `appends`.
    pub fn resources(&self, parts: &Parts, to: &OutputFlags, appends: bool) -> Resources {
        let named = parts.files.iter().filter_map(|file| Format::from_extension(file).ok()?);
        let mut formats = named.chain(to.format());
        if (appends || self.keep.is_some()) && formats.any(Format::is_columnar) {
            return Resources::for_typed_columns(self.run.threads, self.run.memory);
        }
        self.run.resources()
    }

    /// Refuses flags that cannot go together, and outputs that would overwrite a part or one of the
    /// `other_inputs`.
    pub fn refuse_conflicts(
        &self,
        parts: &Parts,
        to: &OutputFlags,
        other_inputs: &[Endpoint],
    ) -> Result<()> {
        let format = to.format()?;
        if self.keep.is_some() && !format.has_named_columns() {
            return Err(Error::Usage(format!(
                "--keep needs named columns, as in csv or parquet, not {format}"
            )));
        }
        if self.rejects == Some(Endpoint::default()) && to.output == Endpoint::default() {
            return Err(Error::Usage("the output and the rejects cannot both go to stdout".into()));
        }
        refuse_overlap(
            other_inputs.iter().chain(&parts.files),
            [&to.output].into_iter().chain(&self.rejects),
        )
    }

    /// Writes every row to the output, answered if the `job` has a solver, and prints the warnings.
    pub fn run_job(
        &self,
        parts: &Parts,
        job: Job<'_>,
        to: &OutputFlags,
        options: WriteOptions,
    ) -> Result<Report> {
        let outputs: Vec<_> = self.rejects.iter().chain([&to.output]).collect();
        require_all(self.write_rows(parts, job, to, options), &outputs)
    }

    fn write_rows(
        &self,
        parts: &Parts,
        job: Job<'_>,
        to: &OutputFlags,
        options: WriteOptions,
    ) -> Result<Report> {
        let Job { rule, solver, resources, .. } = job;
        let mut output = to.create(&self.run)?;
        let format = to.format()?;
        let mut rejects = self.rejects.as_ref().map(Output::create).transpose()?;
        let read_options = ReadOptions {
            keep: if options.appends { Some(Keep::Table) } else { self.keep.clone() },
            keeps_types: format.has_typed_columns(),
            json_fields: (format == Format::JSONL).then(|| options.fields.clone()),
            skips_bad_rows: rejects.is_some(),
            notes_row_texts: rejects.is_some() && job.may_refuse_queries(&options.fields),
            ..self.from.options(&self.run)?
        };
        let reader = self.from.open(parts, &read_options, rule, &self.run)?;
        let kept_names = reader.schema.kept_names.clone();
        let kept_types = reader.schema.kept_types.clone();
        let verbatim = self.verbatim || options.appends;
        let options =
            WriteOptions { kept_names, kept_types, verbatim, memory: self.run.memory, ..options };
        self.warn_of_taken_names(&options);

        let mut writer = format.writer(&mut output, &options)?;
        let log = rejects.as_mut().map(|output| RejectLog {
            output,
            max_rows: self.max_rejects,
            describe,
        });
        let goal = Goal::Bytes(reader.file_size());
        let mut report = self
            .run
            .with_bar(resources, goal, Some(&to.output), || job.run(reader, &mut *writer, log))?;
        report.formulas += writer.encoder().header(0).formulas;
        drop(writer);
        Output::commit_all(rejects.into_iter().chain([output]))?;
        self.print_remarks(&report, if solver.is_some() { "answered" } else { "written" });
        Ok(report)
    }

    fn warn_of_taken_names(&self, options: &WriteOptions) {
        for (field, name) in options.fields.iter().zip(options.field_names()) {
            if name != field.name() {
                self.run.warn(format_args!(
                    "the input has a column `{}`, so the new one is named `{name}`",
                    field.name()
                ));
            }
        }
    }

    /// Prints the warnings and the count of rejects. `done` says what happened to the good rows.
    fn print_remarks(&self, report: &Report, done: &str) {
        self.run.warn_of_input(&report.warnings);
        let &Report { answered, missing, rejected, formulas, .. } = report;
        if let Some(log) = &self.rejects
            && (rejected > 0 || !self.run.quiet)
        {
            let (rows, log) = (counted(answered + rejected, "row"), log.name("stdout"));
            let mut good = format!("{} {done}", answered - missing);
            if missing > 0 {
                good += &format!(", {missing} without a query");
            }
            say(format_args!("{rows}: {good}, {rejected} rejected (see {log})"));
        }
        if formulas > 0 {
            self.run.warn(format_args!(
                "a leading apostrophe was added to {} that a spreadsheet would run as a formula; \
                 --verbatim leaves them",
                counted(formulas, "kept cell")
            ));
        }
    }
}
