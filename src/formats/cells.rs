//! Turns rows into queries where each cell has a type of its own, as in a workbook or in JSON.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::reader::ReadRequest;
use crate::error::{Diagnostic, Remedy};
use crate::game::Word;
use crate::rows::{
    ChunkBuilder, Field, Flaw, KeptCells, KeptForm, Marks, ROLE_NAMES, Value, excerpt, is_null,
    plain_digits, quote, trim,
};

/// One value, with the text that shows it.
#[derive(Clone, Debug, Default)]
pub struct Cell<'a> {
    pub kind: Kind,
    pub text: Cow<'a, str>,
}

/// The type of a [`Cell`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(feature = "xlsx"), allow(dead_code))]
pub enum Kind {
    /// No value, and no text.
    #[default]
    Null,
    /// A string, which may spell a number.
    Text,
    /// A number as JSON spells it.
    Number,
    Bool,
    /// A list or an object of JSON.
    Nested,
    /// A number of a workbook from which on floats skip integers.
    Rounded,
    /// A formula of a workbook that has no saved value.
    Uncomputed,
}

impl<'a> Cell<'a> {
    pub fn new(kind: Kind, text: impl Into<Cow<'a, str>>) -> Self {
        Self { kind, text: text.into() }
    }

    /// Its text, without the white space round it.
    pub fn trimmed(&self) -> &[u8] {
        trim(self.text.as_bytes())
    }

    /// What `.` and `,` mean in it, given the `decimal` mark that the caller chose for text.
    fn marks(&self, decimal: Option<u8>) -> Marks {
        let decimal = if self.kind == Kind::Text { decimal } else { Some(b'.') };
        Marks { decimal, comma_file: false }
    }

    /// The cell as another program's answer for `field`, on this `line` of its chunk.
    pub fn to_value(&self, field: Field, decimal: Option<u8>, line: u64) -> Value {
        match self.kind {
            _ if field == Field::Route => Value::route_in_cell(self.trimmed()),
            Kind::Rounded if self.text.parse().is_ok_and(|x: f64| x >= 2f64.powi(63)) => {
                Value::Huge(quote(self.trimmed()).into())
            }
            Kind::Rounded => Value::Other(quote(self.trimmed()).into()),
            _ => Value::from_text(self.trimmed(), self.marks(decimal), line),
        }
    }
}

/// What one reader does with the cells of each row.
pub struct CellDecoder {
    /// The columns of N and K.
    pub ends: [usize; 2],
    /// The columns that are copied to the output, in its order.
    pub kept: Vec<usize>,
    /// What messages call the columns of N and K.
    labels: [String; 2],
    board: RangeInclusive<u64>,
    decimal: Option<u8>,
    appends: bool,
    keeps_types: bool,
    keeps_json: bool,
    /// Whether a bad row is a reject, and does not end the run.
    pub skips_bad_rows: bool,
    /// Whether the caller must note the text of each row that it adds.
    pub notes_row_texts: bool,
}

impl CellDecoder {
    /// For N and K in the columns `ends`. `label` gives what messages call a column.
    pub fn new(
        ends: [usize; 2],
        kept: Vec<usize>,
        label: impl Fn(usize) -> String,
        request: &ReadRequest<'_>,
    ) -> Self {
        let options = request.read;
        let first_role = ROLE_NAMES[options.first_role()];
        Self {
            ends,
            kept,
            labels: [format!("{} ({first_role})", label(ends[0])), label(ends[1]) + " (K)"],
            board: request.board.clone(),
            decimal: options.text.decimal,
            appends: options.appends(),
            keeps_types: options.keeps_types,
            keeps_json: options.json_fields.is_some(),
            skips_bad_rows: options.skips_bad_rows,
            notes_row_texts: options.notes_row_texts,
        }
    }

    /// Adds the query of a row with these cells for N and K, or says why it is a bad row.
    pub fn add_query<W: Word>(
        &self,
        [n, k]: [&Cell<'_>; 2],
        chunk: &mut ChunkBuilder<'_, W>,
    ) -> Result<(), Diagnostic> {
        let n = self.position(n).map_err(|flaw| self.explain(0, n, flaw))?;
        let k = self.position(k).map_err(|flaw| self.explain(1, k, flaw))?;
        match n.zip(k) {
            Some((n, k)) => chunk.push([n, k]),
            None => chunk.push_missing(*self.board.start()),
        }
        Ok(())
    }

    /// Copies the `cell` in this `column` of a row whose query has been added.
    pub fn keep(&self, column: usize, cell: &Cell<'_>, kept: &mut KeptCells) {
        let text = cell.text.as_bytes();
        match cell.kind {
            // A typed output would read the number again, without knowing the cell's type.
            _ if self.keeps_types && self.ends.contains(&column) => match self.position(cell) {
                Ok(Some(position)) => kept.push(itoa::Buffer::new().format(position).as_bytes()),
                _ => kept.push(b""),
            },
            _ if !self.keeps_json => kept.push(text),
            Kind::Null => kept.push_as(KeptForm::Json, b"null"),
            Kind::Text | Kind::Uncomputed => kept.push_as(KeptForm::String, text),
            Kind::Bool => kept.push_as(KeptForm::Json, &text.to_ascii_lowercase()),
            Kind::Number | Kind::Rounded | Kind::Nested => kept.push_as(KeptForm::Json, text),
        }
    }

    /// `None` for a null, in a table that is kept whole.
    #[inline]
    fn position(&self, cell: &Cell<'_>) -> Result<Option<u64>, Flaw> {
        if let Some(value) = plain_digits(cell.text.as_bytes()) {
            return Flaw::check_board(value, &self.board).map(Some);
        }
        if !matches!(cell.kind, Kind::Null | Kind::Text | Kind::Number) {
            return Err(Flaw::NotANumber);
        }
        match cell.marks(self.decimal).parse(cell.trimmed()) {
            Ok(value) => Flaw::check_board(value, &self.board).map(Some),
            Err(_) if self.appends && is_null(cell.trimmed()) => Ok(None),
            Err(flaw) => Err(flaw),
        }
    }

    /// Why `cell` is no position. `role` is 0 for N and 1 for K.
    #[cold]
    fn explain(&self, role: usize, cell: &Cell<'_>, flaw: Flaw) -> Diagnostic {
        let (text, quoted) = (cell.trimmed(), quote(cell.trimmed()));
        let reason = match cell.kind {
            Kind::Null => Diagnostic::new("the value is empty, null or missing")
                .with_remedy(Remedy::AppendToTable),
            Kind::Rounded => Diagnostic::new(format_args!(
                "{quoted} is 2^53 or more, so Excel may have rounded it; enter it as text"
            )),
            Kind::Uncomputed => Diagnostic::new(format_args!(
                "the formula {quoted} was never computed; recalculate the workbook in a \
                 spreadsheet and save it"
            )),
            _ => flaw.explain_text(text, &self.board),
        };
        reason.in_column(self.ends[role], &self.labels[role]).with_value(excerpt(text))
    }
}
