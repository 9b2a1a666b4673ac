//! `hideseek check`

use std::io::Write;
use std::path::Path;
use std::slice;

use hideseek::formats::{AnswerReader, Format};
use hideseek::io::{Endpoint, IoContext, Parts, answer_file};
use hideseek::job::{Grade, Resources, check};
use hideseek::rows::{Field, printable};
use hideseek::{Error, Result, Solver};

use super::flags::{InputFlags, RunFlags, SolvingFlags, endpoint_parser};
use super::print::{counted, finish_stdout, is_closed_stdout, stdout};
use super::progress::Goal;

#[derive(clap::Args)]
pub struct Args {
    /// The queries: a file, a directory of parts, or a judge's folder of tests
    #[arg(value_parser = endpoint_parser(), value_hint = clap::ValueHint::AnyPath)]
    queries: Endpoint,

    /// The answers to grade: numbers between white space, a table in any format that `solve` writes, or a folder with a file for each test
    #[arg(value_parser = endpoint_parser(), value_hint = clap::ValueHint::AnyPath)]
    answers: Endpoint,

    /// What each answer consists of; with `route`, any shortest route is right [default: what its header says, else steps,ways]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    fields: Option<Vec<Field>>,

    /// The format that the answers were written in [default: by extension, then content]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,

    #[command(flatten)]
    solving: SolvingFlags,

    #[command(flatten)]
    from: InputFlags,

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
        let parts = Parts::list(slice::from_ref(&self.queries))?;
        let (mut out, mut passed) = (stdout(), false);
        let mut print = |line: String| writeln!(out, "{line}").cannot("write", "stdout");
        let graded = match self.answers.path().filter(|path| path.is_dir()) {
            Some(folder) => self.grade_folder(&parts, folder, &solver, &resources, &mut print),
            None => self.grade_file(&parts, &self.answers, &solver, &resources, &mut print),
        };
        let printed = graded.and_then(|grade| {
            passed = grade.is_pass();
            print(summary(&grade))
        });
        match printed.and_then(|()| finish_stdout(out)) {
            // `check | head` must still fail if what it began to print was a wrong answer.
            Err(error) if !is_closed_stdout(&error) => Err(error),
            _ => Ok(passed),
        }
    }

    /// Grades the answers in `folder`, which has one file for each of the `tests`.
    fn grade_folder(
        &self,
        tests: &Parts,
        folder: &Path,
        solver: &Solver,
        resources: &Resources,
        mut print: impl FnMut(String) -> Result<()> + Send,
    ) -> Result<Grade> {
        let Some(root) = self.queries.path().filter(|_| tests.has_directory) else {
            return Err(Error::Usage(
                "a folder of answers needs a folder of tests; name one file of answers".into(),
            ));
        };
        tests.warnings.iter().for_each(|warning| self.run.warn(warning));
        let mut total = Grade::default();
        for input in &tests.files {
            let answers = answer_file(input, root, folder)?;
            let name = printable(answers.name("stdin").as_bytes());
            let print_named = |line| print(format!("{name}: {line}"));
            let test = Parts::list(slice::from_ref(input))?;
            total.add(&self.grade_file(&test, &answers, solver, resources, print_named)?);
        }
        Ok(total)
    }

    fn grade_file(
        &self,
        parts: &Parts,
        answers: &Endpoint,
        solver: &Solver,
        resources: &Resources,
        print: impl FnMut(String) -> Result<()> + Send,
    ) -> Result<Grade> {
        let options = self.from.options(&self.run)?;
        let queries = self.from.open(parts, &options, solver.rule(), &self.run)?;
        let mut answers = AnswerReader::open(
            answers,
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
        let goal = Goal::Bytes(queries.file_size());
        let grade = self.run.with_bar(resources, goal, Some(&Endpoint::default()), || {
            check(queries, &mut answers, solver, resources, print)
        })?;
        self.run.warn_of_input(&grade.warnings);
        Ok(grade)
    }
}

fn summary(grade: &Grade) -> String {
    let &Grade { queries, wrong, missing, surplus, unverified, .. } = grade;
    let (right, queries) = (queries - wrong - missing - unverified, counted(queries, "query"));
    let totals =
        format!("{queries}: {right} right, {wrong} wrong, {missing} missing, {surplus} surplus");
    if unverified == 0 { totals } else { format!("{totals}, {unverified} not verified") }
}
