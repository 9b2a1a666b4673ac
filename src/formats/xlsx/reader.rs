//! Opens a workbook, and cuts the rows of its sheet into chunks.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use super::choice::choose_sheet;
use super::decoder::{SheetChunk, TableDecoder};
use super::rows::{Row, RowReader};
use super::setup;
use super::workbook::{NAME, Workbook};
use crate::error::{Error, Location, Result};
use crate::formats::guard::{Fault, guarded};
use crate::formats::reader::{ChunkSize, Next, RawChunk, ReadRequest, Reader};
use crate::io::{Input, RandomAccess};
use crate::rows::Schema;

/// The memory of the rows that are passed on together, and of those in a chunk.
const BATCH_BYTES: usize = 512 << 10;

/// Rows that have a value, or none at the end of the sheet.
type Batch = Result<VecDeque<Row>, Fault>;

struct SheetReader {
    /// The file and the sheet, for messages.
    place: String,
    kept_columns: usize,
    decoder: Arc<TableDecoder>,
    /// calamine's reader borrows its workbook, so both live on a thread of their own. `None` once
    /// the sheet has ended.
    batches: Option<Receiver<Batch>>,
    waiting: VecDeque<Row>,
    /// The index of the next row, and of the last that has a value.
    next_index: u32,
    last_index: u32,
    memory_used: u64,
}

pub fn open(
    input: &mut Input,
    request: &ReadRequest<'_>,
    schema: &mut Schema,
) -> Result<Box<dyn Reader>> {
    let file = RandomAccess::new(input)?;
    let opened = guarded(|| Workbook::open(&file, request.read.memory));
    let mut workbook = opened.map_err(|fault| fault.in_file(input.name(), NAME))?;
    schema.location = Location::Line;
    let sheet = choose_sheet(&mut workbook, request, schema)?;
    let decoder = match request.answers {
        Some(answers) => setup::for_answers(&sheet, answers, request.read.text.decimal, schema)?,
        None => setup::for_queries(&sheet, request, schema)?,
    };
    let last_index = sheet.last_rows.iter().flatten().copied().max().unwrap_or(0);
    // One stray cell far from the others would make a huge table of empty ones.
    let kept_cells = u64::from(last_index) * schema.kept_names.len() as u64;
    Fault::check_size("the sheet, with its empty cells,", kept_cells, request.read.memory)
        .map_err(|fault| fault.in_file(&schema.place(), NAME))?;

    let memory_used = workbook.bytes() + sheet.survey.bytes + 4 * BATCH_BYTES as u64;
    let (sender, batches) = sync_channel(1);
    let (next_index, ends, is_blank) = (decoder.start, decoder.ends(), sheet.top.is_empty());
    let send_all = move || {
        let sent = guarded(|| send_rows(workbook.rows(&sheet, ends)?, &sender));
        // Nobody listens if the run has ended.
        sender.send(sent.map(|()| VecDeque::new())).ok();
    };
    if !is_blank {
        thread::Builder::new().spawn(send_all).map_err(|error| Error::threads(1, error))?;
    }
    Ok(Box::new(SheetReader {
        place: schema.place(),
        kept_columns: schema.kept_names.len(),
        decoder: Arc::new(decoder),
        batches: (!is_blank).then_some(batches),
        waiting: VecDeque::new(),
        next_index,
        last_index,
        memory_used,
    }))
}

/// Sends the `rows`, for as long as they are taken.
fn send_rows(mut rows: RowReader<'_>, sender: &SyncSender<Batch>) -> Result<(), Fault> {
    loop {
        let (mut batch, mut bytes) = (VecDeque::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(row) = rows.next()?
        {
            bytes += row.bytes();
            batch.push_back(row);
        }
        if batch.is_empty() || sender.send(Ok(batch)).is_err() {
            return Ok(());
        }
    }
}

impl SheetReader {
    /// The row at `next_index`, unless neither it nor a later one has a value.
    fn next_row(&mut self) -> Result<Option<Row>, Fault> {
        loop {
            match self.waiting.front() {
                Some(row) if row.index < self.next_index => drop(self.waiting.pop_front()),
                Some(row) if row.index == self.next_index => return Ok(self.waiting.pop_front()),
                Some(_) => return Ok(Some(Row::empty(self.next_index))),
                None => {
                    let Some(batches) = self.batches.take() else { return Ok(None) };
                    self.waiting = batches.recv()??;
                    self.batches = (!self.waiting.is_empty()).then_some(batches);
                }
            }
        }
    }
}

impl Reader for SheetReader {
    fn read(&mut self, input: &mut Input, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        let (mut rows, mut bytes) = (vec![], 0);
        while rows.len() < size.rows && bytes < BATCH_BYTES {
            let next = self.next_row().map_err(|fault| fault.in_file(&self.place, NAME))?;
            let Some(row) = next else { break };
            // An empty cell takes memory once it is kept.
            bytes += row.bytes() + 8 * self.kept_columns;
            self.next_index += 1;
            rows.push(row);
        }
        let share = f64::from(self.next_index) / (f64::from(self.last_index) + 1.0);
        let file_size = input.file_size().unwrap_or(0) as f64;
        input.handle().reach((share.min(1.0) * file_size) as u64);
        let next = match rows.len() {
            0 => Next::End,
            _ if self.batches.is_some() => Next::Full(()),
            count => Next::of(count, size.rows),
        };
        raw.decoder = Some(Box::new(SheetChunk { rows, decoder: self.decoder.clone() }));
        Ok(next)
    }

    fn memory_used(&self) -> u64 {
        self.memory_used
    }
}
