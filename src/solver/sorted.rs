//! Looks up queries that come already sorted by origin, where they lie.

use super::Core;
use super::look_up::{Group, PrepareContext, UNANSWERED};
use crate::error::Result;
use crate::game::{Direction, Pair, Word};

/// A batch made of runs, each in ascending order of origin.
pub struct SortedRuns<'a, W> {
    /// The queries of all runs, end to end.
    pub slots: &'a mut [Pair<W>],
    pub run_rows: Vec<usize>,
    pub direction: Direction,
}

impl Core {
    /// Overwrites each query by what its table gives, or marks it [`UNANSWERED`] if it is to have
    /// none. Returns whether any is so marked.
    pub(super) fn look_up_sorted<W: Word>(
        &self,
        SortedRuns { mut slots, run_rows, direction }: SortedRuns<'_, W>,
        context: PrepareContext<'_>,
    ) -> Result<bool> {
        let plan = self.plan(&*slots);
        let Some(groups) = &plan.groups else {
            slots.fill([UNANSWERED, 0].map(W::narrow));
            return Ok(true);
        };
        // These rows have far fewer ends of the other kind, so their order is of no use.
        if groups.direction != direction {
            let prepared = self.prepare(&plan, &*slots, context)?;
            prepared.grouping.expect("the plan has groups").gather(0, slots);
            return Ok(prepared.has_gaps);
        }
        let mut rests = vec![];
        for rows in run_rows {
            rests.push(slots.split_off_mut(..rows).expect("the runs add up to the batch"));
        }
        let next_group = |origin: u64| {
            let runs = rests.iter_mut().filter_map(|rest| take_origin(rest, origin, direction));
            Group { origin, runs: runs.collect() }
        };
        let has_gaps =
            self.answer_groups(groups, groups.origins.iter().map(next_group), context)?;
        // A query that was left over would be taken for its own answer.
        assert!(rests.iter().all(|rest| rest.is_empty()), "the runs are sorted by origin");
        Ok(has_gaps)
    }
}

/// Splits the queries of `origin` off the start of `rest`, if it has any.
fn take_origin<'a, W: Word>(
    rest: &mut &'a mut [Pair<W>],
    origin: u64,
    direction: Direction,
) -> Option<&'a mut [Pair<W>]> {
    let is_wanted = |query: &&Pair<W>| query[direction.origin()].into() == origin;
    let rows = rest.iter().take_while(is_wanted).count();
    rest.split_off_mut(..rows).filter(|run| !run.is_empty())
}
