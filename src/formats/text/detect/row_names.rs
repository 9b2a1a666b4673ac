//! Tells row names, as R and pandas write them, from a surplus cell.
//!
//! Either makes the rows one cell wider than the header, and mistaking one for the other would move
//! N and K by a column.

use super::lines::Split;
use crate::rows::{is_number, looks_like_value};

/// How sure it is that rows have names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    None,
    Likely,
    Certain,
}

/// Whether the rows' extra cell is a row name at the front, rather than a surplus at the end.
/// `samples` are the first rows, and `columns` are where the header has N and K.
pub fn evidence(header: &Split, samples: &[Split], columns: [usize; 2]) -> Evidence {
    let has_numbers = |shift: usize| {
        let has_both = |row: &Split| columns.iter().all(|at| is_number(row.cells.get(at + shift)));
        samples.iter().any(has_both)
    };
    let Split { line, cells, .. } = &samples[0];
    let (name, heading) = (cells.get(0), &header.line.text);

    // R quotes row names even if they are numbers, and other numbers never.
    let quotes = line.text.iter().filter(|&&byte| byte == b'"').count();
    let is_quoted_number = line.text[0] == b'"' && is_number(name) && quotes < 2 * cells.len();
    // A printed data frame leaves the header blank above them.
    let indent = |text: &[u8]| text.len() - text.trim_ascii_start().len();
    let is_under_blank = indent(&line.text) + name.len() < indent(heading);
    let is_word = !looks_like_value(name) && !has_numbers(0);
    let first_cells: Vec<&[u8]> = samples.iter().map(|row| row.cells.get(0)).collect();
    let counts_rows = matches!(first_cells[..], [b"0", b"1"] | [b"1", b"2"]);

    if !has_numbers(1) {
        Evidence::None
    } else if is_quoted_number || is_word || is_under_blank && is_right_aligned(heading, &line.text)
    {
        Evidence::Certain
    } else if counts_rows && columns.contains(&0) {
        Evidence::Likely
    } else {
        Evidence::None
    }
}

fn is_right_aligned(heading: &[u8], row: &[u8]) -> bool {
    let length = |text: &[u8]| String::from_utf8_lossy(text.trim_ascii_end()).chars().count();
    length(heading) == length(row)
}
