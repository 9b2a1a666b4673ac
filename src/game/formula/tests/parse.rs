//! Parses the formulas that tests expect to be well formed.

use crate::game::formula::handle::Formula;

#[track_caller]
pub fn formula(text: &str) -> Formula {
    Formula::parse(text).unwrap_or_else(|error| panic!("{error}\n{}", error.render()))
}
