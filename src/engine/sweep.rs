//! Fills a table for the default moves in straight passes, with no queue.
//!
//! Below 2N the answers have a closed form. Above, each band `[2^i N, 2^(i+1) N)` follows from the
//! band below it. Every loop is free of branches and of dependencies between its iterations, so the
//! compiler vectorises it for whichever instruction set [`Simd::run`] selects.

use crate::game::{Cell, Packed, Packing};
use crate::simd::Simd;

/// Overwrites `table` with the answers from `source` under `+1,-1,*2`.
pub fn fill<C: Cell>(table: &mut Packed<C>, source: u64, simd: Simd) {
    simd.run(
        #[inline(always)]
        || sweep(&mut table.cells, table.packing, source as usize),
    );
}

#[inline(always)]
fn sweep<C: Cell>(cells: &mut [C], packing: Packing<C>, source: usize) {
    let step = packing.pack(1, 0);
    // From 0 and 1 every route upwards passes 2, which 1 reaches by either `+1` or `*2`.
    let n = source.max(2);
    if n < cells.len() {
        let origin = packing.pack((n - source) as u64, if source < 2 { 2 } else { 1 });
        let band_end = cells.len().min(2 * n);
        walk_back(&mut cells[..n], origin + step, step);
        first_band(&mut cells[n..band_end], n, origin, packing);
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

#[inline(always)]
fn walk_back<C: Cell>(cells: &mut [C], mut cell: C, step: C) {
    for slot in cells.iter_mut().rev() {
        *slot = cell;
        cell = cell + step;
    }
}

/// From N to just below 2N, a route either walks up, or walks down and doubles once.
#[inline(always)]
fn first_band<C: Cell>(band: &mut [C], n: usize, origin: C, packing: Packing<C>) {
    let n = n as u32;
    for (offset, cell) in (0..band.len() as u32).zip(band) {
        let walking = origin + packing.pack(u64::from(offset), 0);
        let doubling = origin + packing.pack(u64::from(n + 1 - (n + offset) / 2), 0);
        *cell = packing.merge(walking, doubling);
    }
}

/// Fills `[2 * start, 4 * start)`, as far as the board goes, from `[start, 2 * start]`.
#[inline(always)]
fn next_band<C: Cell>(cells: &mut [C], start: usize, packing: Packing<C>) {
    let step = packing.pack(1, 0);
    let end = cells.len().min(4 * start);
    cells[2 * start] = cells[start] + step;
    let (below, band) = cells[..end].split_at_mut(2 * start + 1);
    let (pairs, last) = band.as_chunks_mut::<2>();
    let (lower, upper) = (&below[start..], &below[start + 1..]);
    let between = |lower, upper| packing.merge(lower, upper) + step + step;
    for ((pair, &lower), &upper) in pairs.iter_mut().zip(lower).zip(upper) {
        *pair = [between(lower, upper), upper + step];
    }
    if let [odd] = last {
        *odd = between(lower[pairs.len()], upper[pairs.len()]);
    }
}
