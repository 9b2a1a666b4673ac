//! Writes each row as an object on a line of its own.

use rustc_hash::FxHashSet;

use crate::error::{Error, Remedy, Result, Setting};
use crate::formats::encoded::Encoded;
use crate::formats::writer::{Encoder, Rows};
use crate::rows::{Field, KeptForm, SHORT_TEXT, WriteOptions, is_null, quote, trim};

pub struct JsonEncoder {
    options: WriteOptions,
    /// The name of each kept column, and then of each field.
    names: Vec<String>,
    keys: Vec<Key>,
}

/// A name as a key with its colon, and enough bytes after it to be copied in one move.
struct Key {
    padded: Vec<u8>,
    length: usize,
}

impl Key {
    fn new(name: &str) -> Self {
        let mut key = Encoded::default();
        string(name, b':', &mut key);
        Self { padded: [key.as_bytes(), &[0; SHORT_TEXT]].concat(), length: key.as_bytes().len() }
    }

    #[inline(always)]
    fn write(&self, out: &mut Encoded) {
        out.extend_start(&self.padded, self.length);
    }
}

impl JsonEncoder {
    pub fn new(options: &WriteOptions) -> Self {
        let names = [options.kept_names_as_keys(), options.field_names()].concat();
        Self {
            options: options.clone(),
            keys: names.iter().map(|name| Key::new(name)).collect(),
            names,
        }
    }

    /// Appends the kept cells of the row at `index`, with a comma after each.
    #[inline]
    fn encode_kept(&self, rows: &Rows<'_>, index: usize, out: &mut Encoded) -> Result<()> {
        let columns = self.options.kept_names.len();
        for (column, key) in self.keys[..columns].iter().enumerate() {
            let at = index * columns + column;
            let (cell, form) = (rows.kept.get(at), rows.kept.form(at));
            match form {
                KeptForm::Members if cell.trim_ascii().is_empty() => continue,
                KeptForm::Members => {}
                _ => key.write(out),
            }
            match form {
                KeptForm::Json | KeptForm::Members => {
                    out.extend(cell);
                    out.extend(b",");
                }
                KeptForm::Text if cell.is_empty() => out.extend(b"null,"),
                KeptForm::Text if self.encode_position(column, cell, out) => {}
                KeptForm::Text | KeptForm::String => {
                    let text =
                        str::from_utf8(cell).map_err(|_| self.not_utf8(rows, column, cell))?;
                    string(text, b',', out);
                }
            }
        }
        Ok(())
    }

    /// Appends a `cell` of text as a number or null, and returns true, if its column is N or K.
    fn encode_position(&self, column: usize, cell: &[u8], out: &mut Encoded) -> bool {
        let types = &self.options.kept_types;
        if !types.positions.contains(&column) {
            return false;
        }
        match types.marks.parse(trim(cell)).map(i64::try_from) {
            Ok(Ok(position)) => out.number(position, b','),
            _ if is_null(trim(cell)) => out.extend(b"null,"),
            _ => return false,
        }
        true
    }

    fn not_utf8(&self, rows: &Rows<'_>, column: usize, cell: &[u8]) -> Error {
        let name = quote(self.names[column].as_bytes());
        let problem = format!("column {name}: {} is not UTF-8", quote(cell));
        Error::data_with(rows.file, problem, Remedy::NameEncoding)
    }
}

impl Encoder for JsonEncoder {
    fn encode(&self, rows: &Rows<'_>, out: &mut Encoded) -> Result<()> {
        let fields = &self.options.fields;
        let keys = &self.keys[self.options.kept_names.len()..];
        for index in rows.range.clone() {
            let start = out.size();
            out.extend(b"{");
            self.encode_kept(rows, index, out).inspect_err(|_| out.truncate(start))?;
            let is_missing = rows.missing.binary_search(&(index as u32)).is_ok();
            for (column, (&field, key)) in fields.iter().zip(keys).enumerate() {
                let end = if column + 1 == fields.len() { b'}' } else { b',' };
                key.write(out);
                match field {
                    Field::File => string(rows.file, end, out),
                    _ if is_missing && field != Field::Row => {
                        out.extend(b"null");
                        out.extend(&[end]);
                    }
                    Field::Route => string(&rows.routes[index], end, out),
                    _ => out.number(rows.value(index, field), end),
                }
            }
            out.extend(b"\n");
        }
        Ok(())
    }

    fn fields(&self) -> &[Field] {
        &self.options.fields
    }

    fn check_columns(&self) -> Result<()> {
        let mut seen = FxHashSet::default();
        if let Some(name) = self.names.iter().find(|name| !seen.insert(*name)) {
            let name = quote(name.as_bytes());
            let problem = format!("two keys would be named {name}; rename a column, or change ");
            return Err(Error::naming(problem, Setting::Fields, ""));
        }
        match self.options.kept_names.iter().find(|name| str::from_utf8(name).is_err()) {
            Some(name) => Err(Error::setting(
                format_args!("the column name {} is not UTF-8", quote(name)),
                Remedy::NameEncoding,
            )),
            None => Ok(()),
        }
    }

    fn may_refuse(&self) -> bool {
        !self.options.kept_names.is_empty()
    }
}

/// Appends `text` as a string, and then `end`.
fn string(text: &str, end: u8, out: &mut Encoded) {
    serde_json::to_writer(&mut *out, text).expect("writing to memory cannot fail");
    out.extend(&[end]);
}
