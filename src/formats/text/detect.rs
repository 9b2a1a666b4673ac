//! Guesses a file's syntax and header from the lines up to its first data row.
//!
//! Nothing is passed over here. [`Layout::into_dialect`] reads the same lines again, and has the
//! classifier account for each.

use super::cells::Cells;
use super::dialect::Dialect;
use super::header::{Header, HeaderRules};
use super::layout::Layout;
use super::messages::Problem;
use super::one_column;
use super::patterns::{is_pandas_header, is_type_row};
use super::preamble::{Line, Lines, MAX_TITLES, Split};
use super::record::is_prose;
use super::syntax::{Frame, Syntax};
use crate::error::Result;
use crate::io::Input;
use crate::rows::{
    Column, LineKind, ReadOptions, Roles, Warning, is_decorated_number, is_number, looks_like_value,
};

/// How many of the comments above the data are remembered, as one may be the header.
const MAX_COMMENTS: usize = 100;

/// Takes the titles and the header off the front of `input`, and says how to read the rest.
pub fn detect(input: &mut Input, read: &ReadOptions) -> Result<Dialect> {
    let (options, keep) = (&read.text, read.keep.as_ref());
    let mut lines = Lines::new(input, options.delimiter);
    let mut roles = Roles(options.columns.clone());
    // With a fixed end and no name to go by, there must be nothing to choose from.
    let mut sole_column_of = None;
    if let Some(fixed) = read.fixed.filter(|_| options.columns.is_none()) {
        let named = one_column::find_named(&mut lines, fixed)?;
        sole_column_of = named.is_none().then_some(fixed);
        let column = named.unwrap_or(Column::Index(0));
        roles = Roles(Some([column.clone(), column]));
    }
    let is_counted = read.fixed.is_some() && read.has_count_line;
    let count_line = if is_counted { one_column::take_count_line(&mut lines)? } else { None };
    let promised_rows = count_line.as_ref().and_then(Line::lone_number);
    let mut detector = Detector {
        lines,
        rules: HeaderRules { roles: roles.clone(), is_present: options.header },
        above: vec![],
        last_named: None,
        has_rulers: false,
        declaration: None,
        count_line,
    };
    let layout = detector.find_layout()?;
    let Detector { lines, declaration, count_line, .. } = detector;
    if let (Some(fixed), Some(line), 2..) = (sole_column_of, layout.shown_on, layout.width) {
        return Err(lines.error(line, Problem::Columns(fixed.too_many_columns(layout.width))));
    }
    let mut dialect =
        Layout { declaration, count_line, ..layout }.into_dialect(lines, &roles, keep)?;
    dialect.promised_rows = promised_rows.or(dialect.promised_rows);
    if let Some(fixed) = read.fixed {
        dialect.read_one_end(fixed);
    }
    dialect.marks.decimal = options.decimal;
    dialect.roles = (options.header != Some(false)).then_some(roles);
    Ok(dialect)
}

struct Detector<'a> {
    lines: Lines<'a>,
    rules: HeaderRules,
    /// Titles, headers, damaged rows, and the comments that might be one of those.
    above: Vec<Line>,
    /// The last of them that might be the header, as it names N and K.
    last_named: Option<Split>,
    has_rulers: bool,
    declaration: Option<Line>,
    count_line: Option<Line>,
}

impl Detector<'_> {
    fn titles(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.above.iter().filter(|line| !line.is_comment())
    }

    fn find_layout(&mut self) -> Result<Layout> {
        let mut titles = 0;
        while titles < MAX_TITLES {
            let Some(line) = self.lines.next()? else { break };
            if let Some(declared) = line.declared_delimiter() {
                self.lines.delimiter.get_or_insert(declared);
                self.declaration = Some(line);
                continue;
            }
            if !matches!(line.appearance, None | Some(LineKind::Comment)) {
                self.has_rulers |= line.appearance == Some(LineKind::Ruler);
                continue;
            }
            if let Some(named) = self.rules.named(&line) {
                // Split at spaces or behind a `#`, the names may be mere words of a sentence.
                if named.syntax.delimiter != b' ' && !line.is_comment() {
                    return Ok(Layout::under(line, named));
                }
                self.last_named = Some(named);
            } else if let Some(split) = self.as_data(&line) {
                return self.layout_for(line, split);
            } else if !line.is_comment() && line.text.iter().any(is_binary) {
                return Err(self.lines.error(line.number, Problem::NotText));
            } else if titles == 0 && self.count_line.is_none() && line.lone_number().is_some() {
                self.count_line = Some(line);
                continue;
            } else if titles > 0 && line.splits().any(|split| is_type_row(&split.cells)) {
                continue;
            }
            if line.is_comment() {
                self.forget_a_comment(titles);
            } else {
                titles += 1;
            }
            self.above.push(line);
        }
        self.layout_without_good_rows()
    }

    /// Makes room for another comment, so that any number of them take little memory.
    fn forget_a_comment(&mut self, titles: usize) {
        // Unless it has names or values, a comment matters only as the last one.
        let is_plain = |line: &Line| {
            line.is_comment()
                && damaged_row(line).is_none()
                && !line.header_splits().any(|split| self.rules.has_known_names(&split))
        };
        if self.above.last().is_some_and(is_plain) {
            self.above.pop();
        } else if self.above.len() - titles >= MAX_COMMENTS {
            let oldest = self.above.iter().position(Line::is_comment);
            self.above.remove(oldest.expect("there are comments"));
        }
    }

    /// The likeliest way to split `line` that makes it a row of numbers, if there is one.
    fn as_data(&self, line: &Line) -> Option<Split> {
        let mut splits: Vec<Split> =
            line.splits().filter(|split| self.is_data(line, split)).collect();
        if self.has_rulers && Frame::of(&line.text) == Frame::Bars {
            splits.retain(|split| split.syntax.frame == Frame::Bars);
        }
        // `5 100,0` is 5 and 100 rather than 5100 and 0.
        let is_numbered = self.rules.roles.numbered().is_some();
        let splits_at_spaces = splits
            .iter()
            .any(|split| split.syntax.delimiter == b' ' && (is_numbered || split.cells.len() == 2));
        let rank = |split: &Split| {
            let above =
                self.titles().next_back().map(|title| title.split(split.syntax).cells.len());
            let has_spaced_number =
                split.cells.count(|cell| cell.contains(&b' ') && is_number(cell));
            (above != Some(split.cells.len()), splits_at_spaces && has_spaced_number > 0)
        };
        splits.into_iter().min_by_key(rank)
    }

    fn is_data(&self, line: &Line, split: &Split) -> bool {
        let (roles, cells) = (&self.rules.roles, &split.cells);
        let is_number_at = |&column: &usize| is_number(cells.get(column));
        let fits = |header: &Split| {
            (header.syntax, header.cells.len()) == (split.syntax, cells.len())
                && roles.candidates(&header.cells).iter().flatten().all(is_number_at)
        };
        let has_numbers =
            |split: &Split| split.syntax.delimiter != b' ' && split.cells.count(is_number) >= 2;
        match roles.numbered() {
            _ if self.last_named.as_ref().is_some_and(fits) => true,
            Some(columns) => columns.iter().all(is_number_at) && !is_prose(&line.text),
            None if line.is_comment() => false,
            None if cells.count(is_number) == cells.filled_len() => cells.filled_len() >= 2,
            // The empty cells outside the bars are no sign of words.
            None if split.syntax.frame == Frame::None && Frame::of(&line.text) == Frame::Bars => {
                false
            }
            // One line of words and numbers may be a title, such as a date; two are data.
            None => {
                has_numbers(split)
                    && self.titles().flat_map(Line::splits).any(|above| has_numbers(&above))
            }
        }
    }

    /// The layout, given the first row that looks like data.
    fn layout_for(&mut self, row: Line, split: Split) -> Result<Layout> {
        let has_outer_cells =
            split.syntax == Syntax::plain(b'|') && Frame::of(&row.text) == Frame::Bars;
        let mut layout = self.place_header(row, split)?;
        if has_outer_cells && self.rules.roles.numbered().is_some() {
            layout.warning.get_or_insert(Warning::OuterBars);
        }
        Ok(layout)
    }

    /// Finds the header above `row`, or in it, or nowhere.
    fn place_header(&mut self, row: Line, split: Split) -> Result<Layout> {
        let Split { syntax, cells } = &split;
        let counts_from_zero = is_pandas_header(cells);
        let may_be_header = self.rules.is_present.is_none() && counts_from_zero;
        let is_insisted_on = self.rules.is_present == Some(true);
        if let Some(header) = self.choose_header(*syntax, cells, is_insisted_on && counts_from_zero)
        {
            return Ok(Layout::with_header(*syntax, header));
        }
        if is_insisted_on || may_be_header && self.is_printed_header(&row, &split)? {
            let is_surprising = !counts_from_zero && self.titles().next().is_some();
            let warning =
                is_surprising.then_some(Warning::NumbersTakenAsHeader { line: row.number });
            return Ok(Layout { warning, ..Layout::under(row, split) });
        }
        let width =
            if self.rules.roles.0.is_none() { cells.filled_len().max(2) } else { cells.len() };
        let is_judge_line = syntax.delimiter == b' ' && !row.text.starts_with(b" ");
        let warning = match cells.len() {
            _ if !may_be_header || is_judge_line => None,
            1 => self.count_line.is_none().then_some(Warning::PandasName),
            _ => Some(Warning::PandasHeader),
        };
        Ok(Layout {
            width: width.min(cells.len()),
            shown_on: Some(row.number),
            warning,
            ..Layout::empty(*syntax)
        })
    }

    fn choose_header(&self, syntax: Syntax, row: &Cells, row_may_be_it: bool) -> Option<Header> {
        let choose = |width| self.rules.choose(&self.above, syntax, width);
        let without_trailing_separator = || {
            (2..row.len()).contains(&row.filled_len()).then(|| choose(row.filled_len())).flatten()
        };
        let of_other_width =
            || self.rules.choose_misfit(&self.above, syntax, row.len()).filter(|_| !row_may_be_it);
        choose(row.len()).or_else(without_trailing_separator).or_else(of_other_width)
    }

    /// Whether the next line shows `row` to be a header: a ruler does, and so does a printed index.
    fn is_printed_header(&mut self, row: &Line, split: &Split) -> Result<bool> {
        let is_indented = split.syntax.delimiter == b' ' && row.text.starts_with(b"   ");
        let may_have_ruler = split.syntax.delimiter == b'|' && !self.has_rulers;
        if !(is_indented || may_have_ruler) {
            return Ok(false);
        }
        let Some(next) = self.lines.look_ahead()? else { return Ok(false) };
        let has_index = next.text.len() == row.text.len()
            && next.split(split.syntax).cells.len() == split.cells.len() + 1;
        Ok(next.appearance == Some(LineKind::Ruler) || is_indented && has_index)
    }

    /// The input has no good row, or none soon. It may be empty, or a header, or all damaged.
    fn layout_without_good_rows(&mut self) -> Result<Layout> {
        if let Some((line, named)) =
            self.titles().find_map(|line| Some((line, self.rules.named(line)?)))
        {
            return Ok(Layout::under(line.clone(), named));
        }
        let mut lines = self.above.iter().enumerate();
        if let Some((index, split)) = lines.find_map(|(at, line)| Some((at, damaged_row(line)?))) {
            let row = self.above.split_off(index).swap_remove(0);
            return self.layout_for(row, split);
        }
        let Some(line) = self.titles().next() else {
            let delimiter = self.lines.delimiter.unwrap_or(b',');
            // An empty list is a pair of brackets, and those count as rulers.
            let frame = if self.has_rulers { Frame::Brackets } else { Frame::None };
            return Ok(Layout::empty(Syntax { delimiter, frame }));
        };
        let is_header = |split: &Split| {
            split.syntax.delimiter != b' '
                && (split.cells.len() > 1 || self.rules.roles.numbered() == Some([0, 0]))
                && self.rules.is_present != Some(false)
        };
        match line.splits().find(is_header) {
            Some(names) => Ok(Layout::under(line.clone(), names)),
            None => Err(self.lines.error(line.number, Problem::NoRows { max_titles: MAX_TITLES })),
        }
    }
}

/// The cells of `line`, if it has values and so may be a row.
fn damaged_row(line: &Line) -> Option<Split> {
    let has_values = |split: &Split| {
        split.cells.iter().any(looks_like_value) || split.cells.count(is_decorated_number) >= 2
    };
    line.splits().next().filter(|split| !is_prose(&line.text) && has_values(split))
}

fn is_binary(byte: &u8) -> bool {
    matches!(byte, 0..=8 | 14..=25)
}
