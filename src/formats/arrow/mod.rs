//! Arrow IPC: files, which are also called Feather, and streams. Each name reads all of them.

mod container;
mod dictionaries;
mod messages;
mod source;

use container::{ArrowContainer, Layout};
use source::ArrowSource;

use super::columnar;
use super::format::{Format, Signature, Writing};

/// Opens a file, with its padding. The first six bytes also close it.
const FILE_MAGIC: &[u8] = b"ARROW1\0\0";

/// Opens each message, and so a stream.
const CONTINUATION: &[u8] = b"\xff\xff\xff\xff";

impl Format {
    /// An Arrow IPC file.
    pub const ARROW: Self = Self {
        name: "arrow",
        extensions: &["arrow"],
        signature: Signature::Magic(FILE_MAGIC),
        has_named_columns: true,
        has_sheets: false,
        open_reader: columnar::open_queries::<ArrowSource>,
        open_answers: columnar::open_answers::<ArrowSource>,
        writing: Writing::Typed(|output, options| {
            columnar::start_writer(output, options, |schema| {
                ArrowContainer::new(schema, Layout::File)
            })
        }),
    };

    /// An Arrow IPC file whose columns are compressed.
    pub const FEATHER: Self = Self {
        name: "feather",
        extensions: &["feather"],
        writing: Writing::Typed(|output, options| {
            let container = |schema| ArrowContainer::new(schema, Layout::CompressedFile);
            columnar::start_writer(output, options, container)
        }),
        ..Self::ARROW
    };

    /// An Arrow IPC stream.
    pub const ARROW_STREAM: Self = Self {
        name: "arrows",
        extensions: &["arrows"],
        signature: Signature::Magic(CONTINUATION),
        writing: Writing::Typed(|output, options| {
            let container = |schema| ArrowContainer::new(schema, Layout::Stream);
            columnar::start_writer(output, options, container)
        }),
        ..Self::ARROW
    };
}
