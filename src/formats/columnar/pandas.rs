//! The JSON metadata in which pandas describes the data frame that it saved.

use arrow_schema::Schema;
use serde_json::{Value, json};

pub const KEY: &str = "pandas";

/// How many of the last columns of `schema` hold the index of a frame.
pub fn index_columns(schema: &Schema) -> usize {
    let Some(frame) = schema.metadata().get(KEY).and_then(|text| parse(text)) else { return 0 };
    let Some(names) = frame["index_columns"].as_array() else { return 0 };
    schema.fields().iter().rev().take_while(|field| names.contains(&json!(field.name()))).count()
}

/// Changes `description` to say that the column names are text. If the frame's names were numbers or
/// tuples, pandas would otherwise try to turn the names of the added columns into those.
pub fn with_text_names(description: &str) -> String {
    let Some(mut frame) = parse(description) else { return description.into() };
    let is_text = |level: &Value| level["pandas_type"] == "unicode";
    match frame["column_indexes"].as_array().map(Vec::as_slice) {
        Some([level]) if is_text(level) => description.into(),
        _ => {
            frame["column_indexes"] = json!([]);
            frame.to_string()
        }
    }
}

fn parse(description: &str) -> Option<Value> {
    serde_json::from_str(description).ok().filter(Value::is_object)
}
