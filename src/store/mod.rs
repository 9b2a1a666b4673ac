//! `.hst` files of precomputed tables, or of an index. `docs/tables.md` specifies the layout.

mod cell_layout;
mod checked;
mod file;
mod index_file;
mod layout;
#[cfg(feature = "files")]
mod packing;
mod set;
mod tables;
mod watched;

pub use file::TableFile;
pub use set::TableSet;
pub use tables::StoredTable;
#[cfg(feature = "files")]
pub use {
    cell_layout::CellLayout,
    index_file::directory as index_directory,
    layout::{Entry, directory, directory_size, header, index_header},
};
