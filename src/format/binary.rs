//! Queries in binary files: `bin32`, `bin64` and `.npy`.

use super::element::{BadFloat, Element, Kind};
use super::layout::Layout;
use super::records::{ColumnView, RecordChunk, RecordReader};
use super::text::{Cells, Column, Roles};
use super::{Batch, npy};
use crate::error::{Error, Result};
use crate::game::{Pair, Word};
use crate::io::Source;
use crate::simd::Simd;

/// How many of the first records must have a zero K before a `.bin` is taken for 64-bit.
const SUSPECT_RECORDS: usize = 512;

/// Opens headerless pairs of `size` bytes each. Unless `certain` of that size, checks it.
pub fn open_raw(source: &mut Source, size: usize, certain: bool) -> Result<RecordReader> {
    let layout = Layout::headerless(Element::little_endian(Kind::Unsigned, size), 2);
    let reader = RecordReader::new(source, &layout, &[0, 1])?;
    if size == 4 && !certain && looks_like_64_bit_pairs(source)? {
        let problem = "every second 32-bit word is zero, as in 64-bit pairs (NumPy's default); \
                       pass --from bin64, or --from bin32 if every K really is 0";
        return Err(Error::data(source.name(), problem));
    }
    Ok(reader)
}

fn looks_like_64_bit_pairs(source: &mut Source) -> Result<bool> {
    let size_fits = source.known_size().is_none_or(|bytes| bytes % 16 == 0);
    let (records, _) = source.peek(8 * SUSPECT_RECORDS)?.as_chunks::<8>();
    let opening = &records[..records.len().min(SUSPECT_RECORDS)];
    Ok(size_fits && opening.len() >= 2 && opening.iter().all(|record| record[4..] == [0; 4]))
}

/// Opens an `.npy` file. N and K are the columns `chosen`, or else are found as in text.
pub fn open_npy(source: &mut Source, chosen: Option<[Column; 2]>) -> Result<RecordReader> {
    let header = npy::Header::read(source)?;
    let refuse = |problem| Error::data(source.name(), problem);
    let wrong_shape = || {
        let shape = npy::tuple(&header.shape);
        refuse(format!(
            "the array has shape {shape}, not (Q, 2); save np.column_stack([n, k]), \
             or choose two of its columns with --columns"
        ))
    };
    let layout = header.layout().ok_or_else(wrong_shape)?;
    let (names, width) = (layout.names().as_deref().map(Cells::from_names), layout.width());
    if names.is_none() && width != 2 && (chosen.is_none() || width < 2) {
        return Err(wrong_shape());
    }
    if width < 2 {
        return Err(refuse("the array has no two fields for N and K; save both in it".into()));
    }
    let columns = Roles(chosen).resolve(names.as_ref(), width).map_err(refuse)?;
    RecordReader::new(source, &layout, &columns)
}

/// Turns the chunks of one reader into queries.
#[derive(Clone, Copy)]
pub struct QueryDecoder {
    n: ColumnView,
    k: ColumnView,
    max: u64,
}

impl QueryDecoder {
    /// For a reader that this module has opened, and the board `0..=max`.
    pub fn new(reader: &RecordReader, max: u64) -> Self {
        Self { n: reader.columns()[0], k: reader.columns()[1], max }
    }

    /// The fast path. If N and K differ in type, or any value is bad, this leaves `batch` empty and
    /// returns false.
    pub fn decode_clean<W: Word>(
        &self,
        simd: Simd,
        chunk: &RecordChunk,
        batch: &mut Batch<W>,
    ) -> bool {
        let element = self.n.element;
        if element != self.k.element {
            return false;
        }
        let copier = Copier { simd, n: self.n, k: self.k, chunk, queries: &mut batch.queries };
        let largest = match (element.kind, element.size, element.big_endian) {
            (Kind::Float, 4, false) => copier.run(|bytes| whole(f32::from_le_bytes(bytes).into())),
            (Kind::Float, 8, false) => copier.run(|bytes| whole(f64::from_le_bytes(bytes))),
            (Kind::Float, ..) => return false,
            (_, 1, _) => copier.run(|[byte]| u32::from(byte)),
            (_, 2, false) => copier.run(|bytes| u32::from(u16::from_le_bytes(bytes))),
            (_, 2, true) => copier.run(|bytes| u32::from(u16::from_be_bytes(bytes))),
            (_, 4, false) => copier.run(u32::from_le_bytes),
            (_, 4, true) => copier.run(u32::from_be_bytes),
            (_, _, false) => copier.run(u64::from_le_bytes),
            (_, _, true) => copier.run(u64::from_be_bytes),
        };
        // Read without a sign, a negative value is larger than the largest of its type.
        let is_clean = largest <= self.max.min(element.max_value());
        batch.notes.lines = if is_clean { batch.queries.len() as u64 } else { 0 };
        batch.queries.truncate(batch.notes.lines as usize);
        is_clean
    }

    /// Decodes any chunk, one record at a time. Unless `skip_bad_rows`, the first of those ends it.
    pub fn decode_each<W: Word>(
        &self,
        chunk: &RecordChunk,
        skip_bad_rows: bool,
        batch: &mut Batch<W>,
    ) {
        let positions = 0..=i128::from(self.max);
        for row in 0..chunk.rows() {
            match (self.n.get(chunk, row), self.k.get(chunk, row)) {
                (Ok(n), Ok(k)) if positions.contains(&n) && positions.contains(&k) => {
                    batch.queries.push([W::narrow(n as u64), W::narrow(k as u64)]);
                    batch.notes.query_lines.push(batch.notes.lines as u32);
                }
                (n, k) => {
                    let reason = match n {
                        Ok(n) if positions.contains(&n) => format!("column K: {}", self.reason(k)),
                        _ => format!("column N: {}", self.reason(n)),
                    };
                    let text = format!("{},{}", show(n), show(k));
                    batch.refuse(reason, text.as_bytes(), skip_bad_rows);
                    if !skip_bad_rows {
                        return;
                    }
                }
            }
            batch.notes.lines += 1;
        }
    }

    /// Why `value` is no position.
    fn reason(&self, value: Result<i128, BadFloat>) -> String {
        match value {
            Err(float) => float.reason(),
            Ok(value @ ..0) => format!("{value} is negative; positions start at 0"),
            Ok(value) => {
                format!("{value} is off the board 0..={}; raise --max, or check --from", self.max)
            }
        }
    }
}

/// Copies N and K of one type from a chunk into an empty list of queries.
struct Copier<'a, W> {
    simd: Simd,
    n: ColumnView,
    k: ColumnView,
    chunk: &'a RecordChunk,
    queries: &'a mut Vec<Pair<W>>,
}

impl<W: Word> Copier<'_, W> {
    /// Returns the largest value. Pairs and separate columns have loops of their own, whose fixed
    /// strides let the compiler vectorise them.
    fn run<T: Word, const SIZE: usize>(self, read: impl Fn([u8; SIZE]) -> T) -> u64 {
        let Self { simd, n, k, chunk, queries } = self;
        let (n_bytes, k_bytes) = (n.bytes(chunk), k.bytes(chunk));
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
                    queries.extend(pairs.map(|(n, k)| [convert(n), convert(k)]));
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

/// `value` if it is a whole number and not negative, or else one that is above every float's limit.
#[inline(always)]
fn whole(value: f64) -> u64 {
    let integer = value as i64;
    if integer as f64 == value { integer as u64 } else { u64::MAX }
}

fn show(value: Result<i128, BadFloat>) -> String {
    value.map_or_else(|float| float.to_string(), |integer| integer.to_string())
}
