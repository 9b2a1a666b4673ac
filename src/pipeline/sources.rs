//! A list of sources, as `--sources` and `--sources-from` give it.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;

use super::{Job, Resources};
use crate::error::{Error, Result};
use crate::format::{Encoder, Field, Format, QueryReader, npy};
use crate::game::Rule;
use crate::units::parse_count;

/// Distinct positions, as ascending ranges with gaps between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sources(Vec<RangeInclusive<u64>>);

impl Sources {
    /// Parses `all`, or a list like `0-999,5000` with the ends included, on the board of `rule`.
    pub fn parse(list: &str, rule: &Rule) -> Result<Self> {
        let parse_range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let range = parse_count(first.trim())?..=parse_count(last.trim())?;
            rule.check_position(*range.end()).map_err(|error| error.to_string())?;
            if range.is_empty() { Err(format!("`{item}` runs backwards")) } else { Ok(range) }
        };
        let ranges = match list {
            "all" => Ok(vec![0..=rule.max()]),
            _ => list.split(',').map(parse_range).collect(),
        };
        ranges
            .map(Self::merged)
            .map_err(|why: String| Error::Usage(format!("bad --sources: {why}")))
    }

    /// The sources that occur in a query file.
    pub fn of_queries(reader: QueryReader, rule: &Rule, resources: &Resources) -> Result<Self> {
        let encoder = Encoder::answers(Format::Bin64, &[Field::N], rule, false);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut note = |rows: &[u8]| {
            seen.extend(rows.as_chunks().0.iter().map(|&n| u64::from_le_bytes(n)));
            Ok(())
        };
        Job { rule, solving: None, encoder: &encoder, resources }.run(reader, &mut note, None)?;
        Ok(seen.into_iter().collect())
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

/// Reads as `--sources` takes it.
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
