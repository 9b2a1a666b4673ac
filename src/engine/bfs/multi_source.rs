//! Decides when to search from many sources at once. [`lane_search`](super::lane_search) does it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::lane_search::{LaneSearch, Outcome};
use super::recount::{BYTES_PER_LARGE_COUNT, recount};
use crate::engine::adjacency::Adjacency;
use crate::engine::lane::{LANES, Lane, LaneMask};
use crate::engine::traits::{MultiSourceCost, MultiSourceSearch, Setup};
use crate::game::{Direction, Op, Rule};
use crate::tuning::{
    CLEAR_LANES_NS_PER_CELL, CLEAR_TABLE_NS_PER_CELL, FAR_MOVE_FRACTION, MULTI_SOURCE_NS_PER_MOVE,
    SEARCHES_SKIPPED_AFTER_LOSS, SHALLOW_NS_PER_MOVE,
};

/// The cells at which a rule is tried, to guess whether it is shallow. Consecutive cells have
/// every small remainder, so moves such as `/7` show themselves.
const SAMPLED_CELLS: u64 = 32;

/// A shallow rule reaches this many cells within this many moves.
const SPREAD_CELLS: u64 = 1000;
const SPREAD_MOVES: u32 = 40;

/// A rule prepared for searching from many sources. All threads share it.
#[derive(Debug)]
pub struct MultiSourceGraph {
    setup: Setup,
    /// The cost of every move.
    cost: u64,
    /// `None` if a formula cannot be computed. The single search then says why.
    successors: OnceLock<Option<Adjacency>>,
    predecessors: OnceLock<Adjacency>,
    /// How many searches are still to be skipped, since one was slower than single ones.
    to_skip: AtomicU32,
}

impl MultiSourceGraph {
    /// `None` if the rule's moves differ in cost, or its searches would have little to share.
    pub fn new(setup: &Setup) -> Option<Self> {
        let cost = setup.rule.uniform_cost().filter(|_| setup.rule.allows_breadth_first())?;
        if setup.thresholds.skips_slower_paths
            && !(leads_far_both_ways(&setup.rule) && spreads_quickly(&setup.rule))
        {
            return None;
        }
        let (successors, predecessors, to_skip) = Default::default();
        let setup = setup.clone();
        Some(Self { setup, cost, successors, predecessors, to_skip })
    }

    pub fn cost(&self) -> MultiSourceCost {
        let (cells, moves) = (self.setup.rule.board().cells(), self.setup.rule.moves().len());
        let bytes_per_cell = LaneSearch::BYTES_PER_CELL
            + Adjacency::bytes_per_cell(moves)
            + LANES as u64 * BYTES_PER_LARGE_COUNT / self.setup.thresholds.cells_per_large_count;
        MultiSourceCost {
            start_ns: CLEAR_LANES_NS_PER_CELL * cells as f64,
            pass_ns: MULTI_SOURCE_NS_PER_MOVE * moves as f64 * cells as f64,
            bytes: cells.saturating_mul(bytes_per_cell),
        }
    }

    fn adjacency(&self, direction: Direction) -> Option<&Adjacency> {
        let board = self.setup.rule.board();
        let build = || {
            let ops: Vec<Op> = self.setup.rule.moves().iter().map(|step| step.op).collect();
            Adjacency::successors(&ops, board).ok()
        };
        let successors = self.successors.get_or_init(build).as_ref()?;
        Some(match direction {
            Direction::Forward => successors,
            Direction::Backward => {
                self.predecessors.get_or_init(|| successors.transposed(board.cells() as usize))
            }
        })
    }

    /// Whether to skip the next search.
    fn skips_search(&self) -> bool {
        self.to_skip.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    /// Has some searches skipped if single ones would have been quicker than that of `outcome`.
    fn learn(&self, outcome: &Outcome, sources: usize) {
        let (cells, moves) =
            (self.setup.rule.board().cells() as f64, self.setup.rule.moves().len());
        let single_ns = SHALLOW_NS_PER_MOVE * moves as f64 * outcome.cells_reached as f64
            + CLEAR_TABLE_NS_PER_CELL * cells * sources as f64;
        let finished = 1.0 - f64::from(outcome.given_up.count_ones()) / sources as f64;
        let MultiSourceCost { start_ns, pass_ns, .. } = self.cost();
        let has_lost = start_ns + pass_ns * outcome.visits as f64 / cells > single_ns * finished;
        if has_lost && self.setup.thresholds.skips_slower_paths {
            self.to_skip.store(SEARCHES_SKIPPED_AFTER_LOSS, Relaxed);
        }
    }
}

/// Whether moves lead far both up and down. Otherwise routes in one direction are long walks, on
/// which each source has a frontier of its own.
fn leads_far_both_ways(rule: &Rule) -> bool {
    let board = rule.board();
    let far = board.cells() / FAR_MOVE_FRACTION;
    let (mut goes_far_up, mut goes_far_down) = (false, false);
    for first in [board.cells() / 16, board.cells() / 4, board.cells() / 4 * 3] {
        for from in (board.min() + first..=board.max()).take(SAMPLED_CELLS as usize) {
            for step in rule.moves() {
                if let Ok(Some(to)) = step.op.try_apply(from) {
                    goes_far_up |= board.contains(to) && to > from + far;
                    goes_far_down |= board.contains(to) && to + far < from;
                }
            }
        }
    }
    goes_far_up && goes_far_down
}

/// Whether a few moves reach many cells. Otherwise routes are too long for a lane, or so few cells
/// can be reached that clearing the lanes would take longer than single searches.
fn spreads_quickly(rule: &Rule) -> bool {
    let board = rule.board();
    let enough = SPREAD_CELLS.min(board.cells() / 4) as usize;
    let mut level = vec![board.min() + board.cells() / 3];
    let mut reached: FxHashSet<u64> = level.iter().copied().collect();
    for _ in 0..SPREAD_MOVES {
        for from in std::mem::take(&mut level) {
            let landings = rule.moves().iter().filter_map(|step| step.op.apply(from));
            level.extend(landings.filter(|&to| board.contains(to) && reached.insert(to)));
            if reached.len() >= enough {
                return true;
            }
        }
    }
    false
}

/// One thread's search, with memory that it reuses.
pub struct MultiSourceBfs {
    graph: Arc<MultiSourceGraph>,
    /// Allocated by the first search.
    memory: Option<LaneSearch>,
    /// The sources of the last search, in the order of their lanes.
    sources: Vec<u64>,
    given_up: LaneMask,
}

impl MultiSourceBfs {
    pub fn new(graph: Arc<MultiSourceGraph>) -> Self {
        Self { graph, memory: None, sources: vec![], given_up: 0 }
    }
}

impl MultiSourceSearch for MultiSourceBfs {
    fn search(&mut self, sources: &[u64], direction: Direction) {
        assert!(sources.len() <= LANES, "each source needs a lane");
        let (graph, setup) = (&*self.graph, &self.graph.setup);
        self.sources.clear();
        if sources.len() < setup.thresholds.min_lanes || graph.skips_search() {
            return;
        }
        let board = setup.rule.board();
        let Some(adjacency) = graph.adjacency(direction) else { return };
        if self.memory.is_none() {
            self.memory = LaneSearch::new(board.cells() as usize, setup.thresholds);
        }
        let Some(memory) = &mut self.memory else { return };

        memory.clear();
        for (lane, &source) in sources.iter().enumerate() {
            if board.is_open(source) {
                memory.start((source - board.min()) as usize, lane);
            }
        }
        let mut outcome = setup.simd.run(
            #[inline(always)]
            || memory.search(adjacency),
        );
        if outcome.has_large_ways {
            let Some(incoming) = graph.adjacency(direction.reversed()) else { return };
            let limit = (board.cells() / setup.thresholds.cells_per_large_count) as usize;
            outcome.given_up = recount(&mut memory.tables, incoming, outcome.given_up, limit);
        }
        graph.learn(&outcome, sources.len());
        self.sources.extend(sources);
        self.given_up = outcome.given_up;
    }

    fn table(&self, source: u64) -> Option<Lane<'_>> {
        let index = self.sources.iter().position(|&other| other == source)?;
        let (tables, board) = (&self.memory.as_ref()?.tables, self.graph.setup.rule.board());
        let is_whole = self.given_up >> index & 1 == 0;
        is_whole.then_some(Lane { tables, index, board, cost: self.graph.cost })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::bfs::Bfs;
    use crate::engine::table_engine::FillEngine;
    use crate::engine::traits::TableEngine;

    /// How many of 32 sources get a table from each of two searches, if the rule is searched so.
    fn tables_built(moves: &str) -> Option<[usize; 2]> {
        let setup = Setup::unlimited(Rule::parse(moves, 9_999).unwrap());
        let mut search = MultiSourceBfs::new(Arc::new(MultiSourceGraph::new(&setup)?));
        let sources: Vec<u64> = (5_000..5_032).collect();
        Some([(); 2].map(|()| {
            search.search(&sources, Direction::Forward);
            sources.iter().filter_map(|&source| search.table(source)).count()
        }))
    }

    #[test]
    fn counts_that_saturate_a_lane_come_out_whole() {
        let setup = Setup::unlimited(Rule::parse("+1,-1,*2,/3", 100_000).unwrap());
        let mut search = MultiSourceBfs::new(Arc::new(MultiSourceGraph::new(&setup).unwrap()));
        let sources: Vec<u64> = (50_000..50_032).collect();
        search.search(&sources, Direction::Forward);
        let mut single = FillEngine::new(&setup, Bfs::new(&setup)).unwrap();
        let mut large_counts = 0;
        for source in sources {
            let expected = single.build(source, Direction::Forward).unwrap();
            let lane = search.table(source).unwrap();
            let copy = lane.to_table();
            for target in 0..=100_000 {
                assert_eq!([lane.get(target), copy.get(target)], [expected.get(target); 2]);
                large_counts += u32::from(expected.get(target).ways > u16::MAX.into());
            }
        }
        assert!(large_counts > 100);
    }

    #[test]
    fn only_rules_that_gain_are_searched_from_many_sources() {
        assert_eq!(tables_built("+1,-1,*2,/3"), Some([32, 32]));
        assert_eq!(tables_built("2x%10000,(x+9999)%10000,x%1000*10+x//1000"), Some([32, 32]));
        assert_eq!(tables_built("+1,-1,*2"), None);
        assert_eq!(tables_built("+1,-1,*2,/3:2"), None);
        assert_eq!(tables_built("+1,-1,9999-x"), None);
        assert_eq!(tables_built("*2,/3"), None);
        // From these sources it takes over 254 moves to get to where the rule is shallow.
        assert_eq!(tables_built("+1,-1,2x if x<4000,x//3 if x<4000"), Some([0, 0]));
    }
}
