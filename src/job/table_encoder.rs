//! Turns whole tables into the bytes of a file, a stretch of cells at a time.

use std::ops::Range;
use std::sync::Arc;

use crate::error::Result;
use crate::formats::{Encoded, Encoder, Rows};
use crate::game::{Chunk, Pairs, Word, with_pairs};
use crate::simd::Simd;
use crate::solver::Table;
use crate::store::{CellLayout, Entry};

/// Cells encoded at once: the whole default board, and a bounded amount of memory for larger ones.
const STRETCH: usize = 100 << 10;

/// Queries made at once for the row encoder.
const RUN: usize = 1 << 10;

/// One thread's buffers, which hold a table's first stretch ahead of its turn to be written.
pub struct TableEncoder {
    /// Writes one row for each cell. Without it, the cells are packed as in an `.hst` file.
    row_encoder: Option<Arc<dyn Encoder>>,
    simd: Simd,
    layout: CellLayout,
    checksum: crc32fast::Hasher,
    packed: Vec<u8>,
    pub rows: Encoded,
    /// Whether some count of ways was written as -1.
    pub ways_overflowed: bool,
}

impl TableEncoder {
    pub fn new(row_encoder: Option<Arc<dyn Encoder>>) -> Self {
        Self {
            row_encoder,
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

    /// The stretch that was encoded last.
    pub fn bytes(&self) -> &[u8] {
        if self.row_encoder.is_some() { self.rows.as_bytes() } else { &self.packed }
    }

    /// The entry in an `.hst` directory for the table that has just been finished, at `offset`.
    pub fn entry(&mut self, source: u64, offset: u64) -> Entry {
        let checksum = std::mem::take(&mut self.checksum).finalize();
        Entry { source, offset, checksum, layout: self.layout }
    }

    /// Calls `take` for each stretch of the table that was started.
    pub fn finish(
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
        if let Some(encoder) = self.row_encoder.clone() {
            return self.encode_rows(table, &*encoder, cells);
        }
        self.simd.run(
            #[inline(always)]
            || self.layout.pack(&table.packed, cells, &mut self.packed),
        );
        self.checksum.update(&self.packed);
        Ok(())
    }

    fn encode_rows(
        &mut self,
        table: &Table,
        encoder: &dyn Encoder,
        cells: Range<usize>,
    ) -> Result<()> {
        let (min, may_overflow) = (table.rule().board().min(), !table.rule().shape().is_classic());
        let mut chunk = Chunk::new(table.rule().width());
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
