//! Recognises gzip and zstd, and reads them.

use std::io::{self, BufReader, Read};

use super::gzip::GzipDecoder;
use super::zstandard::{MAX_WINDOW, ZstdDecoder};

const READ_BYTES: usize = 128 << 10;

/// A compression format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.zst`
    Zstd,
}

impl Compression {
    /// The bytes that a file opens with, if its first is `first_byte`, and what they stand for.
    pub fn magic(first_byte: u8) -> Option<(Vec<u8>, Self)> {
        match first_byte {
            0x1f => Some((vec![0x1f, 0x8b], Self::Gzip)),
            0x28 => Some((vec![0x28, 0xb5, 0x2f, 0xfd], Self::Zstd)),
            // A skippable frame (RFC 8878), as parallel and seekable zstd write them.
            0x50..=0x5f => Some((vec![first_byte, 0x2a, 0x4d, 0x18], Self::Zstd)),
            _ => None,
        }
    }

    pub(super) fn from_extension(extension: &str) -> Option<Self> {
        match extension {
            "gz" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Decompresses all the members or frames of `input`.
    pub fn decoder(self, input: Box<dyn Read + Send>) -> io::Result<Box<dyn Read + Send>> {
        let input = BufReader::with_capacity(READ_BYTES, input);
        Ok(match self {
            Self::Gzip => Box::new(Explained { format: "gzip", decoder: GzipDecoder::new(input) }),
            Self::Zstd => {
                let decoder = ZstdDecoder::new(input, MAX_WINDOW)?;
                Box::new(Explained { format: "zstd", decoder })
            }
        })
    }
}

/// Adds the remedy to a decoder's errors.
struct Explained<R> {
    format: &'static str,
    decoder: R,
}

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| {
            if error.raw_os_error().is_some() || error.kind() == io::ErrorKind::Unsupported {
                return error;
            }
            let format = self.format;
            io::Error::other(format!(
                "the {format} data is damaged or truncated ({error}); get a fresh copy"
            ))
        })
    }
}
