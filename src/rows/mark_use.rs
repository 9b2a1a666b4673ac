//! The meanings of `.` and `,` in numbers, which must not contradict each other within a file.

use serde::{Deserialize, Serialize};

/// A meaning that a number gives to `.` or `,`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MarkUse {
    DecimalPoint,
    DecimalComma,
    GroupingPoint,
    GroupingComma,
}

impl MarkUse {
    pub const ALL: [Self; 4] =
        [Self::DecimalPoint, Self::DecimalComma, Self::GroupingPoint, Self::GroupingComma];

    /// Whether both uses in one file make it unclear what separates thousands. Two decimal marks,
    /// as in `5.00` and `5,00`, do not.
    pub fn contradicts(self, other: Self) -> bool {
        let is_at_odds = |grouping, other| match grouping {
            Self::GroupingPoint => matches!(other, Self::DecimalPoint | Self::GroupingComma),
            Self::GroupingComma => other == Self::DecimalComma,
            _ => false,
        };
        is_at_odds(self, other) || is_at_odds(other, self)
    }
}

/// A set of [`MarkUse`].
#[derive(Clone, Copy, Debug, Default)]
pub struct MarkUses(u8);

impl From<MarkUse> for MarkUses {
    fn from(usage: MarkUse) -> Self {
        Self(1 << usage as u8)
    }
}

impl MarkUses {
    /// Whether every use in `other` is in this set.
    pub fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    /// Returns whether `usage` is new.
    pub fn insert(&mut self, usage: MarkUse) -> bool {
        let is_new = !self.includes(usage.into());
        self.0 |= Self::from(usage).0;
        is_new
    }
}

/// The uses in one number. `groups` is its whole part if that has thousands marks, and else empty.
#[inline]
pub fn mark_uses(groups: &[u8], mark_and_fraction: &[u8]) -> MarkUses {
    let mut uses = match mark_and_fraction {
        // pandas writes `5.0` in any locale, and the fast path reads it without noting it.
        [] | b".0" => MarkUses::default(),
        [b'.', ..] => MarkUse::DecimalPoint.into(),
        _ => MarkUse::DecimalComma.into(),
    };
    match groups.iter().find(|byte| !byte.is_ascii_digit()) {
        Some(b'.') => uses.insert(MarkUse::GroupingPoint),
        Some(b',') => uses.insert(MarkUse::GroupingComma),
        _ => false,
    };
    uses
}
