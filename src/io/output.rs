//! Output that appears whole or not at all.
//!
//! A regular file is written under a temporary name beside it and renamed at the end. Standard
//! output, devices and FIFOs cannot be replaced, so they are written directly.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::compression::Compressor;
use super::place::follow_links;
use super::{Place, Temporary, sys};
use crate::error::{IoContext, Result};

/// A destination being written. Dropping it without [`Output::commit`] leaves the path as it was.
pub struct Output {
    name: String,
    file: File,
    compressor: Option<Compressor>,
    replacement: Option<Replacement>,
}

struct Replacement {
    temporary: Temporary,
    target: PathBuf,
}

impl Output {
    /// Opens the destination, so that an unwritable one is found before the work starts.
    pub fn create(place: &Place) -> Result<Self> {
        let name = place.name("stdout");
        let open = || {
            let (file, replacement) = match place.path() {
                Some(path) => open_path(path)?,
                None => (sys::duplicate(io::stdout())?, None),
            };
            let compress = |compression| Compressor::new(compression, file.try_clone()?);
            let compressor = place.compression().map(compress).transpose()?;
            Ok(Self { name: name.clone(), file, compressor, replacement })
        };
        open().cannot("write", &name)
    }

    /// The name for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Writes at once, with no buffer in between, unless the output is compressed.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.compressor {
            Some(compressor) => compressor.write_all(bytes),
            None => self.file.write_all(bytes),
        }
        .cannot("write", &self.name)
    }

    /// Whether [`Self::rewrite_start`] is possible.
    pub fn is_seekable(&self) -> bool {
        self.replacement.is_some() && self.compressor.is_none()
    }

    /// Overwrites the first bytes, as the last thing before the commit.
    pub fn rewrite_start(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.rewind().cannot("write", &self.name)?;
        self.write(bytes)
    }

    /// How many more bytes fit, unless that is unknown or the output is compressed.
    pub fn free_space(&self) -> Option<u64> {
        let replacement = self.replacement.as_ref().filter(|_| self.compressor.is_none())?;
        fs4::available_space(replacement.temporary.path()).ok()
    }

    /// Does everything that a full disk can still stop.
    fn flush(&mut self) -> Result<()> {
        self.compressor.take().map_or(Ok(()), Compressor::finish).cannot("write", &self.name)?;
        // Only an older file is worth waiting for the disk: a power cut must not take both.
        if self.replacement.as_ref().is_some_and(|replacement| replacement.target.exists()) {
            self.file.sync_data().cannot("write", &self.name)?;
        }
        Ok(())
    }

    /// Puts the finished file in its place.
    pub fn commit(self) -> Result<()> {
        Self::commit_all([self])
    }

    /// Puts files that belong together in their places, but none before all are complete.
    pub fn commit_all(outputs: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut outputs: Vec<Self> = outputs.into_iter().collect();
        outputs.iter_mut().try_for_each(Self::flush)?;
        for Self { name, replacement, .. } in outputs {
            let Some(replacement) = replacement else { continue };
            replacement.temporary.rename(&replacement.target).cannot("write", name)?;
        }
        Ok(())
    }
}

fn open_path(path: &Path) -> io::Result<(File, Option<Replacement>)> {
    if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let existing = fs::metadata(path).ok();
    let open_existing = || File::options().append(true).open(path);
    let is_regular = existing.as_ref().is_none_or(fs::Metadata::is_file);
    let Some(target) = follow_links(path)?.filter(|_| is_regular) else {
        return Ok((open_existing()?, None));
    };
    if existing.is_some() {
        // Renaming would succeed even over a write-protected file.
        open_existing()?;
    }
    let (file, temporary) = Temporary::create_in(target.parent().unwrap_or(Path::new(".")))?;
    if let Some(metadata) = existing {
        // Some file systems have no permissions to keep.
        let _ = file.set_permissions(metadata.permissions());
    }
    Ok((file, Some(Replacement { temporary, target })))
}
