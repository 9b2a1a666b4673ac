//! A mapped file that detects being overwritten in place, which would change the mapped bytes too.

use std::fs::{File, Metadata};
use std::io;
use std::ops::Deref;
use std::path::Path;

use crate::error::{Error, IoContext, Result};
use crate::mapping::Mapping;

#[derive(Debug)]
pub struct WatchedFile {
    name: String,
    file: File,
    opened: Metadata,
    mapping: Mapping,
}

impl WatchedFile {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let open = || {
            // Opening a FIFO would wait for its writer.
            if !path.metadata()?.is_file() {
                return Err(io::Error::other("tables must be in a regular file"));
            }
            let file = File::open(path)?;
            let (opened, mapping) = (file.metadata()?, Mapping::new(&file)?);
            Ok(Self { name: name.clone(), file, opened, mapping })
        };
        open().cannot("read", &name)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// A nonzero number that changes whenever the file may have been written to. Fails if its size
    /// or time of modification shows that it has been.
    ///
    /// A writer can restore the time of modification. The stamp still changes, but it also does on
    /// a harmless rename, so the caller must then check the checksums again.
    pub fn stamp(&self) -> Result<u64> {
        let now = self.file.metadata().cannot("read", &self.name)?;
        if now.len() != self.opened.len() || now.modified().ok() != self.opened.modified().ok() {
            return Err(self.changed());
        }
        Ok(stamp_of(&now))
    }

    pub fn is_as_opened(&self, stamp: u64) -> bool {
        stamp == stamp_of(&self.opened)
    }

    pub fn changed(&self) -> Error {
        let problem = "the file changed while it was in use; run again, and replace a table file \
                       only by renaming another over it";
        Error::data(&self.name, problem)
    }
}

impl Deref for WatchedFile {
    type Target = Mapping;

    fn deref(&self) -> &Mapping {
        &self.mapping
    }
}

/// The time of the last change to the file's content, names or attributes.
#[cfg(unix)]
fn stamp_of(metadata: &Metadata) -> u64 {
    use std::os::unix::fs::MetadataExt;
    (metadata.ctime() as u64) << 32 | (metadata.ctime_nsec() as u64 + 1)
}

/// Other systems do not let a mapped file be overwritten.
#[cfg(not(unix))]
fn stamp_of(_: &Metadata) -> u64 {
    1
}
