//! Parquet, Arrow and xlsx: bad values, damage and limits. `test_peers.py` has other programs' files.

use std::io::Cursor;
use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder, UnionBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_ipc::CompressionType;
use arrow_ipc::reader::FileReader;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use hideseek::formats::{Format, Next, QueryReader, RawChunk};
use hideseek::internals::{Chunk, Width};
use hideseek::io::Input;
use hideseek::rows::{Keep, Notes, ReadOptions};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::support::{ANSWERS, QUERIES, Sandbox, to_csv};
use crate::workbook::zip_workbook;

const EXTENSIONS: [&str; 4] = ["parquet", "arrow", "feather", "arrows"];

/// A table with these values of K, and 5 for each N.
fn table(k: impl Array + 'static) -> RecordBatch {
    let n: ArrayRef = Arc::new(Int64Array::from(vec![5; k.len()]));
    RecordBatch::try_from_iter([("n", n), ("k", Arc::new(k))]).unwrap()
}

/// A table of good queries, with a third column.
fn table_with_tags(tags: impl Array + 'static) -> RecordBatch {
    let fives: ArrayRef = Arc::new(Int64Array::from(vec![5; tags.len()]));
    let columns = [("n", fives.clone()), ("k", fives), ("tags", Arc::new(tags))];
    RecordBatch::try_from_iter(columns).unwrap()
}

pub fn to_parquet(table: &RecordBatch) -> Vec<u8> {
    let zstd = WriterProperties::builder().set_compression(Compression::ZSTD(Default::default()));
    let mut writer = ArrowWriter::try_new(vec![], table.schema(), Some(zstd.build())).unwrap();
    writer.write(table).unwrap();
    writer.into_inner().unwrap()
}

fn to_arrow(table: &RecordBatch) -> Vec<u8> {
    let zstd = IpcWriteOptions::default().try_with_compression(Some(CompressionType::ZSTD));
    let mut writer =
        FileWriter::try_new_with_options(vec![], &table.schema(), zstd.unwrap()).unwrap();
    writer.write(table).unwrap();
    writer.into_inner().unwrap()
}

/// A workbook of one sheet, from the XML of its `rows` and its shared `strings`.
pub fn to_xlsx(rows: &str, strings: &str) -> Vec<u8> {
    let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    zip_workbook(&[("sharedStrings", strings.as_bytes()), ("worksheets/sheet1", sheet.as_bytes())])
}

const ONE_ROW: &str = r#"<row r="1"><c r="A1"><v>5</v></c><c r="B1"><v>17</v></c></row>"#;
const NO_STRINGS: &str = "<sst></sst>";

/// Each chunk of a file, up to one with a fault.
fn read(
    bytes: &[u8],
    format: Format,
    options: &ReadOptions,
) -> hideseek::Result<Vec<(Chunk, Notes)>> {
    let input = Input::from_reader("q", Cursor::new(bytes.to_vec()));
    let mut reader = QueryReader::from_input(input, Some(format), options, 2..=100_000)?;
    let (mut raw, mut chunks) = (RawChunk::default(), Vec::<(Chunk, Notes)>::new());
    while chunks.last().is_none_or(|(_, notes)| notes.fault.is_none())
        && reader.read(16, &mut raw)? != Next::End
    {
        let (mut chunk, mut notes) = (Chunk::new(Width::Wide), Notes::default());
        raw.decode(&mut chunk, &mut notes);
        chunks.push((chunk, notes));
    }
    Ok(chunks)
}

#[test]
fn every_command_reads_and_writes_them() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", to_csv(&QUERIES));
    sandbox.run("precompute --sources 3,5 --max 20 -o t.csv").bytes();
    for extension in EXTENSIONS {
        let run = |command: &str| sandbox.run(&command.replace("EXT", extension));
        run("convert q.csv -o q.EXT.gz").bytes();
        assert_eq!(run("solve q.EXT.gz").text(), ANSWERS);
        run("solve q.csv -o a.EXT").bytes();
        assert!(run("check q.EXT.gz a.EXT").text().contains("5 right"));
        assert_eq!(sandbox.pipe(run("solve q.csv --to EXT").bytes(), "solve").text(), ANSWERS);
        run("precompute --sources 3,5 --max 20 -o t.EXT").bytes();
        assert_eq!(run("solve t.EXT --max 20").text(), sandbox.text("t.csv"));
        assert!(run("check t.csv t.EXT --max 20").text().contains("42 right"));
    }
}

#[test]
fn bytes_do_not_depend_on_threads_or_engine() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --count 140k --max 300 -o q.parquet").bytes();
    for extension in ["parquet", "feather"] {
        let solve =
            |flags| sandbox.run(&format!("solve q.parquet --max 300 --to {extension} {flags}"));
        let expected = solve("--threads 1");
        for flags in ["--threads 5", "--engine bfs --memory 8M"] {
            assert!(solve(flags).bytes() == expected.bytes(), "{extension} {flags}");
        }
    }
}

#[test]
fn a_bad_value_is_named_with_its_row_and_column() {
    let decimals = Decimal128Array::from(vec![1700, 1750]).with_precision_and_scale(9, 2).unwrap();
    let dictionary: DictionaryArray<Int8Type> = ["17", "x"].into_iter().collect();
    let cases = [
        (table(Int64Array::from(vec![Some(17), None])), "--append"),
        (table(Int8Array::from(vec![17, -1])), "`-1` is negative"),
        (table(UInt64Array::from(vec![17, u64::MAX])), "raise --max"),
        (table(Float64Array::from(vec![17.0, 2.5])), "`2.5` is not a whole number"),
        (table(Float32Array::from(vec![17.0, 16_777_216.0])), "may have been rounded"),
        (table(decimals), "`17.50` is not a whole number"),
        (table(StringArray::from(vec![" 17", "1.000"])), "--decimal"),
        (table(dictionary), "`x` is not a number"),
    ];
    let sandbox = Sandbox::new();
    for (table, reason) in cases {
        for bytes in [to_parquet(&table), to_arrow(&table)] {
            sandbox.pipe(&bytes, "solve").says(1, &["record 2: column 2 (`k`)", reason]);
            let ran = sandbox.pipe(&bytes, "solve --rejects r.csv");
            assert_eq!(ran.text(), "row,n,k,steps,ways\n0,5,17,4,2\n");
        }
    }
    let dates = to_parquet(&table(Date32Array::from(vec![17])));
    sandbox.pipe(dates, "solve").says(1, &["column 2 (`k`)", "Date32"]);
}

#[test]
fn the_fast_path_agrees_with_the_general_one() {
    let fast = ReadOptions { skips_bad_rows: true, ..ReadOptions::default() };
    let plain = ReadOptions { fast: None, ..fast.clone() };
    for edge in [-1, 0, 1, 2, 100_000, 100_001, (1 << 32) + 5, i64::MAX, i64::MIN] {
        let tables = [
            table(Int32Array::from(vec![7, edge as i32])),
            table(Int64Array::from(vec![7, edge])),
            table(UInt32Array::from(vec![7, edge as u32])),
            table(UInt64Array::from(vec![7, edge as u64])),
            table(Float64Array::from(vec![7.0, edge as f64, 7.5, f64::NAN])),
        ];
        for bytes in tables.iter().map(to_arrow) {
            let [fast, plain] =
                [&fast, &plain].map(|way| read(&bytes, Format::ARROW, way).unwrap());
            assert_eq!(fast, plain, "{edge}");
        }
    }
}

#[test]
fn no_damaged_byte_panics_and_no_truncated_file_passes() {
    let table = table(["17", "18", "17"].into_iter().collect::<DictionaryArray<Int8Type>>());
    let options = ReadOptions { keep: Some(Keep::Table), ..ReadOptions::default() };
    let files = [
        (Format::PARQUET, to_parquet(&table)),
        (Format::ARROW, to_arrow(&table)),
        (Format::XLSX, to_xlsx(ONE_ROW, NO_STRINGS)),
    ];
    for (format, bytes) in files {
        assert!(read(&bytes, format, &options).unwrap()[0].0.rows() > 0);
        for index in 0..bytes.len() {
            assert!(read(&bytes[..index], format, &options).is_err(), "{format} cut at {index}");
            for mask in [0x01, 0x7f, 0xff] {
                let mut damaged = bytes.clone();
                damaged[index] ^= mask;
                // Not every byte is under a checksum, so some damage reads as other data.
                drop(read(&damaged, format, &options));
            }
        }
    }
}

#[test]
fn a_damaged_page_or_stream_is_named() {
    let sandbox = Sandbox::new();
    let mut bytes = to_parquet(&table(Int64Array::from(vec![17])));
    bytes[4..12].fill(0);
    sandbox
        .write("q.parquet", bytes)
        .run("solve q.parquet")
        .says(1, &["record 1: column 1", "damaged"]);
    let stream = sandbox.run("generate --count 9 --to arrows").bytes().to_vec();
    sandbox.pipe(&stream[..stream.len() - 20], "solve").says(1, &["truncated"]);
    sandbox.pipe(stream.repeat(2), "solve").says(1, &["more follows"]);
}

/// A row count of 0 is the dangerous case, as no chunk would read the batch.
#[test]
fn damage_to_a_batch_never_drops_its_rows_silently() {
    let batch = table(Int64Array::from(vec![17; 4]));
    let mut writer = StreamWriter::try_new(vec![], &batch.schema()).unwrap();
    let start = writer.get_ref().len();
    writer.write(&batch).unwrap();
    let end = writer.get_ref().len();
    writer.write(&batch).unwrap();
    let bytes = writer.into_inner().unwrap();

    let options = ReadOptions::default();
    for index in start..end {
        let mut damaged = bytes.clone();
        damaged[index] = 0;
        let Ok(chunks) = read(&damaged, Format::ARROW_STREAM, &options) else { continue };
        let rows: usize = chunks.iter().map(|(chunk, _)| chunk.rows()).sum();
        let has_fault = chunks.iter().any(|(_, notes)| notes.fault.is_some());
        assert!(has_fault || rows == 8, "{rows} rows with a zero at {index}");
    }
}

#[test]
fn dictionary_entries_that_print_alike_stay_apart() {
    let mut lists = ListBuilder::new(StringBuilder::new());
    lists.append_value([Some("red"), Some("blue")]);
    lists.append_value([Some("red, blue")]);
    lists.append_value([None::<&str>]);
    lists.append_value([Some("")]);
    let tags = DictionaryArray::new(Int8Array::from(vec![3, 1, 0, 2]), Arc::new(lists.finish()));
    let input = to_arrow(&table_with_tags(tags.clone()));

    let ran = Sandbox::new().pipe(input, "solve --append --to arrow");
    let mut output = FileReader::try_new(Cursor::new(ran.bytes()), None).unwrap();
    let output = output.next().unwrap().unwrap();
    let copied = output["tags"].as_dictionary::<Int8Type>();
    assert_eq!((copied.keys(), copied.values()), (tags.keys(), tags.values()));
}

#[test]
fn a_union_is_refused_for_parquet() {
    let mut tags = UnionBuilder::new_sparse();
    tags.append::<Int8Type>("small", 1).unwrap();
    let input = to_arrow(&table_with_tags(tags.build().unwrap()));
    Sandbox::new().pipe(input, "solve --append --to parquet").says(1, &["union", "write Arrow"]);
}

#[test]
fn the_other_byte_order_is_named() {
    use arrow_ipc::{Endianness, MessageBuilder, MessageHeader, SchemaBuilder};
    let mut builder = flatbuffers::FlatBufferBuilder::new();
    let mut schema = SchemaBuilder::new(&mut builder);
    schema.add_endianness(if cfg!(target_endian = "big") {
        Endianness::Little
    } else {
        Endianness::Big
    });
    let schema = schema.finish().as_union_value();
    let mut message = MessageBuilder::new(&mut builder);
    message.add_header_type(MessageHeader::Schema);
    message.add_header(schema);
    let message = message.finish();
    builder.finish(message, None);
    let header = builder.finished_data();
    let stream = [&[0xff; 4], &(header.len() as u32).to_le_bytes(), header].concat();
    let ran = Sandbox::new().pipe(stream, "solve");
    assert!(!ran.says(1, &["big-endian"]).stderr.contains("damaged"));
}

#[test]
fn a_small_file_that_expands_past_the_budget_is_refused() {
    let huge = "1".repeat(20 << 20);
    let table = table(StringArray::from(vec![huge.as_str()]));
    let sandbox = Sandbox::new();
    for bytes in [
        to_parquet(&table),
        to_arrow(&table),
        to_xlsx(ONE_ROW, &format!("<sst><si><t>{huge}</t></si></sst>")),
    ] {
        assert!(bytes.len() < 100_000);
        sandbox.pipe(bytes, "solve --memory 32M").says(1, &["expands to", "raise --memory"]);
    }
    let boastful = to_xlsx(ONE_ROW, r#"<sst uniqueCount="99999999999"></sst>"#);
    sandbox.pipe(boastful, "solve").says(1, &["damaged"]);
}

#[test]
fn outputs_that_are_not_written_are_refused_by_name() {
    let sandbox = Sandbox::new();
    for (name, word) in [("a.xlsx", "xlsx"), ("a.png", "png"), ("a.json", "JSON")] {
        for command in ["solve", "generate --count 1", "precompute --sources 1"] {
            sandbox.pipe("5 17", &format!("{command} -o {name}")).says(1, &[word, "parquet"]);
        }
    }
    assert!(sandbox.files().is_empty());
    sandbox.pipe("5 17", "solve --sheet S").says(2, &["--sheet is for xlsx"]);
}
