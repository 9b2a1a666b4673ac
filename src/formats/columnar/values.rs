//! Whole numbers, read exactly from a column of any type that can hold them.

use std::ops::RangeInclusive;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType, downcast_integer_array};
use arrow_buffer::i256;
use arrow_cast::display::array_value_to_string;
use arrow_schema::DataType;

use super::arrays::dictionary_keys;
use crate::game::{Pair, Word};
use crate::rows::{Flaw, Marks, excerpt, is_null, trim};

/// Reads the cell in a row of one column.
pub type CellReader<'a> = Box<dyn Fn(usize) -> Result<i128, Flaw> + 'a>;

/// Whether [`values`] can read a column of this type.
pub fn holds_numbers(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => holds_numbers(values),
        DataType::Null | DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => true,
        other => other.is_numeric(),
    }
}

/// Reads any column that [`holds_numbers`], a cell at a time.
pub fn values(array: &dyn Array, marks: Marks) -> CellReader<'_> {
    let read_valid: CellReader<'_> = downcast_integer_array!(
        array => Box::new(move |row| Ok(array.value(row).into())),
        DataType::Float16 => floats::<Float16Type>(array, 11, |value| value.to_f64()),
        DataType::Float32 => floats::<Float32Type>(array, f32::MANTISSA_DIGITS, f64::from),
        DataType::Float64 => floats::<Float64Type>(array, f64::MANTISSA_DIGITS, |value| value),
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
            let keys = dictionary_keys(array);
            let entries = values(array.as_any_dictionary().values(), marks);
            Box::new(move |row| entries(keys[row]))
        }
        _ => Box::new(|_| Err(Flaw::Null)),
    );
    let nulls = array.nulls();
    let is_null = move |row| nulls.is_some_and(|nulls| nulls.is_null(row));
    Box::new(move |row| if is_null(row) { Err(Flaw::Null) } else { read_valid(row) })
}

fn floats<T: ArrowPrimitiveType>(
    array: &dyn Array,
    mantissa_bits: u32,
    widen: fn(T::Native) -> f64,
) -> CellReader<'_> {
    let array = array.as_primitive::<T>();
    let max_exact = (1_u64 << mantissa_bits) - 1;
    Box::new(move |row| match widen(array.value(row)) {
        value if value.is_nan() => Err(Flaw::Null),
        value => Flaw::check_float(value, max_exact),
    })
}

fn decimals<T: DecimalType>(array: &dyn Array, widen: fn(T::Native) -> i256) -> CellReader<'_> {
    let array = array.as_primitive::<T>();
    let power = i256::from_i128(10).checked_pow(array.scale().unsigned_abs().into());
    Box::new(move |row| {
        let (digits, power) = (widen(array.value(row)), power.ok_or(Flaw::NotANumber)?);
        let whole = if array.scale() < 0 {
            digits.checked_mul(power)
        } else if digits.wrapping_rem(power) == i256::ZERO {
            digits.checked_div(power)
        } else {
            return Err(Flaw::Fraction);
        };
        let too_large = if digits.is_negative() { Flaw::Negative } else { Flaw::TooLarge };
        whole.and_then(i256::to_i128).ok_or(too_large)
    })
}

fn parse(text: &str, marks: Marks) -> Result<i128, Flaw> {
    let cell = trim(text.as_bytes());
    marks.parse_signed(cell).map_err(|flaw| if is_null(cell) { Flaw::Null } else { flaw })
}

/// The text of a cell, shortened for a message.
pub fn show(array: &dyn Array, row: usize) -> String {
    let cell = array.slice(row, 1);
    if cell.logical_null_count() > 0 {
        return "null".into();
    }
    excerpt(array_value_to_string(&cell, 0).unwrap_or_default().as_bytes())
}

/// The fast path: copies a column to one `side` of `queries`. Returns whether the column has a common
/// type and only whole numbers on the `board`. If not, that side holds arbitrary values.
pub fn copy_clean<Q: Word>(
    array: &dyn Array,
    queries: &mut [Pair<Q>],
    side: usize,
    board: &RangeInclusive<u64>,
) -> bool {
    if array.null_count() > 0 {
        return false;
    }
    let board = [*board.start(), *board.end().min(&(i64::MAX as u64))];
    // Read without a sign, a negative value is above every board.
    match array.data_type() {
        DataType::Int32 => copy::<Int32Type, Q>(array, queries, side, board, |x| x as i64 as u64),
        DataType::Int64 => copy::<Int64Type, Q>(array, queries, side, board, |x| x as u64),
        DataType::UInt32 => copy::<UInt32Type, Q>(array, queries, side, board, u64::from),
        DataType::UInt64 => copy::<UInt64Type, Q>(array, queries, side, board, |x| x),
        DataType::Float64 => copy::<Float64Type, Q>(array, queries, side, board, |float| {
            let integer = float as i64;
            if integer as f64 == float && integer < 1 << 53 { integer as u64 } else { u64::MAX }
        }),
        _ => false,
    }
}

fn copy<T: ArrowPrimitiveType, Q: Word>(
    array: &dyn Array,
    queries: &mut [Pair<Q>],
    side: usize,
    [min, max]: [u64; 2],
    to_position: impl Fn(T::Native) -> u64,
) -> bool {
    let (span, mut is_clean) = (max.saturating_sub(min), true);
    for (query, &value) in queries.iter_mut().zip(array.as_primitive::<T>().values()) {
        let position = to_position(value);
        is_clean &= position.wrapping_sub(min) <= span;
        query[side] = Q::narrow(position);
    }
    is_clean
}
