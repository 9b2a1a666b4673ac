//! The table of one level: where routes stand before their last jumps, if those multiply by P in all.
//!
//! On the endless line that depends only on K mod P, when it is measured from K / P.

use super::arithmetic::Divisor;
use crate::engine::direct::takeoffs::JumpTakeoffs;
use crate::engine::direct::walks::Walks;
use crate::game::Answer;
use crate::tuning::MAX_LEVEL_WIDTH;

/// One takeoff, and the cheapest ways from it to K through jumps of this level's product.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub cost: u32,
    /// From K / P, rounded down.
    pub offset: i32,
    pub ways: u32,
}

impl Entry {
    pub const NO_ROUTE: u32 = u32::MAX;
}

/// Fills up a row that has fewer takeoffs than others, so that reading it needs no branch.
const PADDING: Entry = Entry { cost: Entry::NO_ROUTE, offset: 0, ways: 0 };

#[derive(Debug)]
pub struct LevelTable {
    pub product: Divisor,
    /// The entries in each row.
    pub width: usize,
    /// One row for each remainder.
    pub entries: Vec<Entry>,
}

/// A takeoff while its row is worked out.
#[derive(Clone, Copy)]
struct Candidate {
    offset: i128,
    routes: Answer,
}

impl LevelTable {
    /// The level of no jumps, whose one takeoff is K itself.
    pub fn first() -> Self {
        let entries = vec![Entry { cost: 0, offset: 0, ways: 1 }];
        Self { product: Divisor::new(1), width: 1, entries }
    }

    /// Builds a level from its `parents`: each jump, with the level that it multiplies to this one.
    /// `None` if its values do not fit an [`Entry`], or it would take over `max_bytes`.
    pub fn build(
        product: u64,
        parents: &[(&JumpTakeoffs, &Self)],
        walks: &Walks,
        max_bytes: u64,
    ) -> Option<Self> {
        let max_width = (max_bytes / product) as usize / size_of::<Entry>();
        let mut table = Self { product: Divisor::new(product), width: 0, entries: vec![] };
        let (mut candidates, mut row) = (vec![], vec![]);
        for remainder in 0..product {
            candidates.clear();
            for &(jump, parent) in parents {
                parent.extend_back(remainder, jump, walks, &mut candidates);
            }
            row.clear();
            for candidate in candidates.iter().filter(|this| !this.is_beaten(&candidates, walks)) {
                row.push(Entry {
                    cost: candidate
                        .routes
                        .steps
                        .try_into()
                        .ok()
                        .filter(|&cost| cost != Entry::NO_ROUTE)?,
                    offset: candidate.offset.try_into().ok()?,
                    ways: candidate.routes.ways.try_into().ok()?,
                });
            }
            if row.len() > max_width.min(MAX_LEVEL_WIDTH) {
                return None;
            }
            table.push_row(remainder as usize, &row);
        }
        Some(table)
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.entries[..]) as u64
    }

    /// Adds the takeoffs of `jump` that lead to this level's, for the K that have `remainder` under
    /// the next level's product. Taking K as that remainder makes K / P zero there.
    fn extend_back(
        &self,
        remainder: u64,
        jump: &JumpTakeoffs,
        walks: &Walks,
        candidates: &mut Vec<Candidate>,
    ) {
        let (quotient, row) = (remainder / self.product.get(), remainder % self.product.get());
        let row = &self.entries[row as usize * self.width..][..self.width];
        for entry in row.iter().filter(|entry| entry.cost != Entry::NO_ROUTE) {
            let onward = Answer { steps: entry.cost.into(), ways: entry.ways.into() };
            jump.each(i128::from(quotient) + i128::from(entry.offset), walks, |takeoff| {
                // An overflow here is caught when the count is narrowed into an entry.
                let ways = onward.ways.saturating_mul(walks.endless(takeoff.walk).ways);
                let routes = Answer::new(Answer::add_costs(takeoff.cost, onward.steps), ways);
                match candidates.iter_mut().find(|known| known.offset == takeoff.position) {
                    Some(known) => known.routes = known.routes.merge(routes),
                    None => candidates.push(Candidate { offset: takeoff.position, routes }),
                }
            });
        }
    }

    /// Appends the row after `rows` others, and widens those if it is longer.
    fn push_row(&mut self, rows: usize, row: &[Entry]) {
        if row.len() > self.width {
            let mut wider = vec![PADDING; rows * row.len()];
            for (index, slots) in wider.chunks_mut(row.len()).enumerate() {
                slots[..self.width]
                    .copy_from_slice(&self.entries[index * self.width..][..self.width]);
            }
            (self.entries, self.width) = (wider, row.len());
        }
        self.entries.extend_from_slice(row);
        self.entries.resize((rows + 1) * self.width, PADDING);
    }
}

impl Candidate {
    /// Whether it is cheaper to walk on to another takeoff than to jump from here.
    fn is_beaten(&self, others: &[Self], walks: &Walks) -> bool {
        others.iter().any(|other| {
            let walk = i64::try_from(other.offset - self.offset);
            walk.is_ok_and(|walk| {
                walks.cost(walk).saturating_add(other.routes.steps) < self.routes.steps
            })
        })
    }
}
