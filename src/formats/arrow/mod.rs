//! Arrow IPC: files, which are also called Feather, and streams. Each name reads all of them.

mod container;
mod dictionaries;
mod messages;
mod source;

use container::{ArrowContainer, Layout};
use source::ArrowSource;

use super::columnar;
use super::spec::{Signature, Spec};

/// Opens a file, with its padding. The first six bytes also close it.
const FILE_MAGIC: &[u8] = b"ARROW1\0\0";

/// Opens each message, and so a stream.
const CONTINUATION: &[u8] = b"\xff\xff\xff\xff";

pub(super) const ARROW: Spec = Spec {
    name: "arrow",
    extensions: &["arrow"],
    signature: Signature::Magic(FILE_MAGIC),
    has_named_columns: true,
    open_queries: columnar::open_queries::<ArrowSource>,
    open_answers: columnar::open_answers::<ArrowSource>,
    encoder: Some(columnar::encoder),
    start_writer: |output, _, options| {
        columnar::start_writer(output, options, |schema| ArrowContainer::new(schema, Layout::File))
    },
};

pub(super) const FEATHER: Spec = Spec {
    name: "feather",
    extensions: &["feather"],
    start_writer: |output, _, options| {
        let container = |schema| ArrowContainer::new(schema, Layout::CompressedFile);
        columnar::start_writer(output, options, container)
    },
    ..ARROW
};

pub(super) const STREAM: Spec = Spec {
    name: "arrows",
    extensions: &["arrows"],
    signature: Signature::Magic(CONTINUATION),
    start_writer: |output, _, options| {
        let container = |schema| ArrowContainer::new(schema, Layout::Stream);
        columnar::start_writer(output, options, container)
    },
    ..ARROW
};
