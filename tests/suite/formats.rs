//! Binary formats, `.npy`, compression and `convert`.

use std::io::{Read, Write};

use crate::support::{ANSWERS, QUERIES, Sandbox, to_csv};

fn npy(descr: &str, fortran_order: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran_order { "True" } else { "False" };
    let descr = if descr.starts_with('[') { descr.into() } else { format!("'{descr}'") };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x03\x00", &(header.len() as u32).to_le_bytes()[..], header.as_bytes(), data]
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
            // The fast path must not take a negative value for a large one.
            let bad = [&data[..8 * size], &vec![0xff; size], &vec![0x80; size]].concat();
            let bad = npy(&format!("{order}{kind}{size}"), fortran_order, "(5, 2)", &bad);
            crate::fast_paths::agree_on(&bad, 9, 0xff);
            for ran in
                [sandbox.write("q.npy", &file).run("convert q.npy"), sandbox.pipe(&file, "convert")]
            {
                assert!(ran.text() == to_csv(&queries), "{order}{kind}{size} {fortran_order}");
            }
        }
    }
}

#[test]
fn npy_of_floats_gives_only_exact_whole_numbers() {
    let singles = |values: [f32; 4]| values.map(f32::to_le_bytes).concat();
    let doubles = |values: [f64; 4]| values.map(f64::to_le_bytes).concat();
    // 5, 17 and -0, then the bits given.
    let halves = |last: u16| [0x4500, 0x4c40, 0x8000, last].map(u16::to_le_bytes).concat();
    let convert = |descr, data: Vec<u8>| {
        let file = npy(descr, false, "(2, 2)", &data);
        crate::fast_paths::agree_on(&file, 9, 0xff);
        Sandbox::new().pipe(file, "convert --max 1e18")
    };
    for (descr, data, last) in [
        ("<f2", halves(0x67ff), 2047),
        ("<f4", singles([5.0, 17.0, -0.0, 16_777_215.0]), (1 << 24) - 1),
        ("<f8", doubles([5.0, 17.0, -0.0, 9_007_199_254_740_991.0]), (1 << 53) - 1),
        (">f8", [5.0, 17.0, 0.0, 1e5].map(f64::to_be_bytes).concat(), 100_000),
    ] {
        assert_eq!(convert(descr, data).text(), to_csv(&[[5, 17], [0, last]]));
    }
    for (descr, data, reason) in [
        ("<f2", halves(0x3e00), "1.5 is not a whole"),
        ("<f2", halves(0x6800), "2048.0 is too large to be exact"),
        ("<f2", halves(0x7c00), "inf is not a number"),
        ("<f4", singles([5.0, 17.0, 0.0, 5.7]), "5.7 is not a whole"),
        ("<f4", singles([5.0, 17.0, 0.0, 16_777_216.0]), "16777216.0 is too large"),
        ("<f8", doubles([5.0, 17.0, 0.0, -0.5]), "-0.5 is not a whole"),
        ("<f8", doubles([5.0, 17.0, 0.0, -3.0]), "-3 is negative"),
        ("<f8", doubles([5.0, 17.0, 0.0, f64::NAN]), "NaN is not a number"),
        ("<f8", doubles([5.0, 17.0, 0.0, 9_007_199_254_740_992.0]), "992.0 is too large"),
        ("<f8", doubles([5.0, 17.0, 0.0, 1e300]), "1e300 is too large"),
    ] {
        let ran = convert(descr, data);
        assert!(!ran.says(1, &["record 2: column K", reason]).stderr.contains("astype"));
    }
    let sandbox = Sandbox::new();
    let file = npy("<f8", true, "(2, 2)", &doubles([5.7, 5.0, 1.0, 17.0]));
    let ran = sandbox.pipe(file, "solve --fields row,steps --rejects bad.csv");
    assert_eq!(ran.text(), "row,steps\n1,4\n");
    assert!(sandbox.text("bad.csv").contains("\"5.7,1\""));
}

#[test]
fn npy_with_named_fields_or_more_columns() {
    let sandbox = Sandbox::new();
    let descr = "[('note', '<U3'), (('title', 'Goal'), '<u4'), ('', '|V3'), ('größe', '>f4'), \
                 ('more', [('at', '<M8[ns]'), ('k', '|b1', (2, 3))]), ('start', '<u4')]";
    let queries: Vec<[u64; 2]> = (0..40_000).map(|row| [row % 101, row]).collect();
    let mut data = vec![];
    for &[n, k] in &queries {
        let (n_bytes, k_bytes) = ((n as u32).to_le_bytes(), (k as u32).to_le_bytes());
        let n_as_float = (n as f32).to_be_bytes();
        data.extend([&[9; 12][..], &k_bytes, &[9; 3], &n_as_float, &[9; 14], &n_bytes].concat());
    }
    let file = npy(descr, false, "(40000,)", &data);
    crate::fast_paths::agree_on(&file, 999, 0);
    sandbox.write("q.npy", &file);
    for flags in ["", "--columns GRÖßE,goal", "--columns 5,2"] {
        assert!(sandbox.run(&format!("convert q.npy {flags}")).text() == to_csv(&queries));
        assert!(sandbox.pipe(&file, &format!("convert {flags}")).text() == to_csv(&queries));
    }
    sandbox.run("convert q.npy --columns start,k").says(1, &["`k`", "note,Goal"]);
    sandbox.run("convert q.npy --delimiter ;").says(2, &["--delimiter is for csv"]);

    for (fortran_order, values) in [(false, [17, 9, 5, 2, 9, 1]), (true, [17, 2, 9, 9, 5, 1])] {
        let file = npy("<i4", fortran_order, "(2, 3)", &values.map(i32::to_le_bytes).concat());
        assert_eq!(sandbox.pipe(file, "convert --columns 3,1").text(), "n,k\n5,17\n1,2\n");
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
fn compressed_files_with_padding_skippable_frames_or_long_windows() {
    let text = to_csv(&QUERIES).into_bytes();
    let mut encoder = zstd::Encoder::new(vec![], 1).unwrap();
    encoder.write_all(&text).unwrap();
    let frame = encoder.finish().unwrap();
    let mut files = vec![
        [gzip(&text), vec![0]].concat(),
        [gzip(&text[..12]), vec![0; 300_000], gzip(b""), gzip(&text[12..]), vec![0; 512]].concat(),
    ];
    for first_byte in 0x50..=0x5f {
        let skippable = [first_byte, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7];
        files.push([&skippable[..], &frame, &skippable].concat());
    }
    // The sixth byte declares the window, here as `zstd --long` does.
    let with_window = |log: u8| [&frame[..5], &[(log - 10) << 3], &frame[6..]].concat();
    files.extend([with_window(28), with_window(31)]);
    for file in files {
        assert_eq!(Sandbox::new().pipe(file, "solve").text(), ANSWERS);
    }
    Sandbox::new().pipe(with_window(32), "solve").says(1, &["window is over the limit"]);
}

#[test]
fn utf16_without_a_byte_order_mark() {
    let sandbox = Sandbox::new();
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let encode = |text: &str| text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>();
        for text in ["5 17", "\r\nk,n\r\n17,5\r\n", "시작,끝\n5,17"] {
            assert_eq!(sandbox.pipe(encode(text), "solve --to judge").text(), "4\n2\n", "{text}");
        }
        assert_eq!(sandbox.pipe(gzip(&encode("n,k\n")), "convert").text(), "n,k\n");
        let torn = encode("1,2\n5,17");
        sandbox.pipe(&torn[..torn.len() - 1], "solve").says(1, &["line 2"]);

        // Each row is answered while the pipe is still open.
        let mut child = sandbox.hideseek("solve --to judge").spawn().unwrap();
        for (row, expected) in [("5 17\n", b"4\n2\n"), ("1 2\n", b"1\n2\n")] {
            let mut answer = [0; 4];
            child.stdin.as_mut().unwrap().write_all(&encode(row)).unwrap();
            child.stdout.as_mut().unwrap().read_exact(&mut answer).unwrap();
            assert_eq!(&answer, expected);
        }
        assert!(child.wait().unwrap().success());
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
        ("q.npy", npy("<c8", false, "(2, 2)", &wide), &["`<c8`"]),
        ("q.npy", npy("<i8", false, "(1, 4)", &wide), &["(1, 4)"]),
        ("q.npy", npy("[('n', '<i8')]", false, "(4,)", &wide), &["two fields"]),
        ("q.npy", npy("[('n', '<i8'), ('b', '<i8')]", false, "(2,)", &wide), &["--columns"]),
        ("q.npy", npy("[('n', '<i8'), ('k', '<U2')]", false, "(2,)", &wide), &["`k`", "`<U2`"]),
        ("q.npy", npy("[('n', '<i8'), ('k', '<i4', (2,))]", false, "(2,)", &wide), &["(2,)<i4"]),
        ("q.npy", npy("[('n', '<i8'), ('k', '<i8')]", false, "(3,)", &wide), &["truncated"]),
        ("q.csv.gz", vec![], &["truncated"]),
        ("q.csv.gz", vec![0x1f], &["truncated"]),
        ("q.csv.zst", vec![], &["truncated"]),
        ("q.bin.gz", vec![], &["truncated"]),
        ("q.bin.zst", vec![], &["truncated"]),
        ("q.csv.gz", [gzip(b"5,17\n"), b"\0\0and then 1,2\n".to_vec()].concat(), &["damaged"]),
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

#[test]
fn check_reads_npy_in_fortran_order_of_floats_and_with_named_fields() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "5,17\n0,100000\n");
    let check = |file: Vec<u8>| sandbox.write("a.npy", file).run("check q.csv a.npy");
    let floats = |values: [f64; 4]| values.map(f64::to_le_bytes).concat();
    let named = "[('Ways', '|u1'), ('note', '|S1'), ('steps', '|u1')]";
    for file in [
        npy("|u1", true, "(2, 2)", &[4, 22, 2, 8]),
        npy("<f8", false, "(2, 2)", &floats([4.0, 2.0, 22.0, 8.0])),
        npy(named, false, "(2,)", &[2, b'a', 4, 8, b'b', 22]),
    ] {
        assert!(check(file).text().contains("2 right, 0 wrong"));
    }
    check(npy("|u1", false, "(2, 2)", &[4, 22, 2, 8])).says(1, &[]);
    check(npy("<f8", false, "(2, 2)", &floats([4.5, 2.0, 22.0, 8.0]))).says(1, &[]);
    check(npy("|u1", false, "(2, 2)", &[4, 2, 22])).says(1, &["truncated"]);
}
