//! Turns typed columns into values to grade.

use arrow_array::ArrayRef;
use arrow_cast::display::array_value_to_string;

use super::projection::Projection;
use super::values::{holds_numbers, show, values};
use crate::error::Diagnostic;
use crate::rows::{AnswerColumns, AnswerRequest, Field, Flaw, Marks, Notes, Value, quote};

pub struct ValueDecoder {
    pub projection: Projection,
    /// Here a column is an index in a batch.
    pub columns: AnswerColumns,
    marks: Marks,
}

impl ValueDecoder {
    pub fn new(
        mut projection: Projection,
        request: AnswerRequest<'_>,
        decimal: Option<u8>,
    ) -> Result<Self, Diagnostic> {
        let names = projection.names();
        let Some(mut columns) = request.find(&names, names.len()) else {
            return Err(Diagnostic::unclear_fields("columns", &names));
        };
        for (_, column) in &mut columns.graded {
            *column = projection.add(*column);
        }
        Ok(Self { projection, columns, marks: Marks { decimal, comma_file: false } })
    }

    /// Adds the values of `arrays`, which are the columns of one chunk, to `notes`.
    pub fn decode(&self, arrays: &[ArrayRef], notes: &mut Notes) {
        let graded = self.columns.graded.iter();
        let readers: Vec<_> = graded.map(|&(field, at)| self.reader(field, &arrays[at])).collect();
        for row in 0..arrays[0].len() {
            for read in &readers {
                notes.values.queue.push_back(read(row));
            }
            notes.lines += 1;
        }
    }

    /// A function that gives the value of `field` in a row of `array`.
    fn reader<'a>(&self, field: Field, array: &'a ArrayRef) -> Box<dyn Fn(usize) -> Value + 'a> {
        if field == Field::Route {
            // Strings and lists are read alike, by their text. A null is an empty route.
            return Box::new(|row| match array_value_to_string(array, row) {
                Ok(text) => Value::route_in_cell(text.as_bytes()),
                Err(error) => Value::Other(quote(error.to_string().as_bytes()).into()),
            });
        }
        let quoted = |row| Box::new(format!("`{}`", show(array, row)));
        if !holds_numbers(array.data_type()) {
            return Box::new(move |row| Value::Other(quoted(row)));
        }
        let number = values(array, self.marks);
        Box::new(move |row| match number(row) {
            Ok(number) => Value::number(number),
            Err(Flaw::TooLarge) => Value::Huge(quoted(row)),
            Err(_) => Value::Other(quoted(row)),
        })
    }
}
