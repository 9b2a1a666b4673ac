//! An output with its header, which may have to state a row count that is not yet known.

use std::fs::File;
use std::io::{Read, Seek, Write};

use super::Sink;
use crate::error::{IoContext, Result};
use crate::format::Encoder;
use crate::io::Output;

const SPOOL: &str = "a temporary file (set TMPDIR to move it)";

/// Rows on their way into an [`Output`].
pub struct Document<'a> {
    output: Output,
    encoder: &'a Encoder,
    header: Header,
}

enum Header {
    Written,
    /// A stand-in of the right size has been written.
    ToRewrite,
    /// The rows wait in this file.
    ToPrepend(File),
}

impl<'a> Document<'a> {
    /// Starts a document of `rows` rows, if that is known.
    pub fn start(mut output: Output, encoder: &'a Encoder, rows: Option<u64>) -> Result<Self> {
        let stand_in = encoder.header(rows.unwrap_or(0));
        let has_fixed_size = stand_in.as_bytes().len() == encoder.header(1 << 62).as_bytes().len();
        let header = if rows.is_some() || !encoder.counts_rows() {
            Header::Written
        } else if has_fixed_size && output.is_seekable() {
            Header::ToRewrite
        } else {
            Header::ToPrepend(tempfile::tempfile().cannot("create", SPOOL)?)
        };
        if !matches!(header, Header::ToPrepend(_)) {
            output.write(stand_in.as_bytes())?;
        }
        Ok(Self { output, encoder, header })
    }

    /// Completes the header with the number of rows written. The output is yet to be committed.
    pub fn finish(mut self, rows: u64) -> Result<Output> {
        match self.header {
            Header::Written => {}
            Header::ToRewrite => self.output.rewrite_start(self.encoder.header(rows).as_bytes())?,
            Header::ToPrepend(mut spool) => {
                self.output.write(self.encoder.header(rows).as_bytes())?;
                spool.rewind().cannot("read", SPOOL)?;
                let mut buffer = vec![0; 128 << 10];
                while let count @ 1.. = spool.read(&mut buffer).cannot("read", SPOOL)? {
                    self.output.write(&buffer[..count])?;
                }
            }
        }
        Ok(self.output)
    }
}

impl Sink for Document<'_> {
    fn write(&mut self, rows: &[u8]) -> Result<()> {
        match &mut self.header {
            Header::ToPrepend(spool) => spool.write_all(rows).cannot("write", SPOOL),
            _ => self.output.write(rows),
        }
    }
}
