//! The full grid as a table with bars, as wide as the terminal allows.

use std::io::{self, Write};

use hideseek::lab::Measurement;
use hideseek::units::Bytes;

use super::results::{answered_by, decades, percent, rate};
use crate::cli::print::{counted, metric, terminal_width};

const MIN_BAR: usize = 8;
const MAX_BAR: usize = 40;

struct GridColumn {
    title: &'static str,
    width: usize,
    cell: fn(&Measurement) -> String,
}

/// In order of importance: a narrow terminal loses the last ones.
const COLUMNS: [GridColumn; 8] = [
    GridColumn { title: "stage", width: 8, cell: |case| case.stage.name().into() },
    GridColumn { title: "threads", width: 8, cell: |case| case.threads.to_string() },
    GridColumn { title: "queries/s", width: 10, cell: rate },
    GridColumn {
        title: "median",
        width: 10,
        cell: |case| format!("{} ms", metric(1e3 * case.median_seconds)),
    },
    GridColumn { title: "spread", width: 7, cell: |case| percent(case.spread) },
    GridColumn {
        title: "tables/s",
        width: 9,
        cell: |case| or_dash((case.tables_built > 0).then(|| metric(case.tables_per_second))),
    },
    GridColumn { title: "MB/s", width: 7, cell: |case| metric(case.megabytes_per_second) },
    GridColumn {
        title: "peak",
        width: 11,
        cell: |case| or_dash(case.peak_memory_bytes.map(|bytes| Bytes(bytes).to_string())),
    },
];

fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".into())
}

const LEGEND: &str = "\
stage: kernel is the engine alone; binary, csv and file are whole runs of `solve`.
spread: the slowest run less the fastest, over the median. MB/s: in and out together.
peak: resident memory. bars: queries/s, on a log scale.";

pub fn write(out: &mut dyn Write, cases: &[Measurement]) -> io::Result<()> {
    writeln!(out, "{LEGEND}")?;
    let width_of =
        |columns: &[GridColumn]| columns.iter().map(|column| column.width).sum::<usize>() + 1;
    let (room, mut columns) = (terminal_width().unwrap_or(100), &COLUMNS[..]);
    while columns.len() > 3 && width_of(columns) + MIN_BAR > room {
        columns = &columns[..columns.len() - 1];
    }
    let bar_width = room.saturating_sub(width_of(columns)).min(MAX_BAR);
    let (low, high) = decades(cases);
    for group in
        cases.chunk_by(|a, b| (a.workload, a.engine, a.rows) == (b.workload, b.engine, b.rows))
    {
        writeln!(out, "\n{}", heading(&group[0]))?;
        for GridColumn { title, width, .. } in columns {
            write!(out, "{title:>width$}")?;
        }
        writeln!(out)?;
        for case in group {
            for GridColumn { width, cell, .. } in columns {
                write!(out, "{:>width$}", cell(case))?;
            }
            let share = (case.queries_per_second / low).ln() / (high / low).ln();
            writeln!(out, " {}", bar(share, bar_width))?;
        }
    }
    writeln!(out)
}

fn heading(case: &Measurement) -> String {
    let (rows, sources) = (counted(case.rows, "row"), counted(case.distinct_sources, "source"));
    let sample = if case.is_sample { "a sample of " } else { "" };
    let heading = format!("{}, {}: {sample}{rows}, {sources}", case.workload, case.engine);
    if case.engine == "auto" || case.rows_from_tables > 0 {
        return format!("{heading} ({})", answered_by(case));
    }
    heading
}

fn bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * (8 * width) as f64) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
