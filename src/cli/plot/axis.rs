//! An axis of 64-bit integers, as a coordinate of plotters.

use std::collections::BTreeMap;
use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use super::ticks::{MAX_GAPS, label, rough_label, round_numbers, round_powers};

/// More characters than this would not fit beside the chart.
const MAX_LABEL: usize = 7;

/// An axis is linear while its top is at most this many times its bottom. Heights are easier to
/// compare than colours.
const MAX_LINEAR_HEIGHTS: u64 = 1_000_000;
const MAX_LINEAR_COLOURS: u64 = 20;

/// This share of the numbers, at either end, gets the colour of that end.
const OUTLIER_SHARE: f64 = 0.002;

/// Ticks that are closer than this share of the axis would overlap.
const MIN_TICK_DISTANCE: f64 = 0.04;

/// Pixels left free at the ends of an axis of heights, so that no value hides behind the other axis.
const HEIGHT_PADDING: i32 = 8;

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    low: u64,
    high: u64,
    scale: Scale,
    /// The label of each value that has a tick.
    ticks: BTreeMap<u64, String>,
    padding: i32,
}

#[derive(Clone, Copy)]
enum Scale {
    /// Each value takes an equal stretch, and lies in the middle of it.
    Bands,
    Linear,
    Logarithmic,
}

impl Axis {
    /// For the positions `low..=high`. If their numbers are too long, the labels count from `low`.
    pub fn positions(name: &str, low: u64, high: u64) -> Self {
        let mut axis = Self::new(name, low, high, Scale::Bands);
        if axis.ticks.values().any(|label| label.len() > MAX_LABEL) {
            axis.ticks.clear();
            for offset in round_numbers(0, high - low) {
                axis.ticks.insert(low + offset, format!("+{}", label(offset)));
            }
            axis.ticks.insert(low, "first".into());
            axis.title += &format!(", from {low}");
        }
        axis
    }

    /// For `positions` that have gaps between them. Its values are indexes into that list.
    pub fn listed(name: &str, positions: &[u64]) -> Self {
        let mut ticks = BTreeMap::new();
        for index in (0..positions.len()).step_by(positions.len().div_ceil(2 * MAX_GAPS as usize)) {
            ticks.insert(index as u64, label(positions[index]));
        }
        Self { ticks, ..Self::new(name, 0, positions.len() as u64 - 1, Scale::Bands) }
    }

    pub fn logarithmic(name: &str, low: u64, high: u64) -> Self {
        Self::new(name, low, high, Scale::Logarithmic)
    }

    /// For drawing the `sorted` numbers as heights.
    pub fn heights(name: &str, sorted: &[u64]) -> Self {
        Self { padding: HEIGHT_PADDING, ..Self::spanning(name, sorted, MAX_LINEAR_HEIGHTS) }
    }

    /// For drawing the `sorted` numbers as colours. It leaves out the outliers, which would take
    /// most of the colours.
    pub fn colours(name: &str, sorted: &[u64]) -> Self {
        let outliers = (sorted.len() as f64 * OUTLIER_SHARE) as usize;
        let usual = &sorted[outliers..sorted.len() - outliers];
        if usual.first() == usual.last() {
            return Self::spanning(name, sorted, MAX_LINEAR_COLOURS);
        }
        let mut axis = Self::spanning(name, usual, MAX_LINEAR_COLOURS);
        if sorted.first() != usual.first() {
            axis.mark_open_end(axis.low, '≤');
        }
        if sorted.last() != usual.last() {
            axis.mark_open_end(axis.high, '≥');
        }
        axis
    }

    fn spanning(name: &str, sorted: &[u64], max_linear_ratio: u64) -> Self {
        let (low, high) = (*sorted.first().unwrap_or(&0), *sorted.last().unwrap_or(&0));
        let is_linear = high / low.max(1) <= max_linear_ratio;
        Self::new(name, low, high, if is_linear { Scale::Linear } else { Scale::Logarithmic })
    }

    fn new(name: &str, low: u64, high: u64, scale: Scale) -> Self {
        let (title, values) = match scale {
            Scale::Logarithmic => (format!("{name}, log scale"), round_powers(low, high)),
            Scale::Bands | Scale::Linear => (name.into(), round_numbers(low, high)),
        };
        let mut ticks = BTreeMap::new();
        for value in values {
            ticks.insert(value, label(value));
        }
        Self { title, low, high, scale, ticks, padding: 0 }
    }

    fn mark_open_end(&mut self, end: u64, sign: char) {
        let mut ticks = std::mem::take(&mut self.ticks);
        ticks.retain(|&value, _| (self.share(value) - self.share(end)).abs() > MIN_TICK_DISTANCE);
        ticks.insert(end, format!("{sign}{}", rough_label(end)));
        self.ticks = ticks;
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub fn share(&self, value: u64) -> f64 {
        let Self { low, high, .. } = *self;
        let value = value.clamp(low, high);
        let (offset, length) = ((value - low) as f64, (high - low) as f64);
        // Zero has no logarithm, so an axis that has it counts from one.
        let logarithm =
            |value: u64| ((value + u64::from(low == 0)) as f64 / low.max(1) as f64).ln();
        match self.scale {
            _ if low == high => 0.5,
            Scale::Bands => (offset + 0.5) / (length + 1.0),
            Scale::Linear => offset / length,
            Scale::Logarithmic => logarithm(value) / logarithm(high),
        }
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = u64;

    fn map(&self, value: &u64, (start, end): (i32, i32)) -> i32 {
        let padding = self.padding * (end - start).signum();
        let length = f64::from(end - start - 2 * padding);
        start + padding + (self.share(*value) * length).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<u64> {
        if hint.weight().allow_light_points() {
            vec![]
        } else {
            self.ticks.keys().copied().collect()
        }
    }

    fn range(&self) -> Range<u64> {
        self.low..self.high
    }
}

impl ValueFormatter<u64> for Axis {
    fn format_ext(&self, value: &u64) -> String {
        self.ticks[value].clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_short() {
        let labels = |min, max| Vec::from_iter(Axis::positions("K", min, max).ticks.into_values());
        assert_eq!(labels(0, 100_000), ["0", "20k", "40k", "60k", "80k", "100k"]);
        assert_eq!(labels(7, 7), ["7"]);
        assert_eq!(labels(1 << 60, (1 << 60) + 2), ["first", "+1", "+2"]);
    }
}
