//! NumPy's `.npy` format: a header, and then a binary table.

mod dictionary;
mod encoder;
mod header;
mod reader;

use std::sync::Arc;

use encoder::NpyEncoder;
pub use header::header;

use super::format::{Format, Signature, Writing};
use crate::error::Setting;

impl Format {
    /// A NumPy array.
    pub const NPY: Self = Self {
        name: "npy",
        extensions: &["npy"],
        signature: Signature::Magic(dictionary::MAGIC),
        has_named_columns: false,
        settings: &[Setting::Columns],
        open_reader: reader::open,
        writing: Writing::Flat(|options| Arc::new(NpyEncoder::new(options))),
    };
}
