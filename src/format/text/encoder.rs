//! Writes rows as text.

use super::number::is_plain_number;
use crate::error::Result;
use crate::format::blocks;
use crate::format::encoded::{Encoded, Spelled};
use crate::format::options::WriteOptions;
use crate::format::writer::{AnyRows, Encoder, Rows};
use crate::game::Word;
use crate::simd::Simd;

pub struct TextEncoder {
    separator: u8,
    header: Header,
    options: WriteOptions,
    simd: Simd,
}

#[derive(PartialEq, Eq)]
enum Header {
    None,
    Names,
    CountLine,
}

impl TextEncoder {
    /// A row on each line, under the names of the columns.
    pub fn table(separator: u8, options: &WriteOptions) -> Self {
        let header = if options.header { Header::Names } else { Header::None };
        Self { separator, header, options: options.clone(), simd: Simd::detect() }
    }

    /// A query on each line, perhaps under their count, or each field of an answer on its own line.
    pub fn judge(options: &WriteOptions) -> Self {
        let separator = if options.is_queries { b' ' } else { b'\n' };
        let header =
            if options.is_queries && options.header { Header::CountLine } else { Header::None };
        Self { header, ..Self::table(separator, options) }
    }

    fn encode<Q: Word, A: Word>(&self, rows: &Rows<'_, Q, A>, out: &mut Encoded) {
        let fields = &self.options.fields;
        if self.options.kept_names.is_empty() && blocks::suit(rows, fields) {
            let mut spelled = Spelled::new(fields.len(), self.separator);
            blocks::for_each_block(rows, fields, |values| {
                out.numbers(values, &mut spelled, self.simd)
            });
        } else {
            self.encode_each(rows, out);
        }
    }

    /// The plain way, which serves any rows.
    fn encode_each<Q: Word, A: Word>(&self, rows: &Rows<'_, Q, A>, out: &mut Encoded) {
        let (fields, kept_columns) = (&self.options.fields, self.options.kept_names.len());
        for index in rows.range.clone() {
            for cell in index * kept_columns..(index + 1) * kept_columns {
                self.cell(rows.kept.get(cell), out);
            }
            for (column, &field) in fields.iter().enumerate() {
                let separator = if column + 1 == fields.len() { b'\n' } else { self.separator };
                out.number(rows.value(index, field), separator);
            }
        }
    }

    /// Appends a text cell and its separator, in quotes if it needs them.
    fn cell(&self, cell: &[u8], out: &mut Encoded) {
        let quoted =
            cell.iter().any(|&byte| byte == self.separator || matches!(byte, b'"' | b'\n' | b'\r'));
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
        out.extend(&[self.separator]);
    }
}

impl Encoder for TextEncoder {
    fn encode_any(&self, rows: AnyRows<'_>, out: &mut Encoded) -> Result<()> {
        match rows {
            AnyRows::Narrow(rows) => self.encode(&rows, out),
            AnyRows::Mixed(rows) => self.encode(&rows, out),
            AnyRows::Wide(rows) => self.encode(&rows, out),
        }
        Ok(())
    }

    fn header(&self, rows: u64) -> Encoded {
        let mut out = Encoded::default();
        match self.header {
            Header::None => {}
            Header::CountLine => out.number(rows as i64, b'\n'),
            Header::Names => {
                for name in &self.options.kept_names {
                    self.cell(name, &mut out);
                }
                let names: Vec<_> =
                    self.options.fields.iter().map(|field| field.name().as_bytes()).collect();
                out.extend(&names.join(&self.separator));
                out.extend(b"\n");
            }
        }
        out
    }

    fn counts_rows(&self) -> bool {
        self.header == Header::CountLine
    }
}

/// Whether a spreadsheet would run `cell` rather than show it. `-5` is only a number.
fn is_formula(cell: &[u8]) -> bool {
    let starts_so = matches!(cell.first(), Some(b'\t' | b'\r'))
        || matches!(cell.trim_ascii_start().first(), Some(b'=' | b'+' | b'-' | b'@'));
    starts_so && !is_plain_number(cell)
}
