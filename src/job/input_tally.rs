//! Follows the chunks through the parts of an input, to know the line of each and to gather what the
//! user is told at the end.

use crate::error::{Diagnostic, Error, Result};
use crate::formats::{LaterSchemas, QueryReader};
use crate::rows::{Conflict, LineCounts, LineKind, Notes, Schema, Tally};

/// How far the chunks that have been added reach into an input.
pub struct InputTally {
    /// The part whose chunks are arriving.
    part: PartTally,
    later_parts: LaterSchemas,
    has_several_parts: bool,
    /// Those on the parts that have ended.
    warnings: Vec<Diagnostic>,
    /// The lines that were passed over in those parts.
    skipped: LineCounts,
}

struct PartTally {
    index: usize,
    schema: Schema,
    tally: Tally,
    /// The line at which the next chunk starts.
    line: u64,
    /// The good and bad rows so far.
    rows: u64,
}

impl PartTally {
    fn new(index: usize, schema: Schema) -> Self {
        Self { index, tally: schema.tally.clone(), line: schema.first_line, rows: 0, schema }
    }
}

impl InputTally {
    pub fn new(reader: &QueryReader) -> Self {
        Self {
            part: PartTally::new(0, reader.schema.clone()),
            later_parts: reader.later_schemas(),
            has_several_parts: reader.has_several_parts(),
            warnings: vec![],
            skipped: LineCounts::default(),
        }
    }

    /// The name of the current part, if there are several, so that a message must say which.
    pub fn file(&self) -> Option<&str> {
        self.has_several_parts.then_some(&self.part.schema.name)
    }

    /// The line at which the next chunk starts.
    pub fn line(&self) -> u64 {
        self.part.line
    }

    /// The error for a row on this `line` of the next chunk.
    pub fn bad_row(&self, line: u64, reason: Diagnostic) -> Error {
        self.part.schema.bad_row(self.part.line + line, reason)
    }

    /// Moves on to the part that the next chunk is from. Fails if an earlier part has a wrong count
    /// line.
    pub fn turn_to(&mut self, next: &Notes) -> Result<()> {
        while self.part.index < next.part.index {
            let schema = self.later_parts.pop().expect("a part is opened before it is read");
            self.start_part(schema)?;
        }
        Ok(())
    }

    /// The first number in the next chunk whose `.` or `,` contradicts an earlier one.
    pub fn find_conflict(&self, next: &Notes) -> Option<Conflict> {
        self.part.tally.find_conflict(&next.text, self.part.line)
    }

    /// Adds the chunk that it has turned to, or fails with the bad row that ends the run there.
    pub fn add(&mut self, next: &Notes) -> Result<()> {
        let part = &mut self.part;
        part.schema.account_for(next, part.line, &mut part.tally)?;
        part.line += next.lines;
        part.rows += next.data_rows;
        Ok(())
    }

    /// Ends the input, once every chunk has been added. Returns its warnings and skipped lines.
    pub fn finish(mut self) -> Result<(Vec<Diagnostic>, LineCounts)> {
        while let Some(without_rows) = self.later_parts.pop() {
            self.start_part(without_rows)?;
        }
        self.end_part()?;
        Ok((self.warnings, self.skipped))
    }

    fn start_part(&mut self, mut schema: Schema) -> Result<()> {
        self.end_part()?;
        self.warnings.append(&mut schema.warnings);
        self.part = PartTally::new(self.part.index + 1, schema);
        Ok(())
    }

    fn end_part(&mut self) -> Result<()> {
        let PartTally { schema, tally, rows, .. } = &self.part;
        schema.check_count(*rows)?;
        for kind in LineKind::ALL {
            self.skipped[kind as usize] += tally.skipped(kind);
        }
        for warning in tally.warnings(*rows) {
            self.warnings.push(schema.locate(warning, self.has_several_parts));
        }
        Ok(())
    }
}
