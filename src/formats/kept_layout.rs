//! Changes the kept columns that a reader gives: their order, and what is added to them.

use super::open_file::OpenFile;
use crate::error::{Error, Result};
use crate::rows::{KeptCells, Schema, find_name, quote};

/// Where the cells of a kept column come from.
#[derive(PartialEq)]
pub enum Origin {
    /// The kept column of the reader that has this index.
    Reader(usize),
    /// The same text in every row.
    Constant(Vec<u8>),
}

pub struct KeptLayout {
    pub origins: Vec<Origin>,
    /// How many columns the reader keeps.
    reader_width: usize,
}

impl KeptLayout {
    /// The columns as a reader with this `schema` gives them.
    pub fn unchanged(schema: &Schema) -> Self {
        let reader_width = schema.kept_names.len();
        Self { origins: (0..reader_width).map(Origin::Reader).collect(), reader_width }
    }

    /// Puts the kept columns of a later `part` in the order of those of the `first`. N and K are
    /// matched by their role, and the others by their names.
    pub fn matching(part: &Schema, first: &Schema) -> Result<Self> {
        let reader_width = part.kept_names.len();
        let (mut names, mut unplaced) = (part.kept_names.clone(), Vec::from_iter(0..reader_width));
        let mut origins = vec![];
        for name in &first.kept_names {
            let role = end_names(first).iter().position(|end| end == name);
            let by_role = role.and_then(|role| find_name(&names, &end_names(part)[role]));
            let Some(at) = by_role.or_else(|| find_name(&names, name)) else { break };
            names.remove(at);
            origins.push(Origin::Reader(unplaced.remove(at)));
        }
        if origins.len() == first.kept_names.len() && unplaced.is_empty() {
            return Ok(Self { origins, reader_width });
        }
        let problem = format!(
            "the columns to copy are {} here, but {} in {}; give the parts the same columns, or \
             solve each by itself",
            quote(&part.kept_names.join(&b',')),
            quote(&first.kept_names.join(&b',')),
            first.name
        );
        Err(Error::data(&part.name, problem))
    }

    pub fn apply_to(self, file: &mut OpenFile) {
        if self.origins != Vec::from_iter((0..self.reader_width).map(Origin::Reader)) {
            file.change_chunks(move |chunk, notes| self.rearrange(&mut notes.kept, chunk.rows()));
        }
    }

    fn rearrange(&self, kept: &mut KeptCells, rows: usize) {
        #[cfg(feature = "columnar")]
        if let Some(typed) = &mut kept.columns {
            let index = |origin: &Origin| match origin {
                Origin::Reader(index) => *index,
                Origin::Constant(_) => unreachable!("a columnar reader adds its own constants"),
            };
            let indices: Vec<_> = self.origins.iter().map(index).collect();
            typed.rows = typed.rows.project(&indices).expect("the reader keeps these columns");
            return;
        }
        let old = std::mem::take(kept);
        for row in 0..rows {
            for origin in &self.origins {
                match origin {
                    Origin::Reader(column) => {
                        kept.push_from(&old, row * self.reader_width + column)
                    }
                    Origin::Constant(text) => kept.push(text),
                }
            }
        }
    }
}

/// The names that N and K have among the kept columns. A table with no header is given these.
fn end_names(schema: &Schema) -> [Vec<u8>; 2] {
    schema.end_names.clone().unwrap_or_else(|| [b"n".into(), b"k".into()])
}
