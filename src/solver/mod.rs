//! [`Solver`]: the one way to an answer, a table or a route, for the command as for any caller.
//!
//! | Read | For |
//! | --- | --- |
//! | [`by_source`] | the algorithm: group the queries by source, and build one table for each |
//! | [`single`] | queries that are answered without grouping |
//! | [`plan`] | the choice between the two |
//! | [`indexing`] | when an index of all pairs takes the place of both |
//! | [`driver`] | how rows get in and answers get out, within the memory |

// Some of it serves only files, and some only their larger formats.
#![cfg_attr(not(all(feature = "columnar", feature = "xlsx")), allow(dead_code))]

mod answer_slice;
mod api;
pub mod budget;
mod builder;
mod by_source;
mod cache;
mod chunk_solver;
mod converted;
mod driver;
mod engines;
mod first_routes;
mod index_slot;
mod indexing;
mod layouts;
#[cfg(feature = "files")]
mod line_buffered;
mod ordered;
mod pace;
mod plan;
mod position_set;
mod query_list;
mod routes;
#[cfg(feature = "files")]
mod search_ahead;
mod single;
mod sink;
mod slices;
mod slots;
#[cfg(feature = "files")]
mod spill;
mod state;
mod stats;
mod stream;
mod table;
mod tables;
mod threads;
mod turnstile;
mod window;

pub use api::Solver;
pub use builder::SolverBuilder;
pub use converted::ConvertedQueries;
pub use layouts::{Answers, Queries};
pub use routes::{Leg, Route, Routes};
pub use stats::Stats;
pub use table::{Table, TableBuilder};
#[cfg(feature = "files")]
pub use {
    first_routes::FirstRoutes,
    ordered::{Next, for_each_in_order},
    search_ahead::SearchAhead,
    sink::{Answered, Sink},
    stream::{Stream, StreamReader},
    threads::Threads,
    window::Windows,
};
