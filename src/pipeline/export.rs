//! Turns whole tables into the bytes of a file, a stretch of cells at a time.

use std::ops::Range;

use crate::error::Result;
use crate::format::{Encoded, Encoder, Field, Format, Rows};
use crate::game::{Cells, Pair, Query, Rule, Word};
use crate::simd::Simd;
use crate::store::{self, CellLayout, Index};

/// Cells encoded at once: the whole default board, and a bounded amount of memory for larger ones.
const STRETCH: usize = 100 << 10;

/// Queries made at once for the row encoder.
const RUN: usize = 1 << 10;

/// The kinds of file that tables go into.
#[derive(Clone, Debug)]
pub enum Export {
    /// Our own `.hst`.
    TableFile,
    /// One row for each source and target, in a format of answers.
    Rows(Format, Encoder),
}

/// One thread's encoded stretch.
#[derive(Default)]
pub(super) struct Stretch {
    packed: Vec<u8>,
    rows: Encoded,
    pub ways_overflowed: bool,
}

impl Export {
    /// Tables as the answers that `solve` would write, except that `npy` has one axis more.
    pub fn rows(format: Format, rule: &Rule) -> Self {
        Self::Rows(format, Encoder::answers(format, Field::defaults(format), rule, true))
    }

    pub(super) fn header(&self, rule: &Rule, tables: u64) -> Vec<u8> {
        match self {
            Self::TableFile => store::header(rule, tables),
            Self::Rows(Format::Npy, encoder) => encoder.npy_header(&[tables, rule.max() + 1, 2]),
            Self::Rows(_, encoder) => encoder.header(0).as_bytes().to_vec(),
        }
    }

    /// The bytes beside the tables themselves.
    pub(super) fn overhead(&self, rule: &Rule, tables: u64) -> u64 {
        let index = if matches!(self, Self::TableFile) { Index::size(tables) } else { 0 };
        self.header(rule, tables).len() as u64 + index
    }

    /// The stretches that a table is encoded in.
    pub(super) fn stretches(rule: &Rule) -> impl Iterator<Item = Range<usize>> {
        let cells = rule.max() as usize + 1;
        (0..cells).step_by(STRETCH).map(move |start| start..cells.min(start + STRETCH))
    }

    pub(super) fn encode(
        &self,
        table: &Built<'_>,
        targets: Range<usize>,
        out: &mut Stretch,
    ) -> Result<()> {
        match self {
            Self::TableFile => table.simd.run(
                #[inline(always)]
                || table.layout.pack(table.cells, targets, &mut out.packed),
            ),
            Self::Rows(_, encoder) if table.rule.is_narrow() => {
                encode_rows::<u32>(encoder, table, targets, out)?
            }
            Self::Rows(_, encoder) => encode_rows::<u64>(encoder, table, targets, out)?,
        }
        Ok(())
    }

    pub(super) fn bytes<'a>(&self, stretch: &'a Stretch) -> &'a [u8] {
        if matches!(self, Self::TableFile) { &stretch.packed } else { stretch.rows.as_bytes() }
    }
}

/// A table about to be encoded.
pub(super) struct Built<'a> {
    rule: &'a Rule,
    source: u64,
    cells: &'a Cells,
    simd: Simd,
    pub layout: CellLayout,
}

impl<'a> Built<'a> {
    pub fn new(rule: &'a Rule, source: u64, cells: &'a Cells, simd: Simd) -> Self {
        let layout = simd.run(
            #[inline(always)]
            || CellLayout::narrowest(cells),
        );
        Self { rule, source, cells, simd, layout }
    }
}

fn encode_rows<W: Word>(
    encoder: &Encoder,
    table: &Built<'_>,
    targets: Range<usize>,
    out: &mut Stretch,
) -> Result<()> {
    out.rows.clear();
    let (mut queries, mut answers) = (Vec::<Pair<W>>::new(), vec![]);
    for start in targets.clone().step_by(RUN) {
        queries.clear();
        queries.extend(
            (start..targets.end.min(start + RUN)).map(|k| [table.source, k as u64].map(W::narrow)),
        );
        queries.clone_into(&mut answers);
        table.cells.look_up(&mut answers, 1);
        if !table.rule.has_default_moves() {
            for k in (start as u64..).take(queries.len()) {
                out.ways_overflowed |=
                    table.cells.get(k).checked(Query::new(table.source, k))?.ways().is_none();
            }
        }
        encoder.encode(Rows::plain(start as u64, &queries, &answers), &mut out.rows)?;
    }
    Ok(())
}
