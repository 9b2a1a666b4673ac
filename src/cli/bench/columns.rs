//! Text in aligned columns.

/// The first columns hold names, and are aligned to the left. The others hold figures.
const NAME_COLUMNS: usize = 2;

/// One line for each of the `rows`, with each column as wide as its longest cell.
pub fn align(rows: &[Vec<String>]) -> String {
    let mut widths = vec![];
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let mut text = String::new();
    for row in rows {
        let mut cells = vec![];
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            let is_name = column < NAME_COLUMNS;
            cells.push(if is_name { format!("{cell:<width$}") } else { format!("{cell:>width$}") });
        }
        text += cells.join("  ").trim_end();
        text.push('\n');
    }
    text
}
