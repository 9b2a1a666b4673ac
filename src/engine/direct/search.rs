//! Answers any query by working back from K, one jump at a time.
//!
//! A *node* is K, or a position from which a route to K jumps. A *link* is a jump from one node and
//! a walk to the next. Every route is a walk from N to some node, and then a chain of links.
//!
//! The first pass is an A* search for the cost from each node to K. The second counts the routes,
//! along only the links that the cheapest ones use.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::bound::LowerBound;
use super::edges::WalkCounter;
use super::takeoffs::{JumpTakeoffs, Takeoff};
use super::walks::Walks;
use crate::engine::meter::{Halt, Meter};
use crate::game::{Answer, Linear, Query};
use crate::tuning::{SEARCH_NS, SEARCH_NS_PER_TAKEOFF};

/// The peak memory of a node: itself, its index in `settled`, and its entry in a hash table, with
/// the copy while that table grows.
const BYTES_PER_NODE: usize = size_of::<Node>() + size_of::<u32>() + 60;

const NO_LINK: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    position: u64,
    /// The least cost from here to K, starting with a jump.
    cost: u64,
    /// The number of cheapest routes from N to here, if the node lies on a shortest route to K.
    ways: Option<u64>,
    /// The head of the list of links that lead on from here at the least cost.
    first_link: u32,
}

/// A jump from one node, and the walk from its landing to the next node.
#[derive(Clone, Copy, Debug)]
struct Link {
    jump: u8,
    to_node: u32,
    next_link: u32,
}

/// A node in the priority queue, which compares these fields in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct QueuedNode {
    /// No route from N through the node costs less.
    bound: u64,
    cost: u64,
    /// The position, flipped so that the landing of a free jump is taken before its takeoff.
    rank: u64,
    node: u32,
}

/// A jump that some shortest route makes.
#[derive(Clone, Copy, Debug)]
pub struct UsedJump {
    pub takeoff: u64,
    pub landing: u64,
    pub jump_cost: u64,
    /// The cost from the takeoff to K.
    pub remaining: u64,
}

/// One thread's search, with memory that it reuses.
#[derive(Debug, Default)]
pub struct JumpSearch {
    jumps: Vec<JumpTakeoffs>,
    bound: LowerBound,
    nodes: Vec<Node>,
    node_at: FxHashMap<u64, u32>,
    links: Vec<Link>,
    queue: BinaryHeap<Reverse<QueuedNode>>,
    /// The nodes whose cost is final. Links lead from later ones to earlier ones.
    settled: Vec<u32>,
    /// The least cost from N to K so far.
    best: u64,
    counter: WalkCounter,
}

impl JumpSearch {
    /// Answers a query on the board. Every call must give the same rule.
    pub fn solve(
        &mut self,
        linear: &Linear,
        walks: &Walks,
        query: Query,
        meter: &mut Meter<'_>,
    ) -> Result<Answer, Halt> {
        meter.start_query();
        meter.charge(SEARCH_NS, 0)?;
        self.start(linear, walks, query);
        self.find_costs(walks, query.n, meter)?;
        match self.best {
            Answer::NO_ROUTE => Ok(Answer::UNREACHABLE),
            Answer::TOO_COSTLY => Ok(Answer::new(Answer::TOO_COSTLY, 1)),
            steps => Ok(Answer { steps, ways: self.count_ways(linear, walks, query.n, meter)? }),
        }
    }

    /// The jumps on the shortest routes of the last query.
    pub fn used_jumps(&self) -> Vec<UsedJump> {
        let mut used = vec![];
        for node in self.nodes.iter().filter(|node| node.ways.is_some()) {
            let mut next_link = node.first_link;
            while let Some(link) = self.links.get(next_link as usize) {
                let jump = &self.jumps[usize::from(link.jump)];
                used.push(UsedJump {
                    takeoff: node.position,
                    landing: jump.landing(node.position.into()) as u64,
                    jump_cost: jump.jump.cost,
                    remaining: node.cost,
                });
                next_link = link.next_link;
            }
        }
        used
    }

    fn start(&mut self, linear: &Linear, walks: &Walks, query: Query) {
        if self.jumps.is_empty() {
            let prepare = |&jump| JumpTakeoffs::on_board(linear, jump);
            self.jumps = linear.jumps.iter().map(prepare).collect();
            self.bound = LowerBound::new(&self.jumps, walks);
        }
        self.bound.start(&self.jumps, query);
        // Clearing takes time in proportion to the capacity, which one hard query may have left
        // enormous.
        self.node_at.shrink_to(4 * self.nodes.len().max(64));
        self.node_at.clear();
        self.nodes.clear();
        self.links.clear();
        self.queue.clear();
        self.settled.clear();

        // K is not listed in `node_at`: a route that jumps from K must come back to K, so it is
        // never a cheapest one.
        self.nodes.push(Node { position: query.k, cost: 0, ways: None, first_link: NO_LINK });
        self.queue.push(Reverse(QueuedNode { bound: 0, cost: 0, rank: 0, node: 0 }));
        self.best = walks.cost(query.k as i64 - query.n as i64);
    }

    fn find_costs(&mut self, walks: &Walks, n: u64, meter: &mut Meter<'_>) -> Result<(), Halt> {
        let jumps = std::mem::take(&mut self.jumps);
        let mut outcome = Ok(());
        while let Some(Reverse(queued)) = self.queue.pop() {
            let node = self.nodes[queued.node as usize];
            if self.can_prune(queued.bound) || outcome.is_err() {
                break;
            }
            if queued.cost > node.cost {
                continue;
            }
            self.settled.push(queued.node);
            let mut tried = 0;
            for (index, jump) in jumps.iter().enumerate() {
                let link = Link { jump: index as u8, to_node: queued.node, next_link: NO_LINK };
                tried += jump.each(node.position.into(), walks, |takeoff| {
                    // A jump that stays put is no move.
                    if jump.landing(takeoff.position) != takeoff.position {
                        self.relax(takeoff, link, walks, n);
                    }
                });
            }
            outcome = meter.charge(tried * SEARCH_NS_PER_TAKEOFF, self.bytes());
        }
        self.jumps = jumps;
        outcome
    }

    /// Whether a route of at least this cost could not change the answer.
    fn can_prune(&self, bound: u64) -> bool {
        bound > self.best || bound == self.best && bound >= Answer::TOO_COSTLY
    }

    /// Relaxes `link`, which leaves from the node at `takeoff`.
    #[inline]
    fn relax(&mut self, takeoff: Takeoff, mut link: Link, walks: &Walks, n: u64) {
        let position = takeoff.position as u64;
        let cost = Answer::add_costs(self.nodes[link.to_node as usize].cost, takeoff.cost);
        let Some(bound) = self.bound.to(position) else { return };
        let bound = Answer::add_costs(bound, cost);
        if self.can_prune(bound) {
            return;
        }
        let index = match self.node_at.entry(position) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => {
                let cost = Answer::NO_ROUTE;
                self.nodes.push(Node { position, cost, ways: None, first_link: NO_LINK });
                *slot.insert(self.nodes.len() as u32 - 1)
            }
        };
        let node = &mut self.nodes[index as usize];
        if cost > node.cost {
            return;
        }
        if cost == node.cost {
            link.next_link = node.first_link;
        } else {
            node.cost = cost;
            let rank = position ^ self.bound.rank_flip;
            self.queue.push(Reverse(QueuedNode { bound, cost, rank, node: index }));
            let walk = Answer { steps: walks.cost(position as i64 - n as i64), ways: 1 };
            self.best = self.best.min(walk.plus(cost).steps);
        }
        node.first_link = self.links.len() as u32;
        self.links.push(link);
    }

    /// Counts the routes from N to K, by passing the ways along the links, from the last node
    /// settled to the first.
    fn count_ways(
        &mut self,
        linear: &Linear,
        walks: &Walks,
        n: u64,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Halt> {
        let counting = walks.counting;
        for &index in self.settled.iter().rev() {
            let node = &mut self.nodes[index as usize];
            let walk_cost = walks.cost(node.position as i64 - n as i64);
            if walk_cost.checked_add(node.cost) == Some(self.best) {
                let walked = self.counter.ways(linear, walks, [n, node.position], meter)?;
                node.ways = Some(counting.add(node.ways.unwrap_or(0), walked));
            }
            let Node { position, ways: Some(ways), first_link: mut next_link, .. } = *node else {
                continue;
            };
            while let Some(link) = self.links.get(next_link as usize) {
                let landing = self.jumps[usize::from(link.jump)].landing(position.into()) as u64;
                let next = &mut self.nodes[link.to_node as usize];
                let walked = self.counter.ways(linear, walks, [landing, next.position], meter)?;
                let arriving = counting.multiply(ways, walked);
                next.ways = Some(counting.add(next.ways.unwrap_or(0), arriving));
                next_link = link.next_link;
            }
        }
        Ok(self.nodes[0].ways.expect("the cheapest routes end at K"))
    }

    fn bytes(&self) -> u64 {
        // Nodes and links are numbered in 32 bits, so too many count as running out of memory.
        if self.links.len() >= 1 << 31 {
            return u64::MAX;
        }
        let queued = self.queue.len() * size_of::<QueuedNode>();
        (self.nodes.len() * BYTES_PER_NODE + self.links.len() * size_of::<Link>() + queued) as u64
    }
}
