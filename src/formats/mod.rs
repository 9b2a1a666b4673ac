//! Bytes to queries, and answers to bytes. Nothing here knows an engine.
//!
//! | | In order | On any thread |
//! | --- | --- | --- |
//! | Queries in | a [`Reader`] cuts the input into chunks | each [`Chunk`] decodes itself into a [`Batch`](crate::rows::Batch) |
//! | Rows out | a [`Writer`] takes the encoded chunks | its [`Encoder`] encodes [`Rows`] |
//!
//! A format is a folder that implements these traits and describes itself in a `Spec`, and one line
//! in the module `table`.

// Opening a file of any format.
mod chain;
mod open;
mod open_answers;
mod sniff;
mod table;
mod utf16;

// The formats.
#[cfg(feature = "columnar")]
mod arrow;
mod binary;
#[cfg(feature = "columnar")]
mod columnar;
pub mod npy;
#[cfg(feature = "columnar")]
mod parquet;
pub mod text;
mod typed;
#[cfg(feature = "xlsx")]
mod xlsx;

// What formats are made of.
mod blocks;
mod claims;
mod encoded;
mod flat;
#[cfg(any(feature = "columnar", feature = "xlsx"))]
mod guard;
mod reader;
mod spec;
mod writer;

pub use chain::LaterSchemas;
pub use claims::{AnswerReader, Claim, Truth};
pub use encoded::Encoded;
#[cfg(any(feature = "columnar", feature = "xlsx"))]
pub use guard::panic_is_caught;
pub use open::QueryReader;
pub use open_answers::{check_gradable, open_answers, open_printed_answers};
pub use reader::{Chunk, ChunkSize, Next, Reader, Schema};
pub use table::{Format, lacks_feature};
pub use typed::{Row, RowConsumer};
pub use writer::{Encoder, Rows, Writer};
