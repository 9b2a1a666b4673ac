//! Reads another program's answers, to be graded. What is not a number is a wrong answer here,
//! not an error.

use std::fmt;

use super::binary_answers::BinaryAnswers;
use super::text::{TextOptions, ValueReader};
use super::{Field, Format, QueryReader, sniff};
use crate::error::{Error, Result};
use crate::io::Place;

/// One value of an answer file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// A whole number.
    Number(i128),
    /// A whole number of 2^64 or more that was not read to its last digit, quoted.
    Huge(String),
    /// Whatever stood in the place of a whole number, quoted.
    Other(String),
}

impl fmt::Display for Claim {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(value) => value.fmt(formatter),
            Self::Huge(text) | Self::Other(text) => formatter.write_str(text),
        }
    }
}

/// The true value of each field of one row, in the order of [`Field::ALL`].
pub type Truth = [i64; Field::ALL.len()];

/// The values of an answer file, row by row.
pub struct AnswerReader {
    fields: Vec<Field>,
    /// Whether the fields were chosen by the user, or have been held against the first query.
    is_settled: bool,
    values: Values,
}

enum Values {
    Text(Box<ValueReader>),
    Binary(Box<BinaryAnswers>),
}

impl AnswerReader {
    /// Opens `place`, which answers `queries`. The fields are `chosen`, or else what its header or
    /// shape shows. Of the `text` options, the decimal mark and the separator apply.
    pub fn open(
        place: &Place,
        format: Option<Format>,
        chosen: Option<&[Field]>,
        text: &TextOptions,
        queries: &QueryReader,
    ) -> Result<Self> {
        let (source, format) = sniff::open(place, format, false)?;
        let mut fields = chosen.unwrap_or(Field::ANSWER).to_vec();
        let values = match format {
            Format::Bin32 => Values::Binary(Box::new(BinaryAnswers::raw(source, 4))),
            Format::Bin64 => Values::Binary(Box::new(BinaryAnswers::raw(source, 8))),
            Format::Npy => {
                let array;
                (array, fields) = BinaryAnswers::npy(source, chosen)?;
                Values::Binary(Box::new(array))
            }
            Format::Csv | Format::Tsv | Format::Judge => {
                let reader = ValueReader::open(source, text)?;
                if let Some(named) = reader.named_fields(chosen)? {
                    fields = named;
                }
                // A column that was kept from the queries may have the name of a field.
                if let (None, Some(dialect)) = (chosen, queries.decoder.dialect()) {
                    fields.retain(|field| {
                        Field::ANSWER.contains(field) || !dialect.has_other_column(field.name())
                    });
                }
                Values::Text(Box::new(reader))
            }
        };
        if !fields.iter().any(|field| Field::ANSWER.contains(field)) {
            return Err(Error::Usage(
                "there is nothing to check unless --fields has steps or ways".into(),
            ));
        }
        Ok(Self { fields, is_settled: chosen.is_some(), values })
    }

    /// What the values of a row stand for. The first row may change this.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Reads the next row into `claims`, which comes back short or empty at the end of the file.
    /// `truth` is what it should say, if there is a query left.
    pub fn next_row(&mut self, truth: Option<&Truth>, claims: &mut Vec<Claim>) -> Result<()> {
        claims.clear();
        let is_first = !std::mem::replace(&mut self.is_settled, true);
        let reader = match &mut self.values {
            Values::Binary(reader) => return reader.read(self.fields.len(), claims),
            Values::Text(reader) => reader,
        };
        if is_first && reader.starts_with_query(truth)? {
            self.fields = Field::BOTH.to_vec();
        }
        reader.read(&self.fields, claims)?;
        // A column `row` that does not start where ours does is someone else's numbering.
        if is_first
            && self.fields[0] == Field::Row
            && let (Some(claim), Some(truth)) = (claims.first(), truth)
            && *claim != Claim::Number(truth[Field::Row as usize].into())
        {
            self.fields.remove(0);
            claims.remove(0);
        }
        Ok(())
    }
}
