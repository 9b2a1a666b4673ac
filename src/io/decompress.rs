//! Reads gzip and zstd, with errors that say what to do.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use flate2::bufread::GzDecoder;
use zstd::stream::raw::{DParameter, InBuffer, Operation, OutBuffer, WriteBuf};
use zstd::stream::zio;
use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode;
use zstd::zstd_safe::{self, DCtx};

use crate::units::Bytes;

const READ_BYTES: usize = 128 << 10;

/// The largest zstd window of any level without `--long`, and that of a plain `--long`.
const MAX_WINDOW: usize = 128 << 20;

/// The largest window that the zstd library can address, as a power of two.
const MAX_DECLARED_WINDOW_LOG: u32 = if usize::BITS == 64 { 31 } else { 30 };

/// An upper bound on what a zstd decoder holds besides its window.
const DECODER_OVERHEAD: usize = 1 << 20;

/// Decompresses all the members of a gzip file.
pub fn gzip(input: impl Read + Send) -> impl Read + Send {
    let first = GzDecoder::new(BufReader::with_capacity(READ_BYTES, input));
    WithAdvice { format: "gzip", decoder: GzipMembers { current: Some(first) } }
}

/// Decompresses all the frames of a zstd file.
pub fn zstd(input: impl Read + Send) -> io::Result<impl Read + Send> {
    let input = BufReader::with_capacity(READ_BYTES, input);
    let decoder = zio::Reader::new(input, WindowLimit::new(MAX_WINDOW)?);
    Ok(WithAdvice { format: "zstd", decoder })
}

/// Reports a decoder's errors as damage, except those of the system and of a limit.
struct WithAdvice<R> {
    format: &'static str,
    decoder: R,
}

impl<R: Read> Read for WithAdvice<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| {
            if error.raw_os_error().is_some() || error.kind() == ErrorKind::Unsupported {
                return error;
            }
            let format = self.format;
            io::Error::other(format!(
                "the {format} data is damaged or truncated ({error}); get a fresh copy"
            ))
        })
    }
}

/// Like `MultiGzDecoder`, but allows zeros after a member, as tapes and `dd conv=sync` leave them.
struct GzipMembers<R> {
    /// `None` after the last member.
    current: Option<GzDecoder<R>>,
}

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.current {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            let finished = self.current.take().filter(|_| has_more);
            self.current = finished.map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Returns whether anything follows the zeros.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = input.fill_buf()?;
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(!bytes.is_empty());
        }
        input.consume(zeros);
    }
}

/// Decodes zstd with a limit on the window in use, where `zstd::Decoder` limits the declared one.
///
/// `zstd --long=31` declares 2 GiB even for a few rows from a pipe, but a window takes memory only
/// as it fills.
struct WindowLimit {
    context: DCtx<'static>,
    max_window: usize,
    /// The bytes decoded from the current frame.
    frame_bytes: usize,
}

impl WindowLimit {
    fn new(max_window: usize) -> io::Result<Self> {
        let mut limit = Self { context: DCtx::create(), max_window, frame_bytes: 0 };
        let any_window = DParameter::WindowLogMax(MAX_DECLARED_WINDOW_LOG);
        limit.context.set_parameter(any_window).map_err(|code| limit.error(code))?;
        Ok(limit)
    }

    /// Intact data that cannot be decoded here gives [`ErrorKind::Unsupported`].
    fn error(&self, code: zstd_safe::ErrorCode) -> io::Error {
        let is = |kind| zstd_safe::is_error_kind(code, kind);
        let problem = if is(ZSTD_ErrorCode::ZSTD_error_frameParameter_windowTooLarge) {
            return self.window_too_large();
        } else if is(ZSTD_ErrorCode::ZSTD_error_memory_allocation) {
            "there is no memory for the zstd window; compress the file without `--long`"
        } else if is(ZSTD_ErrorCode::ZSTD_error_dictionary_wrong) {
            "the zstd data needs a dictionary; pipe it in from `zstd -dc -D DICTIONARY`"
        } else {
            return io::Error::other(zstd_safe::get_error_name(code));
        };
        io::Error::new(ErrorKind::Unsupported, problem)
    }

    fn window_too_large(&self) -> io::Error {
        let problem = format!(
            "the zstd window is over the limit of {}; pipe the file in from `zstd -dc --long=31`",
            Bytes(self.max_window as u64)
        );
        io::Error::new(ErrorKind::Unsupported, problem)
    }
}

impl Operation for WindowLimit {
    fn run<C: WriteBuf + ?Sized>(
        &mut self,
        input: &mut InBuffer<'_>,
        output: &mut OutBuffer<'_, C>,
    ) -> io::Result<usize> {
        let hint =
            self.context.decompress_stream(output, input).map_err(|code| self.error(code))?;
        self.frame_bytes = self.frame_bytes.saturating_add(output.pos());
        if self.frame_bytes.min(self.context.sizeof()) > self.max_window + DECODER_OVERHEAD {
            return Err(self.window_too_large());
        }
        Ok(hint)
    }

    fn reinit(&mut self) -> io::Result<()> {
        self.frame_bytes = 0;
        Ok(())
    }

    fn finish<C: WriteBuf + ?Sized>(
        &mut self,
        _: &mut OutBuffer<'_, C>,
        frame_has_ended: bool,
    ) -> io::Result<usize> {
        if frame_has_ended { Ok(0) } else { Err(io::Error::other("incomplete frame")) }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    const LIMIT: usize = 1 << 20;

    fn frame(window_log: u32, size: usize) -> Vec<u8> {
        let mut encoder = zstd::Encoder::new(vec![], 1).unwrap();
        encoder.window_log(window_log).unwrap();
        encoder.write_all(&vec![b'7'; size]).unwrap();
        encoder.finish().unwrap()
    }

    fn decoded_size(compressed: &[u8]) -> io::Result<usize> {
        let mut decoder = zio::Reader::new(compressed, WindowLimit::new(LIMIT)?);
        Ok(io::copy(&mut decoder, &mut io::sink())? as usize)
    }

    #[test]
    fn only_a_large_window_that_fills_is_over_the_limit() {
        assert_eq!(decoded_size(&frame(20, 4 * LIMIT)).unwrap(), 4 * LIMIT);
        assert_eq!(decoded_size(&frame(23, LIMIT).repeat(4)).unwrap(), 4 * LIMIT);
        let error = decoded_size(&frame(23, 4 * LIMIT)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
    }

    #[test]
    fn a_frame_that_is_cut_anywhere_is_an_error() {
        let whole = frame(20, 300_000);
        for length in 0..whole.len() {
            assert!(decoded_size(&whole[..length]).is_err(), "{length}");
        }
    }
}
