//! Rows as numbers, for a consumer in this program.

use std::sync::Arc;

use super::encoded::Encoded;
use super::writer::{AnyRows, Encoder, Rows, Writer};
use crate::error::Result;
use crate::game::{Pair, Word};
use crate::rows::Field;

/// One row, with its values as the formats show them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// Its place among the input's rows, from 0.
    pub number: u64,
    /// N and K.
    pub query: Pair<u64>,
    /// The steps and the ways, which mean nothing if the job has no answers.
    pub answer: Pair<i64>,
}

impl Row {
    /// The value of each field, in the order of [`Field::ALL`].
    pub fn values(&self) -> [i64; Field::ALL.len()] {
        let ([n, k], [steps, ways]) = (self.query, self.answer);
        [self.number as i64, n as i64, k as i64, steps, ways]
    }
}

/// A [`Writer`] that hands the rows to a function, in order, in place of a file.
pub struct RowConsumer<F>(F);

impl<F: FnMut(&[Row]) -> Result<()> + Send> RowConsumer<F> {
    /// An error of `consume` ends the run.
    pub fn new(consume: F) -> Self {
        Self(consume)
    }
}

impl<F: FnMut(&[Row]) -> Result<()> + Send> Writer for RowConsumer<F> {
    fn encoder(&self) -> Arc<dyn Encoder> {
        Arc::new(RowCollector)
    }

    fn write(&mut self, chunk: &mut Encoded) -> Result<()> {
        let rows: &mut Vec<Row> = chunk.typed();
        let consumed = (self.0)(rows);
        rows.clear();
        consumed
    }

    fn finish(&mut self, _rows: u64) -> Result<()> {
        Ok(())
    }
}

struct RowCollector;

impl Encoder for RowCollector {
    fn encode_any(&self, rows: AnyRows<'_>, out: &mut Encoded) -> Result<()> {
        match rows {
            AnyRows::Narrow(rows) => collect(rows, out.typed()),
            AnyRows::Mixed(rows) => collect(rows, out.typed()),
            AnyRows::Wide(rows) => collect(rows, out.typed()),
        }
        Ok(())
    }

    fn fields(&self) -> &[Field] {
        &Field::ALL
    }
}

fn collect<Q: Word, A: Word>(rows: Rows<'_, Q, A>, out: &mut Vec<Row>) {
    out.extend(rows.range.zip(rows.first_row..).map(|(index, number)| Row {
        number,
        query: rows.queries[index].map(Into::into),
        answer: rows.answers[index].map(A::signed),
    }));
}
