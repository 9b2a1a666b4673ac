//! Finds out what an input is, and takes off its compression and text encoding.

use super::kind::{TABLE_FILE, unsupported};
use super::{Format, npy, utf16};
use crate::error::{Error, Result};
use crate::io::{Compression, Place, Source};

const FOREIGN_MAGICS: [(&[u8], &str); 8] = [
    (b"PAR1\x15", "Parquet"),
    (b"PK\x03\x04", "A zip archive (xlsx, ods or npz)"),
    (b"\xd0\xcf\x11\xe0", "Excel (xls)"),
    (b"ARROW1\0", "Arrow"),
    (b"BZh91AY", "bzip2"),
    (b"\xfd7zXZ", "xz"),
    (b"\xff\xfe\0\0", "UTF-32 text"),
    (b"\0\0\xfe\xff", "UTF-32 text"),
];

/// Opens `place` so that it yields the plain bytes of its format: the one chosen, or else the one
/// that its name stands for, or else the one that its content shows.
pub fn open(place: &Place, chosen: Option<Format>, map: bool) -> Result<(Source, Format)> {
    let named = chosen.map_or_else(|| Format::from_extension(place), |format| Ok(Some(format)))?;
    unwrap(Source::open(place, map)?, named, place.compression())
}

/// As [`open`], given what the name has said.
pub fn unwrap(
    mut source: Source,
    named: Option<Format>,
    named_compression: Option<Compression>,
) -> Result<(Source, Format)> {
    // The first number of a raw file can look like any magic, so only its name is believed.
    if let Some(raw @ (Format::Bin32 | Format::Bin64)) = named {
        return Ok((decompress(source, named_compression)?, raw));
    }
    let compression = find_compression(&mut source, named_compression)?;
    let mut source = decompress(source, compression)?;
    if named == Some(Format::Npy) || source.starts_with(npy::MAGIC)? {
        return Ok((source, Format::Npy));
    }
    if let Some(name) = find_foreign_format(&mut source)? {
        return Err(Error::data(source.name(), unsupported(name)));
    }
    if source.starts_with(b"\x89HST")? {
        return Err(Error::data(source.name(), TABLE_FILE));
    }
    Ok((utf16::to_utf8(source)?, named.unwrap_or(Format::Csv)))
}

fn decompress(source: Source, compression: Option<Compression>) -> Result<Source> {
    match compression {
        Some(compression) => source.decode(|input| compression.decoder(input)),
        None => Ok(source),
    }
}

/// The content decides, as a download may have been decompressed and kept its name. But a file
/// that ends before its magic does is what its name says, and truncated.
fn find_compression(
    source: &mut Source,
    named: Option<Compression>,
) -> Result<Option<Compression>> {
    let Some(&first_byte) = source.peek(1)?.first() else { return Ok(named) };
    let Some((magic, compression)) = Compression::magic(first_byte) else { return Ok(None) };
    let is_compressed = source.starts_with(&magic)?
        || named == Some(compression) && magic.starts_with(source.peek(magic.len())?);
    Ok(is_compressed.then_some(compression))
}

fn find_foreign_format(source: &mut Source) -> Result<Option<&'static str>> {
    for (magic, name) in FOREIGN_MAGICS {
        if source.starts_with(magic)? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}
