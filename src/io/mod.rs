//! Bytes from and to the outside: mapped and streamed input, compression, all-or-nothing output.

#[cfg(feature = "cli")]
mod blocking;
#[cfg(feature = "cli")]
mod compression;
#[cfg(feature = "cli")]
mod endpoint;
#[cfg(feature = "cli")]
mod gzip;
#[cfg(feature = "cli")]
mod input;
#[cfg(feature = "cli")]
mod interrupt;
mod mapping;
#[cfg(feature = "cli")]
mod output;
#[cfg(feature = "cli")]
mod staged;
#[cfg(feature = "cli")]
mod sys;
#[cfg(feature = "cli")]
mod temporary;
#[cfg(feature = "cli")]
mod zstandard;

pub use mapping::Mapping;
#[cfg(feature = "cli")]
pub use {
    blocking::BlockingWriter,
    compression::Compression,
    endpoint::{Endpoint, refuse_overlap},
    input::{Block, Input, InputHandle},
    interrupt::{defer_during_commit, remove_unfinished_outputs},
    output::Output,
    temporary::Temporary,
};
