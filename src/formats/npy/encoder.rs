//! Writes rows as an array of shape (rows, fields).

use super::header::header;
use crate::error::Result;
use crate::formats::binary::{BinaryEncoder, Integer};
use crate::formats::encoded::Encoded;
use crate::formats::writer::{Encoder, Rows};
use crate::rows::{Field, WriteOptions};

pub struct NpyEncoder {
    values: BinaryEncoder,
    options: WriteOptions,
}

impl NpyEncoder {
    pub fn new(options: &WriteOptions) -> Self {
        let integer = if options.is_narrow { Integer::I32 } else { Integer::I64 };
        Self { values: BinaryEncoder::new("npy", integer, options), options: options.clone() }
    }
}

/// The header for an array of this `shape`, whose values are encoded under `options`.
pub fn array_header(options: &WriteOptions, shape: &[u64]) -> Vec<u8> {
    header(if options.is_narrow { "<i4" } else { "<i8" }, shape)
}

impl Encoder for NpyEncoder {
    fn encode(&self, rows: &Rows<'_>, out: &mut Encoded) -> Result<()> {
        self.values.encode(rows, out)
    }

    fn fields(&self) -> &[Field] {
        &self.options.fields
    }

    fn header(&self, rows: u64) -> Encoded {
        let mut out = Encoded::default();
        out.extend(&array_header(&self.options, &[rows, self.options.fields.len() as u64]));
        out
    }

    fn counts_rows(&self) -> bool {
        true
    }
}
