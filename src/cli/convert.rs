//! `hideseek convert`

use hideseek::Result;
use hideseek::formats::Format;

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
        self.job
            .run_job(&parts, &rule, None, to, options, &self.job.resources(&parts, to, false))
            .map(drop)
    }
}
