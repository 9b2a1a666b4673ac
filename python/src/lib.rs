//! `hideseek._native`: the library's [`Solver`](hideseek::Solver) for Python.
//!
//! Users import the package in `python/hideseek`, which turns keywords, lists and data frames into
//! the few types that this module takes. All the solving is done by the library.

mod arrow;
mod batch;
mod column;
mod errors;
mod exit;
mod fork;
mod interrupt;
mod ndarray;
mod precompute;
mod results;
mod routes;
mod rule;
mod solver;
mod stream;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        routes::Route, routes::RouteIterator, solver::Solver, stream::ArrowColumn,
        stream::ArrowTable,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        super::exit::register_hook(module)?;
        super::fork::register_hooks(module)
    }
}
