//! Operations on the types of columns, nested ones too.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema};

/// The type `parent`, with `replace` applied to each of the fields directly within it.
pub fn map_children(parent: &DataType, mut replace: impl FnMut(&FieldRef) -> FieldRef) -> DataType {
    match parent {
        DataType::List(item) => DataType::List(replace(item)),
        DataType::LargeList(item) => DataType::LargeList(replace(item)),
        DataType::ListView(item) => DataType::ListView(replace(item)),
        DataType::LargeListView(item) => DataType::LargeListView(replace(item)),
        DataType::FixedSizeList(item, size) => DataType::FixedSizeList(replace(item), *size),
        DataType::Map(entries, is_sorted) => DataType::Map(replace(entries), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(replace).collect()),
        DataType::Union(fields, mode) => {
            DataType::Union(fields.iter().map(|(id, field)| (id, replace(field))).collect(), *mode)
        }
        DataType::RunEndEncoded(ends, values) => {
            DataType::RunEndEncoded(replace(ends), replace(values))
        }
        other => other.clone(),
    }
}

fn children(parent: &DataType) -> Vec<FieldRef> {
    let mut children = vec![];
    map_children(parent, |child| {
        children.push(child.clone());
        child.clone()
    });
    children
}

/// Whether `data_type`, or any type within it, is one that `is_wanted`.
pub fn contains(data_type: &DataType, is_wanted: fn(&DataType) -> bool) -> bool {
    is_wanted(data_type)
        || children(data_type).iter().any(|child| contains(child.data_type(), is_wanted))
}

pub fn has_dictionary(data_type: &DataType) -> bool {
    contains(data_type, |data_type| matches!(data_type, DataType::Dictionary(..)))
}

/// `schema`, with `replace` applied to each field that is not nested, depth first.
pub fn map_leaves(schema: &Schema, mut replace: impl FnMut(Field) -> Field) -> Schema {
    fn visit(field: &FieldRef, replace: &mut dyn FnMut(Field) -> Field) -> FieldRef {
        let field = Field::clone(field);
        if children(field.data_type()).is_empty() {
            return Arc::new(replace(field));
        }
        let data_type = map_children(field.data_type(), |child| visit(child, replace));
        Arc::new(field.with_data_type(data_type))
    }
    let fields: Vec<_> = schema.fields().iter().map(|field| visit(field, &mut replace)).collect();
    Schema::new_with_metadata(fields, schema.metadata().clone())
}

/// The kind of thing that the values of a type represent.
#[derive(PartialEq)]
enum Meaning {
    /// Text can spell a value of any kind, and any kind can be null.
    Any,
    Number,
    Instant,
    WallClock,
    Date,
    TimeOfDay,
    Duration,
    Bytes,
    List,
    Map,
    Struct(Vec<String>),
    Other(DataType),
}

fn meaning(data_type: &DataType) -> Meaning {
    use DataType::*;
    match data_type {
        Dictionary(_, values) => meaning(values),
        Null | Utf8 | LargeUtf8 | Utf8View => Meaning::Any,
        Timestamp(_, Some(_)) => Meaning::Instant,
        Timestamp(_, None) => Meaning::WallClock,
        Date32 | Date64 => Meaning::Date,
        Time32(_) | Time64(_) => Meaning::TimeOfDay,
        Duration(_) => Meaning::Duration,
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Meaning::Bytes,
        List(_) | LargeList(_) | ListView(_) | LargeListView(_) | FixedSizeList(..) => {
            Meaning::List
        }
        Map(..) => Meaning::Map,
        Struct(fields) => {
            Meaning::Struct(fields.iter().map(|field| field.name().clone()).collect())
        }
        number if number.is_numeric() => Meaning::Number,
        other => Meaning::Other(other.clone()),
    }
}

/// Whether an exact cast between two fields also keeps the meaning of a value. The number 5 can be cast
/// to a timestamp and back, but a timestamp is no number.
pub fn mean_the_same(a: &Field, b: &Field) -> bool {
    if defining_metadata(a) != defining_metadata(b) {
        return false;
    }
    let meanings = [meaning(a.data_type()), meaning(b.data_type())];
    let (a_children, b_children) = (children(a.data_type()), children(b.data_type()));
    meanings.contains(&Meaning::Any)
        || meanings[0] == meanings[1]
            && a_children.iter().zip(&b_children).all(|(a, b)| mean_the_same(a, b))
}

/// The metadata that changes what the values of a field mean: the values of a Polars enum, and the
/// parameters of an extension type, such as the length of a pandas period.
fn defining_metadata(field: &Field) -> [Option<&String>; 3] {
    let keys = ["_PL_ENUM_VALUES", "_PL_ENUM_VALUES2", "ARROW:extension:metadata"];
    keys.map(|key| field.metadata().get(key).filter(|value| !value.is_empty()))
}
