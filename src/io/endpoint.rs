//! Where bytes come from or go: a path, or a standard stream.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::compression::Compression;
use super::sys;
use crate::error::{Error, IoContext, Result};

/// A path, or the standard stream if there is none or it is `-`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Endpoint(Option<PathBuf>);

impl<T: AsRef<OsStr>> From<T> for Endpoint {
    fn from(path: T) -> Self {
        Self((path.as_ref() != "-").then(|| path.as_ref().into()))
    }
}

impl Endpoint {
    /// `None` for the standard stream.
    pub fn path(&self) -> Option<&Path> {
        self.0.as_deref()
    }

    /// The name for messages: the path, or else `stream`.
    pub fn name(&self, stream: &str) -> String {
        self.path().map_or_else(|| stream.into(), |path| path.display().to_string())
    }

    /// The compression that the name asks for.
    pub fn compression(&self) -> Option<Compression> {
        Compression::from_extension(&lowercase_extension(self.path()?)?)
    }

    /// The extension in lower case. For `a.csv.gz` it is `csv`.
    pub fn extension(&self) -> Option<String> {
        let path = self.path()?;
        match self.compression() {
            Some(_) => lowercase_extension(Path::new(path.file_stem()?)),
            None => lowercase_extension(path),
        }
    }

    /// What identifies the regular file that would be read here.
    pub(super) fn input_identity(&self) -> Option<Identity> {
        self.identity(|| sys::duplicate(io::stdin()))
    }

    /// What identifies the regular file that is or will be here; `None` for a device or a pipe.
    fn identity(&self, stream: impl FnOnce() -> io::Result<File>) -> Option<Identity> {
        let metadata = self.path().map_or_else(|| stream()?.metadata(), fs::metadata);
        if let Ok(metadata) = metadata {
            if !metadata.is_file() {
                return None;
            }
            if let Some(id) = sys::file_id(&metadata) {
                return Some(Identity::Inode(id));
            }
        }
        follow_links(self.path()?).ok().flatten().map(Identity::Path)
    }
}

/// What all the names of one file share.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Inode((u64, u64)),
    Path(PathBuf),
}

fn lowercase_extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_ascii_lowercase())
}

/// The real path of a file that need not exist, or `None` if it names an open descriptor, as
/// `/dev/stdout` does.
pub(super) fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(directory), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let directory = directory.canonicalize()?;
        if directory.starts_with("/proc") || directory == Path::new("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(directory.join(name)) {
            Ok(target) => path = directory.join(target),
            Err(_) => return Ok(Some(directory.join(name))),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// The whole of a small text file. PowerShell saves one with a byte order mark, often in UTF-16.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).cannot("read", path.display())?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}

/// Refuses outputs that would overwrite an input or each other, under whatever names.
pub fn refuse_overlap<'a>(
    inputs: impl IntoIterator<Item = &'a Endpoint>,
    outputs: impl IntoIterator<Item = &'a Endpoint>,
) -> Result<()> {
    let mut taken = HashMap::new();
    for input in inputs {
        if let Some(identity) = input.input_identity() {
            taken.entry(identity).or_insert_with(|| format!("the input {}", input.name("stdin")));
        }
    }
    for output in outputs {
        let Some(identity) = output.identity(|| sys::duplicate(io::stdout())) else { continue };
        let name = output.name("stdout");
        if let Some(other) = taken.insert(identity, format!("the output {name}")) {
            let problem = format!("this is the same file as {other}; write to another path");
            return Err(Error::data(name, problem));
        }
    }
    Ok(())
}
