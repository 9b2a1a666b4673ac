//! `hideseek convert`

use hideseek::Result;
use hideseek::internals::{Document, Job, Output, Place, refuse_overlap};

use super::flags::{InputFlags, QueryOutputFlags, RuleFlags, RunFlags, open_queries, place_parser};
use super::progress::Goal;

#[derive(clap::Args)]
pub struct Args {
    /// The queries
    #[arg(value_parser = place_parser(), value_hint = clap::ValueHint::FilePath, default_value = "-")]
    input: Place,

    #[command(flatten)]
    output: QueryOutputFlags,

    #[command(flatten)]
    from: InputFlags,

    #[command(flatten)]
    rule: RuleFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (rule, place) = (self.rule.rule()?, &self.output.to.output);
        let (encoder, resources) = (self.output.encoder(&rule)?, self.run.resources());
        refuse_overlap([&self.input], [place])?;
        let output = Output::create(place)?;
        let reader = open_queries(&self.input, &self.from.options(), &rule, &self.run)?;
        let mut document = Document::start(output, &encoder, None)?;
        let job = Job { rule: &rule, solving: None, encoder: &encoder, resources: &resources };
        let goal = Goal::Bytes(reader.file_size());
        let report = self
            .run
            .with_bar(&resources, goal, Some(place), || job.run(reader, &mut document, None))?;
        document.finish(report.answered)?.commit()
    }
}
