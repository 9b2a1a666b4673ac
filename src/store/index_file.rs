//! Version 3 of the file, which holds an index of all pairs: after the header come a directory and
//! the labels, which are read in place.

use std::ops::Range;
use std::sync::Arc;

use super::checked::CheckedSpans;
use super::layout::{CHECKSUM_BYTES, Header, without_checksum};
use super::watched::WatchedFile;
use crate::engine::index::{Ancestry, Encoding, Index, LabelBytes};
use crate::error::Result;

/// The widths of the steps and the ways, the number of directions, and the flag of an overflow.
const ENCODING_BYTES: usize = 4;

/// The labels within a file, one span for each block.
struct StoredLabels {
    start: usize,
    blocks: CheckedSpans,
}

impl LabelBytes for StoredLabels {
    fn bytes(&self) -> &[u8] {
        &self.blocks.file[self.start..]
    }

    fn check(&self, blocks: &mut dyn Iterator<Item = usize>) -> Result<()> {
        self.blocks.check(blocks, |_| "the index".into())
    }

    fn release(&self) {
        self.blocks.file.release(self.start..self.blocks.file.len());
    }
}

/// Where the labels of `block` lie among all. The padding belongs to the last.
fn block_span(ancestry: &Ancestry, encoding: Encoding, block: usize) -> Range<usize> {
    let span = encoding.span(ancestry.block_entries(block));
    let padding = if block + 1 == ancestry.blocks() { Encoding::PADDING } else { 0 };
    span.start..span.end + padding
}

/// What comes between the header and the labels of `index`.
#[cfg(feature = "files")]
pub fn directory(index: &Index) -> Vec<u8> {
    let Index { ancestry, encoding, labels, .. } = index;
    let directions = if encoding.is_symmetric { 1 } else { 2 };
    let mut bytes =
        vec![encoding.steps_bytes, encoding.ways_bytes, directions, encoding.has_overflowed.into()];
    bytes.extend(ancestry.nodes.iter().flat_map(|node| node.place.to_le_bytes()));
    bytes.extend(ancestry.depths.iter().flat_map(|depth| depth.to_le_bytes()));
    for block in 0..ancestry.blocks() {
        let labels = &labels.bytes()[block_span(ancestry, *encoding, block)];
        bytes.extend(crc32fast::hash(labels).to_le_bytes());
    }
    super::layout::with_checksum(bytes)
}

/// Reads the directory that follows `header`. On success every label is
/// known to lie inside the file.
pub fn read(file: &Arc<WatchedFile>, header: &Header) -> Option<Index> {
    let (rule, header_size) = (&header.rule, header.size);
    let cells =
        usize::try_from(header.tables).ok().filter(|_| header.tables == rule.board().cells())?;
    let size =
        ENCODING_BYTES + cells.checked_mul(6)? + 4 * Ancestry::blocks_for(cells) + CHECKSUM_BYTES;
    // The directory is copied before it is checked, as another program could change the mapped bytes.
    let directory = file.get(header_size..)?.get(..size)?.to_vec();
    let (encoding, rest) = without_checksum(&directory)?.split_first_chunk()?;
    let (places, rest) = rest.split_at(4 * cells);
    let (depths, checksums) = rest.split_at(2 * cells);

    let encoding = read_encoding(*encoding)?;
    let places: Vec<u32> = places.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let depths = depths.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    let ancestry = Ancestry::new(&places, depths)?;
    let start = header_size + size;
    if (file.len() - start) as u64 != encoding.total_bytes(ancestry.entries()) {
        return None;
    }
    let mut spans = vec![];
    for (block, &checksum) in checksums.as_chunks().0.iter().enumerate() {
        let span = block_span(&ancestry, encoding, block);
        spans.push((start + span.start..start + span.end, u32::from_le_bytes(checksum)));
    }
    let labels = StoredLabels { start, blocks: CheckedSpans::new(file.clone(), spans, 0) };
    Some(Index::new(rule.board(), ancestry, encoding, Box::new(labels)))
}

fn read_encoding(bytes: [u8; ENCODING_BYTES]) -> Option<Encoding> {
    let [
        steps_bytes @ (1 | 2 | 4 | 8),
        ways_bytes @ (1 | 2 | 4 | 8),
        directions @ 1..=2,
        overflow @ 0..=1,
    ] = bytes
    else {
        return None;
    };
    Some(Encoding {
        steps_bytes,
        ways_bytes,
        is_symmetric: directions == 1,
        has_overflowed: overflow == 1,
    })
}
