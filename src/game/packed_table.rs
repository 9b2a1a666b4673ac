//! A table: the answers from one source to every position of the board, in one flat array.
//!
//! Each *cell* of the array packs an answer into one integer: steps in the high bits, ways in the
//! low.
//!
//! So the cheaper of two cells is the smaller number. All ones marks an unreached cell, which is
//! larger than any other.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Range, Shl, Shr, Sub};

use bytemuck::Pod;

use super::answer::Answer;
use super::board::Board;
use super::word::{Pair, Word};

/// An unsigned integer that serves as a table cell.
pub trait Cell:
    Pod
    + Ord
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// A cell that no route has reached.
    const UNREACHED: Self;

    /// Whether this is `u128`. Such a cell always has 64 bits of steps and 64 of ways, so that each
    /// half is one register.
    const IS_WIDEST: bool;

    /// Converts `value`, dropping its high bits if the cell is narrower.
    fn of(value: u64) -> Self;

    /// The low 64 bits.
    fn low(self) -> u64;
}

macro_rules! impl_cell {
    ($($integer:ty),*) => {$(
        impl Cell for $integer {
            const UNREACHED: Self = Self::MAX;
            const IS_WIDEST: bool = Self::BITS == u128::BITS;

            #[inline(always)]
            fn of(value: u64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn low(self) -> u64 {
                self as u64
            }
        }
    )*};
}
impl_cell!(u32, u64, u128);

/// How the bits of a cell are divided between steps and ways.
#[derive(Clone, Copy, Debug)]
pub struct Packing<C> {
    ways_bits: u32,
    ways_mask: C,
}

impl<C: Cell> Packing<C> {
    /// Gives the ways the low `ways_bits` bits.
    pub fn new(ways_bits: u32) -> Self {
        Self { ways_bits, ways_mask: !(C::UNREACHED << ways_bits) }
    }

    #[inline(always)]
    fn ways_bits(self) -> u32 {
        if C::IS_WIDEST { 64 } else { self.ways_bits }
    }

    /// The bits of the ways.
    #[inline(always)]
    pub fn ways_mask(self) -> C {
        if C::IS_WIDEST { C::of(u64::MAX) } else { self.ways_mask }
    }

    /// The cell for `ways` routes of cost `steps`; both must fit.
    #[inline(always)]
    pub fn pack(self, steps: u64, ways: u64) -> C {
        C::of(steps) << self.ways_bits() | C::of(ways)
    }

    /// Whether no route has reached `cell`.
    #[inline(always)]
    pub fn is_unreached(self, cell: C) -> bool {
        if C::IS_WIDEST { self.steps(cell) == u64::MAX } else { cell == C::UNREACHED }
    }

    /// Whether `a` has fewer steps than `b`.
    #[inline(always)]
    pub fn is_cheaper(self, a: C, b: C) -> bool {
        if C::IS_WIDEST { self.steps(a) < self.steps(b) } else { a < b & !self.ways_mask }
    }

    /// Adds the ways of two cells that have the same steps. `None` if the sum does not fit.
    #[inline(always)]
    pub fn add_ways(self, a: C, b: C) -> Option<C> {
        if C::IS_WIDEST {
            return Some(self.pack(self.steps(a), self.ways(a).checked_add(self.ways(b))?));
        }
        Some(a + (b & self.ways_mask)).filter(|&sum| sum ^ b <= self.ways_mask)
    }

    /// The steps of a reached cell.
    #[inline(always)]
    pub fn steps(self, cell: C) -> u64 {
        (cell >> self.ways_bits()).low()
    }

    /// The ways of a reached cell.
    #[inline(always)]
    pub fn ways(self, cell: C) -> u64 {
        (cell & self.ways_mask()).low()
    }

    /// The answer that a cell holds.
    #[inline(always)]
    pub fn unpack(self, cell: C) -> Answer {
        if self.is_unreached(cell) {
            Answer::UNREACHABLE
        } else {
            Answer::new(self.steps(cell), self.ways(cell))
        }
    }

    /// [`Answer::merge`] for cells whose ways cannot overflow, without a branch.
    #[inline(always)]
    pub fn merge(self, a: C, b: C) -> C {
        let tied_ways = if a ^ b <= self.ways_mask { a.max(b) & self.ways_mask } else { C::of(0) };
        a.min(b) + tied_ways
    }
}

/// The size of a cell. The discriminant is its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CellWidth {
    /// Small enough to keep a table of the default board in the L2 cache.
    U32 = 4,
    /// Enough for most other rules.
    U64 = 8,
    /// Holds any answer.
    U128 = 16,
}

impl CellWidth {
    /// Cells that leave fewer bits than this for the ways are not worth trying.
    const MIN_WAYS_BITS: u32 = 12;

    /// The narrowest cell that holds steps up to `cost_bound`, with [`Self::MIN_WAYS_BITS`] to
    /// spare.
    pub fn narrowest(cost_bound: u64) -> Self {
        Self::holding(cost_bound, Self::MIN_WAYS_BITS)
    }

    /// The narrowest cell that holds steps up to `cost_bound`, and `ways_bits` bits of ways.
    pub fn holding(cost_bound: u64, ways_bits: u32) -> Self {
        let bits = steps_bits(cost_bound) + ways_bits;
        [Self::U32, Self::U64].into_iter().find(|&width| bits <= width.bits()).unwrap_or(Self::U128)
    }

    /// The next size up.
    pub fn wider(self) -> Option<Self> {
        match self {
            Self::U32 => Some(Self::U64),
            Self::U64 => Some(Self::U128),
            Self::U128 => None,
        }
    }

    fn bits(self) -> u32 {
        8 * self as u32
    }
}

/// The bits needed for steps up to `cost_bound`, with the all-ones value left for unreached cells.
fn steps_bits(cost_bound: u64) -> u32 {
    cost_bound.saturating_add(1).ilog2() + 1
}

/// The most spare cells in a table's buffer, which [`TypedTable::slide`] uses up.
const MAX_SLIDE_CELLS: usize = 2048;

/// A [`PackedTable`] whose type of cell is known at compile time.
#[derive(Clone, Debug)]
pub struct TypedTable<C> {
    buffer: Vec<C>,
    /// Where in the buffer the cells are.
    span: Range<usize>,
    /// The position of the first cell.
    pub min: u64,
    /// How the bits of each cell are divided.
    pub packing: Packing<C>,
}

impl<C: Cell> TypedTable<C> {
    fn new(board: &Board, ways_bits: u32) -> Self {
        let len = board.cells() as usize;
        let slack = MAX_SLIDE_CELLS.min(len / 8);
        Self {
            buffer: vec![C::of(0); slack + len],
            span: slack..slack + len,
            min: board.min(),
            packing: Packing::new(ways_bits),
        }
    }

    /// One cell for each position of the board.
    #[inline(always)]
    pub fn cells(&self) -> &[C] {
        &self.buffer[self.span.clone()]
    }

    /// As [`Self::cells`].
    #[inline(always)]
    pub fn cells_mut(&mut self) -> &mut [C] {
        &mut self.buffer[self.span.clone()]
    }

    /// Moves every cell up by `distance` positions, by shifting the span within the buffer. If the
    /// spare cells have run out, it resets the span and returns false; the cells are then garbage.
    pub fn slide(&mut self, distance: usize) -> bool {
        let (len, slid) = (self.span.len(), self.span.start.checked_sub(distance));
        let start = slid.unwrap_or(self.buffer.len() - len);
        self.span = start..start + len;
        slid.is_some()
    }
}

/// The answers from one source, in cells as wide as those answers need.
#[derive(Clone, Debug)]
pub enum PackedTable {
    /// Four bytes a cell.
    U32(TypedTable<u32>),
    /// Eight bytes a cell.
    U64(TypedTable<u64>),
    /// Sixteen bytes a cell.
    U128(TypedTable<u128>),
}

/// Runs `$body` on the [`TypedTable`] inside a [`PackedTable`], compiled once for each width.
macro_rules! with_typed_table {
    ($packed:expr, $table:ident => $body:expr) => {
        match $packed {
            $crate::game::packed_table::PackedTable::U32($table) => $body,
            $crate::game::packed_table::PackedTable::U64($table) => $body,
            $crate::game::packed_table::PackedTable::U128($table) => $body,
        }
    };
}
pub(crate) use with_typed_table;

impl PackedTable {
    /// A table of `board`, yet to be filled. The ways get every bit that the steps cannot need.
    pub fn new(width: CellWidth, board: &Board, cost_bound: u64) -> Self {
        let spare_bits = width.bits() - steps_bits(cost_bound);
        match width {
            CellWidth::U32 => Self::U32(TypedTable::new(board, spare_bits)),
            CellWidth::U64 => Self::U64(TypedTable::new(board, spare_bits)),
            CellWidth::U128 => Self::U128(TypedTable::new(board, 64)),
        }
    }

    /// The memory that a table of `board` takes in cells of `width`.
    pub fn bytes_for(width: CellWidth, board: &Board) -> u64 {
        let slack = (board.cells() / 8).min(MAX_SLIDE_CELLS as u64);
        (board.cells() + slack).saturating_mul(width as u64)
    }

    /// The memory that the cells take.
    pub fn bytes(&self) -> u64 {
        with_typed_table!(self, table => size_of_val(table.buffer.as_slice()) as u64)
    }

    /// The answer at a position on the board.
    #[inline]
    pub fn get(&self, position: u64) -> Answer {
        with_typed_table!(self, table => {
            table.packing.unpack(table.cells()[(position - table.min) as usize])
        })
    }

    /// Replaces each `[source, target]` by its answer. This must be the table of that source.
    pub fn look_up<W: Word>(&self, slots: &mut [Pair<W>]) {
        with_typed_table!(self, table => {
            let (cells, packing, min) = (table.cells(), table.packing, table.min);
            for slot in slots {
                let target: u64 = slot[1].into();
                *slot = packing.unpack(cells[(target - min) as usize]).to_pair();
            }
        })
    }
}
