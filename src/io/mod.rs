//! Bytes from and to the outside: mapped and streamed input, compression, all-or-nothing output.

mod blocking;
mod compression;
mod compressor;
mod decompress;
mod endpoint;
mod folder;
mod input;
mod interrupt;
mod judge_files;
mod output;
mod partition;
mod parts;
#[cfg(any(feature = "columnar", feature = "xlsx"))]
mod random_access;
mod staged;
mod sys;
mod temporary;

pub use blocking::BlockingWriter;
pub use compression::Compression;
pub use endpoint::{Endpoint, read_text, refuse_overlap};
pub use input::{Block, Input, InputHandle};
pub use interrupt::{SIGNALLED, SignalGuard, stop_if_signalled, wait_for_guarded_work};
pub use judge_files::answer_file;
pub use output::Output;
pub use partition::{FolderColumn, FolderKind};
pub use parts::Parts;
#[cfg(any(feature = "columnar", feature = "xlsx"))]
pub use random_access::RandomAccess;
pub use sys::close;
pub use temporary::{TemporaryPath, remove_temporary_files};

pub use crate::error::IoContext;
