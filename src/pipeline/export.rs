//! Turns whole tables into the bytes of a file, a stretch of cells at a time.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::{Plan, TableBuilder};
use crate::error::Result;
use crate::format::{Encoded, Encoder, Format, Rows, WriteOptions, npy};
use crate::game::{Pair, Query, Rule, Word};
use crate::store::{self, CellLayout, Entry, Index};

/// Cells encoded at once: the whole default board, and a bounded amount of memory for larger ones.
const STRETCH: usize = 100 << 10;

/// Queries made at once for the row encoder.
const RUN: usize = 1 << 10;

/// The kinds of file that tables go into.
#[derive(Clone)]
pub enum Export {
    /// Our own `.hst`.
    TableFile,
    /// One row for each source and target, in a format of answers.
    Rows(Format, Arc<dyn Encoder>),
}

impl Export {
    /// Tables as the answers that `solve` would write, except that `npy` has one axis more.
    pub fn rows(format: Format, rule: &Rule) -> Self {
        Self::Rows(format, format.encoder(&write_options(format, rule)))
    }

    pub(super) fn header(&self, rule: &Rule, tables: u64) -> Vec<u8> {
        match self {
            Self::TableFile => store::header(rule, tables),
            Self::Rows(Format::Npy, _) => {
                npy::array_header(&write_options(Format::Npy, rule), &[tables, rule.max() + 1, 2])
            }
            Self::Rows(_, encoder) => encoder.header(0).as_bytes().to_vec(),
        }
    }

    /// The bytes beside the tables themselves.
    pub(super) fn overhead(&self, rule: &Rule, tables: u64) -> u64 {
        let index = if matches!(self, Self::TableFile) { Index::size(tables) } else { 0 };
        self.header(rule, tables).len() as u64 + index
    }
}

fn write_options(format: Format, rule: &Rule) -> WriteOptions {
    WriteOptions::answers(format.default_fields(), rule, true)
}

/// One thread's table, with its first stretch encoded ahead of its turn to be written.
pub(super) struct TableEncoder<'a> {
    export: &'a Export,
    plan: &'a Plan,
    builder: TableBuilder,
    source: u64,
    layout: CellLayout,
    checksum: crc32fast::Hasher,
    packed: Vec<u8>,
    rows: Encoded,
    /// Whether some count of ways was written as -1.
    pub ways_overflowed: bool,
}

impl<'a> TableEncoder<'a> {
    pub fn new(export: &'a Export, plan: &'a Plan, builder: TableBuilder) -> Self {
        let (source, layout, checksum, packed, rows, ways_overflowed) = Default::default();
        Self { export, plan, builder, source, layout, checksum, packed, rows, ways_overflowed }
    }

    /// Builds the table from `source`, and encodes its first stretch.
    pub fn start(&mut self, source: u64) -> Result<()> {
        let cells = self.builder.build(source)?;
        self.source = source;
        self.layout = self.plan.simd.run(
            #[inline(always)]
            || CellLayout::narrowest(cells),
        );
        self.encode(0)
    }

    /// Hands the whole table to `write`, and returns its entry for a place at `offset`.
    pub fn finish(
        &mut self,
        offset: u64,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Entry> {
        for first in (0..=self.plan.rule.max() as usize).step_by(STRETCH) {
            if first > 0 {
                self.encode(first)?;
            }
            write(if matches!(self.export, Export::TableFile) {
                &self.packed
            } else {
                self.rows.as_bytes()
            })?;
        }
        let checksum = std::mem::take(&mut self.checksum).finalize();
        Ok(Entry { source: self.source, offset, checksum, layout: self.layout })
    }

    fn encode(&mut self, first: usize) -> Result<()> {
        let targets = first..(first + STRETCH).min(self.plan.rule.max() as usize + 1);
        match self.export {
            Export::Rows(_, encoder) if self.plan.rule.is_narrow() => {
                self.encode_rows::<u32>(&**encoder, targets)
            }
            Export::Rows(_, encoder) => self.encode_rows::<u64>(&**encoder, targets),
            Export::TableFile => {
                self.plan.simd.run(
                    #[inline(always)]
                    || self.layout.pack(self.builder.last(), targets, &mut self.packed),
                );
                self.checksum.update(&self.packed);
                Ok(())
            }
        }
    }

    fn encode_rows<W: Word>(&mut self, encoder: &dyn Encoder, targets: Range<usize>) -> Result<()> {
        let (cells, source) = (self.builder.last(), self.source);
        let (mut queries, mut answers) = (Vec::<Pair<W>>::new(), vec![]);
        let may_overflow = !self.plan.rule.has_default_moves();
        self.rows.clear();
        for start in targets.clone().step_by(RUN) {
            let run = start as u64..targets.end.min(start + RUN) as u64;
            for k in run.clone().take_while(|_| may_overflow) {
                self.ways_overflowed |=
                    cells.get(k).checked(Query::new(source, k))?.ways().is_none();
            }
            queries.clear();
            queries.extend(run.map(|k| [source, k].map(W::narrow)));
            queries.clone_into(&mut answers);
            cells.look_up(&mut answers, 1);
            encoder.encode(Rows::plain(start as u64, &queries, &answers), &mut self.rows)?;
        }
        Ok(())
    }
}
