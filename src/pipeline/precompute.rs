//! Builds whole tables in parallel and streams them to a file, in the order of their sources.

use super::export::TableEncoder;
use super::{Export, Next, Resources, Sources, relay};
use crate::engine::{Engine, Method, Plan, TableBuilder};
use crate::error::{Error, Result};
use crate::game::Rule;
use crate::io::Output;
use crate::store::Index;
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
                Error::Memory { what, needed, available, remedy: "raise --memory or lower --max" }
            }
            other => other,
        })?;
        let method = plan.method.ok_or_else(|| {
            Error::Usage(
                "the direct engine builds no tables; use --engine auto, bfs or sweep".into(),
            )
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
        let (mut sources, mut offset) = (sources.iter(), header.len() as u64);
        let (mut entries, mut ways_overflowed) = (vec![], false);
        relay(
            (self.resources, self.plan.builders),
            || (0, self.encoder()),
            |(source, _)| Next::load(&mut sources, source),
            |(source, encoder), _| encoder.start(*source),
            |(_, encoder)| {
                let entry = encoder.finish(offset, |bytes| {
                    offset += bytes.len() as u64;
                    output.write(bytes)
                })?;
                entries.push(entry);
                ways_overflowed |= encoder.ways_overflowed;
                self.resources.progress.advance();
                Ok(())
            },
            || {},
        )?;
        if matches!(self.export, Export::TableFile) {
            output.write(&Index::encode(&entries))?;
        }
        Ok(ways_overflowed)
    }
}
