//! Arrow IPC: files, which are also called Feather, and streams. The three formats differ only in
//! what they write, since the reader goes by the content.

mod dictionaries;
mod message;
mod reader;
mod writer;

use message::{CONTINUATION, FILE_MAGIC};
use reader::ArrowReader;
use writer::Variant;

use super::columnar;
use super::format::{Format, Signature, Writing};
use crate::error::Setting;

impl Format {
    /// An Arrow IPC file.
    pub const ARROW: Self = Self {
        name: "arrow",
        extensions: &["arrow"],
        signature: Signature::Magic(FILE_MAGIC),
        has_named_columns: true,
        settings: &[Setting::Columns, Setting::Keep, Setting::Decimal],
        open_reader: columnar::open::<ArrowReader>,
        writing: Writing::Typed(|output, options| writer::start(output, options, Variant::File)),
    };

    /// An Arrow IPC file whose columns are compressed.
    pub const FEATHER: Self = Self {
        name: "feather",
        extensions: &["feather"],
        writing: Writing::Typed(|output, options| writer::start(output, options, Variant::Feather)),
        ..Self::ARROW
    };

    /// An Arrow IPC stream.
    pub const ARROW_STREAM: Self = Self {
        name: "arrows",
        extensions: &["arrows"],
        signature: Signature::Magic(&CONTINUATION),
        writing: Writing::Typed(|output, options| writer::start(output, options, Variant::Stream)),
        ..Self::ARROW
    };
}
