//! Builds whole tables in parallel and streams them to a file, in the order of their sources.

use std::collections::HashMap;
use std::sync::Mutex;

use super::export::{Export, TableEncoder, write_options};
use super::resources::Progress;
use crate::error::{Error, Remedy, Result};
use crate::formats::Writer;
use crate::game::Positions;
use crate::io::Output;
use crate::observer::Observer;
use crate::solver::{Solver, SolverBuilder, Table, TableBuilder, Threads, for_each_in_order};
use crate::store::{Entry, Index};
use crate::sync::lock;
use crate::units::Bytes;

/// The size of the file is estimated from at most this many tables, and at most one in so many.
const MAX_SAMPLES: u64 = 8;
const TABLES_PER_SAMPLE: u64 = 16;

/// A precomputation that is known to fit the memory budget.
pub struct Precompute {
    solver: Solver,
    builder: TableBuilder,
    export: Export,
    /// The tables that were built for the estimate, until their turn comes.
    samples: HashMap<u64, Table>,
}

impl Precompute {
    /// Refuses settings under which no table can be built.
    pub fn new(settings: SolverBuilder, export: Export) -> Result<Self> {
        let solver = settings.build().map_err(|error| match error {
            // An engine that needs no table would be no help here.
            Error::Memory { what, needed, available, .. } => {
                Error::memory(what, needed, available, Remedy::RaiseMemoryOrLowerMax)
            }
            other => other,
        })?;
        Ok(Self { builder: solver.table_builder()?, solver, export, samples: HashMap::new() })
    }

    /// Whether the format packs its values, so that the file may be far smaller than expected.
    pub fn is_packed(&self) -> bool {
        self.export.unpacked_row_bytes().is_some()
    }

    /// Estimates the size of the file from a few of its tables, and refuses one that `output` has
    /// no room for.
    pub fn expected_size(&mut self, sources: &Positions, output: &Output) -> Result<u64> {
        let (rule, tables) = (self.solver.rule(), sources.count());
        let rows = tables.saturating_mul(rule.board().cells());
        if let Some(row_bytes) = self.export.unpacked_row_bytes() {
            return Ok(rows.saturating_mul(row_bytes));
        }
        check_room(output, rows, "at least")?;

        let samples = (tables / TABLES_PER_SAMPLE).clamp(1, MAX_SAMPLES);
        let spacing = (tables / samples).max(1) as usize;
        let (mut builder, mut encoder) = (self.builder.clone(), TableEncoder::new(&self.export));
        let (mut sampled_bytes, mut room) = (0, self.solver.spare_bytes());
        for source in sources.iter().skip(spacing / 2).step_by(spacing).take(samples as usize) {
            let table = builder.build(source)?;
            encoder.start(&table)?;
            encoder.finish(&table, 0, |bytes| {
                sampled_bytes += bytes.len() as u64;
                Ok(())
            })?;
            if table.packed.bytes() <= room || tables == 1 {
                room = room.saturating_sub(table.packed.bytes());
                self.samples.insert(source, table);
            }
        }
        let size = sampled_bytes / samples * tables + self.export.overhead(rule, tables);
        check_room(output, size, "about").map(|()| size)
    }

    /// Writes the file; progress counts tables. Returns whether some count was written as -1.
    pub fn write(
        self,
        sources: &Positions,
        output: &mut Output,
        progress: &Progress,
    ) -> Result<bool> {
        let rule = self.solver.rule();
        let (export, mut sink) = match self.export {
            Export::Typed { format, .. } => {
                let writer = format.writer(output, &write_options(format, rule))?;
                (Export::Rows(format, writer.encoder()), TableOutput::Rows(writer))
            }
            export => {
                let header = export.header(rule, sources.count());
                output.write(&header)?;
                (
                    export,
                    TableOutput::Bytes { output, offset: header.len() as u64, entries: vec![] },
                )
            }
        };
        let (samples, mut ways_overflowed) = (Mutex::new(self.samples), false);
        for_each_in_order(
            &Threads::private(self.solver.max_table_builders()),
            sources.iter(),
            || Worker { builder: self.builder.clone(), encoder: TableEncoder::new(&export) },
            |worker, source| {
                let sample = lock(&samples).remove(&source);
                let table = sample.map_or_else(|| worker.builder.build(source), Ok)?;
                worker.encoder.start(&table)?;
                Ok(table)
            },
            |worker, table| {
                sink.write(&table, &mut worker.encoder)?;
                ways_overflowed |= worker.encoder.ways_overflowed;
                progress.advance(1);
                Ok(())
            },
        )?;
        match sink {
            TableOutput::Rows(mut writer) => {
                writer.finish(sources.count() * rule.board().cells())?
            }
            TableOutput::Bytes { output, entries, .. } if matches!(export, Export::TableFile) => {
                output.write(&Index::encode(&entries))?
            }
            TableOutput::Bytes { .. } => {}
        }
        Ok(ways_overflowed)
    }
}

/// `how` says whether `size` is a bound or an estimate.
fn check_room(output: &Output, size: u64, how: &str) -> Result<()> {
    let Some(free) = output.free_space().filter(|&free| size > free) else { return Ok(()) };
    let (size, free) = (Bytes(size), Bytes(free));
    let problem = format!(
        "the tables take {how} {size}, and the disk has {free} free; ask for fewer sources"
    );
    Err(Error::data(output.name(), problem))
}

/// One thread's table and buffers.
struct Worker<'a> {
    builder: TableBuilder,
    encoder: TableEncoder<'a>,
}

/// The file so far.
enum TableOutput<'a> {
    Bytes { output: &'a mut Output, offset: u64, entries: Vec<Entry> },
    Rows(Box<dyn Writer + 'a>),
}

impl TableOutput<'_> {
    /// Adds the table that `encoder` has started.
    fn write(&mut self, table: &Table, encoder: &mut TableEncoder<'_>) -> Result<()> {
        match self {
            Self::Bytes { output, offset, entries } => {
                entries.push(encoder.finish(table, *offset, |bytes| {
                    *offset += bytes.len() as u64;
                    output.write(bytes)
                })?);
                Ok(())
            }
            Self::Rows(writer) => encoder.finish_rows(table, &mut **writer),
        }
    }
}
