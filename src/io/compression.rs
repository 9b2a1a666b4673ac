//! The compression formats: how each is recognised, read and written.

use std::io::{self, Read, Write};

use flate2::write::GzEncoder;
use zstd::zstd_safe::CParameter;

use super::decompress;

/// Low levels keep compression near the speed of the rest; higher ones gain a few percent.
const GZIP_LEVEL: u32 = 2;
const ZSTD_LEVEL: i32 = 3;

/// A compression format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.zst`
    Zstd,
}

impl Compression {
    /// The magic number that starts with `first_byte`, and its format.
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
        Ok(match self {
            Self::Gzip => Box::new(decompress::gzip(input)),
            Self::Zstd => Box::new(decompress::zstd(input)?),
        })
    }

    /// Compresses `bytes` into one gzip member or zstd frame.
    pub(super) fn compress(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::Gzip => {
                let mut member = GzEncoder::new(vec![], flate2::Compression::new(GZIP_LEVEL));
                member.write_all(bytes)?;
                member.finish()
            }
            Self::Zstd => {
                let mut frame = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
                frame.set_parameter(CParameter::ChecksumFlag(true))?;
                // Some readers would take the size of the first frame for that of the file.
                frame.set_parameter(CParameter::ContentSizeFlag(false))?;
                frame.compress(bytes)
            }
        }
    }
}
