//! The elimination tree, with its cells numbered in depth-first order.
//!
//! A cell's number in that order is its *place*. So an ancestor has a lower place than the cells
//! below it, and each subtree is a range of places. A board in several pieces has several roots.

use std::ops::Range;

use super::ordering::Elimination;

/// The deepest tree that is indexed. A thread's rows of labels grow with its square.
const MAX_DEPTH: u16 = 2047;

pub struct Tree {
    /// The place of each cell.
    pub places: Vec<u32>,
    /// The depth at each place, which is 0 at a root.
    pub depths: Vec<u16>,
    /// For each place, the places of its bag in ascending order, end to end. The last is its parent.
    pub bags: Vec<u32>,
    bag_starts: Vec<usize>,
}

impl Tree {
    /// `None` if it is too deep.
    pub fn new(elimination: &Elimination) -> Option<Self> {
        let (order, cells) = (&elimination.order, elimination.order.len());
        let mut turns = vec![0; cells];
        for (turn, &cell) in (0u32..).zip(order) {
            turns[cell as usize] = turn;
        }
        // Here cells are known by their turn, so a parent has a higher number than its children.
        // The number `cells` stands for a parent of all the roots.
        let parent_of = |turn| elimination.bag(turn).iter().map(|&cell| turns[cell as usize]).min();
        let parents: Vec<u32> =
            (0..cells).map(|turn| parent_of(turn).unwrap_or(cells as u32)).collect();
        let mut sizes = vec![1u32; cells + 1];
        for (turn, &parent) in parents.iter().enumerate() {
            sizes[parent as usize] += sizes[turn];
        }

        let (mut places, mut depths) = (vec![0; cells], vec![0; cells]);
        let (mut next_free, mut turn_at) = (vec![0; cells + 1], vec![0; cells]);
        for turn in (0..cells).rev() {
            let (parent, place) = (parents[turn] as usize, next_free[parents[turn] as usize]);
            next_free[parent] += sizes[turn];
            next_free[turn] = place + 1;
            places[order[turn] as usize] = place;
            turn_at[place as usize] = turn as u32;
            if let Some(&parent) = order.get(parent) {
                let depth = depths[places[parent as usize] as usize] + 1;
                depths[place as usize] = Some(depth).filter(|&depth| depth <= MAX_DEPTH)?;
            }
        }

        let (mut bags, mut bag_starts) = (Vec::with_capacity(elimination.bag_entries()), vec![0]);
        for turn in turn_at {
            let start = bags.len();
            bags.extend(elimination.bag(turn as usize).iter().map(|&cell| places[cell as usize]));
            bags[start..].sort_unstable();
            bag_starts.push(bags.len());
        }
        Some(Self { places, depths, bags, bag_starts })
    }

    /// Where the bag of `place` lies among [`Self::bags`].
    pub fn bag(&self, place: usize) -> Range<usize> {
        self.bag_starts[place]..self.bag_starts[place + 1]
    }

    pub fn parent(&self, place: usize) -> Option<usize> {
        self.bags[self.bag(place)].last().map(|&parent| parent as usize)
    }

    /// The most cells on a path from a root.
    pub fn height(&self) -> usize {
        self.depths.iter().max().map_or(0, |&depth| usize::from(depth) + 1)
    }
}
