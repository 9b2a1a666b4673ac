//! `hideseek precompute`

use hideseek::formats::Format;
use hideseek::io::{Endpoint, Output, Parts, refuse_overlap};
use hideseek::job::{Precompute, Resources, precompute_index, sources_of, sources_to_npy};
use hideseek::units::Bytes;
use hideseek::{Engine, Error, Result, Rule};

use super::flags::{
    InputFlags, ModuloFlag, RuleFlags, RunFlags, endpoint_parser, engine_parser, parse_sources,
};
use super::print::{counted, say};
use super::progress::Goal;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").args(["sources", "sources_from", "index"]).required(true))]
pub struct Args {
    /// `all`, or a list like 0-999,5000
    #[arg(long, value_name = "LIST")]
    sources: Option<String>,

    /// Take the sources that occur in a query file
    #[arg(long, value_name = "QUERIES", value_parser = endpoint_parser())]
    sources_from: Option<Endpoint>,

    /// Write an index that answers all pairs, in place of tables; far smaller, if the rule has one
    #[arg(long)]
    index: bool,

    /// FILE.hst for --tables; FILE.npy (with FILE.sources.npy) or FILE.csv for other programs
    #[arg(long, short, value_parser = endpoint_parser(), value_hint = clap::ValueHint::FilePath)]
    output: Endpoint,

    /// The format to write: hst, npy, csv, tsv, jsonl, bin32, bin64, parquet or arrow [default: by extension, else hst]
    #[arg(long, value_name = "FORMAT")]
    to: Option<String>,

    /// How tables are built; auto takes the fastest for the rule
    #[arg(long, value_parser = engine_parser(), default_value = "auto")]
    engine: Engine,

    #[command(flatten)]
    rule: RuleFlags,

    #[command(flatten)]
    counting: ModuloFlag,

    #[command(flatten)]
    from: InputFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (rule, resources) = (self.rule.rule()?, self.run.resources());
        let format = self.format()?;
        if self.sources_from.is_none() {
            self.from.expect_none(false, &self.run)?;
        }
        if self.to.is_none() && format.is_none() {
            self.run.warn_of_extension(&self.output, "hst");
        }
        if self.index {
            return self.write_index(&rule, format, &resources);
        }
        let labels = if format == Some(Format::NPY) { Some(self.sources_file()?) } else { None };
        let mut inputs = self.rule.files();
        let mut queries = None;
        if let Some(endpoint) = &self.sources_from {
            let parts = Parts::list(std::slice::from_ref(endpoint))?;
            inputs.extend_from_slice(&parts.files);
            queries = Some(parts);
        }
        refuse_overlap(&inputs, [&self.output].into_iter().chain(&labels))?;
        let mut output = self.run.create_output(&self.output)?;
        let mut labels = labels.as_ref().map(Output::create).transpose()?;
        let settings = self.counting.apply(resources.solver(&rule));
        let mut precompute = Precompute::new(settings.engine(self.engine), format)?;
        let sources = match (&queries, &self.sources) {
            (Some(parts), _) => {
                let reader =
                    self.from.open(parts, &self.from.options(&self.run)?, &rule, &self.run)?;
                let goal = Goal::Bytes(reader.file_size());
                let (sources, report) = self
                    .run
                    .with_bar(&resources, goal, None, || sources_of(reader, &rule, &resources))?;
                self.run.warn_of_input(&report.warnings);
                sources
            }
            (None, list) => parse_sources(list.as_deref().unwrap_or_default(), rule.board())?,
        };

        if !self.run.quiet
            && let Some(bytes) = precompute.smaller_index_bytes(&sources)
        {
            say(format_args!("--index would hold the same answers in about {}", Bytes(bytes)));
        }
        let size = Bytes(precompute.expected_size(&sources, &output)?);
        if !self.run.quiet {
            let (tables, name) = (counted(sources.count(), "table"), output.name());
            let is_compressed = self.output.compression().is_some()
                || format.is_some_and(Format::has_typed_columns);
            let unless = if is_compressed { " before compression" } else { "" };
            say(format_args!("writing {tables} to {name}: about {size}{unless}"));
        }
        let goal = Goal::Count(sources.count(), "tables");
        let ways_overflowed = self.run.with_bar(&resources, goal, Some(&self.output), || {
            precompute.write(&sources, &mut output, &resources.progress)
        })?;
        if let Some(labels) = &mut labels {
            labels.write(&sources_to_npy(&sources))?;
        }
        Output::commit_all(labels.into_iter().chain([output]))?;
        self.run.warn_of_ways(ways_overflowed);
        Ok(())
    }

    fn write_index(
        &self,
        rule: &Rule,
        format: Option<Format>,
        resources: &Resources,
    ) -> Result<()> {
        if let Some(format) = format {
            return Err(Error::Usage(format!("an index is an .hst file, not {format}")));
        }
        if !matches!(self.engine, Engine::Auto | Engine::Index) {
            let problem = format!("the {} engine builds no index; drop --engine", self.engine);
            return Err(Error::Usage(problem));
        }
        refuse_overlap(&self.rule.files(), [&self.output])?;
        let mut output = self.run.create_output(&self.output)?;
        let size = self.run.with_bar(resources, Goal::Index, Some(&self.output), || {
            precompute_index(resources.solver(rule), &mut output, &resources.progress)
        })?;
        let name = output.name().to_owned();
        output.commit()?;
        if !self.run.quiet {
            say(format_args!("wrote the index to {name}: {}", Bytes(size)));
        }
        Ok(())
    }

    /// `None` stands for `.hst`.
    fn format(&self) -> Result<Option<Format>> {
        let format = match (self.to.as_deref(), self.output.extension().as_deref()) {
            (Some("hst"), _) | (None, Some("hst")) => None,
            (Some(name), _) => {
                Format::named_for_output(Some(name.parse().map_err(Error::Usage)?), &self.output)?
            }
            (None, _) => Format::named_for_output(None, &self.output)?,
        };
        if format.is_none() && self.output.compression().is_some() {
            return Err(Error::Usage(
                "an .hst file is mapped, so it cannot be compressed; drop .gz or .zst".into(),
            ));
        }
        if format.is_none() && self.counting.modulo.is_some() {
            let problem =
                "an .hst file holds exact counts; give --modulo to the command that reads it";
            return Err(Error::Usage(problem.into()));
        }
        Ok(format)
    }

    /// `tables.sources.npy` for `tables.npy`, and for `tables.npy.gz` too.
    fn sources_file(&self) -> Result<Endpoint> {
        let no_name = || Error::Usage("npy tables come as two files, so -o needs a path".into());
        let path = self.output.path().ok_or_else(no_name)?;
        let path =
            if self.output.compression().is_some() { &path.with_extension("") } else { path };
        Ok(path.with_extension("sources.npy").into())
    }
}
