//! Finds the table on a sheet: its header, its first row, and the columns to read.

use super::rows::Row;
use super::workbook::Sheet;
use crate::error::Diagnostic;
use crate::rows::{
    AnswerColumns, AnswerRequest, Field, ReadOptions, Roles, is_decorated_number, looks_like_value,
};

pub struct Table<'a> {
    sheet: &'a Sheet,
    pub header: Option<&'a Row>,
    /// Whether the header was recognised by its names, and not only by its place.
    pub has_known_names: bool,
    /// The index of the first row below the header, or else of the first that is part of the table.
    pub start: u32,
    /// The columns that have a name or a value. It need not start at A.
    columns: Vec<usize>,
    /// The number of queries that a first row gives, if the caller says that it does.
    pub count_row: Option<&'a Row>,
}

/// How the header and the rows are recognised.
struct Signs<'a> {
    has_known_names: &'a dyn Fn(&Vec<Vec<u8>>) -> bool,
    /// The columns that have numbers in a row, if they are known.
    numbered: Option<[usize; 2]>,
    /// Otherwise, how many numbers a row has at least.
    numbers: usize,
    /// Whether there is a header, if the caller has said so.
    has_header: Option<bool>,
}

impl Signs<'_> {
    fn has_numbers(&self, row: &Row) -> bool {
        match self.numbered {
            Some(columns) => columns.iter().all(|&column| row.has_number(column)),
            None => row.numbers() >= self.numbers,
        }
    }

    /// Whether `row` is surely data. A title may have numbers among its words.
    fn is_data(&self, row: &Row) -> bool {
        let has_only_numbers = || row.filled().all(|(column, _)| row.has_number(column));
        self.has_numbers(row) && (self.numbered.is_some() || has_only_numbers())
    }

    /// Whether `row` was meant as data, however damaged, and so is no header.
    fn resembles_data(&self, row: &Row) -> bool {
        let is_read = |column| self.numbered.is_none_or(|columns| columns.contains(&column));
        let is_value = |column, text| row.has_number(column) || looks_like_value(text);
        row.filled().any(|(column, text)| is_read(column) && is_value(column, text))
            || row.filled().filter(|(_, text)| is_decorated_number(text)).count() >= 2
    }
}

impl<'a> Table<'a> {
    pub fn of_queries(sheet: &'a Sheet, options: &ReadOptions) -> Self {
        let roles = Roles(options.text.columns.clone());
        let has_known_names = |names: &Vec<Vec<u8>>| match options.fixed {
            _ if roles.numbered().is_some() => Roles::default().are_named_in(names),
            Some(fixed) if roles.0.is_none() => fixed.named_column(names).is_some(),
            _ => roles.are_named_in(names),
        };
        let signs = Signs {
            has_known_names: &has_known_names,
            numbered: roles.numbered(),
            numbers: if options.fixed.is_some() { 1 } else { 2 },
            has_header: options.text.header,
        };
        match sheet.top.split_first() {
            Some((first, rest)) if options.fixed.is_some() && options.has_count_line => {
                Self { count_row: Some(first), ..Self::find(sheet, rest, &signs) }
            }
            _ => Self::find(sheet, &sheet.top, &signs),
        }
    }

    pub fn of_answers(sheet: &'a Sheet) -> Self {
        let is_graded = |name: &Vec<u8>| {
            String::from_utf8_lossy(name).parse().is_ok_and(|field| Field::GRADED.contains(&field))
        };
        let has_known_names = |names: &Vec<Vec<u8>>| names.iter().any(is_graded);
        let signs = Signs {
            has_known_names: &has_known_names,
            numbered: None,
            numbers: 1,
            has_header: None,
        };
        Self::find(sheet, &sheet.top, &signs)
    }

    fn find(sheet: &'a Sheet, top: &'a [Row], signs: &Signs<'_>) -> Self {
        let width = sheet.last_rows.len();
        let first_numbers =
            top.iter().find(|row| signs.has_numbers(row)).map_or(0, |row| row.index);
        let has_data = |column: usize| sheet.last_rows.get(column) >= Some(&Some(first_numbers));
        // A row that lies wholly beside the data is a title.
        let rows = || top.iter().filter(|row| row.filled().any(|(column, _)| has_data(column)));

        let mut above_data = top.iter().take_while(|row| !signs.is_data(row));
        let named = above_data.find(|row| (signs.has_known_names)(&row.names(width)));
        // Of two that could be the header the first is taken, so that the other is a bad row.
        let titles = || rows().take_while(|row| !signs.resembles_data(row));
        let unnamed = titles().find(|row| row.filled().count() >= width.min(2)).or(titles().last());
        let header = match signs.has_header {
            Some(false) => None,
            Some(true) => named.or(unnamed).or(rows().next()),
            None => named.or(unnamed),
        };

        let is_named = |column| header.is_some_and(|row| !row.get(column).trimmed().is_empty());
        let after_top = sheet.top.last().map_or(0, |row| row.index + 1);
        Self {
            sheet,
            header,
            has_known_names: named.is_some(),
            start: match header {
                Some(header) => header.index + 1,
                None => rows().next().map_or(after_top, |row| row.index),
            },
            columns: (0..width).filter(|&column| has_data(column) || is_named(column)).collect(),
            count_row: None,
        }
    }

    /// The number of columns, from A.
    pub fn width(&self) -> usize {
        self.sheet.last_rows.len()
    }

    /// The names of all the columns, if there is a header.
    pub fn names(&self) -> Option<Vec<Vec<u8>>> {
        self.header.map(|header| header.names(self.width()))
    }

    /// The names of the columns that have a name or a value.
    fn own_names(&self) -> Option<Vec<Vec<u8>>> {
        let names = self.names()?;
        Some(self.columns.iter().map(|&column| names[column].clone()).collect())
    }

    /// The first rows of data.
    pub fn first_rows(&self) -> impl Iterator<Item = &'a Row> {
        let start = self.start;
        self.sheet.top.iter().filter(move |row| row.index >= start)
    }

    /// The rows above the data, other than the header and the count.
    pub fn titles(&self) -> impl Iterator<Item = &'a Row> {
        let is_title = |row: &&Row| {
            self.header.iter().chain(&self.count_row).all(|other| other.index != row.index)
        };
        self.sheet.top.iter().take_while(|row| row.index < self.start).filter(is_title)
    }

    /// The columns of N and K, or why that would be a guess.
    pub fn find_ends(&self, options: &ReadOptions) -> Result<[usize; 2], Diagnostic> {
        if options.text.columns.is_some() {
            return options.find_columns(self.names().as_ref(), self.width());
        }
        if self.columns.len() < 2 && options.fixed.is_none() {
            return Err(Diagnostic::new("the sheet has no two columns for N and K; give it both"));
        }
        let ends = options.find_columns(self.own_names().as_ref(), self.columns.len())?;
        Ok(ends.map(|end| self.columns[end]))
    }

    /// Whether its first rows look like queries, with N and K at `ends`.
    pub fn has_queries(&self, ends: [usize; 2]) -> bool {
        self.first_rows().any(|row| match ends.map(|column| row.has_number(column)) {
            [true, true] => true,
            [n, k] => self.has_known_names && (n || k),
        })
    }

    /// The columns to grade. `None` if there is no header, and the values just follow one another.
    pub fn find_answers(
        &self,
        request: AnswerRequest<'_>,
    ) -> Result<Option<AnswerColumns>, Diagnostic> {
        let names = self.own_names().unwrap_or_default();
        let Some(mut found) = request.find(&names, self.columns.len()) else {
            if !self.has_known_names {
                return Ok(None);
            }
            return Err(Diagnostic::unclear_fields("columns", &names));
        };
        for (_, column) in &mut found.graded {
            *column = self.columns[*column];
        }
        found.skips_empty_routes = self.columns.len() == 1;
        Ok(Some(found))
    }
}
