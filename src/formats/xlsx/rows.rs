//! The rows of a sheet, as Excel shows them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::BufReader;

use calamine::{DataRef, XlsxCellReader, XlsxError};

use super::cell::to_cell;
use super::survey::{Place, Survey};
use crate::formats::cells::{Cell, Kind};
use crate::formats::guard::Fault;
use crate::io::RandomAccess;
use crate::rows::{MAX_ROW_BYTES, is_number};

/// Roughly the memory of a row and of a cell, besides their text.
const ROW_BYTES: usize = 512;
const CELL_BYTES: usize = 96;

static NULL: Cell<'static> = Cell { kind: Kind::Null, text: Cow::Borrowed("") };

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// From 0.
    pub index: u32,
    /// By their columns, from 0.
    cells: BTreeMap<usize, Cell<'static>>,
    text_bytes: usize,
}

impl Row {
    pub fn empty(index: u32) -> Self {
        Self { index, ..Self::default() }
    }

    pub fn get(&self, column: usize) -> &Cell<'static> {
        self.cells.get(&column).unwrap_or(&NULL)
    }

    /// The columns that have more than white space, and their trimmed text.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let cells = self.cells.iter().map(|(&column, cell)| (column, cell.trimmed()));
        cells.filter(|(_, text)| !text.is_empty())
    }

    /// Whether it has a number in this `column`, or a formula that might give one.
    pub fn has_number(&self, column: usize) -> bool {
        let cell = self.get(column);
        cell.kind == Kind::Uncomputed || is_number(cell.trimmed())
    }

    /// How many of its cells [have a number](Self::has_number).
    pub fn numbers(&self) -> usize {
        self.cells.keys().filter(|&&column| self.has_number(column)).count()
    }

    /// Its number in the sheet, from 1.
    pub fn line(&self) -> u64 {
        u64::from(self.index) + 1
    }

    /// The number of columns up to its last cell.
    pub fn width(&self) -> usize {
        self.cells.last_key_value().map_or(0, |(column, _)| column + 1)
    }

    /// Its first `width` cells, as the names of columns.
    pub fn names(&self, width: usize) -> Vec<Vec<u8>> {
        (0..width).map(|column| self.get(column).trimmed().to_vec()).collect()
    }

    /// The row as a line of CSV with at least `width` cells, for a message or a log.
    pub fn to_line(&self, width: usize) -> Vec<u8> {
        let mut line = csv::Writer::from_writer(vec![]);
        let cells = (0..width.max(self.width())).map(|column| self.get(column).text.as_bytes());
        line.write_record(cells).expect("writing to memory cannot fail");
        let mut line = line.into_inner().expect("writing to memory cannot fail");
        line.pop();
        line
    }

    /// Roughly the memory held.
    pub fn bytes(&self) -> usize {
        ROW_BYTES + CELL_BYTES * self.cells.len() + self.text_bytes
    }

    fn set(&mut self, column: u32, cell: Cell<'static>) -> Result<(), Fault> {
        self.text_bytes += cell.text.len();
        self.cells.insert(column as usize, cell);
        if self.text_bytes > MAX_ROW_BYTES { Err(Fault::long_row()) } else { Ok(()) }
    }

    /// Spreads a line of CSV in its first cell over the columns.
    fn split_at_commas(&mut self) -> Result<(), Fault> {
        let Some(Cell { kind: Kind::Text, text }) = self.cells.get(&0).cloned() else {
            return Ok(());
        };
        let mut lines = csv::ReaderBuilder::new();
        // The cell is one line, whatever breaks it has.
        lines.has_headers(false).terminator(csv::Terminator::Any(0)).buffer_capacity(text.len());
        let cells = lines.from_reader(text.as_bytes()).into_records().next().transpose()?;
        for (column, cell) in cells.iter().flatten().enumerate() {
            self.cells.insert(column, Cell::new(Kind::Text, cell.to_owned()));
        }
        Ok(())
    }
}

/// What decides how the cells of a workbook are shown.
#[derive(Clone, Copy)]
pub struct Conventions {
    pub is_1904: bool,
    /// Whether it asks to be computed when it is opened. Its writer has then computed nothing, and
    /// may have saved 0 for each formula.
    pub awaits_computing: bool,
}

/// A value that stands for several cells, and has rows yet to come.
struct Spread {
    cell: Cell<'static>,
    first_column: u32,
    end: Place,
    /// Whether it is in each of its columns. A merged cell is only in its first.
    fills_columns: bool,
}

/// Reads the rows that have a value, in order.
pub struct RowReader<'a> {
    cells: XlsxCellReader<'a, BufReader<RandomAccess>>,
    survey: &'a Survey,
    conventions: Conventions,
    /// The first cell that is in no row yet.
    ahead: Option<(Place, Cell<'static>)>,
    /// The place of the last cell that was read, with a value or without.
    last_place: Option<Place>,
    next_index: u32,
    spreads: Vec<Spread>,
    /// The columns in which a merged cell makes a row of one that has no value of its own.
    ends: Option<[usize; 2]>,
    /// Whether the sheet is a CSV file that was opened as one column.
    has_lines: bool,
}

impl<'a> RowReader<'a> {
    pub fn new(
        cells: XlsxCellReader<'a, BufReader<RandomAccess>>,
        survey: &'a Survey,
        conventions: Conventions,
        ends: Option<[usize; 2]>,
        has_lines: bool,
    ) -> Result<Self, Fault> {
        let mut reader = Self {
            cells,
            survey,
            conventions,
            ahead: None,
            last_place: None,
            next_index: 0,
            spreads: vec![],
            ends,
            has_lines,
        };
        reader.ahead = reader.next_value()?;
        Ok(reader)
    }

    pub fn next(&mut self) -> Result<Option<Row>, Fault> {
        let is_end = |spread: &Spread| {
            self.ends.is_some_and(|ends| ends.contains(&(spread.first_column as usize)))
        };
        let mut row = match &self.ahead {
            _ if self.spreads.iter().any(is_end) => Row::empty(self.next_index),
            Some(((index, _), _)) => Row::empty(*index),
            None => return Ok(None),
        };
        while let Some((place, cell)) = self.ahead.take_if(|(place, _)| place.0 == row.index) {
            self.start_spread(place, &cell);
            row.set(place.1, cell)?;
            self.ahead = self.next_value()?;
        }
        self.spreads.retain(|spread| spread.end.0 >= row.index);
        for spread in &self.spreads {
            let columns = spread.first_column..=spread.end.1;
            row.cells.retain(|&column, _| !columns.contains(&(column as u32)));
            let width = self.survey.last_rows.len() as u32;
            for column in columns.take_while(|&column| column < width) {
                if spread.fills_columns || column == spread.first_column {
                    row.set(column, spread.cell.clone())?;
                }
            }
        }
        self.spreads.retain(|spread| spread.end.0 > row.index);
        self.next_index = row.index + 1;
        if self.has_lines {
            row.split_at_commas()?;
        }
        Ok(Some(row))
    }

    fn start_spread(&mut self, place: Place, cell: &Cell<'static>) {
        let array = self.survey.arrays.get(&place).filter(|_| cell.kind == Kind::Uncomputed);
        if let Some(&end) = array.or(self.survey.merged.get(&place)) {
            let (first_column, fills_columns) = (place.1, array.is_some());
            self.spreads.push(Spread { cell: cell.clone(), first_column, end, fills_columns });
        }
    }

    fn next_value(&mut self) -> Result<Option<(Place, Cell<'static>)>, Fault> {
        while let Some((place, cell)) = self.next_cell()? {
            if self.last_place.replace(place) >= Some(place) {
                return Err(Fault::damaged("its cells are out of order"));
            }
            if !cell.text.is_empty() {
                return Ok(Some((place, cell)));
            }
        }
        Ok(None)
    }

    fn next_cell(&mut self) -> Result<Option<(Place, Cell<'static>)>, Fault> {
        let cell = match self.cells.next_cell_with_formula() {
            Ok(Some(cell)) => cell,
            Ok(None) => return Ok(None),
            // calamine goes on with the next cell after an error such as `#SPILL!`.
            Err(XlsxError::CellError(error)) => {
                let errors = &self.survey.errors;
                let next = errors.partition_point(|&place| Some(place) <= self.last_place);
                let place = errors.get(next).ok_or_else(|| Fault::damaged(&error))?;
                return Ok(Some((*place, Cell::new(Kind::Text, error))));
            }
            Err(error) => return Err(error.into()),
        };
        let is_unsaved = match cell.value {
            DataRef::Empty => true,
            DataRef::Float(value) => value == 0.0 && self.conventions.awaits_computing,
            DataRef::DateTime(time) => time.as_f64() == 0.0 && self.conventions.awaits_computing,
            _ => false,
        };
        let shown = match cell.formula {
            Some(formula) if is_unsaved => Cell::new(Kind::Uncomputed, format!("={formula}")),
            _ => to_cell(cell.value, self.conventions.is_1904, || self.survey.shown_at(cell.pos)),
        };
        Ok(Some((cell.pos, shown)))
    }
}
