//! Excel workbooks, for reading only.
//!
//! calamine reads the cells. A `survey` of the sheet's XML comes first, for what calamine does not
//! tell or tells too late. With both, `rows` gives the rows as Excel shows them. `table` finds the
//! header among the first, by which `choice` picks a sheet and `setup` makes the `decoder` that
//! turns the rest into queries.

mod cell;
mod choice;
mod decoder;
mod package;
mod reader;
mod rows;
mod setup;
mod survey;
mod table;
mod workbook;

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
