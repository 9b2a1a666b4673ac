//! Ticks at round numbers, and the axes that carry them.

use super::scene::{Anchor, FRAME, INK, MUTED, Scene};

/// An axis has at most this many gaps between ticks.
pub const MAX_GAPS: u64 = 8;

const TICK_LENGTH: i32 = 5;
pub const LABEL_SIZE: u32 = 17;
pub const TITLE_SIZE: u32 = 19;

/// More characters than this would not fit beside the frame.
const MAX_LABEL: usize = 7;

pub struct Tick {
    /// How far along the axis it is, from 0 to 1.
    pub share: f64,
    pub label: String,
}

/// For an axis that gives each of the cells `min..=max` an equal part. If their numbers are too long,
/// the labels count from the first.
pub fn range_ticks(min: u64, max: u64) -> Vec<Tick> {
    let share = |offset: u64| (offset as f64 + 0.5) / ((max - min) as f64 + 1.0);
    if labels_fit(min, max) {
        let tick = |value: u64| Tick { share: share(value - min), label: label(value) };
        return round_numbers(min, max).into_iter().map(tick).collect();
    }
    let tick = |offset: u64| Tick {
        share: share(offset),
        label: if offset == 0 { "first".into() } else { format!("+{}", label(offset)) },
    };
    round_numbers(0, max - min).into_iter().map(tick).collect()
}

/// The title for [`range_ticks`], with the number that its labels count from, if they do.
pub fn range_title(name: &str, min: u64, max: u64) -> String {
    if labels_fit(min, max) { name.into() } else { format!("{name}, from {min}") }
}

fn labels_fit(min: u64, max: u64) -> bool {
    round_numbers(min, max).into_iter().all(|value| label(value).len() <= MAX_LABEL)
}

/// The multiples in `min..=max` of 1, 2 or 5 times a power of ten.
pub fn round_numbers(min: u64, max: u64) -> Vec<u64> {
    let mut steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let step = steps.find(|&step| (max - min) / step <= MAX_GAPS).expect("5e18 is large enough");
    (min.div_ceil(step)..=max / step).map(|multiple| multiple * step).collect()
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
    let short =
        format!("{}{}{suffix}", value / unit, fraction.trim_end_matches('0').trim_end_matches('.'));
    if short.len() < value.to_string().len() { short } else { value.to_string() }
}

pub fn draw_bottom(scene: &mut Scene, ticks: &[Tick], title: &str) {
    let y = FRAME.bottom();
    scene.line([(FRAME.left - 1, y), (FRAME.right(), y)], MUTED);
    for Tick { share, label } in ticks {
        let x = FRAME.x(*share);
        scene.line([(x, y), (x, y + TICK_LENGTH)], MUTED);
        scene.text(label.clone(), (x, y + 18), LABEL_SIZE, INK, Anchor::Middle);
    }
    scene.text(title.into(), (FRAME.x(0.5), y + 46), TITLE_SIZE, INK, Anchor::Middle);
}

pub fn draw_left(scene: &mut Scene, ticks: &[Tick], title: &str) {
    let x = FRAME.left - 1;
    scene.line([(x, FRAME.top), (x, FRAME.bottom())], MUTED);
    for Tick { share, label } in ticks {
        let y = FRAME.y(*share);
        scene.line([(x - TICK_LENGTH, y), (x, y)], MUTED);
        scene.text(label.clone(), (x - 10, y), LABEL_SIZE, INK, Anchor::End);
    }
    scene.text(title.into(), (18, FRAME.y(0.5)), TITLE_SIZE, INK, Anchor::Upright);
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

    #[test]
    fn ticks_are_round_and_short() {
        let labels = |min, max| -> Vec<_> {
            range_ticks(min, max).into_iter().map(|tick| tick.label).collect()
        };
        assert_eq!(labels(0, 100_000), ["0", "20k", "40k", "60k", "80k", "100k"]);
        assert_eq!(labels(7, 7), ["7"]);
        assert_eq!(labels(1 << 60, (1 << 60) + 2), ["first", "+1", "+2"]);
    }
}
