//! Answers any query by working back from K, one jump at a time.
//!
//! A *state* is K, or a position from which a route to K jumps. Every route is a walk from N to one
//! state, and then a chain of states. The first pass is an A* search for the cost from each state to
//! K. The second counts the routes, along only the links that the cheapest ones use.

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

/// A state with its place in the order, and its entry in a hash table that is being copied to grow.
const BYTES_PER_STATE: usize = size_of::<State>() + size_of::<u32>() + 60;

const NO_LINK: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct State {
    position: u64,
    /// From here to K, starting with a jump.
    cost: u64,
    /// The cheapest routes from N to here, if the state lies on a shortest route to K.
    ways: Option<u64>,
    /// The head of the list of its cheapest ways on.
    first_link: u32,
}

/// From a state: a jump, and a walk to the next state.
#[derive(Clone, Copy, Debug)]
struct Link {
    jump: u8,
    to_state: u32,
    next_link: u32,
}

/// A state in the queue. The order of the fields is the order in which they are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    /// No route from N through the state costs less.
    bound: u64,
    cost: u64,
    /// The position, arranged so that the far end of a free jump is taken before its takeoff.
    rank: u64,
    state: u32,
}

/// A jump that some shortest route makes.
#[derive(Clone, Copy, Debug)]
pub struct UsedJump {
    pub takeoff: u64,
    pub landing: u64,
    pub jump_cost: u64,
    /// From the takeoff to K.
    pub remaining: u64,
}

/// One thread's search, with memory that it reuses.
#[derive(Debug, Default)]
pub struct Search {
    jumps: Vec<JumpTakeoffs>,
    bound: LowerBound,
    states: Vec<State>,
    state_at: FxHashMap<u64, u32>,
    links: Vec<Link>,
    queue: BinaryHeap<Reverse<Waiting>>,
    /// The states whose cost is final. Links lead from later ones to earlier ones.
    settled: Vec<u32>,
    /// The least cost from N to K so far.
    best: u64,
    counter: WalkCounter,
}

impl Search {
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
        for state in self.states.iter().filter(|state| state.ways.is_some()) {
            let mut next_link = state.first_link;
            while let Some(link) = self.links.get(next_link as usize) {
                let jump = &self.jumps[usize::from(link.jump)];
                used.push(UsedJump {
                    takeoff: state.position,
                    landing: jump.landing(state.position.into()) as u64,
                    jump_cost: jump.jump.cost,
                    remaining: state.cost,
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
        // Clearing costs the capacity, which one hard query may have left enormous.
        self.state_at.shrink_to(4 * self.states.len().max(64));
        self.state_at.clear();
        self.states.clear();
        self.links.clear();
        self.queue.clear();
        self.settled.clear();

        // K is not listed in `state_at`: a route that jumps from K comes back to it, so is no cheapest.
        self.states.push(State { position: query.k, cost: 0, ways: None, first_link: NO_LINK });
        self.queue.push(Reverse(Waiting { bound: 0, cost: 0, rank: 0, state: 0 }));
        self.best = walks.cost(query.k as i64 - query.n as i64);
    }

    fn find_costs(&mut self, walks: &Walks, n: u64, meter: &mut Meter<'_>) -> Result<(), Halt> {
        let jumps = std::mem::take(&mut self.jumps);
        let mut outcome = Ok(());
        while let Some(Reverse(waiting)) = self.queue.pop() {
            let state = self.states[waiting.state as usize];
            if self.is_hopeless(waiting.bound) || outcome.is_err() {
                break;
            }
            if waiting.cost > state.cost {
                continue;
            }
            self.settled.push(waiting.state);
            let mut tried = 0;
            for (index, jump) in jumps.iter().enumerate() {
                let link = Link { jump: index as u8, to_state: waiting.state, next_link: NO_LINK };
                tried += jump.each(state.position.into(), walks, |takeoff| {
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
    fn is_hopeless(&self, bound: u64) -> bool {
        bound > self.best || bound == self.best && bound >= Answer::TOO_COSTLY
    }

    /// Records that the state at `takeoff` can go on by `link`.
    #[inline]
    fn relax(&mut self, takeoff: Takeoff, mut link: Link, walks: &Walks, n: u64) {
        let position = takeoff.position as u64;
        let cost = Answer::add_costs(self.states[link.to_state as usize].cost, takeoff.cost);
        let Some(bound) = self.bound.to(position) else { return };
        let bound = Answer::add_costs(bound, cost);
        if self.is_hopeless(bound) {
            return;
        }
        let index = match self.state_at.entry(position) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => {
                let cost = Answer::NO_ROUTE;
                self.states.push(State { position, cost, ways: None, first_link: NO_LINK });
                *slot.insert(self.states.len() as u32 - 1)
            }
        };
        let state = &mut self.states[index as usize];
        if cost > state.cost {
            return;
        }
        if cost == state.cost {
            link.next_link = state.first_link;
        } else {
            state.cost = cost;
            let rank = position ^ self.bound.rank_flip;
            self.queue.push(Reverse(Waiting { bound, cost, rank, state: index }));
            let walk = Answer { steps: walks.cost(position as i64 - n as i64), ways: 1 };
            self.best = self.best.min(walk.plus(cost).steps);
        }
        state.first_link = self.links.len() as u32;
        self.links.push(link);
    }

    /// Passes the routes from N along the links, from the last state settled to K.
    fn count_ways(
        &mut self,
        linear: &Linear,
        walks: &Walks,
        n: u64,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Halt> {
        let counting = walks.counting;
        for &index in self.settled.iter().rev() {
            let state = &mut self.states[index as usize];
            let walk_cost = walks.cost(state.position as i64 - n as i64);
            if walk_cost.checked_add(state.cost) == Some(self.best) {
                let walked = self.counter.ways(linear, walks, [n, state.position], meter)?;
                state.ways = Some(counting.add(state.ways.unwrap_or(0), walked));
            }
            let State { position, ways: Some(ways), first_link: mut next_link, .. } = *state else {
                continue;
            };
            while let Some(link) = self.links.get(next_link as usize) {
                let landing = self.jumps[usize::from(link.jump)].landing(position.into()) as u64;
                let next = &mut self.states[link.to_state as usize];
                let walked = self.counter.ways(linear, walks, [landing, next.position], meter)?;
                let arriving = counting.multiply(ways, walked);
                next.ways = Some(counting.add(next.ways.unwrap_or(0), arriving));
                next_link = link.next_link;
            }
        }
        Ok(self.states[0].ways.expect("the cheapest routes end at K"))
    }

    fn bytes(&self) -> u64 {
        // States and links are numbered in 32 bits; more of either is as bad as no memory.
        if self.links.len() >= 1 << 31 {
            return u64::MAX;
        }
        let waiting = self.queue.len() * size_of::<Waiting>();
        (self.states.len() * BYTES_PER_STATE + self.links.len() * size_of::<Link>() + waiting)
            as u64
    }
}
