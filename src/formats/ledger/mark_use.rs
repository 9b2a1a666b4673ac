//! The meanings that `.` and `,` can have in a number.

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

    /// Whether a file with both uses leaves its thousands in doubt. `5.00` and `5,00` do not.
    pub fn contradicts(self, other: Self) -> bool {
        let is_at_odds = |grouping, other| match grouping {
            Self::GroupingPoint => matches!(other, Self::DecimalPoint | Self::GroupingComma),
            Self::GroupingComma => other == Self::DecimalComma,
            _ => false,
        };
        is_at_odds(self, other) || is_at_odds(other, self)
    }
}
