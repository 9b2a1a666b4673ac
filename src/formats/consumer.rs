//! An output that is a function in this program, which is given the rows as numbers.

use std::sync::Arc;

use super::encoded::Encoded;
use super::writer::{Encoder, Rows, Writer};
use crate::error::Result;
use crate::game::{Word, with_pairs};
use crate::rows::{Field, Row};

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
