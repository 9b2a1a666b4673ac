//! Searches from many sources at once, for a caller that goes on to want their whole tables.

use rayon::prelude::*;

use super::api::Solver;
use crate::engine::{LANES, Lane, MultiSourceSearch};
use crate::game::Direction;
use crate::tuning::Thresholds;

/// Searches that run side by side, and whose tables any thread may then copy.
pub struct SearchAhead {
    searches: Vec<Box<dyn MultiSourceSearch>>,
}

impl Solver {
    /// `None` if single searches on all its threads would be as quick.
    pub(crate) fn search_ahead(&self) -> Option<SearchAhead> {
        let (state, count) = (&*self.state, self.state.multi_source_builders());
        let pool = state.table_pool()?;
        let together_ns = pool.cost.multi_source?.table_ns(1) / count as f64;
        let is_slower = together_ns >= pool.cost.table_ns / state.builders() as f64;
        if count == 0 || is_slower && state.setup.thresholds.skips_slower_paths {
            return None;
        }
        let searches = (0..count).filter_map(|_| pool.original().multi_source()).collect();
        Some(SearchAhead { searches })
    }
}

impl SearchAhead {
    pub const SOURCES_PER_SEARCH: usize = LANES;

    /// Whether it is worth setting up for so many `sources`.
    pub fn pays_for(&self, sources: u64) -> bool {
        sources >= self.searches.len() as u64 * Thresholds::DEFAULT.min_tables_for_lanes
    }

    /// The most sources of one call of [`Self::search`].
    pub fn capacity(&self) -> usize {
        self.searches.len() * Self::SOURCES_PER_SEARCH
    }

    /// Replaces its tables by some or all of those from `sources`, on the current rayon pool.
    pub fn search(&mut self, sources: &[u64]) {
        let share = sources.len().div_ceil(self.searches.len());
        self.searches.par_iter_mut().enumerate().for_each(|(index, search)| {
            let own = sources.chunks(share.max(1)).nth(index).unwrap_or_default();
            search.search(own, Direction::Forward);
        });
    }

    pub fn table(&self, source: u64) -> Option<Lane<'_>> {
        self.searches.iter().find_map(|search| search.table(source))
    }
}
