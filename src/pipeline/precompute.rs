//! Builds whole tables in parallel and streams them to a file, in the order of their sources.

use super::export::{Built, Stretch};
use super::{Export, Next, Resources, Sources, relay};
use crate::engine::{Engine, Method, Plan, TableBuilder};
use crate::error::{Error, Result};
use crate::game::Rule;
use crate::io::Output;
use crate::store::{Entry, Index};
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

/// One thread's table, with its first stretch encoded ahead of its turn to be written.
struct Carried {
    builder: TableBuilder,
    source: u64,
    stretch: Stretch,
    checksum: crc32fast::Hasher,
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
        let (mut carried, mut sampled_bytes) = (self.carried(), 0);
        for source in sources.iter().skip(spacing / 2).step_by(spacing).take(samples as usize) {
            let table = Built::new(rule, source, carried.builder.build(source)?, self.plan.simd);
            for targets in Export::stretches(rule) {
                self.export.encode(&table, targets, &mut carried.stretch)?;
                sampled_bytes += self.export.bytes(&carried.stretch).len() as u64;
            }
        }
        refuse_beyond_disk(
            sampled_bytes / samples * tables + self.export.overhead(rule, tables),
            "about",
        )
    }

    fn carried(&self) -> Carried {
        let builder =
            TableBuilder::new(self.plan.rule.clone(), self.method, self.plan.builder_budget);
        Carried {
            builder,
            source: 0,
            stretch: Stretch::default(),
            checksum: crc32fast::Hasher::new(),
        }
    }

    /// Writes the file; progress counts tables. Returns whether some count was written as -1.
    pub fn write(&self, sources: &Sources, output: &mut Output) -> Result<bool> {
        let (rule, simd, export) = (&self.plan.rule, self.plan.simd, &self.export);
        let header = export.header(rule, sources.count());
        output.write(&header)?;
        let (mut sources, mut offset) = (sources.iter(), header.len() as u64);
        let (mut entries, mut ways_overflowed) = (vec![], false);
        let encode = |table: &Built<'_>,
                      targets,
                      stretch: &mut Stretch,
                      checksum: &mut crc32fast::Hasher| {
            export.encode(table, targets, stretch)?;
            if matches!(export, Export::TableFile) {
                checksum.update(export.bytes(stretch));
            }
            Ok(())
        };
        relay(
            (self.resources, self.plan.builders),
            || (self.carried(), None),
            |(carried, _)| {
                Ok(sources
                    .next()
                    .map(|source| carried.source = source)
                    .map_or(Next::End, |()| Next::Full))
            },
            |(Carried { builder, source, stretch, checksum }, layout), _| {
                let table = Built::new(rule, *source, builder.build(*source)?, simd);
                *layout = Some(table.layout);
                Export::stretches(rule)
                    .take(1)
                    .try_for_each(|targets| encode(&table, targets, stretch, checksum))
            },
            |(Carried { builder, source, stretch, checksum }, layout)| {
                let layout = layout.expect("the table has been built");
                output.write(export.bytes(stretch))?;
                if Export::stretches(rule).nth(1).is_some() {
                    let table = Built::new(rule, *source, builder.last(), simd);
                    for targets in Export::stretches(rule).skip(1) {
                        encode(&table, targets, stretch, checksum)?;
                        output.write(export.bytes(stretch))?;
                    }
                }
                let checksum = std::mem::take(checksum).finalize();
                entries.push(Entry { source: *source, offset, checksum, layout });
                offset += (rule.max() + 1) * u64::from(layout.bytes);
                ways_overflowed |= stretch.ways_overflowed;
                self.resources.progress.reach(entries.len() as u64);
                Ok(())
            },
            || {},
        )?;
        if matches!(export, Export::TableFile) {
            output.write(&Index::encode(&entries))?;
        }
        Ok(ways_overflowed)
    }
}
