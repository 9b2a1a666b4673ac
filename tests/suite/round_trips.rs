//! Random tables come through every pair of formats unchanged.

use std::io::Cursor;
use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, DictionaryArray, FixedSizeListArray, Int32Array, Int64Array, ListArray,
    RecordBatch, StructArray,
};
use arrow_buffer::OffsetBuffer;
use arrow_cast::cast;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{DataType, Field, TimeUnit};
use hideseek::formats::Format;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::{option, sample};

use crate::seeded::seeded;
use crate::support::{Sandbox, to_csv};

/// Converts `input` to each format that `fits`, each result to each of those again, and that to the
/// format `last`. Returns every outcome, with the formats that it went through.
fn through_pairs(
    input: &[u8],
    fits: fn(Format) -> bool,
    flags: &str,
    last: Format,
) -> Vec<(String, Vec<u8>)> {
    let sandbox = Sandbox::new();
    let convert = |bytes: &[u8], from: Format, to: Format| {
        sandbox.pipe(bytes, &format!("convert --from {from} --to {to} {flags}")).bytes().to_vec()
    };
    let formats = || Format::ALL.iter().copied().filter(|&it| it.is_written() && fits(it));
    let mut outcomes = vec![];
    for first in formats() {
        let once = convert(input, last, first);
        for second in formats() {
            let twice = convert(&once, first, second);
            outcomes.push((format!("{first} and {second}"), convert(&twice, second, last)));
        }
    }
    outcomes
}

/// Text that is easy to take for something else. An empty cell is a null.
fn cell() -> impl Strategy<Value = String> {
    let traps = ["", "007", "1e999", "null", "true", "=1+1", "#1", " a ", "[1, 2]", "\u{feff}a"];
    prop_oneof![
        sample::select(traps.to_vec()).prop_map(String::from),
        "[a1,;|\"'\\\\\t\n\r {}é🙂]{1,8}",
    ]
}

fn leaf_type() -> impl Strategy<Value = DataType> {
    use DataType::*;
    let instant = Timestamp(TimeUnit::Microsecond, Some("+09:00".into()));
    let numbers = [Boolean, Int8, UInt16, Int32, UInt32, Int64, UInt64, Float32, Float64];
    let others = [Decimal128(30, 2), Utf8, LargeUtf8, Utf8View, Binary, Date32, instant];
    sample::select([&numbers[..], &others, &[Duration(TimeUnit::Nanosecond)]].concat())
}

/// A column of so many `rows`, which may be nested or a dictionary.
fn column(rows: usize) -> impl Strategy<Value = ArrayRef> {
    let values = vec(option::of(prop_oneof![-3_i64..3, any::<i64>()]), 2 * rows);
    (values, leaf_type(), 0..5).prop_map(move |(values, data_type, nesting)| -> ArrayRef {
        let leaves = cast(&Int64Array::from(values), &data_type).unwrap();
        let item = Arc::new(Field::new("item", data_type.clone(), true));
        let (flat, nulls) = (leaves.slice(0, rows), leaves.slice(rows, rows).logical_nulls());
        match nesting {
            0 => {
                let offsets = OffsetBuffer::from_lengths((0..rows).map(|row| row % 3));
                Arc::new(ListArray::new(item, offsets, leaves, nulls))
            }
            1 => Arc::new(FixedSizeListArray::new(item, 2, leaves, None)),
            2 => Arc::new(StructArray::new([item].into(), vec![flat], nulls)),
            3 if data_type == DataType::Utf8 => {
                let keys = Int32Array::from_iter_values((0..rows as i32).rev());
                Arc::new(DictionaryArray::new(keys, flat))
            }
            _ => flat,
        }
    })
}

fn typed_table() -> impl Strategy<Value = RecordBatch> {
    (1_usize..40).prop_flat_map(|rows| vec(column(rows), 12)).prop_map(|columns| {
        let positions: ArrayRef = Arc::new(Int32Array::from(vec![5; columns[0].len()]));
        let named = columns.into_iter().enumerate().map(|(index, it)| (format!("c{index}"), it));
        let ends = ["n", "k"].map(|name| (name.to_owned(), positions.clone()));
        RecordBatch::try_from_iter(named.chain(ends)).unwrap()
    })
}

/// `column`, with its values in place of a dictionary's keys.
fn plain(column: &ArrayRef) -> ArrayRef {
    match column.data_type() {
        DataType::Dictionary(_, values) => cast(column, values).unwrap(),
        _ => column.clone(),
    }
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn queries(queries in vec([0..1_u64 << 31, 0..3_u64], 1..300)) {
        let csv = to_csv(&queries);
        for (formats, result) in through_pairs(csv.as_bytes(), |_| true, "--max 3e9", Format::CSV) {
            prop_assert_eq!(str::from_utf8(&result).unwrap(), &csv, "{}", formats);
        }
    }

    #[test]
    fn kept_text(rows in vec((cell(), cell(), 0..=100_000, 0..=100_000), 1..100)) {
        let mut table = csv::Writer::from_writer(b"a,b,n,k\n".to_vec());
        rows.iter().for_each(|row| table.serialize(row).unwrap());
        let (table, flags) = (table.into_inner().unwrap(), "--keep all --verbatim");
        for (formats, result) in through_pairs(&table, Format::has_named_columns, flags, Format::CSV) {
            let read: Result<Vec<(String, String, i32, i32)>, _> =
                csv::Reader::from_reader(&result[..]).deserialize().collect();
            prop_assert_eq!(&read.unwrap(), &rows, "{}", formats);
        }
    }

    #[test]
    fn kept_types(table in typed_table()) {
        let mut writer = StreamWriter::try_new(vec![], &table.schema()).unwrap();
        writer.write(&table).unwrap();
        let stream = writer.into_inner().unwrap();
        let is_typed = |format| [Format::PARQUET, Format::ARROW, Format::FEATHER].contains(&format);
        for (formats, result) in through_pairs(&stream, is_typed, "--keep all", Format::ARROW_STREAM) {
            let read = StreamReader::try_new(Cursor::new(result), None).unwrap().next().unwrap().unwrap();
            prop_assert_eq!(read.num_columns(), table.num_columns());
            for (read, written) in read.columns().iter().zip(table.columns()) {
                prop_assert_eq!(read.data_type(), written.data_type(), "{}", formats);
                prop_assert_eq!(&plain(read), &plain(written), "{}", formats);
            }
        }
    }
}
