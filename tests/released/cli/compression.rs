//! gzip and zstd.

use super::sandbox::{Sandbox, assert_read, fixture};
use super::{ANSWERS, QUERIES};

/// A zstd frame that stores [`QUERIES`] as they are, and asks for a window of 2^`log` bytes.
fn frame_with_window(log: u8) -> Vec<u8> {
    let last_raw_block = (QUERIES.len() as u8) << 3 | 1;
    [&[0x28, 0xb5, 0x2f, 0xfd, 0, (log - 10) << 3, last_raw_block, 0, 0], QUERIES.as_bytes()]
        .concat()
}

#[test]
fn gzip_may_have_several_members_and_trailing_zeros() {
    for zeros in [0, 1, 20_000] {
        let content = [fixture("members.csv.gz"), vec![0; zeros]].concat();
        assert_read("q.csv.gz", &content, "");
        assert_read("unnamed", &content, "");
    }
}

#[test]
fn zstd_may_have_several_frames_skippable_ones_and_long_windows() {
    let frames = fixture("frames.csv.zst");
    let skippable = |magic: u8| vec![magic, 0x2a, 0x4d, 0x18, 3, 0, 0, 0, b'9', b',', b'9'];
    for content in [
        frames.clone(),
        [skippable(0x50), frames.clone()].concat(),
        [skippable(0x5f), frames, skippable(0x53)].concat(),
        frame_with_window(27),
        frame_with_window(31),
    ] {
        assert_read("q.csv.zst", &content, "");
        assert_read("unnamed", &content, "");
    }
}

#[test]
fn damage_ends_the_run_even_under_rejects() {
    let sandbox = Sandbox::new();
    for name in ["members.csv.gz", "frames.csv.zst"] {
        let whole = fixture(name);
        let with_garbage = [&whole[..], b"1,2\n"].concat();
        for content in [&[][..], &whole[..whole.len() - 1], &with_garbage] {
            sandbox.write(name, content).run(&format!("solve {name} --rejects log")).exits(1);
        }
    }
    let mut wrong_checksum = fixture("members.csv.gz");
    *wrong_checksum.iter_mut().nth_back(7).unwrap() ^= 1;
    sandbox.pipe(wrong_checksum, "solve").exits(1);
}

#[test]
fn every_format_may_be_compressed() {
    let sandbox = Sandbox::new();
    for format in ["tsv", "bin", "bin64", "npy", "parquet", "arrow", "arrows"] {
        for (suffix, magic) in [("gz", &b"\x1f\x8b"[..]), ("zst", b"\x28\xb5\x2f\xfd")] {
            let name = format!("q.{format}.{suffix}");
            sandbox.run(&format!("convert q.csv -o {name}")).exits(0);
            assert!(sandbox.read(&name).starts_with(magic), "{name}");
            sandbox.run(&format!("solve {name}")).prints(ANSWERS);
        }
    }
}

#[test]
fn raw_integers_are_compressed_only_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("q.bin", [0x1f, 0x8b, 8, 0, 1, 0, 0, 0]);
    sandbox.run("convert q.bin --max 1e6").prints("n,k\n559903,1\n");
}

#[test]
fn compressed_bytes_depend_on_neither_threads_nor_engine() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --count 80k --max 999 -o q.bin").exits(0);
    for name in ["a.csv.gz", "a.csv.zst"] {
        let solve = |flags| {
            sandbox.run(&format!("solve q.bin --max 999 -o {name} {flags}")).exits(0);
            sandbox.read(name)
        };
        assert!(solve("--threads 1") == solve("--threads 3 --engine bfs"), "{name}");
        sandbox.run(&format!("check q.bin {name} --max 999")).exits(0).reports(" 80000 right");
    }
}
