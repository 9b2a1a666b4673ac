//! Writes one sheet of a workbook to a temporary file, as CSV.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use super::archive;
use super::placeholders;
use crate::error::{Diagnostic, Error, IoContext, Result, Setting};
use crate::formats::flat::SPOOL;
use crate::formats::guard::{Fault, guarded};
use crate::io::{Input, RandomAccess};
use crate::rows::quote;

/// What messages call the format.
const NAME: &str = "an xlsx workbook";

/// From here on, several integers round to the same float.
const FIRST_INEXACT: f64 = (1u64 << 53) as f64;

type Workbook = Xlsx<BufReader<RandomAccess>>;

/// Turns the workbook `input` into CSV: the sheet that is `chosen`, or else the first that has cells.
pub fn to_csv(mut input: Input, chosen: Option<&str>, memory: u64) -> Result<Input> {
    let file = RandomAccess::new(&mut input)?;
    let in_file = |fault: Fault| fault.in_file(input.name(), NAME);
    let opened = guarded(|| {
        archive::check_sizes(&file, memory)?;
        Ok(Workbook::new(BufReader::new(file.at(0)))?)
    });
    let mut workbook = opened.map_err(in_file)?;
    let mut csv = RaggedCsv::new(memory).cannot("create", SPOOL)?;
    for name in candidates(&workbook, chosen, input.name())? {
        let written = guarded(|| copy_cells(&mut workbook, &name, &mut csv));
        written.map_err(in_file)?.cannot("write", SPOOL)?;
        if csv.width > 0 {
            break;
        }
    }
    let padded = csv.pad().cannot("write", SPOOL)?;
    input.decode(|_| Ok(Box::new(padded)))
}

/// The sheets to try. One that is hidden is read only if it is `chosen`.
fn candidates(workbook: &Workbook, chosen: Option<&str>, file: &str) -> Result<Vec<String>> {
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let Some(chosen) = chosen else {
        let visible = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible);
        return Ok(visible.map(|sheet| sheet.name.clone()).collect());
    };
    // Excel allows no two names that differ only in case.
    let is_chosen = |name: &&String| name.to_lowercase() == chosen.to_lowercase();
    let names: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
    if let Some(name) = names.iter().find(is_chosen) {
        return Ok(vec![name.clone()]);
    }
    let problem = format!(
        " is {}, but the sheets are {}",
        quote(chosen.as_bytes()),
        names.iter().map(|name| quote(name.as_bytes())).collect::<Vec<_>>().join(", ")
    );
    Err(Error::in_file(file, None, Diagnostic::naming("", Setting::Sheet, problem)))
}

/// Writes the cells of `sheet`. The outer error is about the workbook, and the inner one about the
/// temporary file.
fn copy_cells(
    workbook: &mut Workbook,
    sheet: &str,
    csv: &mut RaggedCsv,
) -> Result<io::Result<()>, Fault> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = cells.next_cell_with_formula()? {
        let text = match (cell.value, cell.formula) {
            // The formula was never computed. Left empty, it could make its row look like no row.
            (DataRef::Empty, Some(formula)) => escape(&format!("={formula}")),
            (value, _) => cell_text(value),
        };
        if !text.is_empty() {
            let (row, column) = (cell.pos.0 as usize, cell.pos.1 as usize);
            csv.check_position(row, column)?;
            if let Err(error) = csv.push(row, column, &text) {
                return Ok(Err(error));
            }
        }
    }
    Ok(Ok(()))
}

fn cell_text(value: DataRef<'_>) -> Vec<u8> {
    match value {
        DataRef::Empty => vec![],
        DataRef::Int(integer) => integer.to_string().into(),
        DataRef::Float(number) => number_text(number),
        DataRef::SharedString(text) => escape(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            escape(&text)
        }
        DataRef::Bool(is_true) => if is_true { "TRUE" } else { "FALSE" }.into(),
        DataRef::DateTime(time) => time_text(time).into(),
        DataRef::Error(error) => escape(&error.to_string()),
    }
}

fn number_text(number: f64) -> Vec<u8> {
    let text =
        if number.abs() < FIRST_INEXACT { number.to_string() } else { format!("{number:e}") };
    let text = if text.contains('.') { text } else { text.replace('e', ".0e") };
    text.bytes().map(|byte| if byte == b'.' { placeholders::POINT } else { byte }).collect()
}

fn time_text(time: ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
    let fraction = if millisecond == 0 { String::new() } else { format!(".{millisecond:03}") };
    if time.is_duration() || time.as_f64() < 1.0 {
        let total = (time.as_f64().abs() * 86_400_000.0).round() as u64 / 1000;
        let sign = if time.as_f64() < 0.0 { "-" } else { "" };
        return format!(
            "{sign}{:02}:{:02}:{:02}{fraction}",
            total / 3600,
            total / 60 % 60,
            total % 60
        );
    }
    let date = format!("{year:04}-{month:02}-{day:02}");
    if time.as_f64().fract() == 0.0 {
        return date;
    }
    format!("{date} {hour:02}:{minute:02}:{second:02}{fraction}")
}

fn escape(text: &str) -> Vec<u8> {
    let mut cell = vec![];
    for byte in text.bytes() {
        match byte {
            b'\n' => cell.push(placeholders::LINE_FEED),
            b'\r' => cell.push(placeholders::CARRIAGE_RETURN),
            b'"' => cell.extend(b"\"\""),
            other => cell.push(other),
        }
    }
    // A sheet has no comments, so a leading `#` is hidden in quotes.
    let needs_quotes = text.contains([',', '"']) || text.trim_start().starts_with('#');
    if needs_quotes { [b"\"", &cell[..], b"\""].concat() } else { cell }
}

/// CSV whose lines end at their last cell. They are padded once the sheet's width is known.
struct RaggedCsv {
    file: BufWriter<File>,
    /// The number of cells in each line so far.
    lengths: Vec<u32>,
    width: usize,
    /// The limit on the padded file, which one stray cell far from the others can make huge.
    max_bytes: u64,
}

impl RaggedCsv {
    fn new(max_bytes: u64) -> io::Result<Self> {
        Ok(Self {
            file: BufWriter::new(tempfile::tempfile()?),
            lengths: vec![],
            width: 0,
            max_bytes,
        })
    }

    /// Fails if a cell at this position is out of order, or makes the sheet too large.
    fn check_position(&self, row: usize, column: usize) -> Result<(), Fault> {
        let last_length = self.lengths.last().map_or(0, |&length| length as usize);
        if (row + 1, column) < (self.lengths.len(), last_length) {
            return Err(Fault::damaged("its cells are out of order"));
        }
        let row_bytes = (self.width.max(column + 1) + size_of::<u32>()) as u64;
        let bytes = row_bytes.saturating_mul(row as u64 + 1);
        Fault::check_size("the sheet, with its empty cells,", bytes, self.max_bytes)
    }

    fn push(&mut self, row: usize, column: usize, cell: &[u8]) -> io::Result<()> {
        while self.lengths.len() <= row {
            if !self.lengths.is_empty() {
                self.file.write_all(b"\n")?;
            }
            self.lengths.push(0);
        }
        write_commas(column + 1 - self.lengths[row].max(1) as usize, &mut self.file)?;
        self.lengths[row] = column as u32 + 1;
        self.width = self.width.max(column + 1);
        self.file.write_all(cell)
    }

    /// A copy in which every line has the full width, except the blank ones at the top.
    fn pad(self) -> io::Result<File> {
        let mut ragged = self.file.into_inner()?;
        ragged.rewind()?;
        let (mut padded, mut has_begun) = (BufWriter::new(tempfile::tempfile()?), false);
        for (line, length) in BufReader::new(ragged).split(b'\n').zip(self.lengths) {
            padded.write_all(&line?)?;
            has_begun |= length > 0;
            if has_begun {
                write_commas(self.width - length.max(1) as usize, &mut padded)?;
            }
            padded.write_all(b"\n")?;
        }
        let mut padded = padded.into_inner()?;
        padded.rewind()?;
        Ok(padded)
    }
}

fn write_commas(count: usize, file: &mut impl Write) -> io::Result<()> {
    (0..count).try_for_each(|_| file.write_all(b","))
}
