//! A survey as a PNG or SVG file.

use std::io;

use hideseek::lab::Survey;
use hideseek::{Board, Positions};
use plotters::prelude::*;

use super::axis::Axis;
use super::heat_map;
use super::line;
use super::page::{Captions, PAGE_SIZE, Page, draw_captions};
use super::raster::Raster;
use crate::cli::font;

pub struct Picture<'a> {
    pub survey: &'a Survey,
    /// The sources that were asked for. One is drawn as a line, and more as a heat map.
    pub sources: &'a Positions,
    pub board: &'a Board,
    pub captions: Captions,
}

impl Picture<'_> {
    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        let mut pixels = vec![0; 3 * (PAGE_SIZE.0 * PAGE_SIZE.1) as usize];
        let page = BitMapBackend::with_buffer(&mut pixels, PAGE_SIZE).into_drawing_area();
        for Raster { top_left, size, pixels } in self.draw(&page).map_err(io::Error::other)? {
            let element = BitMapElement::with_owned_buffer(top_left, size, pixels);
            let element: BitMapElement<'_, _> = element.expect("there are three bytes a pixel");
            page.draw(&element).map_err(io::Error::other)?;
        }
        drop(page);
        Raster { top_left: (0, 0), size: PAGE_SIZE, pixels }.to_png()
    }

    pub fn to_svg(&self) -> io::Result<Vec<u8>> {
        let mut svg = String::new();
        let page = SVGBackend::with_string(&mut svg, PAGE_SIZE).into_drawing_area();
        let rasters = self.draw(&page).map_err(io::Error::other)?;
        drop(page);
        let end = svg.split_off(svg.rfind("</svg>").expect("the document is complete"));
        for raster in rasters {
            svg += &raster.to_svg_element()?;
        }
        Ok((svg + &end).into_bytes())
    }

    /// Returns the rasters that are still to be laid over the page.
    fn draw<B: DrawingBackend>(&self, page: &Page<B>) -> DrawResult<Vec<Raster>, B> {
        font::register();
        page.fill(&WHITE)?;
        draw_captions(page, &self.captions)?;
        let targets = Axis::positions("target K", self.board.min(), self.board.max());
        if self.sources.count() == 1 {
            line::draw(page, self.survey, targets)?;
            return Ok(vec![]);
        }
        heat_map::draw(page, self.survey, self.sources, targets)
    }
}
