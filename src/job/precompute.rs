//! Builds whole tables in parallel and streams them to a file, in the order of their sources.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::table_encoder::TableEncoder;
use crate::error::{Error, Remedy, Result};
use crate::formats::{Encoder, Format, npy};
use crate::game::{Board, Positions};
use crate::io::Output;
use crate::observer::Observer;
use crate::rows::WriteOptions;
use crate::solver::{
    SearchAhead, Solver, SolverBuilder, Table, TableBuilder, Threads, for_each_in_order,
};
use crate::store;
use crate::sync::lock;
use crate::units::Bytes;

/// The size of the file is estimated from at most this many tables, and at most one in so many.
const MAX_SAMPLES: u64 = 8;
const TABLES_PER_SAMPLE: u64 = 16;

/// The sources that are listed at a time, if each is searched by itself.
const MAX_SOURCES_PER_ROUND: usize = 1 << 16;

const FEWER_SOURCES: &str = "ask for fewer sources";

/// An index is worth a mention if it is this many times as small as the tables, and those are large.
const FAR_SMALLER: u64 = 10;
const LARGE_FILE_BYTES: u64 = 64 << 20;

/// A precomputation that is known to fit the memory budget.
pub struct Precompute {
    solver: Solver,
    builder: TableBuilder,
    /// A format of answers, with one row for each source and target. `None` is our own `.hst`.
    format: Option<Format>,
    /// The tables that were built for the estimate, until their turn comes.
    samples: HashMap<u64, Table>,
}

impl Precompute {
    /// Refuses settings under which no table can be built.
    pub fn new(settings: SolverBuilder, format: Option<Format>) -> Result<Self> {
        // An engine that needs no table would be no help here.
        let remedy = || Remedy::RaiseMemoryOrLowerMax;
        let solver = settings.build().map_err(|error| error.with_memory_remedy(remedy))?;
        Ok(Self { builder: solver.table_builder()?, solver, format, samples: HashMap::new() })
    }

    /// Estimates the size of the file from a few of its tables, and refuses one that `output` has
    /// no room for.
    pub fn expected_size(&mut self, sources: &Positions, output: &Output) -> Result<u64> {
        let (rule, tables) = (self.solver.rule(), sources.count());
        let rows = tables.saturating_mul(rule.board().cells());
        if let Some(format) = self.format.filter(|format| format.has_typed_columns()) {
            // Its writer compresses the values, so only their size before that is known.
            let value_bytes = if rule.has_narrow_answers() { 4 } else { 8 };
            return Ok(rows.saturating_mul(value_bytes * format.default_fields().len() as u64));
        }
        check_room(output, rows, "the tables take at least", FEWER_SOURCES)?;

        let samples = (tables / TABLES_PER_SAMPLE).clamp(1, MAX_SAMPLES);
        let spacing = (tables / samples).max(1) as usize;
        let row_encoder =
            self.format.map(|format| format.encoder(&self.write_options(format, tables)));
        let other_bytes = match &row_encoder {
            Some(encoder) => encoder.header(rows).as_bytes().len() as u64,
            None => store::header(rule, tables).len() as u64 + store::directory_size(tables),
        };
        let (mut builder, mut encoder) = (self.builder.clone(), TableEncoder::new(row_encoder));
        let (mut sampled_bytes, mut room) = (0, self.solver.spare_bytes());
        for source in sources.iter().skip(spacing / 2).step_by(spacing).take(samples as usize) {
            let table = builder.build(source)?;
            encoder.start(&table)?;
            encoder.finish(&table, |stretch| {
                sampled_bytes += stretch.bytes().len() as u64;
                Ok(())
            })?;
            if table.packed.bytes() <= room || tables == 1 {
                room = room.saturating_sub(table.packed.bytes());
                self.samples.insert(source, table);
            }
        }
        let size = sampled_bytes / samples * tables + other_bytes;
        check_room(output, size, "the tables take about", FEWER_SOURCES).map(|()| size)
    }

    /// The rough size of the rule's index, if that is far smaller than the tables of `sources`, and
    /// those are all the cells.
    pub fn smaller_index_bytes(&self, sources: &Positions) -> Option<u64> {
        let cells = self.solver.rule().board().cells();
        // A cell of a table takes two bytes under nearly any rule.
        let table_bytes = cells.saturating_mul(cells).saturating_mul(2);
        if self.format.is_some() || sources.count() < cells || table_bytes < LARGE_FILE_BYTES {
            return None;
        }
        self.solver.likely_index_bytes().filter(|bytes| bytes * FAR_SMALLER < table_bytes)
    }

    /// Writes the file; `observer` counts tables. Returns whether some count was written as -1.
    pub fn write(
        mut self,
        sources: &Positions,
        output: &mut Output,
        observer: &dyn Observer,
    ) -> Result<bool> {
        let Some(format) = self.format else { return self.write_hst(sources, output, observer) };
        let mut writer = format.writer(output, &self.write_options(format, sources.count()))?;
        let ways_overflowed =
            self.for_each_table(sources, Some(writer.encoder()), observer, |table, encoder| {
                encoder.finish(table, |stretch| writer.write(&mut stretch.rows))
            })?;
        writer.finish(sources.count() * self.solver.rule().board().cells())?;
        Ok(ways_overflowed)
    }

    fn write_hst(
        mut self,
        sources: &Positions,
        output: &mut Output,
        observer: &dyn Observer,
    ) -> Result<bool> {
        let header = store::header(self.solver.rule(), sources.count());
        output.write(&header)?;
        let (mut offset, mut entries) = (header.len() as u64, vec![]);
        let ways_overflowed = self.for_each_table(sources, None, observer, |table, encoder| {
            let start = offset;
            encoder.finish(table, |stretch| {
                offset += stretch.bytes().len() as u64;
                output.write(stretch.bytes())
            })?;
            entries.push(encoder.entry(table.source(), start));
            Ok(())
        })?;
        output.write(&store::directory(&entries))?;
        Ok(ways_overflowed)
    }

    /// Builds the tables and starts encoding them in parallel, and hands each to `write` in order.
    fn for_each_table(
        &mut self,
        sources: &Positions,
        row_encoder: Option<Arc<dyn Encoder>>,
        observer: &dyn Observer,
        mut write: impl FnMut(&Table, &mut TableEncoder) -> Result<()> + Send,
    ) -> Result<bool> {
        let (samples, mut ways_overflowed) = (Mutex::new(&mut self.samples), false);
        let threads = Threads::private(self.solver.max_table_builders());
        let mut ahead = self.solver.search_ahead().filter(|ahead| ahead.pays_for(sources.count()));
        let mut sources = sources.iter().peekable();
        let round_len = ahead.as_ref().map_or(MAX_SOURCES_PER_ROUND, SearchAhead::capacity);
        while sources.peek().is_some() {
            let round: Vec<u64> = sources.by_ref().take(round_len).collect();
            if let Some(ahead) = &mut ahead {
                threads.install(|| {
                    ahead.search(&round);
                    Ok(())
                })?;
            }
            for_each_in_order(
                &threads,
                round.into_iter(),
                || (self.builder.clone(), TableEncoder::new(row_encoder.clone())),
                |(builder, encoder), source| {
                    if observer.is_cancelled() {
                        return Err(Error::Cancelled);
                    }
                    let sample = lock(&samples).remove(&source);
                    let build = || builder.build_or_copy(source, ahead.as_ref());
                    let table = sample.map_or_else(build, Ok)?;
                    encoder.start(&table)?;
                    Ok(table)
                },
                |(_, encoder), table| {
                    write(&table, encoder)?;
                    ways_overflowed |= encoder.ways_overflowed;
                    observer.advance(1);
                    Ok(())
                },
            )?;
        }
        Ok(ways_overflowed)
    }

    fn write_options(&self, format: Format, tables: u64) -> WriteOptions {
        let rule = self.solver.rule();
        let options = WriteOptions::answers(format.default_fields(), rule, true);
        let cells = rule.board().cells();
        WriteOptions { rows: Some(tables * cells), rows_per_table: Some(cells), ..options }
    }
}

/// The `.npy` array that labels the first axis of exported tables.
pub fn sources_to_npy(sources: &Positions) -> Vec<u8> {
    let mut bytes = npy::header("<i8", &[sources.count()]);
    bytes.extend(sources.iter().flat_map(u64::to_le_bytes));
    bytes
}

/// Refuses a file of `size` bytes that the disk has no room for. The message starts with `takes`.
pub(super) fn check_room(output: &Output, size: u64, takes: &str, advice: &str) -> Result<()> {
    let Some(free) = output.free_space().filter(|&free| size > free) else { return Ok(()) };
    let (size, free) = (Bytes(size), Bytes(free));
    let problem = format!("{takes} {size}, and the disk has {free} free; {advice}");
    Err(Error::data(output.name(), problem))
}

/// Reads `all`, or a list of positions on `board`.
pub fn parse_sources(list: &str, board: &Board) -> Result<Positions> {
    if list == "all" {
        return Ok(Positions::from_iter([board.min()..=board.max()]));
    }
    let sources: Positions = list.parse()?;
    for range in sources.ranges() {
        board.check(*range.end())?;
        board.check(*range.start())?;
    }
    Ok(sources)
}
