//! Cells that travel from the input to the output untouched, such as ids.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::number::{Marks, is_plain_number};
#[cfg(feature = "columnar")]
use super::typed::TypedRows;

/// What an output with typed columns must know of the kept columns.
#[derive(Clone, Debug, Default)]
pub struct KeptTypes {
    /// Their types, if the input has any.
    #[cfg(feature = "columnar")]
    pub schema: Option<arrow_schema::SchemaRef>,
    /// The indices of those that hold N or K, or other whole numbers although the input is text.
    pub positions: Vec<usize>,
    /// How to read the numbers in those columns.
    pub marks: Marks,
}

/// Copying exactly this many bytes takes one instruction. So shorter text is copied together with
/// the bytes after it, which are then dropped.
pub(crate) const SHORT_TEXT: usize = 32;

/// What a kept cell holds. Only cells that go to JSON have another form than text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum KeptForm {
    /// Text of no known type. If it is empty, it is null.
    #[default]
    Text,
    /// Text that is known to be a string.
    String,
    /// A value in JSON.
    Json,
    /// Any number of keys and values in JSON, which take the place of the cell's own.
    Members,
}

/// The kept cells of a chunk, the same number for each row.
///
/// They are concatenated with a comma after each. A cell is *plain* if it needs no quotes and cannot
/// be taken for a formula, so a run of plain cells can be copied to CSV as it is.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptCells {
    bytes: Vec<u8>,
    /// Where each cell ends, after its comma.
    ends: Vec<u32>,
    /// The indices of the cells that are not plain, ascending.
    special: Vec<u32>,
    /// The form of each cell, as far as the last that is not text.
    forms: Vec<KeptForm>,
    /// Takes the place of the cells between an input and an output that both have types.
    #[cfg(feature = "columnar")]
    pub(crate) columns: Option<TypedRows>,
}

impl KeptCells {
    pub(crate) const EMPTY: Self = Self {
        bytes: vec![],
        ends: vec![],
        special: vec![],
        forms: vec![],
        #[cfg(feature = "columnar")]
        columns: None,
    };

    #[inline]
    pub(crate) fn push(&mut self, cell: &[u8]) {
        if !is_plain(cell) {
            self.special.push(self.ends.len() as u32);
        }
        self.push_plain(cell, cell.len());
    }

    /// As [`Self::push`], for an output in JSON, which does not ask whether a cell is plain.
    #[inline]
    pub(crate) fn push_as(&mut self, form: KeptForm, cell: &[u8]) {
        self.forms.resize(self.ends.len(), KeptForm::Text);
        self.forms.push(form);
        self.push_plain(cell, cell.len());
    }

    /// Adds the cell of `other` at this `index`.
    pub(crate) fn push_from(&mut self, other: &Self, index: usize) {
        match other.form(index) {
            KeptForm::Text => self.push(other.get(index)),
            form => self.push_as(form, other.get(index)),
        }
    }

    pub(crate) fn form(&self, index: usize) -> KeptForm {
        self.forms.get(index).copied().unwrap_or_default()
    }

    /// As [`Self::push`], for the first `length` bytes of `text`, which are known to be plain.
    #[inline(always)]
    pub(crate) fn push_plain(&mut self, text: &[u8], length: usize) {
        match text.first_chunk::<SHORT_TEXT>() {
            Some(short) if length < SHORT_TEXT => {
                let end = self.bytes.len() + length;
                self.bytes.extend_from_slice(short);
                self.bytes[end] = b',';
                self.bytes.truncate(end + 1);
            }
            _ => {
                self.bytes.extend_from_slice(&text[..length]);
                self.bytes.push(b',');
            }
        }
        self.ends.push(self.bytes.len() as u32);
    }

    /// Adds the plain cells at the start of `text`. Each is followed by a comma, and `ends` are the
    /// offsets after those.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(crate) fn extend_plain(&mut self, text: &[u8], ends: &[u32]) {
        let Some(&size) = ends.last() else { return };
        let start = self.bytes.len() as u32;
        self.ends.extend(ends.iter().map(|end| start + end));
        self.bytes.extend_from_slice(&text[..size as usize]);
    }

    /// Drops everything, keeping the memory of the cells.
    pub(crate) fn clear(&mut self) {
        self.truncate(0);
        #[cfg(feature = "columnar")]
        self.columns.take();
    }

    /// The number of cells.
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Drops all but the first `len` cells, keeping the memory.
    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.bytes.truncate(self.start(len));
        self.ends.truncate(len);
        self.forms.truncate(len);
        self.special.truncate(self.special.partition_point(|&index| (index as usize) < len));
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.start(index)..self.ends[index] as usize - 1]
    }

    /// The first cell from `index` on that is not plain, or else the number of cells.
    pub(crate) fn next_special(&self, index: usize) -> usize {
        let earlier = self.special.partition_point(|&special| (special as usize) < index);
        self.special.get(earlier).map_or(self.len(), |&special| special as usize)
    }

    /// The cells of `rows`, each of which has `columns` of them.
    #[inline(always)]
    pub(crate) fn rows(&self, rows: Range<usize>, columns: usize) -> KeptRows<'_> {
        let start = self.start(rows.start * columns);
        let ends = &self.ends[rows.start * columns..rows.end * columns];
        KeptRows { bytes: &self.bytes, start, ends, columns }
    }

    #[inline(always)]
    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    /// Roughly the memory held.
    pub(crate) fn bytes(&self) -> usize {
        #[cfg(feature = "columnar")]
        if let Some(columns) = &self.columns {
            return columns.bytes();
        }
        let indices = self.ends.capacity() + self.special.capacity();
        self.bytes.capacity() + self.forms.capacity() + 4 * indices
    }
}

/// The kept cells of some rows, to be copied a row at a time.
#[derive(Clone, Copy)]
pub(crate) struct KeptRows<'a> {
    bytes: &'a [u8],
    /// Where the next row starts in `bytes`.
    start: usize,
    /// Where each cell ends, from the next row on.
    ends: &'a [u32],
    columns: usize,
}

impl KeptRows<'_> {
    /// The size of the next `rows`, with their commas.
    #[inline(always)]
    pub(crate) fn size(&self, rows: usize) -> usize {
        self.ends[..rows * self.columns].last().map_or(0, |&end| end as usize - self.start)
    }

    /// Copies the cells of the next row and their commas as [`copy_start`] does. Returns their size.
    #[inline(always)]
    pub(crate) fn copy_next(&mut self, out: &mut [u8]) -> usize {
        let size = self.size(1);
        copy_start(&self.bytes[self.start..], size, out);
        self.start += size;
        self.ends = &self.ends[self.columns..];
        size
    }
}

/// Copies the first `length` bytes of `text` to the start of `out`, and perhaps more.
#[inline(always)]
pub(crate) fn copy_start(text: &[u8], length: usize, out: &mut [u8]) {
    match (text.first_chunk::<SHORT_TEXT>(), out.first_chunk_mut()) {
        (Some(short), Some(room)) if length <= SHORT_TEXT => *room = *short,
        _ => copy_long(&text[..length], out),
    }
}

/// If this were inlined, the compiler would merge the copy of a fixed size into this slower call.
#[cold]
#[inline(never)]
fn copy_long(text: &[u8], out: &mut [u8]) {
    out[..text.len()].copy_from_slice(text);
}

/// Whether a spreadsheet would run `cell` rather than show it. `-5` is only a number.
pub(crate) fn is_formula(cell: &[u8]) -> bool {
    let starts_like_one = matches!(cell.first(), Some(b'\t' | b'\r'))
        || matches!(cell.trim_ascii_start().first(), Some(b'=' | b'+' | b'-' | b'@'));
    starts_like_one && !is_plain_number(cell)
}

/// Whether `cell` needs no quotes in any text format, and cannot be taken for a formula.
fn is_plain(cell: &[u8]) -> bool {
    let needs_quotes = |&byte: &u8| byte < b' ' || byte == b',' || byte == b'"';
    cell.first().is_none_or(|&first| starts_plainly(first)) && !cell.iter().any(needs_quotes)
}

/// Whether a cell that starts with `byte` may be plain.
#[inline(always)]
pub(crate) const fn starts_plainly(byte: u8) -> bool {
    !matches!(byte, b' ' | b'"' | b'=' | b'+' | b'-' | b'@')
}
