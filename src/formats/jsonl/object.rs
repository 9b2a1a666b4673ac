//! Takes a line apart into the keys and values of its object, which stay as they are written.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::{Diagnostic, Remedy};
use crate::formats::cells::{Cell, Kind};
use crate::rows::{BOM, quote};

/// A key and its value, both in JSON.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub key: &'a str,
    pub value: &'a str,
}

/// A line without the white space round it, and without the BOM that starts a file.
#[inline]
pub fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix(BOM).unwrap_or(line).trim_ascii()
}

#[inline]
pub fn as_utf8(line: &[u8]) -> Result<&str, Diagnostic> {
    let not_utf8 = |_| Diagnostic::new("the line is not UTF-8").with_remedy(Remedy::NameEncoding);
    str::from_utf8(line).map_err(not_utf8)
}

/// Replaces `members` by those of the object that `line` consists of.
pub fn parse<'a>(line: &'a str, members: &mut Vec<Member<'a>>) -> Result<(), Diagnostic> {
    members.clear();
    let mut parser = serde_json::Deserializer::from_str(line);
    let parsed = parser.deserialize_map(Collector(members)).and_then(|()| parser.end());
    parsed.map_err(|error| explain(line.as_bytes(), &error))
}

fn explain(line: &[u8], error: &serde_json::Error) -> Diagnostic {
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let problem = if !line.starts_with(b"{") || error.is_eof() {
        format!(
            "{} is not a whole JSON object; write one on each line, as `jq -c '.[]'` and pandas' \
             to_json(orient=\"records\", lines=True) do",
            quote(line)
        )
    } else if rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") {
        "JSON has no NaN or Infinity; write null".into()
    } else {
        let reason = error.to_string();
        let reason = reason.split(" at line ").next().unwrap_or_default();
        format!("the line is not valid JSON at {} ({reason}); correct it", quote(rest))
    };
    Diagnostic::new(problem)
}

struct Collector<'a, 'list>(&'list mut Vec<Member<'a>>);

impl<'a> Visitor<'a> for Collector<'a, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some((key, value)) = object.next_entry::<&RawValue, &RawValue>()? {
            self.0.push(Member { key: key.get(), value: value.get() });
        }
        Ok(())
    }
}

/// The text of a JSON `string`.
pub fn unquote(string: &str) -> Result<Cow<'_, str>, Diagnostic> {
    if !string.contains('\\') {
        return Ok(string[1..string.len() - 1].into());
    }
    serde_json::from_str(string).map(Cow::Owned).map_err(|_| {
        let string = quote(string.as_bytes());
        Diagnostic::new(format_args!("{string} has half of a surrogate pair; correct it"))
    })
}

/// The cell for a JSON `value`. One that is absent is null.
#[inline]
pub fn to_cell(value: Option<&str>) -> Result<Cell<'_>, Diagnostic> {
    let value = value.unwrap_or("null");
    Ok(match value.as_bytes()[0] {
        b'n' => Cell::default(),
        b'"' => Cell::new(Kind::Text, unquote(value)?),
        b't' | b'f' => Cell::new(Kind::Bool, value),
        b'[' | b'{' => Cell::new(Kind::Nested, value),
        _ => Cell::new(Kind::Number, value),
    })
}
