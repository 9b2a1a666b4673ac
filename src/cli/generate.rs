//! `hideseek generate`

use hideseek::Result;
use hideseek::format::WriteOptions;
use hideseek::io::refuse_overlap;
use hideseek::lab::{Generator, Workload};
use hideseek::units::parse_count;

use super::flags::{OutputFlags, RunFlags, WorkloadFlags};
use super::progress::Goal;
use super::rule_flags::RuleFlags;

#[derive(clap::Args)]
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

    #[command(flatten)]
    rule: RuleFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (rule, endpoint) = (self.rule.rule()?, &self.to.output);
        let WorkloadFlags { workload, distinct, seed } = self.shape;
        let generator = Generator::new(
            workload.unwrap_or(Workload::Uniform),
            self.count,
            distinct,
            seed,
            rule.board(),
        )?;
        refuse_overlap(&self.rule.files(), [endpoint])?;
        let options = WriteOptions {
            rows: Some(self.count),
            ..self.to.query_options(&rule, self.count_line)?
        };
        let resources = self.run.resources();
        let mut output = self.run.create_output(endpoint)?;
        let mut writer = self.to.format()?.writer(&mut output, &options)?;
        let goal = Goal::Count(self.count, "rows");
        self.run.with_bar(&resources, goal, Some(endpoint), || {
            generator.write(&mut *writer, &resources)
        })?;
        drop(writer);
        output.commit()
    }
}
