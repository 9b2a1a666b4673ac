//! The table of one level: the takeoffs from which jumps whose factors multiply to P lead to K.
//!
//! On the endless line, their distances from K / P depend only on K mod P.

use super::arithmetic::Divisor;
use super::entry::{LevelEntry, PADDING};
use crate::engine::direct::takeoffs::JumpTakeoffs;
use crate::engine::direct::walks::Walks;
use crate::game::Answer;
use crate::tuning::MAX_LEVEL_WIDTH;

#[derive(Debug)]
pub struct LevelTable {
    pub product: Divisor,
    /// The number of entries in each row.
    pub width: usize,
    /// One row for each value of K mod P.
    pub entries: Vec<LevelEntry>,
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
        let entries = vec![LevelEntry { cost: 0, offset: 0, ways: 1 }];
        Self { product: Divisor::new(1), width: 1, entries }
    }

    /// Builds the table of `product` from its `parents`: each jump, with the table of `product`
    /// divided by that jump's factor. `None` if a value does not fit an [`LevelEntry`], or the table
    /// would take over `max_bytes`.
    pub fn build(
        product: u64,
        parents: &[(&JumpTakeoffs, &Self)],
        walks: &Walks,
        max_bytes: u64,
    ) -> Option<Self> {
        let max_width = (max_bytes / product) as usize / size_of::<LevelEntry>();
        let mut table = Self { product: Divisor::new(product), width: 0, entries: vec![] };
        let (mut candidates, mut row) = (vec![], vec![]);
        for remainder in 0..product {
            candidates.clear();
            for &(jump, parent) in parents {
                parent.extend_back(remainder, jump, walks, &mut candidates);
            }
            row.clear();
            for candidate in candidates.iter().filter(|this| !this.is_dominated(&candidates, walks))
            {
                let cost = u32::try_from(candidate.routes.steps).ok();
                row.push(LevelEntry {
                    cost: cost.filter(|&cost| cost != LevelEntry::NO_ROUTE)?,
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

    /// Adds to `candidates` the takeoffs of `jump` that lead to this table's takeoffs, for the row
    /// `remainder` of the table being built. It takes K = `remainder`, so that K / P is 0 there and
    /// positions equal offsets.
    fn extend_back(
        &self,
        remainder: u64,
        jump: &JumpTakeoffs,
        walks: &Walks,
        candidates: &mut Vec<Candidate>,
    ) {
        let (quotient, row) = (remainder / self.product.get(), remainder % self.product.get());
        let row = &self.entries[row as usize * self.width..][..self.width];
        for entry in row.iter().filter(|entry| entry.cost != LevelEntry::NO_ROUTE) {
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

    /// Appends `row` to the `rows` rows so far, and first pads those if it is longer.
    fn push_row(&mut self, rows: usize, row: &[LevelEntry]) {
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
    fn is_dominated(&self, others: &[Self], walks: &Walks) -> bool {
        others.iter().any(|other| {
            let walk = i64::try_from(other.offset - self.offset);
            walk.is_ok_and(|walk| {
                walks.cost(walk).saturating_add(other.routes.steps) < self.routes.steps
            })
        })
    }
}
