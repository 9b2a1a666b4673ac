//! The rule and the stored tables that a solver's keywords ask for.

use std::path::PathBuf;
use std::sync::Arc;

use hideseek::{Board, Positions, Rule, TableFile};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::{exception, exception_at};

/// Either the text of a whole rule, as a pickle holds it, or the keywords that were given.
#[derive(FromPyObject)]
pub enum RuleRequest {
    Text(String),
    Keywords(RuleKeywords),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct RuleKeywords {
    moves: Option<String>,
    min: Option<u64>,
    max: Option<u64>,
    avoid: Option<String>,
}

pub fn open_tables(paths: &[PathBuf]) -> PyResult<Vec<Arc<TableFile>>> {
    paths.iter().map(|path| TableFile::open(path).map(Arc::new).map_err(exception)).collect()
}

impl RuleRequest {
    /// A keyword that was left out takes its value from the rule of the `stored` tables, or else
    /// from the classic rule.
    pub fn resolve(&self, stored: Option<&Rule>) -> PyResult<Rule> {
        let keywords = match self {
            Self::Text(text) => return text.parse().map_err(exception),
            Self::Keywords(keywords) => keywords,
        };
        let Some(stored) = stored else { return keywords.applied_to(&Rule::default()) };
        let rule = keywords.applied_to(stored)?;
        if rule != *stored {
            return Err(PyValueError::new_err(format!(
                "the keywords ask for {rule}, but tables= has tables for {stored}; leave out \
                 moves=, min=, max= and avoid="
            )));
        }
        Ok(rule)
    }
}

impl RuleKeywords {
    fn applied_to(&self, base: &Rule) -> PyResult<Rule> {
        let avoided = match self.avoid.as_deref() {
            None => base.board().avoided().clone(),
            Some("") => Positions::default(),
            Some(list) => list.parse().map_err(|error| exception_at("avoid: ", &error))?,
        };
        let cells = self.min.unwrap_or(base.board().min())..=self.max.unwrap_or(base.max());
        let board = Board::new(cells).map_err(exception)?.avoiding(&avoided);
        let rule = match &self.moves {
            Some(moves) => Rule::parse_on(moves, board),
            None => Rule::new_on(base.moves().iter().copied(), board),
        };
        rule.map_err(|error| exception_at("moves: ", &error))
    }
}
