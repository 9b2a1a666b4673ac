//! Follows the chunks through the parts of an input: their lines, their counts and their warnings.

use crate::error::Result;
use crate::formats::{LaterSchemas, QueryReader};
use crate::rows::{LineKind, Notes, Schema, Tally, Warning};

/// What the parts that have ended add up to, besides their rows.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    pub skipped: [u64; LineKind::ALL.len()],
    pub warnings: Vec<Warning>,
}

/// The account of the part whose chunks are arriving.
pub struct Accounts {
    pub schema: Schema,
    pub tally: Tally,
    /// The line at which the next chunk starts.
    pub line: u64,
    /// Whether there are several parts, so that a remark must say which it is about.
    pub names_files: bool,
    part: usize,
    /// The good and bad rows of this part so far.
    rows: u64,
    later: LaterSchemas,
    remarks: Remarks,
}

impl Accounts {
    pub fn new(reader: &QueryReader) -> Self {
        let schema = reader.schema.clone();
        Self {
            tally: schema.tally.clone(),
            line: schema.first_line,
            schema,
            names_files: reader.has_several_parts(),
            part: 0,
            rows: 0,
            later: reader.later_schemas(),
            remarks: Remarks::default(),
        }
    }

    /// Moves on to the part that a chunk is from. Fails if one before it has a wrong count line.
    pub fn turn_to(&mut self, notes: &Notes) -> Result<()> {
        while self.part < notes.part.index {
            let next = self.later.pop().expect("a part is opened before it is read");
            self.start_part(next)?;
        }
        Ok(())
    }

    /// Adds a chunk, or fails if it ended in a fault.
    pub fn add(&mut self, notes: &Notes) -> Result<()> {
        self.turn_to(notes)?;
        self.schema.account_for(notes, self.line, &mut self.tally)?;
        self.line += notes.lines;
        self.rows += notes.data_rows;
        Ok(())
    }

    /// Closes the accounts, once every chunk has been added.
    pub fn finish(mut self) -> Result<Remarks> {
        while let Some(without_rows) = self.later.pop() {
            self.start_part(without_rows)?;
        }
        self.end_part()?;
        Ok(self.remarks)
    }

    fn start_part(&mut self, mut schema: Schema) -> Result<()> {
        self.end_part()?;
        self.remarks.warnings.append(&mut schema.warnings);
        self.tally = schema.tally.clone();
        self.line = schema.first_line;
        self.schema = schema;
        self.part += 1;
        self.rows = 0;
        Ok(())
    }

    fn end_part(&mut self) -> Result<()> {
        self.schema.check_count(self.rows)?;
        for kind in LineKind::ALL {
            self.remarks.skipped[kind as usize] += self.tally.skipped(kind);
        }
        for warning in self.tally.warnings(self.rows) {
            let warning =
                if self.names_files { warning.in_file(&self.schema.name) } else { warning };
            self.remarks.warnings.push(warning);
        }
        Ok(())
    }
}
