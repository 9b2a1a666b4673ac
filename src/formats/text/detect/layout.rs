//! Turns a guessed layout into a dialect: fits the header to the first rows, finds the columns, and
//! accounts for every line above the data.

use super::lines::{Line, Lines, MAX_TITLES, Position, Split};
use super::row_names::{self, Evidence};
use crate::error::{Diagnostic, Remedy, Result};
use crate::formats::text::classify::{self, Class, SplitLine};
use crate::formats::text::comments::is_prose;
use crate::formats::text::dialect::Dialect;
use crate::formats::text::patterns::{is_ellipsis, is_type_row};
use crate::formats::text::split::{Cells, Frame, Syntax};
use crate::rows::{Keep, LineKind, Roles, is_number};

/// What the first lines suggest.
pub struct Layout {
    pub syntax: Syntax,
    /// The number of cells in the header, or else in the first row.
    pub width: usize,
    pub header: Option<Split>,
    /// Where the header has the columns that matter, if they are not to be found by their roles.
    pub columns: Option<[usize; 2]>,
    /// The number of the line that showed the width; `None` if the input has neither header nor rows.
    pub width_line: Option<u64>,
    /// Excel's `sep=;` line.
    pub sep_line: Option<Line>,
    /// A first line with only a number.
    pub count_line: Option<Line>,
    pub warning: Option<Diagnostic>,
}

impl Layout {
    /// The layout of an input with neither header nor rows.
    pub fn empty(syntax: Syntax) -> Self {
        Self {
            syntax,
            width: 0,
            header: None,
            columns: None,
            width_line: None,
            sep_line: None,
            count_line: None,
            warning: None,
        }
    }

    /// The layout of rows that are like their `header`.
    pub fn under(header: Split) -> Self {
        let (syntax, width, line) = (header.syntax, header.cells.len(), header.line.number);
        Self { width, width_line: Some(line), header: Some(header), ..Self::empty(syntax) }
    }

    /// Completes the dialect, and takes the lines above the data from the input.
    pub fn into_dialect(
        mut self,
        mut lines: Lines<'_>,
        roles: &Roles,
        keep: Option<&Keep>,
    ) -> Result<Dialect> {
        let start = self.find_start(&mut lines)?;
        let mut dialect = Dialect::new(self.syntax, self.width, start.line, start.after_cr);
        dialect.escape = lines.escape;
        dialect.warnings.extend(self.warning.take());
        dialect.header = self.header.as_ref().map(|header| header.cells.clone());
        dialect.has_columns = self.width_line.is_some();
        if let Some(width_line) = self.width_line {
            let samples = self.sample_rows(&mut lines, start)?;
            let refuse = |reason| lines.refuse(width_line, reason);
            self.find_columns(&mut dialect, &samples, roles).map_err(refuse)?;
            if let Some(keep) = keep {
                let header = dialect.header.as_ref();
                dialect.kept =
                    keep.columns(header, dialect.width, dialect.columns).map_err(refuse)?;
            }
        }
        dialect.width = dialect.width.max(dialect.columns[0].max(dialect.columns[1]) + 1);
        if keep == Some(&Keep::Table) {
            // Only now is the width final, even in an input with no rows.
            dialect.kept = (0..dialect.width).collect();
            dialect.appends = true;
        }
        // A lone number above a true header is a title, such as a year.
        if self.header.as_ref().is_none_or(|header| header.line.is_comment()) {
            dialect.promised_rows = self.count_line.as_ref().and_then(Line::lone_number);
        }
        self.account_for_preamble(&mut lines, start, &mut dialect)?;
        lines.consume_to(start)?;
        Ok(dialect)
    }

    /// The header, the `sep=` line and the count line, as far as there are any.
    fn header_lines(&self) -> impl Iterator<Item = &Line> {
        let header = self.header.iter().map(|header| &header.line);
        header.chain(&self.sep_line).chain(&self.count_line)
    }

    /// Where the data starts: below the header, and any comments, rulers and column types under that.
    fn find_start(&mut self, lines: &mut Lines<'_>) -> Result<Position> {
        let mut start = self.header_lines().map(|line| line.end).max().unwrap_or(Position::START);
        lines.position = start;
        let is_drawn = self.syntax.is_printed() || self.syntax.delimiter == b'|';
        while let Some(line) = lines.look_ahead()? {
            match line.appearance {
                Some(LineKind::Blank) => continue,
                Some(LineKind::Comment) if self.is_mere_comment(&line) => {}
                Some(LineKind::Ruler) => self.strip_bars(),
                None if is_drawn && is_type_row(&line.split(self.syntax).cells) => {}
                None if self.is_index_name(&line) => {}
                _ => break,
            }
            start = line.end;
        }
        Ok(start)
    }

    /// Whether `line` is prose, and too unlike a row to be left to the row parser.
    fn is_mere_comment(&self, line: &Line) -> bool {
        let cells = line.split(self.syntax).cells;
        // With no header, the comments at the top are not yet part of the table.
        let may_be_in_table = self.header.is_some() || line.text.iter().any(u8::is_ascii_digit);
        is_prose(&line.text)
            && !line.text.contains(&b'"')
            && !(may_be_in_table && (cells.len() == self.width || cells.count(is_number) >= 2))
    }

    /// Whether `line` is the name of the index, which pandas prints under the header and pads to its
    /// length.
    fn is_index_name(&self, line: &Line) -> bool {
        let Some(Split { line: header, .. }) = &self.header else { return false };
        let cells = line.split(self.syntax).cells;
        self.syntax == Syntax::plain(b' ')
            && header.text.starts_with(b" ")
            && (line.number, line.text.len()) == (header.number + 1, header.text.len())
            && cells.len() == 1
            && line.text[0].is_ascii_alphabetic()
    }

    /// Above a ruler, the outer bars of the header are a frame, and not empty cells.
    fn strip_bars(&mut self) {
        if let Some(header) = &mut self.header
            && self.syntax == Syntax::plain(b'|')
            && Frame::of(&header.line.text) == Frame::Bars
        {
            self.syntax.frame = Frame::Bars;
            header.cells = header.line.split(self.syntax).cells;
            self.width = header.cells.len();
        }
    }

    /// The first two rows if the first has an unexpected width, and otherwise none.
    fn sample_rows(&self, lines: &mut Lines<'_>, start: Position) -> Result<Vec<Split>> {
        lines.position = start;
        let mut samples = vec![];
        while samples.len() < 2 {
            let Some(line) = lines.look_ahead()? else { break };
            let row = line.split(self.syntax);
            let cells = &row.cells;
            let has_id = line.is_comment() && !is_prose(&line.text) && cells.count(is_number) >= 2;
            if line.appearance.is_some() && !has_id || is_ellipsis(cells) {
                continue;
            }
            // A pipe must not wait for a second row without need.
            if samples.is_empty() && cells.len() == self.width {
                break;
            }
            samples.push(row);
        }
        Ok(samples)
    }

    /// Places N and K, and explains why the `samples` differ in width from the header, if it can.
    fn find_columns(
        &self,
        dialect: &mut Dialect,
        samples: &[Split],
        roles: &Roles,
    ) -> Result<(), Diagnostic> {
        let width = self.width;
        let all_samples = |test: &dyn Fn(&Cells) -> bool| {
            !samples.is_empty() && samples.iter().all(|sample| test(&sample.cells))
        };
        let is_one_short = self.header.is_some() && all_samples(&|cells| cells.len() == width + 1);
        let has_trailing_delimiters =
            all_samples(&|cells| cells.len() > width && cells.filled_len() <= width);
        if is_one_short && !has_trailing_delimiters && roles.numbered().is_some() {
            return self.number_columns_in_rows(dialect, roles);
        }
        dialect.columns = match self.columns {
            Some(columns) => columns,
            None => roles.resolve(dialect.header.as_ref(), width)?,
        };

        if has_trailing_delimiters {
            dialect.allows_trailing_delimiters = true;
        } else if is_one_short && let Some(header) = &self.header {
            let evidence = row_names::evidence(header, samples, dialect.columns);
            if evidence == Evidence::Likely {
                let problem = format!(
                    "the header on line {} is one name short, so the first cell of each row is \
                     taken as its number",
                    header.line.number
                );
                dialect
                    .warnings
                    .push(Diagnostic::new(problem).with_remedy(Remedy::ChooseFirstColumns));
            }
            if evidence == Evidence::None {
                if self.columns.is_none() && !roles.are_named_in(&header.cells) {
                    // The line may be no header at all, so fail as for rows without one.
                    roles.resolve(None::<&Cells>, width + 1)?;
                }
                dialect.is_header_short = true;
            } else {
                dialect.add_row_names();
                dialect.columns = dialect.columns.map(|column| column + 1);
            }
        } else if let Some(header) = &self.header {
            // The header has trailing delimiters, and the rows have none.
            let named = header.cells.filled_len();
            if all_samples(&|cells| cells.len() == named)
                && dialect.columns.iter().all(|&at| at < named)
            {
                dialect.width = named;
            }
        }
        Ok(())
    }

    /// Places columns that were chosen by number, under a header with one cell too few. The numbers
    /// count the cells of the rows.
    fn number_columns_in_rows(
        &self,
        dialect: &mut Dialect,
        roles: &Roles,
    ) -> Result<(), Diagnostic> {
        dialect.columns = roles.resolve(None::<&Cells>, self.width + 1)?;
        let named = Roles::default().resolve(dialect.header.as_ref(), self.width);
        if dialect.columns.contains(&0) {
            let problem =
                "the header is one name short, and the first cell of each row is taken as N or K";
            dialect.warnings.push(Diagnostic::new(problem).with_remedy(Remedy::CountRowName));
        }
        if named == Ok(dialect.columns) {
            dialect.width += 1;
        } else {
            dialect.add_row_names();
        }
        Ok(())
    }

    /// Classifies and counts the lines before `start`, and refuses a row among them.
    fn account_for_preamble(
        &self,
        lines: &mut Lines<'_>,
        start: Position,
        dialect: &mut Dialect,
    ) -> Result<()> {
        lines.position = Position::START;
        let header_line = self.header.as_ref().map_or(0, |header| header.line.number);
        while lines.position.line < start.line {
            let Some(line) = lines.next()? else { break };
            let kind = if self.header_lines().any(|known| known.number == line.number) {
                LineKind::Header
            } else {
                match self.classify(&line, dialect) {
                    // Column types, or the name of the index.
                    Class::Skipped(LineKind::Title) if line.number > header_line => {
                        LineKind::Header
                    }
                    Class::Skipped(kind) => kind,
                    Class::DoubtfulTitle => {
                        if dialect.warnings.len() < MAX_TITLES {
                            let warning = Diagnostic::doubtful_title(line.number, &line.text);
                            dialect.warnings.push(warning);
                        }
                        LineKind::Title
                    }
                    _ => {
                        return Err(
                            lines.refuse(line.number, Diagnostic::row_above_header(&line.text))
                        );
                    }
                }
            };
            dialect.skipped[kind as usize] += 1;
            dialect.has_rulers |= kind == LineKind::Ruler;
            // Further down, the number of a count line would be a damaged row.
            let is_count =
                self.count_line.as_ref().is_some_and(|count| count.number == line.number);
            let may_repeat = match kind {
                LineKind::Title | LineKind::Header => !is_count,
                LineKind::Ruler => line.text.windows(3).any(|run| run == b"---"),
                _ => false,
            };
            if may_repeat && dialect.repeatable_lines.len() < 2 * MAX_TITLES {
                dialect.repeatable_lines.push((line.text.to_vec(), kind));
            }
        }
        Ok(())
    }

    fn classify(&self, line: &Line, dialect: &Dialect) -> Class {
        let text = self.syntax.frame.strip(&line.text);
        let mut cells = dialect.cell_buffer();
        cells.split(&text, dialect.punctuation());
        classify::above_data(SplitLine { raw: &line.text, text: &text, cells: &cells }, dialect)
    }
}
