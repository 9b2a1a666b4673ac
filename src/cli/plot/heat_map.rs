//! Sources against targets, with a colour for each value.

use hideseek::Positions;
use hideseek::lab::{Spacing, Survey, Value};
use plotters::style::RGBColor;
use plotters::style::colors::colormaps::ViridisRGB;

use super::axis::{self, LABEL_SIZE, MAX_GAPS, TITLE_SIZE, Tick};
use super::scale::Scale;
use super::scene::{Anchor, Area, FAINT, FRAME, INK, MUTED, Scene};

/// The key to the colours. Under it are those of the values that are no numbers.
const BAR: Area = Area { left: FRAME.right() + 18, width: 18, height: FRAME.height - 60, ..FRAME };

pub const OVERFLOW: RGBColor = RGBColor(213, 62, 79);

pub fn draw(scene: &mut Scene, survey: &Survey, sources: &Positions, name: &str) {
    let scale = Scale::for_colours(&survey.values);
    let (rows, columns) = (survey.sources.len(), survey.targets.len());
    let column_at = |x: usize| x * columns / FRAME.width as usize;
    scene.image(FRAME, |x, y| {
        let row = &survey.values[y * rows / FRAME.height as usize * columns..];
        blend(&row[column_at(x)..column_at(x + 1).max(column_at(x) + 1)], &scale)
    });
    draw_sources(scene, survey, sources);
    if survey.values.iter().any(|value| value.number().is_some()) {
        draw_bar(scene, &scale, name);
    }
    let has = |value| survey.values.contains(&value);
    draw_key(scene, has(Value::Unreachable), has(Value::Overflow));
}

/// The colour of the mean of the numbers in a pixel. That softens the stripes which sampling makes
/// where neighbouring targets differ.
fn blend(values: &[Value], scale: &Scale) -> RGBColor {
    let numbers = values.iter().filter_map(|value| value.number());
    match numbers.clone().count() {
        0 if values.contains(&Value::Overflow) => OVERFLOW,
        0 => FAINT,
        count => colour(numbers.map(|number| scale.share(number)).sum::<f64>() / count as f64),
    }
}

/// Viridis gets lighter all the way, so it survives grey print and colour blindness.
fn colour(share: f64) -> RGBColor {
    ViridisRGB::get_color(share)
}

fn draw_sources(scene: &mut Scene, survey: &Survey, sources: &Positions) {
    let [range] = sources.ranges() else {
        return axis::draw_left(scene, &listed_ticks(survey), "source N");
    };
    let (min, max) = (*range.start(), *range.end());
    match survey.spacing {
        Spacing::Even => {
            let title = axis::range_title("source N", min, max);
            axis::draw_left(scene, &axis::range_ticks(min, max), &title);
        }
        Spacing::Logarithmic => {
            let scale = Scale::logarithmic(min, max);
            axis::draw_left(scene, &scale.ticks(), &scale.title("source N"));
        }
    }
}

/// A list with gaps has no scale, so some of its rows are named.
fn listed_ticks(survey: &Survey) -> Vec<Tick> {
    let rows = survey.sources.len();
    let tick = |row: usize| Tick {
        share: (row as f64 + 0.5) / rows as f64,
        label: axis::label(survey.sources[row]),
    };
    (0..rows).step_by(rows.div_ceil(2 * MAX_GAPS as usize)).map(tick).collect()
}

fn draw_bar(scene: &mut Scene, scale: &Scale, name: &str) {
    scene.image(BAR, |_, y| colour(y as f64 / f64::from(BAR.height - 1)));
    for Tick { share, label } in scale.ticks() {
        let (x, y) = (BAR.right(), BAR.y(share));
        scene.line([(x, y), (x + 4, y)], MUTED);
        scene.text(label, (x + 8, y), LABEL_SIZE, INK, Anchor::Start);
    }
    scene.text(scale.title(name), (BAR.right() + 88, BAR.y(0.5)), TITLE_SIZE, INK, Anchor::Upright);
}

/// Names the colours of the values that are no numbers.
pub fn draw_key(scene: &mut Scene, has_unreachable: bool, has_overflow: bool) {
    let mut swatch = Area { top: FRAME.bottom() - BAR.width, height: BAR.width, ..BAR };
    let kinds = [(has_unreachable, FAINT, "no route"), (has_overflow, OVERFLOW, "2^63 and up")];
    for (is_shown, colour, name) in kinds {
        if is_shown {
            scene.block(swatch, colour);
            scene.text(
                name.into(),
                (swatch.right() + 8, swatch.y(0.5)),
                LABEL_SIZE,
                INK,
                Anchor::Start,
            );
            swatch.top -= swatch.height + 6;
        }
    }
}
