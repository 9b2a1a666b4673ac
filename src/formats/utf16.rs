//! Recognises UTF-16 text, with or without a byte order mark, and turns it into UTF-8.
//!
//! Without a mark, the input is read three ways at once: as single bytes, and as UTF-16 in each byte
//! order. The first reading to complete a line with a number in it wins. No row can be answered
//! before such a line, so a slow pipe is not kept waiting.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytes;

use crate::error::Result;
use crate::io::Input;

/// If no reading has won after this many bytes, the share of ASCII characters decides.
const MAX_SAMPLE: usize = 4 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    const BOTH: [Self; 2] = [Self::Little, Self::Big];

    fn mark(self) -> &'static [u8] {
        match self {
            Self::Little => b"\xff\xfe",
            Self::Big => b"\xfe\xff",
        }
    }

    fn unit(self, bytes: [u8; 2]) -> u16 {
        match self {
            Self::Little => u16::from_le_bytes(bytes),
            Self::Big => u16::from_be_bytes(bytes),
        }
    }
}

/// Decodes `input` if it is UTF-16, and otherwise returns it as it is.
pub(super) fn to_utf8(mut input: Input) -> Result<Input> {
    for order in ByteOrder::BOTH {
        if input.starts_with(order.mark())? {
            return input.decode(|text| Ok(Box::new(DecodeReaderBytes::new(text))));
        }
    }
    match detect(&mut input)? {
        Some(order) => {
            input.decode(|text| Ok(Box::new(DecodeReaderBytes::new(order.mark().chain(text)))))
        }
        None => Ok(input),
    }
}

/// Looks at one more byte at a time, so that the result cannot depend on how the bytes arrive.
fn detect(input: &mut Input) -> Result<Option<ByteOrder>> {
    let mut readings = ByteOrder::BOTH.map(Reading::new);
    let mut line_start = 0;
    for length in 1..=MAX_SAMPLE {
        let Some(sample) = input.peek(length)?.get(..length) else { break };
        if length % 2 == 0 {
            for reading in &mut readings {
                reading.push([sample[length - 2], sample[length - 1]]);
                if reading.has_won() {
                    return Ok(Some(reading.order));
                }
            }
        }
        if matches!(sample[length - 1], b'\n' | b'\r') {
            if has_single_byte_number(&sample[line_start..]) {
                return Ok(None);
            }
            line_start = length;
        }
        if readings.iter().all(|reading| reading.has_control) {
            return Ok(None);
        }
    }
    let likely = readings.iter().filter(|reading| reading.is_likely());
    Ok(likely.max_by_key(|reading| reading.ascii_units).map(|reading| reading.order))
}

/// Whether `line` has a number in ASCII or UTF-8. In UTF-16 each digit has a zero byte beside it.
fn has_single_byte_number(line: &[u8]) -> bool {
    let is_boundary = |byte: &u8| byte.is_ascii_punctuation() || byte.is_ascii_whitespace();
    let is_number = |word: &[u8]| {
        word.first().is_some_and(u8::is_ascii_digit)
            && word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'e' | b'E'))
    };
    let is_full_width_digit = |bytes: &[u8]| matches!(bytes, [0xef, 0xbc, 0x90..=0x99]);
    line.split(is_boundary).any(is_number) || line.windows(3).any(is_full_width_digit)
}

/// What the input has shown so far, when read as UTF-16 in one byte order.
struct Reading {
    order: ByteOrder,
    units: usize,
    ascii_units: usize,
    /// Text has none, and raw integers are full of them.
    has_control: bool,
    has_digit: bool,
    at_line_end: bool,
}

impl Reading {
    fn new(order: ByteOrder) -> Self {
        Self {
            order,
            units: 0,
            ascii_units: 0,
            has_control: false,
            has_digit: false,
            at_line_end: false,
        }
    }

    fn push(&mut self, bytes: [u8; 2]) {
        // Half of a surrogate pair is no character, and none of those below.
        let character = char::from_u32(self.order.unit(bytes).into()).unwrap_or('\u{fffd}');
        self.units += 1;
        self.ascii_units += usize::from(character.is_ascii());
        self.has_control |= character < ' ' && !matches!(character, '\t'..='\r' | '\x1a');
        self.has_digit |= matches!(character, '0'..='9' | '０'..='９');
        self.at_line_end = matches!(character, '\n' | '\r');
    }

    fn has_won(&self) -> bool {
        !self.has_control && self.has_digit && self.at_line_end
    }

    /// Whether enough of it is ASCII. Text in any other encoding has next to no zero bytes.
    fn is_likely(&self) -> bool {
        !self.has_control && self.ascii_units > self.units / 8
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Cursor};

    use super::*;

    /// A pipe that has nothing more to give yet.
    struct Stalled;

    impl Read for Stalled {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("this read would have waited"))
        }
    }

    fn detect_without_waiting(bytes: Vec<u8>) -> Option<ByteOrder> {
        detect(&mut Input::from_reader("pipe", Cursor::new(bytes).chain(Stalled))).unwrap()
    }

    #[test]
    fn the_first_data_row_is_enough() {
        for text in [
            "5 17\n",
            "4\n",
            "1e5,2e5\r",
            "\n\nn,k\r\n5,17\r",
            "시작,끝\n5,17\n",
            "上下データ\nあい\n数据\n起点,终点\n5,17\n",
            "５，１７\n",
            "😀,n,k\nx,5,17\n",
        ] {
            assert_eq!(detect_without_waiting(text.into()), None, "{text}");
            let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(detect_without_waiting(little), Some(ByteOrder::Little), "{text}");
            let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            assert_eq!(detect_without_waiting(big), Some(ByteOrder::Big), "{text}");
        }
    }

    #[test]
    fn other_zero_bytes_are_not_taken_for_it() {
        let raw_integers = [53, 10].map(u32::to_le_bytes).concat();
        for bytes in [&b"a\0,5,17\n"[..], b"7\0,5,17,x\0\n", &raw_integers] {
            assert_eq!(detect_without_waiting(bytes.to_vec()), None, "{bytes:?}");
        }
    }
}
