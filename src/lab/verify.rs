//! Holds every engine against the plain search, for the targets of some sources.

use super::contender::Contender;
use super::reference::{self, PlainSearch};
use super::{Generator, Workload};
use crate::engine::Engine;
use crate::error::Result;
use crate::game::{Answer, Pair, Positions, Query, Word};
use crate::job::Resources;
use crate::observer::Observer;
use crate::solver::{Solver, SolverBuilder, Threads, for_each_in_order};

/// The reference, the queries and answers, and a table and queues for each of three builders.
const BYTES_PER_CELL: u64 = reference::BYTES_PER_CELL + 64;

/// On a board too large to search whole, each source gets this many targets, and unless they are
/// given there are about this many sources.
const NEAREST_TARGETS: usize = 20_000;
const SAMPLED_SOURCES: u64 = 32;

/// A slow engine may touch every cell for one query. Its sample is as many queries as then come to
/// this many cells in all, and at least one from each source.
const SAMPLED_CELLS: u64 = 1 << 23;

/// What a verification found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// The names of what was verified.
    pub engines: Vec<String>,
    /// If the board is too large for a plain search: how many of the nearest targets each source had.
    pub nearest: Option<usize>,
    /// Queries put to each, but for those that only get a sample.
    pub pairs: u64,
    /// The sum over reachable pairs.
    pub steps: u128,
    /// Likewise.
    pub ways: u128,
    /// Pairs with a value of 2^63 or more, which the sums leave out.
    pub overflowed: u64,
    /// Wrong answers, of all engines together.
    pub mismatches: u64,
    /// The first few of them.
    pub examples: Vec<Mismatch>,
}

/// One wrong answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// Who gave it.
    pub engine: String,
    /// To what.
    pub query: Query,
    /// The plain search's answer.
    pub expected: Answer,
    /// The engine's.
    pub got: Answer,
}

impl Totals {
    const MAX_EXAMPLES: usize = 10;

    fn absorb(&mut self, other: Self) {
        self.pairs += other.pairs;
        self.steps += other.steps;
        self.ways += other.ways;
        self.overflowed += other.overflowed;
        self.mismatches += other.mismatches;
        self.examples.extend(other.examples);
        self.examples.truncate(Self::MAX_EXAMPLES);
    }
}

/// What to verify, and with what.
pub struct Verification<'a> {
    solver: Solver,
    contenders: Vec<Contender>,
    resources: &'a Resources,
    nearest: Option<usize>,
    threads: usize,
}

impl<'a> Verification<'a> {
    /// For `engine`, or under `Auto` all that serve the rule, with every instruction set; and for
    /// the stored tables of `settings`, which have the sources `stored`.
    pub fn new(
        settings: &SolverBuilder,
        engine: Engine,
        stored: &Positions,
        resources: &'a Resources,
    ) -> Result<Self> {
        let solver = settings.clone().build()?;
        let memory = resources.budget().total;
        let whole_boards = memory / solver.rule().board().cells().saturating_mul(BYTES_PER_CELL);
        let (nearest, threads) = match whole_boards {
            // Tables that fit at all would take too long, and the memory of all the threads.
            0 => (Some(NEAREST_TARGETS), 1),
            _ => (None, resources.threads().min(whole_boards.try_into().unwrap_or(usize::MAX))),
        };
        let mut contenders = Contender::engines(settings, engine)?;
        if !stored.is_empty() {
            contenders.push(Contender::stored(settings, stored)?);
        }
        Ok(Self { solver, contenders, resources, nearest, threads })
    }

    /// Every cell, or on a board too large for that, its ends and some others.
    pub fn default_sources(&self) -> Result<Positions> {
        let board = self.solver.rule().board();
        if self.nearest.is_none() {
            return Ok(Positions::from_iter([board.min()..=board.max()]));
        }
        let generator = Generator::new(Workload::Edge, SAMPLED_SOURCES, None, 0, board)?;
        Ok(generator.queries::<u64>(0..SAMPLED_SOURCES).flatten().collect())
    }

    /// Progress counts sources.
    pub fn run(self, sources: &Positions) -> Result<Totals> {
        if self.solver.rule().has_narrow_answers() {
            self.run_as::<u32>(sources)
        } else {
            self.run_as::<u64>(sources)
        }
    }

    fn run_as<W: Word>(self, sources: &Positions) -> Result<Totals> {
        let engines = self.contenders.iter().map(|contender| contender.name.clone()).collect();
        let cells = self.nearest.map_or(self.solver.rule().board().cells(), |count| count as u64);
        let sampled_targets = (SAMPLED_CELLS / cells / sources.count().max(1)).max(1) as usize;
        let plain = PlainSearch { rule: self.solver.rule(), modulus: self.solver.modulus() };
        let mut totals = Totals { engines, nearest: self.nearest, ..Totals::default() };
        for_each_in_order(
            &Threads::private(self.threads),
            sources.iter(),
            || Comparer::<W> { contenders: self.contenders.clone(), ..Comparer::default() },
            |comparer, source| {
                comparer.source = source;
                let first = plain.rule.board().min();
                match self.nearest {
                    None => comparer.expect((first..).zip(plain.everywhere(source)?)),
                    Some(count) => comparer.expect(plain.nearest(source, count)?.into_iter()),
                }
                comparer.compare(sampled_targets)?;
                Ok(std::mem::take(&mut comparer.found))
            },
            |_, found| {
                totals.absorb(found);
                self.resources.progress.advance(1);
                Ok(())
            },
        )?;
        Ok(totals)
    }
}

/// One thread's contenders and buffers.
#[derive(Default)]
struct Comparer<W> {
    contenders: Vec<Contender>,
    source: u64,
    queries: Vec<Pair<W>>,
    expected: Vec<Pair<W>>,
    answers: Vec<Pair<W>>,
    found: Totals,
}

impl<W: Word> Comparer<W> {
    /// Takes the targets of the current source, with their true answers.
    fn expect(&mut self, truths: impl Iterator<Item = (u64, Answer)>) {
        self.queries.clear();
        self.expected.clear();
        for (k, answer) in truths {
            self.found.pairs += 1;
            self.found.steps += u128::from(answer.steps().unwrap_or(0));
            self.found.ways += u128::from(answer.steps().and(answer.ways()).unwrap_or(0));
            self.found.overflowed += u64::from(answer.is_too_costly() || answer.ways().is_none());
            self.queries.push([self.source, k].map(W::narrow));
            self.expected.push(answer.to_pair());
        }
    }

    fn compare(&mut self, sampled_targets: usize) -> Result<()> {
        let Self { contenders, source, queries, expected, answers, found } = self;
        // Neighbouring sources start their samples at unrelated targets.
        let spacing = (queries.len() / sampled_targets).max(1);
        let first = (source.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % spacing;
        let sample = |all: &[Pair<W>]| all.iter().skip(first).step_by(spacing).copied().collect();
        let samples: [Vec<_>; 2] = [sample(queries), sample(expected)];
        for contender in contenders {
            let [queries, expected] =
                if contender.is_sampled { samples.each_ref() } else { [&*queries, &*expected] };
            // What the previous contender left behind must not pass for this one's work.
            answers.clear();
            answers.resize(queries.len(), Pair::default());
            if contender.solve(*source, queries, answers)? && answers != expected {
                found.note_mismatches(&contender.name, queries, expected, answers);
            }
        }
        Ok(())
    }
}

impl Totals {
    fn note_mismatches<W: Word>(
        &mut self,
        engine: &str,
        queries: &[Pair<W>],
        expected: &[Pair<W>],
        answers: &[Pair<W>],
    ) {
        for ((&[n, k], &expected), &got) in queries.iter().zip(expected).zip(answers) {
            let (expected, got) = (Answer::from_pair(expected), Answer::from_pair(got));
            // A cost that overflows is an error, whatever its ways.
            if expected == got || expected.is_too_costly() && got.is_too_costly() {
                continue;
            }
            self.mismatches += 1;
            if self.examples.len() < Self::MAX_EXAMPLES {
                let query = Query::new(n.into(), k.into());
                self.examples.push(Mismatch { engine: engine.into(), query, expected, got });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZero;

    use super::*;
    use crate::game::Rule;

    #[test]
    fn the_wrong_answers_of_one_engine_are_found() {
        let [rule, other] =
            ["+1,-1,*2 on 0..=50", "+1,-1,*2 on 0..=51"].map(|text| text.parse::<Rule>().unwrap());
        let (resources, none) = (Resources::new(NonZero::new(2), 1 << 30), Positions::default());
        let run = |intruder: Option<&Rule>| {
            let mut verification =
                Verification::new(&Solver::builder(&rule), Engine::Auto, &none, &resources)
                    .unwrap();
            if let Some(other) = intruder {
                verification
                    .contenders
                    .extend(Contender::engines(&Solver::builder(other), Engine::Bfs).unwrap());
            }
            let sources = verification.default_sources().unwrap();
            verification.run(&sources).unwrap()
        };
        assert_eq!((run(None).pairs, run(None).mismatches), (51 * 51, 0));
        // One more cell changes no answer, since an even board has those of the endless line.
        assert_eq!(run(Some(&other)).mismatches, 0);

        // A hole at 50 changes just the answers from and to it, and those that step back from it.
        let totals = run(Some(&"+1,-1,*2 on 0..=50 avoiding 50".parse().unwrap()));
        assert!(totals.mismatches >= 101);
        assert!(totals.examples.iter().all(|wrong| wrong.engine == "bfs" && wrong.query.k >= 49));
    }
}
