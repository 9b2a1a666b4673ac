//! Listed routes are legal, shortest, distinct, complete, and the same from every engine.

use std::collections::BTreeSet;

use hideseek::{Engine, Op, Query, Route, Routes, Rule};
use proptest::prelude::*;

use crate::naive;
use crate::support::seeded;

const MOST_LISTED: usize = 300;

/// Replays `route` move by move, and returns its cost and its edges.
fn replay(rule: &Rule, Query { n, k }: Query, route: &Route) -> (i128, Vec<(u64, Op)>) {
    let (mut position, mut total, mut edges) = (n, 0, vec![]);
    for leg in route.legs() {
        for _ in 0..leg.times {
            let (_, cost, to) = naive::moves_from(rule, position)
                .find(|(op, ..)| *op == leg.op)
                .expect("a legal move");
            edges.push((position, leg.op));
            (position, total) = (to, total + cost);
        }
        assert_eq!(position, leg.to);
    }
    assert_eq!(position, k);
    assert!(route.positions().eq(edges.iter().map(|edge| edge.0).chain([k])));
    assert!(route.legs().windows(2).all(|pair| pair[0].op != pair[1].op));
    (total, edges)
}

fn assert_routes_are_right(rule: &Rule, query: Query) {
    let [steps, ways] = naive::table(rule, query.n)[query.k as usize];
    let list = |engine| Routes::with_engine(rule, query, engine, 1 << 20).unwrap();
    let routes: Vec<Route> = list(Engine::Auto).take(MOST_LISTED).collect();
    assert_eq!(routes.len() as u64, (ways as u64).min(MOST_LISTED as u64));
    assert!(list(Engine::Bfs).take(MOST_LISTED).eq(routes.iter().cloned()));

    let (costs, paths): (Vec<_>, Vec<_>) =
        routes.iter().map(|route| replay(rule, query, route)).unzip();
    assert!(costs.iter().all(|&cost| cost == steps));
    assert!(paths.is_sorted_by(|a, b| a < b), "in order, and so distinct");

    let edges = list(Engine::Auto).edges();
    assert_eq!(edges, list(Engine::Bfs).edges());
    if routes.len() < MOST_LISTED {
        let unfold = |&(from, leg): &(u64, hideseek::Leg)| {
            std::iter::successors(Some(from), move |&x| leg.op.apply(x))
                .take(leg.times as usize)
                .map(move |x| (x, leg.op))
        };
        let mut unfolded: Vec<_> = edges.iter().flat_map(unfold).collect();
        unfolded.sort();
        assert!(unfolded.into_iter().eq(BTreeSet::from_iter(paths.concat())));
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn under_random_rules(rule in naive::rules(120), n in 0..1000u64, k in 0..1000u64, from_low: bool) {
        let n = if from_low { n % 4 } else { n };
        assert_routes_are_right(&rule, Query::new(n % (rule.max() + 1), k % (rule.max() + 1)));
    }
}

#[test]
fn under_the_default_moves() {
    let rule = Rule::parse("+1,-1,*2", 45).unwrap();
    (0..=45).for_each(|n| (0..=45).for_each(|k| assert_routes_are_right(&rule, Query::new(n, k))));
}

#[test]
fn length_costs_nothing() {
    let far = 10u64.pow(18);
    let rule = Rule::parse("+1,-1,*2", far).unwrap();
    assert_eq!(Routes::new(&rule, Query::new(0, far)).unwrap().count(), 48);
    let down: Vec<_> = Routes::new(&rule, Query::new(far, 0)).unwrap().collect();
    assert_eq!((down.len(), down[0].legs()[0].times), (1, far));
    let searched = Routes::new(&Rule::parse("-2,*2", 1_000_000).unwrap(), Query::new(1_000_000, 0));
    assert_eq!(searched.unwrap().next().unwrap().legs()[0].times, 500_000);
}
