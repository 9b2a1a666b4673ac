//! Whole numbers, read exactly from a column of any type that can hold them.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType, downcast_integer_array};
use arrow_buffer::i256;
use arrow_cast::display::array_value_to_string;
use arrow_schema::DataType;

use crate::formats::binary::{Element, Kind};
use crate::game::{Pair, Word};
use crate::rows::{Flaw, Marks, excerpt, is_null, trim};

/// Why a cell holds no whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotWhole {
    /// A null, a NaN, or a string that text takes for a null.
    Missing,
    NotANumber,
    Fraction,
    /// A float so large that other integers round to it.
    Rounded,
    /// A string whose one mark could be a decimal mark or separate thousands.
    Ambiguous,
    /// Too large to be read to its last digit.
    Huge,
}

type Value = Result<i128, NotWhole>;

/// Gives the value in a row.
pub type Values<'a> = Box<dyn Fn(usize) -> Value + 'a>;

/// Whether [`values`] can read a column of this type.
pub fn holds_numbers(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => holds_numbers(values),
        DataType::Null | DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => true,
        other => other.is_numeric(),
    }
}

/// The plain way to read a column that [`holds_numbers`].
pub fn values(array: &dyn Array, marks: Marks) -> Values<'_> {
    let valid: Values<'_> = downcast_integer_array!(
        array => Box::new(move |row| Ok(array.value(row).into())),
        DataType::Float16 => floats::<Float16Type>(array, |value| value.to_f64()),
        DataType::Float32 => floats::<Float32Type>(array, f64::from),
        DataType::Float64 => floats::<Float64Type>(array, |value| value),
        DataType::Decimal32(..) => decimals::<Decimal32Type>(array, i256::from),
        DataType::Decimal64(..) => decimals::<Decimal64Type>(array, i256::from),
        DataType::Decimal128(..) => decimals::<Decimal128Type>(array, i256::from_i128),
        DataType::Decimal256(..) => decimals::<Decimal256Type>(array, |value| value),
        DataType::Utf8 => Box::new(move |row| parse(array.as_string::<i32>().value(row), marks)),
        DataType::LargeUtf8 => {
            Box::new(move |row| parse(array.as_string::<i64>().value(row), marks))
        }
        DataType::Utf8View => Box::new(move |row| parse(array.as_string_view().value(row), marks)),
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let dictionary = array.as_any_dictionary();
            let (keys, entries) = (dictionary.normalized_keys(), values(dictionary.values(), marks));
            Box::new(move |row| entries(keys[row]))
        }
        _ => Box::new(|_| Err(NotWhole::Missing)),
    );
    Box::new(move |row| if array.is_null(row) { Err(NotWhole::Missing) } else { valid(row) })
}

fn floats<T: ArrowPrimitiveType>(array: &dyn Array, widen: fn(T::Native) -> f64) -> Values<'_> {
    let array = array.as_primitive::<T>();
    let max_exact = Element::little_endian(Kind::Float, size_of::<T::Native>()).max_value();
    Box::new(move |row| match widen(array.value(row)) {
        value if value.is_nan() => Err(NotWhole::Missing),
        value if value.is_infinite() => Err(NotWhole::NotANumber),
        value if value.fract() != 0.0 => Err(NotWhole::Fraction),
        value if value.abs() > max_exact as f64 => Err(NotWhole::Rounded),
        value => Ok(value as i128),
    })
}

fn decimals<T: DecimalType>(array: &dyn Array, widen: fn(T::Native) -> i256) -> Values<'_> {
    let array = array.as_primitive::<T>();
    let power = i256::from_i128(10).checked_pow(array.scale().unsigned_abs().into());
    Box::new(move |row| {
        let (digits, power) = (widen(array.value(row)), power.ok_or(NotWhole::NotANumber)?);
        let whole = if array.scale() < 0 {
            digits.checked_mul(power)
        } else if digits.wrapping_rem(power) == i256::ZERO {
            digits.checked_div(power)
        } else {
            return Err(NotWhole::Fraction);
        };
        let beyond = if digits.is_negative() { NotWhole::NotANumber } else { NotWhole::Huge };
        whole.and_then(i256::to_i128).ok_or(beyond)
    })
}

fn parse(text: &str, marks: Marks) -> Value {
    let cell = trim(text.as_bytes());
    marks.parse_signed(cell).map_err(|flaw| match flaw {
        _ if is_null(cell) => NotWhole::Missing,
        Flaw::Fraction => NotWhole::Fraction,
        Flaw::Ambiguous => NotWhole::Ambiguous,
        Flaw::TooLarge => NotWhole::Huge,
        _ => NotWhole::NotANumber,
    })
}

/// A cell as a message may show it.
pub fn show(array: &dyn Array, row: usize) -> String {
    let cell = array.slice(row, 1);
    if cell.logical_null_count() > 0 {
        return "null".into();
    }
    excerpt(array_value_to_string(&cell, 0).unwrap_or_default().as_bytes())
}

/// The fast path: copies a column to one `side` of `queries`. Returns false, having written anything
/// there, unless it has a common type and only whole numbers from `min` to `max`.
pub fn copy_clean<Q: Word>(
    array: &dyn Array,
    queries: &mut [Pair<Q>],
    side: usize,
    [min, max]: [u64; 2],
) -> bool {
    let copier = Copier { array, queries, side, min, max };
    // Read without a sign, a negative value is above every board.
    array.null_count() == 0
        && match array.data_type() {
            DataType::Int32 => copier.run::<Int32Type>(|value| i64::from(value) as u64),
            DataType::Int64 => copier.run::<Int64Type>(|value| value as u64),
            DataType::UInt32 => copier.run::<UInt32Type>(u64::from),
            DataType::UInt64 => copier.run::<UInt64Type>(|value| value),
            DataType::Float64 => copier.run::<Float64Type>(|value| {
                let integer = value as i64;
                if integer as f64 == value && integer < 1 << 53 { integer as u64 } else { u64::MAX }
            }),
            _ => false,
        }
}

struct Copier<'a, Q> {
    array: &'a dyn Array,
    queries: &'a mut [Pair<Q>],
    side: usize,
    min: u64,
    max: u64,
}

impl<Q: Word> Copier<'_, Q> {
    fn run<T: ArrowPrimitiveType>(self, read: impl Fn(T::Native) -> u64) -> bool {
        let Self { array, queries, side, min, max } = self;
        let (span, mut is_clean) = (max.min(i64::MAX as u64).saturating_sub(min), true);
        for (query, &value) in queries.iter_mut().zip(array.as_primitive::<T>().values()) {
            let position = read(value);
            is_clean &= position.wrapping_sub(min) <= span;
            query[side] = Q::narrow(position);
        }
        is_clean
    }
}
