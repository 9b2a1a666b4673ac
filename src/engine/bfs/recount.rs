//! Finds the true value of each count that may have saturated in a search from many sources.
//!
//! The ways to a cell are the sum of those to the cells that are one move before it. Large counts
//! are rare, so they are summed one by one, nearest to the source first.

use crate::engine::adjacency::Adjacency;
use crate::engine::lane::{LANES, LaneMask, LaneTables};

/// The most memory for each large count: its place in a list and in a hash map.
pub const BYTES_PER_LARGE_COUNT: u64 = 32;

/// Fills in the large ways of every lane that is not `given_up`. `incoming` has the edges of the
/// search, reversed.
///
/// Returns `given_up`, plus the lanes that have more than `limit` large counts, or a count beyond
/// 32 bits.
pub fn recount(
    tables: &mut LaneTables,
    incoming: &Adjacency,
    mut given_up: LaneMask,
    limit: usize,
) -> LaneMask {
    assert!(tables.min_large_ways > 1, "the one way to a source is not a sum");
    let mut large_cells: [Vec<u32>; LANES] = Default::default();
    for (cell, ways) in tables.ways.iter().enumerate() {
        // This test runs in vectors, and few cells pass it.
        if ways.iter().copied().fold(0, u16::max) < tables.min_large_ways {
            continue;
        }
        for (lane, cells) in large_cells.iter_mut().enumerate() {
            // One cell beyond the limit is enough to show that there are too many.
            if ways[lane] >= tables.min_large_ways && cells.len() <= limit {
                cells.push(cell as u32);
            }
        }
    }
    for (lane, cells) in large_cells.into_iter().enumerate() {
        let is_hopeless = given_up >> lane & 1 == 1 || cells.len() > limit;
        if is_hopeless || recount_lane(tables, incoming, lane, &cells).is_none() {
            given_up |= 1 << lane;
        }
    }
    given_up
}

/// `None` if a count does not fit 32 bits.
fn recount_lane(
    tables: &mut LaneTables,
    incoming: &Adjacency,
    lane: usize,
    large_cells: &[u32],
) -> Option<()> {
    let mut cells_by_depth: Vec<Vec<u32>> = vec![vec![]; 1 << u8::BITS];
    for &cell in large_cells {
        cells_by_depth[tables.depth(cell as usize, lane) as usize].push(cell);
    }
    for (depth, cells) in (0..).zip(cells_by_depth) {
        for cell in cells {
            let mut ways: u32 = 0;
            for &before in incoming.of(cell as usize) {
                if tables.depth(before as usize, lane) + 1 == depth {
                    ways = ways.checked_add(tables.ways(before as usize, lane))?;
                }
            }
            tables.large_ways[lane].insert(cell, ways);
        }
    }
    Some(())
}
