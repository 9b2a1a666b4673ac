//! Turns binary records into queries, or into values to grade.

use std::ops::RangeInclusive;

use super::element::Kind;
use super::records::{ColumnView, RecordReader};
use crate::error::{Diagnostic, Remedy};
use crate::formats::reader::{Decoder, ReadRequest};
use crate::game::{Chunk, Pair, Word, with_pairs};
use crate::io::Block;
use crate::rows::{ChunkBuilder, Flaw, Notes, ROLE_NAMES, Value};
use crate::simd::Simd;

/// Turns the chunks of one reader into queries.
#[derive(Clone)]
pub struct QueryDecoder {
    n: ColumnView,
    k: ColumnView,
    /// Where N and K are in the table, from 0.
    columns: [usize; 2],
    board: RangeInclusive<u64>,
    skips_bad_rows: bool,
    fast: Option<Simd>,
    /// What messages call the column `n`: 0 for N, or 1 if only K is read.
    first_role: usize,
}

impl QueryDecoder {
    /// For a `reader` of N and K, which are in these `columns` of the table.
    pub fn new(reader: &RecordReader, columns: [usize; 2], request: &ReadRequest<'_>) -> Self {
        Self {
            n: reader.columns()[0],
            k: reader.columns()[1],
            columns,
            board: request.board.clone(),
            skips_bad_rows: request.read.skips_bad_rows,
            fast: request.read.fast,
            first_role: request.read.first_role(),
        }
    }

    /// The fast path. If N and K differ in type, or any value is bad, this leaves `builder` empty and
    /// returns false.
    fn decode_fast<W: Word>(
        &self,
        simd: Simd,
        blocks: &[Block],
        builder: &mut ChunkBuilder<'_, W>,
    ) -> bool {
        let element = self.n.element;
        if element != self.k.element {
            return false;
        }
        let copier = Copier { simd, n: self.n, k: self.k, blocks, queries: builder.queries };
        let largest = match (element.kind, element.size, element.big_endian) {
            (Kind::Float, 4, false) => {
                copier.run(|bytes| to_position(f32::from_le_bytes(bytes).into()))
            }
            (Kind::Float, 8, false) => copier.run(|bytes| to_position(f64::from_le_bytes(bytes))),
            (Kind::Float, ..) => return false,
            (_, 1, _) => copier.run(|[byte]| u32::from(byte)),
            (_, 2, false) => copier.run(|bytes| u32::from(u16::from_le_bytes(bytes))),
            (_, 2, true) => copier.run(|bytes| u32::from(u16::from_be_bytes(bytes))),
            (_, 4, false) => copier.run(u32::from_le_bytes),
            (_, 4, true) => copier.run(u32::from_be_bytes),
            (_, _, false) => copier.run(u64::from_le_bytes),
            (_, _, true) => copier.run(u64::from_be_bytes),
        };
        let (min, max) = self.board.clone().into_inner();
        // Read without a sign, a negative value is larger than the largest of its type.
        let are_all_good = largest <= max.min(element.max_value())
            && (min == 0 || builder.queries.as_flattened().iter().all(|&x| x.into() >= min));
        builder.notes.lines = if are_all_good { builder.queries.len() as u64 } else { 0 };
        builder.queries.truncate(builder.notes.lines as usize);
        are_all_good
    }

    /// Decodes any chunk, one record at a time.
    fn decode_each<W: Word>(&self, blocks: &[Block], builder: &mut ChunkBuilder<'_, W>) {
        let position =
            |column: ColumnView, row| Flaw::check_board(column.get(blocks, row)?, &self.board);
        for row in 0..self.n.rows(blocks) {
            match (position(self.n, row), position(self.k, row)) {
                (Ok(n), Ok(k)) => builder.push([n, k]),
                (n @ Err(flaw), _) | (n, Err(flaw)) => {
                    let values = [self.n.show(blocks, row), self.k.show(blocks, row)];
                    let role = if n.is_ok() { 1 } else { self.first_role };
                    let reason = self.explain(flaw, role, &values[role]);
                    builder.refuse(reason, values.join(",").as_bytes(), self.skips_bad_rows);
                    if !self.skips_bad_rows {
                        return;
                    }
                }
            }
            builder.notes.lines += 1;
        }
    }

    /// `role` is 0 for N and 1 for K.
    fn explain(&self, flaw: Flaw, role: usize, value: &str) -> Diagnostic {
        let mut reason = flaw.explain(value, &self.board).with_value(value.into());
        if flaw == Flaw::TooLarge {
            reason.remedy = Some(Remedy::RaiseMaxOrNameFormat);
        }
        reason.in_column(self.columns[role], format_args!("column {}", ROLE_NAMES[role]))
    }
}

impl Decoder for QueryDecoder {
    fn decode(&mut self, blocks: &[Block], chunk: &mut Chunk, notes: &mut Notes) {
        with_pairs!(chunk, pairs => {
            let builder = &mut ChunkBuilder::new(pairs, notes);
            if !self.fast.is_some_and(|simd| self.decode_fast(simd, blocks, builder)) {
                self.decode_each(blocks, builder);
            }
        });
    }
}

/// Copies N and K of one type from a chunk into an empty list of queries.
struct Copier<'a, W> {
    simd: Simd,
    n: ColumnView,
    k: ColumnView,
    blocks: &'a [Block],
    queries: &'a mut Vec<Pair<W>>,
}

impl<W: Word> Copier<'_, W> {
    /// Returns the largest value. Pairs and separate columns have loops of their own, whose fixed
    /// strides let the compiler vectorise them.
    fn run<T: Word, const SIZE: usize>(self, read: impl Fn([u8; SIZE]) -> T) -> u64 {
        let Self { simd, n, k, blocks, queries } = self;
        let (n_bytes, k_bytes) = (n.bytes(blocks), k.bytes(blocks));
        simd.run(
            #[inline(always)]
            move || {
                let mut largest = T::default();
                let mut convert = |bytes: &[u8; SIZE]| {
                    let value = read(*bytes);
                    largest = largest.max(value);
                    W::narrow(value.into())
                };
                if (n.offset, k.offset, n.stride) == (0, SIZE, 2 * SIZE) {
                    let values = n_bytes.as_chunks().0;
                    queries.resize(values.len() / 2, Pair::default());
                    for (position, bytes) in queries.as_flattened_mut().iter_mut().zip(values) {
                        *position = convert(bytes);
                    }
                } else if n.stride == SIZE {
                    let pairs = n_bytes.as_chunks().0.iter().zip(k_bytes.as_chunks().0);
                    queries.resize(pairs.len(), Pair::default());
                    for (query, (n, k)) in queries.iter_mut().zip(pairs) {
                        *query = [convert(n), convert(k)];
                    }
                } else {
                    for record in n_bytes.chunks_exact(n.stride) {
                        let value_at = |offset: usize| &record[offset..].as_chunks().0[0];
                        queries.push([convert(value_at(n.offset)), convert(value_at(k.offset))]);
                    }
                }
                largest.into()
            },
        )
    }
}

/// `value` if it is a whole number and not negative. Anything else comes out above the largest
/// exact value of any float.
#[inline(always)]
fn to_position(value: f64) -> u64 {
    let integer = value as i64;
    if integer as f64 == value { integer as u64 } else { u64::MAX }
}

/// Turns these columns into values to grade.
pub struct ValueDecoder(pub Vec<ColumnView>);

impl Decoder for ValueDecoder {
    fn decode(&mut self, blocks: &[Block], _: &mut Chunk, notes: &mut Notes) {
        let rows = self.0[0].rows(blocks);
        if rows == 0 {
            notes.values.queue.push_back(Value::Other(Box::new("a truncated number".into())));
        }
        for row in 0..rows {
            for column in &self.0 {
                notes.values.queue.push_back(match column.get(blocks, row) {
                    Ok(integer) => Value::number(integer),
                    Err(_) => Value::Other(format!("`{}`", column.show(blocks, row)).into()),
                });
            }
        }
        notes.lines = rows as u64;
    }
}
