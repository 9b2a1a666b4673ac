//! Gathers rows into groups whose ends do not depend on how the rows were cut into chunks.

use std::collections::VecDeque;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::ArrowError;

use super::arrays::concatenate;
use super::types::has_dictionary;

/// About what DuckDB writes: enough to make the metadata negligible, and few enough to fit in memory.
pub const MAX_GROUP_ROWS: usize = 1 << 17;

/// A group also ends once its kept columns and routes reach this size.
pub const MAX_GROUP_BYTES: u64 = 8 << 20;

/// Encoding a list takes five times its size, so a group may be encoded in slices of this size.
const SLICE_BYTES: u64 = 512 << 10;

/// An array takes some 400 bytes besides its values, so it should have at least this much in those.
const MIN_ARRAY_BYTES: u64 = 1 << 10;

/// The rows of a row group or record batch.
#[derive(Default)]
pub struct Group {
    /// The values of each column, in any number of pieces.
    pub columns: Vec<Vec<ArrayRef>>,
    /// The number of rows in each slice. Unlike the pieces, these do not depend on the chunks.
    pub slices: Vec<usize>,
    /// The size of its kept cells and routes.
    pub bytes: u64,
}

/// Takes so many `rows` off the front of the `pieces` of a column.
pub fn take_rows(pieces: &mut VecDeque<ArrayRef>, mut rows: usize) -> Vec<ArrayRef> {
    let mut taken = vec![];
    while rows > 0 {
        let mut piece = pieces.pop_front().expect("the slices have the rows of the pieces");
        if rows < piece.len() {
            pieces.push_front(piece.slice(rows, piece.len() - rows));
            piece = piece.slice(0, rows);
        }
        rows -= piece.len();
        taken.push(piece);
    }
    taken
}

/// The group being filled.
#[derive(Default)]
pub struct Grouper {
    group: Group,
    /// The bytes of each piece, over all columns.
    piece_bytes: Vec<u64>,
    rows: usize,
    slice_rows: usize,
    slice_bytes: u64,
}

impl Grouper {
    /// Adds `rows`, and returns the groups that they complete. `sizes` has the bytes of each row's kept
    /// cells and route, or is empty if the rows have neither.
    pub fn push(&mut self, rows: &RecordBatch, sizes: &[u64]) -> Result<Vec<Group>, ArrowError> {
        let (mut groups, mut start) = (vec![], 0);
        while start < rows.num_rows() {
            let mut count = (rows.num_rows() - start).min(MAX_GROUP_ROWS - self.rows);
            let bytes_before = self.group.bytes;
            if !sizes.is_empty() {
                count = self.measure(&sizes[start..start + count]);
            }
            let bytes =
                (self.group.bytes - bytes_before).max((4 * count * rows.num_columns()) as u64);
            self.add_piece(&rows.slice(start, count), bytes)?;
            start += count;
            if self.rows == MAX_GROUP_ROWS || self.group.bytes >= MAX_GROUP_BYTES {
                groups.extend(self.finish());
            }
        }
        Ok(groups)
    }

    /// Counts rows of these `sizes` until the group is full, and returns how many that took.
    fn measure(&mut self, sizes: &[u64]) -> usize {
        for (index, size) in sizes.iter().enumerate() {
            self.group.bytes += size;
            self.slice_bytes += size;
            self.slice_rows += 1;
            if self.slice_bytes >= SLICE_BYTES {
                self.group.slices.push(self.slice_rows);
                (self.slice_rows, self.slice_bytes) = (0, 0);
            }
            if self.group.bytes >= MAX_GROUP_BYTES {
                return index + 1;
            }
        }
        sizes.len()
    }

    /// A wide table, or a slow pipe, gives few rows at a time. So short pieces are joined, each to
    /// one of about its own size, which copies a value only a few times.
    fn add_piece(&mut self, piece: &RecordBatch, mut bytes: u64) -> Result<(), ArrowError> {
        let (min_bytes, mut joined) = (MIN_ARRAY_BYTES * piece.num_columns() as u64, 1);
        while let Some(last) = self
            .piece_bytes
            .pop_if(|last| *last < min_bytes && *last <= 2 * bytes && bytes < min_bytes)
        {
            bytes += last;
            joined += 1;
        }
        self.piece_bytes.push(bytes);
        self.rows += piece.num_rows();
        self.group.columns.resize(piece.num_columns(), vec![]);
        for (pieces, array) in self.group.columns.iter_mut().zip(piece.columns()) {
            pieces.push(array.clone());
            // Two dictionaries may have more entries together than their keys can count.
            if joined > 1 && !has_dictionary(array.data_type()) {
                let short = pieces.split_off(pieces.len() - joined);
                pieces.push(concatenate(&short)?);
            }
        }
        Ok(())
    }

    /// Ends the group and returns it, unless it is empty.
    pub fn finish(&mut self) -> Option<Group> {
        let Self { mut group, rows, .. } = std::mem::take(self);
        let rest = rows - group.slices.iter().sum::<usize>();
        group.slices.extend((rest > 0).then_some(rest));
        (rows > 0).then_some(group)
    }
}
