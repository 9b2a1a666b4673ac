//! Rows held as Arrow columns, on their way from or to a format that has types.

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// Some columns of consecutive rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypedRows {
    /// The values.
    #[serde(serialize_with = "serialize_batch", deserialize_with = "deserialize_batch")]
    pub rows: RecordBatch,
    /// The bytes that each row has in kept cells and its route. Empty if the rows have neither.
    pub sizes: Vec<u64>,
}

// Arrays compare their floats bit by bit.
impl Eq for TypedRows {}

impl TypedRows {
    /// Roughly the memory held. A dictionary that is shared with other rows is counted in full.
    pub fn bytes(&self) -> usize {
        self.rows.get_array_memory_size() + size_of_val(&self.sizes[..])
    }
}

fn to_ipc_stream(batch: &RecordBatch) -> Result<Vec<u8>, ArrowError> {
    let mut writer = StreamWriter::try_new(vec![], &batch.schema())?;
    writer.write(batch)?;
    writer.into_inner()
}

fn serialize_batch<S: Serializer>(batch: &RecordBatch, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&to_ipc_stream(batch).map_err(ser::Error::custom)?)
}

fn deserialize_batch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<RecordBatch, D::Error> {
    let stream = <&[u8]>::deserialize(deserializer)?;
    let first = StreamReader::try_new(stream, None).map_err(de::Error::custom)?.next();
    let batch = first.ok_or_else(|| de::Error::custom("the kept columns are missing"))?;
    batch.map_err(de::Error::custom)
}
