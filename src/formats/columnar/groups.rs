//! Gathers rows into groups whose ends do not depend on how the rows were cut into chunks.

use arrow_array::RecordBatch;

/// About what DuckDB writes: enough to make the metadata negligible, and few enough to fit in memory.
pub const MAX_GROUP_ROWS: usize = 1 << 17;

/// A group also ends once its kept columns and routes reach this size.
pub const MAX_GROUP_BYTES: u64 = 8 << 20;

/// The rows of a row group or record batch, in the pieces that they came in.
pub type Group = Vec<RecordBatch>;

/// The group being filled.
#[derive(Default)]
pub struct Grouper {
    pieces: Group,
    rows: usize,
    bytes: u64,
}

impl Grouper {
    /// Adds `rows`, and returns the groups that they complete. `sizes` has the bytes of each row's kept
    /// cells and route, or is empty if the rows have neither.
    pub fn push(&mut self, rows: &RecordBatch, sizes: &[u64]) -> Vec<Group> {
        let (mut groups, mut start) = (vec![], 0);
        while start < rows.num_rows() {
            let mut count = (rows.num_rows() - start).min(MAX_GROUP_ROWS - self.rows);
            for (index, size) in sizes.iter().skip(start).take(count).enumerate() {
                self.bytes += size;
                if self.bytes >= MAX_GROUP_BYTES {
                    count = index + 1;
                    break;
                }
            }
            self.pieces.push(rows.slice(start, count));
            self.rows += count;
            start += count;
            if self.rows == MAX_GROUP_ROWS || self.bytes >= MAX_GROUP_BYTES {
                groups.extend(self.finish());
            }
        }
        groups
    }

    /// Ends the group and returns it, unless it is empty.
    pub fn finish(&mut self) -> Option<Group> {
        let Self { pieces, rows, .. } = std::mem::take(self);
        (rows > 0).then_some(pieces)
    }
}
