//! Writes an `.hst` file through the jobs that the command's `precompute` runs.

use hideseek::io::{Endpoint, Output};
use hideseek::job::{Precompute, precompute_index};
use hideseek::{Board, Observer, Positions, Result, SolverBuilder};
use pyo3::prelude::*;

use crate::errors::{catch_panic, exception, exception_at};
use crate::interrupt::interruptible;

/// Reads `all`, or a list of positions on `board`.
pub fn parse_sources(list: &str, board: &Board) -> PyResult<Positions> {
    if list == "all" {
        return Ok(Positions::from_iter([board.min()..=board.max()]));
    }
    let refuse = |error| exception_at("sources: ", &error);
    let sources: Positions = list.parse().map_err(refuse)?;
    for &end in sources.ranges().iter().flat_map(|range| [range.start(), range.end()]) {
        board.check(end).map_err(refuse)?;
    }
    Ok(sources)
}

/// Writes the tables from `sources` to `file`, or else the index.
pub fn write(
    py: Python<'_>,
    settings: SolverBuilder,
    file: Endpoint,
    sources: Option<Positions>,
) -> PyResult<()> {
    let output = interruptible(py, move |observer| {
        stage(settings, &file, sources, observer).map_err(exception)
    })?;
    // The work's thread may outlive a Ctrl-C, so it must not be the one to put the file in place.
    catch_panic(|| py.detach(|| output.commit().map_err(exception)))
}

/// The whole content, in a temporary file.
fn stage(
    settings: SolverBuilder,
    file: &Endpoint,
    sources: Option<Positions>,
    observer: &dyn Observer,
) -> Result<Output> {
    let mut output = Output::create(file)?;
    if let Some(sources) = sources {
        let mut tables = Precompute::new(settings, None)?;
        // This refuses a file that the disk has no room for.
        tables.expected_size(&sources, &output)?;
        tables.write(&sources, &mut output, observer)?;
    } else {
        precompute_index(settings, &mut output, observer)?;
    }
    Ok(output)
}
