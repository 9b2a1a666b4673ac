//! Builds the index of all pairs, and writes it as an `.hst` file.

use super::precompute::check_room;
use crate::engine::Engine;
use crate::error::{Error, Remedy, Result};
use crate::io::Output;
use crate::observer::Observer;
use crate::solver::SolverBuilder;
use crate::store;

/// Writes the index of the rule of `settings`, which have no modulus. Returns the size of the file.
pub fn precompute_index(
    settings: SolverBuilder,
    output: &mut Output,
    observer: &dyn Observer,
) -> Result<u64> {
    // No other engine would write an index.
    let with_own_remedy = |error| match error {
        Error::Setting { problem, .. } => Error::setting(problem, Remedy::PrecomputeTables),
        other => other.with_memory_remedy(|| Remedy::RaiseMemoryOrLowerMax),
    };
    let solver = settings.engine(Engine::Index).build().map_err(with_own_remedy)?;
    let index = solver.index(observer).map_err(with_own_remedy)?;
    let (header, directory) = (store::index_header(solver.rule()), store::index_directory(&index));
    let parts = [&header[..], &directory[..], index.labels.bytes()];
    let size = parts.iter().map(|part| part.len() as u64).sum();
    check_room(output, size, "the index takes", "write it to another disk")?;
    parts.into_iter().try_for_each(|part| output.write(part))?;
    Ok(size)
}
