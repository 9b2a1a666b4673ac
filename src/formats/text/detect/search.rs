//! Searches the lines up to the first data row for the file's syntax and header.
//!
//! The result is only a guess, and no line is passed over here. [`Layout::into_dialect`] reads the
//! same lines again, and accounts for each.

use super::header::HeaderRules;
use super::layout::Layout;
use super::lines::{Line, Lines, MAX_TITLES, Split};
use crate::error::{Diagnostic, Result};
use crate::formats::text::comments::is_prose;
use crate::formats::text::patterns::{is_pandas_header, is_type_row};
use crate::formats::text::problem::{not_text, numbers_as_header, outer_bars};
use crate::formats::text::split::{Frame, Syntax};
use crate::rows::{LineKind, Marks, is_decorated_number, is_number, looks_like_value};

/// How many of the comments above the data are remembered, as one may be the header.
const MAX_COMMENTS: usize = 100;

/// Guesses the layout from the next `lines`. `count_line` is the one that has been read, if any.
pub fn find_layout(
    lines: &mut Lines<'_>,
    rules: HeaderRules<'_>,
    count_line: Option<Line>,
) -> Result<Layout> {
    let mut search = Search {
        lines,
        rules,
        above: vec![],
        possible_header: None,
        has_rulers: false,
        sep_line: None,
        count_line,
    };
    let layout = search.run()?;
    Ok(Layout { sep_line: search.sep_line, count_line: search.count_line, ..layout })
}

struct Search<'a, 'input> {
    lines: &'a mut Lines<'input>,
    rules: HeaderRules<'a>,
    /// The lines so far that might be titles, headers or damaged rows. Comments may be among them.
    above: Vec<Line>,
    /// The last of them that names N and K, but may be a mere sentence.
    possible_header: Option<Split>,
    has_rulers: bool,
    sep_line: Option<Line>,
    count_line: Option<Line>,
}

impl Search<'_, '_> {
    /// The lines so far that are not comments.
    fn titles(&self) -> impl DoubleEndedIterator<Item = &Line> {
        self.above.iter().filter(|line| !line.is_comment())
    }

    fn run(&mut self) -> Result<Layout> {
        let mut titles = 0;
        while titles < MAX_TITLES {
            let Some(line) = self.lines.next()? else { break };
            if let Some(declared) = line.declared_delimiter() {
                self.lines.delimiter.get_or_insert(declared);
                self.sep_line = Some(line);
                continue;
            }
            if !matches!(line.appearance, None | Some(LineKind::Comment)) {
                self.has_rulers |= line.appearance == Some(LineKind::Ruler);
                continue;
            }
            if let Some(named) = self.rules.named(&line) {
                // Split at spaces or behind a `#`, the names may be mere words of a sentence.
                if named.syntax.delimiter != b' ' && !line.is_comment() {
                    return Ok(Layout::under(named));
                }
                self.possible_header = Some(named);
            } else if let Some(split) = self.as_data(&line) {
                return self.layout_for(split);
            } else if !line.is_comment() && line.text.iter().any(is_binary) {
                return Err(self.lines.refuse(line.number, not_text()));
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
        // A comment without names or values can be the header only if it is the last one.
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
        let mut splits: Vec<Split> = line.splits().filter(|split| self.is_data(split)).collect();
        if self.has_rulers && Frame::of(&line.text) == Frame::Bars {
            splits.retain(|split| split.syntax.frame == Frame::Bars);
        }
        let is_numbered = self.rules.roles.numbered().is_some();
        let splits_at_spaces = splits
            .iter()
            .any(|split| split.syntax.delimiter == b' ' && (is_numbered || split.cells.len() == 2));
        let last_title = self.titles().next_back();
        splits.into_iter().min_by_key(|Split { syntax, cells, .. }| {
            let fits_title =
                last_title.is_some_and(|title| title.split(*syntax).cells.len() == cells.len());
            // `5 100,0` is 5 and 100 rather than 5100 and 0.
            let has_spaced_number =
                cells.iter().any(|cell| cell.contains(&b' ') && is_number(cell));
            (!fits_title, splits_at_spaces && has_spaced_number)
        })
    }

    fn is_data(&self, split: &Split) -> bool {
        let (roles, Split { line, cells, .. }) = (self.rules.roles, split);
        let is_number_at = |&column: &usize| is_number(cells.get(column));
        let fits = |header: &Split| {
            (header.syntax, header.cells.len()) == (split.syntax, cells.len())
                && roles.candidates(&header.cells).iter().flatten().all(is_number_at)
        };
        let has_numbers =
            |split: &Split| split.syntax.delimiter != b' ' && split.cells.count(is_number) >= 2;
        if self.possible_header.as_ref().is_some_and(fits) {
            return true;
        }
        match roles.numbered() {
            Some(columns) => columns.iter().all(is_number_at) && !is_prose(&line.text),
            None if line.is_comment() => false,
            None if cells.count(is_number) == cells.filled_len() => cells.filled_len() >= 2,
            // In `| 5 | 17 |`, the empty outer cells do not make a row of words and numbers.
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
    fn layout_for(&mut self, row: Split) -> Result<Layout> {
        let has_outer_cells =
            row.syntax == Syntax::plain(b'|') && Frame::of(&row.line.text) == Frame::Bars;
        let mut layout = self.place_header(row)?;
        if has_outer_cells && self.rules.roles.numbered().is_some() {
            layout.warning.get_or_insert_with(outer_bars);
        }
        Ok(layout)
    }

    /// Finds the header above `row`, or in it, or nowhere.
    fn place_header(&mut self, row: Split) -> Result<Layout> {
        let Split { line, syntax, cells } = &row;
        let counts_from_zero = is_pandas_header(cells);
        let may_be_header = self.rules.is_present.is_none() && counts_from_zero;
        let needs_header = self.rules.is_present == Some(true);
        if let Some(header) = self.header_above(&row, needs_header && counts_from_zero) {
            // NumPy's header need not have the delimiter of its rows.
            return Ok(Layout { syntax: *syntax, ..Layout::under(header) });
        }
        if needs_header || may_be_header && self.is_printed_header(&row)? {
            let is_surprising = !counts_from_zero && self.titles().next().is_some();
            let warning = is_surprising.then(|| numbers_as_header(line.number));
            return Ok(Layout { warning, ..Layout::under(row) });
        }
        let width =
            if self.rules.roles.0.is_none() { cells.filled_len().max(2) } else { cells.len() };
        let is_judge_line = syntax.delimiter == b' ' && !line.text.starts_with(b" ");
        let warning = match cells.len() {
            _ if !may_be_header || is_judge_line => None,
            1 if self.count_line.is_some() || self.may_count_on()? => None,
            1 => Some(Diagnostic::pandas_name()),
            _ => Some(Diagnostic::pandas_header()),
        };
        Ok(Layout {
            width: width.min(cells.len()),
            width_line: Some(line.number),
            warning,
            ..Layout::empty(*syntax)
        })
    }

    /// Whether the lines after a first row of 0 go on in equal steps, as `seq` prints them. This is
    /// only for a warning, so it does not wait for lines that have not arrived.
    fn may_count_on(&mut self) -> Result<bool> {
        let words = self.lines.arrived()?.split(u8::is_ascii_whitespace);
        let mut numbers =
            words.filter(|word| !word.is_empty()).map(|word| Marks::default().parse(word));
        Ok(match (numbers.next(), numbers.next()) {
            (None, _) | (Some(Ok(1)), None) => true,
            (Some(Ok(step @ 1..)), Some(Ok(second))) => step.checked_mul(2) == Some(second),
            _ => false,
        })
    }

    /// The header among the lines above `row`. It may have another width only if `row` is no
    /// likely header itself.
    fn header_above(&self, row: &Split, is_row_likely_header: bool) -> Option<Split> {
        let Split { syntax, cells, .. } = row;
        let mut header = self.rules.choose(&self.above, *syntax, cells.len());
        let has_trailing_delimiter = (2..cells.len()).contains(&cells.filled_len());
        if header.is_none() && has_trailing_delimiter {
            header = self.rules.choose(&self.above, *syntax, cells.filled_len());
        }
        if header.is_none() && !is_row_likely_header {
            header = self.rules.choose_of_other_width(&self.above, *syntax, cells.len());
        }
        header
    }

    /// Whether the next line shows `row` to be a header: a ruler does, and so does a printed index.
    fn is_printed_header(&mut self, row: &Split) -> Result<bool> {
        let Split { line, syntax, cells } = row;
        let is_indented = syntax.delimiter == b' ' && line.text.starts_with(b"   ");
        let may_have_ruler = syntax.delimiter == b'|' && !self.has_rulers;
        if !(is_indented || may_have_ruler) {
            return Ok(false);
        }
        let Some(next) = self.lines.look_ahead()? else { return Ok(false) };
        let has_index = next.text.len() == line.text.len()
            && next.split(*syntax).cells.len() == cells.len() + 1;
        Ok(next.appearance == Some(LineKind::Ruler) || is_indented && has_index)
    }

    /// The layout of an input with no good row near its start. It may be empty, or only a header,
    /// or all damaged.
    fn layout_without_good_rows(&mut self) -> Result<Layout> {
        if let Some(header) = self.titles().find_map(|line| self.rules.named(line)) {
            return Ok(Layout::under(header));
        }
        if let Some(row) = self.above.iter().find_map(damaged_row) {
            self.above.retain(|line| line.number < row.line.number);
            return self.layout_for(row);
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
        if let Some(header) = line.splits().find(is_header) {
            return Ok(Layout::under(header));
        }
        let problem = format!(
            "expected rows of two numbers, N and K, after at most {MAX_TITLES} titles, and found none"
        );
        Err(self.lines.refuse(line.number, Diagnostic::new(problem)))
    }
}

/// The cells of `line`, if it has values and so may be a row.
fn damaged_row(line: &Line) -> Option<Split> {
    let has_values = |split: &Split| {
        split.cells.iter().any(looks_like_value) || split.cells.count(is_decorated_number) >= 2
    };
    line.splits().next().filter(|split| !is_prose(&line.text) && has_values(split))
}

/// Whether `byte` is a control character that text does not have.
fn is_binary(byte: &u8) -> bool {
    matches!(byte, 0..=8 | 14..=25)
}
