//! Writes rows as an array of shape (rows, fields), or whole tables as (sources, targets, fields).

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

impl Encoder for NpyEncoder {
    fn encode(&self, rows: &Rows<'_>, out: &mut Encoded) -> Result<()> {
        self.values.encode(rows, out)
    }

    fn fields(&self) -> &[Field] {
        &self.options.fields
    }

    fn header(&self, rows: u64) -> Encoded {
        let fields = self.options.fields.len() as u64;
        let shape = match self.options.rows_per_table {
            Some(targets) => vec![rows / targets, targets, fields],
            None => vec![rows, fields],
        };
        let mut out = Encoded::default();
        out.extend(&header(if self.options.is_narrow { "<i4" } else { "<i8" }, &shape));
        out
    }
}
