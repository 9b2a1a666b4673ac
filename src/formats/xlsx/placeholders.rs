//! Placeholders for characters that the text reader would misread. They are bytes that UTF-8 never
//! has, and are replaced again after reading.

use crate::error::Diagnostic;
use crate::rows::{BadRow, KeptCells, Notes, Value};

/// For line breaks in a cell, which would shift the line numbers.
pub const LINE_FEED: u8 = 0xfd;
pub const CARRIAGE_RETURN: u8 = 0xfc;

/// For the point of a number that must not be read as a position: a fraction, whose point could be
/// taken to separate thousands, or one that Excel has rounded.
pub const POINT: u8 = 0xfb;

/// A cell as the sheet has it.
pub fn restore_cell(cell: &[u8]) -> Vec<u8> {
    let restore = |&byte| match byte {
        LINE_FEED => b'\n',
        CARRIAGE_RETURN => b'\r',
        POINT => b'.',
        other => other,
    };
    cell.iter().map(restore).collect()
}

/// Replaces the placeholders in a message, where they have been escaped.
pub fn restore_message(text: &str) -> String {
    text.replace("\\xfd", "\\n").replace("\\xfc", "\\r").replace("\\xfb", ".")
}

/// Replaces the placeholders in the kept cells, the values to grade and the bad rows.
pub fn restore(notes: &mut Notes) {
    let cells = (0..notes.kept.len()).map(|index| notes.kept.get(index));
    if cells.clone().flatten().any(|&byte| byte >= POINT) {
        let mut restored = KeptCells::default();
        cells.for_each(|cell| restored.push(&restore_cell(cell)));
        notes.kept = restored;
    }
    for value in &mut notes.values.queue {
        if let Value::Other(text) = value {
            *text = restore_message(text);
        }
    }
    for BadRow { reason, text, .. } in notes.rejects.iter_mut().chain(&mut notes.fault) {
        *text = restore_message(text);
        restore_reason(reason);
    }
}

fn restore_reason(reason: &mut Diagnostic) {
    let has_point = reason.value.as_ref().is_some_and(|value| value.contains("\\xfb"));
    reason.problem = restore_message(&reason.problem);
    reason.value = reason.value.as_deref().map(restore_message);
    let Some(value) = reason.value.as_ref().filter(|_| has_point) else { return };
    let Some((column, _)) = reason.problem.split_once(&format!("`{value}`")) else { return };
    let flaw = if value.contains('e') {
        "is 2^53 or more, so Excel may have rounded it; enter it as text"
    } else {
        "is not a whole number; correct it"
    };
    reason.problem = format!("{column}`{value}` {flaw}");
}
