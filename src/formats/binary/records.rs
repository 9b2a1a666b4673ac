//! Reads chosen columns of a binary table of any [`Layout`], a chunk of whole rows at a time.

use super::element::Element;
use super::layout::{Columns, Layout, NamedField};
use crate::error::{Error, Remedy, Result};
use crate::formats::reader::RawChunk;
use crate::io::{Block, Input};
use crate::rows::{Flaw, MAX_ROW_BYTES, quote};

/// The message for a record over [`MAX_ROW_BYTES`].
pub const LONG_RECORD: &str = "a record is over the limit of 1 MiB; save only the columns in use";

/// Callers size their chunks for rows of two 64-bit numbers, so wider rows come fewer at a time.
const NOMINAL_RECORD_SIZE: usize = 16;

/// A header that promises this many bytes is wrong. Reading a stream to find that out would never end.
const MAX_TABLE_SIZE: u64 = 1 << 57;

/// Where the values of one column lie in the blocks of each chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnView {
    pub element: Element,
    /// 0 for what the main input gave, and then one for each of the reader's `earlier_columns`.
    block: usize,
    /// The first byte of the value within the bytes of its row.
    pub offset: usize,
    /// The bytes from one row to the next.
    pub stride: usize,
}

impl ColumnView {
    /// The bytes that hold this column, `stride` of them for each row.
    #[inline]
    pub fn bytes<'a>(&self, blocks: &'a [Block]) -> &'a [u8] {
        &blocks[self.block]
    }

    /// The number of rows in `blocks`.
    pub fn rows(&self, blocks: &[Block]) -> usize {
        self.bytes(blocks).len() / self.stride
    }

    /// The value in one row of `blocks`.
    #[inline]
    pub fn get(&self, blocks: &[Block], row: usize) -> Result<i128, Flaw> {
        self.element.read(&self.bytes(blocks)[row * self.stride + self.offset..])
    }

    /// That value, whatever it is, for a message.
    pub fn show(&self, blocks: &[Block], row: usize) -> String {
        self.element.show(&self.bytes(blocks)[row * self.stride + self.offset..])
    }
}

/// Cuts a binary table into chunks, and checks that it has the size that it should.
pub struct RecordReader {
    /// In column-major order, the chosen columns before the last, each read in step with that one.
    earlier_columns: Vec<Input>,
    views: Vec<ColumnView>,
    /// The bytes of each row that come from the main input.
    stride: usize,
    record_size: usize,
    promised_rows: Option<u64>,
    allows_partial_row: bool,
    rows_read: u64,
}

impl RecordReader {
    /// Prepares to read the columns `chosen`, counted from 0, from an `input` that is just past its
    /// header. Panics if `layout` has no such column.
    pub fn new(input: &mut Input, layout: &Layout, chosen: &[usize]) -> Result<Self> {
        assert!(!chosen.is_empty() && chosen.iter().all(|&column| column < layout.width()));
        let stride = layout.record_size();
        let mut reader = Self {
            earlier_columns: vec![],
            views: vec![],
            stride,
            record_size: stride,
            promised_rows: layout.rows,
            allows_partial_row: layout.allows_partial_row,
            rows_read: 0,
        };
        let in_record = |element, offset| ColumnView { element, block: 0, offset, stride };
        match layout.columns {
            Columns::RowMajor { element, .. } => {
                reader.check_size(input, layout)?;
                reader.views =
                    chosen.iter().map(|column| in_record(element, column * element.size)).collect();
            }
            Columns::ColumnMajor { element, count } => {
                reader.check_size(input, layout)?;
                reader.split_columns(input, element, count, chosen)?;
            }
            Columns::Named { ref fields, .. } => {
                for field in chosen.iter().map(|&column| &fields[column]) {
                    reader.views.push(in_record(element_of(field, input)?, field.offset));
                }
                reader.check_size(input, layout)?;
            }
        }
        Ok(reader)
    }

    /// Refuses a table of the wrong size before any row is read, if the size of the file is known.
    fn check_size(&self, input: &Input, layout: &Layout) -> Result<()> {
        if self.record_size > MAX_ROW_BYTES {
            return Err(Error::data(input.name(), LONG_RECORD));
        }
        let record_size = self.record_size as u64;
        let promised_size = self.promised_rows.map(|rows| rows.saturating_mul(record_size));
        if let Some(size) = input.known_size().map(|size| size.saturating_sub(layout.header_size))
            && !self.allows_partial_row
            && (size % record_size != 0 || promised_size.is_some_and(|promised| promised != size))
        {
            return Err(self.wrong_size(input, size));
        }
        if let Some(rows) = self.promised_rows.filter(|_| promised_size >= Some(MAX_TABLE_SIZE)) {
            let problem = format!(
                "the npy header claims {rows} rows, so the file is truncated or damaged; \
                 save the array again"
            );
            return Err(Error::data(input.name(), problem));
        }
        Ok(())
    }

    /// Gives each chosen column of a column-major table an input of its own, and leaves `input` at
    /// the last column. That is read even if not chosen, to check where the file ends.
    fn split_columns(
        &mut self,
        input: &mut Input,
        element: Element,
        count: usize,
        chosen: &[usize],
    ) -> Result<()> {
        let rows = self.promised_rows.expect("a column-major layout promises its rows");
        let column_size = rows * element.size as u64;
        self.stride = element.size;
        self.views =
            vec![ColumnView { element, block: 0, offset: 0, stride: self.stride }; chosen.len()];
        for column in 0..count - 1 {
            if !chosen.contains(&column) {
                input.discard(column_size)?;
                continue;
            }
            self.earlier_columns.push(input.split_off(column_size)?);
            for (view, _) in self.views.iter_mut().zip(chosen).filter(|(_, at)| **at == column) {
                view.block = self.earlier_columns.len();
            }
        }
        Ok(())
    }

    /// The chosen columns, in the order in which they were asked for.
    pub fn columns(&self) -> &[ColumnView] {
        &self.views
    }

    /// Takes up to `max_rows` rows, or fewer rather than wait. Returns how many: 0 only at the end.
    pub fn read(
        &mut self,
        input: &mut Input,
        max_rows: usize,
        raw: &mut RawChunk,
    ) -> Result<usize> {
        let block_count = 1 + self.earlier_columns.len();
        let fitting = max_rows.saturating_mul(NOMINAL_RECORD_SIZE) / (block_count * self.stride);
        let rows_left = self.promised_rows.map_or(u64::MAX, |rows| rows - self.rows_read);
        let wanted = rows_left.min(max_rows.min(fitting).max(1) as u64) as usize;
        let at_hand = input.peek(self.stride)?.len();
        let takes_partial_row = self.allows_partial_row && (1..self.stride).contains(&at_hand);
        let rows = if takes_partial_row { 1 } else { wanted.min(at_hand / self.stride) };
        if rows == 0 {
            let is_complete = at_hand == 0 && (self.promised_rows.is_none() || rows_left == 0);
            let size = self.rows_read * self.record_size as u64 + at_hand as u64;
            return if is_complete { Ok(0) } else { Err(self.wrong_size(input, size)) };
        }
        let size = at_hand.min(rows * self.stride);
        let blocks = raw.blocks_mut(block_count);
        input.take(size, &mut blocks[0]);
        for (column, block) in self.earlier_columns.iter_mut().zip(&mut blocks[1..]) {
            column.peek(size)?;
            column.take(size, block);
        }
        self.rows_read += rows as u64;
        Ok(rows)
    }

    /// The error for a table whose values take `size` bytes.
    fn wrong_size(&self, input: &Input, size: u64) -> Error {
        let (record_size, whole_rows) = (self.record_size, size / self.record_size as u64);
        let problem = match self.promised_rows {
            None => {
                let problem = format!(
                    "its {size} bytes are not a whole number of {record_size}-byte records, so \
                     record {} is truncated",
                    whole_rows + 1
                );
                return Error::data_with(input.name(), problem, Remedy::ReplaceFileOrNameFormat);
            }
            Some(rows) if whole_rows < rows => format!(
                "the file is truncated: its header promises {rows} rows, and it ends after \
                 {whole_rows}; save the array again"
            ),
            Some(rows) => {
                format!("there is more data after the array's {rows} rows; save one array a file")
            }
        };
        Error::data(input.name(), problem)
    }
}

fn element_of(field: &NamedField, input: &Input) -> Result<Element> {
    field.element.clone().map_err(|description| {
        let (name, holds) = (quote(field.name.as_bytes()), quote(description.as_bytes()));
        let problem = format!(
            "the field {name} holds {holds}, not one integer or float of up to 64 bits; \
             save the table as text"
        );
        Error::data(input.name(), problem)
    })
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::super::element::Kind;
    use super::*;

    #[test]
    fn any_choice_of_columns_in_either_order() {
        let (element, count) = (Element::little_endian(Kind::Signed, 1), 4);
        for (columns, bytes) in [
            (Columns::RowMajor { element, count }, [1, 2, 3, 255, 5, 6, 7, 8, 9, 10, 11, 12]),
            (Columns::ColumnMajor { element, count }, [1, 5, 9, 2, 6, 10, 3, 7, 11, 255, 8, 12]),
        ] {
            let layout =
                Layout { rows: Some(3), header_size: 0, columns, allows_partial_row: false };
            let table = [[1, 2, 3, -1], [5, 6, 7, 8], [9, 10, 11, 12]];
            for chosen in [&[0, 1, 2, 3][..], &[2, 0, 2], &[1], &[3]] {
                let mut input = Input::from_reader("table", Cursor::new(bytes));
                let mut reader = RecordReader::new(&mut input, &layout, chosen).unwrap();
                let (mut raw, mut values) = (RawChunk::default(), vec![]);
                while reader.read(&mut input, 2, &mut raw).unwrap() > 0 {
                    for row in 0..reader.columns()[0].rows(&raw.blocks) {
                        let views = reader.columns().iter();
                        values.extend(views.map(|view| view.get(&raw.blocks, row).unwrap()));
                    }
                }
                let expected = table.iter().flat_map(|row| chosen.iter().map(|&at| row[at]));
                assert_eq!(values, expected.collect::<Vec<_>>(), "{layout:?} {chosen:?}");
            }
        }
    }
}
