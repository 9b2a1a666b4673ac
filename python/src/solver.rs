//! The class behind `hideseek.Solver`.

use std::num::NonZero;
use std::path::PathBuf;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use hideseek::container::default_memory;
use hideseek::io::{Endpoint, refuse_overlap};
use hideseek::job::parse_sources;
use hideseek::units::parse_size;
use hideseek::{Answer, Engine, Query, SolverBuilder};
use numpy::{PyReadonlyArray1, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrow;
use crate::batch::Batch;
use crate::errors::{catch_panic, exception, exception_at};
use crate::fork::ForkSafeSolver;
use crate::interrupt::interruptible;
use crate::ndarray;
use crate::precompute;
use crate::results::{ArrayPair, Results};
use crate::routes::RouteIterator;
use crate::rule::{RuleRequest, open_tables};
use crate::stream::{ArrowColumn, ArrowTable};

/// The keywords other than those of the rule.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    modulo: Option<u64>,
    engine: String,
    threads: Option<NonZero<usize>>,
    memory: Option<String>,
    tables: Vec<PathBuf>,
}

#[pyclass(frozen, module = "hideseek._native")]
pub struct Solver {
    solver: ForkSafeSolver,
    memory: u64,
    /// The settings without the modulus and the stored tables, since a file holds exact counts
    /// that were computed afresh.
    for_precompute: SolverBuilder,
    table_files: Vec<Endpoint>,
}

#[pymethods]
impl Solver {
    #[new]
    fn new(rule: RuleRequest, settings: Settings) -> PyResult<Self> {
        catch_panic(|| {
            let tables = open_tables(&settings.tables)?;
            let rule = rule.resolve(tables.first().map(|file| file.rule()))?;
            let engine: Engine =
                settings.engine.parse().map_err(|error| exception_at("engine: ", &error))?;
            let memory = settings
                .memory
                .as_deref()
                .map_or_else(|| Ok(default_memory()), parse_size)
                .map_err(|problem| PyValueError::new_err(format!("memory: {problem}")))?;
            let threads = settings.threads.or_else(|| std::thread::available_parallelism().ok());
            let threads = threads.unwrap_or(NonZero::<usize>::MIN);
            let mut builder =
                hideseek::Solver::builder(&rule).engine(engine).memory(memory).threads(threads);
            let for_precompute = builder.clone();
            if let Some(modulus) = settings.modulo {
                builder = builder.modulo(modulus);
            }
            for file in tables {
                builder = builder.stored_tables(file);
            }
            let solver = ForkSafeSolver::new(builder).map_err(exception)?;
            let table_files = settings.tables.iter().map(Endpoint::from).collect();
            Ok(Self { solver, memory, for_precompute, table_files })
        })
    }

    /// The text of the rule, from which the constructor makes the same rule again.
    #[getter]
    fn rule(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.solver.get(py)?.rule().to_string())
    }

    /// How many tables it has built in this process.
    #[getter]
    fn tables_built(&self, py: Python<'_>) -> PyResult<u64> {
        Ok(self.solver.get(py)?.stats().tables_built)
    }

    /// Whether a large batch is likely to make it build a table for each source.
    fn needs_tables(&self, py: Python<'_>) -> PyResult<bool> {
        let solver = self.solver.get(py)?;
        interruptible(py, move |_| Ok(solver.needs_tables()))
    }

    fn solve_one(&self, py: Python<'_>, n: u64, k: u64) -> PyResult<(i64, i64)> {
        let solver = self.solver.get(py)?;
        let query = query_on_board(&solver, n, k)?;
        // Giving up the GIL would cost more than a quick answer does.
        let answer = match catch_panic(|| solver.try_solve(query).map_err(exception))? {
            Some(answer) => answer,
            None => interruptible(py, move |observer| {
                let mut answer = [Answer::default()];
                solver.solve_batch(&[query][..], &mut answer[..], observer).map_err(exception)?;
                Ok(answer[0])
            })?,
        };
        Ok(signed(answer))
    }

    /// Answers two arrays of one shape, skipping the rows that are `missing`. The results are flat.
    fn solve_arrays<'py>(
        &self,
        py: Python<'py>,
        arrays: [Bound<'py, PyUntypedArray>; 2],
        names: [String; 2],
        missing: Option<PyReadonlyArray1<'py, bool>>,
    ) -> PyResult<ArrayPair<'py>> {
        let [n, k] = &arrays;
        let missing = missing.as_ref().map(|missing| missing.as_slice()).transpose()?;
        if n.shape() != k.shape() || missing.is_some_and(|missing| missing.len() != n.len()) {
            return Err(PyValueError::new_err("the arrays differ in shape"));
        }
        let nulls = missing.map(|missing| {
            NullBuffer::new(BooleanBuffer::collect_bool(missing.len(), |row| !missing[row]))
        });
        let columns = [ndarray::column(n)?, ndarray::column(k)?];
        let batch = Batch { columns, names, shape: n.shape().to_vec(), nulls, is_piece: false };
        Ok(self.solve_batch(py, batch)?.into_arrays(py))
    }

    /// Answers two columns of one length. Returns an Arrow table of steps and ways, under these
    /// `names`. If the columns are only a piece of a frame, errors give no index.
    #[pyo3(signature = (columns, names, *, is_piece = false))]
    fn solve_columns(
        &self,
        py: Python<'_>,
        columns: [Bound<'_, ArrowColumn>; 2],
        names: [String; 2],
        is_piece: bool,
    ) -> PyResult<ArrowTable> {
        let [n, k] = [columns[0].get(), columns[1].get()];
        catch_panic(|| {
            assert_eq!(n.rows(), k.rows(), "the columns are those of one table");
            let nulls = NullBuffer::union(n.nulls().as_ref(), k.nulls().as_ref());
            let batch = Batch {
                columns: [arrow::column(&n.field, &n.chunks)?, arrow::column(&k.field, &k.chunks)?],
                names: [n.field.name().clone(), k.field.name().clone()],
                shape: vec![n.rows()],
                nulls: nulls.clone(),
                is_piece,
            };
            Ok(ArrowTable::from_results(self.solve_batch(py, batch)?, nulls, names))
        })
    }

    fn table<'py>(&self, py: Python<'py>, source: u64) -> PyResult<ArrayPair<'py>> {
        let solver = self.solver.get(py)?;
        let board = solver.rule().board().clone();
        board.check(source).map_err(|error| exception_at("source = ", &error))?;
        let results = interruptible(py, move |_| {
            let table = solver.table(source).map_err(exception)?;
            let mut results = Results::zeroed(board.cells() as usize)?;
            for (row, target) in (board.min()..=board.max()).enumerate() {
                let answer = table.get(target).map_err(exception)?;
                (results.steps[row], results.ways[row]) = signed(answer);
            }
            Ok(results)
        })?;
        Ok(results.into_arrays(py))
    }

    /// Writes the tables from a list of `sources`, or else the index.
    fn precompute(&self, py: Python<'_>, path: PathBuf, sources: Option<&str>) -> PyResult<()> {
        let solver = self.solver.get(py)?;
        let sources = sources.map(|list| parse_sources(list, solver.rule().board())).transpose();
        let sources = sources.map_err(|error| exception_at("sources: ", &error))?;
        let file = Endpoint::from(path);
        refuse_overlap(&self.table_files, [&file]).map_err(exception)?;
        precompute::write(py, self.for_precompute.clone(), file, sources)
    }

    fn routes(&self, py: Python<'_>, n: u64, k: u64) -> PyResult<RouteIterator> {
        let solver = self.solver.get(py)?;
        let query = query_on_board(&solver, n, k)?;
        let routes = interruptible(py, move |_| solver.routes(query).map_err(exception))?;
        Ok(RouteIterator::new(routes, self.memory))
    }
}

impl Solver {
    fn solve_batch(&self, py: Python<'_>, batch: Batch) -> PyResult<Results> {
        let solver = self.solver.get(py)?;
        // The thread returns the batch, so that its arrays are released here, promptly and under
        // the GIL.
        let (results, _batch) =
            interruptible(py, move |observer| Ok((batch.solve(&solver, observer), batch)))?;
        results
    }
}

fn query_on_board(solver: &hideseek::Solver, n: u64, k: u64) -> PyResult<Query> {
    let board = solver.rule().board();
    board.check(n).map_err(|error| exception_at("n = ", &error))?;
    board.check(k).map_err(|error| exception_at("k = ", &error))?;
    Ok(Query::new(n, k))
}

/// Steps and ways as in files, with -1 for no route and for 2^63 or more ways.
fn signed(answer: Answer) -> (i64, i64) {
    let or_minus_one = |value: Option<u64>| value.map_or(-1, |value| value as i64);
    (or_minus_one(answer.steps()), or_minus_one(answer.ways()))
}
