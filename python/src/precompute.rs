//! Writes an `.hst` file through the jobs that the command's `precompute` runs.

use hideseek::io::{Endpoint, Output};
use hideseek::job::{Precompute, precompute_index};
use hideseek::{Observer, Positions, Result, SolverBuilder};
use pyo3::prelude::*;

use crate::errors::{catch_panic, exception};
use crate::interrupt::interruptible;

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
