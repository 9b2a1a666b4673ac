//! Turns rows into the bytes of an output format.

use std::ops::Range;

use super::digits::{BLOCK, Spelled};
use super::kept::{KeptCells, is_formula};
use super::{Encoded, Field, Format, npy};
use crate::error::{Error, Result};
use crate::game::{Pair, Rule, Word};
use crate::simd::Simd;

const FEWEST_IN_BLOCKS: usize = 64;

/// Rows whose numbers follow one another.
pub struct Rows<'a, W> {
    /// The `row` field of the first.
    pub first_row: u64,
    /// Which of the following to take.
    pub range: Range<usize>,
    /// The queries.
    pub queries: &'a [Pair<W>],
    /// Their answers; any values will do if no field shows them.
    pub answers: &'a [Pair<W>],
    /// Their kept cells.
    pub kept: &'a KeptCells,
}

impl<'a, W> Rows<'a, W> {
    /// All of `queries`, with no kept cells.
    pub fn plain(first_row: u64, queries: &'a [Pair<W>], answers: &'a [Pair<W>]) -> Self {
        static NONE: KeptCells = KeptCells::EMPTY;
        Self { first_row, range: 0..queries.len(), queries, answers, kept: &NONE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Layout {
    Text { between: u8 },
    Int32 { largest: i64 },
    Int64,
}

/// How to write one output.
#[derive(Clone, Debug)]
pub struct Encoder {
    format: Format,
    layout: Layout,
    fields: Vec<Field>,
    kept_names: Vec<Vec<u8>>,
    verbatim: bool,
    header: bool,
    simd: Simd,
}

impl Encoder {
    /// Writes these fields of each answered row.
    pub fn answers(format: Format, fields: &[Field], rule: &Rule, header: bool) -> Self {
        let layout = match format {
            Format::Csv => Layout::Text { between: b',' },
            Format::Tsv => Layout::Text { between: b'\t' },
            Format::Judge => Layout::Text { between: b'\n' },
            Format::Bin32 => Layout::Int32 { largest: i32::MAX.into() },
            Format::Npy if rule.is_narrow() => Layout::Int32 { largest: i32::MAX.into() },
            Format::Npy | Format::Bin64 => Layout::Int64,
        };
        let (fields, header) = (fields.to_vec(), header && format.is_table());
        Self {
            format,
            layout,
            fields,
            kept_names: vec![],
            verbatim: false,
            header,
            simd: Simd::detect(),
        }
    }

    /// Writes a query file. For `judge`, the header is the count line.
    pub fn queries(format: Format, rule: &Rule, header: bool) -> Self {
        let encoder = Self::answers(format, Field::QUERY, rule, header);
        match format {
            Format::Judge => Self { layout: Layout::Text { between: b' ' }, header, ..encoder },
            Format::Bin32 => Self { layout: Layout::Int32 { largest: u32::MAX.into() }, ..encoder },
            _ => encoder,
        }
    }

    /// Puts kept columns of these names in front. Unless `verbatim`, formulas are defused.
    pub fn keeping(self, kept_names: Vec<Vec<u8>>, verbatim: bool) -> Self {
        Self { kept_names, verbatim, ..self }
    }

    /// Whether the header states the number of rows.
    pub fn counts_rows(&self) -> bool {
        self.format == Format::Npy || self.format == Format::Judge && self.header
    }

    /// Whether a value might not fit this format under `rule`.
    pub fn may_refuse(&self, rule: &Rule) -> bool {
        matches!(self.layout, Layout::Int32 { .. }) && !rule.is_narrow()
    }

    /// What comes before the rows of a file that has `rows` of them.
    pub fn header(&self, rows: u64) -> Encoded {
        let mut out = Encoded::default();
        match self.layout {
            _ if self.format == Format::Npy => {
                out.extend(&self.npy_header(&[rows, self.fields.len() as u64]));
            }
            Layout::Text { .. } if self.counts_rows() => out.number(rows as i64, b'\n'),
            Layout::Text { between } if self.header => {
                self.kept_names.iter().for_each(|name| self.cell(name, between, &mut out));
                let names: Vec<_> =
                    self.fields.iter().map(|field| field.name().as_bytes()).collect();
                out.extend(&names.join(&between));
                out.extend(b"\n");
            }
            _ => {}
        }
        out
    }

    /// The header of an array of this shape that holds what this encoder writes.
    pub fn npy_header(&self, shape: &[u64]) -> Vec<u8> {
        npy::header(if self.layout == Layout::Int64 { "<i8" } else { "<i4" }, shape)
    }

    /// Appends `rows` to `out`, up to the first that does not fit the format.
    pub fn encode<W: Word>(&self, rows: Rows<'_, W>, out: &mut Encoded) -> Result<()> {
        let numbers_fit =
            size_of::<W>() == 8 || rows.first_row + (rows.range.len() as u64) < 1 << 31;
        // Between rejects, runs can be too short to be worth setting up for.
        if !(numbers_fit
            && self.kept_names.is_empty()
            && rows.range.len() >= FEWEST_IN_BLOCKS
            && self.fields.len() <= BLOCK)
        {
            return self.encode_each(rows, out);
        }
        match self.layout {
            Layout::Text { between } => {
                let mut spelled = Spelled::new(self.fields.len(), between);
                self.for_each_block(rows, |values| out.numbers(values, &mut spelled, self.simd));
            }
            _ if self.is_native::<W>() => {
                self.for_each_block(rows, |values| out.extend(bytemuck::cast_slice(values)))
            }
            _ => return self.encode_each(rows, out),
        }
        Ok(())
    }

    /// Lays the fields of whole rows out end to end, at most [`BLOCK`] at a time.
    fn for_each_block<W: Word>(&self, rows: Rows<'_, W>, mut write: impl FnMut(&[W])) {
        let (columns, mut block) = (self.fields.len(), [W::default(); BLOCK]);
        let (queries, answers) = (&rows.queries[rows.range.clone()], &rows.answers[rows.range]);
        let blocks = queries.chunks(BLOCK / columns).zip(answers.chunks(BLOCK / columns));
        for ((queries, answers), first_row) in
            blocks.zip((rows.first_row..).step_by(BLOCK / columns))
        {
            let block = &mut block[..queries.len() * columns];
            write(match self.fields.as_slice() {
                Field::QUERY => queries.as_flattened(),
                Field::ANSWER => answers.as_flattened(),
                Field::BOTH => {
                    let slots = block.as_chunks_mut().0.as_chunks_mut().0;
                    slots
                        .iter_mut()
                        .zip(queries)
                        .zip(answers)
                        .for_each(|((slot, &query), &answer)| *slot = [query, answer]);
                    block
                }
                fields => {
                    for (column, field) in fields.iter().enumerate() {
                        let slots = block.chunks_exact_mut(columns).map(|row| &mut row[column]);
                        for ((slot, row), (&query, &answer)) in
                            slots.zip(first_row..).zip(queries.iter().zip(answers))
                        {
                            *slot = W::narrow(field.value(row, query, answer) as u64);
                        }
                    }
                    block
                }
            });
        }
    }

    /// The plain way, which serves any rows.
    fn encode_each<W: Word>(&self, rows: Rows<'_, W>, out: &mut Encoded) -> Result<()> {
        let kept_columns = self.kept_names.len();
        for (index, row) in rows.range.zip(rows.first_row..) {
            let value = |field: &Field| field.value(row, rows.queries[index], rows.answers[index]);
            let values = self.fields.iter().map(value);
            match self.layout {
                Layout::Text { between } => {
                    for cell in index * kept_columns..(index + 1) * kept_columns {
                        self.cell(rows.kept.get(cell), between, out);
                    }
                    for (value, left) in values.zip((0..self.fields.len()).rev()) {
                        out.number(value, if left == 0 { b'\n' } else { between });
                    }
                }
                Layout::Int64 => values.for_each(|value| out.extend(&value.to_le_bytes())),
                Layout::Int32 { largest } => {
                    if let Some(field) = self.fields.iter().find(|field| value(field) > largest) {
                        return Err(self.unfit(*field, value(field), row, rows.queries[index]));
                    }
                    values.for_each(|value| out.extend(&(value as u32).to_le_bytes()));
                }
            }
        }
        Ok(())
    }

    /// Whether words in memory are already the bytes of the format.
    fn is_native<W>(&self) -> bool {
        cfg!(target_endian = "little") && (self.layout == Layout::Int64) == (size_of::<W>() == 8)
    }

    fn unfit<W: Word>(&self, field: Field, value: i64, row: u64, [n, k]: Pair<W>) -> Error {
        let (name, n, k) = (field.name(), n.into(), k.into());
        Error::data(
            format!("{} output", self.format),
            format!(
                "row {row} (from {n} to {k}): {name} is {value}, too large for 32 bits; use --to bin64"
            ),
        )
    }

    /// Appends a text cell and its separator, in quotes if it needs them.
    fn cell(&self, cell: &[u8], between: u8, out: &mut Encoded) {
        let quoted =
            cell.iter().any(|&byte| byte == between || matches!(byte, b'"' | b'\n' | b'\r'));
        let quote: &[u8] = if quoted { b"\"" } else { b"" };
        out.extend(quote);
        if !self.verbatim && is_formula(cell) {
            out.extend(b"'");
            out.formulas += 1;
        }
        for part in cell.split_inclusive(|&byte| byte == b'"') {
            out.extend(part);
            out.extend(if part.ends_with(b"\"") { b"\"" } else { b"" });
        }
        out.extend(quote);
        out.extend(&[between]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_and_single_rows_give_the_same_bytes() {
        let queries: Vec<Pair<u32>> = (0..999).map(|row| [row * row, row % 11]).collect();
        let answers: Vec<Pair<u32>> =
            (0..999).map(|row| [row * 7, if row == 700 { u32::MAX } else { 1 }]).collect();
        for fields in [Field::QUERY, Field::ANSWER, Field::BOTH, &Field::ALL, &[Field::Ways]] {
            for (format, first_row) in
                Format::ALL.into_iter().flat_map(|format| [(format, 3), (format, (1 << 31) - 500)])
            {
                let encoder = Encoder::answers(format, fields, &Rule::default(), false);
                let (mut by_block, mut by_row) = (Encoded::default(), Encoded::default());
                let fits = encoder
                    .encode(Rows::plain(first_row, &queries, &answers), &mut by_block)
                    .is_ok();
                assert_eq!(
                    encoder
                        .encode_each(Rows::plain(first_row, &queries, &answers), &mut by_row)
                        .is_ok(),
                    fits
                );
                assert!(by_block.as_bytes() == by_row.as_bytes(), "{format} {fields:?}");
            }
        }
    }
}
