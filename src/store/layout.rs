//! Writes the header of an `.hst` file and the directory of its tables, and reads them with every
//! field checked.
//!
//! The tables lie between the two with no gaps, so each byte of the file is under one checksum.
//! The directory comes last because a table's size is known only once it has been built.

use super::cell_layout::CellLayout;
use crate::engine::MAX_TABLE_CELLS;
use crate::game::{Op, Rule};

const MAGIC: &[u8; 8] = b"\x89HST\r\n\x1a\n";
/// Version 1 holds tables under plain moves on a board from 0 with no holes, and version 2 under any
/// rule. This one holds an index, and is the newest.
pub const INDEX_VERSION: u32 = 3;
const ENTRY_BYTES: usize = 24;
pub const CHECKSUM_BYTES: usize = 4;

/// Where one table is, and how to check and read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The source of the table.
    pub source: u64,
    /// The offset of its first cell from the start of the file.
    pub offset: u64,
    /// The CRC-32 of its cells.
    pub checksum: u32,
    /// How its cells are packed.
    pub layout: CellLayout,
}

/// What a file says of itself at its start.
#[derive(Debug)]
pub struct Header {
    pub version: u32,
    pub rule: Rule,
    /// The number of tables. An index counts as one for each cell.
    pub tables: u64,
    /// Its own size.
    pub size: usize,
}

/// The header of a file of `tables` tables, in the oldest version that can hold `rule`.
#[cfg(feature = "files")]
pub fn header(rule: &Rule, tables: u64) -> Vec<u8> {
    encode_header(version_for(rule), rule, tables)
}

/// The header of a file with the index of `rule`.
#[cfg(feature = "files")]
pub fn index_header(rule: &Rule) -> Vec<u8> {
    encode_header(INDEX_VERSION, rule, rule.board().cells())
}

#[cfg(feature = "files")]
fn encode_header(version: u32, rule: &Rule, tables: u64) -> Vec<u8> {
    let text = if version == 1 { rule.move_list() } else { rule.to_string() };
    let mut bytes = MAGIC.to_vec();
    bytes.extend(version.to_le_bytes());
    bytes.extend((text.len() as u32).to_le_bytes());
    bytes.extend(rule.max().to_le_bytes());
    bytes.extend(tables.to_le_bytes());
    if version >= 2 {
        bytes.extend(rule.board().min().to_le_bytes());
    }
    bytes.extend(text.as_bytes());
    with_checksum(bytes)
}

fn version_for(rule: &Rule) -> u32 {
    let has_formula = rule.moves().iter().any(|step| matches!(step.op, Op::Formula(_)));
    if rule.board().is_plain() && !has_formula { 1 } else { 2 }
}

#[cfg(feature = "files")]
pub fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The bytes before the checksum, if that matches them.
pub fn without_checksum(bytes: &[u8]) -> Option<&[u8]> {
    let (content, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then_some(content)
}

fn take<const COUNT: usize>(bytes: &mut &[u8]) -> Option<[u8; COUNT]> {
    bytes.split_off(..COUNT)?.try_into().ok()
}

impl Entry {
    fn read(mut bytes: &[u8]) -> Option<Self> {
        let (source, offset) =
            (u64::from_le_bytes(take(&mut bytes)?), u64::from_le_bytes(take(&mut bytes)?));
        let checksum = u32::from_le_bytes(take(&mut bytes)?);
        let [bytes, ways_bits, 0, 0] = take(&mut bytes)? else { return None };
        let layout = CellLayout { bytes, ways_bits };
        layout.is_valid().then_some(Self { source, offset, checksum, layout })
    }
}

/// The size of the directory of `tables` tables, with its checksum.
pub fn directory_size(tables: u64) -> u64 {
    tables.saturating_mul(ENTRY_BYTES as u64).saturating_add(CHECKSUM_BYTES as u64)
}

/// The directory of these tables, with its checksum.
#[cfg(feature = "files")]
pub fn directory(entries: &[Entry]) -> Vec<u8> {
    let mut bytes = vec![];
    for entry in entries {
        bytes.extend(entry.source.to_le_bytes());
        bytes.extend(entry.offset.to_le_bytes());
        bytes.extend(entry.checksum.to_le_bytes());
        bytes.extend([entry.layout.bytes, entry.layout.ways_bits, 0, 0]);
    }
    with_checksum(bytes)
}

/// The problem with a file whose `part` cannot be read.
pub fn damaged(part: &str) -> String {
    format!("the {part} is damaged or the file is truncated; copy or precompute it again")
}

impl Header {
    pub fn read(file: &[u8]) -> Result<Self, String> {
        let mut fields = match file.strip_prefix(MAGIC) {
            Some(fields) => fields,
            None if MAGIC.starts_with(file) => return Err(damaged("header")),
            None => {
                return Err("this is not a table file; `hideseek precompute` makes one".into());
            }
        };
        let version = u32::from_le_bytes(take(&mut fields).ok_or_else(|| damaged("header"))?);
        if version > INDEX_VERSION {
            return Err(format!(
                "the file has format version {version}, and this hideseek reads up to version \
                 {INDEX_VERSION}; upgrade hideseek"
            ));
        }
        read_fields(file, fields, version).ok_or_else(|| damaged("header"))
    }
}

/// Reads the `fields` that follow the version.
fn read_fields(file: &[u8], mut fields: &[u8], version: u32) -> Option<Header> {
    let length = u32::from_le_bytes(take(&mut fields)?) as usize;
    let max = u64::from_le_bytes(take(&mut fields)?);
    let tables = u64::from_le_bytes(take(&mut fields)?);
    let min = if version >= 2 { u64::from_le_bytes(take(&mut fields)?) } else { 0 };
    // The text is copied, as another program could change the mapped bytes after the UTF-8 check.
    let text = String::from_utf8(fields.split_off(..length)?.to_vec()).ok()?;
    let header = file.get(..file.len() - fields.len() + CHECKSUM_BYTES)?;
    without_checksum(header)?;
    let rule: Rule = if version >= 2 { text.parse() } else { Rule::parse(&text, max) }.ok()?;
    let is_consistent = (rule.board().min(), rule.max()) == (min, max)
        && version >= version_for(&rule)
        && rule.board().cells() <= MAX_TABLE_CELLS;
    is_consistent.then_some(Header { version, rule, tables, size: header.len() })
}

/// Reads the directory of the tables. On success every table is known to lie inside the file.
pub fn read_directory(file: &[u8], header: &Header) -> Option<Vec<Entry>> {
    let board = header.rule.board();
    let start = (file.len() as u64).checked_sub(directory_size(header.tables))?;
    let entries: Vec<Entry> = without_checksum(&file[start as usize..])?
        .chunks(ENTRY_BYTES)
        .map(Entry::read)
        .collect::<Option<_>>()?;
    let mut end = header.size as u64;
    for entry in &entries {
        if entry.offset != end || !board.contains(entry.source) {
            return None;
        }
        end = end.checked_add(board.cells().checked_mul(entry.layout.bytes.into())?)?;
    }
    (end == start && entries.is_sorted_by(|a, b| a.source < b.source)).then_some(entries)
}
