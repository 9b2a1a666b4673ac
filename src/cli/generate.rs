//! `hideseek generate`

use std::path::{Path, PathBuf};

use hideseek::io::refuse_overlap;
use hideseek::lab::{Generator, TestFolder, Workload};
use hideseek::rows::{Field, WriteOptions};
use hideseek::units::parse_count;
use hideseek::{Error, Result, Rule};

use super::flags::{ModuloFlag, OutputFlags, RuleFlags, RunFlags, WorkloadFlags};
use super::progress::Goal;

/// More tests than this are taken for a typing error.
const MAX_TESTS: u64 = 100_000;

#[derive(clap::Args)]
#[command(mut_arg("modulo", |flag| flag.requires("dir")))]
pub struct Args {
    /// How many queries, such as 1000, 1e6 or 20M
    #[arg(long, value_name = "C", value_parser = parse_count)]
    count: u64,

    #[command(flatten)]
    shape: WorkloadFlags,

    #[command(flatten)]
    to: OutputFlags,

    /// Put the number of queries on the first line of judge output
    #[arg(long, help_heading = "Output")]
    count_line: bool,

    /// Write a judge's tests there, as 01.in, 01.out and so on: one distinct query each, and its answer
    #[arg(long, conflicts_with_all = ["output", "to", "omit_header"], help_heading = "Output")]
    dir: Option<PathBuf>,

    /// What each answer in --dir consists of, such as steps,route [default: steps,ways]
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "dir")]
    #[arg(help_heading = "Output")]
    fields: Option<Vec<Field>>,

    #[command(flatten)]
    rule: RuleFlags,

    #[command(flatten)]
    counting: ModuloFlag,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let rule = self.rule.rule()?;
        let generator = self.shape.generator(Workload::Uniform, self.count, rule.board())?;
        match &self.dir {
            Some(directory) => self.write_tests(directory, &generator, &rule),
            None => self.write_file(&generator, &rule),
        }
    }

    fn write_file(&self, generator: &Generator, rule: &Rule) -> Result<()> {
        let endpoint = &self.to.output;
        refuse_overlap(&self.rule.files(), [endpoint])?;
        let options = WriteOptions {
            rows: Some(self.count),
            ..self.to.query_options(rule, self.count_line)?
        };
        let resources = self.run.resources();
        let mut output = self.to.create(&self.run)?;
        let mut writer = self.to.format()?.writer(&mut output, &options)?;
        let goal = Goal::Count(self.count, "rows");
        self.run.with_bar(&resources, goal, Some(endpoint), || {
            generator.write(&mut *writer, &resources)
        })?;
        drop(writer);
        output.commit()
    }

    fn write_tests(&self, directory: &Path, generator: &Generator, rule: &Rule) -> Result<()> {
        let fields = self.fields.as_deref().unwrap_or(Field::ANSWER);
        if fields.contains(&Field::File) || fields.contains(&Field::Row) {
            return Err(Error::Usage("a test has no `row` or `file`; change --fields".into()));
        }
        if self.count > MAX_TESTS {
            return Err(Error::Usage(format!("with --dir, --count may be at most {MAX_TESTS}")));
        }
        let queries = generator.distinct_queries(rule, None);
        if (queries.len() as u64) < self.count {
            return Err(Error::Usage(format!(
                "this workload gives only {} distinct queries on this board; lower --count",
                queries.len()
            )));
        }
        let resources = self.run.resources();
        let folder = TestFolder {
            solver: &self.counting.apply(resources.solver(rule)).build()?,
            fields,
            has_count_line: self.count_line,
            observer: &resources.progress,
        };
        let goal = Goal::Count(self.count, "tests");
        let ways_overflowed =
            self.run.with_bar(&resources, goal, None, || folder.write(directory, &queries))?;
        self.run.warn_of_ways(ways_overflowed);
        Ok(())
    }
}
