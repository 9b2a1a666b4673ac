//! Recognises what programs print besides rows: rulers, column types and footers.

use super::split::Cells;

const ELLIPSES: [&str; 5] = ["..", "...", "…", "⋮", "·"];

/// The names of column types in Polars and DuckDB, without their sizes.
const TYPE_NAMES: [&str; 11] =
    ["i", "u", "f", "int", "uint", "float", "double", "str", "varchar", "bool", "boolean"];

/// A line that is drawn across a table. A short one could also be a row with dashes for missing values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruler {
    /// `| - | - |` or `--  --`, which is a ruler only at the top of a table.
    Short,
    /// `+----+----+`, `├──┼──┤`, or the fence of a code block.
    Long,
}

/// The kind of ruler that `line` is, if any.
pub fn ruler(line: &[u8]) -> Option<Ruler> {
    let line = str::from_utf8(line).ok()?.trim();
    if line.starts_with("```") {
        return Some(Ruler::Long);
    }
    let is_box_drawing = |letter: char| ('\u{2500}'..='\u{257f}').contains(&letter);
    if !line.chars().all(|letter| "-=+|: ".contains(letter) || is_box_drawing(letter)) {
        return None;
    }
    let has_any = |parts: &[&str]| parts.iter().any(|part| line.contains(part));
    // Spaces may set dashes apart as the cells of a row.
    let has_run = line.contains("----") || line.contains("---") && !line.contains(' ');
    if has_run || has_any(&["===", "-+", "─", "═", "━", "╌"]) {
        Some(Ruler::Long)
    } else if has_any(&["--", "-  -"]) || line.starts_with('|') && line.contains('-') {
        Some(Ruler::Short)
    } else {
        None
    }
}

/// Whether `line` only opens or closes a list that has a row on each line.
pub fn is_lone_bracket(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), b"[" | b"]" | b"(" | b")" | b"[]")
}

/// Whether the cells are the column types that some data frames print under the names.
pub fn is_type_row(cells: &Cells) -> bool {
    let is_type = |cell: &[u8]| match cell {
        [b'<', name @ .., b'>'] => name.first().is_some_and(u8::is_ascii_lowercase),
        _ => {
            let name = &cell[..cell.iter().take_while(|byte| !byte.is_ascii_digit()).count()];
            let is_sized = matches!(&cell[name.len()..], b"8" | b"16" | b"32" | b"64" | b"128");
            TYPE_NAMES.iter().any(|known| known.as_bytes() == name)
                && (is_sized || name.len() > 1 && name == cell)
        }
    };
    cells.len() >= 2 && cells.count(is_type) == cells.len()
}

/// The words of a short line, without the brackets and marks round them.
fn words(line: &[u8]) -> Vec<&str> {
    const MAX_BYTES: usize = 200;
    let line = str::from_utf8(line).ok().filter(|line| line.len() <= MAX_BYTES).unwrap_or_default();
    let words = line.split(' ').map(|word| word.trim_matches(|mark: char| !mark.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).collect()
}

/// The number in `(5 rows)`, `5 rows in set (0.01 sec)`, `[5 rows x 2 columns]` and the like.
pub fn footer_count(line: &[u8]) -> Option<u64> {
    match words(line)[..] {
        [count, "row" | "rows"]
        | [count, "row" | "rows", "affected" | "selected"]
        | [count, "row" | "rows", "in", "set", ..]
        | [count, "row" | "rows", "x", _, "columns"]
        | [count, "row" | "rows", _, "columns"] => count.parse().ok(),
        _ => None,
    }
}

/// Whether `line` says in words that rows were left out, as R, Spark and DuckDB do.
pub fn tells_of_omitted_rows(line: &[u8]) -> bool {
    match words(line)[..] {
        ["only", "showing", "top", ..]
        | ["reached", .., "omitted", _, "row" | "rows"]
        | [_, "rows", _, "shown", ..] => true,
        [count, "more", "row" | "rows", ..]
        | ["with" | "i" | "ℹ", count, "more", "row" | "rows", ..] => {
            count.starts_with(|digit: char| digit.is_ascii_digit())
        }
        _ => false,
    }
}

/// Whether the row starts with the dots that stand for rows left out.
pub fn is_ellipsis(cells: &Cells) -> bool {
    let first = str::from_utf8(cells.get(0)).unwrap_or_default();
    ELLIPSES.contains(&first.trim_end_matches([',', ']']))
}

/// Whether the cells count 0, 1 and so on, as pandas names columns by default.
pub fn is_pandas_header(cells: &Cells) -> bool {
    let mut names = cells.iter().skip_while(|cell| cell.is_empty()).enumerate();
    names.all(|(number, cell)| cell == number.to_string().as_bytes())
}
