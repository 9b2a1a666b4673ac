//! What one piece of input turns into.

use super::kept::KeptCells;
use super::text::ChunkNotes;
use crate::game::Pair;

/// The good rows of a piece, and everything else that was in it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Batch<W> {
    /// In input order, all on the board.
    pub queries: Vec<Pair<W>>,
    /// The rest.
    pub notes: Notes,
}

/// What must be known of a piece besides its queries. Lines count from 0 at the start of the piece,
/// since pieces are parsed before it is known how many lines came earlier.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// The lines in the piece; for binary input, its records.
    pub lines: u64,
    /// Bad rows that `--rejects` lets the run go past.
    pub rejects: Vec<BadRow>,
    /// The row that ends the run. Nothing after it was parsed.
    pub fault: Option<BadRow>,
    /// The cells that `--keep` copies, for each query.
    pub kept: KeptCells,
    /// The line of each query, only under rules where answering one can fail.
    pub query_lines: Vec<u32>,
    /// The lines of text that are no rows, and what else only the whole file can settle.
    pub text: ChunkNotes,
}

impl Notes {
    /// Roughly the memory held.
    pub fn bytes(&self) -> u64 {
        // Two allocations for each, with the allocator's overhead.
        let texts = self.rejects.iter().map(|row| row.reason.capacity() + row.text.capacity() + 48);
        let rejects = self.rejects.capacity() * size_of::<BadRow>() + texts.sum::<usize>();
        let others = self.kept.bytes() + 4 * self.query_lines.capacity() + self.text.heap_bytes();
        (size_of::<Self>() + rejects + others) as u64
    }
}

/// A row that cannot be answered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadRow {
    /// How many of the piece's queries come before it.
    pub after: usize,
    /// Where it starts.
    pub line: u64,
    /// The column, the value and the remedy.
    pub reason: String,
    /// The row, with control characters escaped.
    pub text: String,
}

impl<W> Batch<W> {
    /// The rows of the piece that have a number: good, bad and empty.
    pub fn rows(&self) -> u64 {
        (self.queries.len() + self.notes.rejects.len()) as u64 + self.notes.text.empty_rows()
    }

    pub(super) fn clear(&mut self) {
        self.queries.clear();
        self.notes = Notes::default();
    }

    /// Records a bad row at the current line: as a reject if `go_on`, else as the fault.
    pub(super) fn refuse(&mut self, reason: String, text: &[u8], go_on: bool) {
        let (after, line) = (self.queries.len(), self.notes.lines);
        let row = BadRow { after, line, reason, text: printable(text) };
        if go_on { self.notes.rejects.push(row) } else { self.notes.fault = Some(row) }
    }
}

/// `bytes` as text that is safe on a terminal: control characters and broken UTF-8 are escaped.
pub fn printable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            let reorders_text = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            match letter {
                _ if letter.is_ascii_control() => {
                    text.extend((letter as u8).escape_ascii().map(char::from))
                }
                _ if letter.is_control() || reorders_text => text.extend(letter.escape_unicode()),
                _ => text.push(letter),
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// `bytes` in backticks, printable, and cut short if long.
pub(super) fn quote(bytes: &[u8]) -> String {
    const MAX_BYTES: usize = 60;
    let dots = if bytes.len() > MAX_BYTES { "..." } else { "" };
    format!("`{}{dots}`", printable(&bytes[..bytes.len().min(MAX_BYTES)]))
}
