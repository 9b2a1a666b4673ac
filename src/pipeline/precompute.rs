//! Builds whole tables in parallel and streams them to a file, in the order of their sources.

use std::sync::{Mutex, PoisonError};

use super::export::{Export, TableEncoder};
use super::ordered::{RowCounter, Stages, run_ordered};
use super::resources::Resources;
use super::sources::Sources;
use crate::engine::{Engine, Method, Plan, TableBuilder};
use crate::error::{Error, Remedy, Result};
use crate::format::Next;
use crate::game::Rule;
use crate::io::Output;
use crate::store::{Entry, Index};
use crate::sync::lock;
use crate::units::Bytes;

/// At most this many tables are built only to estimate the size, and at most one in sixteen.
const SAMPLES: u64 = 8;

/// A precomputation that is known to fit the memory budget.
pub struct Precompute<'a> {
    plan: Plan,
    method: Method,
    export: Export,
    resources: &'a Resources,
}

impl<'a> Precompute<'a> {
    /// `Engine::Auto` takes the fastest builder for the rule.
    pub fn new(
        rule: &Rule,
        engine: Engine,
        export: Export,
        resources: &'a Resources,
    ) -> Result<Self> {
        let engine = match engine {
            Engine::Auto if rule.has_default_moves() => Engine::Sweep,
            Engine::Auto => Engine::Bfs,
            other => other,
        };
        let plan = resources.plan(rule, engine).map_err(|error| match error {
            Error::Memory { what, needed, available, .. } => {
                Error::memory(what, needed, available, Remedy::RaiseMemoryOrLowerMax)
            }
            other => other,
        })?;
        let method = plan.method.ok_or_else(|| {
            let remedy = Remedy::UseEngine(vec!["auto", "bfs", "sweep"]);
            Error::setting("the direct engine builds no tables", remedy)
        })?;
        Ok(Self { plan, method, export, resources })
    }

    /// Estimates the size of the file from a few of its tables, and refuses one that `output` has
    /// no room for.
    pub fn expected_size(&self, sources: &Sources, output: &Output) -> Result<u64> {
        let (rule, tables) = (&self.plan.rule, sources.count());
        let refuse_beyond_disk = |size: u64, how| match output.free_space() {
            Some(free) if size > free => Err(Error::data(
                output.name(),
                format!(
                    "the tables take {how} {}, and the disk has {} free; ask for fewer sources",
                    Bytes(size),
                    Bytes(free)
                ),
            )),
            _ => Ok(size),
        };
        refuse_beyond_disk(tables.saturating_mul(rule.max() + 1), "at least")?;

        let samples = (tables / 16).clamp(1, SAMPLES);
        let spacing = (tables / samples).max(1) as usize;
        let (mut encoder, mut sampled_bytes) = (self.encoder(), 0);
        for source in sources.iter().skip(spacing / 2).step_by(spacing).take(samples as usize) {
            encoder.start(source)?;
            encoder.finish(0, |bytes| {
                sampled_bytes += bytes.len() as u64;
                Ok(())
            })?;
        }
        refuse_beyond_disk(
            sampled_bytes / samples * tables + self.export.overhead(rule, tables),
            "about",
        )
    }

    fn encoder(&self) -> TableEncoder<'_> {
        let builder =
            TableBuilder::new(self.plan.rule.clone(), self.method, self.plan.builder_budget);
        TableEncoder::new(&self.export, &self.plan, builder)
    }

    /// Writes the file; progress counts tables. Returns whether some count was written as -1.
    pub fn write(&self, sources: &Sources, output: &mut Output) -> Result<bool> {
        let header = self.export.header(&self.plan.rule, sources.count());
        output.write(&header)?;
        let file = Written {
            output,
            offset: header.len() as u64,
            entries: vec![],
            ways_overflowed: false,
        };
        let stages = Building {
            precompute: self,
            sources: Mutex::new(sources.iter()),
            file: Mutex::new(file),
        };
        run_ordered(&stages, self.plan.builders)?;
        let file = stages.file.into_inner().unwrap_or_else(PoisonError::into_inner);
        if matches!(self.export, Export::TableFile) {
            file.output.write(&Index::encode(&file.entries))?;
        }
        Ok(file.ways_overflowed)
    }
}

/// Builds and writes the table of each source.
struct Building<'a, I> {
    precompute: &'a Precompute<'a>,
    sources: Mutex<I>,
    file: Mutex<Written<'a>>,
}

/// The file so far.
struct Written<'a> {
    output: &'a mut Output,
    offset: u64,
    entries: Vec<Entry>,
    ways_overflowed: bool,
}

impl<'a, I: Iterator<Item = u64> + Send> Stages for Building<'a, I> {
    /// A source, and its table.
    type Worker = (u64, TableEncoder<'a>);

    fn new_worker(&self) -> Self::Worker {
        (0, self.precompute.encoder())
    }

    fn read(&self, (source, _): &mut Self::Worker) -> Result<Next> {
        Ok(Next::load(&mut *lock(&self.sources), source))
    }

    fn process(&self, (source, table): &mut Self::Worker, _: &mut RowCounter<'_>) -> Result<()> {
        table.start(*source)
    }

    fn write(&self, (_, table): &mut Self::Worker) -> Result<()> {
        let file = &mut *lock(&self.file);
        let entry = table.finish(file.offset, |bytes| {
            file.offset += bytes.len() as u64;
            file.output.write(bytes)
        })?;
        file.entries.push(entry);
        file.ways_overflowed |= table.ways_overflowed;
        self.precompute.resources.progress.advance();
        Ok(())
    }
}
