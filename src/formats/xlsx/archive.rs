//! Checks the sizes that the zip archive declares, since calamine allocates by them unchecked.

use std::io::{self, BufReader, Read};

use memchr::memmem;
use zip::ZipArchive;

use crate::formats::guard::Fault;
use crate::io::RandomAccess;
use crate::solver::budget;

/// Real sheets shrink to no less than a fiftieth.
const MAX_SHEET_RATIO: u64 = 200;

/// The shared strings and the styles take about this many times their size once they are parsed.
const EXPANSION: u64 = 2;

/// How the names of the entries end that are loaded whole. Sheets are streamed.
const LOADED_ENTRIES: [&str; 5] =
    ["sharedstrings.xml", "styles.xml", "workbook.xml", "theme1.xml", ".rels"];

/// Fails unless the workbook in `file` can be read in `memory` bytes.
pub fn check_sizes(file: &RandomAccess, memory: u64) -> Result<(), Fault> {
    let mut archive = ZipArchive::new(BufReader::new(file.at(0)))?;
    let mut loaded_bytes: u64 = 0;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let (name, size) = (String::from_utf8_lossy(entry.name_raw()).to_lowercase(), entry.size());
        if LOADED_ENTRIES.iter().any(|ending| name.ends_with(ending)) {
            loaded_bytes = loaded_bytes.saturating_add(size.saturating_mul(EXPANSION));
            Fault::check_size(
                "the text of the workbook",
                loaded_bytes,
                budget::loaded_whole(memory),
            )?;
        } else if !name.ends_with(".xml") {
            continue;
        } else if size / MAX_SHEET_RATIO > entry.compressed_size().min(file.size()) {
            Fault::check_size("a sheet", size, budget::loaded_whole(memory))?;
        }
        // Reading it to its end also verifies its checksum, which the sheet's reader never reaches.
        let mut start = vec![];
        (&mut entry).take(4096).read_to_end(&mut start)?;
        let rest = io::copy(&mut entry.take(size.saturating_add(1)), &mut io::sink())?;
        if start.len() as u64 + rest != size || declared_strings(&start) > size {
            return Err(Fault::damaged("a part is not of the size that it states"));
        }
    }
    Ok(())
}

/// The number of shared strings that their `start` declares. calamine reserves room for that many.
fn declared_strings(start: &[u8]) -> u64 {
    const ATTRIBUTE: &[u8] = b"uniqueCount=";
    let Some(at) = memmem::find(start, ATTRIBUTE) else { return 0 };
    let digits = start[at + ATTRIBUTE.len()..].iter().skip(1).take_while(|c| c.is_ascii_digit());
    digits
        .fold(0, |count: u64, digit| count.saturating_mul(10).saturating_add((digit - b'0').into()))
}
