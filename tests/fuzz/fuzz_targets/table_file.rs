//! Any table file gives answers or errors, even one whose header and directory have sound checksums.

#![no_main]

use hideseek::{Query, TableFile};

/// Makes the checksum at `end` that of the bytes from `start`.
fn reseal(file: &mut [u8], start: usize, end: usize) -> Option<()> {
    let checksum = crc32fast::hash(file.get(start..end)?);
    file.get_mut(end..end + 4)?.copy_from_slice(&checksum.to_le_bytes());
    Some(())
}

fn reseal_all(file: &mut [u8]) -> Option<()> {
    let (moves, tables) = (usize::from(*file.get(12)?), usize::from(*file.get(24)?));
    let version = *file.get(8)?;
    let header = if version >= 2 { 40 } else { 32 } + moves;
    reseal(file, 0, header)?;
    if version == 3 {
        // With so few cells, an index has one block, whose checksum ends the directory.
        let block_checksum = header + 4 + 4 + 6 * tables;
        let checksum = crc32fast::hash(file.get(block_checksum + 8..)?);
        file[block_checksum..][..4].copy_from_slice(&checksum.to_le_bytes());
        return reseal(file, header + 4, block_checksum + 4);
    }
    reseal(file, file.len().checked_sub(24 * tables + 4)?, file.len() - 4)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (mut resealed, scratch) = (data.to_vec(), tempfile::NamedTempFile::new().unwrap());
    reseal_all(&mut resealed);
    for content in [data, &resealed] {
        std::fs::write(&scratch, content).unwrap();
        let Ok(file) = TableFile::open(&scratch) else { continue };
        let is_sound = file.verify().is_ok();
        for (n, k) in
            file.sources().flat_map(|n| [(n, file.rule().board().min()), (n, file.rule().max())])
        {
            let answer = file.get(Query::new(n, k));
            assert!(
                !is_sound
                    || matches!(answer, Ok(Some(_)) | Err(hideseek::Error::CostOverflow { .. }))
            );
        }
    }
});
