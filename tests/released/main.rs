//! A program written against the first release: every library item, command and flag of it.
//!
//! **These files are frozen, and are never edited to fit.** If they stop compiling or passing, a
//! user's program has broken too: change the product. New behaviour is tested in `tests/suite`.
//!
//! They leave out what may change: the wording of errors, requests that were refused and may come
//! to be answered, the choice of engine, timings, and the layout of `bench`'s text.

mod api;
#[cfg(all(feature = "cli", unix))]
mod cli;
#[cfg(feature = "cli")]
mod command;
mod library;

/// The released `precompute --sources 0,5 --max 7`, in hexadecimal.
const TABLE_FILE: &str = "\
    894853540d0a1a0a01000000080000000700000000000000020000000000\
    00002b312c2d312c2a32bd14148b01050a0e0e1212160b09070503010305\
    00000000000000002c00000000000000f8a8469601020000050000000000\
    00003400000000000000b15b0530010100003dfae456";

fn table_file() -> Vec<u8> {
    let byte_at = |start| u8::from_str_radix(&TABLE_FILE[start..start + 2], 16).unwrap();
    (0..TABLE_FILE.len()).step_by(2).map(byte_at).collect()
}

/// The same file with one wrong cell in the table of source 0.
fn damaged_table_file() -> Vec<u8> {
    let mut bytes = table_file();
    bytes[45] ^= 4;
    bytes
}
