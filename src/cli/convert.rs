//! `hideseek convert`

use hideseek::Result;
use hideseek::formats::Format;
use hideseek::job::Job;

use super::flags::{OutputFlags, RuleFlags};
use super::job::JobFlags;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    job: JobFlags,

    #[command(flatten)]
    to: OutputFlags,

    #[command(flatten)]
    rule: RuleFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (rule, to) = (self.rule.rule()?, &self.to);
        let from = &self.job.from;
        let counts_only_input = from.fixed_end().is_some() && to.format()? != Format::JUDGE;
        let options = to.query_options(&rule, from.count_line && !counts_only_input)?;
        let parts = self.job.parts()?;
        self.job.refuse_conflicts(&parts, to, &self.rule.files())?;
        let resources = &self.job.resources(&parts, to, false);
        let job = Job { rule: &rule, solver: None, resources, is_line_buffered: false };
        self.job.run_job(&parts, job, to, options).map(drop)
    }
}
