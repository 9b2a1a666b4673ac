//! The values from one source, against the targets.

use hideseek::lab::{Survey, Value};
use plotters::style::RGBColor;

use super::axis;
use super::heat_map::{OVERFLOW, draw_key};
use super::scale::Scale;
use super::scene::{Area, FAINT, FRAME, Point, Scene};

const LINE: RGBColor = RGBColor(49, 104, 142);
const GRID: RGBColor = RGBColor(240, 240, 243);

/// Targets that have at least this many pixels each are marked by a dot.
const PIXELS_PER_DOT: usize = 6;

/// The part of the frame that the scale spans, so that no value hides behind an axis.
const SPAN: Area = Area { top: FRAME.top + 8, height: FRAME.height - 16, ..FRAME };

pub fn draw(scene: &mut Scene, survey: &Survey, name: &str) {
    let scale = Scale::for_heights(&survey.values);
    let mut ticks = scale.ticks();
    for tick in &mut ticks {
        let y = SPAN.y(tick.share);
        scene.line([(FRAME.left, y), (FRAME.right(), y)], GRID);
        tick.share = (f64::from(FRAME.bottom() - 1 - y) + 0.5) / f64::from(FRAME.height);
    }
    let columns = columns_of(&survey.values, &scale);
    let half_width = (FRAME.width / columns.len() as i32 + 1) / 2;
    let has_dots = columns.len() * PIXELS_PER_DOT <= FRAME.width as usize;
    for column in &columns {
        let band = Area { left: column.x - half_width, width: 2 * half_width, ..FRAME };
        if column.has_overflow {
            scene.block(Area { height: 4, ..band }, OVERFLOW);
        } else if column.is_unreachable() {
            scene.block(band, FAINT);
        }
    }
    for stretch in columns.split(|column| column.extent.is_none()) {
        let points: Vec<Point> = stretch.iter().flat_map(Column::points).collect();
        if has_dots || stretch.len() == 1 {
            for &(x, y) in &points {
                scene.block(Area { left: x - 2, top: y - 2, width: 4, height: 4 }, LINE);
            }
        }
        scene.line(points, LINE);
    }
    axis::draw_left(scene, &ticks, &scale.title(name));
    let has_unreachable = columns.iter().any(Column::is_unreachable);
    draw_key(scene, has_unreachable, survey.values.contains(&Value::Overflow));
}

/// The targets that share one column of pixels.
struct Column {
    x: i32,
    /// The rows of their highest and lowest number, if they have any.
    extent: Option<(i32, i32)>,
    has_overflow: bool,
}

impl Column {
    fn points(&self) -> Vec<Point> {
        self.extent.map_or(vec![], |(top, bottom)| vec![(self.x, bottom), (self.x, top)])
    }

    fn is_unreachable(&self) -> bool {
        self.extent.is_none() && !self.has_overflow
    }
}

fn columns_of(values: &[Value], scale: &Scale) -> Vec<Column> {
    let mut columns: Vec<Column> = vec![];
    for (index, value) in values.iter().enumerate() {
        let x = FRAME.x((index as f64 + 0.5) / values.len() as f64);
        if columns.last().is_none_or(|column| column.x != x) {
            columns.push(Column { x, extent: None, has_overflow: false });
        }
        let column = columns.last_mut().expect("there is one for this target");
        match *value {
            Value::Number(number) => {
                let y = SPAN.y(scale.share(number));
                let (top, bottom) = column.extent.unwrap_or((y, y));
                column.extent = Some((top.min(y), bottom.max(y)));
            }
            Value::Overflow => column.has_overflow = true,
            Value::Unreachable => {}
        }
    }
    columns
}
