//! Answers a far query by filling a flat grid, with no heap and no hash map.
//!
//! Whatever order a route makes its jumps in, once those that remain multiply by P it stands near
//! K / P. So the grid has one *point* for each product P of the rule's factors, and each point has a
//! small *window* of cells round its quotient K / P. A *link* is a jump from a cell of one point and
//! a walk to a cell of its *parent*, which has one factor fewer. The cost of a link depends only on
//! the two cells and on a remainder, so it is looked up.
//!
//! [`costs`] fills in the least cost from each cell to K. [`query`] finds the cells at which the
//! cheapest routes from N enter the grid, and counts the ways along only the links that they use.
//!
//! Near the lower edge of the board the takeoffs are irregular. There the search gives the routes
//! from N to the few cells concerned, and those answers are remembered.

mod costs;
mod layout;
mod query;

pub use layout::GridLayout;
pub use query::{Context, GridSearch};
