//! The JSON metadata in which pandas describes the data frame that it saved.

use arrow_schema::{DataType, Field, Metadata, Schema};
use serde_json::{Value, json};

use crate::formats::guard::Fault;
use crate::rows::quote;

const KEY: &str = "pandas";

pub struct PandasFrame(Value);

/// A named index of evenly spaced integers, which is stored only in the metadata.
pub struct RangeIndex {
    pub name: String,
    pub rows: u64,
    /// Whether the file has another number of rows, as when pyarrow has cut or partitioned the frame.
    pub is_stale: bool,
    start: i64,
    step: i64,
}

impl RangeIndex {
    /// The value in a `row`, which must be one of its own.
    pub fn value(&self, row: u64) -> i64 {
        (i128::from(self.start) + i128::from(self.step) * i128::from(row)) as i64
    }

    pub fn mismatch(&self) -> Fault {
        Fault::Unsupported(format!(
            "the pandas index {} is a range of {} rows, which are not those of this file; save the \
             frame with index=True",
            quote(self.name.as_bytes()),
            self.rows
        ))
    }
}

impl PandasFrame {
    pub fn of(schema: &Schema) -> Option<Self> {
        let description = serde_json::from_str(schema.metadata().get(KEY)?).ok()?;
        let frame = Self(description);
        (frame.0["columns"].is_array() && frame.0["index_columns"].is_array()).then_some(frame)
    }

    pub fn save_in(&self, metadata: &mut Metadata) {
        metadata.insert(KEY, self.0.to_string());
    }

    /// Whether the column of this name holds the index, or a level of it.
    pub fn is_index(&self, column: &str) -> bool {
        self.0["index_columns"].as_array().is_some_and(|names| names.contains(&json!(column)))
    }

    pub fn range_index(&self) -> Option<RangeIndex> {
        let range = &self.0["index_columns"][0];
        let name = match &range["name"] {
            Value::Null => return None,
            Value::String(name) => name.clone(),
            number => number.to_string(),
        };
        let (start, stop) = (range["start"].as_i64()?, range["stop"].as_i64()?);
        let step = range["step"].as_i64().filter(|&step| step != 0)?;
        let span = if (stop > start) == (step > 0) { start.abs_diff(stop) } else { 0 };
        let rows = span.div_ceil(step.unsigned_abs());
        Some(RangeIndex { name, rows, is_stale: false, start, step })
    }

    /// Says that the index is now in the column of this name, or else that there is none.
    pub fn set_index(&mut self, column: Option<&str>) {
        self.0["index_columns"] = json!(column.as_slice());
        if let Some(name) = column {
            self.describe_integers(name, "int64");
        }
    }

    /// Forgets a column that was saved as a folder, unless it has come back as the same kind of thing.
    pub fn correct_column(&mut self, field: &Field) {
        let holds_integers = |column: &Value| {
            column["pandas_type"]
                .as_str()
                .is_some_and(|name| name.trim_start_matches('u').starts_with("int"))
        };
        let fits = |column: &Value| field.data_type() == &DataType::Int64 && holds_integers(column);
        self.columns_mut().retain(|column| column["field_name"] != **field.name() || fits(column));
    }

    /// Whether the frame had this column in a type that can hold a null.
    pub fn may_have_nulls(&self, name: &str) -> bool {
        let mut columns = self.0["columns"].as_array().into_iter().flatten();
        let Some(column) = columns.find(|column| column["field_name"] == name) else {
            return false;
        };
        let numpy_type = column["numpy_type"].as_str().unwrap_or_default();
        let bits = numpy_type.trim_start_matches('u').strip_prefix("int");
        column["pandas_type"] == "categorical"
            || bits.is_none_or(|bits| bits.parse::<u8>().is_err())
    }

    /// Gives a column a type such as `int64`, or `Int64`, which can hold a null.
    pub fn describe_integers(&mut self, name: &str, numpy_type: &str) {
        self.columns_mut().retain(|column| column["field_name"] != name);
        self.columns_mut().push(json!({
            "name": name,
            "field_name": name,
            "pandas_type": numpy_type.to_lowercase(),
            "numpy_type": numpy_type,
            "metadata": null,
        }));
    }

    /// Says that the column names are text. If the frame's names were numbers or tuples, pandas would
    /// otherwise try to turn the names of the added columns into those.
    pub fn use_text_names(&mut self) {
        let levels = self.0["column_indexes"].as_array().map(Vec::as_slice);
        if !matches!(levels, Some([level]) if level["pandas_type"] == "unicode") {
            self.0["column_indexes"] = json!([]);
        }
    }

    fn columns_mut(&mut self) -> &mut Vec<Value> {
        self.0["columns"].as_array_mut().expect("that was checked")
    }
}
