//! The graph whose paths from N to K are exactly the shortest routes, each once.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::Leg;
use crate::engine::direct::Recurrence;
use crate::engine::{Engine, Memo, Method, Plan, TableBuilder};
use crate::error::Result;
use crate::game::{Answer, Cells, Op, Query, Rule};
use crate::simd::Simd;

/// All the shortest routes of one query.
#[derive(Clone, Debug)]
pub struct RouteGraph {
    pub answer: Answer,
    legs: Legs,
}

#[derive(Clone, Debug)]
enum Legs {
    /// Traced from the recurrence: a few legs, some of them very long walks.
    Listed(BTreeMap<u64, BTreeSet<Leg>>),
    /// Any move after which the remaining cost, from a backward search, drops by the move's cost.
    Downhill { rule: Rule, to_target: Cells },
}

impl RouteGraph {
    pub fn new(rule: &Rule, query: Query, engine: Engine, memory: u64) -> Result<Self> {
        let plan = Plan::new(rule, engine, Simd::Portable, memory, 1)?;
        if let Some(recurrence) = Recurrence::new(rule, memory).filter(|_| plan.direct.is_some()) {
            let mut memo = Memo::default();
            let answer = recurrence.reach(query.n, query.k, &mut memo)?.checked(query)?;
            return Ok(Self { answer, legs: Legs::Listed(trace(&recurrence, query, &mut memo)?) });
        }
        let to_target =
            TableBuilder::new(rule.reversed(), Method::Search, memory).build_owned(query.k)?;
        let answer = to_target.get(query.n).checked(query)?;
        Ok(Self { answer, legs: Legs::Downhill { rule: rule.clone(), to_target } })
    }

    /// The leg number `index` out of a position in the graph, in the order of their moves.
    pub fn leg(&self, from: u64, index: usize) -> Option<Leg> {
        match &self.legs {
            Legs::Listed(legs) => legs.get(&from)?.iter().nth(index).copied(),
            Legs::Downhill { rule, to_target } => {
                let remaining = to_target.get(from).steps()?;
                let mut legs = rule.moves().iter().filter_map(|step| {
                    let to = step.op.apply(from).filter(|&to| to <= rule.max())?;
                    let downhill = to_target.get(to).plus(step.cost).steps == remaining;
                    downhill.then_some(Leg { op: step.op, times: 1, to })
                });
                legs.nth(index)
            }
        }
    }

    fn legs_from(&self, from: u64) -> impl Iterator<Item = Leg> {
        (0..).map_while(move |index| self.leg(from, index))
    }

    /// Every edge that `start` leads to, with walks joined wherever nothing else meets them.
    pub fn folded_edges(&self, start: u64) -> Vec<(u64, Leg)> {
        let (mut seen, mut junctions) = (FxHashSet::default(), BTreeSet::from([start]));
        let mut waiting = vec![start];
        while let Some(from) = waiting.pop() {
            for leg in self.legs_from(from) {
                let first_visit = seen.insert(leg.to);
                let walks_on = self.legs_from(leg.to).map(|next| next.op).eq([leg.op]);
                if !(first_visit && walks_on && leg.op.is_walk()) {
                    junctions.insert(leg.to);
                }
                waiting.extend(first_visit.then_some(leg.to));
            }
        }
        let fold = |mut leg: Leg| {
            while !junctions.contains(&leg.to)
                && self.leg(leg.to, 0).is_some_and(|next| leg.absorb(next))
            {}
            leg
        };
        junctions
            .iter()
            .flat_map(|&from| self.legs_from(from).map(move |leg| (from, fold(leg))))
            .collect()
    }
}

/// Follows the recurrence back from K through every term that attains the least cost.
fn trace(
    recurrence: &Recurrence,
    Query { n, k }: Query,
    memo: &mut Memo,
) -> Result<BTreeMap<u64, BTreeSet<Leg>>> {
    let mut legs = BTreeMap::<u64, BTreeSet<Leg>>::new();
    let (mut walks, mut seen, mut waiting) = (BTreeSet::new(), BTreeSet::from([k]), vec![k]);
    while let Some(x) = waiting.pop() {
        let Some(least) = recurrence.reach(n, x, memo)?.steps() else { continue };
        if recurrence.walk(n, x).steps == least {
            walks.insert((n, x));
        }
        for multiplier in recurrence.multipliers() {
            for origin in multiplier.origins(x) {
                let routes = recurrence.reach(n, origin, memo)?;
                if recurrence.multiply_on(routes, origin, multiplier, x).steps == least {
                    let (op, to) = (Op::Multiply(multiplier.factor), origin * multiplier.factor);
                    legs.entry(origin).or_default().insert(Leg { op, times: 1, to });
                    walks.insert((to, x));
                    waiting.extend(seen.insert(origin).then_some(origin));
                }
            }
        }
    }
    // Walks overlap. Cut at every end of another, their common parts become one edge.
    let stops: BTreeSet<u64> = walks.iter().flat_map(|&(from, to)| [from, to]).collect();
    for (from, to) in walks {
        let passed = stops.range(from.min(to)..=from.max(to));
        for (&low, &high) in passed.clone().zip(passed.skip(1)) {
            let (op, from, to) =
                if from < to { (Op::Add(1), low, high) } else { (Op::Subtract(1), high, low) };
            legs.entry(from).or_default().insert(Leg { op, times: high - low, to });
        }
    }
    Ok(legs)
}
