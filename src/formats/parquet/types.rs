//! Where the types of Parquet and Arrow differ, and the `parquet` crate would lose something.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{IntervalDayTimeType, IntervalYearMonthType};
use arrow_array::{Array, ArrayRef};
use arrow_schema::{ArrowError, DataType, Field, IntervalUnit, Schema, TimeUnit};
use parquet::arrow::ARROW_SCHEMA_META_KEY;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::{LogicalType, Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaData;

use crate::formats::columnar::{cast_exactly, map_arrays, map_leaves, spell_out};
use crate::formats::guard::Fault;

const DAY_TIME: DataType = DataType::Interval(IntervalUnit::DayTime);

/// The types to read the columns of a file in.
pub fn choose_for_reading(footer: ParquetMetaData) -> Result<ArrowReaderMetadata, ParquetError> {
    let mut entries = footer.file_metadata().key_value_metadata().into_iter().flatten();
    let has_arrow_types = entries.any(|entry| entry.key == ARROW_SCHEMA_META_KEY);
    let inferred = ArrowReaderMetadata::try_new(Arc::new(footer), ArrowReaderOptions::new())?;
    let mut leaves = inferred.parquet_schema().columns().iter();
    let schema = map_leaves(inferred.schema(), |mut field| {
        let Some(leaf) = leaves.next() else { return field };
        match (leaf.physical_type(), leaf.logical_type_ref()) {
            // Spark's times. In nanoseconds, those outside the years 1677 to 2262 would wrap.
            (Type::INT96, _) if !has_arrow_types => {
                field.set_data_type(DataType::Timestamp(TimeUnit::Microsecond, None));
            }
            // The decoder has no dictionaries of these.
            (Type::BOOLEAN, _) if field.data_type() != &DataType::Null => {
                field.set_data_type(DataType::Boolean);
            }
            (_, Some(LogicalType::Time(time))) if time.is_adjusted_to_u_t_c => {
                field.metadata_mut().insert("adjusted_to_utc", "");
            }
            _ => {}
        }
        field
    });
    if &schema == inferred.schema().as_ref() { Ok(inferred) } else { retyped(&inferred, schema) }
}

fn retyped(
    file: &ArrowReaderMetadata,
    schema: Schema,
) -> Result<ArrowReaderMetadata, ParquetError> {
    let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
    ArrowReaderMetadata::try_new(file.metadata().clone(), options)
}

/// The decoder gives the days and time of an interval, or else its months. These are the types
/// that give the months, if `column` has intervals.
pub fn months_of(
    file: &ArrowReaderMetadata,
    column: usize,
) -> Result<Option<ArrowReaderMetadata>, ParquetError> {
    let in_months = |schema: &Schema| {
        map_leaves(schema, |field| match field.data_type() {
            &DAY_TIME => field.with_data_type(DataType::Interval(IntervalUnit::YearMonth)),
            _ => field,
        })
    };
    let alone = Schema::new([file.schema().fields()[column].clone()]);
    if in_months(&alone) == alone {
        return Ok(None);
    }
    retyped(file, in_months(file.schema())).map(Some)
}

/// Fails if `array` has an interval of months, or one whose milliseconds have lost their top bit
/// to the sign.
pub fn check_intervals(array: &ArrayRef) -> Result<(), Fault> {
    let mut is_exact = true;
    map_arrays(array, |data_type| matches!(data_type, DataType::Interval(_)), &mut |intervals| {
        if let Some(months) = intervals.as_primitive_opt::<IntervalYearMonthType>() {
            is_exact &= months.iter().flatten().all(|months| months == 0);
        } else if let Some(spans) = intervals.as_primitive_opt::<IntervalDayTimeType>() {
            is_exact &= spans.iter().flatten().all(|span| span.milliseconds >= 0);
        }
        Ok(intervals.clone())
    })?;
    if is_exact {
        return Ok(());
    }
    Err(Fault::Unsupported(
        "an interval of months or years, or of more than 596 hours, cannot be copied; cast the \
         column to text"
            .into(),
    ))
}

/// The type that takes the place of one that Parquet would hold as bare integers.
fn substitute(data_type: &DataType) -> Option<DataType> {
    match data_type {
        DataType::Timestamp(TimeUnit::Second, zone) => {
            Some(DataType::Timestamp(TimeUnit::Millisecond, zone.clone()))
        }
        DataType::Time32(TimeUnit::Second) => Some(DataType::Time32(TimeUnit::Millisecond)),
        DataType::Date64 => Some(DataType::Date32),
        _ => None,
    }
}

/// The same values in types that Parquet has, with their dictionaries spelled out.
pub fn storable(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    map_arrays(&spell_out(array)?, |data_type| substitute(data_type).is_some(), &mut |values| {
        let data_type = substitute(values.data_type()).expect("it has a substitute");
        cast_exactly(values, &data_type)
            .ok_or_else(|| ArrowError::CastError(format!("a value does not fit {data_type}")))
    })
}

/// The Arrow types that a file written from `schema` tells its readers to use.
pub fn declared(schema: &Schema) -> Schema {
    let stored = |data_type: &DataType| substitute(data_type).unwrap_or_else(|| data_type.clone());
    map_leaves(schema, |field: Field| {
        let DataType::Dictionary(keys, values) = field.data_type() else {
            let data_type = stored(field.data_type());
            return field.with_data_type(data_type);
        };
        // Several parts may have more values together than the keys of the first can count.
        let keys = match **keys {
            DataType::Int8 | DataType::Int16 => DataType::Int32,
            DataType::UInt8 | DataType::UInt16 => DataType::UInt32,
            _ => DataType::clone(keys),
        };
        let data_type = DataType::Dictionary(keys.into(), stored(values).into());
        // The file lists the values as they appear, which must not pass for their order.
        field.with_data_type(data_type).with_dict_is_ordered(false)
    })
}
