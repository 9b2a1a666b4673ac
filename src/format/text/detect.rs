//! Settles a file's dialect from the lines up to its first data row.
//!
//! A line is passed over only if it is blank, a comment, or a title above a header. Whatever else
//! precedes the first good row is left for the row parser to refuse.

use super::names::Roles;
use super::number::{Marks, is_number};
use super::preamble::{Line, Lines, NOT_TEXT, Reading, Spot};
use super::{Dialect, TextOptions};
use crate::error::Result;
use crate::format::Keep;
use crate::io::Source;

/// After this many lines that are neither data nor comments, the first row must be among them.
const MOST_TITLES: usize = 100;

/// What programs write for a value that they do not have.
const MISSING_VALUES: [&str; 11] =
    ["na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "none", "inf", "-", "?"];

/// Takes the titles and the header off the front of `source`, and says how to read the rest.
pub fn detect(source: &mut Source, options: &TextOptions, keep: Option<&Keep>) -> Result<Dialect> {
    let mut detector = Detector {
        lines: Lines::new(source, options.delimiter),
        roles: Roles(options.columns.clone()),
        has_header: options.header,
        above: vec![],
        count: None,
    };
    let layout = detector.find_layout()?;
    detector.into_dialect(layout, options, keep)
}

struct Detector<'a> {
    lines: Lines<'a>,
    roles: Roles,
    has_header: Option<bool>,
    /// Titles, comments, headers and damaged rows, each with its reading as a header that names
    /// N and K, if it has one.
    above: Vec<(Line, Option<Reading>)>,
    count: Option<(Line, u64)>,
}

struct Layout {
    delimiter: u8,
    width: usize,
    header: Option<(Line, Vec<Vec<u8>>)>,
    /// The line that showed the width, with its cells.
    first_row: Option<(u64, Vec<Vec<u8>>)>,
}

impl Layout {
    fn under(line: Line, Reading { delimiter, cells }: Reading) -> Self {
        Self { delimiter, width: cells.len(), header: Some((line, cells)), first_row: None }
    }
}

impl Detector<'_> {
    fn find_layout(&mut self) -> Result<Layout> {
        let mut titles = 0;
        while titles < MOST_TITLES {
            let Some(line) = self.lines.next()? else { break };
            let named = line.header_readings().find(|reading| self.names_roles(reading));
            match named {
                // Split at spaces or behind a `#`, the names may be mere words of a sentence.
                Some(named) if named.delimiter != b' ' && !line.is_comment() => {
                    return Ok(Layout::under(line, named));
                }
                Some(_) => {}
                None => {
                    let data = line.readings().find(|reading| self.is_data(&line, reading));
                    if let Some(reading) = data {
                        return Ok(self.layout_for(line, reading));
                    }
                    if !line.is_comment()
                        && line.text.iter().any(|byte| matches!(byte, 0..=8 | 14..=25))
                    {
                        return Err(self.lines.refuse(line.number, NOT_TEXT));
                    }
                    if let Some(count) =
                        count_in(&line).filter(|_| titles == 0 && self.count.is_none())
                    {
                        self.count = Some((line, count));
                        continue;
                    }
                }
            }
            titles += usize::from(!line.is_comment());
            self.above.push((line, named));
        }
        self.layout_without_good_rows()
    }

    fn names_roles(&self, reading: &Reading) -> bool {
        self.has_header != Some(false) && self.roles.are_named_in(&reading.cells)
    }

    fn is_data(&self, line: &Line, Reading { delimiter, cells }: &Reading) -> bool {
        let is_number_at = |&column: &usize| cells.get(column).is_some_and(|cell| is_number(cell));
        let fits = |header: &Reading| {
            (header.delimiter, header.cells.len()) == (*delimiter, cells.len())
                && self.roles.candidates(&header.cells).iter().flatten().all(is_number_at)
        };
        if self.above.iter().rev().find_map(|(_, named)| named.as_ref()).is_some_and(fits) {
            return true;
        }
        let numbers = cells.iter().filter(|cell| is_number(cell)).count();
        match self.roles.numbered() {
            Some(columns) => {
                columns.iter().all(is_number_at) && !(line.is_comment() && *delimiter == b' ')
            }
            None if line.is_comment() => false,
            // A title is words with spaces between, and some may be numbers.
            None => numbers >= 2 && (*delimiter != b' ' || numbers == cells.len()),
        }
    }

    /// The layout, given the first row that looks like data.
    fn layout_for(&self, row: Line, Reading { delimiter, cells }: Reading) -> Layout {
        let header = match self.header_for(delimiter, cells.len()) {
            None if self.has_header == Some(true) => {
                return Layout::under(row, Reading { delimiter, cells });
            }
            header => header,
        };
        let width = header.as_ref().map_or(cells.len(), |(_, names)| names.len());
        Layout { delimiter, width, header, first_row: Some((row.number, cells)) }
    }

    fn header_for(&self, delimiter: u8, width: usize) -> Option<(Line, Vec<Vec<u8>>)> {
        if self.has_header == Some(false) {
            return None;
        }
        let lines = |comments: bool| {
            self.above
                .iter()
                .map(|(line, _)| line)
                .filter(move |line| line.is_comment() == comments)
        };
        let named = |line: &Line| {
            let fits =
                |reading: &Reading| reading.cells.len() == width && self.names_roles(reading);
            Some((line.clone(), line.header_readings().find(fits)?.cells))
        };
        if let Some(header) = lines(false).find_map(named) {
            return Some(header);
        }
        let titles =
            lines(false).map(|line| (line.clone(), Reading::new(&line.text, delimiter).cells));
        let titles = titles.take_while(|(_, cells)| {
            self.has_header == Some(true) || !self.is_damaged_row(cells, width)
        });
        let unknown = titles
            .last()
            .filter(|(_, cells)| cells.len() == width || self.roles.are_named_in(cells));
        // A comment below any other line is no header, or that line would be passed over unseen.
        let last_title = lines(false).next_back().map_or(0, |line| line.number);
        let commented = lines(true).rev().find_map(named).filter(|(line, _)| {
            last_title == 0
                || line.number > last_title
                    && unknown.is_none()
                    && !self.has_damaged_row(delimiter, width)
        });
        commented.or(unknown)
    }

    fn has_damaged_row(&self, delimiter: u8, width: usize) -> bool {
        let mut titles = self.above.iter().filter(|(line, _)| !line.is_comment());
        titles
            .any(|(line, _)| self.is_damaged_row(&Reading::new(&line.text, delimiter).cells, width))
    }

    /// Whether cells that are not data were meant to be, rather than to be names.
    fn is_damaged_row(&self, cells: &[Vec<u8>], width: usize) -> bool {
        match self.roles.numbered() {
            _ if cells.len() != width => cells.first().is_some_and(|cell| looks_like_value(cell)),
            Some(columns) => {
                columns.iter().any(|&at| cells.get(at).is_some_and(|cell| looks_like_value(cell)))
            }
            None => cells.iter().any(|cell| looks_like_value(cell)),
        }
    }

    /// The input has no good row, or none soon. It may be empty, or a header, or all damaged.
    fn layout_without_good_rows(&mut self) -> Result<Layout> {
        let mut titles = self.above.iter().filter(|(line, _)| !line.is_comment());
        if let Some((line, Some(named))) = titles.clone().find(|(_, named)| named.is_some()) {
            return Ok(Layout::under(line.clone(), named.clone()));
        }
        let damaged = self.above.iter().enumerate().find_map(|(index, (line, _))| {
            let reading = line.readings().next()?;
            let is_prose =
                line.is_comment() && (reading.delimiter == b' ' || line.text.starts_with(b"# "));
            let has_value = reading.cells.iter().any(|cell| looks_like_value(cell));
            (has_value && !is_prose).then_some((index, reading))
        });
        if let Some((index, reading)) = damaged {
            let (row, _) = self.above.drain(index..).next().expect("the index was just found");
            return Ok(self.layout_for(row, reading));
        }
        let Some((line, _)) = titles.next() else {
            let delimiter = self.lines.delimiter.unwrap_or(b',');
            return Ok(Layout { delimiter, width: 0, header: None, first_row: None });
        };
        match line
            .readings()
            .next()
            .filter(|reading| reading.delimiter != b' ' && reading.cells.len() > 1)
        {
            Some(reading) if self.has_header != Some(false) => {
                Ok(Layout::under(line.clone(), reading))
            }
            _ => Err(self
                .lines
                .refuse(line.number, "expected rows of two numbers, N and K, and found none")),
        }
    }

    fn into_dialect(
        self,
        layout: Layout,
        options: &TextOptions,
        keep: Option<&Keep>,
    ) -> Result<Dialect> {
        let Layout { delimiter, width, header, first_row } = layout;
        let (header_line, header) = header.unzip();
        let shown_on =
            header_line.as_ref().map(|line| line.number).or(first_row.as_ref().map(|row| row.0));
        let refuse = |problem: String| self.lines.refuse(shown_on.unwrap_or(1), &problem);
        let (width, columns, kept) = if shown_on.is_none() {
            (2, [0, 1], vec![])
        } else {
            let columns = self.roles.resolve(header.as_deref(), width).map_err(refuse)?;
            let kept = match keep {
                None => vec![],
                Some(Keep::All) => (0..width).filter(|column| !columns.contains(column)).collect(),
                Some(Keep::Columns(kept)) => {
                    let kept =
                        kept.iter().map(|column| column.find(header.as_deref(), width, "--keep"));
                    kept.collect::<Result<_, _>>().map_err(refuse)?
                }
            };
            (width, columns, kept)
        };
        let is_zero_one =
            |(_, cells): &(u64, Vec<Vec<u8>>)| columns.map(|at| &cells[at][..]) == [b"0", b"1"];
        let may_lack_header = header.is_none() && self.has_header.is_none() && delimiter != b' ';

        let (count_line, count) = self.count.unzip();
        // A lone number above a true header is a title, such as a year.
        let promised_rows = count.filter(|_| header_line.as_ref().is_none_or(Line::is_comment));
        let passed = || [&self.lines.declaration, &count_line, &header_line].into_iter().flatten();
        let start =
            passed().map(|line| line.end).max_by_key(|end| end.offset).unwrap_or(Spot::START);
        let titles =
            self.above.iter().map(|(line, _)| line).filter(|line| line.number < start.line);
        let preamble = titles.chain(&self.lines.declaration).chain(&header_line);
        Ok(Dialect {
            delimiter,
            marks: Marks { decimal: options.decimal, comma_file: delimiter == b',' },
            width,
            columns,
            first_row_may_be_header: may_lack_header && first_row.as_ref().is_some_and(is_zero_one),
            header,
            preamble: preamble.map(|line| line.text.clone()).collect(),
            roles: (self.has_header != Some(false)).then_some(self.roles),
            kept,
            first_line: start.line,
            promised_rows,
            after_cr: self.lines.skip_to(start)?,
        })
    }
}

fn count_in(line: &Line) -> Option<u64> {
    str::from_utf8(line.text.trim_ascii()).ok()?.parse().ok()
}

/// Whether `cell` starts like a number or marks a missing one. No name does.
fn looks_like_value(cell: &[u8]) -> bool {
    let unsigned = cell.iter().find(|byte| !b"+-.$(".contains(byte));
    unsigned.is_some_and(u8::is_ascii_digit)
        || cell.starts_with(b"#") && cell.ends_with(b"!")
        || MISSING_VALUES.iter().any(|missing| cell.eq_ignore_ascii_case(missing.as_bytes()))
}
