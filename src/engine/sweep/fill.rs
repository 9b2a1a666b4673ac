//! Fills a table for the classic moves in straight passes, with no queue.
//!
//! Below 2N the answers have a closed form. Above, each band `[2^i N, 2^(i+1) N)` follows from the
//! band below it. Every loop is free of branches and of dependencies between its iterations, so the
//! compiler vectorises it for whichever instruction set [`Simd::run`] selects.

use std::ops::Range;

use crate::game::{Cell, Packing, TypedTable};
use crate::simd::Simd;

/// The number of pairs of cells that one pass of the vector loop computes.
const LANES: usize = 32;

/// Overwrites `table` with the answers from `source`. If `previous` is given, the table holds the
/// answers from that source.
pub fn fill<C: Cell>(table: &mut TypedTable<C>, previous: Option<u64>, source: u64, simd: Simd) {
    let source = source as usize;
    // Where the cheapest route only walks, the answer depends only on K - N. Sources come in
    // ascending order, so sliding the previous table up supplies those cells, over half of all,
    // without writing them.
    let reused = match previous.map(|previous| previous as usize) {
        Some(previous) if (2..source).contains(&previous) && table.slide(source - previous) => {
            source - previous..source + previous / 3
        }
        _ => source.max(2)..source.max(2),
    };
    let packing = table.packing;
    simd.run(
        #[inline(always)]
        || sweep(table.cells_mut(), packing, source, reused),
    );
}

/// The `reused` cells lie round the source, and already hold their answers.
#[inline(always)]
fn sweep<C: Cell>(cells: &mut [C], packing: Packing<C>, source: usize, reused: Range<usize>) {
    let step = packing.pack(1, 0);
    // From 0 and 1 every route upwards passes 2, which 1 reaches by either `+1` or `*2`.
    let n = source.max(2);
    if n < cells.len() {
        let at_n = packing.pack((n - source) as u64, if source < 2 { 2 } else { 1 });
        let mut cell = at_n + packing.pack(n as u64, 0);
        for slot in &mut cells[..reused.start] {
            (*slot, cell) = (cell, cell - step);
        }
        first_band(cells, n, reused.end, at_n, packing);
        let mut band = n;
        while 2 * band < cells.len() {
            next_band(cells, band, packing);
            band *= 2;
        }
    }
    for (position, cell) in cells.iter_mut().enumerate().take(2) {
        *cell = packing.pack(source.abs_diff(position) as u64, 1);
    }
    // An odd last cell has no neighbour above to step back from.
    let max = cells.len() - 1;
    if max % 2 == 1 && source < max {
        cells[max] = cells[max - 1] + step;
    }
}

/// Fills from `start` to just below 2N, where a route either walks up, or walks down and doubles once.
#[inline(always)]
fn first_band<C: Cell>(cells: &mut [C], n: usize, start: usize, at_n: C, packing: Packing<C>) {
    let (step, end) = (packing.pack(1, 0), cells.len().min(2 * n));
    let walking = |x: usize| at_n + packing.pack((x - n) as u64, 0);
    let doubling = |x: usize| at_n + packing.pack((n + 1 - x / 2) as u64, 0);
    // Walking wins below 4N/3 and doubling above it; only the few cells near 4N/3 need both.
    let near_tie = (n + n / 3).min(end)..((n + n / 3 + 4) & !1).min(end);
    let mut cell = walking(start.min(end));
    for slot in &mut cells[start.min(end)..near_tie.start] {
        (*slot, cell) = (cell, cell + step);
    }
    for x in near_tie.clone() {
        cells[x] = packing.merge(walking(x), doubling(x));
    }
    let (pairs, last) = cells[near_tie.end..end].as_chunks_mut::<2>();
    let mut cell = doubling(near_tie.end);
    for pair in pairs {
        (*pair, cell) = ([cell; 2], cell - step);
    }
    last.fill(cell);
}

/// Fills `[2 * start, 4 * start)`, as far as the board goes, from `[start, 2 * start]`.
#[inline(always)]
fn next_band<C: Cell>(cells: &mut [C], start: usize, packing: Packing<C>) {
    let step = packing.pack(1, 0);
    let end = cells.len().min(4 * start);
    cells[2 * start] = cells[start] + step;
    let (below, band) = cells[..end].split_at_mut(2 * start + 1);
    let between = |lower, upper| packing.merge(lower, upper) + step + step;
    let (blocks, rest) = band.as_chunks_mut::<{ 2 * LANES }>();
    // Only a loop of fixed length that interleaves two local arrays gets vectorised.
    let (mut odd, mut even) = ([step; LANES], [step; LANES]);
    for (block, from) in blocks.iter_mut().zip((start..).step_by(LANES)) {
        let from = &below[from..][..=LANES];
        for lane in 0..LANES {
            (odd[lane], even[lane]) = (between(from[lane], from[lane + 1]), from[lane + 1] + step);
        }
        for lane in 0..LANES {
            (block[2 * lane], block[2 * lane + 1]) = (odd[lane], even[lane]);
        }
    }
    for (pair, from) in rest.chunks_mut(2).zip(below[start + blocks.len() * LANES..].windows(2)) {
        pair.copy_from_slice(&[between(from[0], from[1]), from[1] + step][..pair.len()]);
    }
}
