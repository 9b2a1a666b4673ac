//! The routes of one query, fetched a few at a time.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use hideseek::{Move, Op, Routes};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::errors::exception;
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
    start: u64,
    legs: Vec<Leg>,
    text: String,
    memory: u64,
}

struct Leg {
    op: Op,
    times: u64,
    to: u64,
}

/// A [`Leg`] with its move as text.
type PlainLeg = (String, u64, u64);

impl Route {
    fn of(route: &hideseek::Route, memory: u64) -> Self {
        let start = route.positions().next().expect("a route has a start");
        let legs = route.legs().iter().map(|leg| Leg { op: leg.op, times: leg.times, to: leg.to });
        Self { start, legs: legs.collect(), text: route.to_string(), memory }
    }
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
                fetched.push(Route::of(&route, memory));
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
    /// Makes a route again from what it was pickled as.
    #[new]
    fn new(start: u64, plain_legs: Vec<PlainLeg>, text: String, memory: u64) -> PyResult<Self> {
        let mut legs = vec![];
        for (op, times, to) in plain_legs {
            legs.push(Leg { op: op.parse::<Move>().map_err(exception)?.op, times, to });
        }
        Ok(Self { start, legs, text, memory })
    }

    fn __getnewargs__(&self) -> (u64, Vec<PlainLeg>, &str, u64) {
        (self.start, self.legs(), &self.text, self.memory)
    }

    /// Each run of one move: the move, how often it is made, and where it ends.
    fn legs(&self) -> Vec<PlainLeg> {
        self.legs.iter().map(|leg| (leg.op.to_string(), leg.times, leg.to)).collect()
    }

    /// Every position, unless the list would outgrow the solver's memory.
    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let moves: u64 = self.legs.iter().map(|leg| leg.times).sum();
        if moves > self.memory / BYTES_PER_LISTED_POSITION {
            return Err(PyMemoryError::new_err(format!(
                "a route of {moves} moves is too long to list; read its legs, or pass a larger memory="
            )));
        }
        let (positions, mut position) = (PyList::new(py, [self.start])?, self.start);
        for op in self.legs.iter().flat_map(|leg| (0..leg.times).map(|_| leg.op)) {
            py.check_signals()?;
            position =
                op.apply(position).ok_or_else(|| PyValueError::new_err("this is no route"))?;
            positions.append(position)?;
        }
        Ok(positions)
    }

    fn __str__(&self) -> &str {
        &self.text
    }
}
