//! What the heat map and the line have in common: the layout, the axes and the key.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use crate::cli::font;

/// The sizes of the page and of the frame that holds the data, and that frame's top left corner.
pub const PAGE_SIZE: (u32, u32) = (960, 720);
pub const FRAME_WIDTH: u32 = 720;
pub const FRAME_HEIGHT: u32 = 570;
const FRAME_LEFT: i32 = 100;
const FRAME_TOP: i32 = 80;

const FRAME_RIGHT: i32 = FRAME_LEFT + FRAME_WIDTH as i32;
const FRAME_BOTTOM: i32 = FRAME_TOP + FRAME_HEIGHT as i32;

/// The width of the colour bar and of the key's squares, and their distance from the frame.
const KEY_WIDTH: i32 = 18;

/// The space under the colour bar, for the key.
const KEY_HEIGHT: i32 = 60;

const PAGE_MARGIN: i32 = 12;

const INK: RGBColor = RGBColor(35, 35, 45);
const MUTED: RGBColor = RGBColor(105, 105, 115);
const GRID: RGBColor = RGBColor(240, 240, 243);
pub const UNREACHABLE: RGBColor = RGBColor(226, 226, 230);
pub const OVERFLOW: RGBColor = RGBColor(213, 62, 79);

pub type Page<B> = DrawingArea<B, Shift>;
pub type Chart<'a, B> = ChartContext<'a, B, Cartesian2d<Axis, Axis>>;

/// The words round the frame.
pub struct Captions {
    pub title: String,
    pub rule: String,
    /// Set if only some of the queries are shown.
    pub sampling: Option<String>,
}

pub fn draw_captions<B: DrawingBackend>(page: &Page<B>, captions: &Captions) -> DrawResult<(), B> {
    page.draw_text(&captions.title, &text(28, &INK, HPos::Left), (FRAME_LEFT, 28))?;
    page.draw_text(&captions.rule, &text(18, &MUTED, HPos::Left), (FRAME_LEFT, 57))?;
    let Some(note) = &captions.sampling else { return Ok(()) };
    page.draw_text(note, &text(15, &MUTED, HPos::Right), (FRAME_RIGHT, FRAME_BOTTOM + 48))
}

/// Draws the axes of the frame, and returns the chart between them.
pub fn draw_frame<B: DrawingBackend>(
    page: &Page<B>,
    x: Axis,
    y: Axis,
) -> DrawResult<Chart<'_, B>, B> {
    let mut layout = ChartBuilder::on(page);
    layout.margin(PAGE_MARGIN).margin_top(FRAME_TOP).margin_right(PAGE_SIZE.0 as i32 - FRAME_RIGHT);
    layout.y_label_area_size(FRAME_LEFT - PAGE_MARGIN);
    layout.x_label_area_size(PAGE_SIZE.1 as i32 - FRAME_BOTTOM - PAGE_MARGIN);
    draw_axes(layout, x, y)
}

/// Draws `axis` at the right of the frame, and returns the narrow chart for its colours.
pub fn draw_colour_bar<B: DrawingBackend>(
    page: &Page<B>,
    axis: Axis,
) -> DrawResult<Chart<'_, B>, B> {
    let mut layout = ChartBuilder::on(page);
    layout.margin_left(FRAME_RIGHT + KEY_WIDTH).margin_right(PAGE_MARGIN).margin_top(FRAME_TOP);
    layout.margin_bottom(PAGE_SIZE.1 as i32 - FRAME_BOTTOM + KEY_HEIGHT);
    let labels = PAGE_SIZE.0 as i32 - FRAME_RIGHT - 2 * KEY_WIDTH - PAGE_MARGIN;
    layout.right_y_label_area_size(labels);
    draw_axes(layout, Axis::positions("", 0, 0), axis)
}

fn draw_axes<'a, B: DrawingBackend>(
    mut layout: ChartBuilder<'_, '_, B>,
    x: Axis,
    y: Axis,
) -> DrawResult<Chart<'a, B>, B> {
    let (x_title, y_title) = (x.title.clone(), y.title.clone());
    let mut chart = layout.build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_x_mesh().bold_line_style(GRID).axis_style(MUTED).set_all_tick_mark_size(5);
    mesh.label_style(text(17, &INK, HPos::Left)).axis_desc_style(text(19, &INK, HPos::Left));
    mesh.x_desc(x_title).y_desc(y_title).draw()?;
    Ok(chart)
}

/// Names the colours of the values that are not numbers.
pub fn draw_key<B: DrawingBackend>(
    page: &Page<B>,
    has_unreachable: bool,
    has_overflow: bool,
) -> DrawResult<(), B> {
    let (left, mut top) = (FRAME_RIGHT + KEY_WIDTH, FRAME_BOTTOM - KEY_WIDTH);
    let kinds =
        [(has_unreachable, UNREACHABLE, "no route"), (has_overflow, OVERFLOW, "2^63 and up")];
    for (is_shown, colour, name) in kinds {
        if is_shown {
            let (right, bottom) = (left + KEY_WIDTH, top + KEY_WIDTH);
            page.draw(&Rectangle::new([(left, top), (right, bottom)], colour.filled()))?;
            page.draw_text(name, &text(17, &INK, HPos::Left), (right + 8, top + KEY_WIDTH / 2))?;
            top -= KEY_WIDTH + 6;
        }
    }
    Ok(())
}

fn text(size: u32, colour: &RGBColor, anchor: HPos) -> TextStyle<'_> {
    TextStyle::from((font::NAME, size)).color(colour).pos(Pos::new(anchor, VPos::Center))
}
