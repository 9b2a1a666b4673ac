//! The cost and the ways of the cheapest walks over any distance. A walk uses only offsets. The
//! ways are those of the *endless line*, a board with no edges.
//!
//! In each direction, the *stride* is the offset with the least cost for each cell. Short walks are
//! in a table. A long one is a short one plus t strides, and its ways are a polynomial in t.
//!
//! # Proof
//!
//! Let P be the longest offset up and Q the longest down.
//!
//! *The cost of a walk depends only on its displacement.* On a board of P + Q cells or more, a cell
//! with no room for some move up has room for every move down. So any set of offsets can be put in
//! an order that stays on the board. Only the ways depend on the edges.
//!
//! *A cheapest walk strays less than P·Q beyond its ends.* No subset of its moves sums to zero, or
//! leaving that out would be cheaper. Among Q moves up and P moves down some subset does, so one of
//! the two kinds adds up to less than P·Q. A walk that far from both edges has the ways of the
//! endless line.
//!
//! *Long walks are regular.* Let d be the stride. Among any d other moves, some subset sums to a
//! multiple of d, and strides would replace it more cheaply. So a long cheapest walk has fewer than
//! d other moves, and d more cells add one stride to each such walk. Its ways count the places of
//! those few moves among the strides, which is a polynomial in t of degree below d. The edges
//! restrict only the places among the first and last Q strides, so near an edge it is still a
//! polynomial. One search therefore gives the walks up to that regular length and d strides beyond.
//!
//! If a second offset ties with the stride, there is no polynomial. Each stretch of their least
//! common multiple can be walked in two ways, so the count has overflowed after 63 such stretches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use strength_reduce::StrengthReducedU64;

use super::polynomial::{Polynomial, gcd};
use crate::game::{Answer, Counting, Linear, Offset};

/// The most cells that the table of short walks may have. It then takes 16 MiB.
const MAX_SHORT_WALK_CELLS: u64 = 1 << 20;

/// The sizes of the tables for a rule's offsets. The proof above derives them.
#[derive(Clone, Debug)]
pub struct WalkLayout {
    /// How far a cheapest walk can go beyond its two ends.
    pub stray: u64,
    /// Upwards, then downwards; `None` where no offset goes that way.
    sides: [Option<OneWayLayout>; 2],
}

/// The stride of one direction, and the size of its table.
#[derive(Clone, Copy, Debug)]
pub struct OneWayLayout {
    pub stride: u64,
    pub stride_cost: u64,
    /// From this distance on, each further stride adds its cost, and the ways follow `growth`.
    pub regular_from: u64,
    pub growth: Growth,
    /// The distances below this are in the table.
    pub table_len: u64,
}

/// How the ways of long walks grow with their strides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    /// By a polynomial, which this many values determine.
    Polynomial { terms: u64 },
    /// Exponentially, because another offset costs as little for each cell as the stride. Exact
    /// counts have overflowed by the end of the table. Under a modulus, the table covers the whole
    /// board instead.
    Exponential,
}

impl WalkLayout {
    /// `None` if the board is too narrow for the proof, or the table would be too large.
    pub fn new(linear: &Linear, counting: Counting) -> Option<Self> {
        let longest = |sign: i64| linear.offsets.iter().map(|offset| sign * offset.by).max();
        let [up, down] = [1, -1].map(|sign| longest(sign).unwrap_or(0).max(0) as u64);
        let cells = linear.max - linear.min + 1;
        // On a narrower board, some sets of moves cannot be put in an order that stays on it.
        if up.max(down) > MAX_SHORT_WALK_CELLS || up + down > cells {
            return None;
        }
        let sides = [(1, down), (-1, up)]
            .map(|(sign, longest_back)| OneWayLayout::new(linear, sign, longest_back, counting));
        let layout = Self { stray: up * down - up.min(down), sides };
        (layout.cells() <= MAX_SHORT_WALK_CELLS).then_some(layout)
    }

    /// The number of cells that are searched to fill the tables.
    pub fn cells(&self) -> u64 {
        self.reach(0).saturating_add(self.reach(1)).saturating_add(1)
    }

    fn reach(&self, side: usize) -> u64 {
        self.sides[side].map_or(0, |side| side.table_len.saturating_add(self.stray))
    }
}

impl OneWayLayout {
    fn new(linear: &Linear, sign: i64, longest_back: u64, counting: Counting) -> Option<Self> {
        let mut onward: Vec<Offset> = (linear.offsets.iter())
            .map(|&offset| Offset { by: sign * offset.by, ..offset })
            .filter(|offset| offset.by > 0)
            .collect();
        // Cross-multiplying compares the costs for each cell exactly.
        let compare = |a: &Offset, b: &Offset| {
            (u128::from(a.cost) * b.by as u128).cmp(&(u128::from(b.cost) * a.by as u128))
        };
        onward.sort_unstable_by(|a, b| compare(a, b).then(a.by.cmp(&b.by)));
        let (best, others) = onward.split_first()?;
        let stride = best.by as u64;
        let longest_other = others.iter().map(|offset| offset.by as u64).max().unwrap_or(0);
        let regular_from = (stride - 1) * longest_other + 2 * stride * longest_back + stride;
        let (growth, table_len) = match others.first().filter(|next| compare(best, next).is_eq()) {
            None => {
                let terms = if linear.offsets.len() == 1 { 1 } else { stride };
                (Growth::Polynomial { terms }, regular_from + terms * stride)
            }
            // Each common multiple of the two offsets in the distance at least doubles the ways.
            Some(tied) if counting == Counting::Exact => {
                let multiple = stride / gcd(stride, tied.by as u64) * tied.by as u64;
                (Growth::Exponential, regular_from + 64 * multiple)
            }
            Some(_) => {
                (Growth::Exponential, (regular_from + stride).max(linear.max - linear.min + 1))
            }
        };
        Some(Self { stride, stride_cost: best.cost, regular_from, growth, table_len })
    }
}

#[derive(Debug)]
pub struct Walks {
    pub offsets: Vec<Offset>,
    pub counting: Counting,
    pub stray: u64,
    /// Upwards, then downwards.
    sides: [Option<OneWayWalks>; 2],
}

/// The cheapest walks in one direction.
#[derive(Debug)]
pub struct OneWayWalks {
    pub layout: OneWayLayout,
    divisor: StrengthReducedU64,
    table: Vec<Answer>,
    /// The ways of the long walks: one polynomial for each remainder of the distance by the stride.
    polynomials: Vec<OnceLock<Polynomial>>,
}

/// A walk that is too long for the table, as a short walk plus a number of strides.
#[derive(Clone, Copy, Debug)]
pub struct LongWalk {
    /// The distance of the short walk, which is at least `regular_from`.
    pub base: u64,
    pub strides: u64,
}

impl Walks {
    pub fn new(linear: &Linear, layout: &WalkLayout, counting: Counting) -> Self {
        let zero = layout.reach(1) as usize;
        let line = dijkstra_on_line(&linear.offsets, layout.cells() as usize, zero, counting);
        let side = |index: usize| {
            let layout = layout.sides[index]?;
            let at =
                |distance| if index == 0 { line[zero + distance] } else { line[zero - distance] };
            Some(OneWayWalks {
                layout,
                divisor: StrengthReducedU64::new(layout.stride),
                table: (0..layout.table_len as usize).map(at).collect(),
                polynomials: vec![OnceLock::new(); layout.stride as usize],
            })
        };
        let sides = [side(0), side(1)];
        Self { offsets: linear.offsets.clone(), counting, stray: layout.stray, sides }
    }

    /// The walks in the direction of `displacement`, if any offset goes that way.
    #[inline(always)]
    pub fn side(&self, displacement: i64) -> Option<&OneWayWalks> {
        self.sides[usize::from(displacement < 0)].as_ref()
    }

    /// The least cost of a walk, on the endless line and on the board alike, or
    /// [`Answer::NO_ROUTE`].
    #[inline]
    pub fn cost(&self, displacement: i64) -> u64 {
        match self.side(displacement) {
            Some(side) => side.cost(displacement.unsigned_abs()),
            None if displacement == 0 => 0,
            None => Answer::NO_ROUTE,
        }
    }

    /// Whether a walk of this `displacement`, or a longer one the same way, might cost `cost` or less.
    #[inline]
    pub fn may_reach(&self, displacement: i64, cost: u64) -> bool {
        self.side(displacement).is_some_and(|OneWayWalks { layout, .. }| {
            u128::from(displacement.unsigned_abs()) * u128::from(layout.stride_cost)
                <= u128::from(cost) * u128::from(layout.stride)
                || cost >= Answer::TOO_COSTLY
        })
    }

    /// No walk of this `cost` goes further down.
    pub fn longest_descent(&self, cost: u64) -> u64 {
        let Some(OneWayWalks { layout, .. }) = self.side(-1) else { return 0 };
        match cost.checked_mul(layout.stride) {
            Some(product) if cost < Answer::TOO_COSTLY / 2 => product / layout.stride_cost,
            _ => u64::MAX,
        }
    }

    /// The cheapest walks on the endless line.
    #[inline]
    pub fn endless(&self, displacement: i64) -> Answer {
        match self.side(displacement) {
            Some(side) => side.answer(displacement.unsigned_abs(), self.counting),
            None if displacement == 0 => Answer::STAY,
            None => Answer::UNREACHABLE,
        }
    }

    /// [`Self::endless`] for every displacement from `-reach` to `reach`.
    pub fn flattened(&self, reach: usize) -> Vec<Answer> {
        let mut flat = vec![Answer::UNREACHABLE; 2 * reach + 1];
        flat[reach] = Answer::STAY;
        if let Some(down) = &self.sides[1] {
            down.flatten(&mut flat[..=reach], self.counting);
            flat[..=reach].reverse();
        }
        if let Some(up) = &self.sides[0] {
            up.flatten(&mut flat[reach..], self.counting);
        }
        flat
    }
}

impl OneWayWalks {
    /// Splits a long distance into a short one and strides. `None` if the distance is in the table.
    #[inline(always)]
    pub fn split(&self, distance: u64) -> Option<LongWalk> {
        if distance < self.layout.table_len {
            return None;
        }
        let (strides, remainder) =
            StrengthReducedU64::div_rem(distance - self.layout.regular_from, self.divisor);
        Some(LongWalk { base: self.layout.regular_from + remainder, strides })
    }

    #[inline(always)]
    fn cost(&self, distance: u64) -> u64 {
        let LongWalk { base, strides } =
            self.split(distance).unwrap_or(LongWalk { base: distance, strides: 0 });
        self.table[base as usize].plus(strides.saturating_mul(self.layout.stride_cost)).steps
    }

    fn answer(&self, distance: u64, counting: Counting) -> Answer {
        let Some(LongWalk { base, strides }) = self.split(distance) else {
            return self.table[distance as usize];
        };
        let steps = self.cost(distance);
        Answer { steps, ways: self.polynomial(base, counting).at(strides, counting) }
    }

    /// The ways of a walk of `base` cells plus t strides, as a polynomial in t. It is valid beyond
    /// the table.
    pub fn polynomial(&self, base: u64, counting: Counting) -> &Polynomial {
        let OneWayLayout { stride, regular_from, growth, .. } = self.layout;
        self.polynomials[(base - regular_from) as usize].get_or_init(|| {
            let walks = self.table[base as usize..].iter().step_by(stride as usize);
            let values = match growth {
                _ if !self.table[base as usize].is_reachable() => vec![],
                Growth::Exponential => vec![Answer::TOO_MANY],
                // Costs that have saturated all tie, so their ways mean nothing.
                Growth::Polynomial { .. } => walks
                    .map(|walk| if walk.is_too_costly() { Answer::TOO_MANY } else { walk.ways })
                    .collect(),
            };
            Polynomial::through(values, counting)
        })
    }

    /// Writes the answer for each distance into `flat`, stepping each polynomial along.
    fn flatten(&self, flat: &mut [Answer], counting: Counting) {
        let short = flat.len().min(self.table.len());
        flat[..short].copy_from_slice(&self.table[..short]);
        let OneWayLayout { stride, regular_from, .. } = self.layout;
        for base in regular_from..regular_from + stride {
            let mut polynomial = self.polynomial(base, counting).clone();
            for distance in (base as usize..flat.len()).step_by(stride as usize) {
                let ways = polynomial.step(counting);
                if distance >= short {
                    flat[distance] = Answer { steps: self.cost(distance as u64), ways };
                }
            }
        }
    }
}

/// Dijkstra's search with counting, over a line of `cells` cells from cell `zero`.
fn dijkstra_on_line(
    offsets: &[Offset],
    cells: usize,
    zero: usize,
    counting: Counting,
) -> Vec<Answer> {
    let mut line = vec![Answer::UNREACHABLE; cells];
    line[zero] = Answer::STAY;
    let mut queue = BinaryHeap::from([Reverse((0, zero))]);
    while let Some(Reverse((cost, cell))) = queue.pop() {
        let here = line[cell];
        if cost > here.steps {
            continue;
        }
        for offset in offsets {
            let next = cell.wrapping_add_signed(offset.by as isize);
            let (Some(known), arrival) = (line.get_mut(next), here.plus(offset.cost)) else {
                continue;
            };
            if arrival.steps < known.steps {
                queue.push(Reverse((arrival.steps, next)));
            }
            *known = counting.merge(*known, arrival);
        }
    }
    line
}
