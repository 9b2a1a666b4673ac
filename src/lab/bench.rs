//! Times the engines, alone and as whole runs, and checks every timed answer off the clock.

use std::num::NonZero;
use std::path::Path;
use std::time::{Duration, Instant};

use bytemuck::cast_slice_mut;

use super::expected::expected_answers;
use super::measurement::{Timed, Trial};
use super::sample::Sampler;
use super::{Footprint, Generator, Measurement, Stage, Workload};
use crate::engine::Engine;
use crate::error::{Error, IoContext, Result};
use crate::formats::{Encoded, Format, Rows};
use crate::game::{Chunk, Pair, Pairs, Rule, Word};
use crate::io::TemporaryPath;
use crate::job::Resources;
use crate::rows::WriteOptions;
use crate::solver::{SolverBuilder, Stats};

/// Unless told otherwise, grouped workloads grow their sources with their rows, at this ratio.
const ROWS_PER_SOURCE: u64 = 2000;

/// The queries to measure with.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// As `generate` makes them. With no `count`, as many as the time allows.
    Generated {
        /// Their shape.
        workload: Workload,
        /// Their number.
        count: Option<u64>,
        /// Their sources.
        distinct: Option<u64>,
        /// Their seed.
        seed: u64,
    },
    /// A user's file and its queries. An engine gets a sample if the time does not allow all.
    File(&'a Path, &'a [Pair<u64>]),
}

/// One run of `hideseek solve` for the caller to make.
pub struct EndToEnd<'a> {
    /// [`Stage::File`] needs the user's input flags.
    pub stage: Stage,
    /// The queries.
    pub input: &'a Path,
    /// Where the answers go.
    pub output: &'a Path,
    /// The moves, which need not be the user's.
    pub rule: &'a Rule,
    /// The format of the answers and, but for the user's file, of the queries.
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
    /// Makes a whole run.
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
        if self.rule.has_narrow_answers() {
            self.measure_as::<u32>(subject, engine, stages)
        } else {
            self.measure_as::<u64>(subject, engine, stages)
        }
    }

    fn measure_as<W: Word>(
        &self,
        subject: Subject<'_>,
        engine: Engine,
        stages: &[Stage],
    ) -> Result<Vec<Measurement>> {
        let trial = self.trial(subject, engine, self.sized_queries::<W>(subject, engine)?)?;
        let binary = if self.rule.has_narrow_answers() { Format::BIN32 } else { Format::BIN64 };
        let mut all = vec![];
        for &stage in stages {
            match (stage, subject) {
                (Stage::Kernel, _) => {
                    for &threads in self.threads {
                        all.push(self.kernel(&trial, threads)?);
                    }
                }
                (Stage::File, Subject::File(path, _)) if !trial.is_sample => {
                    all.extend(self.end_to_end(&trial, stage, path, Format::CSV)?);
                }
                (Stage::Binary, _) => all.extend(self.on_scratch_file(&trial, stage, binary)?),
                _ => all.extend(self.on_scratch_file(&trial, Stage::Csv, Format::CSV)?),
            }
        }
        Ok(all)
    }

    /// Measures `engine` on the whole of a user's file, however long that takes.
    pub fn measure_file(
        &self,
        path: &Path,
        queries: &[Pair<u64>],
        engine: Engine,
    ) -> Result<Vec<Measurement>> {
        let trial = self.trial(Subject::File(path, queries), engine, queries.to_vec())?;
        self.end_to_end(&trial, Stage::File, path, Format::CSV)
    }

    fn trial<W: Word>(
        &self,
        subject: Subject<'_>,
        engine: Engine,
        queries: Vec<Pair<W>>,
    ) -> Result<Trial<W>> {
        let (workload, is_sample) = match subject {
            Subject::Generated { workload, .. } => (workload.name(), false),
            Subject::File(_, all) => ("file", queries.len() < all.len()),
        };
        let (moves, expected) = (self.rule.move_list(), expected_answers(self.settings, &queries)?);
        Ok(Trial { workload, moves, engine, queries, is_sample, expected })
    }

    fn sized_queries<W: Word>(&self, subject: Subject<'_>, engine: Engine) -> Result<Vec<Pair<W>>> {
        match subject {
            Subject::File(_, queries) => {
                let solver = self.settings.clone().engine(engine).build()?;
                let sampler = match solver.table_direction(queries)? {
                    Some(direction) => Sampler::by_table(queries, direction),
                    None => Sampler::by_row(queries),
                };
                self.as_many_as_fit(engine, |rows| Ok(sampler.draw(rows)))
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

    /// Doubles the rows for as long as one thread would still get through them in time.
    fn as_many_as_fit<W: Word>(
        &self,
        engine: Engine,
        at_least: impl Fn(u64) -> Result<Vec<Pair<W>>>,
    ) -> Result<Vec<Pair<W>>> {
        let mut rows = 2;
        loop {
            let queries = at_least(rows)?;
            let (time, _) = self.time_kernel(engine, 1, &queries, &mut queries.clone())?;
            let count = queries.len() as u64;
            if 2 * time > self.time_per_run || count >= self.max_rows || count < rows {
                return Ok(queries);
            }
            rows = (2 * count).min(self.max_rows);
        }
    }

    /// The solver is new, so it has no tables at hand.
    fn time_kernel<W: Word>(
        &self,
        engine: Engine,
        threads: usize,
        queries: &[Pair<W>],
        answers: &mut [Pair<W>],
    ) -> Result<(Duration, Stats)> {
        let threads = Resources::new(NonZero::new(threads), self.memory).threads();
        let threads = NonZero::new(threads).unwrap_or(NonZero::<usize>::MIN);
        let solver =
            self.settings.clone().engine(engine).threads(threads).for_one_batch().build()?;
        let start = Instant::now();
        let solved = match size_of::<W>() {
            4 => solver.solve_batch(queries, cast_slice_mut::<_, [i32; 2]>(answers), &()),
            _ => solver.solve_batch(queries, cast_slice_mut::<_, [i64; 2]>(answers), &()),
        };
        solved.map_err(Error::flattened)?;
        Ok((start.elapsed(), solver.stats()))
    }

    fn kernel<W: Word>(&self, trial: &Trial<W>, threads: usize) -> Result<Measurement> {
        let mut answers = trial.queries.clone();
        trial.repeat(self.runs, Stage::Kernel, threads, 2 * size_of_val(&trial.queries[..]), || {
            answers.fill(Pair::default());
            let (time, stats) =
                self.time_kernel(trial.engine, threads, &trial.queries, &mut answers)?;
            let footprint = Footprint::new(&stats, None);
            Ok(Timed { time, copy_time: None, footprint, is_right: answers == trial.expected })
        })
    }

    fn on_scratch_file<W: Word>(
        &self,
        trial: &Trial<W>,
        stage: Stage,
        format: Format,
    ) -> Result<Vec<Measurement>> {
        let scratch = scratch_file()?;
        let input = scratch.path();
        let bytes = encode(format, &WriteOptions::queries(self.rule, true), trial)?;
        std::fs::write(input, bytes.as_bytes()).cannot("write", input.display())?;
        self.end_to_end(trial, stage, input, format)
    }

    fn end_to_end<W: Word>(
        &self,
        trial: &Trial<W>,
        stage: Stage,
        input: &Path,
        format: Format,
    ) -> Result<Vec<Measurement>> {
        let scratch = scratch_file()?;
        let output = scratch.path();
        let expected = encode(
            format,
            &WriteOptions::answers(format.default_fields(), self.rule, true),
            trial,
        )?;
        let bytes = input.metadata().cannot("read", input.display())?.len() as usize
            + expected.as_bytes().len();
        let measure = |&threads: &usize| {
            trial.repeat(self.runs, stage, threads, bytes, || {
                let start = Instant::now();
                let footprint = (self.solve)(&EndToEnd {
                    stage,
                    input,
                    output,
                    rule: self.rule,
                    format,
                    engine: trial.engine,
                    threads,
                })?;
                let time = start.elapsed();
                let answers = std::fs::read(output).cannot("read", output.display())?;
                std::fs::remove_file(output).cannot("remove", output.display())?;
                let (copy_time, is_right) =
                    (time_copy(input, output)?, answers == expected.as_bytes());
                Ok(Timed { time, copy_time, footprint, is_right })
            })
        };
        self.threads.iter().map(measure).collect()
    }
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

/// In memory where the system offers that, so that the disk is not what gets measured.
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

fn encode<W: Word>(format: Format, options: &WriteOptions, trial: &Trial<W>) -> Result<Encoded> {
    let encoder = format.encoder(options);
    let mut out = encoder.header(trial.queries.len() as u64);
    let chunk = Chunk::Wide(Pairs {
        queries: trial.queries.iter().copied().map(W::widen_pair).collect(),
        answers: trial.expected.iter().map(|answer| answer.map(|x| x.signed() as u64)).collect(),
    });
    encoder.encode(&Rows::plain(0, &chunk), &mut out)?;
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
