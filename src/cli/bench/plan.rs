//! Which cases are measured.

use std::path::Path;
use std::time::Duration;

use hideseek::internals::Pair;
use hideseek::job::Resources;
use hideseek::lab::{Bench, Measurement, Stage, Subject, Workload};
use hideseek::{Engine, Observer, Query, Result, Rule, SolverBuilder};

use super::args::Args;
use super::baseline::Saved;
use super::child;
use crate::cli::flags::WorkloadFlags;

/// The summary has few cases, so each is long enough to hide the start of a process.
const SUMMARY: SizeLimits =
    SizeLimits { time_per_run: Duration::from_millis(400), max_rows: 1 << 23 };

/// The ninety cases of the grid then take about half a minute.
const GRID: SizeLimits = SizeLimits { time_per_run: Duration::from_millis(50), max_rows: 1 << 21 };

/// Beside the default rule, one of each kind: a free move, division, long offsets, a formula, and
/// one that must be searched.
const OTHER_MOVES: [&str; 5] =
    ["+1,-1,*2:0", "-1,/2,/3", "+1,-1,+7,-7,*3", "2x,10x+1", "+1,-1,*2,/2"];

#[derive(Clone, Copy)]
struct SizeLimits {
    time_per_run: Duration,
    max_rows: u64,
}

/// Chooses the experiments that the flags ask for, and runs them.
pub struct BenchPlan<'a> {
    pub args: &'a Args,
    pub rule: &'a Rule,
    pub settings: &'a SolverBuilder,
    /// The user's file and its queries.
    pub file: Option<(&'a Path, &'a [Pair<u64>])>,
    pub resources: &'a Resources,
}

/// One engine on one set of queries.
#[derive(Clone)]
pub struct Experiment<'a> {
    subject: Subject<'a>,
    engine: Engine,
    stages: &'static [Stage],
    threads: Vec<usize>,
    limits: SizeLimits,
    /// A rule to use in place of the user's.
    other_rule: Option<Rule>,
}

impl<'a> BenchPlan<'a> {
    /// The listed engines from file to file. With none listed: `auto`, then the others that serve,
    /// then other rules.
    pub fn summary(&self) -> Result<Vec<Experiment<'a>>> {
        let first = self.first_experiment();
        let mut experiments = vec![first.clone()];
        for &engine in self.args.lists.engines.iter().skip(1) {
            experiments.push(Experiment { engine, ..first.clone() });
        }
        if self.args.lists.engines.is_empty() {
            let stages: &[_] = if self.file.is_some() { &[Stage::File] } else { &[Stage::Binary] };
            // Tables are for queries that share their sources.
            let subject = self.subject(Workload::Grouped);
            for engine in self.table_engines() {
                experiments.push(Experiment { subject, engine, stages, ..first.clone() });
            }
            if self.has_useful_index()? {
                let (subject, engine) = (self.subject(Workload::Uniform), Engine::Index);
                experiments.push(Experiment { subject, engine, stages, ..first.clone() });
            }
        }
        if self.file.is_none() && self.args.solving.are_default() {
            for moves in OTHER_MOVES {
                let other_rule = Some(Rule::parse(moves, self.rule.max())?);
                experiments.push(Experiment {
                    other_rule,
                    stages: &[Stage::Binary],
                    ..first.clone()
                });
            }
        }
        Ok(experiments)
    }

    /// Each engine on each workload, at every stage. A single thread count is compared with one
    /// thread.
    pub fn grid(&self) -> Result<Vec<Experiment<'a>>> {
        let subjects = if self.file.is_none() && self.args.shape.workload.is_none() {
            Workload::ALL.map(|workload| self.subject(workload)).to_vec()
        } else {
            vec![self.subject(Workload::Uniform)]
        };
        let mut threads = self.thread_counts();
        if threads.len() == 1 && threads[0] > 1 {
            threads.insert(0, 1);
        }
        let stages = &[Stage::Kernel, Stage::Binary, Stage::Csv];
        let (engines, mut experiments) = (self.grid_engines()?, vec![]);
        for subject in subjects {
            for &engine in &engines {
                let threads = threads.clone();
                experiments.push(Experiment {
                    subject,
                    engine,
                    stages,
                    threads,
                    limits: GRID,
                    other_rule: None,
                });
            }
        }
        experiments.extend(self.file.map(|_| self.first_experiment()));
        Ok(experiments)
    }

    /// Runs the `experiments`. A rate depends on the number of rows, so any that was `saved` gets as
    /// many as it had then.
    pub fn measure(
        &self,
        experiments: &[Experiment<'_>],
        saved: &[Saved],
    ) -> Result<Vec<Measurement>> {
        let mut cases = vec![];
        for Experiment { subject, engine, stages, threads, limits, other_rule } in experiments {
            let other_settings = other_rule.as_ref().map(|rule| self.resources.solver(rule));
            let rule = other_rule.as_ref().unwrap_or(self.rule);
            let moves = rule.move_list();
            let earlier =
                saved.iter().find(|saved| saved.is_of(subject.name(), &moves, engine.name()));
            let bench = Bench {
                rule,
                repeated_rows: earlier.map(|saved| saved.rows),
                settings: other_settings.as_ref().unwrap_or(self.settings),
                threads,
                memory: self.args.run.memory,
                runs: self.args.runs,
                time_per_run: limits.time_per_run,
                max_rows: limits.max_rows,
                solve: &|run| child::run(run, self.rule),
            };
            cases.extend(bench.measure(*subject, *engine, stages)?);
            self.resources.progress.advance(1);
        }
        Ok(cases)
    }

    /// The first engine, on the whole file or else on uniform queries.
    fn first_experiment(&self) -> Experiment<'a> {
        let (subject, stages): (_, &[_]) = match self.file {
            Some((path, queries)) => (Subject::WholeFile(path, queries), &[Stage::File]),
            None => (self.subject(Workload::Uniform), &[Stage::Binary, Stage::Csv]),
        };
        let (engine, threads) = (self.args.solving.engine(), self.thread_counts());
        Experiment { subject, engine, stages, threads, limits: SUMMARY, other_rule: None }
    }

    /// The listed counts, or else one for all cores. Too little memory lowers them.
    fn thread_counts(&self) -> Vec<usize> {
        let mut counts = vec![self.resources.threads()];
        for &listed in &self.args.lists.threads {
            let count = Resources::new(Some(listed), self.args.run.memory).threads();
            if !counts.contains(&count) {
                counts.push(count);
            }
        }
        counts
    }

    /// The user's file, or the workload of the flags, or else this `default`.
    fn subject(&self, default: Workload) -> Subject<'a> {
        if let Some((path, queries)) = self.file {
            return Subject::File(path, queries);
        }
        let WorkloadFlags { workload: chosen, distinct, seed } = self.args.shape;
        let workload = chosen.unwrap_or(default);
        let distinct = distinct.filter(|_| chosen.is_some() || workload.has_distinct());
        Subject::Generated { workload, count: self.args.count, distinct, seed }
    }

    /// The listed engines. Otherwise `auto`'s engine for single queries, any useful index, and
    /// every table engine.
    fn grid_engines(&self) -> Result<Vec<Engine>> {
        if !self.args.lists.engines.is_empty() {
            return Ok(self.args.lists.engines.clone());
        }
        let mut engines = self.settings.clone().build()?.engines();
        if !self.has_useful_index()? {
            engines.retain(|&engine| engine != Engine::Index);
        }
        for engine in self.table_engines() {
            if !engines.contains(&engine) {
                engines.push(engine);
            }
        }
        Ok(engines)
    }

    /// Whether the rule has an index, and `direct` does not serve it.
    fn has_useful_index(&self) -> Result<bool> {
        let engines = self.settings.clone().build()?.engines();
        if engines.contains(&Engine::Direct) || !engines.contains(&Engine::Index) {
            return Ok(false);
        }
        let (solver, cell) =
            (self.settings.clone().engine(Engine::Index).build()?, self.rule.max());
        Ok(solver.solve(Query::new(cell, cell)).is_ok())
    }

    fn table_engines(&self) -> Vec<Engine> {
        let builds_tables = |engine: &Engine| {
            let solver = self.settings.clone().engine(*engine).build();
            solver.and_then(|solver| solver.table_builder()).is_ok()
        };
        Engine::ALL.iter().copied().filter(builds_tables).collect()
    }
}
