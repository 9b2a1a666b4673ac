//! Follows the chunks through the parts of an input, to know the line of each and to gather what the
//! user is told at the end.

use crate::error::{Diagnostic, Result};
use crate::formats::{LaterSchemas, QueryReader};
use crate::rows::{LineCounts, Notes, Schema, Tally};

/// How far the chunks that have been added reach into an input.
pub struct InputTally {
    /// The part whose chunks are arriving.
    pub part: Tally,
    part_index: usize,
    later_parts: LaterSchemas,
    has_several_parts: bool,
    /// Those on the parts that have ended.
    warnings: Vec<Diagnostic>,
    /// The lines that were passed over in those parts.
    skipped: LineCounts,
}

impl InputTally {
    pub fn new(reader: &QueryReader) -> Self {
        Self {
            part: Tally::new(reader.schema.clone()),
            part_index: 0,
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

    /// Moves on to the part that the next chunk is from. Fails if an earlier part has a wrong count
    /// line.
    pub fn turn_to(&mut self, next: &Notes) -> Result<()> {
        while self.part_index < next.part.index {
            let schema = self.later_parts.pop().expect("a part is opened before it is read");
            self.start_part(schema)?;
        }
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
        self.part = Tally::new(schema);
        self.part_index += 1;
        Ok(())
    }

    fn end_part(&mut self) -> Result<()> {
        for (total, count) in self.skipped.iter_mut().zip(self.part.skipped) {
            *total += count;
        }
        for warning in self.part.finish()? {
            self.warnings.push(self.part.schema.locate(warning, self.has_several_parts));
        }
        Ok(())
    }
}
