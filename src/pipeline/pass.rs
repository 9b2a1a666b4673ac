//! What the two ways through a query file share: streaming, and window by window.

use std::sync::{Arc, Mutex};

use super::delivery::Delivery;
use super::render::{Answered, Rendered, Renderer};
use super::resources::Resources;
use crate::engine::Memo;
use crate::error::Failure;
use crate::format::{Notes, QueryReader};
use crate::game::{Answer, Pair, Query, Rule, Word};
use crate::io::InputHandle;

/// A job under way.
pub struct Pass<'a> {
    pub rule: &'a Rule,
    pub resources: &'a Resources,
    pub reader: Mutex<QueryReader>,
    pub input: Arc<InputHandle>,
    pub renderer: Renderer<'a>,
    pub delivery: Mutex<Delivery<'a>>,
}

/// One thread's buffers, from the queries of a chunk on.
#[derive(Default)]
pub struct Results<W> {
    pub answers: Vec<Pair<W>>,
    pub memo: Memo,
    pub rendered: Rendered,
}

impl Pass<'_> {
    /// Renders `queries` with their answers in `results`. A cost that overflowed is a failure.
    pub fn render<W: Word>(
        &self,
        first_row: u64,
        queries: &[Pair<W>],
        notes: &mut Notes,
        results: &mut Results<W>,
    ) {
        let mut failures = vec![];
        if self.rule.costs_may_overflow() {
            for (index, (&[n, k], &answer)) in queries.iter().zip(&results.answers).enumerate() {
                if let Err(error) =
                    Answer::from_pair(answer).checked(Query::new(n.into(), k.into()))
                {
                    failures.push(Failure { index, error });
                }
            }
        }
        let chunk = Answered { first_row, queries, answers: &results.answers, failures: &failures };
        self.renderer.render(&chunk, notes, &mut results.rendered);
    }
}
