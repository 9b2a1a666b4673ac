//! Finds out what an input is, and takes off its compression and text encoding.

use super::encoding;
use super::format::{Format, Signature};
use super::registry::{holds_tables, unsupported};
use crate::error::{Error, Result};
use crate::io::{Compression, Endpoint, Input};
use crate::rows::ReadOptions;

/// The first bytes of formats that this build may lack, and what messages call them.
const FOREIGN_MAGICS: [(&[u8], &str); 10] = [
    (b"PAR1\x15", "Parquet"),
    (b"PK\x03\x04", "A zip archive (xlsx, ods or npz)"),
    (b"\xd0\xcf\x11\xe0", "An xls file, or a workbook with a password,"),
    (b"ARROW1\0", "Arrow"),
    (b"\xff\xff\xff\xff", "Arrow"),
    (b"FEA1\0\0\0\0", "Feather version 1"),
    (b"BZh91AY", "bzip2"),
    (b"\xfd7zXZ", "xz"),
    (b"\xff\xfe\0\0", "UTF-32 text"),
    (b"\0\0\xfe\xff", "UTF-32 text"),
];

/// Opens `endpoint` so that it yields the plain bytes of its format: the one chosen, or else the one
/// that its name stands for, or else the one that its content shows.
pub fn open(
    endpoint: &Endpoint,
    chosen: Option<Format>,
    options: &ReadOptions,
) -> Result<(Input, Format)> {
    let named = if chosen.is_some() { chosen } else { Format::from_extension(endpoint)? };
    identify(Input::open(endpoint, !options.no_mmap)?, named, endpoint.compression(), options)
}

/// As [`open`], for an open input. The format and the compression are what its name or the caller
/// has said, if anything.
pub fn identify(
    mut input: Input,
    named: Option<Format>,
    named_compression: Option<Compression>,
    options: &ReadOptions,
) -> Result<(Input, Format)> {
    if let Some(raw) = named.filter(|format| format.signature == Signature::None) {
        return Ok((decompress(input, named_compression)?, raw));
    }
    let compression = find_compression(&mut input, named_compression)?;
    let mut input = decompress(input, compression)?;
    if let Some(format) = named.filter(|format| !format.is_text()) {
        return Ok((input, format));
    }
    for &format in Format::ALL {
        if let Signature::Magic(magic) = format.signature
            && input.starts_with(magic)?
        {
            return Ok((input, format));
        }
    }
    for (magic, name) in FOREIGN_MAGICS {
        if input.starts_with(magic)? {
            return Err(Error::data(input.name(), unsupported(name)));
        }
    }
    if input.starts_with(b"\x89HST")? {
        return Err(holds_tables(input.name()));
    }
    let mut input = encoding::to_utf8(input, options.text.encoding)?;
    let format = match named {
        Some(format) => format,
        None => find_text_format(&mut input)?,
    };
    Ok((input, format))
}

fn find_text_format(input: &mut Input) -> Result<Format> {
    for &format in Format::ALL {
        let Signature::Text { openings } = format.signature else { continue };
        for opening in openings {
            if input.starts_with(opening.as_bytes())? {
                return Ok(format);
            }
        }
    }
    Ok(Format::CSV)
}

fn decompress(input: Input, compression: Option<Compression>) -> Result<Input> {
    match compression {
        Some(compression) => input.decode(|input| compression.decoder(input)),
        None => Ok(input),
    }
}

/// The content decides, as a download may have been decompressed and kept its name. But a file
/// that ends before its magic does is what its name says, and truncated.
fn find_compression(input: &mut Input, named: Option<Compression>) -> Result<Option<Compression>> {
    let Some(&first_byte) = input.peek(1)?.first() else { return Ok(named) };
    let Some((magic, compression)) = Compression::magic(first_byte) else { return Ok(None) };
    let is_compressed = input.starts_with(&magic)?
        || named == Some(compression) && magic.starts_with(input.peek(magic.len())?);
    Ok(is_compressed.then_some(compression))
}
