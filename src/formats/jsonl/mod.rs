//! JSON Lines: an object on each line, whose keys are the columns.
//!
//! `keys` finds the columns in the first lines, and `reader` cuts the input into chunks of whole
//! lines. `decoder` turns each into queries, and takes a line apart by the `shape` of the one before,
//! or else as any `object`.

mod decoder;
mod encoder;
mod keys;
mod object;
mod reader;
mod shape;

use std::sync::Arc;

use super::format::{Format, Signature, Writing};
use crate::error::Setting;

impl Format {
    /// JSON Lines. Spark and DuckDB name such files `.json`.
    pub const JSONL: Self = Self {
        name: "jsonl",
        extensions: &["jsonl", "ndjson", "json"],
        signature: Signature::Text { openings: &["{\"", "{ \"", "\u{feff}{\""] },
        has_named_columns: true,
        settings: &[Setting::Columns, Setting::Keep, Setting::Decimal, Setting::Encoding],
        open_reader: reader::open,
        writing: Writing::Flat(|options| Arc::new(encoder::JsonEncoder::new(options))),
    };
}
