//! Apache Parquet.

mod column;
mod footer;
mod pages;
mod reader;
mod types;
mod writer;

use reader::ParquetReader;
use writer::ParquetWriter;

use super::columnar;
use super::format::{Format, Signature, Writing};
use crate::error::Setting;

impl Format {
    /// Apache Parquet.
    pub const PARQUET: Self = Self {
        name: "parquet",
        extensions: &["parquet", "pq"],
        // The fifth byte opens a page header or the footer. Text may also start with `PAR1`.
        signature: Signature::Magic(b"PAR1\x15"),
        has_named_columns: true,
        settings: &[Setting::Columns, Setting::Keep, Setting::Decimal],
        open_reader: columnar::open::<ParquetReader>,
        writing: Writing::Typed(|output, options| {
            columnar::start_writer(output, options, |schema, _| ParquetWriter::new(schema))
        }),
    };
}
