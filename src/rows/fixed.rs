//! Input that holds one end of each query, because the caller has fixed the other.
//!
//! A reader takes its one column for both N and K. The fixed end is then written over one of them.

use super::names::{Names, ROLE_NAMES, Roles};
use crate::error::{Diagnostic, Remedy};
use crate::game::{Pair, Word};

/// The end that all the queries share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedEnd {
    /// N, so that the input holds each K.
    Source(u64),
    /// K, so that the input holds each N.
    Target(u64),
}

impl FixedEnd {
    /// Its position on the board.
    pub fn position(self) -> u64 {
        let (Self::Source(position) | Self::Target(position)) = self;
        position
    }

    /// The end that the input holds: 0 for N and 1 for K.
    pub(crate) fn role_read(self) -> usize {
        usize::from(matches!(self, Self::Source(_)))
    }

    /// Writes it into each of `queries`.
    pub fn apply<Q: Word>(self, queries: &mut [Pair<Q>]) {
        let (role, position) = (1 - self.role_read(), Q::narrow(self.position()));
        for query in queries {
            query[role] = position;
        }
    }

    /// The only column that is named like the end to read, provided that none is named like the
    /// fixed end.
    pub(crate) fn named_column(self, names: &impl Names) -> Option<usize> {
        let candidates = Roles::default().candidates(names);
        match (&candidates[self.role_read()][..], &candidates[1 - self.role_read()][..]) {
            (&[column], []) => Some(column),
            _ => None,
        }
    }

    pub(crate) fn too_many_columns(self, width: usize) -> Diagnostic {
        let role = ROLE_NAMES[self.role_read()];
        Diagnostic::new(format!("expected one column, of {role}, but there are {width}"))
            .with_remedy(Remedy::ChooseOneColumn)
    }
}
