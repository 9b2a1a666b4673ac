//! Turns a chunk of lines into queries, or into values to grade.

use std::sync::Arc;

use memchr::memchr;

use super::keys::Keys;
use super::object::{self, Member, content, to_cell, unquote};
use super::shape::Shape;
use crate::error::{Diagnostic, Setting};
use crate::formats::cells::{Cell, CellDecoder};
use crate::formats::reader::Decoder;
use crate::game::{Chunk, Word, with_pairs};
use crate::io::Block;
use crate::rows::{
    ChunkBuilder, Field, KeptCells, KeptForm, LONG_ROW, LineKind, MAX_ROW_BYTES, Notes, Roles,
    quote,
};

/// What all the chunks of one input share.
pub struct LineDecoder {
    pub keys: Keys,
    pub target: Target,
    pub has_fast_path: bool,
}

/// What the lines are read as.
pub enum Target {
    Queries(QueryLines),
    Answers { graded: Vec<(Field, usize)>, decimal: Option<u8> },
}

pub struct QueryLines {
    pub cells: CellDecoder,
    pub copying: Copying,
}

/// What goes from each object to the output.
pub enum Copying {
    /// The columns that the caller has named, if any.
    Chosen,
    /// Every column, to an output whose header cannot take a key that turns up later.
    EveryColumn,
    /// Its members as they are written, perhaps with N and K, to JSON that has `added` after them.
    Object { has_ends: bool, added: Vec<Field> },
}

/// The current line, taken apart. Its buffers serve a whole chunk.
#[derive(Default)]
struct Row<'a> {
    members: Vec<Member<'a>>,
    shape: Shape<'a>,
    /// The keys of the line before and their columns, which the next line most likely has too.
    places: Vec<(&'a str, Option<usize>)>,
    /// The value in each column.
    values: Vec<Option<&'a str>>,
    /// The keys that are no column.
    other_keys: Vec<&'a str>,
    kept_cells: Vec<Cell<'a>>,
}

impl<'a> Row<'a> {
    #[inline]
    fn read(&mut self, line: &'a [u8], decoder: &LineDecoder) -> Result<(), Diagnostic> {
        let line = object::as_utf8(line)?;
        if self.shape.refill(line, &mut self.members).is_some() {
            for (member, (_, column)) in self.members.iter().zip(&self.places) {
                if let Some(column) = *column {
                    self.values[column] = Some(member.value);
                }
            }
            return Ok(());
        }
        self.shape.forget();
        self.read_any(line, &decoder.keys)?;
        if decoder.has_fast_path {
            self.shape.learn(line, &self.members);
        }
        Ok(())
    }

    fn read_any(&mut self, line: &'a str, keys: &Keys) -> Result<(), Diagnostic> {
        object::parse(line, &mut self.members)?;
        self.values.clear();
        self.values.resize(keys.names.len(), None);
        self.other_keys.clear();
        self.places.resize(self.members.len(), ("", None));
        for (&Member { key, value }, place) in self.members.iter().zip(&mut self.places) {
            if place.0 != key {
                *place = (key, keys.column(unquote(key)?.as_bytes()));
            }
            match place.1 {
                None => self.other_keys.push(key),
                Some(column) if self.values[column].is_none() => self.values[column] = Some(value),
                Some(column) => {
                    let key = quote(&keys.names[column]);
                    let problem = format!("the object has the key {key} twice; remove one");
                    return Err(Diagnostic::new(problem));
                }
            }
        }
        Ok(())
    }
}

impl Decoder for Arc<LineDecoder> {
    fn decode(&mut self, blocks: &[Block], chunk: &mut Chunk, notes: &mut Notes) {
        with_pairs!(chunk, pairs => self.decode_lines(&blocks[0], &mut ChunkBuilder::new(pairs, notes)));
    }
}

impl LineDecoder {
    fn decode_lines<W: Word>(&self, mut text: &[u8], chunk: &mut ChunkBuilder<'_, W>) {
        let mut row = Row::default();
        while !text.is_empty() {
            let line;
            (line, text) = text.split_at(memchr(b'\n', text).map_or(text.len(), |end| end + 1));
            if line.len() > MAX_ROW_BYTES {
                return chunk.refuse(Diagnostic::new(LONG_ROW), b"", false);
            }
            match content(line) {
                [] => chunk.pass_over(LineKind::Blank),
                line => self.decode_line(line, &mut row, chunk),
            }
            if chunk.notes.fault.is_some() {
                return;
            }
            chunk.notes.lines += 1;
        }
    }

    fn decode_line<'a, W: Word>(
        &self,
        line: &'a [u8],
        row: &mut Row<'a>,
        chunk: &mut ChunkBuilder<'_, W>,
    ) {
        let read = row.read(line, self);
        match &self.target {
            Target::Queries(queries) => {
                if let Err(reason) = read.and_then(|()| queries.add(line, row, &self.keys, chunk)) {
                    chunk.refuse(reason, line, queries.cells.skips_bad_rows);
                }
            }
            Target::Answers { graded, decimal } => {
                if let Err(reason) =
                    read.and_then(|()| add_values(row, graded, *decimal, chunk.notes))
                {
                    chunk.notes.fail(reason);
                }
            }
        }
    }
}

fn add_values(
    row: &Row<'_>,
    graded: &[(Field, usize)],
    decimal: Option<u8>,
    notes: &mut Notes,
) -> Result<(), Diagnostic> {
    for &(field, column) in graded {
        let value = to_cell(row.values[column])?.to_value(field, decimal, notes.lines);
        notes.values.queue.push_back(value);
    }
    Ok(())
}

impl QueryLines {
    /// Adds the query and the kept cells of `row`, or else nothing.
    fn add<'a, W: Word>(
        &self,
        line: &[u8],
        row: &mut Row<'a>,
        keys: &Keys,
        chunk: &mut ChunkBuilder<'_, W>,
    ) -> Result<(), Diagnostic> {
        let [n, k] = self.cells.ends.map(|column| row.values[column]);
        for key in &row.other_keys {
            self.check_other_key(key, n.is_none() || k.is_none(), keys)?;
        }
        let ends = [&to_cell(n)?, &to_cell(k)?];
        if let Copying::Object { has_ends, .. } = self.copying {
            self.cells.add_query(ends, chunk)?;
            self.keep_members(line, row, has_ends, &mut chunk.notes.kept);
        } else {
            row.kept_cells.clear();
            for &column in &self.cells.kept {
                row.kept_cells.push(to_cell(row.values[column])?);
            }
            self.cells.add_query(ends, chunk)?;
            for (&column, cell) in self.cells.kept.iter().zip(&row.kept_cells) {
                self.cells.keep(column, cell, &mut chunk.notes.kept);
            }
        }
        if self.cells.notes_row_texts {
            chunk.notes.row_texts.push(line);
        }
        Ok(())
    }

    /// Fails if a `key` that the first objects lack would be lost, repeated, or mistaken for no query.
    fn check_other_key(&self, key: &str, lacks_end: bool, keys: &Keys) -> Result<(), Diagnostic> {
        let name = unquote(key)?;
        let key = || quote(name.as_bytes());
        if lacks_end && Roles::is_known_name(name.as_bytes()) {
            let [n, k] = self.cells.ends.map(|column| quote(&keys.names[column]));
            return Err(Diagnostic::new(format_args!(
                "the object has the key {}, but the first have N and K as {n} and {k}; rename it",
                key()
            )));
        }
        match &self.copying {
            Copying::EveryColumn => Err(Diagnostic::naming(
                format_args!(
                    "the key {} is not in the first 1 MiB, so it has no column; name it in ",
                    key()
                ),
                Setting::Keep,
                "",
            )),
            Copying::Object { added, .. } if added.iter().any(|field| field.name() == name) => {
                Err(Diagnostic::new(format_args!(
                    "the object has the key {}, which is also added to each row; rename it",
                    key()
                )))
            }
            _ => Ok(()),
        }
    }

    /// Puts the members of the object into the row's first kept cell, and nothing into the others.
    fn keep_members(&self, line: &[u8], row: &Row<'_>, has_ends: bool, kept: &mut KeptCells) {
        if has_ends {
            kept.push_as(KeptForm::Members, &line[1..line.len() - 1]);
        } else {
            let is_end = |column: usize| self.cells.ends.contains(&column);
            let mut others = vec![];
            for (member, (_, column)) in row.members.iter().zip(&row.places) {
                if !column.is_some_and(is_end) {
                    others.push([member.key, member.value].join(":"));
                }
            }
            kept.push_as(KeptForm::Members, others.join(",").as_bytes());
        }
        for _ in 1..self.cells.kept.len() {
            kept.push_as(KeptForm::Members, b"");
        }
    }
}
