//! What the readers and encoders promise the pipeline.

use std::io::Cursor;
use std::path::Path;

use hideseek::formats::{Encoded, Format, QueryReader, RawChunk, Rows};
use hideseek::internals::{Chunk, Pairs, Width, Word};
use hideseek::io::Input;
use hideseek::rows::{Field, Keep, Notes, ReadOptions, Tally, WriteOptions};
use hideseek::{Error, Location, Remedy, Rule};

use crate::support::in_repository;

/// Decodes a file of one chunk, for the board 3..=100.
fn decode(file: &[u8], format: Format, options: &ReadOptions) -> (QueryReader, Chunk, Notes) {
    let input = Input::from_reader("file", Cursor::new(file.to_vec()));
    let mut reader = QueryReader::from_input(input, Some(format), options, 3..=100).unwrap();
    let (mut raw, mut chunk) = (RawChunk::default(), Chunk::new(Width::Narrow));
    let mut notes = Notes::default();
    reader.read(10_000, &mut raw).unwrap();
    raw.decode(&mut chunk, &mut notes);
    (reader, chunk, notes)
}

#[test]
fn a_position_below_the_board_is_an_error_with_its_place_value_and_remedy() {
    let text = "3,3\n5,2\n".to_owned() + &"7,7\n".repeat(50);
    let binary = [3u32, 3, 5, 2].map(u32::to_le_bytes).concat();
    for (file, format, expected) in [
        (text.as_bytes(), Format::CSV, Location::Line(2)),
        (&binary, Format::BIN32, Location::Record(2)),
    ] {
        let (reader, chunk, notes) = decode(file, format, &ReadOptions::default());
        assert_eq!((chunk.rows(), chunk.query(0)), (1, [3, 3]));
        let error = Tally::new(reader.schema).add(&notes).unwrap_err();
        assert_eq!(error.remedy(), Some(Remedy::LowerMin));
        let Error::Data { location, diagnostic, .. } = error else { panic!("{error}") };
        assert_eq!(location, Some(expected));
        assert_eq!((diagnostic.column, diagnostic.value.as_deref()), (Some(2), Some("2")));
    }
}

#[test]
fn notes_know_every_line_and_survive_a_file() {
    let text = b"id,n,k\na,5,6\n\n\"b\nc\",5.00,7\n,,\nd,5,999\ne,5,8\nf,5,9\n";
    let options =
        ReadOptions { keep: Some(Keep::All), skips_bad_rows: true, ..ReadOptions::default() };
    let notes = decode(text, Format::CSV, &options).2;
    assert_eq!([0, 1, 2, 3].map(|index| notes.line_of(index)), [0, 2, 6, 7]);
    assert_eq!(notes.rejects[0].reason.remedy, Some(Remedy::RaiseMax));

    let saved = postcard::to_stdvec(&notes).unwrap();
    assert_eq!(postcard::from_bytes::<Notes>(&saved).unwrap(), notes);
}

/// 999 rows, one of which has these `ways`.
fn pairs<W: Word>(ways: u64) -> Pairs<W> {
    let queries = (0..999).map(|row| [row * row, row % 11].map(W::narrow)).collect();
    let mut answers: Vec<_> = (0..999).map(|row| [row * 7, 1].map(W::narrow)).collect();
    answers[700][1] = W::narrow(ways);
    Pairs { queries, answers }
}

/// The bytes and the error for the rows of `chunk`, encoded `step` at a time.
fn encode(
    format: Format,
    options: &WriteOptions,
    first_row: u64,
    chunk: &Chunk,
    step: usize,
) -> (Vec<u8>, Option<String>) {
    let (encoder, mut out) = (format.encoder(options), Encoded::default());
    let outcome = (0..chunk.rows()).step_by(step).try_for_each(|start| {
        let rows = Rows::plain(first_row + start as u64, chunk);
        encoder.encode(&Rows { range: start..start + step, ..rows }, &mut out)
    });
    (out.as_bytes().to_vec(), outcome.err().map(|error| error.to_string()))
}

#[test]
fn blocks_of_any_widths_give_the_bytes_and_errors_of_single_rows() {
    for fields in [Field::QUERY, Field::ANSWER, Field::BOTH, &Field::ALL, &[Field::Ways]] {
        let options = WriteOptions::answers(fields, &Rule::default(), false);
        for &format in Format::ALL.iter().filter(|format| !format.has_typed_columns()) {
            for (first_row, ways) in
                [(3, u64::MAX), (3, (1 << 31) - 1), (3, 1 << 31), ((1 << 31) - 500, 1)]
            {
                let (narrow, wide) = (Chunk::Narrow(pairs(ways)), Chunk::Wide(pairs(ways)));
                let expected = encode(format, &options, first_row, &wide, 1);
                assert!(encode(format, &options, first_row, &wide, 999) == expected);
                if ways != 1 << 31 {
                    assert!(encode(format, &options, first_row, &narrow, 999) == expected);
                }
            }
        }
    }
}

/// The lines of code under `path`, the command's aside, that have a `--flag`.
fn lines_with_flags(path: &Path) -> Vec<String> {
    if path.ends_with("src/cli") {
        return vec![];
    }
    if path.is_dir() {
        let entries = path.read_dir().unwrap();
        return entries.flat_map(|entry| lines_with_flags(&entry.unwrap().path())).collect();
    }
    // `--long` is a flag of zstd.
    let is_flag = |rest: &str| {
        rest.starts_with(|c: char| c.is_ascii_lowercase()) && !rest.starts_with("long")
    };
    let code = std::fs::read_to_string(path).unwrap();
    code.lines()
        .filter(|line| {
            !line.trim_start().starts_with("//") && line.split("--").skip(1).any(is_flag)
        })
        .map(|line| format!("{}: {line}", path.display()))
        .collect()
}

#[test]
fn no_message_of_the_library_names_a_flag() {
    assert_eq!(lines_with_flags(&in_repository("src")), [""; 0]);
    assert!(!lines_with_flags(&in_repository("src/cli/remedies.rs")).is_empty());
}

#[test]
fn sources_from_a_file_come_with_its_warnings() {
    let sandbox = crate::support::Sandbox::new();
    sandbox.write("q.csv", "n,k\n5,17\n,\n1,2\n");
    sandbox.run("precompute --sources-from q.csv -o t.hst").says(0, &["empty row", "--fields"]);
}
