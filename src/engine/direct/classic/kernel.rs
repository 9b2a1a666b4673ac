//! The classic moves in constant time and without a branch.
//!
//! With 2 ≤ N ≤ K, let j be the largest shift with a = K >> j ≥ N. Every cheapest route stands on
//! a or a + 1 just before its last j doublings, and gets there either by walking up, or by walking
//! down to about a / 2 and doubling. The two walks have closed forms. What follows each, its
//! *tail*, depends only on j and the low j + 1 bits of K, so both tails are one table entry.
//!
//! # Example
//!
//! Take N = 5 and K = 23, which is `10111` in binary. Then j = 2 and a = 5, since 23 >> 2 = 5 ≥ N
//! and 23 >> 3 = 2 < N. The bits shifted out are `11`.
//!
//! From a = 5, two doublings with at most one step after each reach 23 in 4 steps (10, 11, 22, 23).
//! From a + 1 = 6 they take 3 (12, 24, 23). Each is the only way, and would be the same for any a.
//!
//! | Start | Walk | Tail | In all |
//! | --- | --- | --- | --- |
//! | up to a = 5 | a - N = 0 steps | from 5, or a step up and from 6: 4 steps, 2 ways | 4 steps |
//! | down to a / 2 = 2 | N - 2 = 3 steps | from 3, a step sooner, double to 6: 3 steps, 1 way | 6 steps |
//!
//! The cheaper row is the answer: 4 steps and 2 ways. On a tie the ways would add. The tail column
//! is the table's entry `1111`: a leading 1, the low bit of a, and the bits shifted out.

use std::sync::LazyLock;

use crate::game::{Packing, Pair};
use crate::simd::Simd;

/// Positions below this are exact as `f32`, whose exponents give j by one subtraction.
pub const POSITION_LIMIT: u32 = 1 << 24;

/// j stays below this, which covers the default board. The table takes 512 KiB whatever the board,
/// and as most queries have a small j, only its first few cache lines are hot.
const MAX_DOUBLINGS: u32 = 16;

/// The number of queries that go through each stage together.
const LANES: usize = 64;

/// The entry at `2 << j | low bits` has four bytes. From the lowest up, they are the ways and the
/// steps of the tail after walking up to a, then those of the tail after walking down to a / 2 and
/// doubling.
type Tails = [i32; 2 << MAX_DOUBLINGS];

static TAILS: LazyLock<Box<Tails>> = LazyLock::new(build_tails);

fn build_tails() -> Box<Tails> {
    let packing = Packing::<u32>::new(8);
    let (step, merge) = (packing.pack(1, 0), |a, b| packing.merge(a, b));
    let mut tails = vec![0; 2 << MAX_DOUBLINGS];
    // The answers from a and from a + 1 to K, by exactly j doublings, each followed by at most one
    // step. With no doubling there is no route from a + 1, so it gets 100 steps, which lose every
    // merge.
    let (mut from_a, mut from_next) = (vec![packing.pack(0, 1)], vec![packing.pack(100, 0)]);
    for doublings in 0..MAX_DOUBLINGS {
        let climbs = || from_a.iter().zip(&from_next).map(|(&low, &high)| (low, high));
        for a_is_odd in [0, 1] {
            let tails = &mut tails[(2 + a_is_odd as usize) << doublings..];
            for (tail, (low, high)) in tails.iter_mut().zip(climbs()) {
                // Walking up, a + 1 is a step further; by doubling, it is a step nearer if a is odd.
                let doubled = merge(low + step, high + step * (1 - a_is_odd));
                *tail = (merge(low, high + step) | doubled << 16) as i32;
            }
        }
        if doublings + 1 < MAX_DOUBLINGS {
            let after_0 =
                climbs().map(|(low, high)| (merge(low, high + step) + step, high + 2 * step));
            let after_1 =
                climbs().map(|(low, high)| (low + 2 * step, merge(low + step, high) + step));
            (from_a, from_next) = after_0.chain(after_1).unzip();
        }
    }
    tails.try_into().expect("the vector has the array's length")
}

/// Whether the kernel can answer this query.
#[inline(always)]
pub fn reaches(n: u64, k: u64) -> bool {
    ((n | k) < u64::from(POSITION_LIMIT)) & (k >> MAX_DOUBLINGS < n.max(2))
}

/// Answers the queries that [`reaches`] allows; any others below [`POSITION_LIMIT`] get nonsense.
pub fn solve(queries: &[Pair<u32>], answers: &mut [Pair<u32>], odd_max: u64, simd: Simd) {
    let (tails, odd_max) = (&**TAILS, i32::try_from(odd_max).unwrap_or(-1));
    let ((queries, last_queries), (answers, last_answers)) =
        (queries.as_chunks(), answers.as_chunks_mut());
    let solve = |queries: &[[Pair<u32>; LANES]], answers: &mut [[Pair<u32>; LANES]]| {
        simd.run(
            #[inline(always)]
            || {
                let mut scratch = [[0; LANES]; 5];
                for (queries, answers) in queries.iter().zip(answers) {
                    match odd_max {
                        ..0 => solve_lanes::<false>(queries, answers, odd_max, tails, &mut scratch),
                        0.. => solve_lanes::<true>(queries, answers, odd_max, tails, &mut scratch),
                    }
                }
            },
        );
    };
    solve(queries, answers);
    if !last_queries.is_empty() {
        let (mut padded, mut solved) = ([[[0; 2]; LANES]], [[[0; 2]; LANES]]);
        padded[0][..last_queries.len()].copy_from_slice(last_queries);
        solve(&padded, &mut solved);
        last_answers.copy_from_slice(&solved[0][..last_answers.len()]);
    }
}

/// One loop for each stage, so that the compiler vectorises all but the look-ups. Those stay
/// scalar: AVX2's gather measured no faster than eight loads. `ODD` is whether the board's last
/// cell is odd.
#[inline(always)]
fn solve_lanes<const ODD: bool>(
    queries: &[Pair<u32>; LANES],
    answers: &mut [Pair<u32>; LANES],
    odd_max: i32,
    tails: &Tails,
    [sources, targets, tail, walk_up, walk_down]: &mut [[i32; LANES]; 5],
) {
    // All ones where `condition` holds: a choice without a branch.
    let mask = |condition: bool| -i32::from(condition);
    for lane in 0..LANES {
        let [n, k] = queries[lane];
        (sources[lane], targets[lane]) = (n as i32, k as i32);
    }
    for lane in 0..LANES {
        let (n, k) = (sources[lane], targets[lane]);
        // An odd last cell is entered from below, and sources 0 and 1 go through 2.
        let (start, entered) = (n.max(2), k + mask(ODD & (k == odd_max) & (n < k)));
        // A query that only walks is treated as one from `start` to itself, and its steps are added
        // in `on_top`.
        let (walked_to, target) = (entered.min(start), entered.max(start));
        let on_top = (walked_to - n).abs() + (k - entered);
        let doublings = (((target as f32).to_bits() - (start as f32).to_bits()) >> 23) % 32;
        let a = target >> doublings;
        // The index into `tails`, which the next loop replaces by the entry.
        tail[lane] = target - (((a & !1) - 2) << doublings);
        walk_up[lane] = on_top + a - start;
        walk_down[lane] = on_top + start - (a >> 1);
        // From 1 there are two ways to 2, so routes through both count twice. `sources` is no
        // longer needed, so it holds that mask.
        sources[lane] = mask(walked_to > n.max(1));
    }
    let doubles_ways = &*sources;
    for tail in &mut *tail {
        *tail = tails[*tail as usize % tails.len()];
    }
    for lane in 0..LANES {
        let byte = |index: u32| (tail[lane] as u32 >> (8 * index) & 0xff) as i32;
        let (up, down) = (walk_up[lane] + byte(1), walk_down[lane] + byte(3));
        let ways = (byte(0) & !mask(up > down)) + (byte(2) & !mask(down > up));
        answers[lane] = [up.min(down) as u32, (ways + (ways & doubles_ways[lane])) as u32];
    }
}
