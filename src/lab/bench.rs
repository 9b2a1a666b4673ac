//! Times the engines, alone and as whole runs, and checks every answer after the timing.

use std::num::NonZero;
use std::path::Path;
use std::time::{Duration, Instant};

use super::expected::expected_answers;
use super::measurement::{Footprint, Measurement, Stage, Timed, Trial};
use super::sample::Sampler;
use super::workload::{Generator, Workload};
use crate::engine::Engine;
use crate::error::{Error, IoContext, Result};
use crate::formats::{Encoded, Format, Rows};
use crate::game::{Chunk, Pair, Pairs, Rule, Word};
use crate::io::TemporaryPath;
use crate::job::Resources;
use crate::rows::WriteOptions;
use crate::solver::{Answers, Queries, Solver, SolverBuilder};
use crate::tuning::MAX_CHUNK_ROWS;

/// Without `--distinct`, a grouped or skewed workload has one source for this many rows.
const ROWS_PER_SOURCE: u64 = 2000;

/// The queries to measure with.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// As `generate` makes them. With no `count`, as many as the time allows.
    Generated {
        /// The value of `--workload`.
        workload: Workload,
        /// The value of `--count`.
        count: Option<u64>,
        /// The value of `--distinct`.
        distinct: Option<u64>,
        /// The value of `--seed`.
        seed: u64,
    },
    /// A user's file and all its queries, however long they take.
    WholeFile(&'a Path, &'a [Pair<u64>]),
    /// A user's file and its queries, or a sample of them if the time does not allow all.
    File(&'a Path, &'a [Pair<u64>]),
}

impl Subject<'_> {
    /// The name in reports: that of the workload, or `file`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Generated { workload, .. } => workload.name(),
            Self::WholeFile(..) | Self::File(..) => "file",
        }
    }
}

/// One run of `hideseek solve` for the caller to make.
pub struct EndToEnd<'a> {
    /// At [`Stage::File`], the user's input flags apply.
    pub stage: Stage,
    /// The queries.
    pub input: &'a Path,
    /// Where the answers go.
    pub output: &'a Path,
    /// The moves, which need not be the user's.
    pub rule: &'a Rule,
    /// The format of the answers, and also of the queries unless they are the user's file.
    pub format: Format,
    /// For `--engine`.
    pub engine: Engine,
    /// For `--threads`.
    pub threads: usize,
}

/// The settings that all cases share.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    /// The rule.
    pub rule: &'a Rule,
    /// The settings of a solver of that rule, with any stored tables. Each case sets the engine.
    pub settings: &'a SolverBuilder,
    /// The thread counts to try.
    pub threads: &'a [usize],
    /// The memory budget.
    pub memory: u64,
    /// Timed runs of each case, after one to warm up.
    pub runs: NonZero<usize>,
    /// What one run of an engine on one thread should take at most.
    pub time_per_run: Duration,
    /// The most rows of a workload or a sample.
    pub max_rows: u64,
    /// The rows of an earlier measurement that is to be repeated, however long they take.
    pub repeated_rows: Option<u64>,
    /// Runs `hideseek solve` as a process of its own.
    pub solve: &'a dyn Fn(&EndToEnd<'_>) -> Result<Footprint>,
}

impl Bench<'_> {
    /// Measures `engine` at each of `stages` and thread counts. [`Stage::File`] is for the user's
    /// file, and turns into [`Stage::Csv`] on a sample if all of it would take too long. A wrong
    /// answer is an error.
    pub fn measure(
        &self,
        subject: Subject<'_>,
        engine: Engine,
        stages: &[Stage],
    ) -> Result<Vec<Measurement>> {
        let queries = self.queries(subject, engine)?;
        let is_sample = matches!(subject, Subject::File(_, all) if queries.len() < all.len());
        let (moves, expected) = (self.rule.move_list(), expected_answers(self.settings, &queries)?);
        let trial = Trial { workload: subject.name(), moves, engine, queries, is_sample, expected };
        let binary = if self.rule.has_narrow_answers() { Format::BIN32 } else { Format::BIN64 };
        let mut all = vec![];
        for &stage in stages {
            match (stage, subject) {
                (Stage::Kernel, _) => {
                    for &threads in self.threads {
                        all.push(self.kernel(&trial, threads)?);
                    }
                }
                (Stage::File, Subject::File(path, _) | Subject::WholeFile(path, _))
                    if !is_sample =>
                {
                    all.extend(self.end_to_end(&trial, stage, path, Format::CSV)?);
                }
                (Stage::Binary, _) => all.extend(self.on_scratch_file(&trial, stage, binary)?),
                _ => all.extend(self.on_scratch_file(&trial, Stage::Csv, Format::CSV)?),
            }
        }
        Ok(all)
    }

    fn queries(&self, subject: Subject<'_>, engine: Engine) -> Result<Vec<Pair<u64>>> {
        match subject {
            Subject::WholeFile(_, queries) => Ok(queries.to_vec()),
            Subject::File(_, queries) => {
                let sampler = match self.new_solver(engine, 1)?.table_direction(queries)? {
                    Some(direction) => Sampler::by_table(queries, direction),
                    None => Sampler::ByRow,
                };
                self.as_many_as_fit(engine, |rows| Ok(sampler.draw(queries, rows)))
            }
            Subject::Generated { workload, count, distinct, seed } => {
                let board = self.rule.board();
                let open_cells = (board.cells() - board.avoided().count()).max(1);
                let generate = |rows: u64| {
                    let scaled = (rows / ROWS_PER_SOURCE).clamp(1, open_cells);
                    let distinct = workload.has_distinct().then(|| distinct.unwrap_or(scaled));
                    let generator = Generator::new(workload, rows, distinct, seed, board)?;
                    Ok(generator.queries(0..rows).collect())
                };
                count.map_or_else(|| self.as_many_as_fit(engine, generate), generate)
            }
        }
    }

    /// Doubles the rows for as long as one thread would still answer them within the time per run.
    fn as_many_as_fit(
        &self,
        engine: Engine,
        at_least: impl Fn(u64) -> Result<Vec<Pair<u64>>>,
    ) -> Result<Vec<Pair<u64>>> {
        if let Some(rows) = self.repeated_rows {
            return at_least(rows);
        }
        let (mut rows, mut setup_time) = (2, Duration::ZERO);
        loop {
            let queries = at_least(rows)?;
            let (time, _) = time_kernel(&self.new_solver(engine, 1)?, &queries)?;
            let count = queries.len() as u64;
            // Building an index takes as long for any number of rows.
            if engine == Engine::Index && rows == 2 {
                setup_time = time;
            }
            if 2 * time.saturating_sub(setup_time) > self.time_per_run
                || count >= self.max_rows
                || count < rows
            {
                return Ok(queries);
            }
            rows = (2 * count).min(self.max_rows);
        }
    }

    /// Each timed run gets a new solver, which has no tables yet.
    fn new_solver(&self, engine: Engine, threads: usize) -> Result<Solver> {
        let threads = Resources::new(NonZero::new(threads), self.memory).threads();
        let threads = NonZero::new(threads).unwrap_or(NonZero::<usize>::MIN);
        self.settings.clone().engine(engine).threads(threads).for_one_batch().build()
    }

    fn kernel(&self, trial: &Trial, threads: usize) -> Result<Measurement> {
        let row_bytes =
            4 * if self.rule.has_narrow_answers() { size_of::<u32>() } else { size_of::<u64>() };
        trial.repeat(self.runs, Stage::Kernel, threads, row_bytes * trial.queries.len(), || {
            let solver = self.new_solver(trial.engine, threads)?;
            let (time, answers) = time_kernel(&solver, &trial.queries)?;
            let footprint = Footprint::new(&solver.stats(), None);
            Ok(Timed { time, copy_time: None, footprint, is_right: answers == trial.expected })
        })
    }

    fn on_scratch_file(
        &self,
        trial: &Trial,
        stage: Stage,
        format: Format,
    ) -> Result<Vec<Measurement>> {
        let scratch = scratch_file()?;
        let input = scratch.path();
        let bytes = encode(format, &WriteOptions::queries(self.rule, true), trial)?;
        std::fs::write(input, bytes.as_bytes()).cannot("write", input.display())?;
        self.end_to_end(trial, stage, input, format)
    }

    fn end_to_end(
        &self,
        trial: &Trial,
        stage: Stage,
        input: &Path,
        format: Format,
    ) -> Result<Vec<Measurement>> {
        let scratch = scratch_file()?;
        let output = scratch.path();
        let options = WriteOptions::answers(format.default_fields(), self.rule, true);
        let expected = encode(format, &options, trial)?;
        let input_bytes = input.metadata().cannot("read", input.display())?.len() as usize;
        let bytes = input_bytes + expected.as_bytes().len();
        let measure = |&threads: &usize| {
            let run = EndToEnd {
                stage,
                input,
                output,
                rule: self.rule,
                format,
                engine: trial.engine,
                threads,
            };
            trial.repeat(self.runs, stage, threads, bytes, || {
                let start = Instant::now();
                let footprint = (self.solve)(&run)?;
                let time = start.elapsed();
                let answers = std::fs::read(output).cannot("read", output.display())?;
                std::fs::remove_file(output).cannot("remove", output.display())?;
                let copy_time = time_copy(input, output)?;
                let is_right = answers == expected.as_bytes();
                Ok(Timed { time, copy_time, footprint, is_right })
            })
        };
        self.threads.iter().map(measure).collect()
    }
}

/// Times one batch, in the narrowest integers that the rule allows. Returns the answers too.
fn time_kernel(solver: &Solver, queries: &[Pair<u64>]) -> Result<(Duration, Vec<Pair<i64>>)> {
    // Unlike zeros, this value makes the system map the pages before the timing starts.
    const UNANSWERED: i32 = -2;
    if solver.rule().has_narrow_answers() {
        let queries: Vec<_> = queries.iter().copied().map(u32::narrow_pair).collect();
        let mut answers = vec![[UNANSWERED; 2]; queries.len()];
        let time = time_batch(solver, &queries[..], &mut answers[..])?;
        return Ok((time, answers.into_iter().map(|answer| answer.map(i64::from)).collect()));
    }
    let mut answers = vec![[i64::from(UNANSWERED); 2]; queries.len()];
    Ok((time_batch(solver, queries, &mut answers[..])?, answers))
}

fn time_batch(solver: &Solver, queries: impl Queries, answers: impl Answers) -> Result<Duration> {
    let start = Instant::now();
    solver.solve_batch(queries, answers, &()).map_err(Error::flattened)?;
    Ok(start.elapsed())
}

/// How long it takes to copy `input` to the new file `output`, unless it is a directory of parts.
fn time_copy(input: &Path, output: &Path) -> Result<Option<Duration>> {
    if input.is_dir() {
        return Ok(None);
    }
    let start = Instant::now();
    std::fs::copy(input, output).cannot("copy", input.display())?;
    let time = start.elapsed();
    std::fs::remove_file(output).cannot("remove", output.display())?;
    Ok(Some(time))
}

/// An empty file, in memory where the system offers that, so that the disk is not what gets measured.
fn scratch_file() -> Result<TemporaryPath> {
    let create_in = |directory: &Path| {
        TemporaryPath::create_in(directory, |path| std::fs::File::create_new(path))
    };
    if std::env::var_os("TMPDIR").is_none()
        && let Ok((_, path)) = create_in(Path::new("/dev/shm"))
    {
        return Ok(path);
    }
    Ok(create_in(&std::env::temp_dir()).cannot("create", "a temporary file")?.1)
}

fn encode(format: Format, options: &WriteOptions, trial: &Trial) -> Result<Encoded> {
    let encoder = format.encoder(options);
    let mut out = encoder.header(trial.queries.len() as u64);
    for first in (0..trial.queries.len()).step_by(MAX_CHUNK_ROWS) {
        let rows = first..trial.queries.len().min(first + MAX_CHUNK_ROWS);
        let queries = trial.queries[rows.clone()].to_vec();
        let answers = bytemuck::cast_slice(&trial.expected[rows]).to_vec();
        let chunk = Chunk::Wide(Pairs { queries, answers });
        encoder.encode(&Rows::plain(first as u64, &chunk), &mut out)?;
    }
    Ok(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_answer_is_fatal() {
        let bench = Bench {
            rule: &Rule::default(),
            settings: &crate::Solver::builder(&Rule::default()),
            threads: &[1],
            memory: 64 << 20,
            runs: NonZero::<usize>::MIN,
            time_per_run: Duration::ZERO,
            max_rows: 2,
            repeated_rows: None,
            solve: &|run| {
                std::fs::write(run.output, [0; 16])
                    .cannot("write", "answers")
                    .map(|()| Footprint::default())
            },
        };
        let subject =
            Subject::Generated { workload: Workload::Far, count: Some(2), distinct: None, seed: 0 };
        let message =
            bench.measure(subject, Engine::Direct, &[Stage::Binary]).unwrap_err().to_string();
        assert!(message.contains("binary stage, 1 threads: the answers are wrong"), "{message}");
    }
}
