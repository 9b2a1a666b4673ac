//! The `bfs` engine: one searched table for each source, under any rule.

mod adjacency;
mod neighbours;
mod search;
mod walkers;

use std::sync::Arc;

use super::table_engine::{Fill, Filling, Start};
use super::traits::{AnyEngine, Description, Setup};
use crate::error::Result;
use crate::game::{Cells, Direction, with_cells};
use crate::tuning::{BREADTH_FIRST_NS_PER_MOVE, BY_COST_NS_PER_MOVE};
use neighbours::Graph;
use search::Search;

pub const BFS: Description = Description { serves: "any rule", has_vector_code: false, new };

fn new(setup: &Setup) -> Result<Option<AnyEngine>> {
    Ok(Some(AnyEngine::Table(Box::new(Filling::new(setup, Bfs::new(setup))?))))
}

/// Fills tables by searching, and keeps its queues while the direction stays the same.
#[derive(Debug)]
pub struct Bfs {
    graph: Arc<Graph>,
    search: Option<(Direction, Search)>,
}

impl Bfs {
    pub fn new(setup: &Setup) -> Self {
        Self { graph: Arc::new(Graph::new(setup)), search: None }
    }
}

impl Fill for Bfs {
    const SEARCHES_BACKWARDS: bool = true;

    fn ns_per_cell(&self) -> f64 {
        let rule = &self.graph.setup.rule;
        let ns_per_move = match rule.uniform_cost() {
            Some(_) => BREADTH_FIRST_NS_PER_MOVE,
            None => BY_COST_NS_PER_MOVE,
        };
        ns_per_move * rule.moves().len() as f64
    }

    fn bytes_per_cell(&self) -> u64 {
        Search::bytes_per_cell(&self.graph.setup.rule) + self.graph.bytes_per_cell()
    }

    fn fork(&self) -> Self {
        Self { graph: self.graph.clone(), search: None }
    }

    fn fill(&mut self, table: &mut Cells, start: Start, _: Option<Start>) -> Result<bool> {
        let kept = self.search.take().filter(|(direction, _)| *direction == start.direction);
        let mut search = match kept {
            Some((_, search)) => search,
            None => Search::new(&self.graph, start.direction)?,
        };
        let outcome = with_cells!(table, table => search.fill(table, start.source));
        self.search = Some((start.direction, search));
        Ok(outcome.is_ok())
    }
}
