//! Compares the fast parsers with the general one, for the property tests and the fuzzers.

use std::io::{self, Cursor, Read};

use hideseek::formats::{ChunkSize, Encoded, Format, Next, QueryReader, RawChunk, Rows};
use hideseek::internals::{Chunk, Pair, Simd, Width};
use hideseek::io::Input;
use hideseek::rows::{FixedEnd, Keep, Notes, ReadOptions, Tally, TextOptions, WriteOptions};
use hideseek::{Diagnostic, Result, Rule};

/// All that was read from a file. Lines are counted from the start of the file.
#[derive(Debug, Default, PartialEq, Eq)]
struct Content {
    queries: Vec<Option<Pair<u64>>>,
    /// The line of each query.
    lines: Vec<u64>,
    /// The row of each query.
    texts: Vec<Option<Vec<u8>>>,
    /// The queries and their kept cells, as CSV.
    written: Vec<u8>,
    /// For each rejected row: how many queries come before it, its line, and the reason.
    rejects: Vec<(usize, u64, Diagnostic)>,
    /// How many rows got a number. Empty rows get one too.
    rows: u64,
    skipped: Vec<u64>,
    warnings: Vec<Diagnostic>,
    error: Option<String>,
}

/// Panics unless every parser reads `file` as the general one does, both in large chunks and in
/// chunks of `chunk_bytes`. The bits of `settings` vary the options.
pub fn agree_on(file: &[u8], chunk_bytes: usize, settings: u8) {
    let is_set = |bit: u8| settings >> bit & 1 == 1;
    let text = TextOptions {
        decimal: (is_set(0) && is_set(1)).then_some(if is_set(2) { b'.' } else { b',' }),
        escape: (settings % 3 == 2).then_some(b'\\'),
        ..TextOptions::default()
    };
    let keep = match settings % 5 {
        1 => Some(Keep::Table),
        2 => Some(Keep::All),
        _ => None,
    };
    let skips_bad_rows = is_set(3) || is_set(4);
    let fixed = (settings % 7 == 3).then_some(FixedEnd::Source(5));
    let options = ReadOptions {
        text,
        fixed,
        keep,
        skips_bad_rows,
        notes_row_texts: true,
        ..ReadOptions::default()
    };
    let min = if is_set(6) && is_set(7) { 3 } else { 0 };
    let max = if is_set(5) { i64::MAX as u64 } else { 100_000 };
    let content = |fast, chunk_bytes, read_bytes| {
        let input = Input::from_reader("file", Trickle(Cursor::new(file.to_vec()), read_bytes));
        let mut content = Content::default();
        let options = ReadOptions { fast, ..options.clone() };
        let read = QueryReader::from_input(input, None, &options, min..=max)
            .and_then(|reader| read_all(reader, chunk_bytes, &mut content));
        Content { error: read.err().map(|error| error.to_string()), ..content }
    };
    let expected = content(None, 1 << 17, usize::MAX);
    assert_eq!(content(None, chunk_bytes, chunk_bytes), expected, "in small chunks");
    for simd in Simd::available() {
        assert_eq!(content(Some(simd), 1 << 17, usize::MAX), expected, "{simd:?}");
        assert_eq!(
            content(Some(simd), chunk_bytes, usize::MAX),
            expected,
            "{simd:?}, in small chunks"
        );
    }
}

fn read_all(mut reader: QueryReader, chunk_bytes: usize, content: &mut Content) -> Result<()> {
    let (mut raw, mut chunk) = (RawChunk::default(), Chunk::new(Width::Wide));
    let mut notes = Notes::default();
    let (mut tally, mut rows) = (Tally::new(reader.schema.clone()), 0);
    let size = ChunkSize { rows: chunk_bytes.div_ceil(8), bytes: chunk_bytes };
    let encoder = Format::CSV.encoder(&WriteOptions {
        kept_names: reader.schema.kept_names.clone(),
        ..WriteOptions::queries(&Rule::default(), false)
    });
    while reader.read_sized(size, &mut raw)? != Next::End {
        raw.decode(&mut chunk, &mut notes);
        chunk.make_room_for_answers();
        rows += notes.numbered_rows();
        // As in delivery, nothing counts from a conflict on.
        let (conflict, line) = (tally.find_conflict(&notes.text), tally.line);
        let (good, end_line) = conflict.map_or((chunk.rows(), u64::MAX), |conflict| {
            (notes.text.mark_examples[conflict.index].after, conflict.line)
        });
        let before = content.queries.len();
        for index in 0..good {
            content.queries.push((!notes.is_missing(index)).then_some(chunk.query(index)));
            content.texts.push(notes.row_texts.get(index).map(Vec::from));
        }
        let Notes { kept, missing, .. } = &notes;
        let missing = &missing[..missing.partition_point(|&index| (index as usize) < good)];
        let mut encoded = Encoded::default();
        let good_rows = Rows { range: 0..good, kept, missing, ..Rows::plain(0, &chunk) };
        encoder.encode(&good_rows, &mut encoded)?;
        content.written.extend(encoded.as_bytes());
        content.lines.extend((0..good).map(|index| line + notes.line_of(index)));
        for bad in notes.rejects.iter().filter(|bad| bad.line < end_line) {
            content.rejects.push((before + bad.after, line + bad.line, bad.reason.clone()));
        }
        tally.add(&notes)?;
    }

    content.rows = rows;
    content.skipped = tally.skipped.to_vec();
    content.warnings = tally.finish()?;
    Ok(())
}

/// Gives at most so many bytes for each read, as a slow pipe does.
struct Trickle<R>(R, usize);

impl<R: Read> Read for Trickle<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = into.len().min(self.1);
        self.0.read(&mut into[..count])
    }
}
