//! Any Parquet or Arrow file gives rows or an error, without taking more than its memory.

#![no_main]

#[path = "../read.rs"]
mod read;

use hideseek::formats::Format;

libfuzzer_sys::fuzz_target!(init: read::allow_caught_panics(), |data: &[u8]| {
    let [settings, file @ ..] = data else { return };
    let format = if file.starts_with(b"PAR1") { Format::PARQUET } else { Format::ARROW };
    read::read_queries(file.to_vec(), format, *settings).ok();
});
