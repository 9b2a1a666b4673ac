//! `hideseek generate`

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hideseek::internals::Pair;
use hideseek::io::{Endpoint, refuse_overlap};
use hideseek::lab::{Limits, TestFolder, Workload};
use hideseek::rows::{Field, WriteOptions};
use hideseek::units::parse_count;
use hideseek::{Error, Result, Rule};

use super::flags::{
    DEFAULT_TESTS, InputFlags, ModuloFlag, OutputFlags, RuleFlags, RunFlags, WithinFlag,
    WorkloadFlags, endpoint_parser,
};
use super::progress::Goal;

/// More tests than this are taken for a typing error.
const MAX_TESTS: u64 = 100_000;

#[derive(clap::Args)]
#[command(mut_arg("modulo", |flag| flag.requires("dir")))]
#[command(mut_args(adapt_input_flag))]
pub struct Args {
    /// How many queries, such as 1000, 1e6 or 20M [default with --dir: 100]
    #[arg(long, value_name = "C", value_parser = parse_count, required_unless_present = "dir")]
    count: Option<u64>,

    /// Write a judge's tests there, as 01.in, 01.out and so on: one query each, and its answer
    #[arg(long, conflicts_with_all = ["output", "to", "omit_header"])]
    dir: Option<PathBuf>,

    /// What each answer in --dir consists of, such as steps,route [default: steps,ways]
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "dir")]
    fields: Option<Vec<Field>>,

    #[command(flatten)]
    within: WithinFlag,

    /// Make the tests in --dir from the queries of this file
    #[arg(long, value_name = "FILE", value_parser = endpoint_parser(), requires = "dir")]
    #[arg(conflicts_with_all = ["count", "workload", "distinct", "seed", "output", "to", "omit_header"])]
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    queries: Option<Endpoint>,

    #[command(flatten)]
    shape: WorkloadFlags,

    #[command(flatten)]
    rule: RuleFlags,

    #[command(flatten)]
    counting: ModuloFlag,

    #[command(flatten)]
    to: OutputFlags,

    #[command(flatten)]
    from: InputFlags,

    #[command(flatten)]
    run: RunFlags,
}

/// Three of the input flags also shape generated queries. The others need a file to read.
fn adapt_input_flag(flag: clap::Arg) -> clap::Arg {
    // This runs for each flag at every start, so the list is made only once.
    static INPUT_FLAGS: LazyLock<clap::Command> =
        LazyLock::new(|| <InputFlags as clap::Args>::augment_args(clap::Command::default()));
    match flag.get_id().as_str() {
        "source" => {
            flag.help("Start every query at N; a test then holds only K").help_heading("Workload")
        }
        "target" => {
            flag.help("End every query at K; a test then holds only N").help_heading("Workload")
        }
        "count_line" => flag
            .help("Put the number of queries on the first line of judge output")
            .help_heading("Output"),
        id if INPUT_FLAGS.get_arguments().any(|input| input.get_id() == id) => {
            flag.requires("queries").conflicts_with_all(["count", "workload", "distinct", "seed"])
        }
        _ => flag,
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let rule = self.rule.rule()?;
        let limits = self.within.limits(rule.board(), self.from.fixed_end())?;
        let count = self.count.unwrap_or(DEFAULT_TESTS);
        let Some(directory) = &self.dir else { return self.write_file(count, &rule, &limits) };
        let queries = match &self.queries {
            Some(endpoint) => self.read_tests(endpoint, &rule, &limits)?,
            None => self.generate_tests(count, &rule, &limits)?,
        };
        self.write_tests(directory, &queries, &rule)
    }

    fn write_file(&self, count: u64, rule: &Rule, limits: &Limits) -> Result<()> {
        let generator = self.shape.generator(Workload::Uniform, count, rule, limits)?;
        let endpoint = &self.to.output;
        refuse_overlap(&self.rule.files(), [endpoint])?;
        let options = WriteOptions {
            rows: Some(count),
            ..self.to.query_options(rule, self.from.count_line)?
        };
        let resources = self.run.resources();
        let mut output = self.to.create(&self.run)?;
        let mut writer = self.to.format()?.writer(&mut output, &options)?;
        let goal = Goal::Count(count, "rows");
        self.run.with_bar(&resources, goal, Some(endpoint), || {
            generator.write(&mut *writer, &resources)
        })?;
        drop(writer);
        output.commit()
    }

    fn read_tests(&self, file: &Endpoint, rule: &Rule, limits: &Limits) -> Result<Vec<Pair<u64>>> {
        let queries = self.from.load(file, rule, &self.run)?;
        if !(1..=MAX_TESTS).contains(&(queries.len() as u64)) {
            let (name, count) = (file.name("stdin"), queries.len());
            return Err(Error::Usage(format!(
                "{name} has {count} queries, and a folder takes from 1 to {MAX_TESTS}"
            )));
        }
        limits.check(&queries)?;
        Ok(queries)
    }

    fn generate_tests(&self, count: u64, rule: &Rule, limits: &Limits) -> Result<Vec<Pair<u64>>> {
        if count > MAX_TESTS {
            return Err(Error::Usage(format!("with --dir, --count may be at most {MAX_TESTS}")));
        }
        let generator = self.shape.generator(Workload::Uniform, count, rule, limits)?;
        let queries = generator.distinct_queries(&[]);
        if self.count.is_some() && (queries.len() as u64) < count {
            return Err(Error::Usage(format!(
                "this workload gives only {} distinct queries on this board; lower --count",
                queries.len()
            )));
        }
        Ok(queries)
    }

    fn write_tests(&self, directory: &Path, queries: &[Pair<u64>], rule: &Rule) -> Result<()> {
        let fields = self.fields.as_deref().unwrap_or(Field::ANSWER);
        if fields.contains(&Field::File) || fields.contains(&Field::Row) {
            return Err(Error::Usage("a test has no `row` or `file`; change --fields".into()));
        }
        let resources = self.run.resources();
        let folder = TestFolder {
            solver: &self.counting.apply(resources.solver(rule)).build()?,
            fields,
            fixed: self.from.fixed_end(),
            has_count_line: self.from.count_line,
            observer: &resources.progress,
        };
        let goal = Goal::Count(queries.len() as u64, "tests");
        let ways_overflowed =
            self.run.with_bar(&resources, goal, None, || folder.write(directory, queries))?;
        self.run.warn_of_ways(ways_overflowed);
        Ok(())
    }
}
