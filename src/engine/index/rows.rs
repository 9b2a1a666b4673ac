//! The labels of the cells on one path from a root, in the form in which they are computed: row d
//! belongs to the cell at depth d. There is a form for any values, and a faster one for small ones.

use super::encoding::Encoding;
use crate::game::{Answer, Counting};

pub trait Rows {
    /// With room for `height` rows.
    fn new(height: usize, counting: Counting) -> Self;

    /// Starts the row at `depth`, with no route to any ancestor, and `own` to the cell itself.
    fn start(&mut self, depth: usize, own: Answer);

    /// Merges into the row at `depth` the routes that join `shortcut` to the row at `ancestor`.
    fn merge(&mut self, depth: usize, shortcut: Answer, ancestor: usize);

    /// The most steps and the most ways of any route in a row. `None` if they may be inexact.
    fn largest(&self, depth: usize) -> Option<Answer>;

    /// Writes a row as a label, in an encoding that holds it.
    fn write(&self, depth: usize, encoding: Encoding, label: &mut [u8]);
}

/// Holds any answers.
pub struct WideRows {
    rows: Vec<Vec<Answer>>,
    counting: Counting,
}

impl WideRows {
    pub fn bytes(height: usize) -> u64 {
        (height * height / 2 * size_of::<Answer>()) as u64
    }
}

impl Rows for WideRows {
    fn new(height: usize, counting: Counting) -> Self {
        Self { rows: (1..=height).map(|len| vec![Answer::UNREACHABLE; len]).collect(), counting }
    }

    fn start(&mut self, depth: usize, own: Answer) {
        self.rows[depth].fill(Answer::UNREACHABLE);
        self.rows[depth][depth] = own;
    }

    fn merge(&mut self, depth: usize, shortcut: Answer, ancestor: usize) {
        let (above, own) = self.rows.split_at_mut(depth);
        for (known, &onward) in own[0].iter_mut().zip(&above[ancestor]) {
            if onward.plus(shortcut.steps).steps <= known.steps {
                *known = self.counting.merge(*known, self.counting.concatenate(shortcut, onward));
            }
        }
    }

    fn largest(&self, depth: usize) -> Option<Answer> {
        let mut largest = Answer::new(0, 0);
        for answer in self.rows[depth].iter().filter(|answer| answer.is_reachable()) {
            largest.steps = largest.steps.max(answer.steps);
            largest.ways = largest.ways.max(answer.ways);
        }
        Some(largest)
    }

    fn write(&self, depth: usize, encoding: Encoding, label: &mut [u8]) {
        let row = &self.rows[depth];
        let (steps, ways) = label.split_at_mut(row.len() * usize::from(encoding.steps_bytes));
        write_integers(row.iter().map(|answer| answer.steps), encoding.steps_bytes, steps);
        // A file says "2^63 or more" with 2^63 itself.
        let counts = row.iter().map(|answer| answer.ways.min(1 << 63));
        write_integers(counts, encoding.ways_bytes, ways);
    }
}

/// The entries that are computed at once.
const VECTOR: usize = 8;

/// Holds steps below 2^30, and exact counts below 2^24. The counts are floats, which are exact that
/// far and cannot wrap beyond it, so the loop that merges them needs no check.
pub struct NarrowRows {
    /// The vectors of one row. Its entries beyond its depth have no route.
    stride: usize,
    vectors: Vec<Vector>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Vector {
    steps: [i32; VECTOR],
    ways: [f32; VECTOR],
}

impl NarrowRows {
    /// The steps of no route. It serves only rules under which every route costs less.
    pub const NO_ROUTE: i32 = (1 << 30) - 1;
    const INEXACT_WAYS: f32 = (1 << 24) as f32;

    #[inline(always)]
    fn row(&self, depth: usize) -> &[Vector] {
        &self.vectors[depth * self.stride..][..=depth / VECTOR]
    }
}

impl Vector {
    const EMPTY: Self = Self { steps: [NarrowRows::NO_ROUTE; VECTOR], ways: [0.0; VECTOR] };

    /// The entries as integers, with steps of -1 and no ways where there is no route.
    #[inline(always)]
    fn integers(&self) -> ([i32; VECTOR], [i32; VECTOR]) {
        let (mut steps, mut ways) = ([0; VECTOR], [0; VECTOR]);
        for lane in 0..VECTOR {
            let no_route = -i32::from(self.steps[lane] == NarrowRows::NO_ROUTE);
            steps[lane] = self.steps[lane] | no_route;
            ways[lane] = to_integer(self.ways[lane]) & !no_route;
        }
        (steps, ways)
    }
}

/// Converts a whole number, or gives 2^24 if it is that or more. `as` would not be vectorised.
#[inline(always)]
fn to_integer(ways: f32) -> i32 {
    // Adding 2^52 leaves a whole number in the low bits of a double.
    let capped = if ways < NarrowRows::INEXACT_WAYS { ways } else { NarrowRows::INEXACT_WAYS };
    (f64::from(capped) + (1u64 << 52) as f64).to_bits() as i32
}

impl Rows for NarrowRows {
    fn new(height: usize, _: Counting) -> Self {
        let stride = height.div_ceil(VECTOR);
        Self { stride, vectors: vec![Vector::EMPTY; height * stride] }
    }

    #[inline(always)]
    fn start(&mut self, depth: usize, own: Answer) {
        let row = &mut self.vectors[depth * self.stride..][..=depth / VECTOR];
        row.fill(Vector::EMPTY);
        if own.is_reachable() {
            let last = &mut row[depth / VECTOR];
            (last.steps[depth % VECTOR], last.ways[depth % VECTOR]) = (0, 1.0);
        }
    }

    #[inline(always)]
    fn merge(&mut self, depth: usize, shortcut: Answer, ancestor: usize) {
        let (above, own) = self.vectors.split_at_mut(depth * self.stride);
        let (added_steps, factor) = (shortcut.steps as i32, shortcut.ways as f32);
        for (known, onward) in
            own.iter_mut().zip(&above[ancestor * self.stride..][..=ancestor / VECTOR])
        {
            let mut merged = Vector::EMPTY;
            for lane in 0..VECTOR {
                let (steps, ways) = (onward.steps[lane] + added_steps, onward.ways[lane] * factor);
                let ours = if known.steps[lane] <= steps { known.ways[lane] } else { 0.0 };
                let theirs = if steps <= known.steps[lane] { ways } else { 0.0 };
                (merged.steps[lane], merged.ways[lane]) =
                    (steps.min(known.steps[lane]), ours + theirs);
            }
            *known = merged;
        }
    }

    #[inline(always)]
    fn largest(&self, depth: usize) -> Option<Answer> {
        let (mut most_steps, mut most_ways) = ([0; VECTOR], [0; VECTOR]);
        for vector in self.row(depth) {
            let (steps, ways) = vector.integers();
            for lane in 0..VECTOR {
                most_steps[lane] = most_steps[lane].max(steps[lane]);
                most_ways[lane] = most_ways[lane].max(ways[lane]);
            }
        }
        let [steps, ways] =
            [most_steps, most_ways].map(|lanes| lanes.into_iter().fold(0, i32::max));
        ((ways as f32) < Self::INEXACT_WAYS).then_some(Answer::new(steps as u64, ways as u64))
    }

    #[inline(always)]
    fn write(&self, depth: usize, encoding: Encoding, label: &mut [u8]) {
        let (mut steps, mut ways) = ([[0; VECTOR]; 32], [[0; VECTOR]; 32]);
        let (steps_out, ways_out) =
            label.split_at_mut((depth + 1) * usize::from(encoding.steps_bytes));
        let batch = |bytes: u8| steps.len() * VECTOR * usize::from(bytes);
        let (steps_batch, ways_batch) = (batch(encoding.steps_bytes), batch(encoding.ways_bytes));
        let outputs = steps_out.chunks_mut(steps_batch).zip(ways_out.chunks_mut(ways_batch));
        for (vectors, (steps_out, ways_out)) in self.row(depth).chunks(steps.len()).zip(outputs) {
            for (index, vector) in vectors.iter().enumerate() {
                (steps[index], ways[index]) = vector.integers();
            }
            let widen = |&value: &i32| i64::from(value) as u64;
            write_integers(steps.as_flattened().iter().map(widen), encoding.steps_bytes, steps_out);
            write_integers(ways.as_flattened().iter().map(widen), encoding.ways_bytes, ways_out);
        }
    }
}

/// Fills `out` with the low `bytes` bytes of each of `values`.
#[inline(always)]
fn write_integers(values: impl Iterator<Item = u64>, bytes: u8, out: &mut [u8]) {
    #[inline(always)]
    fn write<const BYTES: usize>(values: impl Iterator<Item = u64>, out: &mut [u8]) {
        for (slot, value) in out.as_chunks_mut::<BYTES>().0.iter_mut().zip(values) {
            slot.copy_from_slice(&value.to_le_bytes()[..BYTES]);
        }
    }
    match bytes {
        1 => write::<1>(values, out),
        2 => write::<2>(values, out),
        4 => write::<4>(values, out),
        _ => write::<8>(values, out),
    }
}
