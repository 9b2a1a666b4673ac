//! The engines: different ways to the same answers. Nothing here does I/O, and only the
//! building of an [`index`] works on more than one thread.
//!
//! An engine is a folder that implements [`QueryEngine`] or [`TableEngine`], and one line in
//! `registry.rs`. The solver, the command's flags, `verify`, `bench` and the tests all read that list.

mod adjacency;
mod bfs;
mod direct;
pub mod index;
mod lane;
mod meet;
mod meter;
mod registry;
mod sweep;
mod table_engine;
mod traits;

pub use lane::{LANES, Lane};
pub use meter::{Halt, Meter, Stopped};
pub use registry::Engine;
pub use table_engine::MAX_TABLE_CELLS;
pub use traits::{
    AnyEngine, MultiSourceSearch, QueryCost, QueryEngine, Remaining, Setup, TableCost, TableEngine,
    Trace,
};
