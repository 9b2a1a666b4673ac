//! Grades another program's answers against ours.

use super::grading::{Attempt, Verdict, reveal_invisible, show};
use super::resources::Resources;
use super::run::Job;
use crate::error::{Diagnostic, Result};
use crate::formats::{AnswerReader, QueryReader, RowConsumer};
use crate::rows::Row;
use crate::solver::Solver;

/// The totals of a check.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grade {
    /// The rows of the query file.
    pub queries: u64,
    /// Those whose answer differs from ours, or is incomplete.
    pub wrong: u64,
    /// Those that have no answer, because the answers end too soon.
    pub missing: u64,
    /// Answers after that of the last query.
    pub surplus: u64,
    /// Answers that are right but for a count of 2^63 or more, where ours is too large to compare.
    pub unverified: u64,
    /// What had to be assumed in reading the queries.
    pub warnings: Vec<Diagnostic>,
}

impl Grade {
    /// Whether there was exactly one answer to each query, and none was wrong.
    pub fn is_pass(&self) -> bool {
        self.wrong + self.missing + self.surplus == 0
    }

    /// Adds the counts of another check.
    pub fn add(&mut self, other: &Self) {
        self.queries += other.queries;
        self.wrong += other.wrong;
        self.missing += other.missing;
        self.surplus += other.surplus;
        self.unverified += other.unverified;
    }
}

/// Compares `answers` with our answers to `queries`. `report` is given one line for each wrong
/// answer, and one for the first that is missing or surplus.
pub fn check(
    queries: QueryReader,
    answers: &mut AnswerReader,
    solver: &Solver,
    resources: &Resources,
    mut report: impl FnMut(String) -> Result<()> + Send,
) -> Result<Grade> {
    let (mut values, mut grade) = (vec![], Grade::default());
    let mut grader = RowConsumer::new(|rows: &[Row]| {
        for ours in rows {
            answers.read(Some(ours), &mut values)?;
            grade.queries += 1;
            let attempt =
                Attempt { rule: solver.rule(), fields: answers.fields(), values: &values, ours };
            let verdict = attempt.verdict();
            match verdict {
                Verdict::Right => {}
                Verdict::Unverified => grade.unverified += 1,
                Verdict::Wrong => grade.wrong += 1,
                Verdict::Missing => grade.missing += 1,
            }
            if verdict == Verdict::Wrong || verdict == Verdict::Missing && grade.missing == 1 {
                report(describe(grade.queries, &attempt))?;
            }
        }
        Ok(())
    });
    let job = Job { rule: solver.rule(), solver: Some(solver), resources, is_line_buffered: false };
    grade.warnings = job.run(queries, &mut grader, None)?.warnings;
    loop {
        answers.read(None, &mut values)?;
        if values.is_empty() {
            return Ok(grade);
        }
        grade.surplus += 1;
        if grade.surplus == 1 {
            report(format!(
                "after the last query: expected nothing, got {}",
                reveal_invisible(&show(answers.fields(), &values))
            ))?;
        }
    }
}

/// The line that reports a wrong or missing answer to the query of this `number`.
fn describe(number: u64, attempt: &Attempt<'_>) -> String {
    let [n, k] = attempt.ours.query;
    let expected = attempt.expected();
    let mut faults = vec![];
    match attempt.verdict_on_numbers() {
        Verdict::Missing => {
            faults.push(format!("expected {expected}, got nothing: the answers end here"));
        }
        Verdict::Wrong => faults.push(format!("expected {expected}, got {}", attempt.got())),
        Verdict::Right | Verdict::Unverified => {}
    }
    faults.extend(attempt.route_fault());
    format!("query {number} ({n} {k}): {}", reveal_invisible(&faults.join("; ")))
}
