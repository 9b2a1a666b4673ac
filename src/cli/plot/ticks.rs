//! Round numbers for the ticks of an axis, and short labels for them.
//!
//! Those of plotters go through floats or lack suffixes, and positions may have 19 digits.

/// An axis has at most this many gaps between ticks.
pub const MAX_GAPS: u64 = 8;

/// The multiples in `min..=max` of 1, 2 or 5 times a power of ten.
pub fn round_numbers(min: u64, max: u64) -> Vec<u64> {
    let mut steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let step = steps.find(|&step| (max - min) / step <= MAX_GAPS).expect("5e18 is large enough");
    (min.div_ceil(step)..=max / step).map(|multiple| multiple * step).collect()
}

/// Zero and the powers of ten in `min..=max`, with twos and fives between them if those are few.
pub fn round_powers(min: u64, max: u64) -> Vec<u64> {
    let decades = u64::from((max / min.max(1)).ilog10());
    let digits: &[u64] = if decades < 3 { &[1, 2, 5] } else { &[1] };
    let mut numbers = vec![0];
    for power in (0..19).step_by(decades.div_ceil(MAX_GAPS).max(1) as usize) {
        numbers.extend(digits.iter().map(|digit| digit * 10u64.pow(power)));
    }
    numbers.retain(|number| (min..=max).contains(number));
    numbers
}

/// The exact number, in a form that the flags take: `250`, `20k`, `1.5M`, `2e17`.
pub fn label(value: u64) -> String {
    let (unit, suffix) = match value {
        0..10_000 => return value.to_string(),
        10_000..1_000_000 => (1_000, "k".into()),
        1_000_000..1_000_000_000 => (1_000_000, "M".into()),
        _ => (10u64.pow(value.ilog10()), format!("e{}", value.ilog10())),
    };
    let fraction = format!(".{:0digits$}", value % unit, digits = unit.ilog10() as usize);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    let short = format!("{}{fraction}{suffix}", value / unit);
    if short.len() < value.to_string().len() { short } else { value.to_string() }
}

/// The number, or two digits of it if it is too long for the page.
pub fn rough_label(number: u64) -> String {
    if number < 1_000_000 { number.to_string() } else { format!("{:.1e}", number as f64) }
}

#[cfg(test)]
mod tests {
    use hideseek::units::parse_count;

    use super::*;

    #[test]
    fn a_label_reads_back_as_its_number() {
        let values = [0, 9_999, 20_000, 12_345, 1_500_000, 2 * 10u64.pow(17), i64::MAX as u64];
        let labels = values.map(label);
        assert_eq!(labels[..6], ["0", "9999", "20k", "12345", "1.5M", "2e17"]);
        assert_eq!(labels.map(|label| parse_count(&label).unwrap()), values);
    }
}
