//! The zip archive of a workbook, and the links between its parts.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use memchr::memmem;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;
use zip::ZipArchive;

use crate::formats::guard::Fault;
use crate::io::RandomAccess;
use crate::rows::MAX_ROW_BYTES;

/// The shared strings and the styles take about this many times their size once they are parsed.
const EXPANSION: u64 = 2;

/// How the names of the parts end that calamine loads whole. Sheets are streamed.
const LOADED_PARTS: [&str; 5] =
    ["sharedstrings.xml", "styles.xml", "workbook.xml", "theme1.xml", ".rels"];

/// The limit on the XML of a cell, or of any other tag or text. calamine holds each several times.
const MAX_ITEM_BYTES: u64 = 2 * MAX_ROW_BYTES as u64;

pub struct Package {
    archive: ZipArchive<BufReader<RandomAccess>>,
    /// The index of each part by its path, in lower case.
    indices: FxHashMap<String, usize>,
    /// Roughly the memory that calamine takes for the parts that it loads.
    pub loaded_bytes: u64,
}

/// A link from one part to another.
pub struct Link {
    pub id: String,
    /// The last word of its type, such as `worksheet`.
    pub kind: String,
    pub path: String,
}

impl Package {
    /// Fails unless calamine can open the workbook in `max_bytes`, as it allocates unchecked.
    pub fn open(file: &RandomAccess, max_bytes: u64) -> Result<Self, Fault> {
        let mut archive = ZipArchive::new(BufReader::new(file.at(0)))?;
        let (mut indices, mut loaded_bytes) = (FxHashMap::default(), 0u64);
        for index in 0..archive.len() {
            let mut part = archive.by_index(index)?;
            let path = String::from_utf8_lossy(part.name_raw()).replace('\\', "/").to_lowercase();
            if LOADED_PARTS.iter().any(|ending| path.ends_with(ending)) {
                let size = part.size();
                loaded_bytes = loaded_bytes.saturating_add(size.saturating_mul(EXPANSION));
                Fault::check_size("the text of the workbook", loaded_bytes, max_bytes)?;
                check_loaded_part(&mut part, size)?;
            }
            indices.insert(path, index);
        }
        Ok(Self { archive, indices, loaded_bytes })
    }

    /// Calls `visit` with each XML event of the part at `path`, and verifies its checksum.
    pub fn walk(
        &mut self,
        path: &str,
        mut visit: impl FnMut(Event<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let index = self.indices.get(&path.to_lowercase());
        let index = *index.ok_or_else(|| Fault::damaged(format_args!("it has no part {path}")))?;
        let part = BufReader::new(self.archive.by_index(index)?);
        let mut xml = quick_xml::Reader::from_reader(part.take(MAX_ITEM_BYTES));
        xml.config_mut().expand_empty_elements = true;
        let (mut buffer, mut is_in_cell) = (vec![], false);
        loop {
            buffer.clear();
            let event = xml.read_event_into(&mut buffer);
            if xml.get_ref().limit() == 0 {
                return Err(Fault::long_row());
            }
            let event = event?;
            match &event {
                Event::Eof => return Ok(()),
                Event::Start(tag) if tag.local_name().as_ref() == "c" => is_in_cell = true,
                Event::End(tag) if tag.local_name().as_ref() == "c" => is_in_cell = false,
                _ => {}
            }
            visit(event)?;
            if !is_in_cell {
                xml.get_mut().set_limit(MAX_ITEM_BYTES);
            }
        }
    }

    /// The values of the attributes with these `names`, for each `element` of the part at `path`.
    pub fn attributes_of<const N: usize>(
        &mut self,
        path: &str,
        element: &str,
        names: [&str; N],
    ) -> Result<Vec<[String; N]>, Fault> {
        let mut found = vec![];
        self.walk(path, |event| {
            if let Event::Start(tag) = event
                && tag.local_name().as_ref() == element
            {
                found.push(attributes(&tag, names)?.map(String::from));
            }
            Ok(())
        })?;
        Ok(found)
    }

    /// The links from the part at `path`, or from the package itself if that is empty.
    pub fn links(&mut self, path: &str) -> Result<Vec<Link>, Fault> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let list = format!("{folder}_rels/{name}.rels");
        if !self.indices.contains_key(&list.to_lowercase()) {
            return Ok(vec![]);
        }
        let listed = self.attributes_of(&list, "Relationship", ["Id", "Type", "Target"])?;
        let mut links = vec![];
        for [id, kind, target] in listed {
            let kind = kind.rsplit('/').next().unwrap_or_default().into();
            links.push(Link { id, kind, path: resolve(folder, &target) });
        }
        Ok(links)
    }
}

/// The values of the attributes with these `names`, whatever their prefixes. Empty if absent.
pub fn attributes<'a, const N: usize>(
    tag: &'a BytesStart<'_>,
    names: [&str; N],
) -> Result<[Cow<'a, str>; N], Fault> {
    let mut values = names.map(|_| "".into());
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        let name = attribute.key.local_name();
        if let Some(index) = names.iter().position(|&wanted| wanted == name.as_ref()) {
            values[index] = attribute.value;
        }
    }
    Ok(values)
}

/// The path of a `target` that a part in `folder` links to.
fn resolve(folder: &str, target: &str) -> String {
    let start = if target.starts_with('/') { "" } else { folder };
    let mut steps = vec![];
    for step in start.split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// Fails if a `part` has another `size` than it states, claims more strings than it has bytes, or
/// has a text that no row could hold.
fn check_loaded_part(part: &mut impl Read, size: u64) -> Result<(), Fault> {
    let (mut start, mut found) = (vec![], 0);
    part.take(4096).read_to_end(&mut start)?;
    let mut part = BufReader::new(start.chain(part).take(size.saturating_add(1)));
    while let length @ 1.. = (&mut part).take(MAX_ITEM_BYTES).skip_until(b'<')? as u64 {
        if length == MAX_ITEM_BYTES {
            return Err(Fault::long_row());
        }
        found += length;
    }
    if found != size || declared_strings(&start) > size {
        return Err(Fault::damaged("a part is not of the size that it states"));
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
