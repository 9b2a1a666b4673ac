//! Input beyond a stated limit is refused without being read to its end.

use std::io::Write;

use crate::support::{Ran, Sandbox};

/// Feeds `start`, then `filler` for as long as the run will take it.
fn feed_endlessly(start: &[u8], filler: &[u8]) -> Ran {
    let sandbox = Sandbox::new();
    let mut child = sandbox.hideseek("solve -o a.csv --rejects bad.csv").spawn().unwrap();
    let (mut stdin, block) =
        (child.stdin.take().unwrap(), filler.repeat(1 + (1 << 16) / filler.len()));
    stdin.write_all(start).unwrap();
    let blocks = (0..1024).take_while(|_| stdin.write_all(&block).is_ok()).count();
    assert!(blocks < 100, "{blocks} blocks were read");
    let ran = Ran::wait(child);
    assert!(sandbox.files().is_empty());
    ran
}

#[test]
fn endless_rows() {
    feed_endlessly(b"", b"7").says(1, &["line 1", "1 MiB"]);
    feed_endlessly(b"n,k\n5,17\n", b"7").says(1, &["line 3", "1 MiB"]);
    feed_endlessly(b"n,k\n5,17\n\"", b"5,17\n").says(1, &["line 3", "quote"]);
    feed_endlessly(b"", &zstd::encode_all(&[b'7'; 1 << 20][..], 1).unwrap())
        .says(1, &["line 1", "1 MiB"]);
}

#[test]
fn a_row_may_be_exactly_as_long_as_the_limit() {
    let row =
        |length: usize| format!("x,n,k\n{},5,17\n{}", "a".repeat(length - 5), "b,1,2\n".repeat(3));
    assert!(
        Sandbox::new().pipe(row(1 << 20), "solve --to judge").text().starts_with("4\n2\n1\n2\n")
    );
    Sandbox::new().pipe(row((1 << 20) + 1), "solve").says(1, &["line 2", "1 MiB"]);
}

#[test]
fn npy_headers() {
    feed_endlessly(b"\x93NUMPY\x02\x00\xff\xff\xff\xff", b" ").says(1, &["64 KiB"]);
    let dictionary = "{'descr': '<i8', 'fortran_order': True, 'shape': (1000000000000000000, 2)}";
    let header =
        [b"\x93NUMPY\x01\x00", &[dictionary.len() as u8, 0][..], dictionary.as_bytes()].concat();
    feed_endlessly(&header, b"\0").says(1, &["1000000000000000000 rows"]);
    Sandbox::new().write("q.npy", header).run("solve q.npy").says(1, &["1000000000000000000 rows"]);
}

#[test]
fn npy_records() {
    let dictionary = "{'descr': [('n', '<i8'), ('k', '<i8'), ('x', '<U9', (99999999999, 99999999999))], \
                      'fortran_order': False, 'shape': (1,)}";
    let header =
        [b"\x93NUMPY\x01\x00", &[dictionary.len() as u8, 0][..], dictionary.as_bytes()].concat();
    feed_endlessly(&header, b"\0").says(1, &["record", "1 MiB"]);
}

#[test]
fn tables_beyond_memory_or_disk() {
    let sandbox = Sandbox::new();
    sandbox.run("solve --moves +1,+7 --max 1e9 --engine bfs").says(1, &["--memory"]);
    sandbox.run("solve --engine bfs --max 1e18").says(1, &["--engine direct"]);
    sandbox
        .run("precompute --sources 0 --max 1e18 --memory 1000T -o t.hst")
        .says(1, &["lower --max"]);
    sandbox
        .run("precompute --sources all --max 1e9 --memory 64G -o t.hst")
        .says(1, &["t.hst", "free"]);
    assert!(sandbox.files().is_empty());
}
