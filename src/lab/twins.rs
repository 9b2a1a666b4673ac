//! Holds the fast parsers against their plain twins, for the property tests and the fuzzers.

use std::io::{self, Cursor, Read};

use crate::error::Result;
use crate::format::text::{LineKind, TextOptions, Warning};
use crate::format::{Batch, Piece, QueryReader, ReadOptions};
use crate::game::{Pair, Rule};
use crate::io::Source;
use crate::simd::Simd;

/// What a file turned out to hold, with every line counted from its start.
#[derive(Debug, Default, PartialEq, Eq)]
struct Content {
    queries: Vec<Pair<u64>>,
    /// The queries before each, its line, and the reason.
    rejects: Vec<(usize, u64, String)>,
    /// The row numbers taken, by empty rows too.
    rows: u64,
    skipped: Vec<u64>,
    warnings: Vec<Warning>,
    error: Option<String>,
}

/// Panics unless every path, on `file` arriving and cut `piece_bytes` at a time, finds what the
/// plain path finds in it whole. The bits of `settings` vary the flags.
pub fn agree_on(file: &[u8], piece_bytes: usize, settings: u8) {
    let is_set = |bit: u8| settings >> bit & 1 == 1;
    let text = TextOptions {
        decimal: (is_set(0) && is_set(1)).then_some(if is_set(2) { b'.' } else { b',' }),
        ..TextOptions::default()
    };
    let options = ReadOptions { text, go_on: is_set(3) || is_set(4), ..ReadOptions::default() };
    let rule =
        Rule::parse("+1", if is_set(5) { i64::MAX as u64 } else { 100_000 }).expect("a valid rule");
    let content = |fast, piece_bytes, read_bytes| {
        let source = Source::from_reader("file", Trickle(Cursor::new(file.to_vec()), read_bytes));
        let mut content = Content::default();
        let read = QueryReader::from_source(source, &options, &rule).and_then(|mut reader| {
            reader.decoder.fast = fast;
            read_all(reader, piece_bytes, &mut content)
        });
        Content { error: read.err().map(|error| error.to_string()), ..content }
    };
    let expected = content(None, 1 << 17, usize::MAX);
    assert_eq!(content(None, piece_bytes, piece_bytes), expected, "in small pieces");
    for simd in Simd::available() {
        assert_eq!(content(Some(simd), 1 << 17, usize::MAX), expected, "{simd:?}");
        assert_eq!(
            content(Some(simd), piece_bytes, usize::MAX),
            expected,
            "{simd:?}, in small pieces"
        );
    }
}

fn read_all(mut reader: QueryReader, piece_bytes: usize, content: &mut Content) -> Result<()> {
    let (mut piece, mut batch, mut line) =
        (Piece::default(), Batch::default(), reader.decoder.first_line());
    let (mut ledger, mut rows) = (reader.decoder.ledger(), 0);
    while reader.next_piece_of(piece_bytes, piece_bytes.div_ceil(8), &mut piece)? {
        reader.decoder.decode(&mut piece, &mut batch);
        rows += batch.rows();
        // As in delivery, nothing counts from a conflict on.
        let conflict = ledger.find_conflict(&batch.notes.text, line);
        let (good, end_line) = conflict.map_or((batch.queries.len(), u64::MAX), |conflict| {
            (batch.notes.text.mark_examples[conflict.index].after, conflict.line)
        });
        let before = content.queries.len();
        content.queries.extend(&batch.queries[..good]);
        for bad in batch.notes.rejects.iter().filter(|bad| bad.line < end_line) {
            content.rejects.push((before + bad.after, line + bad.line, bad.reason.clone()));
        }
        reader.decoder.account_for(&batch.notes, line, &mut ledger)?;
        line += batch.notes.lines;
    }
    let data_rows = (content.queries.len() + content.rejects.len()) as u64;
    content.rows = rows;
    content.skipped = LineKind::ALL.map(|kind| ledger.skipped(kind)).to_vec();
    content.warnings = ledger.warnings(data_rows);
    reader.check_count(data_rows)
}

/// Gives at most so many bytes for each read, as a slow pipe does.
struct Trickle<R>(R, usize);

impl<R: Read> Read for Trickle<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = into.len().min(self.1);
        self.0.read(&mut into[..count])
    }
}
