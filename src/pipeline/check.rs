//! Grades another program's answers against ours.

use super::{Job, Resources};
use crate::engine::Plan;
use crate::error::Result;
use crate::format::{AnswerReader, Claim, Encoder, Field, Format, QueryReader};
use crate::store::TableSet;

/// The totals of a check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grade {
    /// The rows of the query file.
    pub queries: u64,
    /// Those whose answer differs from ours, or is incomplete.
    pub wrong: u64,
    /// Those that the answers end before.
    pub missing: u64,
    /// Answers after that of the last query.
    pub surplus: u64,
}

impl Grade {
    /// Whether there was exactly one answer to each query, and it was right.
    pub fn is_pass(&self) -> bool {
        self.wrong + self.missing + self.surplus == 0
    }
}

/// Holds `answers` against the true answers to `queries`. `report` hears one line for each wrong
/// answer, and one for the first that is missing or surplus.
pub fn check(
    queries: QueryReader,
    mut answers: AnswerReader,
    (plan, tables): (&Plan, &TableSet),
    resources: &Resources,
    mut report: impl FnMut(String) -> Result<()> + Send,
) -> Result<Grade> {
    let (fields, mut claims, mut grade) = (answers.fields().to_vec(), vec![], Grade::default());
    let mut grade_rows = |rows: &[u8]| {
        for row in rows.as_chunks::<{ 8 * Field::ALL.len() }>().0 {
            let truth =
                bytemuck::cast::<_, [[u8; 8]; Field::ALL.len()]>(*row).map(i64::from_le_bytes);
            let expected = || fields.iter().map(|&field| Claim::Ok(truth[field as usize].into()));
            answers.next_row(&mut claims)?;
            grade.queries += 1;
            if expected().eq(claims.iter().cloned()) {
                continue;
            }
            *if claims.is_empty() { &mut grade.missing } else { &mut grade.wrong } += 1;
            if grade.missing <= 1 {
                let [_, n, k, ..] = truth;
                let got = if claims.is_empty() {
                    "nothing: the answers end here".into()
                } else {
                    show(&fields, &claims)
                };
                let expected = show(&fields, &expected().collect::<Vec<_>>());
                report(format!(
                    "query {} ({n} {k}): expected {expected}, got {got}",
                    grade.queries
                ))?;
            }
        }
        Ok(())
    };
    let encoder = Encoder::answers(Format::Bin64, &Field::ALL, &plan.rule, false);
    let job = Job { rule: &plan.rule, solving: Some((plan, tables)), encoder: &encoder, resources };
    job.run(queries, &mut grade_rows, None)?;
    loop {
        answers.next_row(&mut claims)?;
        if claims.is_empty() {
            return Ok(grade);
        }
        grade.surplus += 1;
        if grade.surplus == 1 {
            report(format!(
                "after the last query: expected nothing, got {}",
                show(&fields, &claims)
            ))?;
        }
    }
}

fn show(fields: &[Field], claims: &[Claim]) -> String {
    let show = |(field, claim): (&Field, &Claim)| match claim {
        Ok(value) => format!("{}={value}", field.name()),
        Err(text) => format!("{}={text}", field.name()),
    };
    fields.iter().zip(claims).map(show).collect::<Vec<_>>().join(" ")
}
