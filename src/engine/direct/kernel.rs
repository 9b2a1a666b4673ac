//! The default moves in constant time and without a branch.
//!
//! With 2 ≤ N ≤ K, let j be the largest shift with a = K >> j ≥ N. Every cheapest route stands on
//! a or a + 1 just before its last j doublings. The way there has a closed form, and the rest, the
//! *tail*, depends only on j and the low j bits of K, so it is looked up.

use std::sync::LazyLock;

use crate::game::{Answer, Pair};
use crate::simd::Simd;

/// Positions below this are exact as `f32`, whose exponents give j by one subtraction.
pub const POSITIONS: u32 = 1 << 24;

/// Tails have fewer doublings than this, which covers the default board in 256 KiB.
const TAIL_BITS: u32 = 16;

/// The steps of a tail that does not exist: more than any that does, by more than a and a + 1 differ.
const NO_TAIL: u8 = u8::MAX;

/// At `1 << j | low bits`: the bytes `[steps from a, ways from a, steps from a + 1, ways from a + 1]`.
pub type Tails = [u32; 1 << TAIL_BITS];

static TAILS: LazyLock<Box<Tails>> = LazyLock::new(build_tails);

fn build_tails() -> Box<Tails> {
    let mut tails = vec![0; 1 << TAIL_BITS];
    tails[1] = pack([Answer::STAY, Answer::UNREACHABLE]);
    for index in 2..tails.len() {
        // The first doubling leads to two cells from which a shorter tail goes on.
        let shorter = 1 << (index.ilog2() - 1);
        let [lower, upper] = unpack(tails[shorter | index & (shorter - 1)]);
        tails[index] = pack(if index & shorter == 0 {
            [lower.plus(1).merge(upper.plus(2)), upper.plus(2)]
        } else {
            [lower.plus(2), lower.plus(2).merge(upper.plus(1))]
        });
    }
    tails.try_into().expect("the vector has the array's length")
}

fn pack(tail: [Answer; 2]) -> u32 {
    let bytes =
        tail.map(|from| [from.steps().map_or(NO_TAIL, |steps| steps as u8), from.ways as u8]);
    u32::from_le_bytes(bytemuck::cast(bytes))
}

fn unpack(tail: u32) -> [Answer; 2] {
    bytemuck::cast::<_, [[u8; 2]; 2]>(tail.to_le_bytes()).map(|[steps, ways]| match steps {
        NO_TAIL => Answer::UNREACHABLE,
        _ => Answer::new(steps.into(), ways.into()),
    })
}

/// Whether the kernel can answer this query.
#[inline(always)]
pub fn reaches(n: u64, k: u64) -> bool {
    ((n | k) < u64::from(POSITIONS)) & (k >> TAIL_BITS < n.max(2))
}

/// Answers the queries that [`reaches`] allows; any others below [`POSITIONS`] get nonsense.
pub fn solve(queries: &[Pair<u32>], answers: &mut [Pair<u32>], odd_max: u64, simd: Simd) {
    let (tails, odd_max) = (&**TAILS, u32::try_from(odd_max).unwrap_or(u32::MAX));
    let done = match simd {
        Simd::Portable => 0,
        #[cfg(target_arch = "x86_64")]
        Simd::Avx2(avx2) => super::avx2::solve(avx2, queries, answers, odd_max, tails),
    };
    for (&query, answer) in queries[done..].iter().zip(&mut answers[done..]) {
        *answer = solve_one(query, odd_max, tails);
    }
}

#[inline(always)]
fn solve_one([n, k]: Pair<u32>, odd_max: u32, tails: &Tails) -> Pair<u32> {
    use std::hint::select_unpredictable as select;
    // An odd last cell is entered from below, and sources 0 and 1 go through 2 in two ways.
    let last_step = u32::from((k == odd_max) & (n < k));
    let start = n.max(2);
    let target = (k - last_step).max(start);

    let doublings = ((target as f32).to_bits() - (start as f32).to_bits()) >> 23;
    let a = target >> doublings;
    let index = target - ((a - 1) << doublings);
    let [steps_a, ways_a, steps_b, ways_b] =
        tails[usize::from(index as u16)].to_le_bytes().map(u32::from);

    let via = |x: u32, tail_steps: u32, tail_ways: u32| {
        let (walking, doubling) = (x - start, start + 1 - x / 2);
        (walking.min(doubling) + tail_steps, tail_ways << u32::from(walking == doubling))
    };
    let (via_a, via_b) = (via(a, steps_a, ways_a), via(a + 1, steps_b, ways_b));
    let steps = via_a.0.min(via_b.0);
    let ways = select(via_a.0 == steps, via_a.1, 0) + select(via_b.0 == steps, via_b.1, 0);

    let climbs = k - last_step >= start;
    [
        select(climbs, steps + (start - n) + last_step, n.abs_diff(k)),
        select(climbs, ways << u32::from(n < 2), 1),
    ]
}
