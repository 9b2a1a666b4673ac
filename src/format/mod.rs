//! Bytes to queries, and answers to bytes. Nothing here knows an engine.
//!
//! Reading has a serial half, [`QueryReader`], which only cuts the input into pieces, and a
//! parallel half, [`Decoder`], which turns a piece into a [`Batch`]. [`Encoder`] is the way back.

mod answers;
mod batch;
mod binary;
mod binary_answers;
mod digits;
mod element;
mod encoder;
mod field;
mod kept;
mod kind;
mod layout;
pub mod npy;
mod reader;
mod records;
mod sniff;
pub mod text;
mod utf16;

pub use answers::{AnswerReader, Claim, Truth};
pub use batch::{BadRow, Batch, Notes, printable};
pub use digits::Encoded;
pub use encoder::{Encoder, Rows};
pub use field::Field;
pub use kept::Keep;
pub use kind::Format;
pub use reader::{Decoder, Piece, QueryReader, ReadOptions};
