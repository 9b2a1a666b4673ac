//! The fast paths, for rows that are simple and good.
//!
//! A fast path never refuses a row. It stops there, and the next path tries: first vectors, then
//! machine words, and last the general path of the `RowParser`.

#[cfg(target_arch = "x86_64")]
mod plain_rows;
#[cfg(target_arch = "x86_64")]
mod two_columns;
mod words;

#[cfg(target_arch = "x86_64")]
use plain_rows::PlainRows;
#[cfg(target_arch = "x86_64")]
use two_columns::TwoColumns;
use words::WordParser;

use super::dialect::Dialect;
use super::split::Frame;
use crate::game::{Pair, Word};
use crate::rows::{KeptCells, MarkUses};
use crate::simd::Simd;

/// Rows taken by words before the vector path, which has just stopped, is tried again.
const ROWS_BETWEEN_TRIES: usize = 32;

/// The fast paths that suit one file.
pub struct FastParser {
    vectors: VectorParser,
    words: WordParser,
    simd: Simd,
}

enum VectorParser {
    None,
    #[cfg(target_arch = "x86_64")]
    TwoColumns(TwoColumns),
    #[cfg(target_arch = "x86_64")]
    PlainRows(PlainRows),
}

impl FastParser {
    /// `None` if rows have a frame, or kept cells must be trimmed or reordered.
    pub fn new(dialect: &Dialect, max: u64, simd: Simd) -> Option<Self> {
        let keeps_cells_as_they_come = dialect.kept.is_empty()
            || !dialect.pads_cells() && dialect.kept.is_sorted_by(|left, right| left < right);
        if dialect.syntax.frame != Frame::None || !keeps_cells_as_they_come {
            return None;
        }
        let vectors = match simd {
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2(proof) if TwoColumns::suits(dialect) => {
                VectorParser::TwoColumns(TwoColumns::new(proof, dialect, max))
            }
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2(proof) if PlainRows::suits(dialect) => {
                VectorParser::PlainRows(PlainRows::new(proof, dialect, max))
            }
            _ => VectorParser::None,
        };
        Some(Self { vectors, words: WordParser::new(dialect, max), simd })
    }

    /// Appends a query and its kept cells for each line at the start of `text` that it accepts, and
    /// returns the rest. It stops at a number that uses `.` or `,` in a way not in `noted_marks`.
    pub fn parse<'a, W: Word>(
        &mut self,
        mut text: &'a [u8],
        noted_marks: MarkUses,
        queries: &mut Vec<Pair<W>>,
        kept: &mut KeptCells,
    ) -> &'a [u8] {
        self.words.noted_marks = noted_marks;
        self.simd.run(
            #[inline(always)]
            || loop {
                text = match &mut self.vectors {
                    VectorParser::None => text,
                    #[cfg(target_arch = "x86_64")]
                    VectorParser::TwoColumns(parser) => parser.parse(text, queries),
                    #[cfg(target_arch = "x86_64")]
                    VectorParser::PlainRows(parser) => parser.parse(text, queries, kept),
                };
                for _ in 0..ROWS_BETWEEN_TRIES {
                    let Some((query, rest)) = self.words.parse_row(text, kept) else { return text };
                    queries.push(W::narrow_pair(query));
                    text = rest;
                }
            },
        )
    }
}
