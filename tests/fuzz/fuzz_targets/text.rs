//! Any bytes read the same by every parser, however they are cut.

#![no_main]

#[path = "../../common/fast_paths.rs"]
mod fast_paths;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // A decompressor's errors may come sooner or later with the size of its reads.
    if let [piece_bytes, settings, file @ ..] = data
        && !matches!(file, [0x1f, 0x8b, ..] | [0x28, 0xb5, ..] | [0x50, 0x2a, ..])
    {
        fast_paths::agree_on(file, usize::from(*piece_bytes) + 1, *settings);
    }
});
