//! A pass over the XML of a sheet, for what must be known before its first row. Merged cells, for
//! example, are listed after the last.

use std::collections::BTreeMap;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::cell::Shown;
use super::package::{Package, attributes};
use crate::formats::guard::Fault;

/// Excel's limit.
const MAX_COLUMNS: u32 = 1 << 14;

/// Roughly the memory for anything that is noted of one cell or range.
const ENTRY_BYTES: u64 = 32;

/// A row and a column, from 0.
pub type Place = (u32, u32);

#[derive(Default)]
pub struct Survey {
    /// For each column up to the last that has a value, the last row in which it has one.
    pub last_rows: Vec<Option<u32>>,
    /// The last place of each merged cell, by its first.
    pub merged: BTreeMap<Place, Place>,
    /// The same for each formula that fills several cells.
    pub arrays: BTreeMap<Place, Place>,
    /// The totals row of each table that has one.
    pub totals: Vec<Dimensions>,
    /// The cells that hold an error, in order. calamine gives no place for one that it does not know.
    pub errors: Vec<Place>,
    /// What numbers show, by column and then row, wherever that differs from the number above.
    shown: BTreeMap<(u32, u32), Shown>,
    /// Roughly the memory that this takes, with what calamine will hold of shared formulas.
    pub bytes: u64,
}

impl Survey {
    /// Surveys the sheet at `path` in at most `max_bytes`. `styles` has what each style shows.
    pub fn of(
        package: &mut Package,
        path: &str,
        styles: &[Shown],
        max_bytes: u64,
    ) -> Result<Self, Fault> {
        let mut surveyor = Surveyor { styles, ..Surveyor::default() };
        package.walk(path, |event| {
            surveyor.visit(&event)?;
            Fault::check_size("the layout of the sheet", surveyor.survey.bytes, max_bytes)
        })?;
        let mut survey = surveyor.survey;
        for table in package.links(path)?.iter().filter(|link| link.kind == "table") {
            let found = package.attributes_of(&table.path, "table", ["ref", "totalsRowCount"])?;
            for [range, count] in found {
                if !matches!(&count[..], "" | "0") {
                    let Dimensions { start, end } = parse_range(&range)?;
                    survey.totals.push(Dimensions { start: (end.0, start.1), end });
                }
            }
        }
        Ok(survey)
    }

    /// What the format of the number at this place shows.
    pub fn shown_at(&self, (row, column): Place) -> Shown {
        let above = self.shown.range((column, 0)..=(column, row)).next_back();
        above.map_or(Shown::Number, |(_, &shown)| shown)
    }
}

#[derive(Default)]
struct Surveyor<'a> {
    survey: Survey,
    styles: &'a [Shown],
    /// That of the current cell, or else of the next, if it states none.
    place: Place,
    /// Whether the current cell holds the text that a formula gave, which may be empty.
    is_computed_text: bool,
    is_in_value: bool,
    shared_formulas: u64,
}

impl Surveyor<'_> {
    fn visit(&mut self, event: &Event<'_>) -> Result<(), Fault> {
        match event {
            Event::Start(tag) => return self.start(tag),
            Event::Text(_) | Event::GeneralRef(_) | Event::CData(_) if self.is_in_value => {
                self.fill()
            }
            Event::End(tag) => match tag.local_name().as_ref() {
                "row" => self.place = (self.place.0.saturating_add(1), 0),
                "c" => self.place.1 += 1,
                "v" | "t" => self.is_in_value = false,
                // What follows may have tags of the same names.
                "sheetData" => self.place.1 = MAX_COLUMNS,
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<(), Fault> {
        match tag.local_name().as_ref() {
            "row" if self.place.1 < MAX_COLUMNS => {
                let [number] = attributes(tag, ["r"])?;
                if !number.is_empty() {
                    self.place.0 = number.parse::<u32>()?.saturating_sub(1);
                }
            }
            "c" => self.start_cell(tag)?,
            "v" | "t" => self.is_in_value = true,
            "f" => self.start_formula(tag)?,
            "mergeCell" => {
                let [range] = attributes(tag, ["ref"])?;
                let Dimensions { start, end } = parse_range(&range)?;
                self.survey.merged.insert(start, end);
                self.survey.bytes += ENTRY_BYTES;
            }
            _ => {}
        }
        Ok(())
    }

    fn start_cell(&mut self, tag: &BytesStart<'_>) -> Result<(), Fault> {
        let [place, style, kind] = attributes(tag, ["r", "s", "t"])?;
        if !place.is_empty() {
            self.place = parse_place(&place)?;
        }
        if self.place.1 >= MAX_COLUMNS {
            return Err(Fault::damaged("a cell lies outside the sheet"));
        }
        self.is_computed_text = kind == "str";
        let shown = self.styles.get(style.parse().unwrap_or(0)).copied().unwrap_or(Shown::Number);
        if kind == "e" {
            self.survey.errors.push(self.place);
            self.survey.bytes += ENTRY_BYTES;
        } else if matches!(&*kind, "" | "n") && shown != self.survey.shown_at(self.place) {
            self.survey.shown.insert((self.place.1, self.place.0), shown);
            self.survey.bytes += ENTRY_BYTES;
        }
        Ok(())
    }

    fn start_formula(&mut self, tag: &BytesStart<'_>) -> Result<(), Fault> {
        if !self.is_computed_text {
            self.fill();
        }
        let [kind, range, index] = attributes(tag, ["t", "ref", "si"])?;
        if kind == "array" && range.contains(':') {
            self.survey.arrays.insert(self.place, parse_range(&range)?.end);
            self.survey.bytes += ENTRY_BYTES;
        } else if kind == "shared" {
            // calamine has room for every index up to the highest.
            let count = u64::from(index.parse::<u32>()?) + 1;
            self.survey.bytes += 4 * ENTRY_BYTES * count.saturating_sub(self.shared_formulas);
            self.shared_formulas = self.shared_formulas.max(count);
        }
        Ok(())
    }

    /// Notes that the current cell has a value.
    fn fill(&mut self) {
        let (row, column) = self.place;
        if column < MAX_COLUMNS {
            let last_rows = &mut self.survey.last_rows;
            last_rows.resize(last_rows.len().max(column as usize + 1), None);
            last_rows[column as usize] = Some(row);
        }
    }
}

/// Parses `B2:D9`, or `B2`.
fn parse_range(text: &str) -> Result<Dimensions, Fault> {
    let (first, last) = text.split_once(':').unwrap_or((text, text));
    let (first, last) = (parse_place(first)?, parse_place(last)?);
    let start = (first.0.min(last.0), first.1.min(last.1));
    Ok(Dimensions { start, end: (first.0.max(last.0), first.1.max(last.1)) })
}

fn parse_place(text: &str) -> Result<Place, Fault> {
    let (letters, digits) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let (Ok(row @ 1..), 1..=3) = (digits.parse::<u32>(), letters.len()) else {
        return Err(Fault::damaged(format_args!("{text} is no place of a cell")));
    };
    let value = |letter: u8| u32::from(letter.to_ascii_uppercase() - b'A') + 1;
    let column = letters.bytes().fold(0, |column, letter| 26 * column + value(letter));
    Ok((row - 1, column - 1))
}
