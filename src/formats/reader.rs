//! What a format does to be read: cut its input into chunks in order, and decode them in parallel.

use std::any::Any;

use crate::error::{Diagnostic, Error, Location, Result};
use crate::game::Word;
use crate::io::Input;
use crate::rows::{Batch, Field, FixedEnd, InputPart, KeptTypes, Notes, Tally, Warning};

/// The serial half of reading one format. It should do as little as it can.
pub trait Reader: Send {
    /// What it reads.
    fn input(&self) -> &Input;

    /// What it learnt before the first row.
    fn schema(&self) -> Schema;

    /// Puts the next whole rows into `chunk`: about `size` of them, or fewer rather than wait.
    fn read(&mut self, size: ChunkSize, chunk: &mut Chunk) -> Result<Next>;

    /// Roughly the memory that it holds besides the chunks.
    fn memory_used(&self) -> u64 {
        0
    }
}

/// The parallel half: rows of one format as they were read, with the means to decode them.
pub(super) trait Decode: Any + Send {
    /// Fills an empty batch. What is wrong with a row goes into its notes.
    fn decode(&mut self, batch: AnyBatch<'_>);
}

/// A [`Batch`] of either width, since a method of a trait object cannot be generic.
pub(super) enum AnyBatch<'a> {
    Narrow(&'a mut Batch<u32>),
    Wide(&'a mut Batch<u64>),
}

/// Whole rows of any format, not yet decoded. Reuse it to keep its buffers.
#[derive(Default)]
pub struct Chunk {
    rows: Option<Box<dyn Decode>>,
    pub(super) origin: InputPart,
    pub(super) fixed: Option<FixedEnd>,
}

impl Chunk {
    /// Replaces the content of `batch` by these rows. `Q` must hold every position of the board.
    pub fn decode<Q: Word>(&mut self, batch: &mut Batch<Q>) {
        batch.clear();
        let Some(rows) = &mut self.rows else { return };
        let any: &mut dyn Any = batch;
        match any.downcast_mut() {
            Some(narrow) => rows.decode(AnyBatch::Narrow(narrow)),
            None => {
                rows.decode(AnyBatch::Wide(any.downcast_mut().expect("a word has 32 or 64 bits")))
            }
        }
        if let Some(fixed) = self.fixed {
            fixed.apply(&mut batch.queries);
        }
        batch.settle_stand_ins();
        batch.notes.origin = self.origin.clone();
        batch.notes.data_rows = (batch.queries.len() + batch.notes.rejects.len()) as u64;
    }

    /// The content as a reader's own type: the old one if it `is_reusable`, or else a `new` one.
    pub(super) fn reuse<T: Decode>(
        &mut self,
        is_reusable: impl FnOnce(&T) -> bool,
        new: impl FnOnce() -> T,
    ) -> &mut T {
        let old = self.rows.as_deref().and_then(|rows| (rows as &dyn Any).downcast_ref());
        if !old.is_some_and(is_reusable) {
            self.rows = None;
        }
        let rows: &mut dyn Any = &mut **self.rows.get_or_insert_with(|| Box::new(new()));
        rows.downcast_mut().expect("content of another type has just been replaced")
    }
}

/// How much to read at once.
#[derive(Clone, Copy, Debug)]
pub struct ChunkSize {
    /// For formats that can count rows without decoding them.
    pub rows: usize,
    /// For the others.
    pub bytes: usize,
}

/// What a read gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// A chunk so short that the input is probably tiny or slow: not worth starting threads for.
    Small,
    /// A chunk.
    Full,
    /// Nothing: the input has ended.
    End,
}

impl Next {
    /// For a read that has `taken` so much of what was `asked`.
    pub(super) fn of(taken: usize, asked: usize) -> Self {
        match taken {
            0 => Self::End,
            _ if taken < asked / 16 => Self::Small,
            _ => Self::Full,
        }
    }

    /// Moves the next of `items` into `slot`.
    pub fn load<T>(items: &mut impl Iterator<Item = T>, slot: &mut T) -> Self {
        let Some(item) = items.next() else { return Self::End };
        *slot = item;
        Self::Full
    }
}

/// What is known of an input before its first row.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The file's name, as given.
    pub name: String,
    /// What the number of a row counts: lines or records.
    pub location: fn(u64) -> Location,
    /// The number of the line, or record, at which the first chunk starts.
    pub first_line: u64,
    /// The account of the lines before that.
    pub tally: Tally,
    /// Whether it has neither header nor rows, and so no columns that could differ from another's.
    pub is_blank: bool,
    /// What a count line said.
    pub promised_rows: Option<u64>,
    /// The names of the columns of N and K, if it has a header.
    pub end_names: Option<[Vec<u8>; 2]>,
    /// The names of the kept columns.
    pub kept_names: Vec<Vec<u8>>,
    /// What else is known of them.
    pub kept_types: KeptTypes,
    /// The fields whose name a column besides N and K has, and under which that might be kept.
    pub shadowed_fields: Vec<Field>,
    /// What detection had to assume.
    pub warnings: Vec<Warning>,
}

impl Schema {
    /// For an input of nothing but records.
    pub(super) fn of_records(name: &str) -> Self {
        Self {
            name: name.into(),
            location: Location::Record,
            first_line: 1,
            tally: Tally::default(),
            is_blank: false,
            promised_rows: None,
            end_names: None,
            kept_names: vec![],
            kept_types: KeptTypes::default(),
            shadowed_fields: vec![],
            warnings: vec![],
        }
    }

    /// For one of several parts.
    pub(super) fn name_file_in_warnings(&mut self) {
        let warnings = std::mem::take(&mut self.warnings);
        self.warnings = warnings.into_iter().map(|warning| warning.in_file(&self.name)).collect();
    }

    /// Adds a chunk that starts at `line` to `tally`, or fails with the first fault in it.
    pub fn account_for(&self, notes: &Notes, line: u64, tally: &mut Tally) -> Result<()> {
        let conflict = tally.find_conflict(&notes.text, line);
        let conflict = conflict.iter().map(|conflict| (conflict.line, &conflict.reason));
        let fault = notes.fault.iter().map(|fault| (fault.line, &fault.reason));
        if let Some((offset, reason)) = fault.chain(conflict).min_by_key(|(line, _)| *line) {
            return Err(self.bad_row(line + offset, reason.clone()));
        }
        tally.add(&notes.text, line);
        Ok(())
    }

    /// Fails if a count line promised other than the `rows` data rows that came.
    pub fn check_count(&self, rows: u64) -> Result<()> {
        match self.promised_rows {
            Some(promised) if promised != rows => {
                let problem = format!(
                    "the first line gives the number of queries as {promised}, but it is {rows}; \
                     correct or remove that line"
                );
                Err(Error::data(&self.name, problem))
            }
            _ => Ok(()),
        }
    }

    fn bad_row(&self, line: u64, reason: Diagnostic) -> Error {
        Error::in_file(&self.name, Some((self.location)(line)), reason)
    }
}
