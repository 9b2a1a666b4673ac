//! The fast parsers and the general path agree on any input, however it is cut.

use crate::fast_paths::agree_on;
use proptest::prelude::*;
use proptest::sample::select;

use crate::seeded::seeded;

const ODD_CELLS: &[&str] = &[
    "",
    " ",
    "5.0",
    "5,0",
    "1.000",
    "1e3",
    "2.00",
    "1.000.000",
    "1 000",
    "'5'",
    "５",
    "Total",
    "...",
    "+7",
    "-3",
    "007",
    "1_0",
    "5 ",
    " 5",
    "\t5",
    "x",
    "=x",
    "a,b",
    "a cell that is too long to be copied in one move",
    "#",
    "# 5",
    "NA",
    "n",
    "k",
    "\"5\"",
    " \"5\" ",
    "\"1,000\"",
    "\"a\nb\"",
    "\"a\r\nb\"",
    "\"a\"\"b\"",
    "\"",
    "\"5\"x",
    "a\"b",
    "\"a\\\"b\"",
    "\"a\\\"",
    "\u{feff}",
    "\u{feff}5",
    "\x1a",
    "\0",
    "12345678",
    "123456789012345678",
    "18446744073709551616",
    "000000000000000000000009",
    "100001",
];

/// Mostly good rows of one dialect, so that the fast paths run, with odd ones among them.
fn files() -> impl Strategy<Value = String> {
    let headers = select(vec![
        &[][..],
        &["id", "k"],
        &["n", "k"],
        &["k", "n"],
        &["id", "n", "k"],
        &["k", "note", "n", "x"],
    ]);
    let dialect = (
        headers,
        select(vec![",", ";", "\t", " ", "|", ", "]),
        select(vec!["\n", "\r\n", "\r"]),
        1..60u32,
    );
    dialect.prop_flat_map(|(header, delimiter, line_end, calm)| {
        let number = (0..6u32, 0..=100_000u32).prop_map(|(digits, value)| (value / 10u32.pow(digits)).to_string());
        let cell = prop_oneof![calm => number, 1 => select(ODD_CELLS).prop_map(String::from)];
        let end = prop_oneof![calm => Just(line_end), 1 => select(vec!["\n", "\r", "\r\n", "\n\n", "", ",9\n"])];
        let row = (prop::collection::vec(cell, header.len().max(2)), end);
        let rows = prop::collection::vec(row.prop_map(move |(cells, end)| cells.join(delimiter) + end), 0..60);
        rows.prop_map(move |rows| header.join(delimiter) + line_end + &rows.concat())
    })
}

proptest! {
    #![proptest_config(seeded(1200))]

    #[test]
    fn on_nearly_plain_files(file in files(), piece_bytes in prop_oneof![1..4usize, 4..400usize], settings: u8) {
        agree_on(file.as_bytes(), piece_bytes, settings);
    }

    #[test]
    fn on_noise(noise in "(n,k\n)?([0-9,;\"\r\n#. nk\t\\\\]|\n# ,\"){0,80}", piece_bytes in 1..20usize, settings: u8) {
        agree_on(noise.as_bytes(), piece_bytes, settings);
    }
}

/// The vector path takes text in spans, so an odd cell must be tried at every place in a long run.
#[test]
fn on_long_runs_of_plain_rows() {
    for (index, odd) in ODD_CELLS.iter().enumerate() {
        for (delimiter, line_end) in [(",", "\n"), (";", "\n"), ("\t", "\r\n")] {
            let mut file = ["id", "n", "note", "k"].join(delimiter) + line_end;
            for row in 0..300 {
                let mut cells = [row, row * 7919 % 100_001, 0, row % 12].map(|n| n.to_string());
                cells[2] = "x".repeat(row % 40);
                if row % 60 == index % 60 {
                    cells[row / 60 % 4] = odd.to_string();
                }
                file += &(cells.join(delimiter) + line_end);
            }
            // All with rejects: no kept cells, the whole table, and the other columns.
            for settings in [8, 16, 12] {
                agree_on(file.as_bytes(), 1000, settings);
            }
        }
    }
}
