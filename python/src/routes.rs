//! The routes of one query, fetched a few at a time.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use hideseek::Routes;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::interrupt::interruptible;

/// One fetch ends after this long: enough to repay starting its thread, and too short for a user to
/// notice.
const FETCH_TIME: Duration = Duration::from_micros(200);

/// The memory of a Python integer and its slot in a list.
const BYTES_PER_LISTED_POSITION: u64 = 40;

#[pyclass(frozen, module = "hideseek._native")]
pub struct RouteIterator {
    routes: Arc<Mutex<Routes>>,
    memory: u64,
}

#[pyclass(frozen, module = "hideseek._native")]
pub struct Route {
    route: hideseek::Route,
    memory: u64,
}

impl RouteIterator {
    pub fn new(routes: Routes, memory: u64) -> Self {
        Self { routes: Arc::new(Mutex::new(routes)), memory }
    }
}

#[pymethods]
impl RouteIterator {
    /// The next few routes. The list is empty only at the end.
    fn fetch(&self, py: Python<'_>) -> PyResult<Vec<Route>> {
        let (routes, memory) = (self.routes.clone(), self.memory);
        interruptible(py, move |_| {
            let (start, mut fetched) = (Instant::now(), vec![]);
            for route in &mut *routes.lock().unwrap_or_else(PoisonError::into_inner) {
                fetched.push(Route { route, memory });
                if start.elapsed() >= FETCH_TIME {
                    break;
                }
            }
            Ok(fetched)
        })
    }
}

#[pymethods]
impl Route {
    /// Each run of one move: the move, how often it is made, and where it ends.
    fn legs(&self) -> Vec<(String, u64, u64)> {
        self.route.legs().iter().map(|leg| (leg.op.to_string(), leg.times, leg.to)).collect()
    }

    /// Every position, unless the list would outgrow the solver's memory.
    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let moves: u64 = self.route.legs().iter().map(|leg| leg.times).sum();
        if moves > self.memory / BYTES_PER_LISTED_POSITION {
            return Err(PyMemoryError::new_err(format!(
                "a route of {moves} moves is too long to list; read its legs, or pass a larger memory="
            )));
        }
        let positions = PyList::empty(py);
        for position in self.route.positions() {
            py.check_signals()?;
            positions.append(position)?;
        }
        Ok(positions)
    }

    fn __str__(&self) -> String {
        self.route.to_string()
    }
}
