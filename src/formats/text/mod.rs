//! Query files in text, as people really save them.
//!
//! 1. `detect` looks at the first lines, and works out the `Dialect`: the delimiter, the header and
//!    the columns of N and K.
//! 2. `reader` cuts the rest into chunks of whole records.
//! 3. `parser` turns a chunk into queries, on any thread. It gives each row to the `fast` paths
//!    first. What they pass on is `split` into cells by the `csv` crate, and read cell by cell.
//! 4. `classify` says what a line is that has no query. Nothing else may pass a line over.
//!
//! `encoder` writes text. Answers to grade take the same steps under an `answer_header`, and are
//! `loose` without one.

mod answer_header;
mod classify;
mod comments;
mod detect;
mod dialect;
mod encoder;
mod fast;
mod loose;
mod parser;
mod patterns;
mod problem;
mod reader;
mod split;

use std::sync::Arc;

use encoder::TextEncoder;

use super::format::{Format, Signature, Writing};
use crate::error::Setting;

impl Format {
    /// Comma-separated text; as input, text with any separator.
    pub const CSV: Self = Self {
        name: "csv",
        extensions: &["csv", "txt"],
        signature: Signature::Text { openings: &[] },
        has_named_columns: true,
        settings: &[
            Setting::Columns,
            Setting::Keep,
            Setting::Delimiter,
            Setting::Header,
            Setting::Decimal,
            Setting::Encoding,
            Setting::Escape,
        ],
        open_reader: reader::open,
        writing: Writing::Flat(|options| Arc::new(TextEncoder::table(b',', options))),
    };

    /// Tab-separated text.
    pub const TSV: Self = Self {
        name: "tsv",
        extensions: &["tsv", "tab"],
        writing: Writing::Flat(|options| Arc::new(TextEncoder::table(b'\t', options))),
        ..Self::CSV
    };

    /// Bare numbers, as online judges write them.
    pub const JUDGE: Self = Self {
        name: "judge",
        extensions: &[],
        has_named_columns: false,
        writing: Writing::Flat(|options| Arc::new(TextEncoder::judge(options))),
        ..Self::CSV
    };
}
