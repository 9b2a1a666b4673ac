//! A list of moves that is accepted reads back from its own display, and all engines agree on it.

#![no_main]

use hideseek::{Engine, Query, Routes, Rule, Solver};

libfuzzer_sys::fuzz_target!(|moves: &str| {
    let Ok(rule) = Rule::parse(moves, 21) else { return };
    let shown: Vec<String> = rule.moves().iter().map(ToString::to_string).collect();
    assert_eq!(Rule::parse(&shown.join(","), 21).unwrap(), rule);
    for query in [Query::new(1, 21), Query::new(20, 3)] {
        let by_routes = Routes::new(&rule, query).ok().map(|routes| routes.answer());
        let by_search = Solver::with_engine(&rule, Engine::Bfs, 1 << 20).unwrap().solve(query).ok();
        assert_eq!(by_routes, by_search);
    }
});
