//! Answers that are known from elsewhere.

use hideseek::{Board, Query, Routes, Rule, Solver};

use crate::agreement::solve;

const E9: u64 = 10u64.pow(9);
const E18: u64 = 10u64.pow(18);

#[test]
fn steps_and_ways() {
    let top = i64::MAX as u64;
    for (moves, max, query, expected) in [
        ("+1,-1,*2", 100_000, [5, 17], [4, 2]),
        ("+1,-1,*2", 100_000, [1, 7], [4, 4]),
        ("+1,-1,*2", 100_000, [0, 27_853], [23, 68]),
        ("+1,-1,*2", 15, [8, 15], [3, 1]),
        ("+1,-1,*2", 16, [8, 15], [2, 1]),
        ("+1,-1,*2", E18, [0, E18], [76, 48]),
        ("+1,-1,*2", top, [top, 0], [top.into(), 1]),
        ("+1,-1,*2:0", 100_000, [5, 17], [2, 2]),
        ("+1,-1:0,*2", 100_000, [5, 17], [2, 2]),
        ("+2,+3", 100_000, [0, 1], [-1, 0]),
        // The ways are Fibonacci numbers, of which the 92nd is the last below 2^63.
        ("+1,+2:2", 99, [0, 91], [91, 7_540_113_804_746_346_429]),
        ("+1,+2:2", 99, [0, 92], [92, -1]),
        ("+1:9223372036854775807", 9, [3, 4], [top.into(), 1]),
        ("+1:9223372036854775807", 9, [3, 2], [-1, 0]),
        ("+1,-1,+7,-7,*3", E9, [5, 17], [3, 2]),
        ("+1,-1,+7,-7,*3", E18, [0, E18], [54, 40_542]),
        ("+1,-1,+7,-7,*3", E9, [E9, 0], [142_857_144, 142_857_142]),
        ("+1,-1,+7,-7,*3", E9, [999_999_996, 0], [142_857_144, 10_204_081_724_489_796]),
        ("-1,/2,/3", E18, [E18, 1], [58, 3_100_800]),
    ] {
        let solver = Solver::new(&Rule::parse(moves, max).unwrap()).unwrap();
        assert_eq!(solve(&solver, &[query]), [expected], "{moves} {query:?}");
    }
}

/// The official samples of related problems, at their full limits.
#[test]
fn the_family_of_problems() {
    let samples = include_str!("../fixtures/family.tsv").lines().skip(1);
    for line in samples {
        let cells: Vec<&str> = line.split('\t').collect();
        let [min, max, n, k] = [2, 3, 5, 6].map(|column| cells[column].parse::<u64>().unwrap());
        let board = Board::new(min..=max).unwrap().avoiding(&cells[4].parse().unwrap_or_default());
        let (rule, query) = (Rule::parse_on(cells[1], board).unwrap(), Query::new(n, k));
        let answer = Solver::new(&rule).unwrap().solve(query).unwrap();
        assert_eq!(answer.steps(), cells[7].parse().ok(), "{line}");
        let last_position =
            Routes::new(&rule, query).unwrap().next().and_then(|route| route.positions().last());
        assert_eq!(last_position, answer.steps().map(|_| k), "{line}");
    }
}
