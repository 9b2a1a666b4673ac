//! Writes rows as text.

use crate::error::Result;
use crate::formats::blocks;
use crate::formats::encoded::{Encoded, Spelled};
use crate::formats::writer::{Encoder, Rows};
use crate::game::with_pairs;
use crate::rows::{Field, WriteOptions, is_formula};
use crate::simd::Simd;

/// A shorter run of plain rows is not worth setting a block up for.
const MIN_BLOCK_RUN: usize = 3;

/// The encoder of CSV, TSV and the format of judges.
pub struct TextEncoder {
    delimiter: u8,
    first_line: FirstLine,
    options: WriteOptions,
    simd: Simd,
}

/// What the output starts with.
#[derive(PartialEq, Eq)]
enum FirstLine {
    Row,
    Names,
    Count,
}

impl TextEncoder {
    /// A row on each line, under the names of the columns.
    pub fn table(delimiter: u8, options: &WriteOptions) -> Self {
        let first_line = if options.header { FirstLine::Names } else { FirstLine::Row };
        Self { delimiter, first_line, options: options.clone(), simd: Simd::detect() }
    }

    /// A query on each line, perhaps under their count, or each field of an answer on its own line.
    pub fn judge(options: &WriteOptions) -> Self {
        let delimiter = if options.is_queries { b' ' } else { b'\n' };
        let first_line =
            if options.is_queries && options.header { FirstLine::Count } else { FirstLine::Row };
        Self { first_line, ..Self::table(delimiter, options) }
    }

    /// Takes the general path only for rows that have no query, or a cell that is not plain.
    fn encode_with_kept(&self, rows: &Rows<'_>, out: &mut Encoded) {
        let (fields, kept_columns) = (&self.options.fields, self.options.kept_names.len());
        let mut spelled =
            blocks::suit(rows, fields).then(|| Spelled::new(fields.len(), self.delimiter));
        let (mut start, mut missing) = (rows.range.start, rows.missing);
        while start < rows.range.end {
            let next_special = rows.kept.next_special(start * kept_columns) / kept_columns;
            let next_missing = missing.first().map_or(rows.range.end, |&index| index as usize);
            let stop = next_special.min(next_missing);
            let first_row = rows.first_row + (start - rows.range.start) as u64;
            let run = Rows { first_row, range: start..stop, missing: &[], ..*rows };
            self.encode_plain_rows(&run, spelled.as_mut(), out);
            if stop < rows.range.end {
                self.encode_row(rows, stop, out);
            }
            missing = missing.strip_prefix(&[stop as u32]).unwrap_or(missing);
            start = stop + 1;
        }
    }

    /// Encodes rows that have a query and plain cells. `spelled` is given if their fields suit blocks.
    fn encode_plain_rows(&self, rows: &Rows<'_>, spelled: Option<&mut Spelled>, out: &mut Encoded) {
        let mut kept = rows.kept.rows(rows.range.clone(), self.options.kept_names.len());
        if let Some(spelled) = spelled.filter(|_| rows.range.len() >= MIN_BLOCK_RUN) {
            let (start, fields) = (out.as_bytes().len(), &self.options.fields);
            with_pairs!(rows.chunk, pairs => blocks::for_each_block(rows, pairs, fields, |values| {
                out.numbers_after_cells(values, &mut kept, spelled, self.simd)
            }));
            return out.replace_commas(start, self.delimiter);
        }
        for index in rows.range.clone() {
            let start = out.as_bytes().len();
            out.kept_cells(&mut kept);
            out.replace_commas(start, self.delimiter);
            self.encode_fields(rows, index, false, out);
        }
    }

    /// The general path, which serves any row.
    fn encode_row(&self, rows: &Rows<'_>, index: usize, out: &mut Encoded) {
        let kept_columns = self.options.kept_names.len();
        for cell in index * kept_columns..(index + 1) * kept_columns {
            self.cell(rows.kept.get(cell), self.delimiter, out);
        }
        let is_missing = rows.missing.binary_search(&(index as u32)).is_ok();
        self.encode_fields(rows, index, is_missing, out);
    }

    #[inline(always)]
    fn encode_fields(&self, rows: &Rows<'_>, index: usize, is_missing: bool, out: &mut Encoded) {
        let fields = &self.options.fields;
        for (column, &field) in fields.iter().enumerate() {
            let end = if column + 1 == fields.len() { b'\n' } else { self.delimiter };
            match field {
                Field::N | Field::K | Field::Steps | Field::Ways if is_missing => {
                    out.extend(&[end])
                }
                Field::Route => {
                    out.extend(rows.routes[index].as_bytes());
                    out.extend(&[end]);
                }
                Field::File => self.cell(rows.file.as_bytes(), end, out),
                _ => out.number(rows.value(index, field), end),
            }
        }
    }

    /// Appends a text cell, in quotes if it needs them, and then `end`.
    fn cell(&self, cell: &[u8], end: u8, out: &mut Encoded) {
        let quoted =
            cell.iter().any(|&byte| byte == self.delimiter || matches!(byte, b'"' | b'\n' | b'\r'));
        let quote: &[u8] = if quoted { b"\"" } else { b"" };
        out.extend(quote);
        if !self.options.verbatim && is_formula(cell) {
            out.extend(b"'");
            out.formulas += 1;
        }
        for part in cell.split_inclusive(|&byte| byte == b'"') {
            out.extend(part);
            out.extend(if part.ends_with(b"\"") { b"\"" } else { b"" });
        }
        out.extend(quote);
        out.extend(&[end]);
    }
}

impl Encoder for TextEncoder {
    fn encode(&self, rows: &Rows<'_>, out: &mut Encoded) -> Result<()> {
        let fields = &self.options.fields;
        if !self.options.kept_names.is_empty() {
            self.encode_with_kept(rows, out);
        } else if rows.missing.is_empty() && blocks::suit(rows, fields) {
            let mut spelled = Spelled::new(fields.len(), self.delimiter);
            with_pairs!(rows.chunk, pairs => blocks::for_each_block(rows, pairs, fields, |values| {
                out.numbers(values, &mut spelled, self.simd)
            }));
        } else {
            rows.range.clone().for_each(|index| self.encode_row(rows, index, out));
        }
        Ok(())
    }

    fn fields(&self) -> &[Field] {
        &self.options.fields
    }

    fn header(&self, rows: u64) -> Encoded {
        let mut out = Encoded::default();
        match self.first_line {
            FirstLine::Row => {}
            FirstLine::Count => out.number(rows as i64, b'\n'),
            FirstLine::Names => {
                for name in &self.options.kept_names {
                    self.cell(name, self.delimiter, &mut out);
                }
                let names: Vec<_> =
                    self.options.field_names().into_iter().map(String::into_bytes).collect();
                out.extend(&names.join(&self.delimiter));
                out.extend(b"\n");
            }
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Chunk, Pairs, Rule};
    use crate::rows::KeptCells;

    #[test]
    fn the_fast_path_for_kept_cells_writes_what_the_general_path_writes() {
        let (mut pairs, mut kept) = (Pairs::<u64>::default(), KeptCells::default());
        for row in 0..2000 {
            pairs.queries.push([row * 7919 % 100_000, row % 11]);
            // Neither a large number nor -1 can be spelled in a vector.
            pairs.answers.push(if row % 700 == 699 {
                [u64::MAX, 1 << 40]
            } else {
                [row % 30, row]
            });
            kept.push("x".repeat(row as usize % 70).as_bytes());
            kept.push(if row % 333 < 3 || row % 333 == 4 { b"=a,b" } else { b"id" });
        }
        let chunk = Chunk::Wide(pairs);
        let rows =
            Rows { range: 1..1990, kept: &kept, missing: &[100, 333], ..Rows::plain(7, &chunk) };
        for fields in [Field::ANSWER, Field::BOTH, &[Field::Row, Field::K, Field::Ways]] {
            let options = WriteOptions {
                fields: fields.to_vec(),
                kept_names: vec![b"a".to_vec(), b"b".to_vec()],
                ..WriteOptions::queries(&Rule::default(), false)
            };
            for (simd, delimiter) in
                Simd::available().into_iter().flat_map(|simd| [(simd, b','), (simd, b'\t')])
            {
                let encoder = TextEncoder { simd, ..TextEncoder::table(delimiter, &options) };
                let (mut fast, mut general) = (Encoded::default(), Encoded::default());
                encoder.encode(&rows, &mut fast).unwrap();
                rows.range.clone().for_each(|index| encoder.encode_row(&rows, index, &mut general));
                assert!(fast.as_bytes() == general.as_bytes(), "{fields:?}, {simd:?}, {delimiter}");
            }
        }
    }
}
