//! A cell that is accepted has the value that the standard library gives its digits.

#![no_main]

use hideseek::rows::Marks;
use hideseek::units::{parse_count, parse_size};

libfuzzer_sys::fuzz_target!(|cell: &[u8]| {
    let [unmarked, point, _] = [None, Some(b'.'), Some(b',')].map(|decimal| {
        [true, false].map(|comma_file| Marks { decimal, comma_file }.parse(cell))[1]
    });
    let Ok(text) = str::from_utf8(cell) else { return };
    let _ = parse_size(text);
    if let Ok(whole) = text.parse::<u64>() {
        assert_eq!((unmarked, point), (Ok(whole), Ok(whole)));
    }
    if let Ok(float) = text.parse::<f64>() {
        for exact in [point.ok(), parse_count(text).ok()].into_iter().flatten() {
            assert_eq!(exact as f64, float);
        }
    }
});
