//! Merges the dictionaries of many batches, since an Arrow file has only one for each field.
//!
//! Entries keep the order in which they first appear, which is the order of a column's categories.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, UInt64Array, new_empty_array};
use arrow_row::{RowConverter, SortField};
use arrow_schema::{ArrowError, SchemaRef};
use arrow_select::take::take;

use crate::formats::columnar::{
    cast_exactly, concatenate, copy_rows, expand_dictionaries, map_dictionaries,
};

type Result<T> = std::result::Result<T, ArrowError>;

/// For each column of a schema, one for each dictionary field within it, depth first.
pub struct MergedDictionaries(Vec<Vec<MergedDictionary>>);

struct MergedDictionary {
    /// The entries in the order of their keys, with one array for each time that some were added.
    entries: Vec<ArrayRef>,
    /// The key of each entry, by bytes that are equal only for equal entries.
    keys: HashMap<Box<[u8]>, u64>,
    /// Batches in a row often share one dictionary, which is then merged only once.
    latest: Option<KeyMapping>,
}

struct KeyMapping {
    /// The dictionary of a batch.
    entries: ArrayRef,
    /// The key of each of those in the merged dictionary.
    merged_keys: ArrayRef,
}

impl MergedDictionaries {
    pub fn new(schema: &SchemaRef) -> Result<Self> {
        let mut columns = vec![];
        for field in schema.fields() {
            let mut dictionaries = vec![];
            map_dictionaries(&new_empty_array(field.data_type()), |array| {
                let entries = vec![array.as_any_dictionary().values().clone()];
                dictionaries.push(MergedDictionary { entries, keys: HashMap::new(), latest: None });
                Ok(array.clone())
            })?;
            columns.push(dictionaries);
        }
        Ok(Self(columns))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    /// A piece of this `column`, with keys into the merged dictionary in place of each dictionary array.
    pub fn replace_by_keys(&mut self, column: usize, piece: &ArrayRef) -> Result<ArrayRef> {
        self.map_column(column, piece, MergedDictionary::translate_keys)
    }

    /// A batch of no rows, whose dictionaries are the merged ones.
    pub fn empty_batch(&mut self, schema: SchemaRef) -> Result<RecordBatch> {
        let mut columns = vec![];
        for (column, field) in schema.fields().iter().enumerate() {
            let no_rows = new_empty_array(field.data_type());
            columns.push(self.map_column(column, &no_rows, |merged, array| {
                Ok(array.as_any_dictionary().with_values(concatenate(&merged.entries)?))
            })?);
        }
        RecordBatch::try_new(schema, columns)
    }

    /// Replaces each dictionary array in a piece of this `column`, given the merged dictionary of its field.
    fn map_column(
        &mut self,
        column: usize,
        piece: &ArrayRef,
        replace: fn(&mut MergedDictionary, &ArrayRef) -> Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let mut dictionaries = self.0[column].iter_mut();
        map_dictionaries(piece, |array| {
            replace(dictionaries.next().expect("the piece has the type of the column"), array)
        })
    }
}

impl MergedDictionary {
    /// The key in this dictionary of each row of a dictionary `array`.
    fn translate_keys(&mut self, array: &ArrayRef) -> Result<ArrayRef> {
        let array = array.as_any_dictionary();
        let (keys, entries) = (array.keys(), array.values().clone());
        let mapping = match self.latest.take() {
            Some(latest) if latest.entries.to_data().ptr_eq(&entries.to_data()) => latest,
            _ => {
                let wide_keys: ArrayRef = Arc::new(self.merge(&entries)?);
                let merged_keys = cast_exactly(&wide_keys, keys.data_type());
                KeyMapping { entries, merged_keys: merged_keys.ok_or_else(too_many_entries)? }
            }
        };
        take(&self.latest.insert(mapping).merged_keys, keys, None)
    }

    /// Adds those of `entries` that are new, even if no row uses them. Returns the key of each entry.
    fn merge(&mut self, entries: &ArrayRef) -> Result<UInt64Array> {
        let plain = expand_dictionaries(entries)?;
        let converter = RowConverter::new(vec![SortField::new(plain.data_type().clone())])?;
        let (mut keys, mut new) = (vec![], vec![]);
        for (index, bytes) in converter.convert_columns(&[plain])?.iter().enumerate() {
            if entries.is_null(index) {
                keys.push(None);
                continue;
            }
            let next_key = self.keys.len() as u64;
            let key = *self.keys.entry(bytes.data().into()).or_insert(next_key);
            if key == next_key {
                new.push(index);
            }
            keys.push(Some(key));
        }
        if !new.is_empty() {
            self.entries.push(copy_rows(entries, &new)?);
        }
        Ok(keys.into())
    }
}

fn too_many_entries() -> ArrowError {
    let problem = "a column has more categories than its keys can count; write Parquet";
    ArrowError::CastError(problem.into())
}
