//! Output that appears whole or not at all.
//!
//! A regular file is staged under a temporary name until it is complete. Standard output, devices
//! and FIFOs cannot be replaced, so they are written directly.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;

use super::compressor::Compressor;
use super::endpoint::follow_links;
use super::interrupt::SignalGuard;
use super::staged::StagedFile;
use super::{BlockingWriter, Endpoint, sys};
use crate::error::{IoContext, Result};

/// A destination being written. Dropping it without [`Output::commit`] leaves the path as it was.
pub struct Output {
    name: String,
    file: File,
    compressor: Option<Compressor>,
    staged: Option<StagedFile>,
}

impl Output {
    /// Opens the destination, so that an unwritable one is found before the work starts.
    pub fn create(endpoint: &Endpoint) -> Result<Self> {
        Self::with_threads(endpoint, 1)
    }

    /// As [`Self::create`], with so many `threads` for any compression that the name asks for.
    pub fn with_threads(endpoint: &Endpoint, threads: usize) -> Result<Self> {
        let name = endpoint.name("stdout");
        let open = || {
            let (file, staged) = match endpoint.path() {
                Some(path) => open_path(path)?,
                None => (sys::duplicate(io::stdout())?, None),
            };
            let compressor = endpoint.compression().map(|format| Compressor::new(format, threads));
            Ok(Self { name: name.clone(), file, compressor, staged })
        };
        open().cannot("write", &name)
    }

    /// The name for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Writes at once, with no buffer in between, unless the output is compressed.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let mut file = BlockingWriter(&self.file);
        match &mut self.compressor {
            Some(compressor) => compressor.write(bytes, &mut file),
            None => file.write_all(bytes),
        }
        .cannot("write", &self.name)
    }

    /// Whether [`Self::rewrite_start`] is possible.
    pub fn is_seekable(&self) -> bool {
        self.staged.is_some() && self.compressor.is_none()
    }

    /// Overwrites the first bytes, as the last thing before the commit.
    pub fn rewrite_start(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.rewind().cannot("write", &self.name)?;
        self.write(bytes)
    }

    /// How many more bytes fit, unless that is unknown or the output is compressed.
    pub fn free_space(&self) -> Option<u64> {
        self.staged.as_ref().filter(|_| self.compressor.is_none())?.free_space()
    }

    /// Does everything that a full disk can still stop.
    fn flush(&mut self) -> Result<()> {
        if let Some(compressor) = self.compressor.take() {
            compressor.finish(&mut BlockingWriter(&self.file)).cannot("write", &self.name)?;
        }
        self.staged.as_ref().map_or(Ok(()), StagedFile::prepare).cannot("write", &self.name)
    }

    /// Puts the finished file in its place.
    pub fn commit(self) -> Result<()> {
        Self::commit_all([self])
    }

    /// Puts files that belong together in their places, but none before all are complete.
    pub fn commit_all(outputs: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut outputs: Vec<Self> = outputs.into_iter().collect();
        outputs.iter_mut().try_for_each(Self::flush)?;
        let _signals_wait = SignalGuard::acquire();
        for Self { name, staged, .. } in outputs {
            staged.map_or(Ok(()), StagedFile::commit).cannot("write", name)?;
        }
        Ok(())
    }
}

fn open_path(path: &Path) -> io::Result<(File, Option<StagedFile>)> {
    if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let is_special = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file());
    match follow_links(path)? {
        Some(target) if !is_special => {
            let staged = StagedFile::create(target)?;
            Ok((staged.file().try_clone()?, Some(staged)))
        }
        _ => Ok((File::options().append(true).open(path)?, None)),
    }
}
