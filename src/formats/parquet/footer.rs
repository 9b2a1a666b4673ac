//! Writes the footer of a Parquet file, which describes each column of each row group.
//!
//! The `parquet` crate encodes all its parts, but they are put together here, for two reasons:
//!
//! - The crate holds every row group's description in memory, which for a wide table outgrows any
//!   budget. Here they wait in a temporary file.
//! - It gives floats a sort order that Polars 1 refuses to open, and has no setting for that.
//!
//! A footer is a struct in Thrift's compact protocol. Its fields are, in this order: the version, the
//! schema, the number of rows, the row groups, the metadata, the writer's name and the sort orders.

use std::io::Write;

use parquet::errors::Result as ParquetResult;
use parquet::file::metadata::{
    FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataWriter, RowGroupMetaData,
};
use parquet::file::properties::DEFAULT_CREATED_BY;
use parquet::schema::types::SchemaDescPtr;
use tempfile::SpooledTempFile;

use crate::error::{IoContext, Result};
use crate::formats::columnar::cannot_hold;
use crate::formats::flat::{SPOOL, copy_spool};
use crate::io::Output;

pub const MAGIC: &[u8] = b"PAR1";

/// Row groups that take more than this to describe wait on disk.
const MAX_HELD_BYTES: usize = 1 << 20;

/// The order that follows from a column's type, which every reader knows.
const TYPE_DEFINED_ORDER: [u8; 3] = [0x1c, 0, 0];

pub struct Footer {
    /// The footer of a file with no rows.
    empty: FileMetaData,
    /// The encoded fields before the number of rows.
    before: Vec<u8>,
    groups: SpooledTempFile,
    pub group_count: u64,
    rows: u64,
}

impl Footer {
    pub fn new(schema: SchemaDescPtr) -> ParquetResult<Self> {
        let empty = FileMetaData::new(1, 0, None, None, schema, None);
        let mut before = encode(&empty, vec![])?;
        before.truncate(before.len() - orders_size(&empty) - counts(0, 0).len());
        let groups = SpooledTempFile::new(MAX_HELD_BYTES);
        Ok(Self { empty, before, groups, group_count: 0, rows: 0 })
    }

    pub fn push(&mut self, group: RowGroupMetaData, output: &Output) -> Result<()> {
        let rows = group.num_rows() as u64;
        let footer =
            encode(&self.empty, vec![group]).map_err(|error| cannot_hold(output, error))?;
        let start = self.before.len() + counts(rows, 1).len();
        self.rows += rows;
        self.group_count += 1;
        let description = &footer[start..footer.len() - orders_size(&self.empty)];
        self.groups.write_all(description).cannot("write", SPOOL)
    }

    /// Ends the file.
    pub fn write(&mut self, metadata: Vec<KeyValue>, output: &mut Output) -> Result<()> {
        let end = self.last_fields(metadata).map_err(|error| cannot_hold(output, error))?;
        let start = [&self.before[..], &counts(self.rows, self.group_count)].concat();
        output.write(&start)?;
        let size = copy_spool(&mut self.groups, output)? + (start.len() + end.len()) as u64;
        let size =
            u32::try_from(size).map_err(|_| cannot_hold(output, "the footer is over 4 GiB"))?;
        output.write(&[&end, &size.to_le_bytes()[..], MAGIC].concat())
    }

    /// All that follows the row groups.
    fn last_fields(&self, metadata: Vec<KeyValue>) -> ParquetResult<Vec<u8>> {
        let (schema, writer) = (self.empty.schema_descr_ptr(), Some(DEFAULT_CREATED_BY.into()));
        let orders = TYPE_DEFINED_ORDER.repeat(schema.num_columns());
        let file = FileMetaData::new(1, 0, writer, Some(metadata), schema, None);
        let mut fields = encode(&file, vec![])?.split_off(self.before.len() + counts(0, 0).len());
        let end = fields.len() - 1;
        fields[end - orders.len()..end].copy_from_slice(&orders);
        Ok(fields)
    }
}

/// A footer, without the size and the magic that follow it.
fn encode(file: &FileMetaData, groups: Vec<RowGroupMetaData>) -> ParquetResult<Vec<u8>> {
    let mut bytes = vec![];
    ParquetMetaDataWriter::new(&mut bytes, &ParquetMetaData::new(file.clone(), groups)).finish()?;
    bytes.truncate(bytes.len() - size_of::<u32>() - MAGIC.len());
    Ok(bytes)
}

/// The size of the field of sort orders, and of the byte that ends the struct.
fn orders_size(file: &FileMetaData) -> usize {
    let leaves = file.schema_descr().num_columns();
    1 + list_header(leaves as u64).len() + leaves * TYPE_DEFINED_ORDER.len() + 1
}

/// The field of the number of rows, and the start of that of the row groups.
fn counts(rows: u64, groups: u64) -> Vec<u8> {
    const NEXT_FIELD_IS_I64: u8 = 0x16;
    const NEXT_FIELD_IS_LIST: u8 = 0x19;
    let zigzag = varint(rows << 1);
    [&[NEXT_FIELD_IS_I64], &zigzag[..], &[NEXT_FIELD_IS_LIST], &list_header(groups)].concat()
}

/// What opens a list of so many `structs`.
fn list_header(structs: u64) -> Vec<u8> {
    const STRUCT: u8 = 0x0c;
    match structs {
        ..15 => vec![(structs as u8) << 4 | STRUCT],
        _ => [vec![0xf0 | STRUCT], varint(structs)].concat(),
    }
}

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = vec![];
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}
