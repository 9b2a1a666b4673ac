//! A column of sources or of targets, from NumPy or Arrow, and how its numbers become positions.

use std::fmt::Debug;

use half::f16;

/// Replaces a value that is not a position. Like a negative integer, it is off every board.
pub const NOT_A_POSITION: u64 = u64::MAX;

/// The N or the K of every row of a batch.
pub trait Column: Send + Sync {
    /// Writes the positions from row `first` on into element `end` (0 for N, 1 for K) of each of
    /// `queries`.
    fn read(&self, first: usize, queries: &mut [[u64; 2]], end: usize);

    /// Why the value in `row` is not a position on any board, or `None` if it is one.
    fn problem(&self, row: usize) -> Option<String>;

    /// All the values, if they are contiguous 64-bit integers.
    fn as_slice(&self) -> Option<&[i64]>;
}

/// A type of number that a column may hold.
pub trait Number: bytemuck::Pod + Debug + Send + Sync {
    const IS_64_BIT_INTEGER: bool = false;

    /// The number as a position, or 2^63 or more if it is not one.
    fn position(self) -> u64;

    /// As [`Column::problem`].
    fn problem(self) -> Option<String>;
}

pub fn integer_problem(value: i128) -> Option<String> {
    if value < 0 {
        Some(format!("{value} is negative; positions start at 0"))
    } else if value > i64::MAX.into() {
        Some(format!("{value} is too large; positions are below 2^63"))
    } else {
        None
    }
}

macro_rules! impl_integer {
    ($($integer:ty),*) => {$(
        impl Number for $integer {
            const IS_64_BIT_INTEGER: bool = Self::BITS == 64;

            #[inline]
            fn position(self) -> u64 {
                self as u64
            }

            fn problem(self) -> Option<String> {
                integer_problem(self.into())
            }
        }
    )*};
}
impl_integer!(i8, i16, i32, i64, u8, u16, u32, u64);

macro_rules! impl_float {
    ($($float:ty),*) => {$(
        impl Number for $float {
            #[inline]
            fn position(self) -> u64 {
                float_position(self.into(), Self::MANTISSA_DIGITS)
            }

            fn problem(self) -> Option<String> {
                float_problem(self, self.into(), Self::MANTISSA_DIGITS)
            }
        }
    )*};
}
impl_float!(f16, f32, f64);

/// From 2^`digits` on, several integers round to one float, so its position would be a guess.
#[inline]
fn float_position(value: f64, digits: u32) -> u64 {
    let whole = value as i64;
    if whole as f64 == value && whole >> digits == 0 { whole as u64 } else { NOT_A_POSITION }
}

fn float_problem(shown: impl Debug, value: f64, digits: u32) -> Option<String> {
    if float_position(value, digits) != NOT_A_POSITION {
        return None;
    }
    Some(if value.is_nan() {
        "NaN is not a position; drop such rows, or make them nulls and use append()".into()
    } else if value.fract() != 0.0 {
        format!("{shown:?} is not a whole number")
    } else if value < 0.0 {
        format!("{shown:?} is negative; positions start at 0")
    } else {
        format!("{shown:?} is a float of 2^{digits} or more, so it may be rounded; pass integers")
    })
}
