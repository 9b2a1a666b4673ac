//! Reads another program's answers from text, and settles which fields they have.

use super::answer_values::ValueReader;
use crate::error::Result;
use crate::formats::claims::{AnswerOptions, AnswerReader, Claim, Truth};
use crate::io::Input;
use crate::rows::Field;

struct TextAnswers {
    values: ValueReader,
    fields: Vec<Field>,
    /// Whether the fields were chosen by the user, or have been held against the first query.
    is_settled: bool,
}

pub fn open(input: Input, options: &AnswerOptions<'_>) -> Result<Box<dyn AnswerReader>> {
    let values = ValueReader::open(input, options)?;
    let named = values.named_fields(options.fields)?;
    let mut fields = named.unwrap_or_else(|| options.fields.unwrap_or(Field::ANSWER).to_vec());
    if options.fields.is_none() {
        fields.retain(|field| {
            Field::ANSWER.contains(field) || !options.shadowed_fields.contains(field)
        });
    }
    Ok(Box::new(TextAnswers { values, fields, is_settled: options.fields.is_some() }))
}

impl AnswerReader for TextAnswers {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn names_route(&self) -> bool {
        self.values.names(Field::Route)
    }

    fn next_row(&mut self, truth: Option<&Truth>, claims: &mut Vec<Claim>) -> Result<()> {
        claims.clear();
        let is_first = !std::mem::replace(&mut self.is_settled, true);
        if is_first && self.values.starts_with_query(truth)? {
            self.fields = Field::BOTH.to_vec();
        }
        self.values.read(&self.fields, truth, claims)?;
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
