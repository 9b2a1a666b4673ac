//! Known cases by topic, and random formulas held against an independent evaluator.

mod canonical;
mod oracle;
mod random;
mod syntax;
mod values;

use super::Formula;

#[track_caller]
fn formula(text: &str) -> Formula {
    Formula::parse(text).unwrap_or_else(|error| panic!("{error}\n{}", error.render()))
}
