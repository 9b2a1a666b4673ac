//! The encoders' fast path: the numeric fields of many rows, side by side in one array.

use super::encoded::BLOCK;
use super::writer::Rows;
use crate::game::{Chunk, Pair, Pairs, Word};
use crate::rows::Field;

/// Between rejects, runs of rows can be too short to be worth setting up for.
const MIN_ROWS: usize = 64;

/// Whether [`for_each_block`] can take `rows`, and is worth it.
pub fn suit(rows: &Rows<'_>, fields: &[Field]) -> bool {
    let row_numbers_fit = match rows.chunk {
        Chunk::Narrow(_) => rows.first_row + (rows.range.len() as u64) < 1 << 31,
        Chunk::Wide(_) => true,
    };
    row_numbers_fit
        && rows.range.len() >= MIN_ROWS
        && fields.len() <= BLOCK
        && fields.iter().all(|field| field.is_number())
}

/// Hands `write` the `fields` of whole rows, at most [`BLOCK`] values at a time. `pairs` is the
/// content of their chunk.
pub fn for_each_block<W: Word>(
    rows: &Rows<'_>,
    pairs: &Pairs<W>,
    fields: &[Field],
    mut write: impl FnMut(&[W]),
) {
    let rows_per_block = BLOCK / fields.len();
    let queries = pairs.queries[rows.range.clone()].chunks(rows_per_block);
    let answers = pairs.answers[rows.range.clone()].chunks(rows_per_block);
    let (mut block, mut first_row) = ([W::default(); BLOCK], rows.first_row);
    for (queries, answers) in queries.zip(answers) {
        let block = &mut block[..queries.len() * fields.len()];
        write(match fields {
            Field::QUERY => queries.as_flattened(),
            Field::ANSWER => answers.as_flattened(),
            Field::BOTH => interleave(queries, answers, block),
            _ => gather(fields, first_row, queries, answers, block),
        });
        first_row += rows_per_block as u64;
    }
}

#[inline(always)]
fn interleave<'a, W: Word>(
    queries: &[Pair<W>],
    answers: &[Pair<W>],
    block: &'a mut [W],
) -> &'a [W] {
    let slots = block.as_chunks_mut().0.as_chunks_mut().0;
    for ((slot, &query), &answer) in slots.iter_mut().zip(queries).zip(answers) {
        *slot = [query, answer];
    }
    block
}

#[inline(always)]
fn gather<'a, W: Word>(
    fields: &[Field],
    first_row: u64,
    queries: &[Pair<W>],
    answers: &[Pair<W>],
    block: &'a mut [W],
) -> &'a [W] {
    for (column, field) in fields.iter().enumerate() {
        let slots = block.chunks_exact_mut(fields.len()).zip(first_row..);
        for ((slots, row), (&query, &answer)) in slots.zip(queries.iter().zip(answers)) {
            slots[column] = W::narrow(field.value(row, query, answer) as u64);
        }
    }
    block
}
