//! Query files in text, as people really save them.
//!
//! 1. `detect` looks at the first lines and settles a `Dialect`: the separator, the header and
//!    the columns of N and K.
//! 2. The `Chunker` cuts the rest into chunks of whole records.
//! 3. A `RowParser` on each thread takes each row by the quickest path that accepts it: vectors for
//!    two plain columns, machine words for other simple rows, and the general path for anything. A
//!    fast path never refuses a row; it only hands it down.
//! 4. The [`Tally`](crate::rows::Tally) takes the chunks' notes in order, and finds what no chunk shows by itself.
//!
//! Only the module `classify` decides that a line is not data.

mod answer_table;
mod answer_values;
mod answers;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod cells;
mod chunker;
mod classify;
mod detect;
mod dialect;
mod encoder;
mod header;
mod layout;
mod messages;
mod one_column;
mod patterns;
mod preamble;
mod reader;
mod record;
mod record_reader;
mod row_names;
mod rows;
mod syntax;
mod words;

use std::sync::Arc;

use encoder::TextEncoder;

use super::format::{Format, Signature, Writing};

impl Format {
    /// Comma-separated text; as input, text with any separator.
    pub const CSV: Self = Self {
        name: "csv",
        extensions: &["csv", "txt"],
        signature: Signature::Text,
        has_named_columns: true,
        has_sheets: false,
        open_reader: reader::open,
        open_answers: answers::open,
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
