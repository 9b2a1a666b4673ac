//! The `bfs` engine: one searched table for each source, under any rule.

mod adjacency;
mod neighbours;
mod search;
mod walkers;

use std::sync::Arc;

use super::table_engine::{Fill, FillEngine, Start};
use super::traits::{AnyEngine, Description, Setup};
use crate::error::Result;
use crate::game::{Direction, PackedTable, with_typed_table};
use crate::tuning::{BREADTH_FIRST_NS_PER_MOVE, BY_COST_NS_PER_MOVE};
use neighbours::Graph;
use search::TableSearch;

pub const BFS: Description = Description { serves: "any rule", has_vector_code: false, new };

fn new(setup: &Setup) -> Result<Option<AnyEngine>> {
    Ok(Some(AnyEngine::Table(Box::new(FillEngine::new(setup, Bfs::new(setup))?))))
}

/// Fills tables by searching. It reuses its queues until the direction changes.
#[derive(Debug)]
pub struct Bfs {
    graph: Arc<Graph>,
    search: Option<(Direction, TableSearch)>,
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
        TableSearch::bytes_per_cell(&self.graph.setup.rule) + self.graph.bytes_per_cell()
    }

    fn fork(&self) -> Self {
        Self { graph: self.graph.clone(), search: None }
    }

    fn fill(&mut self, table: &mut PackedTable, start: Start, _: Option<Start>) -> Result<bool> {
        let kept = self.search.take().filter(|(direction, _)| *direction == start.direction);
        let mut search = match kept {
            Some((_, search)) => search,
            None => TableSearch::new(&self.graph, start.direction)?,
        };
        let outcome = with_typed_table!(table, table => search.fill(table, start.source));
        self.search = Some((start.direction, search));
        Ok(outcome.is_ok())
    }
}
