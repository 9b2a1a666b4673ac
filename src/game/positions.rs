//! A set of positions, as people list them: `13,40-49`.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::units::parse_count;

/// A set of positions, held as ranges.
///
/// ```
/// use hideseek::Positions;
///
/// let positions: Positions = "40-49, 13, 50".parse()?;
/// assert_eq!(positions.to_string(), "13,40-50");
/// assert!(positions.contains(45) && !positions.contains(14));
/// assert_eq!(positions, Positions::from_iter([13..=13, 40..=50]));
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Positions {
    /// The ranges are ascending, and no two overlap or touch.
    ranges: Vec<RangeInclusive<u64>>,
}

impl Positions {
    /// The union of `parts`, which may be in any order.
    fn union_of(mut parts: Vec<RangeInclusive<u64>>) -> Self {
        parts.retain(|range| !range.is_empty());
        parts.sort_unstable_by_key(|range| *range.start());
        let mut ranges: Vec<RangeInclusive<u64>> = vec![];
        for range in parts {
            match ranges.last_mut() {
                Some(last) if *range.start() <= last.end().saturating_add(1) => {
                    *last = *last.start()..=*last.end().max(range.end());
                }
                _ => ranges.push(range),
            }
        }
        Self { ranges }
    }

    /// The fewest ranges that make up the set, ascending.
    pub fn ranges(&self) -> &[RangeInclusive<u64>] {
        &self.ranges
    }

    /// Whether there is no position.
    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    /// How many positions there are, up to `u64::MAX`.
    pub fn count(&self) -> u64 {
        let mut count = 0u64;
        for range in &self.ranges {
            count = count.saturating_add(range.end() - range.start()).saturating_add(1);
        }
        count
    }

    /// Whether `position` is one of them, in logarithmic time.
    #[inline]
    pub fn contains(&self, position: u64) -> bool {
        let first_not_below = self.ranges.partition_point(|range| *range.end() < position);
        self.ranges.get(first_not_below).is_some_and(|range| *range.start() <= position)
    }

    /// Each position, ascending.
    pub fn iter(&self) -> impl Iterator<Item = u64> + Send {
        self.ranges.iter().cloned().flatten()
    }
}

impl FromIterator<RangeInclusive<u64>> for Positions {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u64>>>(ranges: I) -> Self {
        Self::union_of(ranges.into_iter().collect())
    }
}

impl FromIterator<u64> for Positions {
    fn from_iter<I: IntoIterator<Item = u64>>(positions: I) -> Self {
        positions.into_iter().map(|position| position..=position).collect()
    }
}

/// Reads a list like `0-999,5k`. A range includes both its ends.
impl FromStr for Positions {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        list.split(',').map(parse_range).collect::<Result<_, _>>().map_err(Error::Usage)
    }
}

fn parse_range(item: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = item.split_once('-').unwrap_or((item, item));
    let range = parse_count(first.trim())?..=parse_count(last.trim())?;
    if range.is_empty() { Err(format!("`{item}` runs backwards")) } else { Ok(range) }
}

impl fmt::Display for Positions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, range) in self.ranges.iter().enumerate() {
            write!(formatter, "{}{}", if index > 0 { "," } else { "" }, range.start())?;
            if range.end() > range.start() {
                write!(formatter, "-{}", range.end())?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_sorted_and_merged() {
        let positions: Positions = "5k, 7-9,0-3,2,4,8-12".parse().unwrap();
        assert_eq!((positions.to_string().as_str(), positions.count()), ("0-4,7-12,5000", 12));
        assert_eq!(positions.iter().collect::<Positions>(), positions);
        assert!((0..6000).filter(|&position| positions.contains(position)).eq(positions.iter()));
        for list in ["", "9-7", "-5", "1,,2", "x"] {
            assert!(list.parse::<Positions>().is_err(), "{list}");
        }
    }
}
