//! Turns whole tables into the bytes of a file, a stretch of cells at a time.

use std::ops::Range;
use std::sync::Arc;

use crate::error::Result;
use crate::formats::{Encoded, Encoder, Format, Rows, Writer, npy};
use crate::game::{Chunk, Pairs, Positions, Rule, Width, Word, with_pairs};
use crate::rows::WriteOptions;
use crate::simd::Simd;
use crate::solver::Table;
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
    /// The same in a format with typed columns, whose encoder comes with its [`Writer`].
    Typed {
        /// The format.
        format: Format,
        /// The size of a row before the writer packs it.
        row_bytes: u64,
    },
}

impl Export {
    /// Tables as the answers that `solve` would write, except that `npy` has one axis more.
    pub fn rows(format: Format, rule: &Rule) -> Self {
        if format.has_typed_columns() {
            let value_bytes = if rule.has_narrow_answers() { 4 } else { 8 };
            let row_bytes = value_bytes * format.default_fields().len() as u64;
            return Self::Typed { format, row_bytes };
        }
        Self::Rows(format, format.encoder(&write_options(format, rule)))
    }

    /// If only a [`Writer`] can make bytes of the rows, the size of each until then.
    pub(super) fn unpacked_row_bytes(&self) -> Option<u64> {
        let &Self::Typed { row_bytes, .. } = self else { return None };
        Some(row_bytes)
    }

    pub(super) fn header(&self, rule: &Rule, tables: u64) -> Vec<u8> {
        match self {
            Self::TableFile => store::header(rule, tables),
            Self::Typed { .. } => vec![],
            &Self::Rows(format, _) if format == Format::NPY => npy::array_header(
                &write_options(Format::NPY, rule),
                &[tables, rule.board().cells(), 2],
            ),
            Self::Rows(_, encoder) => encoder.header(0).as_bytes().to_vec(),
        }
    }

    /// The bytes beside the tables themselves.
    pub(super) fn overhead(&self, rule: &Rule, tables: u64) -> u64 {
        let index = if matches!(self, Self::TableFile) { Index::size(tables) } else { 0 };
        self.header(rule, tables).len() as u64 + index
    }
}

pub(super) fn write_options(format: Format, rule: &Rule) -> WriteOptions {
    WriteOptions::answers(format.default_fields(), rule, true)
}

/// The `.npy` array that labels the first axis of exported tables.
pub fn sources_to_npy(sources: &Positions) -> Vec<u8> {
    let mut bytes = npy::header("<i8", &[sources.count()]);
    bytes.extend(sources.iter().flat_map(u64::to_le_bytes));
    bytes
}

/// One thread's buffers, which hold a table's first stretch ahead of its turn to be written.
pub(super) struct TableEncoder<'a> {
    export: &'a Export,
    simd: Simd,
    layout: CellLayout,
    checksum: crc32fast::Hasher,
    packed: Vec<u8>,
    rows: Encoded,
    /// Whether some count of ways was written as -1.
    pub ways_overflowed: bool,
}

impl<'a> TableEncoder<'a> {
    pub fn new(export: &'a Export) -> Self {
        Self {
            export,
            simd: Simd::detect(),
            layout: CellLayout::default(),
            checksum: crc32fast::Hasher::new(),
            packed: vec![],
            rows: Encoded::default(),
            ways_overflowed: false,
        }
    }

    /// Encodes the first stretch of `table`.
    pub fn start(&mut self, table: &Table) -> Result<()> {
        self.layout = self.simd.run(
            #[inline(always)]
            || CellLayout::narrowest(&table.packed),
        );
        self.encode(table, 0)
    }

    /// Hands the whole of the table that was started to `write`, and returns its entry for a place
    /// at `offset`.
    pub fn finish(
        &mut self,
        table: &Table,
        offset: u64,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Entry> {
        self.for_each_stretch(table, |encoded| match encoded.export {
            Export::TableFile => write(&encoded.packed),
            _ => write(encoded.rows.as_bytes()),
        })?;
        let checksum = std::mem::take(&mut self.checksum).finalize();
        Ok(Entry { source: table.source(), offset, checksum, layout: self.layout })
    }

    /// Hands the whole of the table that was started to `writer`.
    pub fn finish_rows(&mut self, table: &Table, writer: &mut dyn Writer) -> Result<()> {
        self.for_each_stretch(table, |encoded| writer.write(&mut encoded.rows))
    }

    fn for_each_stretch(
        &mut self,
        table: &Table,
        mut take: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        for first in (0..table.rule().board().cells() as usize).step_by(STRETCH) {
            if first > 0 {
                self.encode(table, first)?;
            }
            take(self)?;
        }
        Ok(())
    }

    /// Encodes the stretch that starts at cell number `first`.
    fn encode(&mut self, table: &Table, first: usize) -> Result<()> {
        let cells = first..(first + STRETCH).min(table.rule().board().cells() as usize);
        match self.export {
            Export::Rows(_, encoder) => self.encode_rows(table, &**encoder, cells),
            Export::Typed { .. } => unreachable!("the encoder of its writer is used"),
            Export::TableFile => {
                self.simd.run(
                    #[inline(always)]
                    || self.layout.pack(&table.packed, cells, &mut self.packed),
                );
                self.checksum.update(&self.packed);
                Ok(())
            }
        }
    }

    fn encode_rows(
        &mut self,
        table: &Table,
        encoder: &dyn Encoder,
        cells: Range<usize>,
    ) -> Result<()> {
        let (min, may_overflow) = (table.rule().board().min(), !table.rule().shape().is_classic());
        let is_narrow = table.rule().has_narrow_answers();
        let mut chunk = Chunk::new(if is_narrow { Width::Narrow } else { Width::Wide });
        self.rows.clear();
        for start in cells.clone().step_by(RUN) {
            let targets = min + start as u64..min + cells.end.min(start + RUN) as u64;
            if may_overflow {
                for k in targets.clone() {
                    self.ways_overflowed |= table.get(k)?.ways().is_none();
                }
            }
            with_pairs!(&mut chunk, pairs => look_up(table, targets, pairs));
            encoder.encode(&Rows::plain(start as u64, &chunk), &mut self.rows)?;
        }
        Ok(())
    }
}

/// Fills `pairs` with the query and the answer of each of `targets`.
fn look_up<W: Word>(table: &Table, targets: Range<u64>, pairs: &mut Pairs<W>) {
    pairs.queries.clear();
    pairs.queries.extend(targets.map(|k| [table.source(), k].map(W::narrow)));
    pairs.queries.clone_into(&mut pairs.answers);
    table.look_up(&mut pairs.answers);
}
