//! Reads a file to its end, for the targets whose decoders are guarded against panics.

use std::io::Cursor;
use std::panic;

use hideseek::Result;
use hideseek::formats::{Format, Next, QueryReader, RawChunk, panic_is_caught};
use hideseek::internals::{Chunk, Width};
use hideseek::io::Input;
use hideseek::rows::{FixedEnd, Keep, Notes, ReadOptions};

const MAX: u64 = 100_000;

/// A few bytes can stand for any number of rows.
const MAX_CHUNKS: usize = 20;

/// Keeps libFuzzer from reporting the panics that become errors.
pub fn allow_caught_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !panic_is_caught() {
            report(panic);
        }
    }));
}

/// Panics if `file` gives a query that is off the board. The bits of `settings` vary the options.
pub fn read_queries(file: Vec<u8>, format: Format, settings: u8) -> Result<()> {
    let options = ReadOptions {
        keep: [None, Some(Keep::All), Some(Keep::Table)][usize::from(settings) % 3].clone(),
        fixed: (settings & 0x10 != 0).then_some(FixedEnd::Target(5)),
        has_count_line: settings & 0x20 != 0,
        skips_bad_rows: settings & 0x40 != 0,
        memory: 32 << 20,
        ..ReadOptions::default()
    };
    let input = Input::from_reader("file", Cursor::new(file));
    let mut reader = QueryReader::from_input(input, Some(format), &options, 0..=MAX)?;
    let (mut raw, mut chunk, mut notes) =
        (RawChunk::default(), Chunk::new(Width::Wide), Notes::default());
    for _ in 0..MAX_CHUNKS {
        if notes.fault.is_some() || reader.read(64, &mut raw)? == Next::End {
            break;
        }
        raw.decode(&mut chunk, &mut notes);
        assert!((0..chunk.rows()).flat_map(|index| chunk.query(index)).all(|end| end <= MAX));
    }
    Ok(())
}
