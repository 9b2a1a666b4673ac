//! Finds the columns to grade in a table of another program's answers.

use super::field::Field;
use super::printable::quote;
use crate::error::{Diagnostic, Remedy};

/// Asks a reader for the cells of some fields, in place of N and K.
#[derive(Clone, Copy, Debug)]
pub struct AnswerRequest<'a> {
    /// The fields, unless the names or the number of columns are to show them.
    pub fields: Option<&'a [Field]>,
    /// Fields whose names may be those of columns kept from the queries. Unless they are chosen,
    /// they are not graded.
    pub shadowed: &'a [Field],
}

/// Where a table has the fields to grade.
#[derive(Clone, Debug, Default)]
pub struct AnswerColumns {
    /// Each field to grade, and its column from 0.
    pub graded: Vec<(Field, usize)>,
    /// Whether a column is named `route`, graded or not.
    pub has_route: bool,
    /// Whether the route is the only column of text, so that an empty one is a blank line and no row.
    pub skips_empty_routes: bool,
}

impl AnswerRequest<'_> {
    /// Finds the fields by their names, where `column_of` gives the column with a field's name.
    /// `None` if a chosen field has none, or else if neither `steps` nor `ways` has.
    pub fn by_name(self, column_of: impl Fn(Field) -> Option<usize>) -> Option<AnswerColumns> {
        let mut graded = vec![];
        if let Some(chosen) = self.fields {
            for &field in chosen {
                graded.push((field, column_of(field)?));
            }
        } else {
            Field::ANSWER.iter().find_map(|&field| column_of(field))?;
            for field in Field::ALL.into_iter().filter(|&field| !self.is_shadowed(field)) {
                graded.extend(column_of(field).map(|column| (field, column)));
            }
        }
        let has_route = column_of(Field::Route).is_some();
        Some(AnswerColumns { graded, has_route, skips_empty_routes: false })
    }

    /// Finds the fields among `width` columns: by their `names` if possible, or else by position.
    pub fn find(self, names: &[Vec<u8>], width: usize) -> Option<AnswerColumns> {
        // Kept columns come first, and may have any name, so the last of a name is the field.
        let column_of = |field: Field| names.iter().rposition(|name| field.is_named(name));
        if let Some(named) = self.by_name(column_of) {
            return Some(named);
        }
        let fields = self.fields.unwrap_or(if width == 4 { Field::BOTH } else { Field::ANSWER });
        let mut graded: Vec<_> = fields.iter().copied().zip(0..).collect();
        graded.retain(|&(field, _)| self.fields.is_some() || !self.is_shadowed(field));
        let has_route = column_of(Field::Route).is_some();
        let columns = AnswerColumns { graded, has_route, skips_empty_routes: false };
        (fields.len() == width).then_some(columns)
    }

    fn is_shadowed(self, field: Field) -> bool {
        self.shadowed.contains(&field) && !Field::ANSWER.contains(&field)
    }
}

impl Diagnostic {
    /// For a table whose `names` do not show the fields. `noun` is what its format calls columns.
    pub(crate) fn unclear_fields(noun: &str, names: &[Vec<u8>]) -> Self {
        Self::new(format_args!("the {noun} are {}", quote(&names.join(&b','))))
            .with_remedy(Remedy::NameFields)
    }
}
