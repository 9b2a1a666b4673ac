//! Queries as fixed-width integers: `bin32`, `bin64` and the body of an `.npy` file.

use super::{Batch, Piece, npy};
use crate::error::{Error, Result};
use crate::game::{Pair, Word};
use crate::io::Source;

/// How many of the first records must have a zero K before a `.bin` is taken for 64-bit.
const SUSPECT_RECORDS: usize = 512;

/// An integer type in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    /// 1, 2, 4 or 8 bytes.
    pub size: usize,
    signed: bool,
    big_endian: bool,
}

impl Integer {
    pub(super) fn little_endian(size: usize, signed: bool) -> Self {
        Self { size, signed, big_endian: false }
    }

    pub(super) fn from_descr(descr: &[u8]) -> Option<Self> {
        let &[
            order @ (b'<' | b'>' | b'|' | b'='),
            kind @ (b'i' | b'u'),
            size @ (b'1' | b'2' | b'4' | b'8'),
        ] = descr
        else {
            return None;
        };
        let big_endian = order == b'>' || order != b'<' && cfg!(target_endian = "big");
        Some(Self { size: usize::from(size - b'0'), signed: kind == b'i', big_endian })
    }

    /// The value of `size` bytes.
    pub(super) fn read(self, bytes: &[u8]) -> i128 {
        let push = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        let bits =
            if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) };
        let spare = 64 - 8 * self.size as u32;
        if self.signed { i128::from((bits << spare) as i64 >> spare) } else { i128::from(bits) }
    }
}

/// Cuts binary input into whole records.
pub struct Cutter {
    integer: Integer,
    /// The N column, when the file has it all before the K column.
    sources: Option<Box<Source>>,
    /// The records that an npy header promises.
    promised: Option<u64>,
    taken: u64,
}

impl Cutter {
    /// For headerless pairs of `size` bytes each. Unless `certain` of that size, checks it.
    pub fn raw(source: &mut Source, size: usize, certain: bool) -> Result<Self> {
        let cutter = Self {
            integer: Integer::little_endian(size, false),
            sources: None,
            promised: None,
            taken: 0,
        };
        if let Some(bytes) = source.known_size().filter(|bytes| bytes % (2 * size as u64) != 0) {
            return Err(cutter.torn(source, bytes));
        }
        if size == 4 && !certain {
            let could_be_wide = source.known_size().is_none_or(|bytes| bytes % 16 == 0);
            let (records, _) = source.peek(8 * SUSPECT_RECORDS)?.as_chunks::<8>();
            let opening = &records[..records.len().min(SUSPECT_RECORDS)];
            if could_be_wide
                && opening.len() >= 2
                && opening.iter().all(|record| record[4..] == [0; 4])
            {
                let problem = "every second 32-bit word is zero, as in 64-bit pairs (NumPy's default); \
                               pass --from bin64, or --from bin32 if every K really is 0";
                return Err(Error::data(source.name(), problem));
            }
        }
        Ok(cutter)
    }

    /// For an `.npy` file, whose header this reads.
    pub fn npy(source: &mut Source) -> Result<Self> {
        let header = npy::Header::read(source)?;
        let [rows, 2] = header.shape[..] else {
            let shape = npy::tuple(&header.shape);
            let problem =
                format!("the array has shape {shape}, not (Q, 2); save np.column_stack([n, k])");
            return Err(Error::data(source.name(), problem));
        };
        let mut cutter =
            Self { integer: header.integer, sources: None, promised: Some(rows), taken: 0 };
        let column_bytes = u128::from(rows) * header.integer.size as u128;
        if let Some(bytes) = source.known_size().map(|bytes| bytes.saturating_sub(header.size))
            && u128::from(bytes) != 2 * column_bytes
        {
            return Err(cutter.torn(source, bytes));
        }
        // No stream is this long, so there is no point in reading one to its end to find that out.
        if column_bytes >= 1 << 56 {
            let problem =
                format!("the npy header claims {rows} rows, so the file is truncated or damaged");
            return Err(Error::data(source.name(), problem));
        }
        if header.fortran_order {
            cutter.sources = Some(Box::new(source.split_off(column_bytes as u64)?));
        }
        Ok(cutter)
    }

    /// The type of N and K.
    pub fn integer(&self) -> Integer {
        self.integer
    }

    /// Takes up to `rows` records. Returns how many, which is 0 only at the end.
    pub fn cut(&mut self, source: &mut Source, rows: usize, piece: &mut Piece) -> Result<usize> {
        let size = self.integer.size;
        let stride = if self.sources.is_some() { size } else { 2 * size };
        let left = self.promised.map_or(u64::MAX, |promised| promised - self.taken);
        let at_hand = source.peek(stride)?.len();
        let rows = (at_hand / stride).min(left.min(rows as u64) as usize);
        if rows == 0 {
            let complete = at_hand == 0 && self.promised.is_none_or(|_| left == 0);
            let bytes = self.taken * 2 * size as u64 + at_hand as u64;
            return if complete { Ok(0) } else { Err(self.torn(source, bytes)) };
        }
        if let Some(sources) = &mut self.sources {
            sources.peek(rows * size)?;
            sources.take(rows * size, piece.sources.get_or_insert_default());
        }
        source.take(rows * stride, &mut piece.bytes);
        self.taken += rows as u64;
        Ok(rows)
    }

    fn torn(&self, source: &Source, bytes: u64) -> Error {
        let record = 2 * self.integer.size as u64;
        let problem = match self.promised {
            None => format!(
                "its {bytes} bytes are not a whole number of {record}-byte records, so record {} is \
                 truncated; get a fresh copy, or name another format with --from",
                bytes / record + 1
            ),
            Some(rows) if bytes / record < rows => format!(
                "the file is truncated: its header promises {rows} rows, and it ends after {}; \
                 save the array again",
                bytes / record
            ),
            Some(rows) => {
                format!("there is more data after the array's {rows} rows; save one array a file")
            }
        };
        Error::data(source.name(), problem)
    }
}

/// Decodes a piece whose values all lie in `0..=max`; on any other, leaves `batch` empty and says so.
#[inline(always)]
pub fn decode_clean<W: Word>(
    integer: Integer,
    piece: &Piece,
    max: u64,
    batch: &mut Batch<W>,
) -> bool {
    // Read without a sign, a negative value is larger than this.
    let limit = max.min(u64::MAX >> (64 - 8 * integer.size as u32 + u32::from(integer.signed)));
    let queries = &mut batch.queries;
    let clean = match (integer.size, integer.big_endian) {
        (4, false) => copy(piece, queries, u32::from_le_bytes, limit as u32),
        (8, false) => copy(piece, queries, u64::from_le_bytes, limit),
        _ => false,
    };
    batch.notes.lines = if clean { queries.len() as u64 } else { 0 };
    queries.truncate(batch.notes.lines as usize);
    clean
}

/// Returns whether no value is above `limit`.
#[inline(always)]
fn copy<W: Word, T: Word, const SIZE: usize>(
    piece: &Piece,
    queries: &mut Vec<Pair<W>>,
    read: impl Fn([u8; SIZE]) -> T,
    limit: T,
) -> bool {
    let values = piece.bytes.as_chunks::<SIZE>().0;
    let mut largest = T::default();
    let mut convert = |bytes: &[u8; SIZE]| {
        largest = largest.max(read(*bytes));
        W::narrow(read(*bytes).into())
    };
    match &piece.sources {
        Some(sources) => {
            let pairs = sources.as_chunks().0.iter().zip(values);
            queries.extend(pairs.map(|(n, k)| [convert(n), convert(k)]));
        }
        None => {
            queries.resize(values.len() / 2, Pair::default());
            for (position, bytes) in queries.as_flattened_mut().iter_mut().zip(values) {
                *position = convert(bytes);
            }
        }
    }
    largest <= limit
}

/// Decodes any piece, one record at a time.
pub fn decode_each<W: Word>(
    integer: Integer,
    piece: &Piece,
    max: u64,
    go_on: bool,
    batch: &mut Batch<W>,
) {
    let size = integer.size;
    let (sources, targets, stride) = match &piece.sources {
        Some(sources) => (&sources[..], &piece.bytes[..], size),
        None => (&piece.bytes[..], &piece.bytes[size..], 2 * size),
    };
    for (n, k) in sources.chunks(stride).zip(targets.chunks(stride)) {
        let [n, k] = [n, k].map(|bytes| integer.read(&bytes[..size]));
        match [("N", n), ("K", k)].into_iter().find(|(_, value)| !(0..=max.into()).contains(value))
        {
            None => {
                batch.queries.push([n, k].map(|position| W::narrow(position as u64)));
                batch.notes.query_lines.push(batch.notes.lines as u32);
            }
            Some((role, value)) => {
                let reason = if value < 0 {
                    format!("column {role}: {value} is negative; positions start at 0")
                } else {
                    format!(
                        "column {role}: {value} is off the board 0..={max}; raise --max, or check --from"
                    )
                };
                batch.refuse(reason, format!("{n},{k}").as_bytes(), go_on);
                if !go_on {
                    return;
                }
            }
        }
        batch.notes.lines += 1;
    }
}
