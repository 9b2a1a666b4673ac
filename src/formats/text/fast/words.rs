//! The fast path for one-line rows of any layout. It reads machine words of eight bytes, so it runs on
//! any processor.

use crate::formats::text::dialect::Dialect;
use crate::game::Pair;
use crate::rows::{BOM, KeptCells, MAX_ROW_BYTES, MarkUses, Marks, starts_plainly};

/// A one in each byte of a word.
const ONES: u64 = u64::from_ne_bytes([1; 8]);
const POWERS_OF_TEN: [u64; 9] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// Parses one row at a time.
pub struct WordParser {
    delimiter: u8,
    escape: Option<u8>,
    marks: Marks,
    /// How many unused cells come before, between and after N and K.
    unused: [usize; 3],
    is_k_first: bool,
    /// Whether one column is both N and K.
    has_one_column: bool,
    /// What to do with each cell of a row. Empty if two columns are read and none is kept.
    uses: Vec<CellUse>,
    max: u64,
    /// A number that uses `.` or `,` in any other way is left to the general path, which notes it.
    pub noted_marks: MarkUses,
}

#[derive(Clone, Copy)]
struct CellUse {
    /// 0 for N and 1 for K.
    role: Option<u8>,
    is_kept: bool,
}

impl WordParser {
    /// The kept columns of `dialect` must be ascending.
    pub fn new(dialect: &Dialect, max: u64) -> Self {
        let [n, k] = dialect.columns;
        let mut uses = vec![];
        if !dialect.kept.is_empty() || n == k {
            uses.extend((0..dialect.width).map(|column| CellUse {
                role: [n, k].iter().position(|&at| at == column).map(|role| role as u8),
                is_kept: dialect.kept.binary_search(&column).is_ok(),
            }));
        }
        Self {
            delimiter: dialect.syntax.delimiter,
            escape: dialect.escape,
            marks: dialect.marks,
            unused: [n.min(k), n.abs_diff(k).saturating_sub(1), dialect.width - 1 - n.max(k)],
            is_k_first: k < n,
            has_one_column: n == k,
            uses,
            max,
            noted_marks: MarkUses::default(),
        }
    }

    /// The query on the first line of `text`, and the text after that line. The row's cells are added
    /// to `kept` only if it is accepted.
    #[inline(always)]
    pub fn parse_row<'a>(
        &self,
        text: &'a [u8],
        kept: &mut KeptCells,
    ) -> Option<(Pair<u64>, &'a [u8])> {
        if self.uses.is_empty() {
            return self.read_two_cells(text);
        }
        let cells_before = kept.len();
        let row = self.read_each_cell(text, kept);
        if row.is_none() {
            kept.truncate(cells_before);
        }
        row
    }

    /// As [`Self::parse_row`], but may leave cells in `kept` when it gives up.
    #[inline(always)]
    fn read_each_cell<'a>(
        &self,
        text: &'a [u8],
        kept: &mut KeptCells,
    ) -> Option<(Pair<u64>, &'a [u8])> {
        // The general path takes a BOM or a Ctrl-Z off the start of a line.
        if text.starts_with(BOM) || *text.first()? < b' ' {
            return None;
        }
        let (mut rest, mut query) = (text, [0; 2]);
        for (column, usage) in self.uses.iter().enumerate() {
            let cell = if column == 0 { rest } else { rest.strip_prefix(&[self.delimiter])? };
            match usage.role {
                Some(role) => (query[usize::from(role) % 2], rest) = self.number(cell)?,
                None => rest = self.skip_cell(cell)?,
            }
            if usage.is_kept {
                self.keep(cell, cell.len() - rest.len(), kept);
            }
        }
        if self.has_one_column {
            query[1] = query[0];
        }
        let next = next_line(text, rest)?;
        (query[0].max(query[1]) <= self.max).then_some((query, next))
    }

    /// Keeps the cell that takes up the first `length` bytes of `text`.
    #[inline(always)]
    fn keep(&self, text: &[u8], length: usize, kept: &mut KeptCells) {
        // A bare cell ends at any quote or control character, which leaves only commas to look for.
        if starts_plainly(text[0]) && (self.delimiter == b',' || !text[..length].contains(&b',')) {
            return kept.push_plain(text, length);
        }
        match skip_spaces(&text[..length]) {
            [b'"', quoted @ .., b'"'] => kept.push(quoted),
            unpadded if self.delimiter == b' ' => kept.push(unpadded),
            _ => kept.push(&text[..length]),
        }
    }

    /// As [`Self::parse_row`], where no cell is kept.
    #[inline(always)]
    fn read_two_cells<'a>(&self, text: &'a [u8]) -> Option<(Pair<u64>, &'a [u8])> {
        let [before, between, after] = self.unused;
        let next_cell = |rest: &'a [u8]| rest.strip_prefix(&[self.delimiter]);
        let mut rest = text;
        for _ in 0..before {
            rest = next_cell(self.skip_cell(rest)?)?;
        }
        let (first, mut rest) = self.number(rest)?;
        for _ in 0..between {
            rest = self.skip_cell(next_cell(rest)?)?;
        }
        let (second, mut rest) = self.number(next_cell(rest)?)?;
        for _ in 0..after {
            rest = self.skip_cell(next_cell(rest)?)?;
        }
        let next = next_line(text, rest)?;
        let is_good = first.max(second) <= self.max;
        is_good.then_some((if self.is_k_first { [second, first] } else { [first, second] }, next))
    }

    /// The value of the cell that `text` starts with, and what follows it.
    #[inline(always)]
    fn number<'a>(&self, text: &'a [u8]) -> Option<(u64, &'a [u8])> {
        let ahead: &[u8; 12] = text.first_chunk()?;
        let (value, length) = digits(first_word(ahead)?);
        let ends_cell =
            |at: usize| ahead[at] == self.delimiter || ahead[at] == b'\n' || ahead[at] == b'\r';
        if length > 0 {
            if ends_cell(length) {
                return Some((value, &text[length..]));
            }
            // pandas writes `5.0` for a whole number in a column of floats.
            if ahead[length..][..2] == *b".0"
                && ends_cell(length + 2)
                && self.marks.decimal != Some(b',')
            {
                return Some((value, &text[length + 2..]));
            }
        }
        self.other_number(text)
    }

    /// As [`Self::number`], for a padded one, a long one, or any other spelling.
    #[inline(never)]
    fn other_number<'a>(&self, text: &'a [u8]) -> Option<(u64, &'a [u8])> {
        let text = skip_spaces(text);
        let (mut value, mut end, mut length) = (0u64, 0, 8);
        while length == 8 {
            let more;
            (more, length) = digits(first_word(&text[end..])?);
            value = value.checked_mul(POWERS_OF_TEN[length])?.checked_add(more)?;
            end += length;
        }
        let (cell, rest) = text.split_at(end + self.find_stop(&text[end..])?);
        if end > 0 && end == cell.len() {
            return Some((value, rest));
        }
        let (value, uses) = self.marks.read_plain(cell.trim_ascii_end());
        Some((value.ok().filter(|_| self.noted_marks.includes(uses))?, rest))
    }

    /// The text after the cell that `text` starts with. The cell may be in quotes, but then may hold
    /// neither a quote nor an escape.
    #[inline(always)]
    fn skip_cell<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        let quoted = match skip_spaces(text) {
            [b'"', quoted @ ..] => quoted,
            // Runs of spaces cannot enclose an empty cell, and a BOM (0xef) by itself is no cell.
            [..=0x1f | 0xef, ..] if self.delimiter == b' ' => return None,
            bare => return Some(&bare[self.find_stop(bare)?..]),
        };
        let mut rest = quoted;
        loop {
            match &rest[self.find_stop(rest)?..] {
                [b'"', after @ ..] => {
                    let has = |escape| quoted[..quoted.len() - after.len()].contains(&escape);
                    return (!self.escape.is_some_and(has)).then_some(after);
                }
                [b'\n' | b'\r', ..] | [] => return None,
                [_, after @ ..] => rest = after,
            }
        }
    }

    /// The place of the first delimiter, quote or control character.
    #[inline(always)]
    fn find_stop(&self, text: &[u8]) -> Option<usize> {
        text.as_chunks().0.iter().zip((0..).step_by(8)).find_map(|(&bytes, start)| {
            // Borrows can only mark bytes after a true hit, so the lowest mark is exact.
            let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
            let word = u64::from_le_bytes(bytes);
            let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
            let stops = (below(word, 0x20) | equal(b'"') | equal(self.delimiter)) & ONES << 7;
            (stops != 0).then_some(start + stops.trailing_zeros() as usize / 8)
        })
    }
}

/// The text after the first line of `text`, if that line ends where `rest` starts and is not too long.
#[inline(always)]
fn next_line<'a>(text: &[u8], rest: &'a [u8]) -> Option<&'a [u8]> {
    let ([b'\n', next @ ..] | [b'\r', b'\n', next @ ..] | [b'\r', next @ ..]) = skip_spaces(rest)
    else {
        return None;
    };
    (text.len() - next.len() <= MAX_ROW_BYTES).then_some(next)
}

#[inline(always)]
fn first_word(text: &[u8]) -> Option<u64> {
    text.first_chunk().copied().map(u64::from_le_bytes)
}

#[inline(always)]
fn skip_spaces(mut text: &[u8]) -> &[u8] {
    while let [b' ', rest @ ..] = text {
        text = rest;
    }
    text
}

/// The value of the digits that `word` starts with, and how many there are.
#[inline(always)]
fn digits(word: u64) -> (u64, usize) {
    let values = word ^ (ONES * 0x30);
    let others = (values | values.wrapping_add(ONES * 0x76)) & ONES << 7;
    let length = others.trailing_zeros() / 8;
    let aligned = values.unbounded_shl(64 - 8 * length);
    // Each multiplication joins neighbours: digits into pairs, pairs into fours, fours into eight.
    let pairs = aligned.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, length as usize)
}
