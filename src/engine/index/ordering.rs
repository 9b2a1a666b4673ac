//! Chooses the order in which cells are eliminated: always one with the fewest neighbours.
//!
//! Eliminating a cell makes all its neighbours neighbours of each other. Directions and costs play
//! no part yet, so this is also the cheap way to find that a rule has no small index.

use crate::observer::Observer;

/// One more neighbour counts as much as this many levels of cells hanging below. Without that small
/// penalty, a plain line would be eliminated from one end, and give a tree as deep as the board.
const LEVELS_PER_NEIGHBOUR: usize = 8;

/// A *hub* is a cell with more neighbours than this, as under `x//1000`. Updating its list for each
/// of them would take quadratic time. So if there are few, they are simply eliminated last.
const HUB_NEIGHBOURS: usize = 512;
const MAX_HUBS: usize = 256;

/// The cells between two reports to the observer.
const CELLS_PER_REPORT: usize = 1024;

/// The neighbours of each cell, in either direction.
pub struct Graph(Vec<Vec<u32>>);

impl Graph {
    pub fn new(cells: usize) -> Self {
        Self(vec![vec![]; cells])
    }

    pub fn join(&mut self, a: u32, b: u32) {
        if a != b {
            self.0[a as usize].push(b);
            self.0[b as usize].push(a);
        }
    }
}

/// The cells in the order of their elimination, each with its *bag*: the neighbours that it had then.
#[derive(Default)]
pub struct Elimination {
    pub order: Vec<u32>,
    /// The bags, end to end.
    bags: Vec<u32>,
    bag_ends: Vec<usize>,
    /// The pairs of neighbours that were joined. The time of every later step grows with this.
    pub work: u64,
}

impl Elimination {
    /// The bag of the cell that was eliminated at this `turn`.
    pub fn bag(&self, turn: usize) -> &[u32] {
        let start = turn.checked_sub(1).map_or(0, |before| self.bag_ends[before]);
        &self.bags[start..self.bag_ends[turn]]
    }

    /// The sizes of all the bags together.
    pub fn bag_entries(&self) -> usize {
        self.bags.len()
    }

    fn push(&mut self, cell: u32, bag: &[u32]) {
        self.order.push(cell);
        self.bags.extend(bag);
        self.bag_ends.push(self.bags.len());
        self.work += (bag.len() * bag.len()) as u64;
    }
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub work: u64,
    pub bag_entries: usize,
}

/// Why an elimination was given up.
pub enum Unfinished {
    TooMuchWork,
    /// The bags would have at least so many entries.
    TooManyEntries(u64),
    Cancelled,
}

/// Eliminates every cell. It tells `report` what share of them is done.
pub fn eliminate(
    Graph(mut lists): Graph,
    limits: Limits,
    observer: &dyn Observer,
    report: impl Fn(f64),
) -> Result<Elimination, Unfinished> {
    let cells = lists.len();
    for list in &mut lists {
        list.sort_unstable();
        list.dedup();
    }
    let mut hubs: Vec<u32> = (0..)
        .zip(&lists)
        .filter(|(_, list)| list.len() > HUB_NEIGHBOURS)
        .map(|(cell, _)| cell)
        .collect();
    if hubs.len() > MAX_HUBS {
        hubs.clear();
    }
    let mut queue = Queue::new(cells);
    for (cell, list) in (0..).zip(&lists) {
        if hubs.binary_search(&cell).is_err() {
            queue.set(cell, LEVELS_PER_NEIGHBOUR * list.len());
        }
    }

    let (mut done, mut heights) = (Elimination::default(), vec![0u32; cells]);
    let mut union = Union { marks: vec![0; cells], stamp: 0 };
    while let Some(cell) = queue.pop() {
        let bag = std::mem::take(&mut lists[cell as usize]);
        done.push(cell, &bag);
        for &neighbour in bag.iter().filter(|&&neighbour| queue.contains(neighbour)) {
            let list = &mut lists[neighbour as usize];
            union.replace(list, cell, &bag, neighbour);
            // Reading a long list is work too, though far less than joining two cells.
            done.work += list.len() as u64 / 8;
        }
        for &neighbour in &bag {
            if queue.contains(neighbour) {
                let height = heights[neighbour as usize].max(heights[cell as usize] + 1);
                heights[neighbour as usize] = height;
                let neighbours = lists[neighbour as usize].len();
                queue.set(neighbour, LEVELS_PER_NEIGHBOUR * neighbours + height as usize);
            }
        }

        // The cells that are left have about as many neighbours as this one, or more.
        let left = cells - done.order.len();
        let least_to_come = (left.saturating_sub(bag.len()) * bag.len() * bag.len()) as u64;
        if done.work + least_to_come > limits.work {
            return Err(Unfinished::TooMuchWork);
        }
        if done.bags.len() > limits.bag_entries {
            return Err(Unfinished::TooManyEntries((done.bags.len() + left * bag.len()) as u64));
        }
        if left.is_multiple_of(CELLS_PER_REPORT) {
            if observer.is_cancelled() {
                return Err(Unfinished::Cancelled);
            }
            report(done.order.len() as f64 / cells as f64);
        }
    }
    for (index, &hub) in hubs.iter().enumerate() {
        done.push(hub, &hubs[index + 1..]);
    }
    Ok(done)
}

/// Joins lists of cells without sorting them.
struct Union {
    /// A cell is in the current list if its mark is the current stamp.
    marks: Vec<u64>,
    stamp: u64,
}

impl Union {
    /// In the `list` of `owner`, replaces `eliminated` by those of its `bag` that are missing.
    fn replace(&mut self, list: &mut Vec<u32>, eliminated: u32, bag: &[u32], owner: u32) {
        self.stamp += 1;
        list.retain(|&cell| {
            self.marks[cell as usize] = self.stamp;
            cell != eliminated
        });
        self.marks[owner as usize] = self.stamp;
        list.extend(bag.iter().filter(|&&cell| self.marks[cell as usize] != self.stamp));
    }
}

/// A priority queue of cells, with one stack for each priority.
struct Queue {
    /// A cell stays in the stacks of its earlier priorities, and is passed over there.
    stacks: Vec<Vec<u32>>,
    priorities: Vec<u32>,
    lowest: usize,
}

impl Queue {
    const ABSENT: u32 = u32::MAX;

    /// Cells with thousands of neighbours need no order among them.
    const MAX_PRIORITY: usize = 1 << 15;

    fn new(cells: usize) -> Self {
        Self { stacks: vec![], priorities: vec![Self::ABSENT; cells], lowest: 0 }
    }

    fn contains(&self, cell: u32) -> bool {
        self.priorities[cell as usize] != Self::ABSENT
    }

    fn set(&mut self, cell: u32, priority: usize) {
        let priority = priority.min(Self::MAX_PRIORITY);
        if std::mem::replace(&mut self.priorities[cell as usize], priority as u32)
            != priority as u32
        {
            self.stacks.resize(self.stacks.len().max(priority + 1), vec![]);
            self.stacks[priority].push(cell);
            self.lowest = self.lowest.min(priority);
        }
    }

    fn pop(&mut self) -> Option<u32> {
        loop {
            match self.stacks.get_mut(self.lowest)?.pop() {
                Some(cell) if self.priorities[cell as usize] == self.lowest as u32 => {
                    self.priorities[cell as usize] = Self::ABSENT;
                    return Some(cell);
                }
                Some(_) => {}
                None => self.lowest += 1,
            }
        }
    }
}
