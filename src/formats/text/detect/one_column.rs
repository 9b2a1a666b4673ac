//! The first steps of detection for text that holds only sources, or only targets.

use super::lines::{Line, Lines, MAX_TITLES, Position};
use crate::error::{Diagnostic, Result};
use crate::rows::{Column, FixedEnd, is_number};

/// The column that a header names for the end that is read, if there is one. Leaves `lines` at
/// their start.
pub fn find_named(lines: &mut Lines<'_>, fixed: FixedEnd) -> Result<Option<Column>> {
    let mut found = None;
    for _ in 0..MAX_TITLES {
        let Some(line) = lines.next()? else { break };
        if line.appearance.is_some() {
            continue;
        }
        let Some(split) = line.splits().next() else { continue };
        if let Some(column) = fixed.named_column(&split.cells) {
            found = Some(Column::Name(String::from_utf8_lossy(split.cells.get(column)).into()));
        }
        if found.is_some() || split.cells.iter().any(is_number) {
            break;
        }
    }
    lines.position = Position::START;
    Ok(found)
}

/// Takes the first line that is not blank or a comment, which must give the number of rows.
pub fn take_count_line(lines: &mut Lines<'_>) -> Result<Option<Line>> {
    while let Some(line) = lines.next()? {
        if line.lone_number().is_some() {
            return Ok(Some(line));
        }
        if line.appearance.is_none() {
            return Err(lines.refuse(line.number, Diagnostic::no_count(&line.text)));
        }
    }
    Ok(None)
}
