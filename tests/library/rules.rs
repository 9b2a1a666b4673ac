//! Random rules, each with the engines that must serve it.

use hideseek::{Board, Engine, Positions, Rule};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

/// Every rule must be served by these.
pub const GENERAL: &[Engine] = &[Engine::Auto, Engine::Bfs, Engine::Meet, Engine::Index];
pub const LINEAR: &[Engine] =
    &[Engine::Auto, Engine::Bfs, Engine::Meet, Engine::Index, Engine::Direct];
pub const CLASSIC: &[Engine] =
    &[Engine::Auto, Engine::Bfs, Engine::Meet, Engine::Index, Engine::Direct, Engine::Sweep];

const MULTIPLYING: &[&str] =
    &["*2", "*3", "*4", "*5", "*10", "*97", "2x+1", "10x+1", "3x-2", "2x-9", "2x+40", "3x-200"];
const DIVIDING: &[&str] = &["/2", "/3", "/4", "/7", "(x-1)/2", "(x-1)/10", "(x+5)/3", "(x+90)/2"];
const OTHERS: &[&str] = &[
    "+1",
    "-1",
    "+2",
    "-2",
    "+7",
    "-5",
    "+1000",
    "*2",
    "*3",
    "/2",
    "/3",
    "2x/3",
    "60-x",
    "x-x",
    "x*x",
    "x//2",
    "3x+1 if x%2==1",
    "(x+5)%23",
    "x xor 5",
    "x+digits(x)",
    "(3x-4)/2",
];

fn costs() -> impl Strategy<Value = Vec<u64>> {
    prop_oneof![
        2 => Just(vec![1; 8]),
        2 => vec(select(vec![0u64, 1, 1, 2, 3, 4, 6]), 8),
        1 => vec(select(vec![0u64, 1, 2, 8, 100, 1 << 40]), 8),
    ]
}

fn floors() -> impl Strategy<Value = u64> {
    prop_oneof![4 => Just(0), 2 => 1..4u64, 2 => 0..60u64]
}

fn with_costs(ops: &[String], costs: &[u64], board: Board) -> Option<Rule> {
    let moves: Vec<_> = ops.iter().zip(costs).map(|(op, cost)| format!("{op}:{cost}")).collect();
    Rule::parse_on(&moves.join(","), board).ok()
}

/// Offsets of up to `longest` that are not free, with jumps that all multiply or all divide, on a
/// board that is wide enough for `direct` and has up to `cells` more cells.
pub fn linear(longest: i64, cells: u64) -> impl Strategy<Value = Rule> {
    let sizes = prop_oneof![1 => Just(1), 3 => 1..=longest];
    let offsets = sizes.prop_flat_map(|size| btree_set(-size..=size, 0..=4.min(2 * size as usize)));
    let jumps = prop_oneof![subsequence(MULTIPLYING, 0..=3), subsequence(DIVIDING, 1..=3)];
    let extra = prop_oneof![1 => 0..9u64, 5 => 0..=cells];
    (offsets, jumps, costs(), any::<bool>(), floors(), extra).prop_filter_map(
        "no move, or free moves in both directions",
        move |(mut offsets, jumps, mut costs, ties, min, extra)| {
            offsets.remove(&0);
            for (cost, offset) in costs.iter_mut().zip(&offsets) {
                // Offsets that cost their length tie as the stride.
                *cost = if ties && *cost < 3 { offset.unsigned_abs() } else { (*cost).max(1) };
            }
            let offsets = offsets.iter().map(|offset| format!("{offset:+}"));
            let ops: Vec<_> = offsets.chain(jumps.iter().map(ToString::to_string)).collect();
            with_costs(&ops, &costs, Board::new(min..=min + 2 * longest as u64 + extra).unwrap())
        },
    )
}

/// Any moves, on a board of up to `cells` cells with a floor and holes.
pub fn general(cells: u64) -> impl Strategy<Value = Rule> {
    let classic = Just(vec!["+1", "-1", "*2"]);
    let ops = prop_oneof![1 => classic, 6 => subsequence(OTHERS, 1..=5)];
    let holes = prop_oneof![Just(vec![]), vec((0..cells, 0..3u64), 1..4)];
    let span = prop_oneof![1 => 0..4u64, 4 => 0..cells];
    (ops, costs(), floors(), span, holes).prop_filter_map(
        "free moves that are not allowed",
        |(ops, costs, min, span, holes)| {
            let holes: Positions =
                holes.iter().map(|&(at, more)| min + at..=min + at + more).collect();
            let ops: Vec<_> = ops.iter().map(ToString::to_string).collect();
            with_costs(&ops, &costs, Board::new(min..=min + span).unwrap().avoiding(&holes))
        },
    )
}

/// Moves of one cost with `+1` or `-1` among them, on a board where a narrow front lasts for thousands
/// of levels.
pub fn walking() -> impl Strategy<Value = Rule> {
    let walks = subsequence(&["+1", "-1"][..], 1..=2);
    let others = subsequence(&["+2", "-7", "+300", "-900", "*2", "*3", "/2", "/5"][..], 0..=2);
    let holes = prop_oneof![Just(vec![]), vec(0..12_000u64, 1..3)];
    let board = (floors(), 3_000..12_000u64, holes).prop_map(|(min, max, holes)| {
        Board::new(min..=max).unwrap().avoiding(&holes.into_iter().collect())
    });
    (walks, others, select(vec![1, 1, 3, 1 << 20, 1 << 45]), board).prop_map(
        |(walks, others, cost, board)| {
            let ops: Vec<_> = walks.iter().chain(&others).map(ToString::to_string).collect();
            with_costs(&ops, &[cost; 4], board).unwrap()
        },
    )
}

/// No modulus half of the time. The others are prime or not, small or as large as can be.
pub fn moduli() -> impl Strategy<Value = Option<u64>> {
    prop::option::of(select(vec![2, 6, 1_000, 1_000_000_007, 1 << 62, i64::MAX as u64]))
}

/// Seeded positions of a board: as often at its ends and near its start as anywhere.
pub fn positions(board: &Board, seed: u64) -> impl Iterator<Item = u64> {
    let (min, max, cells) = (board.min(), board.max(), board.cells());
    (0u64..).map(move |index| {
        let bits = |salt: u8| {
            let mut hasher = crc32fast::Hasher::new_with_initial(salt.into());
            hasher.update(&(seed ^ index).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_le_bytes());
            u64::from(hasher.finalize()).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
        };
        let anywhere = (bits(1) << 32 | bits(2)) % cells;
        match bits(3) % 6 {
            0 => min + anywhere % 12,
            1 => max - anywhere % 12,
            2 => min + (anywhere >> (bits(4) % u64::from(cells.ilog2() + 1))),
            _ => min + anywhere,
        }
    })
}
