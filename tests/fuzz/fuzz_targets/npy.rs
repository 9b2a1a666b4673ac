//! Any npy header and body give rows or an error, the same by every decoder.

#![no_main]

#[path = "../../common/fast_paths.rs"]
mod fast_paths;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [settings, rest @ ..] = data {
        // With the length filled in, mutations reach the dictionary and not only the length check.
        let length = rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len()) as u16;
        let framed =
            [b"\x93NUMPY\x01\x00", &length.saturating_add(1).to_le_bytes()[..], rest].concat();
        for file in [framed, [b"\x93NUMPY", rest].concat()] {
            fast_paths::agree_on(&file, 9, *settings);
        }
    }
});
