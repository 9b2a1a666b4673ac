//! The tests of the library alone. They need no feature.

#[path = "../common/naive.rs"]
mod naive;
#[path = "../common/seeded.rs"]
mod seeded;

mod agreement;
mod engines;
mod huge_boards;
mod index;
mod known_values;
mod routes;
mod rules;
mod solver;
mod special_paths;
