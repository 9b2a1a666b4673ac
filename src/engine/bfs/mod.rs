//! The `bfs` engine: one searched table for each origin, under any rule.

mod adjacency;
mod neighbours;
mod search;
mod walkers;

use std::sync::Arc;

use super::builder::{Fill, Footprint, Origin, TableWorker};
use super::{Backend, Cost, Setup, Worker};
use crate::error::Result;
use crate::game::{Cells, Direction, with_cells};
use crate::tuning::{BREADTH_FIRST_NS_PER_MOVE, BY_COST_NS_PER_MOVE};
use neighbours::Graph;
use search::Search;

#[derive(Debug)]
pub struct Bfs {
    graph: Arc<Graph>,
    footprint: Footprint,
}

impl Bfs {
    pub(super) fn searcher(setup: &Setup) -> Searcher {
        Searcher { graph: Arc::new(Graph::new(setup)), search: None }
    }
}

impl Backend for Bfs {
    fn serves() -> &'static str {
        "any rule"
    }

    fn new(setup: &Setup) -> Result<Option<Self>> {
        let graph = Arc::new(Graph::new(setup));
        let scratch_bytes = Search::bytes_per_cell(&setup.rule) + graph.bytes_per_cell();
        Ok(Some(Self { graph, footprint: Footprint::new(setup, scratch_bytes)? }))
    }

    fn cost(&self) -> Cost {
        let rule = &self.graph.setup.rule;
        let ns_per_move = match rule.uniform_cost() {
            Some(_) => BREADTH_FIRST_NS_PER_MOVE,
            None => BY_COST_NS_PER_MOVE,
        };
        Cost::PerTable(self.footprint.cost(ns_per_move * rule.moves().len() as f64, true))
    }

    fn worker(&self) -> Box<dyn Worker> {
        let searcher = Searcher { graph: self.graph.clone(), search: None };
        Box::new(TableWorker::new(&self.footprint, searcher))
    }
}

/// Fills tables by searching, and keeps its queues while the direction stays the same.
#[derive(Debug)]
pub(super) struct Searcher {
    graph: Arc<Graph>,
    search: Option<(Direction, Search)>,
}

impl Fill for Searcher {
    fn fill(&mut self, table: &mut Cells, origin: Origin, _: Option<Origin>) -> Result<bool> {
        let kept = self.search.take().filter(|(direction, _)| *direction == origin.direction);
        let mut search = match kept {
            Some((_, search)) => search,
            None => Search::new(&self.graph, origin.direction)?,
        };
        let outcome = with_cells!(table, table => search.fill(table, origin.position));
        self.search = Some((origin.direction, search));
        Ok(outcome.is_ok())
    }
}
