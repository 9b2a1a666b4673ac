//! `hideseek generate`

use hideseek::Result;
use hideseek::internals::{Generator, Output, Workload, WriteOptions, parse_count};

use super::flags::{QueryOutputFlags, RuleFlags, RunFlags, WorkloadFlags};
use super::progress::Goal;

#[derive(clap::Args)]
pub struct Args {
    /// How many queries, such as 1000, 1e6 or 20M
    #[arg(long, value_name = "C", value_parser = parse_count)]
    count: u64,

    #[command(flatten)]
    shape: WorkloadFlags,

    #[command(flatten)]
    output: QueryOutputFlags,

    #[command(flatten)]
    rule: RuleFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (rule, endpoint) = (self.rule.rule()?, &self.output.to.output);
        let WorkloadFlags { workload, distinct, seed } = self.shape;
        let generator = Generator::new(
            workload.unwrap_or(Workload::Uniform),
            self.count,
            distinct,
            seed,
            rule.max(),
        )?;
        let options = WriteOptions { rows: Some(self.count), ..self.output.options(&rule)? };
        let resources = self.run.resources();
        let mut output = Output::create(endpoint)?;
        let mut writer = self.output.to.format()?.writer(&mut output, &options)?;
        let goal = Goal::Count(self.count, "rows");
        self.run.with_bar(&resources, goal, Some(endpoint), || {
            generator.write(&mut *writer, &resources)
        })?;
        drop(writer);
        output.commit()
    }
}
