//! The values from one source, against the targets.

use hideseek::lab::{Survey, SurveyValue};
use plotters::prelude::*;

use super::axis::Axis;
use super::page::{self, FRAME_HEIGHT, FRAME_WIDTH, OVERFLOW, Page, UNREACHABLE};

const LINE: RGBColor = RGBColor(49, 104, 142);

/// Targets that have at least this many pixels each are marked by a dot.
const PIXELS_PER_DOT: usize = 6;

/// The height of the strip that marks overflows, along the top of the frame.
const OVERFLOW_PIXELS: i32 = 4;

/// The targets that share one column of pixels.
struct PixelColumn {
    /// Its distance from the left of the frame.
    x: i32,
    /// The target and the number of its lowest and highest point, or nothing if it has no numbers.
    extremes: Vec<(u64, u64)>,
    has_overflow: bool,
}

impl PixelColumn {
    fn is_unreachable(&self) -> bool {
        self.extremes.is_empty() && !self.has_overflow
    }
}

pub fn draw<B: DrawingBackend>(
    page: &Page<B>,
    survey: &Survey,
    targets: Axis,
) -> DrawResult<(), B> {
    let columns = pixel_columns(survey, &targets);
    let heights = Axis::heights(survey.field.name(), &survey.sorted_numbers());
    let mut chart = page::draw_frame(page, targets, heights)?;

    let frame = chart.plotting_area().strip_coord_spec();
    let half_width = (FRAME_WIDTH as usize).div_ceil(2 * columns.len()) as i32;
    for column in &columns {
        let band = |height| [(column.x - half_width, 0), (column.x + half_width, height)];
        if column.has_overflow {
            frame.draw(&Rectangle::new(band(OVERFLOW_PIXELS), OVERFLOW.filled()))?;
        } else if column.is_unreachable() {
            frame.draw(&Rectangle::new(band(FRAME_HEIGHT as i32 - 1), UNREACHABLE.filled()))?;
        }
    }

    let has_dots = columns.len() * PIXELS_PER_DOT <= FRAME_WIDTH as usize;
    for stretch in columns.split(|column| column.extremes.is_empty()) {
        let points = stretch.iter().flat_map(|column| column.extremes.iter().copied());
        let dot_radius = if has_dots || stretch.len() == 1 { 2 } else { 0 };
        chart.draw_series(LineSeries::new(points, LINE.filled()).point_size(dot_radius))?;
    }
    let has_unreachable = columns.iter().any(PixelColumn::is_unreachable);
    page::draw_key(page, has_unreachable, survey.values.contains(&SurveyValue::Overflow))
}

fn pixel_columns(survey: &Survey, targets: &Axis) -> Vec<PixelColumn> {
    let x_of = |target: &u64| targets.map(target, (0, FRAME_WIDTH as i32 - 1));
    let (mut columns, mut rest) = (vec![], &survey.values[..]);
    for group in survey.targets.chunk_by(|a, b| x_of(a) == x_of(b)) {
        let values;
        (values, rest) = rest.split_at(group.len());
        let numbers = values.iter().filter_map(|value| value.number());
        let extremes = [numbers.clone().min(), numbers.max()].into_iter().flatten();
        columns.push(PixelColumn {
            x: x_of(&group[0]),
            extremes: extremes.map(|number| (group[0], number)).collect(),
            has_overflow: values.contains(&SurveyValue::Overflow),
        });
    }
    columns
}
