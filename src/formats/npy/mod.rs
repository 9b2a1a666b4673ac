//! NumPy's `.npy` format: a header, and then a binary table.

mod dtype;
mod encoder;
mod header;
mod literal;
mod reader;

use std::sync::Arc;

use encoder::NpyEncoder;
pub use encoder::array_header;
pub use header::header;

use super::flat;
use super::spec::{Signature, Spec};

pub(super) const NPY: Spec = Spec {
    name: "npy",
    extensions: &["npy"],
    signature: Signature::Magic(header::MAGIC),
    has_named_columns: false,
    open_queries: reader::open_queries,
    open_answers: reader::open_answers,
    encoder: Some(|options| Arc::new(NpyEncoder::new(options))),
    start_writer: flat::start,
};
