//! Works out the [`Dialect`] of a file from its first lines.
//!
//! 1. `search` reads up to the first data row, and guesses the syntax and the header: a `Layout`.
//! 2. `layout` fits that to the first rows, finds the columns, and accounts for the lines above.
//!
//! Both read no further than they must, so that a pipe is not kept waiting.

mod header;
mod layout;
mod lines;
mod one_column;
mod row_names;
mod search;

use header::HeaderRules;
pub use layout::Layout;
pub use lines::{Line, Lines, MAX_TITLES, Split};

use super::dialect::Dialect;
use crate::error::Result;
use crate::io::Input;
use crate::rows::{Column, ReadOptions, Roles};

/// Takes the titles and the header off the front of `input`, and says how to read the rest.
pub fn detect(input: &mut Input, read: &ReadOptions) -> Result<Dialect> {
    let options = &read.text;
    let mut lines = Lines::new(input, options.delimiter, options.escape);
    let mut roles = Roles(options.columns.clone());
    let mut needs_one_column = false;
    if let Some(fixed) = read.fixed.filter(|_| options.columns.is_none()) {
        let named = one_column::find_named(&mut lines, fixed)?;
        // With no name to go by, there must be nothing to choose from.
        needs_one_column = named.is_none();
        let column = named.unwrap_or(Column::Index(0));
        roles = Roles(Some([column.clone(), column]));
    }
    let is_counted = read.fixed.is_some() && read.has_count_line;
    let count_line = if is_counted { one_column::take_count_line(&mut lines)? } else { None };
    let promised_rows = count_line.as_ref().and_then(Line::lone_number);

    let rules = HeaderRules { roles: &roles, is_present: options.header };
    let layout = search::find_layout(&mut lines, rules, count_line)?;
    if needs_one_column
        && layout.width > 1
        && let (Some(fixed), Some(line)) = (read.fixed, layout.width_line)
    {
        return Err(lines.refuse(line, fixed.too_many_columns(layout.width)));
    }

    let mut dialect = layout.into_dialect(lines, &roles, read.keep.as_ref())?;
    dialect.promised_rows = promised_rows.or(dialect.promised_rows);
    if read.fixed.is_some() && !dialect.has_columns {
        (dialect.width, dialect.columns) = (1, [0, 0]);
        dialect.kept.truncate(1);
    }
    dialect.marks.decimal = options.decimal;
    dialect.roles = (options.header != Some(false)).then_some(roles);
    Ok(dialect)
}
