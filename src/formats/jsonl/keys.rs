//! Finds the columns: the keys of the first objects. One object is not enough, since Spark and
//! others leave out a key whose value is null.

use memchr::memchr;
use rustc_hash::FxHashMap;

use super::object::{self, content};
use crate::error::{Error, Location, Result};
use crate::io::Input;
use crate::rows::MAX_ROW_BYTES;

/// Keys are sought in the lines that start within this many bytes.
const SAMPLE_BYTES: usize = 1 << 20;

/// The names of the columns, in the order in which they first appear.
#[derive(Default)]
pub struct Keys {
    pub names: Vec<Vec<u8>>,
    columns: FxHashMap<Vec<u8>, usize>,
    /// Whether the input has no others, as all of it was looked at.
    pub are_all: bool,
}

impl Keys {
    /// Looks at one line after another, without taking it, until the names so far `suffice`. So a
    /// pipe is not kept waiting without need.
    pub fn sample(input: &mut Input, suffice: impl Fn(&Vec<Vec<u8>>) -> bool) -> Result<Self> {
        let (mut keys, mut offset, mut number) = (Self::default(), 0, 0);
        let mut first_fault = None;
        while offset < SAMPLE_BYTES {
            let line = peek_line(input, offset)?;
            if line.is_empty() {
                keys.are_all = true;
                break;
            }
            (offset, number) = (offset + line.len(), number + 1);
            let (line, mut members, known) = (content(line), vec![], keys.names.len());
            match object::as_utf8(line).and_then(|line| object::parse(line, &mut members)) {
                Ok(()) => {
                    let names = members.iter().flat_map(|member| object::unquote(member.key));
                    names.for_each(|name| keys.add(name.as_bytes()));
                }
                Err(_) if line.is_empty() => {}
                Err(reason) => {
                    first_fault.get_or_insert((number, reason));
                    // The file is one JSON document, of which some lines may look like rows.
                    if known == 0 && matches!(line, [b'[', ..] | b"{") {
                        break;
                    }
                }
            }
            if keys.names.len() > known && suffice(&keys.names) {
                break;
            }
        }
        match first_fault {
            Some((line, reason)) if keys.names.is_empty() => {
                Err(Error::in_file(input.name(), Some(Location::Line(line)), reason))
            }
            _ => Ok(keys),
        }
    }

    /// Adds a column, unless there is one of this `name`.
    pub fn add(&mut self, name: &[u8]) {
        if self.column(name).is_none() {
            self.columns.insert(name.to_vec(), self.names.len());
            self.names.push(name.to_vec());
        }
    }

    pub fn column(&self, name: &[u8]) -> Option<usize> {
        self.columns.get(name).copied()
    }
}

/// The line at `offset` with its line feed, or nothing at the end of the input. One that is over the
/// limit for a row is cut short, but is still over it.
pub fn peek_line(input: &mut Input, offset: usize) -> Result<&[u8]> {
    let (mut end, limit) = (offset, offset + MAX_ROW_BYTES + 1);
    while end < limit {
        let text = input.peek(end + 1)?;
        let unseen = &text[end..text.len().min(limit)];
        let line_feed = memchr(b'\n', unseen);
        end += line_feed.map_or(unseen.len(), |at| at + 1);
        if line_feed.is_some() || unseen.is_empty() {
            break;
        }
    }
    Ok(&input.peek(end)?[offset..end])
}
