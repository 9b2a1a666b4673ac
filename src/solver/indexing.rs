//! Builds a solver's index: before the first query if that engine was asked for, and under `auto`
//! once it pays.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use super::engines::{use_no_table, use_other};
use super::index_slot::ReadyIndex;
use super::state::State;
use super::threads::Threads;
use crate::engine::Engine;
use crate::engine::index::{self, Index, Refusal};
use crate::error::{Error, Result};
use crate::observer::Observer;
use crate::sync::lock;
use crate::tuning::{
    INDEX_ALLOWANCE_SHARE, INDEX_NS_PER_CELL, INDEX_QUERY_NS, INDEX_RETRY_FACTOR,
    MIN_NS_TO_CONSIDER_INDEX,
};

/// The savings at which to try again after a failure that more time would not mend.
const NEVER: u64 = u64::MAX;

/// Builds the index, if that engine was asked for and it is not ready yet.
pub fn require(state: &State, observer: &dyn Observer) -> Result<()> {
    if state.choice != Engine::Index || state.index.ready.get().is_some() {
        return Ok(());
    }
    let _turn = lock(&state.index.building);
    if state.index.ready.get().is_some() {
        return Ok(());
    }
    let (rule, available) = (state.setup.rule.brief(), state.budget.one_table());
    let State { setup, budget, .. } = state;
    match build(state, f64::INFINITY, available, observer) {
        Ok(()) => Ok(()),
        Err(Refusal::NotSmall) => {
            Err(Error::setting(format!("{rule} has no small index"), use_other(setup, *budget)))
        }
        Err(Refusal::Memory(needed)) => Err(Error::memory(
            format!("at the very least, the index of {rule}"),
            needed,
            available,
            use_no_table(setup, *budget),
        )),
        Err(Refusal::Failed(error)) => Err(error),
    }
}

/// Whether `auto` may yet turn to an index.
pub fn is_an_option(state: &State) -> bool {
    let slot = &state.index;
    state.choice == Engine::Auto
        && state.engines.has_index
        && slot.ready.get().is_none()
        && slot.retry_at_ns.load(Relaxed) != NEVER
        && slot.build_ns.get() != Some(&None)
}

/// Whether `auto` is likely to get its index once that pays, even if the cache is full by then.
#[cfg(feature = "files")]
pub fn is_likely_to_fit(state: &State) -> bool {
    let available = state.budget.optional_index().saturating_sub(state.row_memory().cache(0));
    is_an_option(state)
        && index::estimate_bytes(&state.setup.rule, available)
            .is_some_and(|bytes| bytes <= available)
}

/// The time that an index would save on `rows` rows, which take all the threads `ns` without one.
pub fn savings_ns(state: &State, rows: f64, ns: f64) -> f64 {
    (ns - rows * INDEX_QUERY_NS as f64 / state.budget.threads as f64).max(0.0)
}

/// Whether saving this much time would repay building the index.
pub fn would_pay(state: &State, savings_ns: f64) -> bool {
    let least_build_ns = INDEX_NS_PER_CELL * state.board().cells() as f64;
    let retry_at_ns = state.index.retry_at_ns.load(Relaxed) as f64;
    let least_savings_ns = least_build_ns.max(MIN_NS_TO_CONSIDER_INDEX).max(retry_at_ns);
    if !is_an_option(state) || savings_ns < least_savings_ns {
        return false;
    }
    let build_ns = state.index.build_ns.get_or_init(|| index::estimate_build_ns(&state.setup.rule));
    build_ns.is_some_and(|build_ns| build_ns < savings_ns.min(allowance_ns(state, savings_ns)))
}

/// How long a build may take that would save `savings_ns`.
fn allowance_ns(state: &State, savings_ns: f64) -> f64 {
    index::quick_build_ns(&state.setup.rule).max(INDEX_ALLOWANCE_SHARE * savings_ns)
}

/// Builds the index if it would have paid by the end of a batch on which it saves `savings_ns`.
/// Returns whether it did.
pub fn consider(state: &State, savings_ns: f64, observer: &dyn Observer) -> Result<bool> {
    if !is_an_option(state) {
        return Ok(false);
    }
    // Batches that are too small by themselves add up, as when a frame is answered in pieces.
    let earlier_ns = state.index.missed_savings_ns.fetch_add(savings_ns as u64, Relaxed);
    let total_ns = earlier_ns as f64 + savings_ns;
    if !would_pay(state, total_ns) {
        return Ok(false);
    }
    // A thread that finds another building goes on without the index.
    let Ok(_turn) = state.index.building.try_lock() else { return Ok(false) };
    if !would_pay(state, total_ns) {
        return Ok(state.index.ready.get().is_some());
    }
    let available = state.budget.optional_index().saturating_sub(state.cache.bytes());
    match build(state, allowance_ns(state, total_ns), available, observer) {
        Ok(()) => Ok(true),
        Err(Refusal::Failed(Error::Cancelled)) => Err(Error::Cancelled),
        Err(refusal) => {
            let retry_at_ns = match refusal {
                Refusal::NotSmall => (INDEX_RETRY_FACTOR * total_ns) as u64,
                Refusal::Memory(_) | Refusal::Failed(_) => NEVER,
            };
            state.index.retry_at_ns.store(retry_at_ns, Relaxed);
            Ok(false)
        }
    }
}

/// Builds the index, which then answers in place of the other engines.
fn build(
    state: &State,
    max_ns: f64,
    max_bytes: u64,
    observer: &dyn Observer,
) -> Result<(), Refusal> {
    let outcome = on_own_threads(state.budget.threads, || {
        index::build(&state.setup, max_ns, max_bytes, observer)
    });
    observer.building_index(1.0);
    state.use_index(ReadyIndex::new(outcome?.into(), &state.setup, false));
    state.counters.note_engine(Engine::Index);
    Ok(())
}

/// Runs `work` in a new pool, and blocks meanwhile. The threads of the solver's own pool may be
/// waiting for the index. And a thread of a pool that waited by rayon's means would take other work,
/// which might then wait for the lock that it holds.
fn on_own_threads(
    count: usize,
    work: impl FnOnce() -> Result<Index, Refusal> + Send,
) -> Result<Index, Refusal> {
    let failed = |error: io::Error| Refusal::Failed(Error::threads(count, error));
    std::thread::scope(|scope| {
        let in_pool = || Threads::private(count).install(|| Ok(work())).map_err(Refusal::Failed)?;
        let thread = std::thread::Builder::new().spawn_scoped(scope, in_pool).map_err(failed)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
