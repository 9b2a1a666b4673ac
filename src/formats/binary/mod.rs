//! Tables of fixed-width numbers: `bin32` and `bin64`, and what `npy` shares with them.

mod decoder;
mod element;
mod encoder;
mod layout;
mod reader;
mod records;

use std::sync::Arc;

pub use element::{Element, Kind};
pub use encoder::{BinaryEncoder, Integer};
pub use layout::{Columns, Layout, NamedField};
pub use reader::BinaryReader;
pub use records::LONG_RECORD;

use super::format::{Format, Signature, Writing};

impl Format {
    /// Little-endian 32-bit integers.
    pub const BIN32: Self = Self {
        name: "bin32",
        extensions: &["bin", "bin32"],
        signature: Signature::None,
        has_named_columns: false,
        settings: &[],
        open_reader: |input, request, schema| reader::open_raw(4, input, request, schema),
        writing: Writing::Flat(|options| {
            let integer = if options.is_queries { Integer::U32 } else { Integer::I32 };
            Arc::new(BinaryEncoder::new("bin32", integer, options))
        }),
    };

    /// Little-endian 64-bit integers.
    pub const BIN64: Self = Self {
        name: "bin64",
        extensions: &["bin64"],
        open_reader: |input, request, schema| reader::open_raw(8, input, request, schema),
        writing: Writing::Flat(|options| {
            Arc::new(BinaryEncoder::new("bin64", Integer::I64, options))
        }),
        ..Self::BIN32
    };
}
