//! Apache Parquet.

mod container;
mod pages;
mod source;
mod types;

use container::ParquetContainer;
use source::ParquetSource;

use super::columnar;
use super::spec::{Signature, Spec};

pub(super) const PARQUET: Spec = Spec {
    name: "parquet",
    extensions: &["parquet", "pq"],
    // The fifth byte opens a page header or the footer, and sets it apart from a column `PAR1`.
    signature: Signature::Magic(b"PAR1\x15"),
    has_named_columns: true,
    open_queries: columnar::open_queries::<ParquetSource>,
    open_answers: columnar::open_answers::<ParquetSource>,
    encoder: Some(columnar::encoder),
    start_writer: |output, _, options| {
        columnar::start_writer(output, options, ParquetContainer::new)
    },
};
