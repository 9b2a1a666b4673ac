//! `hideseek convert`

use hideseek::Result;

use super::flags::QueryOutputFlags;
use super::rows::RowFlags;
use super::rule_flags::RuleFlags;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rows: RowFlags,

    #[command(flatten)]
    output: QueryOutputFlags,

    #[command(flatten)]
    rule: RuleFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (rule, to) = (self.rule.rule()?, &self.output.to);
        let options = self.output.options(&rule)?;
        let parts = self.rows.parts()?;
        self.rows.refuse_conflicts(&parts, to, &self.rule.files())?;
        self.rows.write(&parts, &rule, None, to, options, &self.rows.run.resources()).map(drop)
    }
}
