//! Known cases by topic, and random formulas compared with an independent evaluator.

mod canonical;
mod oracle;
mod parse;
mod random;
mod syntax;
mod values;
