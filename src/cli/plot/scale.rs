//! Places the values of a survey between 0 and 1.

use hideseek::lab::Value;

use super::axis::{MAX_GAPS, Tick, label, round_numbers};

/// A scale is linear while its top is at most this many times its bottom. Heights are easier to
/// compare than colours.
const LINEAR_HEIGHTS: u64 = 1_000_000;
const LINEAR_COLOURS: u64 = 20;

/// So many of the numbers, at either end, get the colour of that end.
const EXTREME_SHARE: f64 = 0.002;

/// Ticks closer than this would overlap.
const MIN_TICK_DISTANCE: f64 = 0.04;

pub struct Scale {
    low: u64,
    high: u64,
    /// Whether some numbers lie below `low`, and above `high`.
    is_cut_below: bool,
    is_cut_above: bool,
    is_logarithmic: bool,
}

impl Scale {
    /// For heights: from the least number to the greatest.
    pub fn for_heights(values: &[Value]) -> Self {
        Self::new(values, 0.0, LINEAR_HEIGHTS)
    }

    /// For colours, of which a few extreme numbers would leave the rest too few.
    pub fn for_colours(values: &[Value]) -> Self {
        let scale = Self::new(values, EXTREME_SHARE, LINEAR_COLOURS);
        if scale.low < scale.high { scale } else { Self::new(values, 0.0, LINEAR_COLOURS) }
    }

    /// For an axis from `low` to `high`.
    pub fn logarithmic(low: u64, high: u64) -> Self {
        Self { low, high, is_cut_below: false, is_cut_above: false, is_logarithmic: true }
    }

    /// Leaves out the `extreme_share` of the numbers at either end.
    fn new(values: &[Value], extreme_share: f64, linear_ratio: u64) -> Self {
        let mut numbers: Vec<u64> = values.iter().filter_map(|value| value.number()).collect();
        numbers.sort_unstable();
        let extremes = (numbers.len() as f64 * extreme_share) as usize;
        let kept = &numbers[extremes..numbers.len() - extremes];
        let (low, high) = (*kept.first().unwrap_or(&0), *kept.last().unwrap_or(&0));
        Self {
            low,
            high,
            is_cut_below: numbers.first() != kept.first(),
            is_cut_above: numbers.last() != kept.last(),
            is_logarithmic: high / low.max(1) > linear_ratio,
        }
    }

    /// Where `number` lies.
    pub fn share(&self, number: u64) -> f64 {
        let height = |number: u64| match self.is_logarithmic {
            // Zero has no logarithm, so a scale that has it counts from one.
            true => ((number + u64::from(self.low == 0)) as f64 / self.low.max(1) as f64).ln(),
            false => (number - self.low) as f64,
        };
        if self.low == self.high {
            0.5
        } else {
            height(number.clamp(self.low, self.high)) / height(self.high)
        }
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let numbers = match self.is_logarithmic {
            true => self.round_powers(),
            false => round_numbers(self.low, self.high),
        };
        let tick = |number| Tick { share: self.share(number), label: label(number) };
        let mut ticks: Vec<_> = numbers.into_iter().map(tick).collect();
        for (is_cut, end, sign) in
            [(self.is_cut_below, self.low, '≤'), (self.is_cut_above, self.high, '≥')]
        {
            if is_cut {
                let share = self.share(end);
                ticks.retain(|tick| (tick.share - share).abs() > MIN_TICK_DISTANCE);
                ticks.push(Tick { share, label: format!("{sign}{}", rough_label(end)) });
            }
        }
        ticks
    }

    /// The name of the quantity, with a word on the scale if that is not linear.
    pub fn title(&self, name: &str) -> String {
        if self.is_logarithmic { format!("{name}, log scale") } else { name.into() }
    }

    /// Zero and the powers of ten in range, with twos and fives between them if those are few.
    fn round_powers(&self) -> Vec<u64> {
        let decades = u64::from((self.high / self.low.max(1)).ilog10());
        let digits: &[u64] = if decades < 3 { &[1, 2, 5] } else { &[1] };
        let mut numbers = vec![0];
        for power in (0..19).step_by(decades.div_ceil(MAX_GAPS).max(1) as usize) {
            numbers.extend(digits.iter().map(|digit| digit * 10u64.pow(power)));
        }
        numbers.retain(|number| (self.low..=self.high).contains(number));
        numbers
    }
}

/// The number, or two digits of it if it is too long for the page.
fn rough_label(number: u64) -> String {
    if number < 1_000_000 { number.to_string() } else { format!("{:.1e}", number as f64) }
}
