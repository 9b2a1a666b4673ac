//! The number types of binary files, and their exact values.

use crate::rows::Flaw;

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
    #[inline]
    pub fn read(self, bytes: &[u8]) -> Result<i128, Flaw> {
        let (bits, spare_bits) = (self.bits(bytes), 64 - 8 * self.size);
        match self.kind {
            Kind::Unsigned => Ok(bits.into()),
            Kind::Signed => Ok(((bits << spare_bits) as i64 >> spare_bits).into()),
            Kind::Float => Flaw::check_float(self.float(bits), self.max_value()),
        }
    }

    /// That value, whatever it is, for a message.
    pub fn show(self, bytes: &[u8]) -> String {
        match self.read(bytes) {
            Ok(integer) => integer.to_string(),
            Err(_) if self.size == 8 => format!("{:?}", self.float(self.bits(bytes))),
            // Widened to 64 bits, a 32-bit 5.7 would show as 5.699999809265137.
            Err(_) => format!("{:?}", self.float(self.bits(bytes)) as f32),
        }
    }

    #[inline]
    fn bits(self, bytes: &[u8]) -> u64 {
        let bytes = bytes[..self.size].iter();
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.big_endian { bytes.fold(0, push) } else { bytes.rfold(0, push) }
    }

    fn float(self, bits: u64) -> f64 {
        match self.size {
            2 => half_to_f64(bits as u16),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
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
