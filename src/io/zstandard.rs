//! Decodes zstd frames of any declared window, within a bound on the memory really used.
//!
//! `zstd --long=31` declares a window of 2 GiB even for a few rows from a pipe. A window takes
//! memory only as it fills, so a frame is refused only when it has filled more than the limit.

use std::io::{self, BufRead, ErrorKind, Read};

use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode;
use zstd::zstd_safe::{self, DCtx, DParameter, InBuffer, OutBuffer};

use crate::units::Bytes;

/// The largest window of any level without `--long`, and that of a plain `--long`.
pub(super) const MAX_WINDOW: usize = 128 << 20;

/// The largest window that the library can address, as a power of two.
const MAX_WINDOW_LOG: u32 = if usize::BITS == 64 { 31 } else { 30 };

/// More than the decoder holds besides its window.
const DECODER_OVERHEAD: usize = 1 << 20;

/// Reads every frame. Intact data that it cannot decode gives [`ErrorKind::Unsupported`].
pub(super) struct ZstdDecoder<R> {
    input: R,
    context: DCtx<'static>,
    max_window: usize,
    /// The bytes decoded from the current frame, or `None` between two frames.
    frame_bytes: Option<usize>,
    /// Whether the last call filled its buffer, so that the context may have more without input.
    may_have_output: bool,
}

impl<R: BufRead> ZstdDecoder<R> {
    pub fn new(input: R, max_window: usize) -> io::Result<Self> {
        let mut context = DCtx::create();
        let allowed = context.set_parameter(DParameter::WindowLogMax(MAX_WINDOW_LOG));
        allowed.map_err(|code| explain(code, max_window))?;
        Ok(Self { input, context, max_window, frame_bytes: Some(0), may_have_output: false })
    }
}

impl<R: BufRead> Read for ZstdDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut output = OutBuffer::around(buffer);
        while output.pos() == 0 && output.capacity() > 0 {
            let compressed = if self.may_have_output { &[] } else { self.input.fill_buf()? };
            if compressed.is_empty() && !self.may_have_output {
                return match self.frame_bytes {
                    Some(_) => Err(io::Error::new(ErrorKind::UnexpectedEof, "incomplete frame")),
                    None => Ok(0),
                };
            }
            let mut compressed = InBuffer::around(compressed);
            let decoded = self.context.decompress_stream(&mut output, &mut compressed);
            let frame_has_ended = decoded.map_err(|code| explain(code, self.max_window))? == 0;
            let consumed = compressed.pos();
            self.input.consume(consumed);

            let frame_bytes = self.frame_bytes.unwrap_or(0).saturating_add(output.pos());
            if frame_bytes.min(self.context.sizeof()) > self.max_window + DECODER_OVERHEAD {
                return Err(window_too_large(self.max_window));
            }
            self.frame_bytes = (!frame_has_ended).then_some(frame_bytes);
            self.may_have_output = !frame_has_ended && output.pos() == output.capacity();
        }
        Ok(output.pos())
    }
}

fn explain(code: zstd_safe::ErrorCode, max_window: usize) -> io::Error {
    // The library returns its error codes negated.
    let is = |error: ZSTD_ErrorCode| code.wrapping_neg() == error as usize;
    if is(ZSTD_ErrorCode::ZSTD_error_frameParameter_windowTooLarge) {
        window_too_large(max_window)
    } else if is(ZSTD_ErrorCode::ZSTD_error_memory_allocation) {
        unsupported("there is no memory for the zstd window; compress the file without `--long`")
    } else if is(ZSTD_ErrorCode::ZSTD_error_dictionary_wrong) {
        unsupported("the zstd data needs a dictionary; pipe it in from `zstd -dc -D DICTIONARY`")
    } else {
        io::Error::other(zstd_safe::get_error_name(code))
    }
}

fn window_too_large(max_window: usize) -> io::Error {
    unsupported(&format!(
        "the zstd window is over the limit of {}; pipe the file in from `zstd -dc --long=31`",
        Bytes(max_window as u64)
    ))
}

fn unsupported(problem: &str) -> io::Error {
    io::Error::new(ErrorKind::Unsupported, problem)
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
        let size = io::copy(&mut ZstdDecoder::new(compressed, LIMIT)?, &mut io::sink())?;
        Ok(size as usize)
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
