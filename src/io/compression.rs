//! gzip and zstd, in and out.

use std::fs::File;
use std::io::{self, Read, Write};

/// Low levels keep compression near the speed of the rest; higher ones gain a few percent.
const GZIP_LEVEL: u32 = 2;
const ZSTD_LEVEL: i32 = 3;

/// The compressor gets blocks of this size, so its output cannot depend on how ours was cut.
const BLOCK: usize = 128 << 10;

/// A compression format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.zst`
    Zstd,
}

impl Compression {
    /// The bytes that each opens with; the last is the skippable frame that parallel zstd writes.
    pub const MAGICS: [(&[u8], Self); 3] = [
        (b"\x1f\x8b", Self::Gzip),
        (b"\x28\xb5\x2f\xfd", Self::Zstd),
        (b"\x50\x2a\x4d\x18", Self::Zstd),
    ];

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
            Self::Gzip => Box::new(Explained("gzip", flate2::read::MultiGzDecoder::new(input))),
            Self::Zstd => Box::new(Explained("zstd", zstd::Decoder::new(input)?)),
        })
    }
}

/// Adds the remedy to a decoder's errors.
struct Explained<R>(&'static str, R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(format!(
                "the {} data is damaged or truncated ({error}); get a fresh copy",
                self.0
            )),
        })
    }
}

/// Compresses into a file.
pub(super) struct Compressor {
    encoder: Encoder,
    block: Vec<u8>,
}

enum Encoder {
    Gzip(flate2::write::GzEncoder<File>),
    Zstd(zstd::Encoder<'static, File>),
}

impl Compressor {
    pub fn new(compression: Compression, file: File) -> io::Result<Self> {
        let encoder = match compression {
            Compression::Gzip => Encoder::Gzip(flate2::write::GzEncoder::new(
                file,
                flate2::Compression::new(GZIP_LEVEL),
            )),
            Compression::Zstd => {
                let mut encoder = zstd::Encoder::new(file, ZSTD_LEVEL)?;
                encoder.include_checksum(true)?;
                Encoder::Zstd(encoder)
            }
        };
        Ok(Self { encoder, block: Vec::with_capacity(BLOCK) })
    }

    pub fn write_all(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while let Some(filling) = bytes.split_off(..BLOCK - self.block.len()) {
            self.block.extend_from_slice(filling);
            self.compress_block()?;
        }
        self.block.extend_from_slice(bytes);
        Ok(())
    }

    fn compress_block(&mut self) -> io::Result<()> {
        match &mut self.encoder {
            Encoder::Gzip(encoder) => encoder.write_all(&self.block)?,
            Encoder::Zstd(encoder) => encoder.write_all(&self.block)?,
        }
        self.block.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.compress_block()?;
        match self.encoder {
            Encoder::Gzip(encoder) => encoder.finish().map(drop),
            Encoder::Zstd(encoder) => encoder.finish().map(drop),
        }
    }
}
