//! An Arrow file has one dictionary for each field, where its input may have one for each batch.
//! So batches are written as keys into a dictionary that grows, and is complete only at the end.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, UInt64Array, make_array, new_empty_array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, SchemaRef};
use arrow_select::take::take;

use crate::formats::columnar::{cast_exactly, concatenate, in_utc, map_dictionaries};

type Result<T> = std::result::Result<T, ArrowError>;

/// The dictionaries of a schema, depth first.
pub struct Dictionaries(Vec<Dictionary>);

struct Dictionary {
    /// The entries, in the order of their keys.
    parts: Vec<ArrayRef>,
    /// The key of each entry, by its text.
    keys: HashMap<String, u64>,
    /// The dictionary of the last batch, and our key for each of its entries.
    last: Option<(ArrayRef, ArrayRef)>,
}

impl Dictionaries {
    pub fn new(schema: &SchemaRef) -> Result<Self> {
        let mut dictionaries = vec![];
        for field in schema.fields() {
            map_dictionaries(&new_empty_array(field.data_type()), |array| {
                let parts = vec![array.as_any_dictionary().values().clone()];
                dictionaries.push(Dictionary { parts, keys: HashMap::new(), last: None });
                Ok(array.clone())
            })?;
        }
        Ok(Self(dictionaries))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The columns of `batch`, with our keys in place of each dictionary array.
    pub fn replace_by_keys(&mut self, batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
        self.map_columns(batch, Dictionary::translate)
    }

    /// A batch of no rows that has every entry.
    pub fn complete(&mut self, schema: SchemaRef) -> Result<RecordBatch> {
        let empty = RecordBatch::new_empty(schema.clone());
        let columns = self.map_columns(&empty, |dictionary, array| {
            let entries = vec![concatenate(&dictionary.parts)?.to_data()];
            Ok(make_array(array.to_data().into_builder().child_data(entries).build()?))
        })?;
        RecordBatch::try_new(schema, columns)
    }

    fn map_columns(
        &mut self,
        batch: &RecordBatch,
        replace: fn(&mut Dictionary, &ArrayRef) -> Result<ArrayRef>,
    ) -> Result<Vec<ArrayRef>> {
        let (mut dictionaries, mut columns) = (self.0.iter_mut(), vec![]);
        for column in batch.columns() {
            columns.push(map_dictionaries(column, |array| {
                replace(dictionaries.next().expect("the batch has the schema"), array)
            })?);
        }
        Ok(columns)
    }
}

impl Dictionary {
    fn translate(&mut self, array: &ArrayRef) -> Result<ArrayRef> {
        let (keys, entries) =
            (array.as_any_dictionary().keys(), array.as_any_dictionary().values());
        let known = self.last.take().filter(|(last, _)| last.to_data().ptr_eq(&entries.to_data()));
        let our_keys = match known {
            Some((_, our_keys)) => our_keys,
            None => {
                let wide_keys: ArrayRef = Arc::new(self.add(entries)?);
                cast_exactly(&wide_keys, keys.data_type()).ok_or_else(too_many_entries)?
            }
        };
        let translated = take(&our_keys, keys, None);
        self.last = Some((entries.clone(), our_keys));
        translated
    }

    /// Adds the `entries` that are new, used or not, and returns the key of each.
    fn add(&mut self, entries: &ArrayRef) -> Result<UInt64Array> {
        let printable = in_utc(entries)?;
        let formatter = ArrayFormatter::try_new(&printable, &FormatOptions::default())?;
        let (mut keys, mut new) = (vec![], vec![]);
        for index in 0..entries.len() {
            if entries.is_null(index) {
                keys.push(None);
                continue;
            }
            let next_key = self.keys.len() as u64;
            let key = *self.keys.entry(formatter.value(index).try_to_string()?).or_insert(next_key);
            if key == next_key {
                new.push(index as u64);
            }
            keys.push(Some(key));
        }
        if !new.is_empty() {
            self.parts.push(concatenate(&[take(entries, &UInt64Array::from(new), None)?])?);
        }
        Ok(keys.into())
    }
}

fn too_many_entries() -> ArrowError {
    let problem = "a column has more categories than its keys can count; write Parquet";
    ArrowError::CastError(problem.into())
}
