//! One entry in a row of a level table.

/// One takeoff, with the cost and the ways of the cheapest routes from it to K, among those whose
/// jumps multiply to the level's product.
#[derive(Clone, Copy, Debug)]
pub struct LevelEntry {
    pub cost: u32,
    /// The takeoff's position, minus K / P rounded down.
    pub offset: i32,
    pub ways: u32,
}

impl LevelEntry {
    pub const NO_ROUTE: u32 = u32::MAX;
}

/// Fills up a row that has fewer takeoffs than others, so that reading it needs no branch.
pub const PADDING: LevelEntry = LevelEntry { cost: LevelEntry::NO_ROUTE, offset: 0, ways: 0 };
