//! `hideseek generate`

use hideseek::Result;
use hideseek::internals::{Document, Generator, Output, Workload, parse_count};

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
        let (rule, place) = (self.rule.rule()?, &self.output.to.output);
        let WorkloadFlags { workload, distinct, seed } = self.shape;
        let generator = Generator::new(
            workload.unwrap_or(Workload::Uniform),
            self.count,
            distinct,
            seed,
            rule.max(),
        )?;
        let (encoder, resources) = (self.output.encoder(&rule)?, self.run.resources());
        let mut document = Document::start(Output::create(place)?, &encoder, Some(self.count))?;
        let goal = Goal::Count(self.count, "rows");
        self.run.with_bar(&resources, goal, Some(place), || {
            generator.write(&encoder, &mut document, &resources)
        })?;
        document.finish(self.count)?.commit()
    }
}
