//! The hide-and-seek problem in bulk: from N, reach K on the number line by `x - 1`, `x + 1` and
//! `2x`. What are the fewest steps, and how many routes take that few?
//!
//! ```
//! use hideseek::{Query, Routes, Rule, Solver};
//!
//! let rule = Rule::default();
//! let answer = Solver::new(&rule)?.solve(Query::new(5, 17))?;
//! assert_eq!((answer.steps(), answer.ways()), (Some(4), Some(2)));
//!
//! let first = Routes::new(&rule, Query::new(5, 17))?.next().unwrap();
//! assert!(first.positions().eq([5, 4, 8, 16, 17]));
//! # Ok::<(), hideseek::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | choose the moves, their costs and the board | [`Rule`] |
//! | answer one query, or a slice of them into your buffer | [`Solver`] |
//! | get the answers from one source to everywhere | [`Table`] |
//! | read what `hideseek precompute` wrote | [`TableFile`] |
//! | list the shortest routes | [`Routes`] |
//!
//! Nothing here prints, exits or wraps round. The default feature `cli` builds the `hideseek`
//! command and its file formats; a library user can do without it:
//!
//! ```toml
//! hideseek = { version = "0.1", default-features = false }
//! ```

// Without the command, the parts of shared modules that only it uses are left over.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Each module uses only those below it.
#[cfg(feature = "cli")]
mod lab;

#[cfg(feature = "cli")]
mod pipeline;

mod store;

#[cfg(feature = "cli")]
mod format;

mod engine;

mod io;

mod game;

mod buffer;
mod error;
mod simd;
mod sync;
mod units;

pub use engine::{Engine, Leg, Route, Routes, Solver, Table};
pub use error::{Diagnostic, Error, Location, Remedy, Result, Setting};
pub use game::{Answer, Move, Op, Query, Rule};
pub use store::TableFile;

/// What the command, the tests, the benchmarks and the fuzzers need. It is no part of the API, and
/// may change in any release.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod internals {
    pub use crate::engine::*;
    pub use crate::error::{Failure, IoContext};
    pub use crate::format::*;
    pub use crate::game::{Pair, Word};
    pub use crate::io::*;
    pub use crate::lab::*;
    pub use crate::pipeline::*;
    pub use crate::simd::Simd;
    pub use crate::store::*;
    pub use crate::units::{Bytes, parse_count, parse_size};
}

/// Makes the README's Rust example a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
