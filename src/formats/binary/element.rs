//! The number types of binary files, and their exact values.

use std::fmt;

/// The type of one stored number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// What the bits mean.
    pub kind: Kind,
    /// 1, 2, 4 or 8 bytes; a float has at least 2.
    pub size: usize,
    /// The byte order.
    pub big_endian: bool,
}

/// What the bits of an [`Element`] mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Unsigned,
    Signed,
    /// IEEE 754.
    Float,
}

/// A float that does not stand for exactly one integer. It displays as its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BadFloat {
    value: f64,
    element: Element,
}

impl Element {
    pub fn little_endian(kind: Kind, size: usize) -> Self {
        Self { kind, size, big_endian: false }
    }

    /// The largest value that [`Self::read`] returns. For a float, that is the last integer that no
    /// other rounds to: 2^53 + 1 is stored as 2^53, so the limit is 2^53 - 1.
    pub fn max_value(self) -> u64 {
        let bits = match (self.kind, self.size) {
            (Kind::Unsigned, size) => 8 * size,
            (Kind::Signed, size) => 8 * size - 1,
            (Kind::Float, 2) => 11,
            (Kind::Float, 4) => 24,
            (Kind::Float, _) => 53,
        };
        u64::MAX >> (64 - bits)
    }

    /// The value that `bytes` start with.
    pub fn read(self, bytes: &[u8]) -> Result<i128, BadFloat> {
        let bytes = bytes[..self.size].iter();
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if self.big_endian { bytes.fold(0, push) } else { bytes.rfold(0, push) };
        let spare_bits = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (Kind::Unsigned, _) => Ok(bits.into()),
            (Kind::Signed, _) => Ok(((bits << spare_bits) as i64 >> spare_bits).into()),
            (Kind::Float, 2) => self.to_integer(half_to_f64(bits as u16)),
            (Kind::Float, 4) => self.to_integer(f32::from_bits(bits as u32).into()),
            (Kind::Float, _) => self.to_integer(f64::from_bits(bits)),
        }
    }

    fn to_integer(self, value: f64) -> Result<i128, BadFloat> {
        let integer = value as i64;
        if integer as f64 == value && integer.unsigned_abs() <= self.max_value() {
            Ok(integer.into())
        } else {
            Err(BadFloat { value, element: self })
        }
    }
}

/// A half-precision float has a sign, 5 bits of exponent and 10 of fraction.
fn half_to_f64(bits: u16) -> f64 {
    let (exponent, fraction) = (bits >> 10 & 0x1f, bits & 0x3ff);
    // In units of the smallest value, 2^-24.
    let units = match exponent {
        0 => f64::from(fraction),
        0x1f if fraction == 0 => f64::INFINITY,
        0x1f => f64::NAN,
        _ => f64::from(0x400 | fraction) * f64::from(1 << (exponent - 1)),
    };
    let magnitude = units / f64::from(1 << 24);
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

impl BadFloat {
    /// The value, what is wrong with it, and the remedy.
    pub fn reason(self) -> String {
        if !self.value.is_finite() {
            format!("{self} is not a number; correct it")
        } else if self.value.fract() != 0.0 {
            format!("{self} is not a whole number; correct it")
        } else {
            format!(
                "{self} is too large to be exact in a {}-bit float, so it may have been rounded; \
                 build the array from integers",
                8 * self.element.size
            )
        }
    }
}

impl fmt::Display for BadFloat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Widened to 64 bits, a 32-bit 5.7 would show as 5.699999809265137.
        match self.element.size {
            8 => write!(formatter, "{:?}", self.value),
            _ => write!(formatter, "{:?}", self.value as f32),
        }
    }
}
