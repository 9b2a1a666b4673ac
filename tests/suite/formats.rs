//! Binary formats, `.npy`, compression and `convert`.

use std::io::{Read, Write};

use crate::support::{ANSWERS, QUERIES, Sandbox, to_csv};

fn npy(descr: &str, fortran_order: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran_order { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x02\x00", &(header.len() as u32).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn npy_in_every_integer_type_byte_order_and_memory_order() {
    let sandbox = Sandbox::new();
    // Long enough to be mapped and to take several pieces.
    let queries: Vec<[u64; 2]> = (0..40_000).map(|row| [row % 101, row % 127]).collect();
    for (size, kind, order) in [
        (1, 'u', '|'),
        (1, 'i', '|'),
        (2, 'i', '<'),
        (2, 'u', '>'),
        (4, 'i', '<'),
        (4, 'u', '>'),
        (8, 'u', '<'),
        (8, 'i', '>'),
    ] {
        for fortran_order in [false, true] {
            let by_column = [0, 1]
                .into_iter()
                .flat_map(|column| queries.iter().map(move |query| query[column]));
            let values: Vec<u64> =
                if fortran_order { by_column.collect() } else { queries.concat() };
            let bytes = |value: &u64| match order {
                '>' => value.to_be_bytes()[8 - size..].to_vec(),
                _ => value.to_le_bytes()[..size].to_vec(),
            };
            let data: Vec<u8> = values.iter().flat_map(bytes).collect();
            let file = npy(&format!("{order}{kind}{size}"), fortran_order, "(40000, 2)", &data);
            for ran in
                [sandbox.write("q.npy", &file).run("convert q.npy"), sandbox.pipe(&file, "convert")]
            {
                assert!(ran.text() == to_csv(&queries), "{order}{kind}{size} {fortran_order}");
            }
        }
    }
}

#[test]
fn npy_out_is_read_by_an_independent_reader() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "5,17\n1,2\n").run("solve q.csv -o a.npy").says(0, &[]);
    let file = sandbox.read("a.npy");
    assert_eq!(sandbox.run("solve q.csv --to npy").bytes(), file);
    let array = npyz::NpyFile::new(&file[..]).unwrap();
    assert_eq!(array.shape(), [2, 2]);
    assert_eq!(array.into_vec::<i32>().unwrap(), [4, 2, 1, 2]);
    let wide = sandbox.run("solve q.csv --to npy --moves +4 --fields k,steps,ways");
    assert_eq!(
        npyz::NpyFile::new(wide.bytes()).unwrap().into_vec::<i64>().unwrap(),
        [17, 3, 1, 2, -1, 0]
    );
}

#[test]
fn convert_goes_round_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", to_csv(&QUERIES));
    let names =
        ["q.csv", "q.bin", "q.npy.gz", "q.bin64.zst", "q.tsv.zst", "q.bin.gz", "q.npy", "r.csv.gz"];
    for pair in names.windows(2) {
        sandbox.run(&format!("convert {} -o {}", pair[0], pair[1])).says(0, &[]);
        assert_eq!(sandbox.run(&format!("solve {}", pair[1])).text(), ANSWERS, "{}", pair[1]);
    }
    let mut text = String::new();
    flate2::read::GzDecoder::new(&sandbox.read("r.csv.gz")[..]).read_to_string(&mut text).unwrap();
    assert_eq!(text, to_csv(&QUERIES));
    assert_eq!(
        zstd::decode_all(&sandbox.read("q.bin64.zst")[..]).unwrap(),
        QUERIES.concat().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>()
    );
    assert_eq!(
        sandbox.pipe("5,17\n1,2\n", "convert --to judge --count-line").text(),
        "2\n5 17\n1 2\n"
    );
    assert_eq!(
        sandbox.pipe("4e9 1", "convert --max 5e9 --to bin32").bytes(),
        [4_000_000_000, 1].map(u32::to_le_bytes).concat()
    );
    sandbox.pipe("5e9 1", "convert --max 5e9 --to bin32").says(1, &["bin64"]);
}

#[test]
fn compression_is_found_by_content_but_never_in_raw_binary() {
    let (sandbox, text) = (Sandbox::new(), to_csv(&QUERIES).into_bytes());
    let two_frames = [&text[..12], &text[12..]].map(|part| zstd::encode_all(part, 1).unwrap());
    for content in [[gzip(&text[..12]), gzip(&text[12..])].concat(), two_frames.concat()] {
        assert_eq!(sandbox.pipe(&content, "solve").text(), ANSWERS);
        sandbox
            .pipe(&content[..content.len() - 3], "solve")
            .says(1, &["stdin", "damaged or truncated"]);
    }
    for first in [0x8b1f, 0xfeff, 0xfffe] {
        sandbox.write("q.bin", [first, 1].map(u32::to_le_bytes).concat());
        assert_eq!(sandbox.run("convert q.bin").text(), format!("n,k\n{first},1\n"));
    }
}

#[test]
fn damaged_and_ambiguous_binary_files_are_refused() {
    let wide = [5, 17, -1, 2].map(i64::to_le_bytes).concat();
    for (name, content, words) in [
        ("q.bin", wide[..16].to_vec(), &["--from bin64"][..]),
        ("q.bin", vec![1; 37], &["37 bytes"]),
        ("q.bin.gz", gzip(&[1, 0, 0, 0].repeat(9)), &["36 bytes", "record 5"]),
        ("q.bin64", wide.clone(), &["record 2", "column N", "18446744073709551615"]),
        ("q.npy", npy("<i8", false, "(2, 2)", &wide), &["record 2", "-1 is negative"]),
        ("q.npy", npy("<i8", false, "(3, 2)", &wide), &["truncated"]),
        ("q.npy.gz", gzip(&npy("<i8", true, "(5, 2)", &wide)), &["truncated"]),
        ("q.npy", npy("<i8", false, "(1, 2)", &wide), &["more data"]),
        ("q.npy.gz", gzip(&npy("<i8", false, "(1, 2)", &wide)), &["more data"]),
        ("q.npy", npy("<i8", false, "(4,)", &wide), &["(4,)"]),
        ("q.npy", npy("<f8", false, "(2, 2)", &wide), &["astype"]),
        ("q.npy", b"5,17\n".to_vec(), &["not an npy"]),
        ("q.parquet", vec![], &["Parquet"]),
    ] {
        Sandbox::new()
            .write(name, content)
            .run(&format!("solve {name}"))
            .says(1, words)
            .says(1, &[name]);
    }
    let ran = Sandbox::new().write("q.bin", &wide[..16]).run("convert q.bin --from bin32");
    assert_eq!(ran.text(), "n,k\n5,0\n17,0\n");
}
