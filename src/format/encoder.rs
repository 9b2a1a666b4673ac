//! Turns rows into the bytes of an output format.

use std::ops::Range;

use super::kept::{KeptCells, is_formula};
use super::{Encoded, Field, Format, npy};
use crate::error::{Error, Result};
use crate::game::{Pair, Rule, Word};
use crate::simd::Simd;

/// Text is written in runs of this many rows, which bounds the room set aside for the worst case.
const RUN: usize = 256;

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
        let (queries, answers) =
            (&rows.queries[rows.range.clone()], &rows.answers[rows.range.clone()]);
        let pairs = match self.fields.as_slice() {
            Field::QUERY => Some(queries),
            Field::ANSWER => Some(answers),
            _ => None,
        };
        let numbered = (rows.first_row..).zip(queries.iter().zip(answers));
        match (self.layout, pairs) {
            (Layout::Text { between }, _) if self.kept_names.is_empty() && self.has_fast_text() => {
                self.simd.run(
                    #[inline(always)]
                    || fast_text(pairs, queries, answers, between, out),
                );
            }
            (Layout::Text { between }, _) => {
                let columns = self.kept_names.len();
                for (index, (row, (&query, &answer))) in rows.range.clone().zip(numbered) {
                    for cell in index * columns..(index + 1) * columns {
                        self.cell(rows.kept.get(cell), between, out);
                    }
                    for (field, left) in self.fields.iter().zip((0..self.fields.len()).rev()) {
                        out.number(
                            field.value(row, query, answer),
                            if left == 0 { b'\n' } else { between },
                        );
                    }
                }
            }
            (_, Some(pairs)) if self.is_native::<W>() => out.extend(bytemuck::cast_slice(pairs)),
            (Layout::Int64, _) => {
                for (row, (&query, &answer)) in numbered {
                    for (field, bytes) in
                        self.fields.iter().zip(out.append(8 * self.fields.len()).as_chunks_mut().0)
                    {
                        *bytes = field.value(row, query, answer).to_le_bytes();
                    }
                }
            }
            (Layout::Int32 { largest }, _) => {
                for (row, (&query, &answer)) in numbered {
                    let value = |field: &Field| field.value(row, query, answer);
                    if let Some(field) = self.fields.iter().find(|field| value(field) > largest) {
                        return Err(self.unfit(*field, value(field), row, query));
                    }
                    for (field, bytes) in
                        self.fields.iter().zip(out.append(4 * self.fields.len()).as_chunks_mut().0)
                    {
                        *bytes = (value(field) as u32).to_le_bytes();
                    }
                }
            }
        }
        Ok(())
    }

    fn has_fast_text(&self) -> bool {
        [Field::BOTH, Field::ANSWER, Field::QUERY].contains(&self.fields.as_slice())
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

/// Writes `pairs` if the fields are one pair, else each query with its answer.
#[inline(always)]
fn fast_text<W: Word>(
    pairs: Option<&[Pair<W>]>,
    queries: &[Pair<W>],
    answers: &[Pair<W>],
    between: u8,
    out: &mut Encoded,
) {
    if let Some(pairs) = pairs {
        for pairs in pairs.chunks(RUN) {
            out.lines(pairs.iter().copied(), between);
        }
        return;
    }
    for (queries, answers) in queries.chunks(RUN).zip(answers.chunks(RUN)) {
        let lines =
            queries.iter().zip(answers).map(|(&[n, k], &[steps, ways])| [n, k, steps, ways]);
        out.lines(lines, between);
    }
}
