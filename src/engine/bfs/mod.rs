//! The `bfs` engine: one searched table for each source, under any rule.
//!
//! [`search`] builds one table. [`lane_search`] builds up to 32 at once, where that is quicker.

mod lane_search;
mod multi_source;
mod neighbours;
mod recount;
mod search;
mod walkers;

use std::sync::Arc;

use super::table_engine::{Fill, FillEngine, Start};
use super::traits::{AnyEngine, Description, MultiSourceCost, MultiSourceSearch, Setup};
use crate::error::Result;
use crate::game::{Direction, PackedTable, with_typed_table};
use crate::tuning::{BREADTH_FIRST_NS_PER_MOVE, BY_COST_NS_PER_MOVE, SHALLOW_NS_PER_MOVE};
use multi_source::{MultiSourceBfs, MultiSourceGraph};
use neighbours::{Graph, MoveSet, Neighbours};
use search::TableSearch;

pub const BFS: Description = Description { serves: "any rule", has_vector_code: true, new };

fn new(setup: &Setup) -> Result<Option<AnyEngine>> {
    Ok(Some(AnyEngine::Table(Box::new(FillEngine::new(setup, Bfs::new(setup))?))))
}

/// Fills tables by searching. It reuses its queues until the direction changes.
#[derive(Debug)]
pub struct Bfs {
    graph: Arc<Graph>,
    search: Option<(Direction, TableSearch)>,
    multi_source: Option<Arc<MultiSourceGraph>>,
    /// Empty until predecessors are asked for.
    backward_moves: Vec<MoveSet>,
}

impl Bfs {
    pub fn new(setup: &Setup) -> Self {
        let multi_source = MultiSourceGraph::new(setup).map(Arc::new);
        Self {
            graph: Arc::new(Graph::new(setup)),
            search: None,
            multi_source,
            backward_moves: vec![],
        }
    }
}

impl Fill for Bfs {
    const SEARCHES_BACKWARDS: bool = true;

    fn ns_per_cell(&self) -> f64 {
        let rule = &self.graph.setup.rule;
        let ns_per_move = match rule.uniform_cost() {
            Some(_) if self.multi_source.is_some() => SHALLOW_NS_PER_MOVE,
            Some(_) => BREADTH_FIRST_NS_PER_MOVE,
            None => BY_COST_NS_PER_MOVE,
        };
        ns_per_move * rule.moves().len() as f64
    }

    fn bytes_per_cell(&self) -> u64 {
        TableSearch::bytes_per_cell(&self.graph.setup.rule) + self.graph.bytes_per_cell()
    }

    fn fork(&self) -> Self {
        let (graph, multi_source) = (self.graph.clone(), self.multi_source.clone());
        Self { graph, search: None, multi_source, backward_moves: vec![] }
    }

    fn fill(
        &mut self,
        table: &mut PackedTable,
        start: Start,
        previous: Option<Start>,
    ) -> Result<bool> {
        let kept = self.search.take().filter(|(direction, _)| *direction == start.direction);
        let mut search = match kept {
            Some((_, search)) => search,
            None => TableSearch::new(&self.graph, start.direction)?,
        };
        // Only a table that was last filled in this direction matches the cells that `search` lists.
        let is_reused = previous.is_some_and(|previous| previous.direction == start.direction);
        let outcome =
            with_typed_table!(table, table => search.fill(table, start.source, is_reused));
        self.search = Some((start.direction, search));
        Ok(outcome.is_ok())
    }

    fn predecessors(&mut self, position: u64, visit: &mut dyn FnMut(u64, u64)) -> Result<()> {
        if self.backward_moves.is_empty() {
            self.backward_moves = self.graph.move_sets(Direction::Backward)?;
        }
        let board = self.graph.setup.rule.board();
        for moves in &self.backward_moves {
            moves.each((position - board.min()) as usize, |cell| {
                if (cell as u64) < board.cells() {
                    visit(board.min() + cell as u64, moves.cost);
                }
            });
        }
        Ok(())
    }

    fn multi_source(&self) -> Option<(Box<dyn MultiSourceSearch>, MultiSourceCost)> {
        let graph = self.multi_source.as_ref()?;
        Some((Box::new(MultiSourceBfs::new(graph.clone())), graph.cost()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Answer, CellWidth};

    #[test]
    fn a_table_that_was_filled_in_the_other_direction_is_cleared_whole() {
        let setup = Setup::unlimited("+1 on 0..=999".parse().unwrap());
        let mut table = PackedTable::new(CellWidth::U64, setup.rule.board(), 1000);
        let forward = Start { source: 0, direction: Direction::Forward };
        let backward = Start { source: 3, direction: Direction::Backward };
        let mut bfs = Bfs::new(&setup);
        bfs.fill(&mut table, backward, None).unwrap();
        bfs.fork().fill(&mut table, forward, Some(backward)).unwrap();
        bfs.fill(&mut table, backward, Some(forward)).unwrap();
        assert_eq!(table.get(500), Answer::UNREACHABLE);
    }
}
