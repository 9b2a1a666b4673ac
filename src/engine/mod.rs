//! Slices of queries in, slices of answers out. Nothing here does I/O.
//!
//! A [`Plan`] says which engines may serve a rule. [`Direct`] answers each query by itself;
//! [`BatchSolver`] groups a batch by source or target and has a [`TableBuilder`] fill one table for
//! each group. [`Solver`], [`Table`] and [`Routes`] are the public faces of all this.

mod batch;
mod builder;
mod census;
mod direct;
mod grouping;
mod planner;
mod routes;
mod search;
mod solver;
mod sweep;
mod table;

pub use batch::{BatchSolver, NoStoredTables, Prepared, StoredTables, Work};
pub use builder::{Method, TableBuilder};
pub use census::Census;
pub use direct::{Direct, Memo, Recurrence};
pub use grouping::Grouping;
pub use planner::{DEFAULT_MEMORY, Direction, Engine, Plan, ROWS_PER_TASK};
pub use routes::{Leg, Route, Routes};
pub use solver::Solver;
pub use table::Table;
