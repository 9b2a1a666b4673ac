//! `.hst` files of precomputed tables. `docs/tables.md` specifies the layout.

mod cell_layout;
mod file;
mod layout;
#[cfg(feature = "files")]
mod packing;
mod set;
mod watched;

pub use file::{StoredTable, TableFile};
pub use set::TableSet;
#[cfg(feature = "files")]
pub use {
    cell_layout::CellLayout,
    layout::{Entry, Index, header},
};
