//! Apache Parquet.

mod container;
mod pages;
mod source;
mod types;

use container::ParquetContainer;
use source::ParquetSource;

use super::columnar;
use super::format::{Format, Signature, Writing};

impl Format {
    /// Apache Parquet.
    pub const PARQUET: Self = Self {
        name: "parquet",
        extensions: &["parquet", "pq"],
        // The fifth byte opens a page header or the footer, and sets it apart from a column `PAR1`.
        signature: Signature::Magic(b"PAR1\x15"),
        has_named_columns: true,
        has_sheets: false,
        open_reader: columnar::open_queries::<ParquetSource>,
        open_answers: columnar::open_answers::<ParquetSource>,
        writing: Writing::Typed(|output, options| {
            columnar::start_writer(output, options, ParquetContainer::new)
        }),
    };
}
