//! Carries the metadata of an input to the output, and makes it describe the columns that are there.

use arrow_schema::{DataType, FieldRef, Metadata, Schema, SchemaRef};
use serde_json::{Value, json};

use super::pandas::PandasFrame;

/// Spark keeps its types, such as intervals, only under this key. It reads no column that is not listed.
pub const SPARK_SCHEMA: &str = "org.apache.spark.sql.parquet.row.metadata";

/// Spark's other keys say which calendar the dates are in.
const SPARK_PREFIX: &str = "org.apache.spark.";

/// Metadata under these prefixes lists the columns, and would hide the new ones from its readers.
const STALE_PREFIXES: [&str; 3] = ["parquet.avro.", "avro.", "writer.model."];

/// The metadata for an output of these `columns`, the first of which are those of `kept`.
pub fn for_output(kept: &Schema, columns: &[FieldRef], appends: bool) -> Metadata {
    let mut metadata = kept.metadata().clone();
    metadata.retain(|key, _| {
        let is_stale = STALE_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
        appends && !is_stale || key.starts_with(SPARK_PREFIX)
    });
    if let Some(mut frame) = PandasFrame::of(kept).filter(|_| appends) {
        frame.use_text_names();
        frame.save_in(&mut metadata);
    }
    if let Some(old) = metadata.remove(SPARK_SCHEMA)
        && let Some(new) = spark_schema(&old, columns, kept.fields().len())
    {
        metadata.insert(SPARK_SCHEMA, new);
    }
    metadata
}

/// The `output` schema for the case that the answers, which follow the `kept` columns, have a null.
/// Unless told otherwise, pandas would round them to floats. `None` if the input is no pandas frame, or
/// if the columns of N and K, at the places `ends`, can have no null.
pub fn with_null_answers(output: &Schema, kept: usize, ends: &[usize]) -> Option<SchemaRef> {
    let mut frame = PandasFrame::of(output)?;
    if !ends.iter().any(|&end| frame.may_have_nulls(output.field(end).name())) {
        return None;
    }
    for column in output.fields()[kept..].iter().filter(|it| it.data_type().is_integer()) {
        frame.describe_integers(column.name(), &column.data_type().to_string());
    }
    let mut schema = output.clone();
    frame.save_in(&mut schema.metadata);
    Some(schema.into())
}

/// Lists `columns`, of which the first `kept` may be in the `old` list.
fn spark_schema(old: &str, columns: &[FieldRef], kept: usize) -> Option<String> {
    let old: Value = serde_json::from_str(old).ok()?;
    let old_fields = old["fields"].as_array()?;
    let mut fields = vec![];
    for (index, column) in columns.iter().enumerate() {
        let known =
            old_fields.iter().find(|field| index < kept && field["name"] == **column.name());
        let mut field = match (known, column.data_type()) {
            (Some(field), _) => field.clone(),
            (None, DataType::Int32) => json!({"type": "integer", "metadata": {}}),
            (None, DataType::Int64) => json!({"type": "long", "metadata": {}}),
            (None, DataType::Utf8) => json!({"type": "string", "metadata": {}}),
            (None, _) => return None,
        };
        field["name"] = json!(column.name());
        field["nullable"] = json!(true);
        fields.push(field);
    }
    Some(json!({"type": "struct", "fields": fields}).to_string())
}
