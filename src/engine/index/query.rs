//! Answers queries from an index, whether its labels are in memory or in a file.

use std::fmt;
use std::panic::RefUnwindSafe;

use super::ancestry::{Ancestry, Node};
use super::encoding::Encoding;
use crate::error::Result;
use crate::game::{Answer, Board, Counting, Pair};
use crate::simd::{Simd, prefetch};

/// The queries whose labels are fetched from memory at the same time.
const QUERIES_IN_FLIGHT: usize = 16;

/// The bytes of steps that are added at once.
const VECTOR_BYTES: usize = Encoding::PADDING;

/// A vector that is read from this has ones in the lanes beyond the end of a join.
static ZEROS_THEN_ONES: [[u8; VECTOR_BYTES]; 2] = [[0; VECTOR_BYTES], [u8::MAX; VECTOR_BYTES]];

const CACHE_LINE_BYTES: usize = 64;

/// Where the labels of an index lie.
pub trait LabelBytes: Send + Sync + RefUnwindSafe {
    fn bytes(&self) -> &[u8];

    /// Fails unless these `blocks` hold what was written to them.
    fn check(&self, blocks: &mut dyn Iterator<Item = usize>) -> Result<()>;

    /// Stops counting them as this process's memory, if they can be read again from a file.
    fn release(&self) {}
}

pub struct Index {
    /// The position of cell 0.
    min: u64,
    pub ancestry: Ancestry,
    pub encoding: Encoding,
    pub labels: Box<dyn LabelBytes>,
}

/// Where the two labels of a query start, and how many of their entries it reads.
#[derive(Clone, Copy, Default)]
struct Join {
    steps: [usize; 2],
    ways: [usize; 2],
    shared: usize,
}

impl Index {
    pub fn new(
        board: &Board,
        ancestry: Ancestry,
        encoding: Encoding,
        labels: Box<dyn LabelBytes>,
    ) -> Self {
        Self { min: board.min(), ancestry, encoding, labels }
    }

    /// Answers `queries`, which lie on the board. The labels are checked before, so that no cut
    /// file is read, and after, in case it has changed meanwhile.
    pub fn solve(
        &self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        counting: Counting,
        simd: Simd,
    ) -> Result<()> {
        let check = || match self.ancestry.blocks() {
            // So many queries touch nearly every block.
            blocks if queries.len() > blocks => self.labels.check(&mut (0..blocks)),
            _ => self
                .labels
                .check(&mut queries.as_flattened().iter().map(|&end| self.node(end).block())),
        };
        check()?;
        self.solve_unchecked(queries, answers, counting, simd);
        check()
    }

    fn solve_unchecked(
        &self,
        queries: &[Pair<u64>],
        answers: &mut [Answer],
        counting: Counting,
        simd: Simd,
    ) {
        simd.run(
            #[inline(always)]
            || {
                let bytes = self.labels.bytes();
                let mut joins = [Join::default(); QUERIES_IN_FLIGHT];
                for (batch, answers) in answers.chunks_mut(QUERIES_IN_FLIGHT).enumerate() {
                    let (current, later) =
                        queries[batch * QUERIES_IN_FLIGHT..].split_at(answers.len());
                    for &end in later[..later.len().min(QUERIES_IN_FLIGHT)].as_flattened() {
                        prefetch(&self.ancestry.nodes, (end - self.min) as usize);
                    }
                    for (join, &query) in joins.iter_mut().zip(current) {
                        *join = self.locate(query);
                        self.prefetch(bytes, join);
                    }
                    for (answer, join) in answers.iter_mut().zip(&joins) {
                        *answer = match self.encoding.steps_bytes {
                            1 => self.join::<u8, VECTOR_BYTES>(bytes, join, counting),
                            2 => self.join::<u16, { VECTOR_BYTES / 2 }>(bytes, join, counting),
                            4 => self.join::<u32, { VECTOR_BYTES / 4 }>(bytes, join, counting),
                            _ => self.join_plainly(bytes, join, counting),
                        };
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn node(&self, position: u64) -> &Node {
        &self.ancestry.nodes[(position - self.min) as usize]
    }

    #[inline(always)]
    fn locate(&self, [n, k]: Pair<u64>) -> Join {
        let (from, to, encoding) = (self.node(n), self.node(k), self.encoding);
        let record = |node: &Node| node.first_entry as usize * encoding.entry_bytes();
        let (from_entries, to_entries) = (usize::from(from.depth) + 1, usize::from(to.depth) + 1);
        let skipped = to_entries * (encoding.entry_bytes() - encoding.label_entry_bytes());
        let (up, down, width) =
            (record(from), record(to) + skipped, usize::from(encoding.steps_bytes));
        Join {
            steps: [up, down],
            ways: [up + from_entries * width, down + to_entries * width],
            shared: self.ancestry.shared(from, to),
        }
    }

    #[inline(always)]
    fn prefetch(&self, bytes: &[u8], join: &Join) {
        let Encoding { steps_bytes, ways_bytes, .. } = self.encoding;
        for (starts, width) in [(join.steps, steps_bytes), (join.ways, ways_bytes)] {
            // The first line, the last, and one between. The processor finds any others by itself.
            let size = join.shared * usize::from(width);
            for start in starts {
                prefetch(bytes, start);
                prefetch(bytes, start + size.min(CACHE_LINE_BYTES));
                prefetch(bytes, start + size);
            }
        }
    }

    /// Finds the least steps in vectors, and then reads the ways only where the steps tie.
    #[inline(always)]
    fn join<S: Steps, const LANES: usize>(
        &self,
        bytes: &[u8],
        join: &Join,
        counting: Counting,
    ) -> Answer {
        let vectors = join.shared.div_ceil(LANES);
        let up = &bytes[join.steps[0]..].as_chunks::<VECTOR_BYTES>().0[..vectors];
        let down = &bytes[join.steps[1]..].as_chunks::<VECTOR_BYTES>().0[..vectors];
        let mut least = [S::MAX; LANES];
        for vector in 0..vectors {
            let sums =
                add_steps::<S, LANES>(&up[vector], &down[vector], join.shared - vector * LANES);
            for lane in 0..LANES {
                least[lane] = least[lane].min(sums[lane]);
            }
        }
        let least = least.into_iter().fold(S::MAX, S::min);
        if least == S::MAX {
            return Answer::UNREACHABLE;
        }

        let mut ways = 0;
        for vector in 0..vectors {
            let sums =
                add_steps::<S, LANES>(&up[vector], &down[vector], join.shared - vector * LANES);
            let mut ties = lanes_equal_to(sums, least);
            while ties != 0 {
                let entry = vector * LANES + ties.trailing_zeros() as usize;
                ties &= ties - 1;
                let up = self.ways(bytes, join.ways[0], entry);
                let down = self.ways(bytes, join.ways[1], entry);
                ways = counting.add(ways, counting.multiply(up, down));
            }
        }
        Answer { steps: least.into(), ways }
    }

    /// The same for steps of any width.
    fn join_plainly(&self, bytes: &[u8], join: &Join, counting: Counting) -> Answer {
        let width = self.encoding.steps_bytes;
        let mut best = Answer::UNREACHABLE;
        for entry in 0..join.shared {
            let [up, down] = [0, 1].map(|end| match read(bytes, join.steps[end], entry, width) {
                steps if steps == all_ones(width) => Answer::UNREACHABLE,
                steps => Answer::new(steps, self.ways(bytes, join.ways[end], entry)),
            });
            best = counting.merge(best, counting.concatenate(up, down));
        }
        best
    }

    #[inline(always)]
    fn ways(&self, bytes: &[u8], start: usize, entry: usize) -> u64 {
        Answer::saturate_ways(read(bytes, start, entry, self.encoding.ways_bytes))
    }
}

/// The sums of two vectors of steps. Beyond the first `count`, they are the largest value.
#[inline(always)]
fn add_steps<S: Steps, const LANES: usize>(
    up: &[u8; VECTOR_BYTES],
    down: &[u8; VECTOR_BYTES],
    count: usize,
) -> [S; LANES] {
    let used_bytes = count.min(LANES) * size_of::<S>();
    let beyond = ZEROS_THEN_ONES.as_flattened()[VECTOR_BYTES - used_bytes..].first_chunk();
    let beyond: [S; LANES] = S::load(beyond.expect("a vector follows any of the zeros"));
    let (mut sums, down): ([S; LANES], [S; LANES]) = (S::load(up), S::load(down));
    for lane in 0..LANES {
        sums[lane] = sums[lane].saturating_add(down[lane]).max(beyond[lane]);
    }
    sums
}

/// One bit for each of `sums`, which is set if it equals `least`.
#[inline(always)]
fn lanes_equal_to<S: Steps, const LANES: usize>(sums: [S; LANES], least: S) -> u32 {
    let mut flags = [0; LANES];
    for lane in 0..LANES {
        flags[lane] = u8::from(sums[lane] == least);
    }
    // Multiplying by this brings the low bit of each of eight bytes into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut bits = 0;
    for (index, &eight) in flags.as_chunks().0.iter().enumerate() {
        bits |= ((u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56) as u32) << (8 * index);
    }
    bits
}

/// One `entry` of the integers of `width` bytes from `start` on.
#[inline(always)]
fn read(bytes: &[u8], start: usize, entry: usize, width: u8) -> u64 {
    let word =
        bytes[start + entry * usize::from(width)..].first_chunk().expect("labels are padded");
    u64::from_le_bytes(*word) & all_ones(width)
}

#[inline(always)]
fn all_ones(width: u8) -> u64 {
    u64::MAX >> (64 - 8 * width)
}

/// An integer that holds the steps of a label.
trait Steps: Copy + Ord + Into<u64> {
    const MAX: Self;

    fn saturating_add(self, other: Self) -> Self;

    fn load<const LANES: usize>(bytes: &[u8; VECTOR_BYTES]) -> [Self; LANES];
}

macro_rules! impl_steps {
    ($($integer:ty),*) => {$(
        impl Steps for $integer {
            const MAX: Self = Self::MAX;

            #[inline(always)]
            fn saturating_add(self, other: Self) -> Self {
                self.saturating_add(other)
            }

            #[inline(always)]
            fn load<const LANES: usize>(bytes: &[u8; VECTOR_BYTES]) -> [Self; LANES] {
                let mut steps: [Self; LANES] = bytemuck::cast(*bytes);
                for lane in &mut steps {
                    *lane = Self::from_le(*lane);
                }
                steps
            }
        }
    )*};
}
impl_steps!(u8, u16, u32);

impl fmt::Debug for Index {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Index").field("encoding", &self.encoding).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::index::build::build;
    use crate::engine::traits::Setup;
    use crate::game::Rule;

    #[test]
    fn the_join_in_vectors_agrees_with_the_plain_one() {
        for (moves, steps_bytes) in [("+1,-1,*2,/2", 1), ("+1,-1,*2", 2), ("+1:90,-3:80,*2", 4)] {
            let setup = Setup::unlimited(Rule::parse(moves, 2000).unwrap());
            let Ok(index) = build(&setup, f64::INFINITY, u64::MAX, &()) else { panic!("{moves}") };
            assert_eq!(index.encoding.steps_bytes, steps_bytes);
            let queries: Vec<_> = (0..5000).map(|row| [row * 7 % 2001, row * row % 2001]).collect();
            let (bytes, mut answers) =
                (index.labels.bytes(), vec![Answer::default(); queries.len()]);
            for simd in Simd::available() {
                index.solve(&queries, &mut answers, Counting::Exact, simd).unwrap();
                for (&query, &answer) in queries.iter().zip(&answers) {
                    assert_eq!(
                        answer,
                        index.join_plainly(bytes, &index.locate(query), Counting::Exact)
                    );
                }
            }
        }
    }
}
