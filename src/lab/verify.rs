//! Compares every engine with the plain search, for the targets of some sources.

use super::findings::Findings;
use super::reference::{self, PlainSearch};
use super::tested_engine::TestedEngine;
use super::workload::{Generator, Workload};
use crate::engine::Engine;
use crate::error::Result;
use crate::game::{Answer, Pair, Positions, Query};
use crate::job::Resources;
use crate::observer::Observer;
use crate::solver::{SearchAhead, Solver, SolverBuilder, Threads, for_each_in_order};

/// The memory for each cell: the plain search, the queries and answers, and four table builders.
const BYTES_PER_CELL: u64 = reference::BYTES_PER_CELL + 76;

/// Enough to fill the lanes of a search from many sources.
const SOURCES_PER_GROUP: usize = SearchAhead::SOURCES_PER_SEARCH;

/// The memory for each cell, with a search from many sources for each of two instruction sets.
const BYTES_PER_CELL_WITH_LANES: u64 = BYTES_PER_CELL + 400;

/// On a board too large to search whole, each source gets this many targets, and unless they are
/// given there are about this many sources.
const NEAREST_TARGETS: usize = 20_000;
const SAMPLED_SOURCES: u64 = 32;

/// A slow engine may visit every cell for one query. It gets as many queries as would visit this
/// many cells in all, and at least one from each source.
const SAMPLED_CELLS: u64 = 1 << 23;

/// What to verify, and with what.
pub struct Verification<'a> {
    solver: Solver,
    tested: Vec<TestedEngine>,
    resources: &'a Resources,
    /// The number of targets for each source, if the board is too large for all of them.
    nearest: Option<usize>,
    threads: usize,
}

impl<'a> Verification<'a> {
    /// Verifies `engine`, or under `Auto` every engine that serves the rule, with every instruction
    /// set. Also verifies the stored tables of `settings`, whose sources are `stored`.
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
            // On such a board, one table may need all the memory, so there is one thread.
            0 => (Some(NEAREST_TARGETS), 1),
            _ => (None, resources.threads().min(whole_boards.try_into().unwrap_or(usize::MAX))),
        };
        let mut tested = TestedEngine::all(settings, engine, !stored.is_empty())?;
        if !stored.is_empty() {
            tested.push(TestedEngine::stored(settings, stored)?);
        }
        Ok(Self { solver, tested, resources, nearest, threads })
    }

    /// Every cell, or on a board too large for that, its ends and some others.
    pub fn default_sources(&self) -> Result<Positions> {
        let board = self.solver.rule().board();
        if self.nearest.is_none() {
            return Ok(Positions::from_iter([board.min()..=board.max()]));
        }
        let generator = Generator::new(Workload::Edge, SAMPLED_SOURCES, None, 0, board)?;
        Ok(generator.queries(0..SAMPLED_SOURCES).flatten().collect())
    }

    /// Verifies each of `sources`. Progress counts sources.
    pub fn run(mut self, sources: &Positions) -> Result<Findings> {
        let group_len = self.sources_per_group(sources.count());
        self.tested.retain(|engine| group_len > 1 || !engine.is_multi_source());
        let engines = self.tested.iter().map(|engine| engine.name.clone()).collect();
        let cells = self.nearest.map_or(self.solver.rule().board().cells(), |count| count as u64);
        let sample_size = (SAMPLED_CELLS / cells / sources.count().max(1)).max(1) as usize;
        let mut findings = Findings { engines, nearest: self.nearest, ..Findings::default() };
        let mut sources = sources.iter();
        let next_group = || Some(sources.by_ref().take(group_len).collect::<Vec<u64>>());
        for_each_in_order(
            &Threads::private(self.threads),
            std::iter::from_fn(next_group).take_while(|group| !group.is_empty()),
            || self.tested.clone(),
            |tested, group| {
                let ahead: Vec<_> =
                    tested.iter().map(|engine| engine.search_ahead(&group)).collect();
                let verify = |&source| self.verify_source(source, tested, &ahead, sample_size);
                group.iter().map(verify).collect::<Result<Vec<_>>>()
            },
            |_, found| {
                self.resources.progress.advance(found.len() as u64);
                found.into_iter().for_each(|found| findings.add(found));
                Ok(())
            },
        )?;
        Ok(findings)
    }

    /// How many sources a thread takes at a time: several if there is a search from many to test,
    /// and the sources and the memory for it.
    fn sources_per_group(&self, sources: u64) -> usize {
        let cells = self.solver.rule().board().cells().saturating_mul(self.threads as u64);
        let fits = cells.saturating_mul(BYTES_PER_CELL_WITH_LANES) <= self.resources.budget().total;
        let has_lanes = self.tested.iter().any(TestedEngine::is_multi_source);
        if has_lanes && fits && sources >= SOURCES_PER_GROUP as u64 { SOURCES_PER_GROUP } else { 1 }
    }

    /// A slow engine gets about `sample_size` of the targets.
    fn verify_source(
        &self,
        source: u64,
        tested: &mut [TestedEngine],
        ahead: &[Option<SearchAhead>],
        sample_size: usize,
    ) -> Result<Findings> {
        let all = self.search_plainly(source)?;
        // Neighbouring sources start their samples at unrelated targets.
        let spacing = (all.queries.len() / sample_size).max(1);
        let first = (source.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % spacing;
        let sample = Expected {
            queries: all.queries.iter().skip(first).step_by(spacing).copied().collect(),
            answers: all.answers.iter().skip(first).step_by(spacing).copied().collect(),
        };

        let mut found = Findings::default();
        all.answers.iter().for_each(|&answer| found.count(answer));
        for (engine, ahead) in
            tested.iter_mut().zip(ahead).filter(|(engine, _)| engine.serves(source))
        {
            let expected = if engine.is_sampled { &sample } else { &all };
            let answers = engine.solve(source, &expected.queries, ahead.as_ref())?;
            if answers == expected.answers {
                continue;
            }
            for (row, &[n, k]) in expected.queries.iter().enumerate() {
                found.compare(&engine.name, Query::new(n, k), expected.answers[row], answers[row]);
            }
        }
        Ok(found)
    }

    fn search_plainly(&self, source: u64) -> Result<Expected> {
        let plain = PlainSearch { rule: self.solver.rule(), modulus: self.solver.modulus() };
        let Some(count) = self.nearest else {
            let board = plain.rule.board();
            let queries = (board.min()..board.max() + 1).map(|k| [source, k]).collect();
            return Ok(Expected { queries, answers: plain.everywhere(source)? });
        };
        let nearest = plain.nearest(source, count)?.into_iter();
        let (queries, answers) = nearest.map(|(k, answer)| ([source, k], answer)).unzip();
        Ok(Expected { queries, answers })
    }
}

/// Queries from one source, with the answers of the plain search.
struct Expected {
    queries: Vec<Pair<u64>>,
    answers: Vec<Answer>,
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
                verification.tested.extend(
                    TestedEngine::all(&Solver::builder(other), Engine::Bfs, false).unwrap(),
                );
            }
            let sources = verification.default_sources().unwrap();
            verification.run(&sources).unwrap()
        };
        assert_eq!((run(None).pairs, run(None).mismatches), (51 * 51, 0));
        // One more cell changes no answer, since an even board has those of the endless line.
        assert_eq!(run(Some(&other)).mismatches, 0);

        // A hole at 50 changes just the answers from and to it, and those that step back from it.
        let findings = run(Some(&"+1,-1,*2 on 0..=50 avoiding 50".parse().unwrap()));
        assert!(findings.mismatches >= 101);
        for wrong in &findings.examples {
            assert!(["bfs (avx2)", "bfs (portable)"].contains(&&*wrong.engine), "{}", wrong.engine);
            assert!(wrong.query.k >= 49);
        }
    }
}
