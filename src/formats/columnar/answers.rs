//! Another program's answers as typed columns.

use std::collections::VecDeque;

use arrow_array::ArrayRef;
use arrow_cast::display::array_value_to_string;

use super::batch::BatchReader;
use super::projection::Projection;
use super::values::{NotWhole, holds_numbers, show, values};
use crate::error::{Diagnostic, Error, Location, Remedy, Result};
use crate::formats::claims::{AnswerOptions, AnswerReader, Claim, Truth, find_columns};
use crate::formats::guard::guarded;
use crate::io::Input;
use crate::rows::{Field, Marks, quote};

const ROWS_PER_CHUNK: usize = 4096;

struct ColumnarAnswers<R> {
    input: Input,
    source: R,
    projection: Projection,
    marks: Marks,
    fields: Vec<Field>,
    /// Where each field is in a slab.
    places: Vec<usize>,
    /// Whether the fields were chosen by the user, or have been held against the first query.
    is_settled: bool,
    /// The rest of the current slab.
    unread: Vec<ArrayRef>,
    /// The rest of the current chunk, for each column of the slab.
    claims: Vec<VecDeque<Claim>>,
    rows_read: u64,
}

/// The fields are those chosen, or else what the names or the number of columns show.
pub fn open_answers<R: BatchReader>(
    mut input: Input,
    options: &AnswerOptions<'_>,
) -> Result<Box<dyn AnswerReader>> {
    let source = R::open(&mut input, options.memory)?;
    let mut projection = Projection::new(&source);
    let names = projection.names();
    let Some(mut columns) = find_columns(&names, names.len(), options.fields) else {
        let problem = format!("the columns are {}", quote(&names.join(&b',')));
        return Err(Error::data_with(input.name(), problem, Remedy::NameFields));
    };
    if options.fields.is_none() {
        columns.retain(|(field, _)| {
            Field::ANSWER.contains(field) || !options.shadowed_fields.contains(field)
        });
    }
    let places: Vec<_> = columns.iter().map(|&(_, column)| projection.add(column)).collect();
    Ok(Box::new(ColumnarAnswers {
        input,
        source,
        projection,
        marks: Marks { decimal: options.text.decimal, comma_file: false },
        fields: columns.iter().map(|&(field, _)| field).collect(),
        places,
        is_settled: options.fields.is_some(),
        unread: vec![],
        claims: vec![],
        rows_read: 0,
    }))
}

impl<R: BatchReader> ColumnarAnswers<R> {
    /// Fills `claims`, unless the file has ended.
    fn read_chunk(&mut self) -> Result<bool, Diagnostic> {
        while self.unread.first().is_none_or(|array| array.is_empty()) {
            let next = guarded(|| self.source.read(&mut self.input, &self.projection.columns));
            let Some(slab) = next.map_err(|fault| fault.diagnostic(R::FORMAT))? else {
                return Ok(false);
            };
            self.unread = slab.decode().map_err(|fault| self.projection.explain(fault))?;
        }
        self.claims.clear();
        let route = self.fields.iter().position(|&field| field == Field::Route);
        for (place, array) in self.unread.iter_mut().enumerate() {
            let count = array.len().min(ROWS_PER_CHUNK);
            let chunk = array.slice(0, count);
            let has_routes = route.is_some_and(|route| self.places[route] == place);
            self.claims.push(if has_routes {
                to_routes(&chunk)
            } else {
                to_claims(&chunk, self.marks)
            });
            *array = array.slice(count, array.len() - count);
        }
        Ok(true)
    }
}

impl<R: BatchReader> AnswerReader for ColumnarAnswers<R> {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn names_route(&self) -> bool {
        let route = Field::Route.name().as_bytes();
        self.projection.names().iter().any(|name| name.eq_ignore_ascii_case(route))
    }

    fn next_row(&mut self, truth: Option<&Truth>, claims: &mut Vec<Claim>) -> Result<()> {
        claims.clear();
        if self.claims.first().is_none_or(VecDeque::is_empty) {
            let location = Some(Location::Record(self.rows_read + 1));
            let has_rows = self.read_chunk();
            if !has_rows.map_err(|reason| Error::in_file(self.input.name(), location, reason))? {
                return Ok(());
            }
        }
        claims.extend(self.places.iter().map(|&place| self.claims[place][0].clone()));
        for column in &mut self.claims {
            column.pop_front();
        }
        self.rows_read += 1;
        // A column `row` that does not start where ours does is someone else's numbering.
        if !std::mem::replace(&mut self.is_settled, true)
            && self.fields[0] == Field::Row
            && truth.is_some_and(|truth| claims[0] != Claim::Number(truth[0].into()))
        {
            self.fields.remove(0);
            self.places.remove(0);
            claims.remove(0);
        }
        Ok(())
    }
}

fn to_claims(array: &ArrayRef, marks: Marks) -> VecDeque<Claim> {
    let quoted = |row| format!("`{}`", show(array, row));
    if !holds_numbers(array.data_type()) {
        return (0..array.len()).map(|row| Claim::Other(quoted(row))).collect();
    }
    let value = values(array, marks);
    let claim = |row| match value(row) {
        Ok(number) => Claim::Number(number),
        Err(NotWhole::Huge) => Claim::Huge(quoted(row)),
        Err(_) => Claim::Other(quoted(row)),
    };
    (0..array.len()).map(claim).collect()
}

/// Reads strings and lists alike, by their text. A null is no route.
fn to_routes(array: &ArrayRef) -> VecDeque<Claim> {
    let route = |row| match array_value_to_string(array, row) {
        Ok(text) => Claim::route_in_cell(text.as_bytes()),
        Err(error) => Claim::Other(quote(error.to_string().as_bytes())),
    };
    (0..array.len()).map(route).collect()
}
