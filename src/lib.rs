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

// Each module uses only those below it. The hidden ones are what the command is built from; they
// are no part of the API, and may change in any release.
#[cfg(feature = "lab")]
#[doc(hidden)]
pub mod lab;

#[cfg(feature = "files")]
#[doc(hidden)]
pub mod job;

#[cfg(feature = "files")]
#[doc(hidden)]
pub mod formats;

#[cfg(feature = "files")]
#[doc(hidden)]
pub mod rows;

#[cfg(feature = "files")]
#[doc(hidden)]
pub mod io;

#[doc(hidden)]
pub mod container;

mod solver;

mod store;

mod engine;

mod game;

mod buffer;

mod error;

mod mapping;
mod observer;
mod simd;
mod sync;
mod tuning;
#[doc(hidden)]
pub mod units;

pub use engine::Engine;
pub use error::{Diagnostic, Error, Location, Remedy, Result, Setting};
pub use game::{Answer, Board, Formula, Move, Op, Positions, Query, Rule};
pub use observer::Observer;
pub use solver::{
    Answers, ConvertedQueries, Leg, Queries, Route, Routes, Solver, SolverBuilder, Stats, Table,
    TableBuilder,
};
pub use store::TableFile;

/// What the tests, the benchmarks and the fuzzers need of the private modules.
#[doc(hidden)]
pub mod internals {
    pub use crate::game::{Chunk, Pair, Pairs, Width, Word};
    pub use crate::simd::Simd;
    pub use crate::tuning::{MAX_CHUNK_ROWS, Thresholds};
}

/// Makes the README's Rust example a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
