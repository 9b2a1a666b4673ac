//! Output that appears whole or not at all.
//!
//! A regular file is written as a temporary one until it is complete. Standard output, devices
//! and FIFOs cannot be replaced, so they are written directly.

use std::fs::{self, File};
use std::io::{self, Seek, Write};

use super::blocking::BlockingWriter;
use super::compressor::Compressor;
use super::endpoint::{Endpoint, follow_links};
use super::interrupt::SignalGuard;
use super::staged::Staging;
use super::sys;
use crate::error::{IoContext, Result};

/// A destination being written. Dropping it without [`Output::commit`] leaves the path as it was.
pub struct Output {
    name: String,
    file: File,
    compressor: Option<Compressor>,
    /// Set if `file` is a temporary one.
    staging: Option<Staging>,
}

impl Output {
    /// Opens the destination, so that an unwritable one is found before the work starts.
    pub fn create(endpoint: &Endpoint) -> Result<Self> {
        Self::with_threads(endpoint, 1)
    }

    /// As [`Self::create`], with so many `threads` for any compression that the name asks for.
    pub fn with_threads(endpoint: &Endpoint, threads: usize) -> Result<Self> {
        let name = endpoint.name("stdout");
        let (file, staging) = open(endpoint).cannot("write", &name)?;
        let compressor = endpoint.compression().map(|format| Compressor::new(format, threads));
        Ok(Self { name, file, compressor, staging })
    }

    /// The name for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Writes at once, with no buffer in between, unless the output is compressed.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let mut file = BlockingWriter(&self.file);
        let written = match &mut self.compressor {
            Some(compressor) => compressor.write(bytes, &mut file),
            None => file.write_all(bytes),
        };
        written.cannot("write", &self.name)
    }

    /// Whether [`Self::rewrite_start`] is possible.
    pub fn is_seekable(&self) -> bool {
        self.staging.is_some() && self.compressor.is_none()
    }

    /// Overwrites the first bytes, as the last thing before the commit.
    pub fn rewrite_start(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.rewind().cannot("write", &self.name)?;
        self.write(bytes)
    }

    /// How many more bytes fit, unless that is unknown or the output is compressed.
    pub fn free_space(&self) -> Option<u64> {
        self.staging.as_ref().filter(|_| self.compressor.is_none())?.free_space()
    }

    /// Puts the finished file in its place.
    pub fn commit(self) -> Result<()> {
        Self::commit_all([self])
    }

    /// Puts files that belong together in their places, but none before all are complete.
    pub fn commit_all(outputs: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut outputs: Vec<Self> = outputs.into_iter().collect();
        for output in &mut outputs {
            output.finish_writing().cannot("write", &output.name)?;
        }
        let _signals_wait = SignalGuard::acquire();
        for Self { name, file, staging, .. } in outputs {
            if let Some(staging) = staging {
                staging.commit(file).cannot("write", name)?;
            }
        }
        Ok(())
    }

    fn finish_writing(&mut self) -> io::Result<()> {
        if let Some(compressor) = self.compressor.take() {
            compressor.finish(&mut BlockingWriter(&self.file))?;
        }
        // A nameless file must stay open, and closing a second descriptor reports the same errors.
        sys::close(self.file.try_clone()?)?;
        self.staging.as_ref().map_or(Ok(()), |staging| staging.prepare(&self.file))
    }
}

fn open(endpoint: &Endpoint) -> io::Result<(File, Option<Staging>)> {
    let Some(path) = endpoint.path() else { return Ok((sys::duplicate(io::stdout())?, None)) };
    if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let is_special = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file());
    match follow_links(path)? {
        Some(destination) if !is_special => {
            let (file, staging) = Staging::create(&destination)?;
            Ok((file, Some(staging)))
        }
        _ => Ok((File::options().append(true).open(path)?, None)),
    }
}
