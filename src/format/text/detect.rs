//! Settles a file's dialect from the lines up to its first data row.
//!
//! A line is passed over only if it is blank, a comment, or a title above a header. Whatever else
//! precedes the first good row is left for the row parser to refuse.

use super::header::{Header, HeaderRules};
use super::names::Roles;
use super::number::{Marks, is_number, looks_like_value};
use super::preamble::{Line, Lines, NOT_TEXT, Reading, Spot};
use super::record::is_prose;
use super::{Dialect, TextOptions};
use crate::error::Result;
use crate::format::Keep;
use crate::format::batch::quote;
use crate::io::Source;

/// After this many lines that are neither data nor comments, the first row must be among them.
const MOST_TITLES: usize = 100;

/// Takes the titles and the header off the front of `source`, and says how to read the rest.
pub fn detect(source: &mut Source, options: &TextOptions, keep: Option<&Keep>) -> Result<Dialect> {
    let mut detector = Detector {
        lines: Lines::new(source, options.delimiter),
        rules: HeaderRules { roles: Roles(options.columns.clone()), is_present: options.header },
        above: vec![],
        titles: vec![],
        last_named: None,
        count: None,
    };
    let layout = detector.find_layout()?;
    detector.into_dialect(layout, options, keep)
}

struct Detector<'a> {
    lines: Lines<'a>,
    rules: HeaderRules,
    /// Titles, comments, headers and damaged rows.
    above: Vec<Line>,
    /// Those that are not comments.
    titles: Vec<Line>,
    /// The last of them that might be the header, as it names N and K.
    last_named: Option<Reading>,
    count: Option<(Line, u64)>,
}

struct Layout {
    delimiter: u8,
    width: usize,
    header: Option<Header>,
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
        while self.titles.len() < MOST_TITLES {
            let Some(line) = self.lines.next()? else { break };
            if let Some(named) = self.rules.named(&line) {
                // Split at spaces or behind a `#`, the names may be mere words of a sentence.
                if named.delimiter != b' ' && !line.is_comment() {
                    return Ok(Layout::under(line, named));
                }
                self.last_named = Some(named);
            } else if let Some(reading) = self.as_data(&line) {
                return Ok(self.layout_for(line, reading));
            } else if !line.is_comment()
                && line.text.iter().any(|byte| matches!(byte, 0..=8 | 14..=25))
            {
                return Err(self.lines.refuse(line.number, NOT_TEXT));
            } else if let (Some(count), [], None) = (count_in(&line), &self.titles[..], &self.count)
            {
                self.count = Some((line, count));
                continue;
            }
            self.titles.extend((!line.is_comment()).then(|| line.clone()));
            self.above.push(line);
        }
        self.layout_without_good_rows()
    }

    /// Of several readings as data, takes the one that has the shape of the line above.
    fn as_data(&self, line: &Line) -> Option<Reading> {
        let differs_from_above = |Reading { delimiter, cells }: &Reading| {
            self.titles.last().is_none_or(|above| {
                Reading::new(&above.text, *delimiter).cells.len() != cells.len()
            })
        };
        line.readings().filter(|reading| self.is_data(line, reading)).min_by_key(differs_from_above)
    }

    fn is_data(&self, line: &Line, reading: &Reading) -> bool {
        let (roles, cells) = (&self.rules.roles, &reading.cells);
        let is_number_at = |&column: &usize| cells.get(column).is_some_and(|cell| is_number(cell));
        let fits = |header: &Reading| {
            (header.delimiter, header.cells.len()) == (reading.delimiter, cells.len())
                && roles.candidates(&header.cells).iter().flatten().all(is_number_at)
        };
        let numbers =
            |reading: &Reading| reading.cells.iter().filter(|cell| is_number(cell)).count();
        let has_numbers = |reading: &Reading| reading.delimiter != b' ' && numbers(reading) >= 2;
        match roles.numbered() {
            _ if self.last_named.as_ref().is_some_and(fits) => true,
            Some(columns) => columns.iter().all(is_number_at) && !is_prose(&line.text),
            None if line.is_comment() => false,
            None if numbers(reading) == cells.len() => cells.len() >= 2,
            // One line of words and numbers may be a title, such as a date; two are data.
            None => {
                has_numbers(reading)
                    && self.titles.iter().flat_map(Line::readings).any(|above| has_numbers(&above))
            }
        }
    }

    /// The layout, given the first row that looks like data.
    fn layout_for(&self, row: Line, Reading { delimiter, cells }: Reading) -> Layout {
        let header = self.rules.choose(&self.above, delimiter, cells.len());
        if header.is_none() && self.rules.is_present == Some(true) {
            return Layout::under(row, Reading { delimiter, cells });
        }
        let width = header.as_ref().map_or(cells.len(), |(_, names)| names.len());
        Layout { delimiter, width, header, first_row: Some((row.number, cells)) }
    }

    /// The input has no good row, or none soon. It may be empty, or a header, or all damaged.
    fn layout_without_good_rows(&mut self) -> Result<Layout> {
        if let Some((line, named)) =
            self.titles.iter().find_map(|line| Some((line, self.rules.named(line)?)))
        {
            return Ok(Layout::under(line.clone(), named));
        }
        let damaged = self.above.iter().enumerate().find_map(|(index, line)| {
            let reading = line.readings().next().filter(|_| !is_prose(&line.text))?;
            reading.cells.iter().any(|cell| looks_like_value(cell)).then_some((index, reading))
        });
        if let Some((index, reading)) = damaged {
            let row = self.above.split_off(index).swap_remove(0);
            return Ok(self.layout_for(row, reading));
        }
        let Some(line) = self.titles.first() else {
            let delimiter = self.lines.delimiter.unwrap_or(b',');
            return Ok(Layout { delimiter, width: 0, header: None, first_row: None });
        };
        let names = line
            .readings()
            .next()
            .filter(|reading| reading.delimiter != b' ' && reading.cells.len() > 1);
        match names.filter(|_| self.rules.is_present != Some(false)) {
            Some(names) => Ok(Layout::under(line.clone(), names)),
            None => {
                let problem = format!(
                    "expected rows of two numbers, N and K, after at most {MOST_TITLES} titles, and found none"
                );
                Err(self.lines.refuse(line.number, &problem))
            }
        }
    }

    /// The places of N and K, and of the kept columns.
    fn find_columns(
        &self,
        layout: &Layout,
        keep: Option<&Keep>,
    ) -> Result<([usize; 2], Vec<usize>)> {
        let (width, names) = (layout.width, layout.header.as_ref().map(|(_, names)| &names[..]));
        let header_line = layout.header.as_ref().map(|(line, _)| line.number);
        let Some(shown_on) = header_line.or(layout.first_row.as_ref().map(|row| row.0)) else {
            return Ok(([0, 1], vec![]));
        };
        let refuse = |problem: String| self.lines.refuse(shown_on, &problem);
        let columns = self.rules.roles.resolve(names, width).map_err(refuse)?;
        let kept = match keep {
            None => vec![],
            Some(Keep::All) => (0..width).filter(|column| !columns.contains(column)).collect(),
            Some(Keep::Columns(kept)) => kept
                .iter()
                .map(|column| column.find(names, width, "--keep"))
                .collect::<Result<_, _>>()
                .map_err(refuse)?,
        };
        Ok((columns, kept))
    }

    fn into_dialect(
        self,
        layout: Layout,
        options: &TextOptions,
        keep: Option<&Keep>,
    ) -> Result<Dialect> {
        let (columns, kept) = self.find_columns(&layout, keep)?;
        let Layout { delimiter, width, header, first_row } = layout;
        let ((header_line, header), (count_line, count)) = (header.unzip(), self.count.unzip());
        let passed = [&self.lines.declaration, &count_line, &header_line].into_iter().flatten();
        let start = passed.map(|line| line.end).max_by_key(|end| end.offset).unwrap_or(Spot::START);

        let is_row = |line: &&Line| {
            let cells = Reading::new(&line.text, delimiter).cells;
            let is_header = header_line.as_ref().is_some_and(|header| header.number == line.number);
            cells.len() == width
                && !is_header
                && !is_prose(&line.text)
                && columns.iter().all(|&at| looks_like_value(&cells[at]))
                && columns.iter().any(|&at| is_number(&cells[at]))
        };
        if let Some(row) =
            self.above.iter().take_while(|line| line.number < start.line).find(is_row)
        {
            let problem = format!(
                "{} is a row above the header; move it below, or remove it",
                quote(&row.text)
            );
            return Err(self.lines.refuse(row.number, &problem));
        }

        // pandas numbers unnamed columns from 0.
        let is_pandas_header = |(_, cells): &(u64, Vec<Vec<u8>>)| {
            let mut names = cells.iter().skip_while(|cell| cell.is_empty()).zip(0..);
            names.all(|(cell, number): (_, u32)| *cell == number.to_string().into_bytes())
        };
        let may_lack_header = header.is_none() && options.header.is_none() && delimiter != b' ';
        let titles = self.titles.iter().filter(|line| line.number < start.line);
        let preamble = titles.chain(&self.lines.declaration).chain(&header_line);
        Ok(Dialect {
            delimiter,
            marks: Marks { decimal: options.decimal, comma_file: delimiter == b',' },
            width: width.max(columns[0].max(columns[1]) + 1),
            columns,
            first_row_may_be_header: may_lack_header
                && first_row.as_ref().is_some_and(is_pandas_header),
            header,
            preamble: preamble.map(|line| line.text.clone()).collect(),
            roles: (options.header != Some(false)).then_some(self.rules.roles),
            kept,
            first_line: start.line,
            // A lone number above a true header is a title, such as a year.
            promised_rows: count.filter(|_| header_line.as_ref().is_none_or(Line::is_comment)),
            after_cr: self.lines.skip_to(start)?,
        })
    }
}

fn count_in(line: &Line) -> Option<u64> {
    str::from_utf8(line.text.trim_ascii()).ok()?.parse().ok()
}
