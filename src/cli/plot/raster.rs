//! A rectangle of pixels on the page, and its encodings.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use plotters::prelude::*;

use super::page::Chart;

pub struct Raster {
    pub top_left: (i32, i32),
    pub size: (u32, u32),
    /// Three bytes for each pixel, row by row from the top.
    pub pixels: Vec<u8>,
}

impl Raster {
    /// Covers `chart`. `colour_at` takes the column and the row of a pixel, from the bottom left.
    pub fn covering<B: DrawingBackend>(
        chart: &Chart<'_, B>,
        colour_at: impl Fn(usize, usize) -> RGBColor,
    ) -> Self {
        let area = chart.plotting_area();
        let (size, mut pixels) = (area.dim_in_pixel(), vec![]);
        for y in (0..size.1 as usize).rev() {
            for x in 0..size.0 as usize {
                let RGBColor(red, green, blue) = colour_at(x, y);
                pixels.extend([red, green, blue]);
            }
        }
        Self { top_left: area.get_base_pixel(), size, pixels }
    }

    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![];
        let mut encoder = png::Encoder::new(&mut bytes, self.size.0, self.size.1);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels)?;
        writer.finish()?;
        Ok(bytes)
    }

    /// Without the large `image` crate, plotters would write an element for each pixel.
    pub fn to_svg_element(&self) -> io::Result<String> {
        let ((left, top), (width, height)) = (self.top_left, self.size);
        let png = BASE64_STANDARD.encode(self.to_png()?);
        Ok(format!(
            "<image x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" \
             style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{png}\"/>\n"
        ))
    }
}
