//! Times the engines, alone and as whole runs, and checks every timed answer off the clock.

use std::num::NonZero;
use std::path::Path;
use std::time::{Duration, Instant};

use bytemuck::cast_slice_mut;

use super::expected::expected_answers;
use super::measurement::Trial;
use super::{Footprint, Generator, Measurement, Stage, Workload};
use crate::engine::Engine;
use crate::error::{Error, IoContext, Result};
use crate::format::{Encoded, Format, Rows, WriteOptions};
use crate::game::{Pair, Rule, Word};
use crate::io::Temporary;
use crate::pipeline::Resources;
use crate::solver::SolverBuilder;

/// Enough to hide the start of a process, and few enough for the files to stay in memory.
const MAX_ROWS: u64 = 1 << 21;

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
    /// A user's file and its queries, of which each engine gets as many as the time allows.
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
    /// The format of the answers and, but for the user's file, of the queries.
    pub format: Format,
    /// For `--engine`.
    pub engine: Engine,
    /// For `--threads`.
    pub threads: usize,
}

/// The settings that all cases share.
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
    /// Makes a whole run.
    pub solve: &'a dyn Fn(&EndToEnd<'_>) -> Result<Footprint>,
}

impl Bench<'_> {
    /// Measures `engine` at every stage and thread count. A wrong answer is an error.
    pub fn measure(&self, subject: Subject<'_>, engine: Engine) -> Result<Vec<Measurement>> {
        if self.rule.has_narrow_answers() {
            self.measure_as::<u32>(subject, engine)
        } else {
            self.measure_as::<u64>(subject, engine)
        }
    }

    fn measure_as<W: Word>(
        &self,
        subject: Subject<'_>,
        engine: Engine,
    ) -> Result<Vec<Measurement>> {
        let trial = self.trial(subject, engine, self.sized_queries::<W>(subject, engine)?)?;
        let mut all: Vec<_> = self
            .threads
            .iter()
            .map(|&threads| self.kernel(&trial, threads))
            .collect::<Result<_>>()?;
        let binary = if self.rule.has_narrow_answers() { Format::Bin32 } else { Format::Bin64 };
        for (stage, format) in [(Stage::Binary, binary), (Stage::Csv, Format::Csv)] {
            let scratch = scratch_file()?;
            let input = scratch.path();
            let bytes = encode(format, &WriteOptions::queries(self.rule, true), &trial)?;
            std::fs::write(input, bytes.as_bytes()).cannot("write", input.display())?;
            all.extend(self.end_to_end(&trial, stage, input, format, self.threads)?);
        }
        Ok(all)
    }

    /// Measures `engine` on the whole of a user's file, with all threads.
    pub fn measure_file(
        &self,
        path: &Path,
        queries: &[Pair<u64>],
        engine: Engine,
    ) -> Result<Vec<Measurement>> {
        let trial = self.trial(Subject::File(path, queries), engine, queries.to_vec())?;
        self.end_to_end(
            &trial,
            Stage::File,
            path,
            Format::Csv,
            &self.threads[self.threads.len() - 1..],
        )
    }

    fn trial<W: Word>(
        &self,
        subject: Subject<'_>,
        engine: Engine,
        queries: Vec<Pair<W>>,
    ) -> Result<Trial<W>> {
        let workload = match subject {
            Subject::Generated { workload, .. } => workload.name(),
            Subject::File(..) => "file",
        };
        Ok(Trial {
            workload,
            engine,
            expected: expected_answers(self.settings, &queries)?,
            queries,
        })
    }

    /// Doubles the rows for as long as one thread would still get through them in time.
    fn sized_queries<W: Word>(&self, subject: Subject<'_>, engine: Engine) -> Result<Vec<Pair<W>>> {
        let board = self.rule.board();
        let open_cells = (board.cells() - board.avoided().count()).max(1);
        let first_rows = |rows: u64| -> Result<Vec<Pair<W>>> {
            match subject {
                Subject::File(_, queries) => Ok(queries
                    .iter()
                    .take(rows as usize)
                    .map(|query| query.map(W::narrow))
                    .collect()),
                Subject::Generated { workload, distinct, seed, .. } => {
                    let scaled = (rows / ROWS_PER_SOURCE).clamp(1, open_cells);
                    let distinct = workload.has_distinct().then(|| distinct.unwrap_or(scaled));
                    Ok(Generator::new(workload, rows, distinct, seed, board)?
                        .queries(0..rows)
                        .collect())
                }
            }
        };
        if let Subject::Generated { count: Some(count), .. } = subject {
            return first_rows(count);
        }
        let resources = Resources::new(NonZero::new(1), self.memory);
        let mut rows = 2;
        loop {
            let queries = first_rows(rows)?;
            let (time, _) = self.time_kernel(engine, &resources, &queries, &mut queries.clone())?;
            if 2 * time > self.time_per_run || rows >= MAX_ROWS || (queries.len() as u64) < rows {
                return Ok(queries);
            }
            rows *= 2;
        }
    }

    /// Returns the time and the tables built. The solver is new, so it has no tables at hand.
    fn time_kernel<W: Word>(
        &self,
        engine: Engine,
        resources: &Resources,
        queries: &[Pair<W>],
        answers: &mut [Pair<W>],
    ) -> Result<(Duration, u64)> {
        let threads = NonZero::new(resources.threads()).unwrap_or(NonZero::<usize>::MIN);
        let solver = self.settings.clone().engine(engine).threads(threads).build()?;
        let start = Instant::now();
        let solved = match size_of::<W>() {
            4 => solver.solve_batch(queries, cast_slice_mut::<_, [i32; 2]>(answers), &()),
            _ => solver.solve_batch(queries, cast_slice_mut::<_, [i64; 2]>(answers), &()),
        };
        solved.map_err(Error::flattened)?;
        Ok((start.elapsed(), solver.stats().tables_built))
    }

    fn kernel<W: Word>(&self, trial: &Trial<W>, threads: usize) -> Result<Measurement> {
        let resources = Resources::new(NonZero::new(threads), self.memory);
        let mut answers = trial.queries.clone();
        trial.repeat(self.runs, Stage::Kernel, threads, 2 * size_of_val(&trial.queries[..]), || {
            answers.fill(Pair::default());
            let (time, tables_built) =
                self.time_kernel(trial.engine, &resources, &trial.queries, &mut answers)?;
            Ok((time, Footprint { tables_built, peak_memory: None }, answers == trial.expected))
        })
    }

    fn end_to_end<W: Word>(
        &self,
        trial: &Trial<W>,
        stage: Stage,
        input: &Path,
        format: Format,
        threads: &[usize],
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
                    format,
                    engine: trial.engine,
                    threads,
                })?;
                let time = start.elapsed();
                let answers = std::fs::read(output).cannot("read", output.display())?;
                std::fs::remove_file(output).cannot("remove", output.display())?;
                Ok((time, footprint, answers == expected.as_bytes()))
            })
        };
        threads.iter().map(measure).collect()
    }
}

/// In memory where the system offers that, so that the disk is not what gets measured.
fn scratch_file() -> Result<Temporary> {
    let in_memory = std::env::var_os("TMPDIR")
        .is_none()
        .then(|| Temporary::create_in(Path::new("/dev/shm")).ok());
    let created =
        in_memory.flatten().map_or_else(|| Temporary::create_in(&std::env::temp_dir()), Ok);
    Ok(created.cannot("create", "a temporary file")?.1)
}

fn encode<W: Word>(format: Format, options: &WriteOptions, trial: &Trial<W>) -> Result<Encoded> {
    let encoder = format.encoder(options);
    let mut out = encoder.header(trial.queries.len() as u64);
    encoder.encode(Rows::plain(0, &trial.queries, &trial.expected), &mut out)?;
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
            solve: &|run| {
                std::fs::write(run.output, [0; 16])
                    .cannot("write", "answers")
                    .map(|()| Footprint::default())
            },
        };
        let subject =
            Subject::Generated { workload: Workload::Far, count: Some(2), distinct: None, seed: 0 };
        let message = bench.measure(subject, Engine::Direct).unwrap_err().to_string();
        assert!(message.contains("binary stage, 1 threads: the answers are wrong"), "{message}");
    }
}
