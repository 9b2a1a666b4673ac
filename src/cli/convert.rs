//! `hideseek convert`

use hideseek::Result;
use hideseek::formats::Format;

use super::flags::OutputFlags;
use super::rows::RowFlags;
use super::rule_flags::RuleFlags;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: RowFlags,

    #[command(flatten)]
    to: OutputFlags,

    #[command(flatten)]
    rule: RuleFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (rule, to) = (self.rule.rule()?, &self.to);
        let from = &self.rows.from;
        let counts_only_input = from.fixed_end().is_some() && to.format()? != Format::JUDGE;
        let options = to.query_options(&rule, from.count_line && !counts_only_input)?;
        let parts = self.rows.parts()?;
        self.rows.refuse_conflicts(&parts, to, &self.rule.files())?;
        self.rows.run_job(&parts, &rule, None, to, options, &self.rows.run.resources()).map(drop)
    }
}
