//! Hands two columns to the solver as one batch, and says where a bad value is.

use arrow_buffer::NullBuffer;
use hideseek::{ConvertedQueries, Error, Observer, Query, Solver};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::column::Column;
use crate::errors::{exception, exception_at};
use crate::results::Results;

pub struct Batch {
    /// N and K, each with a value for every element of `shape`.
    pub columns: [Box<dyn Column>; 2],
    /// The names of the two columns in error messages.
    pub names: [String; 2],
    pub shape: Vec<usize>,
    /// The rows in which N or K is null. Their results are arbitrary.
    pub nulls: Option<NullBuffer>,
    /// Whether the rows are a piece of a larger frame, in which their indices would mislead.
    pub is_piece: bool,
}

impl Batch {
    pub fn solve(&self, solver: &Solver, observer: &dyn Observer) -> PyResult<Results> {
        let rows = self.shape.iter().product();
        let mut results = Results::zeroed(rows)?;
        let nulls = self.nulls.as_ref().filter(|nulls| nulls.null_count() > 0);
        let first_valid = match nulls {
            Some(nulls) => nulls.valid_indices().next(),
            None => (0..rows).next(),
        };
        let Some(first_valid) = first_valid else { return Ok(results) };
        // A null row becomes the query from a valid row's source to itself, which needs no search
        // and no extra table.
        let [source, _] = self.query(first_valid);
        let read = |first: usize, queries: &mut [Query]| {
            let queries = bytemuck::cast_slice_mut(queries);
            self.read(first, queries);
            if let Some(nulls) = nulls {
                let are_null = !&nulls.inner().slice(first, queries.len());
                are_null.set_indices().for_each(|place| queries[place] = [source, source]);
            }
        };
        let answers = (&mut results.steps[..], &mut results.ways[..]);
        let outcome = match (self.columns[0].as_slice(), self.columns[1].as_slice(), nulls) {
            (Some(n), Some(k), None) => solver.solve_batch((n, k), answers, observer),
            _ => solver.solve_batch(ConvertedQueries::new(rows, &read), answers, observer),
        };
        match outcome {
            Ok(()) => Ok(results),
            Err(Error::InBatch { index, error, .. }) => {
                let is_null = nulls.is_some_and(|nulls| nulls.is_null(index));
                Err(self.row_exception(solver, if is_null { first_valid } else { index }, &error))
            }
            Err(error) => Err(exception(error)),
        }
    }

    fn read(&self, first: usize, queries: &mut [[u64; 2]]) {
        for (end, column) in self.columns.iter().enumerate() {
            column.read(first, queries, end);
        }
    }

    fn query(&self, row: usize) -> [u64; 2] {
        let mut query = [[0; 2]];
        self.read(row, &mut query);
        query[0]
    }

    /// The exception for a bad row. The solver saw only converted values, so the message takes the
    /// original ones from the columns.
    fn row_exception(&self, solver: &Solver, row: usize, error: &Error) -> PyErr {
        let index = if self.is_piece { String::new() } else { self.index_prefix(row) };
        for (end, position) in self.query(row).into_iter().enumerate() {
            let place = format!("{index}{} = ", self.names[end]);
            if let Some(problem) = self.columns[end].problem(row) {
                return PyValueError::new_err(place + &problem);
            }
            if let Err(off_board) = solver.rule().board().check(position) {
                return exception_at(&place, &off_board);
            }
        }
        exception_at(&index, error)
    }

    /// Reads `index 7: ` or `index (1, 3): `. A scalar has no index.
    fn index_prefix(&self, row: usize) -> String {
        let (mut places, mut rest) = (vec![], row);
        for len in self.shape.iter().rev() {
            places.insert(0, (rest % len).to_string());
            rest /= len;
        }
        match &places[..] {
            [] => String::new(),
            [place] => format!("index {place}: "),
            _ => format!("index ({}): ", places.join(", ")),
        }
    }
}
