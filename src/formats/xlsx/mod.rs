//! Excel workbooks, for reading only.
//!
//! A sheet is written out as CSV, a line for each row, and read as text. So headers, titles and
//! numbers in text cells mean what they do there, and line numbers are those of the sheet's rows.

mod archive;
mod placeholders;
mod reader;
mod sheet;

use super::format::{Format, Signature, Writing};
use crate::error::Setting;

impl Format {
    /// An Excel workbook, which is only read.
    pub const XLSX: Self = Self {
        name: "xlsx",
        extensions: &["xlsx", "xlsm"],
        signature: Signature::Magic(b"PK\x03\x04"),
        has_named_columns: true,
        settings: &[
            Setting::Columns,
            Setting::Keep,
            Setting::Sheet,
            Setting::Header,
            Setting::Decimal,
        ],
        open_reader: reader::open,
        writing: Writing::Unsupported,
    };
}
