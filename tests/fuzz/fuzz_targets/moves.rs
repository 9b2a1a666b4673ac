//! A list of moves that is accepted reads back from its own display, is evaluated without a panic
//! at any position, and gives the same answers under every engine.
//!
//! Formulas are never freed, so run this with `-rss_limit_mb=0 -detect_leaks=0`.

#![no_main]

use hideseek::{Engine, Error, Query, Rule, Solver};

libfuzzer_sys::fuzz_target!(|moves: &str| {
    let Ok(rule) = Rule::parse(moves, 21) else { return };
    assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    assert!(!rule.move_list().contains(['"', '\\']), "routes put moves in quotes as they are");
    for step in rule.moves() {
        for position in [0, 1, 9, 1 << 31, 1 << 32, (1 << 63) - 1, u64::MAX] {
            assert_eq!(step.op.try_apply(position).unwrap_or(None), step.op.apply(position));
        }
    }
    for query in [Query::new(1, 21), Query::new(20, 3)] {
        let by_table = Solver::with_engine(&rule, Engine::Bfs, 1 << 20).unwrap().solve(query);
        // A table evaluates every cell, and a search only those that it needs.
        if matches!(by_table, Err(Error::MoveOverflow { .. })) {
            return;
        }
        for solver in
            Engine::ALL.iter().flat_map(|&engine| Solver::with_engine(&rule, engine, 1 << 20))
        {
            assert_eq!(solver.solve(query).ok().as_ref(), by_table.as_ref().ok());
            let by_routes = solver.routes(query).ok().map(|routes| routes.answer());
            assert_eq!(by_routes.as_ref(), by_table.as_ref().ok());
        }
    }
});
