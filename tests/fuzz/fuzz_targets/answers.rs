//! Anything that a program prints gives answers or an error, and comes to an end.

#![no_main]

use hideseek::formats::AnswerReader;
use hideseek::rows::{Field, Row};

const FIELDS: [&[Field]; 4] =
    [Field::ANSWER, Field::BOTH, &[Field::Steps, Field::Route], &[Field::Route, Field::Ways]];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [settings, text @ ..] = data else { return };
    let fields = FIELDS[usize::from(*settings) % FIELDS.len()];
    let Ok(mut reader) = AnswerReader::from_text(text.to_vec(), fields) else { return };
    let (ours, mut values) = (Row { number: 0, query: [5, 17], answer: [4, 2] }, vec![]);
    for _ in 0..=text.len() {
        if reader.read(Some(&ours), &mut values).is_err() || values.is_empty() {
            return;
        }
        assert!(values.len() <= fields.len());
    }
    panic!("there are more answers than bytes");
});
