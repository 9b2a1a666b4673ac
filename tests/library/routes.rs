//! Listed routes are legal, shortest, distinct, complete, and the same from every engine.

use std::collections::BTreeSet;

use hideseek::{Engine, Op, Query, Route, Routes, Rule};
use proptest::prelude::*;

use crate::naive;
use crate::rules::{self, CLASSIC, GENERAL, LINEAR};
use crate::seeded::seeded;

const MAX_LISTED: usize = 300;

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

fn assert_routes_are_right(rule: &Rule, query: Query, engines: &[Engine]) {
    let [steps, ways] = naive::table(rule, query.n)[(query.k - rule.board().min()) as usize];
    let list = |engine| Routes::with_engine(rule, query, engine, 1 << 24).unwrap();
    let routes: Vec<Route> = list(Engine::Auto).take(MAX_LISTED).collect();
    assert_eq!(routes.len() as u64, (ways as u64).min(MAX_LISTED as u64));

    let (costs, paths): (Vec<_>, Vec<_>) =
        routes.iter().map(|route| replay(rule, query, route)).unzip();
    assert!(costs.iter().all(|&cost| cost == steps));
    assert!(paths.is_sorted_by(|a, b| a < b), "in order, and so distinct");

    let edges = list(Engine::Auto).edges();
    for &engine in engines {
        assert!(list(engine).take(MAX_LISTED).eq(routes.iter().cloned()), "{engine}");
        assert_eq!(list(engine).edges(), edges, "{engine}");
    }
    for &(_, leg) in edges.iter().filter(|(_, leg)| matches!(leg.op, Op::Add(_) | Op::Subtract(_)))
    {
        let leaving: Vec<_> =
            edges.iter().filter(|edge| edge.0 == leg.to).map(|edge| edge.1.op).collect();
        let arriving = edges.iter().filter(|edge| edge.1.to == leg.to).count();
        assert!(leaving != [leg.op] || arriving > 1, "the walk to {} could go on", leg.to);
    }
    if routes.len() < MAX_LISTED {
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
    #![proptest_config(seeded(800))]

    #[test]
    fn under_any_rule(rule in rules::general(120), seed: u64) {
        assert_routes_are_right(&rule, random_query(&rule, seed), GENERAL);
    }

    #[test]
    fn under_offsets_and_jumps(rule in rules::linear(6, 250), seed: u64) {
        assert_routes_are_right(&rule, random_query(&rule, seed), LINEAR);
    }
}

fn random_query(rule: &Rule, seed: u64) -> Query {
    let ends: Vec<u64> = rules::positions(rule.board(), seed).take(2).collect();
    Query::new(ends[0], ends[1])
}

#[test]
fn under_the_classic_moves() {
    let rule = Rule::parse("+1,-1,*2", 45).unwrap();
    (0..=45).for_each(|n| {
        (0..=45).for_each(|k| assert_routes_are_right(&rule, Query::new(n, k), CLASSIC))
    });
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

    // The one `-1` may come before any of the strides, and the last fork is taken first.
    let forking = Rule::parse("+7,-1", far).unwrap();
    let mut routes = Routes::new(&forking, Query::new(50, 7 * (far / 10) + 49)).unwrap();
    assert_eq!(routes.edges_up_to(1000), None);
    for strides_after in 0..5 {
        let legs = routes.next().unwrap().legs().to_vec();
        assert_eq!((legs[0].times, legs[1].op), (far / 10 - strides_after, Op::Subtract(1)));
    }
}
