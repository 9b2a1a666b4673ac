//! A picture as a list of shapes, and the same as PNG or SVG.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::cli::font;

const PAGE: (u32, u32) = (960, 720);

/// Where the data is drawn.
pub const FRAME: Area = Area { left: 100, top: 80, width: 720, height: 570 };

pub const INK: RGBColor = RGBColor(35, 35, 45);
pub const MUTED: RGBColor = RGBColor(105, 105, 115);
pub const FAINT: RGBColor = RGBColor(226, 226, 230);

/// Pixels from the left and from the top.
pub type Point = (i32, i32);

/// A rectangle of pixels.
#[derive(Clone, Copy)]
pub struct Area {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    pub const fn right(self) -> i32 {
        self.left + self.width
    }

    pub const fn bottom(self) -> i32 {
        self.top + self.height
    }

    /// The column at this `share` of its width.
    pub fn x(self, share: f64) -> i32 {
        self.left + ((share * f64::from(self.width)) as i32).min(self.width - 1)
    }

    /// The row at this `share` of its height, from the bottom.
    pub fn y(self, share: f64) -> i32 {
        self.bottom() - 1 - ((share * f64::from(self.height)) as i32).min(self.height - 1)
    }
}

/// The part of a text that lies at its point.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle, with the text running upwards.
    Upright,
}

enum Shape {
    Block(Area, RGBColor),
    Line(Vec<Point>, RGBColor),
    Text { text: String, at: Point, size: u32, colour: RGBColor, anchor: Anchor },
}

/// Three bytes for each pixel of an area, row by row.
struct Image {
    area: Area,
    pixels: Vec<u8>,
}

/// Later shapes cover earlier ones, and images cover all.
#[derive(Default)]
pub struct Scene {
    shapes: Vec<Shape>,
    images: Vec<Image>,
}

impl Scene {
    pub fn block(&mut self, area: Area, colour: RGBColor) {
        self.shapes.push(Shape::Block(area, colour));
    }

    pub fn line(&mut self, points: impl Into<Vec<Point>>, colour: RGBColor) {
        self.shapes.push(Shape::Line(points.into(), colour));
    }

    pub fn text(&mut self, text: String, at: Point, size: u32, colour: RGBColor, anchor: Anchor) {
        self.shapes.push(Shape::Text { text, at, size, colour, anchor });
    }

    /// Fills `area` with the colour of each pixel, counted from its bottom left corner.
    pub fn image(&mut self, area: Area, colour_at: impl Fn(usize, usize) -> RGBColor) {
        let mut pixels = vec![];
        for y in (0..area.height as usize).rev() {
            for x in 0..area.width as usize {
                let RGBColor(red, green, blue) = colour_at(x, y);
                pixels.extend([red, green, blue]);
            }
        }
        self.images.push(Image { area, pixels });
    }

    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        let mut pixels = vec![0; 3 * (PAGE.0 * PAGE.1) as usize];
        self.draw_shapes(BitMapBackend::with_buffer(&mut pixels, PAGE))?;
        let mut page = BitMapBackend::with_buffer(&mut pixels, PAGE);
        for Image { area, pixels } in &self.images {
            let size = (area.width as u32, area.height as u32);
            page.blit_bitmap((area.left, area.top), size, pixels).map_err(io::Error::other)?;
        }
        drop(page);
        encode_png(PAGE, &pixels)
    }

    pub fn to_svg(&self) -> io::Result<Vec<u8>> {
        let mut svg = String::new();
        self.draw_shapes(SVGBackend::with_string(&mut svg, PAGE))?;
        // The backend would write an element for each pixel of an image.
        let end = svg.split_off(svg.rfind("</svg>").expect("the document is complete"));
        for Image { area: Area { left, top, width, height }, pixels } in &self.images {
            let png = BASE64_STANDARD.encode(encode_png((*width as u32, *height as u32), pixels)?);
            svg += &format!(
                "<image x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" \
                 style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{png}\"/>\n"
            );
        }
        Ok((svg + &end).into_bytes())
    }

    fn draw_shapes(&self, mut page: impl DrawingBackend) -> io::Result<()> {
        font::register();
        let whole = Area { left: 0, top: 0, width: PAGE.0 as i32, height: PAGE.1 as i32 };
        for shape in [&Shape::Block(whole, WHITE)].into_iter().chain(&self.shapes) {
            let drawn = match shape {
                Shape::Block(area, colour) => {
                    let corner = (area.right(), area.bottom());
                    page.draw_rect((area.left, area.top), corner, colour, true)
                }
                Shape::Line(points, colour) => page.draw_path(points.iter().copied(), colour),
                Shape::Text { text, at, size, colour, anchor } => {
                    page.draw_text(text, &text_style(*size, colour, *anchor), *at)
                }
            };
            drawn.map_err(|error| io::Error::other(error.to_string()))?;
        }
        page.present().map_err(|error| io::Error::other(error.to_string()))
    }
}

fn text_style(size: u32, colour: &RGBColor, anchor: Anchor) -> TextStyle<'_> {
    let (side, turn) = match anchor {
        Anchor::Start => (HPos::Left, FontTransform::None),
        Anchor::Middle => (HPos::Center, FontTransform::None),
        Anchor::End => (HPos::Right, FontTransform::None),
        Anchor::Upright => (HPos::Center, FontTransform::Rotate270),
    };
    TextStyle::from((font::NAME, size))
        .color(colour)
        .pos(Pos::new(side, VPos::Center))
        .transform(turn)
}

fn encode_png((width, height): (u32, u32), pixels: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = vec![];
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}
