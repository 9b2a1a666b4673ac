//! What a rule's grid looks like, whatever the query: its points, its window and its links.

use std::ops::RangeInclusive;

use strength_reduce::StrengthReducedU64;

use crate::engine::direct::takeoffs::{JumpTakeoffs, floor_divide};
use crate::engine::direct::walks::Walks;
use crate::game::Linear;
use crate::tuning::{MAX_GRID_LINKS, MAX_GRID_PARENTS};

/// The cost of no route. Two of these can be added, and any real cost in a grid is lower.
pub const NO_ROUTE: u32 = 1 << 30;

/// A chain has at most 63 links, so their sum stays below [`NO_ROUTE`].
const MAX_LINK_COST: u64 = NO_ROUTE as u64 / 64;

/// The most cells in a window.
const MAX_WIDTH: usize = 32;

/// In place of the number of a point that does not exist.
const NO_POINT: u32 = u32::MAX;

#[derive(Debug)]
pub struct GridLayout {
    pub jumps: Vec<GridJump>,
    pub largest_factor: u64,
    /// The product of each point, in ascending order from 1.
    pub products: Vec<StrengthReducedU64>,
    /// For each point and each jump, the point that has that jump's factor once less. Where there is
    /// none, a number beyond all the points.
    pub parents: Vec<u32>,
    /// No product up to this is missing from the list.
    pub complete_to: u64,
    /// The cells of a point, measured from its quotient.
    pub window: RangeInclusive<i64>,
    /// Their number, rounded up to a power of two. The spare cells have no route.
    pub width: usize,
    /// Whether the only offsets are `+1` and `-1`, so that each link can be walked in just one way.
    pub has_unit_walks: bool,
    /// The quotients of the *inner* points, all of whose takeoffs are as on the endless line.
    pub inner: RangeInclusive<u64>,
}

#[derive(Debug)]
pub struct GridJump {
    pub takeoffs: JumpTakeoffs,
    /// The cost of each link, by the remainder of the parent's quotient, then the parent's cell,
    /// then the point's.
    pub links: Vec<u32>,
}

impl GridLayout {
    /// `None` if the rule has no use for a grid, or if that would be too large.
    pub fn new(linear: &Linear, walks: &Walks) -> Option<Self> {
        // Without offsets a position has hardly any takeoffs, and nearly all the grid would be empty.
        if linear.offsets.is_empty() {
            return None;
        }
        let factors: Vec<u64> = linear.jumps.iter().map(|jump| jump.factor).collect();
        let largest_factor = factors.iter().copied().max().filter(|&max| max <= MAX_GRID_LINKS)?;
        let on_board: Vec<_> =
            linear.jumps.iter().map(|&jump| JumpTakeoffs::on_board(linear, jump)).collect();

        let window = find_window(&on_board, walks)?;
        let width = window.clone().count().next_power_of_two().max(2);
        if factors.iter().sum::<u64>() * (width * width) as u64 > MAX_GRID_LINKS {
            return None;
        }
        let mut jumps = vec![];
        for takeoffs in on_board {
            let links = find_links(&takeoffs, walks, &window, width)?;
            jumps.push(GridJump { takeoffs, links });
        }
        let inner = inner_quotients(&jumps, &window, largest_factor)?;
        let limit = linear.max / (inner.start() / largest_factor);
        let Points { products, parents, complete_to } = list_points(&factors, limit);
        let products = products.into_iter().map(StrengthReducedU64::new).collect();
        let has_unit_walks = linear.offsets.iter().all(|offset| offset.by.abs() == 1);
        let window = *window.start() as i64..=*window.end() as i64;
        Some(Self {
            jumps,
            largest_factor,
            products,
            parents,
            complete_to,
            window,
            width,
            has_unit_walks,
            inner,
        })
    }

    /// The position of a `cell` of the window round `quotient`.
    #[inline(always)]
    pub fn position(&self, quotient: u64, cell: usize) -> i64 {
        quotient as i64 + self.window.start() + cell as i64
    }

    /// The cell of a window that is the quotient itself.
    pub fn cell_of_quotient(&self) -> usize {
        -self.window.start() as usize
    }
}

/// The narrowest window that holds all the takeoffs of its own cells, and those of a K near the top
/// of the board.
fn find_window(jumps: &[JumpTakeoffs], walks: &Walks) -> Option<RangeInclusive<i128>> {
    let (mut start, mut end) = (1 - jumps[0].longest, 0);
    loop {
        let before = start..=end;
        if end - start >= MAX_WIDTH as i128 {
            return None;
        }
        for jump in jumps.iter().map(JumpTakeoffs::endless) {
            // With a quotient of 0, a takeoff's position is its offset in the window.
            for x in *before.start()..before.end() + i128::from(jump.jump.factor) {
                jump.each(x, walks, |takeoff| {
                    (start, end) = (start.min(takeoff.position), end.max(takeoff.position));
                });
            }
        }
        if before == (start..=end) {
            return Some(before);
        }
    }
}

/// `None` if some link is too costly for a grid.
fn find_links(
    jump: &JumpTakeoffs,
    walks: &Walks,
    window: &RangeInclusive<i128>,
    width: usize,
) -> Option<Vec<u32>> {
    let mut links = vec![NO_ROUTE; jump.jump.factor as usize * width * width];
    let (endless, cells) = (jump.endless(), window.clone().count());
    for (remainder, matrix) in (0..).zip(links.chunks_mut(width * width)) {
        for (offset, row) in window.clone().zip(matrix.chunks_mut(width)) {
            if !list_links(&endless, remainder + offset, walks, *window.start(), &mut row[..cells])
            {
                return None;
            }
        }
    }
    Some(links)
}

/// Writes the cost of each link into the position `x` to `row`, which stands for the takeoffs from
/// `first` on. Returns false if a takeoff lies beyond it, or is too costly for a grid.
pub fn list_links(
    jump: &JumpTakeoffs,
    x: i128,
    walks: &Walks,
    first: i128,
    row: &mut [u32],
) -> bool {
    let mut all_fit = true;
    jump.each(x, walks, |takeoff| {
        let slot =
            usize::try_from(takeoff.position - first).ok().and_then(|cell| row.get_mut(cell));
        match slot {
            Some(slot) if takeoff.cost < MAX_LINK_COST => *slot = takeoff.cost as u32,
            _ => all_fit = false,
        }
    });
    all_fit
}

/// The edges change a position's takeoffs only if some that are tried lie within one offset of where
/// the jump starts or stops being possible.
fn inner_quotients(
    jumps: &[GridJump],
    window: &RangeInclusive<i128>,
    largest_factor: u64,
) -> Option<RangeInclusive<u64>> {
    let (mut lowest, mut highest) = (i128::from(largest_factor), i128::from(i64::MAX));
    for GridJump { takeoffs: jump, .. } in jumps {
        // From this takeoff on the jump goes up, so it never stays put.
        let first_rising = floor_divide(-jump.jump.shift, jump.jump.factor - 1) + 1;
        let first = (jump.first + jump.longest).max(first_rising);
        lowest = lowest.max(jump.landing(first + jump.up_sum) - window.start());
        highest =
            highest.min(jump.landing(jump.last - jump.longest - jump.down_sum) - window.end());
    }
    Some(lowest.try_into().ok()?..=highest.try_into().ok()?)
}

/// The fields of a [`GridLayout`] that list its points.
struct Points {
    products: Vec<u64>,
    parents: Vec<u32>,
    complete_to: u64,
}

/// Lists the products of `factors` up to `limit`, or as many as a grid may have.
///
/// The multiples of the products by one factor are in ascending order too. So merging those lists
/// gives the next product, and each list's cursor is at its parent.
fn list_points(factors: &[u64], limit: u64) -> Points {
    let (mut products, mut parents) = (vec![1u64], vec![NO_POINT; factors.len()]);
    let mut cursors = vec![0; factors.len()];
    loop {
        let multiple =
            |jump: usize, cursor: u32| products[cursor as usize].saturating_mul(factors[jump]);
        let multiples = cursors.iter().enumerate().map(|(jump, &cursor)| multiple(jump, cursor));
        let product = multiples.min().expect("the rule has jumps");
        if product > limit || parents.len() >= MAX_GRID_PARENTS {
            return Points { products, parents, complete_to: product - 1 };
        }
        for (jump, cursor) in cursors.iter_mut().enumerate() {
            let is_parent = multiple(jump, *cursor) == product;
            parents.push(if is_parent { *cursor } else { NO_POINT });
            *cursor += u32::from(is_parent);
        }
        products.push(product);
    }
}
