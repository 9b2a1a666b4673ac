//! Sources against targets, with a colour for each value.

use hideseek::Positions;
use hideseek::lab::{Survey, SurveyValue};
use plotters::prelude::*;

use super::axis::Axis;
use super::page::{self, FRAME_HEIGHT, FRAME_WIDTH, OVERFLOW, Page, UNREACHABLE};
use super::raster::Raster;

/// Draws all but the map and its colour bar, which it returns.
pub fn draw<B: DrawingBackend>(
    page: &Page<B>,
    survey: &Survey,
    sources: &Positions,
    targets: Axis,
) -> DrawResult<Vec<Raster>, B> {
    let numbers = survey.sorted_numbers();
    let colours = Axis::colours(survey.field.name(), &numbers);
    let (rows, columns) = (survey.sources.len(), survey.targets.len());
    let column_at = |x: usize| x * columns / FRAME_WIDTH as usize;
    let frame = page::draw_frame(page, targets, source_axis(survey, sources))?;
    let mut rasters = vec![Raster::covering(&frame, |x, y| {
        let row = &survey.values[y * rows / FRAME_HEIGHT as usize * columns..];
        blend(&row[column_at(x)..column_at(x + 1).max(column_at(x) + 1)], &colours)
    })];

    if !numbers.is_empty() {
        let bar = page::draw_colour_bar(page, colours)?;
        let top = f64::from(bar.plotting_area().dim_in_pixel().1 - 1);
        rasters.push(Raster::covering(&bar, |_, y| colour(y as f64 / top)));
    }
    let has = |value| survey.values.contains(&value);
    page::draw_key(page, has(SurveyValue::Unreachable), has(SurveyValue::Overflow))?;
    Ok(rasters)
}

fn source_axis(survey: &Survey, sources: &Positions) -> Axis {
    const NAME: &str = "source N";
    match sources.ranges() {
        [range] if survey.is_logarithmic => Axis::logarithmic(NAME, *range.start(), *range.end()),
        [range] => Axis::positions(NAME, *range.start(), *range.end()),
        _ => Axis::listed(NAME, &survey.sources),
    }
}

/// The colour of the mean of the numbers in a pixel. That softens the stripes which sampling makes
/// where neighbouring targets differ.
#[inline]
fn blend(values: &[SurveyValue], colours: &Axis) -> RGBColor {
    let numbers = values.iter().filter_map(|value| value.number());
    match numbers.clone().count() {
        0 if values.contains(&SurveyValue::Overflow) => OVERFLOW,
        0 => UNREACHABLE,
        count => colour(numbers.map(|number| colours.share(number)).sum::<f64>() / count as f64),
    }
}

/// Viridis gets lighter all the way, so it survives grey print and colour blindness.
#[inline]
fn colour(share: f64) -> RGBColor {
    ViridisRGB::get_color(share)
}
