//! Which cases are measured.

use std::path::Path;
use std::time::Duration;

use hideseek::internals::Pair;
use hideseek::job::Resources;
use hideseek::lab::{Bench, Measurement, Stage, Subject, Workload};
use hideseek::{Engine, Observer, Result, Rule, SolverBuilder};

use super::args::Args;
use super::child;
use crate::cli::flags::WorkloadFlags;

/// The summary has few cases, so each is long enough to hide the start of a process.
const SUMMARY: Limits = Limits { time_per_run: Duration::from_millis(400), max_rows: 1 << 23 };

/// The ninety cases of the grid then take about half a minute.
const GRID: Limits = Limits { time_per_run: Duration::from_millis(50), max_rows: 1 << 21 };

/// Beside the default rule, one of each kind: a free move, division, long offsets, a formula, and
/// one that must be searched.
const OTHER_MOVES: [&str; 5] =
    ["+1,-1,*2:0", "-1,/2,/3", "+1,-1,+7,-7,*3", "2x,10x+1", "+1,-1,*2,/2"];

#[derive(Clone, Copy)]
struct Limits {
    time_per_run: Duration,
    max_rows: u64,
}

/// What the flags ask for.
pub struct Plan<'a> {
    pub args: &'a Args,
    pub rule: &'a Rule,
    pub settings: &'a SolverBuilder,
    /// The user's file and its queries.
    pub file: Option<(&'a Path, &'a [Pair<u64>])>,
    pub resources: &'a Resources,
}

/// One engine on one set of queries.
#[derive(Clone)]
pub struct Task<'a> {
    subject: Subject<'a>,
    engine: Engine,
    /// `None` runs on all of the user's file, however long that takes.
    stages: Option<&'static [Stage]>,
    threads: Vec<usize>,
    limits: Limits,
    /// A rule to use in place of the user's.
    other_rule: Option<Rule>,
}

impl<'a> Plan<'a> {
    /// The chosen engine from file to file, then the others that serve, then other rules.
    pub fn summary(&self) -> Result<Vec<Task<'a>>> {
        let mut first = self.first_task();
        if self.file.is_none() {
            first.stages = Some(&[Stage::Binary, Stage::Csv]);
        }
        let mut tasks = vec![first.clone()];
        if self.args.solving.engine.is_none() {
            // Tables are for queries that share their sources.
            let (subject, stages): (_, &[_]) = match self.file {
                Some(_) => (first.subject, &[Stage::File]),
                None => (self.generated(Workload::Grouped), &[Stage::Binary]),
            };
            for engine in self.table_engines() {
                tasks.push(Task { subject, engine, stages: Some(stages), ..first.clone() });
            }
        }
        if self.file.is_none() && self.args.solving.are_default() {
            for moves in OTHER_MOVES {
                let other_rule = Some(Rule::parse(moves, self.rule.max())?);
                tasks.push(Task { other_rule, stages: Some(&[Stage::Binary]), ..first.clone() });
            }
        }
        Ok(tasks)
    }

    /// Each engine on each workload, at every stage, on one thread and on all.
    pub fn grid(&self) -> Result<Vec<Task<'a>>> {
        let first = self.first_task();
        let subjects = match (self.file, self.args.shape.workload) {
            (None, None) => Workload::ALL.map(|workload| self.generated(workload)).to_vec(),
            _ => vec![first.subject],
        };
        let mut threads = vec![1, self.resources.threads()];
        threads.dedup();
        let stages = Some(&[Stage::Kernel, Stage::Binary, Stage::Csv][..]);
        let (engines, mut tasks) = (self.grid_engines()?, vec![]);
        for subject in subjects {
            for &engine in &engines {
                let threads = threads.clone();
                tasks.push(Task {
                    subject,
                    engine,
                    stages,
                    threads,
                    limits: GRID,
                    other_rule: None,
                });
            }
        }
        tasks.extend(self.file.map(|_| first));
        Ok(tasks)
    }

    pub fn measure(&self, tasks: &[Task<'_>]) -> Result<Vec<Measurement>> {
        let mut cases = vec![];
        for task in tasks {
            let other_settings = task.other_rule.as_ref().map(|rule| self.resources.solver(rule));
            let bench = Bench {
                rule: task.other_rule.as_ref().unwrap_or(self.rule),
                settings: other_settings.as_ref().unwrap_or(self.settings),
                threads: &task.threads,
                memory: self.args.run.memory,
                runs: self.args.runs,
                time_per_run: task.limits.time_per_run,
                max_rows: task.limits.max_rows,
                solve: &|run| child::run(run, self.rule),
            };
            cases.extend(match (task.stages, task.subject) {
                (None, Subject::File(path, queries)) => {
                    bench.measure_file(path, queries, task.engine)?
                }
                (stages, subject) => {
                    bench.measure(subject, task.engine, stages.unwrap_or_default())?
                }
            });
            self.resources.progress.advance(1);
        }
        Ok(cases)
    }

    /// The chosen engine on all threads, on the whole file or else on uniform queries.
    fn first_task(&self) -> Task<'a> {
        let subject = match self.file {
            Some((path, queries)) => Subject::File(path, queries),
            None => self.generated(Workload::Uniform),
        };
        let (engine, threads) = (self.args.solving.engine(), vec![self.resources.threads()]);
        Task { subject, engine, stages: None, threads, limits: SUMMARY, other_rule: None }
    }

    /// The workload of the flags, or else this `default`.
    fn generated(&self, default: Workload) -> Subject<'a> {
        let WorkloadFlags { workload: chosen, distinct, seed } = self.args.shape;
        let workload = chosen.unwrap_or(default);
        let distinct = distinct.filter(|_| chosen.is_some() || workload.has_distinct());
        Subject::Generated { workload, count: self.args.count, distinct, seed }
    }

    /// The engine asked for. Otherwise `auto`'s engine for single queries, and every table engine.
    fn grid_engines(&self) -> Result<Vec<Engine>> {
        if let Some(engine) = self.args.solving.engine {
            return Ok(vec![engine]);
        }
        let mut engines = self.settings.clone().build()?.engines();
        for engine in self.table_engines() {
            if !engines.contains(&engine) {
                engines.push(engine);
            }
        }
        Ok(engines)
    }

    fn table_engines(&self) -> Vec<Engine> {
        let builds_tables = |engine: &Engine| {
            let solver = self.settings.clone().engine(*engine).build();
            solver.and_then(|solver| solver.table_builder()).is_ok()
        };
        Engine::ALL.iter().copied().filter(builds_tables).collect()
    }
}
