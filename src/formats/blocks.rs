//! The encoders' fast path: the fields of many rows, laid end to end in one type.

use bytemuck::cast_slice;

use super::encoded::BLOCK;
use super::writer::Rows;
use crate::game::{Pair, Word};
use crate::rows::Field;

/// Between rejects, runs of rows can be too short to be worth setting up for.
const MIN_ROWS: usize = 64;

/// Whether [`for_each_block`] can take `rows`, and is worth it.
pub fn suit<Q, A>(rows: &Rows<'_, Q, A>, fields: &[Field]) -> bool {
    let numbers_fit = size_of::<A>() == 8 || rows.first_row + (rows.range.len() as u64) < 1 << 31;
    numbers_fit
        && rows.range.len() >= MIN_ROWS
        && fields.len() <= BLOCK
        && fields.iter().all(|field| field.is_number())
}

/// Hands `write` the `fields` of whole rows, at most [`BLOCK`] values at a time.
pub fn for_each_block<Q: Word, A: Word>(
    rows: &Rows<'_, Q, A>,
    fields: &[Field],
    mut write: impl FnMut(&[A]),
) {
    let rows_per_block = BLOCK / fields.len();
    let queries = rows.queries[rows.range.clone()].chunks(rows_per_block);
    let answers = rows.answers[rows.range.clone()].chunks(rows_per_block);
    let (mut block, mut first_row) = ([A::default(); BLOCK], rows.first_row);
    for (queries, answers) in queries.zip(answers) {
        let block = &mut block[..queries.len() * fields.len()];
        write(match fields {
            Field::QUERY if size_of::<Q>() == size_of::<A>() => cast_slice(queries),
            Field::ANSWER => answers.as_flattened(),
            Field::BOTH => interleave(queries, answers, block),
            _ => gather(fields, first_row, queries, answers, block),
        });
        first_row += rows_per_block as u64;
    }
}

#[inline(always)]
fn interleave<'a, Q: Word, A: Word>(
    queries: &[Pair<Q>],
    answers: &[Pair<A>],
    block: &'a mut [A],
) -> &'a [A] {
    let slots = block.as_chunks_mut().0.as_chunks_mut().0;
    slots.iter_mut().zip(queries).zip(answers).for_each(|((slot, &[n, k]), &answer)| {
        *slot = [[A::narrow(n.into()), A::narrow(k.into())], answer];
    });
    block
}

#[inline(always)]
fn gather<'a, Q: Word, A: Word>(
    fields: &[Field],
    first_row: u64,
    queries: &[Pair<Q>],
    answers: &[Pair<A>],
    block: &'a mut [A],
) -> &'a [A] {
    for (column, field) in fields.iter().enumerate() {
        let slots = block.chunks_exact_mut(fields.len()).zip(first_row..);
        for ((slots, row), (&query, &answer)) in slots.zip(queries.iter().zip(answers)) {
            slots[column] = A::narrow(field.value(row, query, answer) as u64);
        }
    }
    block
}
