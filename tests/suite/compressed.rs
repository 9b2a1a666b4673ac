//! Output is compressed in blocks, on any number of threads.

use std::io::Read;

use hideseek::lab::Workload;

use crate::support::{Sandbox, generated, to_csv};

fn decompress(name: &str, bytes: &[u8]) -> Vec<u8> {
    if name.ends_with(".zst") {
        return zstd::decode_all(bytes).unwrap();
    }
    let mut plain = vec![];
    flate2::read::MultiGzDecoder::new(bytes).read_to_end(&mut plain).unwrap();
    plain
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_engine() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", to_csv(&generated(Workload::Uniform, 250_000, None, 999)));
    let plain = sandbox.run("solve q.csv --max 999");
    assert!(plain.bytes().len() > 3 << 20, "more blocks than two threads hold at once");
    for name in ["a.csv.gz", "a.csv.zst"] {
        let solve = |flags| {
            sandbox.run(&format!("solve q.csv --max 999 -o {name} {flags}")).says(0, &[]);
            sandbox.read(name)
        };
        let expected = solve("--threads 1");
        assert!(decompress(name, &expected) == plain.bytes());
        assert!(solve("--threads 2 --engine bfs") == expected);
        assert!(solve("--threads 5") == expected);
    }
}

#[test]
fn no_output_is_still_a_valid_file() {
    let sandbox = Sandbox::new();
    for name in ["a.gz", "a.zst"] {
        sandbox.run(&format!("solve --omit-header -o {name}")).says(0, &[]);
        assert_ne!(sandbox.read(name), b"");
        assert_eq!(decompress(name, &sandbox.read(name)), b"");
    }
}
