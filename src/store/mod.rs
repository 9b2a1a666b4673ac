//! `.hst` files of precomputed tables. `docs/tables.md` specifies the layout.

mod cell_layout;
mod file;
mod layout;
mod set;

pub use cell_layout::CellLayout;
pub use file::TableFile;
pub use layout::{Entry, Index, header};
pub use set::TableSet;
