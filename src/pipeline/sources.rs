//! A list of sources, written out or taken from a query file.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

use super::job::for_each_query;
use super::resources::Resources;
use crate::error::{Error, Result};
use crate::format::{QueryReader, Warning, npy};
use crate::game::Rule;
use crate::units::parse_count;

/// Distinct positions, as ascending ranges with gaps between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sources(Vec<RangeInclusive<u64>>);

impl Sources {
    /// Parses `all`, or a list like `0-999,5000` with the ends included, on the board of `rule`.
    pub fn parse(list: &str, rule: &Rule) -> Result<Self> {
        if list == "all" {
            return Ok(Self(vec![0..=rule.max()]));
        }
        let position = |text: &str| parse_count(text.trim()).map_err(Error::Usage);
        let mut ranges = vec![];
        for item in list.split(',') {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let range = position(first)?..=position(last)?;
            rule.check_position(*range.end())?;
            if range.is_empty() {
                return Err(Error::Usage(format!("`{item}` runs backwards")));
            }
            ranges.push(range);
        }
        Ok(Self::merged(ranges))
    }

    /// The sources that occur in a query file, and what in it may have been meant otherwise.
    pub fn of_queries(
        reader: QueryReader,
        rule: &Rule,
        resources: &Resources,
    ) -> Result<(Self, Vec<Warning>)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let report = for_each_query(reader, rule, resources, |[n, _]| {
            seen.insert(n);
        })?;
        Ok((seen.into_iter().collect(), report.warnings()))
    }

    fn merged(mut ranges: Vec<RangeInclusive<u64>>) -> Self {
        ranges.sort_unstable_by_key(|range| *range.start());
        ranges.dedup_by(|next, kept| {
            let touches = *next.start() <= kept.end() + 1;
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
        Self(ranges)
    }

    /// How many there are.
    pub fn count(&self) -> u64 {
        self.0.iter().map(|range| range.end() - range.start() + 1).sum()
    }

    /// As the `.npy` array that labels the first axis of exported tables.
    pub fn to_npy(&self) -> Vec<u8> {
        let mut bytes = npy::header("<i8", &[self.count()]);
        bytes.extend(self.iter().flat_map(u64::to_le_bytes));
        bytes
    }

    /// Each, ascending.
    pub fn iter(&self) -> impl Iterator<Item = u64> + Send {
        self.0.iter().cloned().flatten()
    }
}

impl FromIterator<u64> for Sources {
    fn from_iter<I: IntoIterator<Item = u64>>(sources: I) -> Self {
        Self::merged(
            BTreeSet::from_iter(sources).into_iter().map(|source| source..=source).collect(),
        )
    }
}

/// Reads as [`Sources::parse`] takes it.
impl fmt::Display for Sources {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, range) in self.0.iter().enumerate() {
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
        let sources = Sources::parse("5k, 7-9,0-3,2,4,8-12", &Rule::default()).unwrap();
        assert_eq!((sources.to_string().as_str(), sources.count()), ("0-4,7-12,5000", 12));
        assert_eq!(sources.iter().collect::<Sources>(), sources);
        for list in ["", "9-7", "-5", "0-100001", "x"] {
            assert!(Sources::parse(list, &Rule::default()).is_err(), "{list}");
        }
    }
}
