//! Any lines of JSON read the same however they are cut.

#![no_main]

#[path = "../../common/fast_paths.rs"]
mod fast_paths;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [piece_bytes, settings, rest @ ..] = data {
        let file = [b"{\"", rest].concat();
        fast_paths::agree_on(&file, usize::from(*piece_bytes) + 1, *settings);
    }
});
