//! Rows as numbers, for a consumer in this program.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::encoded::Encoded;
use super::writer::{Encoder, Rows, Writer};
use crate::error::Result;
use crate::game::{Pair, Word, with_pairs};
use crate::rows::Field;

/// One row, with its values as the formats show them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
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
pub struct RowConsumer<F> {
    consume: F,
    rows: Vec<Row>,
}

impl<F: FnMut(&[Row]) -> Result<()> + Send> RowConsumer<F> {
    /// An error of `consume` ends the run.
    pub fn new(consume: F) -> Self {
        Self { consume, rows: vec![] }
    }
}

impl<F: FnMut(&[Row]) -> Result<()> + Send> Writer for RowConsumer<F> {
    fn encoder(&self) -> Arc<dyn Encoder> {
        Arc::new(RowEncoder)
    }

    fn write(&mut self, encoded: &mut Encoded) -> Result<()> {
        let records = encoded.as_bytes().chunks_exact(size_of::<Row>());
        self.rows.clear();
        self.rows.extend(records.map(bytemuck::pod_read_unaligned::<Row>));
        (self.consume)(&self.rows)
    }

    fn finish(&mut self, _rows: u64) -> Result<()> {
        Ok(())
    }
}

/// Encodes each row as the bytes of a [`Row`].
struct RowEncoder;

impl Encoder for RowEncoder {
    fn encode(&self, rows: &Rows<'_>, out: &mut Encoded) -> Result<()> {
        with_pairs!(rows.chunk, pairs => {
            for (index, number) in rows.range.clone().zip(rows.first_row..) {
                let query = Word::widen_pair(pairs.queries[index]);
                let answer = pairs.answers[index].map(Word::signed);
                out.extend(bytemuck::bytes_of(&Row { number, query, answer }));
            }
        });
        Ok(())
    }

    fn fields(&self) -> &[Field] {
        &Field::ALL
    }
}
