//! Converts between Parquet's and Arrow's types where the `parquet` crate alone would lose values.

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

use crate::formats::columnar::{
    SPARK_SCHEMA, cast_exactly, expand_dictionaries, map_arrays, map_leaves,
};
use crate::formats::guard::Fault;

const DAY_TIME: DataType = DataType::Interval(IntervalUnit::DayTime);

/// Adds to `footer` the Arrow type in which to read each column.
pub fn choose_read_types(footer: ParquetMetaData) -> Result<ArrowReaderMetadata, ParquetError> {
    let file = footer.file_metadata();
    let has_key =
        |key| file.key_value_metadata().into_iter().flatten().any(|entry| entry.key == key);
    let has_arrow_types = has_key(ARROW_SCHEMA_META_KEY);
    // INT96 does not say whether it has a zone. Spark and Hive, which use this library, mean UTC.
    let is_from_java = file.created_by().is_some_and(|writer| writer.starts_with("parquet-mr"));
    let int96_zone = (is_from_java || has_key(SPARK_SCHEMA)).then(|| Arc::from("UTC"));
    let inferred = ArrowReaderMetadata::try_new(Arc::new(footer), ArrowReaderOptions::new())?;
    let mut leaves = inferred.parquet_schema().columns().iter();
    let schema = map_leaves(inferred.schema(), |mut field| {
        let Some(leaf) = leaves.next() else { return field };
        match (leaf.physical_type(), leaf.logical_type_ref()) {
            // Spark's times. In nanoseconds, those outside the years 1677 to 2262 would wrap.
            (Type::INT96, _) if !has_arrow_types => {
                field.set_data_type(DataType::Timestamp(TimeUnit::Microsecond, int96_zone.clone()));
            }
            // The decoder cannot make a dictionary of booleans.
            (Type::BOOLEAN, _) if field.data_type() != &DataType::Null => {
                field.set_data_type(DataType::Boolean);
            }
            // Arrow's times have no zone. This key tells the Parquet writer to restore it.
            (_, Some(LogicalType::Time(time))) if time.is_adjusted_to_u_t_c => {
                field.metadata_mut().insert("adjusted_to_utc", "");
            }
            _ => {}
        }
        field
    });
    if &schema == inferred.schema().as_ref() { Ok(inferred) } else { with_types(&inferred, schema) }
}

fn with_types(
    file: &ArrowReaderMetadata,
    schema: Schema,
) -> Result<ArrowReaderMetadata, ParquetError> {
    let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
    ArrowReaderMetadata::try_new(file.metadata().clone(), options)
}

/// The decoder reads either the days and time of an interval, or its months. Returns the types that
/// make it read the months, or `None` if `column` has no intervals.
pub fn with_interval_months(
    file: &ArrowReaderMetadata,
    column: usize,
) -> Result<Option<ArrowReaderMetadata>, ParquetError> {
    let in_months = |schema: &Schema| {
        map_leaves(schema, |field| match field.data_type() {
            &DAY_TIME => field.with_data_type(DataType::Interval(IntervalUnit::YearMonth)),
            _ => field,
        })
    };
    let one_column = Schema::new([file.schema().fields()[column].clone()]);
    if in_months(&one_column) == one_column {
        return Ok(None);
    }
    with_types(file, in_months(file.schema())).map(Some)
}

/// Fails if `array` has an interval with months, or with milliseconds that overflowed Arrow's i32.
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
        "this record or a later one has an interval of months or years, or of more than 596 hours, \
         which cannot be copied; cast the column to text"
            .into(),
    ))
}

/// The type to store instead of a date or time type that Parquet would hold as bare integers.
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

/// The same values in types that Parquet has, with their dictionaries expanded.
pub fn to_storable(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let array = expand_dictionaries(array)?;
    // The `parquet` crate would panic on a union.
    map_arrays(&array, |data_type| matches!(data_type, DataType::Union(..)), &mut |_| {
        Err(ArrowError::SchemaError("Parquet has no union type".into()))
    })?;
    map_arrays(&array, |data_type| substitute(data_type).is_some(), &mut |values| {
        let data_type = substitute(values.data_type()).expect("it has a substitute");
        cast_exactly(values, &data_type)
            .ok_or_else(|| ArrowError::CastError(format!("a value does not fit {data_type}")))
    })
}

/// The Arrow schema to put in the footer of a file that is written from `schema`.
pub fn declared_schema(schema: &Schema) -> Schema {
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
        // The file lists categories as they appear, so readers must not take them for ordered.
        field.with_data_type(data_type).with_dict_is_ordered(false)
    })
}
