//! `hideseek check`

use std::io::Write;
use std::slice;

use hideseek::formats::{AnswerReader, Format};
use hideseek::io::{Endpoint, IoContext, Parts};
use hideseek::job::{Grade, check};
use hideseek::rows::Field;
use hideseek::{Error, Result};

use super::flags::{InputFlags, RunFlags, SolvingFlags, endpoint_parser};
use super::print::{counted, finish_stdout, is_closed_stdout, stdout};
use super::progress::Goal;

#[derive(clap::Args)]
pub struct Args {
    /// The queries: a file, or a directory of parts
    #[arg(value_parser = endpoint_parser(), value_hint = clap::ValueHint::AnyPath)]
    queries: Endpoint,

    /// The answers to grade: numbers between white space, or a table in any format that `solve` reads
    #[arg(value_parser = endpoint_parser(), value_hint = clap::ValueHint::FilePath)]
    answers: Endpoint,

    /// What each answer consists of; with `route`, any shortest route is right [default: what its header says, else steps,ways]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    fields: Option<Vec<Field>>,

    /// The format that the answers were written in [default: by extension, then content]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,

    #[command(flatten)]
    from: InputFlags,

    #[command(flatten)]
    solving: SolvingFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    /// Returns whether every answer was right.
    pub fn run(self) -> Result<bool> {
        if self.queries.path().is_none() && self.answers.path().is_none() {
            return Err(Error::Usage(
                "only one of the queries and the answers can come from stdin".into(),
            ));
        }
        let resources = self.run.resources();
        let solver = self.solving.solver(&resources)?;
        let options = self.from.options(&self.run)?;
        let parts = Parts::list(slice::from_ref(&self.queries))?;
        let queries = self.from.open(&parts, &options, solver.rule(), &self.run)?;
        let mut answers = AnswerReader::open(
            &self.answers,
            self.to,
            self.fields.as_deref(),
            &options,
            &queries.schema,
        )?;

        let ungraded = Field::ANSWER.iter().find(|field| !answers.fields().contains(field));
        if let Some(field) = ungraded.filter(|_| self.fields.is_none()) {
            self.run.warn(format_args!(
                "the answers have no column `{}`, so that is not graded",
                field.name()
            ));
        }
        if self.fields.is_none() && answers.has_route_column() {
            self.run.warn("the column `route` is graded only if --fields names it");
        }
        let (mut out, mut passed) = (stdout(), false);
        let mut print = |line: String| writeln!(out, "{line}").cannot("write", "stdout");
        let goal = Goal::Bytes(queries.file_size());
        let graded = self.run.with_bar(&resources, goal, Some(&Endpoint::default()), || {
            check(queries, &mut answers, &solver, &resources, &mut print)
        });
        let printed = graded.and_then(|grade| {
            passed = grade.is_pass();
            self.run.warn_of_input(&grade.warnings);
            print(summary(&grade))
        });
        match printed.and_then(|()| finish_stdout(out)) {
            // `check | head` must still fail if what it began to print was a wrong answer.
            Err(error) if !is_closed_stdout(&error) => Err(error),
            _ => Ok(passed),
        }
    }
}

fn summary(grade: &Grade) -> String {
    let &Grade { queries, wrong, missing, surplus, unverified, .. } = grade;
    let (right, queries) = (queries - wrong - missing - unverified, counted(queries, "query"));
    let totals =
        format!("{queries}: {right} right, {wrong} wrong, {missing} missing, {surplus} surplus");
    if unverified == 0 { totals } else { format!("{totals}, {unverified} not verified") }
}
