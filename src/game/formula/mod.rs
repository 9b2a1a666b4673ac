//! Moves written as formulas in `x`, such as `10x+1` or `x/2 if x>9`.
//!
//! `lexer` and `parser` turn text into a `tree`. `reduce` rewrites the tree so that all spellings
//! of a formula give the same one, and `text` prints it as the *canonical text*. `intern` keeps one
//! tree for each such text, and `evaluate` computes its value at a position.

mod affine;
mod error;
mod evaluate;
mod handle;
mod intern;
mod lexer;
mod parser;
mod reduce;
#[cfg(test)]
mod tests;
mod text;
mod tree;

pub use affine::Affine;
pub use handle::Formula;
