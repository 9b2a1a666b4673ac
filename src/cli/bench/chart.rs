//! The results at the most threads, as an SVG bar chart.

use std::io;

use hideseek::io::{IoContext, Output};
use hideseek::lab::{Measurement, Stage};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::results::{Results, decades};
use crate::cli::font::{self, NAME as FONT};
use crate::cli::print::{counted, metric};

const WIDTH: u32 = 900;
const GROUP_HEIGHT: u32 = 48;
const LABEL_WIDTH: i32 = 130;

/// The share of a group's height that its bars take.
const BARS_SHARE: f64 = 0.8;

/// Each stage's name in the legend, and a colour that colour-blind eyes can tell apart.
const STAGES: [(Stage, &str, RGBColor); 4] = [
    (Stage::Kernel, "engine alone", RGBColor(0, 114, 178)),
    (Stage::Binary, "whole run, binary", RGBColor(0, 158, 115)),
    (Stage::Csv, "whole run, CSV", RGBColor(230, 159, 0)),
    (Stage::File, "whole run, your file", RGBColor(204, 121, 167)),
];

pub fn write(results: &Results, mut output: Output) -> hideseek::Result<Output> {
    font::register();
    let mut svg = String::new();
    draw(&mut svg, results).map_err(io::Error::other).cannot("draw", output.name())?;
    output.write(svg.as_bytes())?;
    Ok(output)
}

fn draw<'a>(svg: &'a mut String, results: &Results) -> DrawResult<(), SVGBackend<'a>> {
    let threads = results.cases.iter().map(|case| case.threads).max().unwrap_or(1);
    let mut cases = results.cases.clone();
    cases.retain(|case| case.threads == threads);
    let name = |case: &Measurement| format!("{}, {}", case.workload, case.engine);
    let groups: Vec<_> = cases.chunk_by(|a, b| name(a) == name(b)).collect();
    let mut stages = STAGES.to_vec();
    stages.retain(|(stage, ..)| cases.iter().any(|case| case.stage == *stage));

    let size = (WIDTH, 150 + GROUP_HEIGHT * groups.len() as u32);
    let page = SVGBackend::with_string(svg, size).into_drawing_area();
    page.fill(&WHITE)?;
    let title = format!("{}, {}", results.rule, counted(threads as u64, "thread"));
    let machine = format!("{}, {}", results.machine.cpu, results.machine.instruction_set);
    page.draw(&Text::new(title, (20, 14), (FONT, 22)))?;
    page.draw(&Text::new(machine, (20, 40), (FONT, 15)))?;

    // Group i lies between y = -i and y = -i - 1.
    let (low, high) = decades(&cases);
    let mut layout = ChartBuilder::on(&page);
    layout.margin(10).margin_top(90).margin_right(50).margin_left(10 + LABEL_WIDTH);
    layout.x_label_area_size(45);
    let mut chart =
        layout.build_cartesian_2d((low..high).log_scale(), -(groups.len() as f64)..0.0)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh().max_light_lines(0).label_style((FONT, 15));
    mesh.x_label_formatter(&|rate| metric(*rate)).x_desc("queries per second").draw()?;

    let beside = |side| TextStyle::from((FONT, 14)).pos(Pos::new(side, VPos::Center));
    chart.draw_series(groups.iter().enumerate().map(|(index, group)| {
        EmptyElement::at((low, -0.5 - index as f64))
            + Text::new(name(&group[0]), (-8, 0), beside(HPos::Right))
    }))?;
    let thickness = BARS_SHARE / stages.len() as f64;
    for (place, &(stage, legend, colour)) in stages.iter().enumerate() {
        let swatch = Rectangle::new([(0, 0), (12, 12)], colour.filled());
        let corner = (10 + LABEL_WIDTH + 180 * place as i32, 68);
        page.draw(&(EmptyElement::at(corner) + swatch + Text::new(legend, (18, 0), (FONT, 15))))?;
        for (index, group) in groups.iter().enumerate() {
            let Some(case) = group.iter().find(|case| case.stage == stage) else { continue };
            let top = -(index as f64) - (1.0 - BARS_SHARE) / 2.0 - place as f64 * thickness;
            let rate = case.queries_per_second.max(low);
            let label = Text::new(metric(case.queries_per_second), (4, 0), beside(HPos::Left));
            let area = chart.plotting_area();
            area.draw(&Rectangle::new([(low, top), (rate, top - thickness)], colour.filled()))?;
            area.draw(&(EmptyElement::at((rate, top - thickness / 2.0)) + label))?;
        }
    }
    page.present()
}
