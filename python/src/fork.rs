//! Keeps a solver working after `fork`.
//!
//! A child has none of its parent's threads, and a lock that one of them held stays locked. So a
//! child never touches a solver that it inherits, not even to drop it, and builds another.

use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use hideseek::{Answer, Query, Result, Rule, Solver, SolverBuilder};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::exception;

/// How many forks lie between this process and the one that loaded the module.
static GENERATION: AtomicU64 = AtomicU64::new(0);

/// A batch of this many queries makes `direct` build the table of its classic kernel, which all the
/// solvers of a process share.
const SHARED_TABLE_ROWS: usize = 4096;

pub fn register_hooks(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let os = module.py().import("os")?;
    if let Some(register_at_fork) = os.getattr_opt("register_at_fork")? {
        let hooks = PyDict::new(module.py());
        hooks.set_item("before", wrap_pyfunction!(finish_shared_table, module)?)?;
        hooks.set_item("after_in_child", wrap_pyfunction!(start_generation, module)?)?;
        register_at_fork.call((), Some(&hooks))?;
    }
    Ok(())
}

/// Builds the classic kernel's table before a fork. If another thread were building it at the fork,
/// the child would wait for that thread for ever.
#[pyfunction]
fn finish_shared_table() -> PyResult<()> {
    let solver = Solver::builder(&Rule::default()).threads(NonZero::<usize>::MIN).build();
    let queries = vec![Query::default(); SHARED_TABLE_ROWS];
    let mut answers = vec![Answer::default(); SHARED_TABLE_ROWS];
    solver.and_then(|solver| solver.solve_into(&queries, &mut answers)).map_err(exception)
}

#[pyfunction]
fn start_generation() {
    GENERATION.fetch_add(1, Relaxed);
}

/// A solver that is built again on its first use in a child process.
pub struct ForkSafeSolver {
    builder: SolverBuilder,
    /// Locked only under the GIL, so never during a fork.
    current: Mutex<Instance>,
}

struct Instance {
    solver: Solver,
    generation: u64,
}

impl ForkSafeSolver {
    /// The builder must ask for threads of its own: rayon's global pool cannot be started again.
    pub fn new(builder: SolverBuilder) -> Result<Self> {
        Ok(Self { current: Mutex::new(Instance::new(&builder)?), builder })
    }

    /// The solver of this process.
    pub fn get(&self, _gil: Python<'_>) -> PyResult<Solver> {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        if current.is_inherited() {
            *current = Instance::new(&self.builder).map_err(exception)?;
        }
        Ok(current.solver.clone())
    }
}

impl Instance {
    fn new(builder: &SolverBuilder) -> Result<Self> {
        Ok(Self { solver: builder.clone().build()?, generation: GENERATION.load(Relaxed) })
    }

    fn is_inherited(&self) -> bool {
        self.generation != GENERATION.load(Relaxed)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.is_inherited() {
            // Clones share everything, so one that is never dropped keeps it all alive.
            std::mem::forget(self.solver.clone());
        }
    }
}
