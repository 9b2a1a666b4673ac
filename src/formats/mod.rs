//! Bytes to queries, and answers to bytes. Nothing here knows an engine.
//!
//! | | In order | On any thread |
//! | --- | --- | --- |
//! | Queries in | a `Reader` cuts the input into [`RawChunk`]s | the `Decoder` of each finds its queries |
//! | Rows out | a [`Writer`] takes the [`Encoded`] chunks | its [`Encoder`] encodes [`Rows`] |
//!
//! A format is a module that implements these traits and defines its [`Format`], and one line in
//! [`Format::ALL`].

// Opening a file of any format.
mod answer_reader;
mod encoding;
mod kept_layout;
mod open_file;
mod partitioned;
mod parts;
mod query_reader;
mod registry;
mod sniff;

// The formats.
#[cfg(feature = "columnar")]
mod arrow;
mod binary;
mod jsonl;
pub mod npy;
#[cfg(feature = "columnar")]
mod parquet;
mod text;
#[cfg(feature = "xlsx")]
mod xlsx;

// What formats are made of.
mod blocks;
mod cells;
#[cfg(feature = "columnar")]
mod columnar;
mod consumer;
mod encoded;
mod flat;
mod format;
#[cfg(any(feature = "columnar", feature = "xlsx"))]
mod guard;
mod reader;
mod writer;

pub use answer_reader::{AnswerReader, check_gradable};
pub use consumer::RowConsumer;
pub use encoded::{Encoded, EncodedSize};
pub use format::Format;
#[cfg(any(feature = "columnar", feature = "xlsx"))]
pub use guard::panic_is_caught;
pub use parts::LaterSchemas;
pub use query_reader::QueryReader;
pub use reader::{ChunkSize, Next, RawChunk};
pub use registry::lacks_feature;
pub use writer::{Encoder, Rows, Writer};
