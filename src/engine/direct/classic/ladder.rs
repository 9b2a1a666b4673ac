//! The classic moves on any board, eight doublings at a time.
//!
//! Let a = K >> j, for the largest j that leaves a ≥ N. From 5 to 17, j = 1 and a = 8. The answers at
//! a and a + 1 have closed forms, and the j bits that were shifted out lead from there to K.
//!
//! Shifting one more bit of K into a takes the answers at a and a + 1 to the answers at the new a
//! and a + 1. Neighbours differ by at most one step, so which of them wins each merge depends only
//! on that difference, the *slope*. A whole byte of K is therefore one table entry for each slope:
//! the steps gained, the new slope, and a 2x2 matrix for the ways.

const RUNG_BITS: u32 = 8;

/// One rung of the ladder: the effect of up to [`RUNG_BITS`] doublings.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Rung {
    /// Steps at the new a, less steps at the old.
    gain: u8,
    /// Steps at a + 1, less steps at a, plus one: 0, 1 or 2.
    slope: u8,
    /// Row i gives the ways at the new a + i, in terms of those at the old a and a + 1.
    ways: [[u8; 2]; 2],
}

/// Indexed by `1 << doublings | bits`, then by the slope before them.
static RUNGS: [[Rung; 4]; 2 << RUNG_BITS] = {
    let mut rungs = [[Rung { gain: 0, slope: 0, ways: [[1, 0], [0, 1]] }; 4]; 2 << RUNG_BITS];
    let mut entry = 3;
    while entry < 3 * rungs.len() {
        let (bits, slope) = (entry / 3, entry % 3);
        if bits == 1 {
            rungs[bits][slope].slope = slope as u8;
        } else {
            rungs[bits][slope] = rungs[bits / 2][slope].doubled(bits % 2 == 1);
        }
        entry += 1;
    }
    rungs
};

impl Rung {
    /// One more doubling: 2a comes from a, 2a + 2 from a + 1, and 2a + 1 from the cheaper of them.
    const fn doubled(self, bit: bool) -> Self {
        let [at_a, at_next] = self.ways;
        let (steps_a, steps_next) = (self.gain + 1, self.gain + self.slope);
        let (steps_odd, at_odd) = match self.slope {
            0 => (steps_next + 1, at_next),
            1 => (steps_a + 1, [at_a[0] + at_next[0], at_a[1] + at_next[1]]),
            _ => (steps_a + 1, at_a),
        };
        if bit {
            Self { gain: steps_odd, slope: steps_next + 1 - steps_odd, ways: [at_odd, at_next] }
        } else {
            Self { gain: steps_a, slope: steps_odd + 1 - steps_a, ways: [at_a, at_odd] }
        }
    }
}

/// `[steps, ways]` from `n` to `k`. `odd_max` is the board's last cell if that is odd.
#[inline(always)]
pub fn solve(n: u64, k: u64, odd_max: u64) -> [u64; 2] {
    // An odd last cell is entered from below, and sources 0 and 1 go through 2 in two ways.
    let last_step = u64::from(k == odd_max && n < k);
    let (start, target) = (n.max(2), k - last_step);
    if target < start {
        return [n.abs_diff(k), 1];
    }
    let rough = target.ilog2() - start.ilog2();
    let doublings = rough - u32::from(target >> rough < start);
    let a = target >> doublings;

    // Up to 2N, a cheapest route walks up, or walks down and doubles once.
    let walk_or_double = |x: u64| {
        let (walking, doubling) = (x - start, start + 1 - x / 2);
        (walking.min(doubling), 1 + u64::from(walking == doubling))
    };
    let ((mut steps, ways_a), (steps_next, ways_next)) = (walk_or_double(a), walk_or_double(a + 1));
    let (mut slope, mut ways) = ((steps_next + 1 - steps) as usize, [ways_a, ways_next]);

    let mut bits_left = doublings - doublings % RUNG_BITS;
    // The index of the first rung, which may be partial: a leading 1, then its bits.
    let mut bits = (target >> bits_left) - ((a - 1) << (doublings % RUNG_BITS));
    loop {
        let rung = &RUNGS[bits as usize % RUNGS.len()][slope % 4];
        steps += u64::from(rung.gain);
        slope = usize::from(rung.slope);
        let [from_a, from_next] = ways;
        let row =
            |i: usize| u64::from(rung.ways[i][0]) * from_a + u64::from(rung.ways[i][1]) * from_next;
        ways = [row(0), row(1)];
        if bits_left == 0 {
            return [steps + (start - n) + last_step, ways[0] << u32::from(n < 2)];
        }
        bits_left -= RUNG_BITS;
        bits = 1 << RUNG_BITS | u64::from((target >> bits_left) as u8);
    }
}
