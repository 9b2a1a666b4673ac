//! The results at the most threads, as an SVG bar chart.

use std::io;

use hideseek::io::{IoContext, Output};
use hideseek::lab::{Measurement, Stage};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Results;
use super::table::decades;
use crate::cli::font::{self, NAME as FONT};
use crate::cli::print::{counted, metric};

const WIDTH: u32 = 900;
const GROUP_HEIGHT: u32 = 48;
const LABEL_WIDTH: u32 = 130;

/// Each stage's place in a group of bars, and a colour that colour-blind eyes can tell apart.
const STAGES: [(Stage, f64, RGBColor, &str); 4] = [
    (Stage::Kernel, 0.0, RGBColor(0, 114, 178), "engine alone"),
    (Stage::Binary, 1.0, RGBColor(0, 158, 115), "whole run, binary"),
    (Stage::Csv, 2.0, RGBColor(230, 159, 0), "whole run, CSV"),
    (Stage::File, 3.0, RGBColor(204, 121, 167), "whole run, your file"),
];

pub fn write(results: &Results, mut output: Output) -> hideseek::Result<Output> {
    output.write(draw(results).cannot("draw", output.name())?.as_bytes())?;
    Ok(output)
}

fn draw(results: &Results) -> io::Result<String> {
    font::register();
    let mut svg = String::new();
    draw_into(&mut svg, results).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(svg)
}

fn draw_into(svg: &mut String, results: &Results) -> Result<(), DrawingAreaErrorKind<io::Error>> {
    let threads = results.cases.iter().map(|case| case.threads).max().unwrap_or(1);
    let cases: Vec<Measurement> =
        results.cases.iter().filter(|case| case.threads == threads).cloned().collect();
    let groups: Vec<_> =
        cases.chunk_by(|a, b| (a.workload, a.engine) == (b.workload, b.engine)).collect();
    let stages: Vec<_> =
        STAGES.iter().filter(|(stage, ..)| cases.iter().any(|case| case.stage == *stage)).collect();
    let (low, high) = decades(&cases);

    let page = SVGBackend::with_string(svg, (WIDTH, 150 + GROUP_HEIGHT * groups.len() as u32))
        .into_drawing_area();
    page.fill(&WHITE)?;
    let title = format!("{}, {}", results.rule, counted(threads as u64, "thread"));
    page.draw(&Text::new(title, (20, 14), (FONT, 22)))?;
    page.draw(&Text::new(
        format!("{}, {}", results.machine.cpu, results.machine.instruction_set),
        (20, 40),
        (FONT, 15),
    ))?;
    for (&&(.., colour, label), x) in stages.iter().zip((LABEL_WIDTH as i32 + 10..).step_by(180)) {
        page.draw(&Rectangle::new([(x, 68), (x + 12, 80)], colour.filled()))?;
        page.draw(&Text::new(label, (x + 18, 68), (FONT, 15)))?;
    }

    let mut chart = (ChartBuilder::on(&page).margin(10).margin_top(90).margin_right(50))
        .x_label_area_size(45)
        .y_label_area_size(LABEL_WIDTH)
        .build_cartesian_2d((low..high).log_scale(), -(groups.len() as f64)..0.0)?;
    (chart.configure_mesh().disable_y_mesh().y_labels(0).max_light_lines(0))
        .label_style((FONT, 15))
        .x_label_formatter(&|rate| metric(*rate))
        .x_desc("queries per second")
        .draw()?;
    let beside = |side| TextStyle::from((FONT, 14)).pos(Pos::new(side, VPos::Center));
    let thickness = 0.8 / stages.len() as f64;
    for (group, top) in groups.iter().zip((0..).map(|index| -f64::from(index) - 0.1)) {
        let (x, y) = chart.backend_coord(&(low, top - 0.4));
        page.draw(&Text::new(
            format!("{}, {}", group[0].workload, group[0].engine),
            (x - 8, y),
            beside(HPos::Right),
        ))?;
        for case in *group {
            let Some(&(_, place, colour, _)) =
                STAGES.iter().find(|(stage, ..)| *stage == case.stage)
            else {
                continue;
            };
            let (top, rate) = (top - place * thickness, case.queries_per_second.max(low));
            chart.draw_series([Rectangle::new(
                [(low, top), (rate, top - thickness)],
                colour.filled(),
            )])?;
            let (x, y) = chart.backend_coord(&(rate, top - thickness / 2.0));
            page.draw(&Text::new(metric(case.queries_per_second), (x + 4, y), beside(HPos::Left)))?;
        }
    }
    page.present()
}
