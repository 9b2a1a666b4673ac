//! The columns that output can have.

use std::str::FromStr;

use bytemuck::{Pod, Zeroable};

use crate::game::{Pair, Word};

/// One value of an output row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The query's place among the input's data rows, from 0.
    Row,
    /// The source.
    N,
    /// The target.
    K,
    /// The least cost, or -1 if unreachable.
    Steps,
    /// The number of cheapest routes, or -1 for 2^63 or more.
    Ways,
    /// The first shortest route, as positions between spaces, or empty if there is none.
    Route,
    /// The name of the file that the query came from.
    File,
}

impl Field {
    /// Every field that is a number, in the order of declaration.
    pub const ALL: [Self; 5] = [Self::Row, Self::N, Self::K, Self::Steps, Self::Ways];
    /// The fields that are text.
    pub const TEXT: [Self; 2] = [Self::Route, Self::File];
    /// The fields of a query.
    pub const QUERY: &[Self] = &[Self::N, Self::K];
    /// The fields of an answer.
    pub const ANSWER: &[Self] = &[Self::Steps, Self::Ways];
    /// What a solution may be asked for.
    pub const GRADED: &[Self] = &[Self::Steps, Self::Ways, Self::Route];
    /// The fields of a query and its answer.
    pub const BOTH: &[Self] = &[Self::N, Self::K, Self::Steps, Self::Ways];

    /// The name in a list of fields and in headers.
    pub fn name(self) -> &'static str {
        ["row", "n", "k", "steps", "ways", "route", "file"][self as usize]
    }

    /// Whether `name` is its name, in any case.
    pub fn is_named(self, name: &[u8]) -> bool {
        name.eq_ignore_ascii_case(self.name().as_bytes())
    }

    /// Whether it is one of [`Self::ALL`].
    pub fn is_number(self) -> bool {
        !Self::TEXT.contains(&self)
    }

    /// This field of one row. Panics unless it is a number.
    #[inline(always)]
    pub fn value<W: Word>(self, row: u64, [n, k]: Pair<W>, [steps, ways]: Pair<W>) -> i64 {
        [row as i64, n.into() as i64, k.into() as i64, steps.signed(), ways.signed()][self as usize]
    }
}

impl FromStr for Field {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut fields = Self::ALL.into_iter().chain(Self::TEXT);
        let field = fields.find(|field| field.is_named(name.trim().as_bytes()));
        field.ok_or_else(|| "the fields are row, n, k, steps, ways, route and file".into())
    }
}

/// The numeric fields of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// Its place among the input's rows, from 0.
    pub number: u64,
    /// N and K.
    pub query: Pair<u64>,
    /// The steps and the ways, as the formats show them.
    pub answer: Pair<i64>,
}

impl Row {
    /// The value of `field`, unless that is text.
    pub fn get(&self, field: Field) -> Option<i64> {
        let answer = self.answer.map(i64::cast_unsigned);
        field.is_number().then(|| field.value(self.number, self.query, answer))
    }
}
