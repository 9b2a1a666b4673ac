//! Writes the formats that are a header and then rows. The header may have to state a row count
//! that is not yet known.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::Arc;

use super::encoded::Encoded;
use super::writer::{Encoder, Writer};
use crate::error::{IoContext, Result};
use crate::io::Output;
use crate::rows::WriteOptions;

/// What messages call the file in which rows wait.
pub const SPOOL: &str = "a temporary file (set TMPDIR to move it)";

struct FlatWriter<'a> {
    output: &'a mut Output,
    encoder: Arc<dyn Encoder>,
    header: Header,
}

/// What is left to do about the header, once the number of rows is known.
enum Header {
    /// It is in the output, and final.
    Written,
    /// A placeholder of the right size is in the output.
    ToRewrite,
    /// Nothing is in the output yet. The rows wait in this file.
    ToPrepend(File),
}

/// Starts a file of the bytes that `encoder` makes.
pub fn start<'a>(
    output: &'a mut Output,
    encoder: Arc<dyn Encoder>,
    options: &WriteOptions,
) -> Result<Box<dyn Writer + 'a>> {
    encoder.check_columns()?;
    let early_header = encoder.header(options.rows.unwrap_or(0));
    // A header states the number of rows if it changes with that number.
    let largest_header = encoder.header(1 << 62);
    let states_rows = early_header.as_bytes() != largest_header.as_bytes();
    let has_fixed_size = early_header.as_bytes().len() == largest_header.as_bytes().len();
    let header = if options.rows.is_some() || !states_rows {
        Header::Written
    } else if has_fixed_size && output.is_seekable() {
        Header::ToRewrite
    } else {
        Header::ToPrepend(tempfile::tempfile().cannot("create", SPOOL)?)
    };
    if !matches!(header, Header::ToPrepend(_)) {
        output.write(early_header.as_bytes())?;
    }
    Ok(Box::new(FlatWriter { output, encoder, header }))
}

impl Writer for FlatWriter<'_> {
    fn encoder(&self) -> Arc<dyn Encoder> {
        self.encoder.clone()
    }

    fn write(&mut self, encoded: &mut Encoded) -> Result<()> {
        match &mut self.header {
            Header::ToPrepend(spool) => spool.write_all(encoded.as_bytes()).cannot("write", SPOOL),
            _ => self.output.write(encoded.as_bytes()),
        }
    }

    fn finish(&mut self, rows: u64) -> Result<()> {
        match &mut self.header {
            Header::Written => Ok(()),
            Header::ToRewrite => self.output.rewrite_start(self.encoder.header(rows).as_bytes()),
            Header::ToPrepend(spool) => {
                self.output.write(self.encoder.header(rows).as_bytes())?;
                copy_spool(spool, self.output).map(drop)
            }
        }
    }
}

/// Writes the whole of `spool`, and returns its size.
pub fn copy_spool(spool: &mut (impl Read + Seek), output: &mut Output) -> Result<u64> {
    spool.rewind().cannot("read", SPOOL)?;
    let (mut buffer, mut size) = (vec![0; 128 << 10], 0);
    while let count @ 1.. = spool.read(&mut buffer).cannot("read", SPOOL)? {
        output.write(&buffer[..count])?;
        size += count as u64;
    }
    Ok(size)
}
