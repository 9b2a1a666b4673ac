//! The main results, on one screen of 80 columns.

use std::io::{self, Write};

use hideseek::lab::{Measurement, Stage};

use super::results::{Results, answered_by};
use crate::cli::print::{counted, metric};

/// `has_grid` says whether the full grid has been printed above.
pub fn write(out: &mut dyn Write, results: &Results, has_grid: bool) -> io::Result<()> {
    let Results { machine, rule, runs, summary, .. } = results;
    let first = &summary[0];
    let cores = counted(machine.cores as u64, "core");
    writeln!(out, "{}, {cores}, {}; moves {rule}\n", machine.cpu, machine.instruction_set)?;
    write_headline(out, first)?;

    writeln!(out)?;
    write_row(out, ["queries", "engine", "rows", "sources", "queries/s", "vs copy"])?;
    for case in summary {
        let engine = match case.engine {
            forced if forced != "auto" && case.rows_from_tables == 0 => forced.into(),
            chosen => format!("{chosen}: {}", answered_by(case)),
        };
        write_row(
            out,
            [
                &describe_queries(case, first),
                &engine,
                &count(case.rows),
                &count(case.distinct_sources),
                &metric(case.queries_per_second),
                &times_copy(case).map_or("-".into(), |ratio| ratio + "x"),
            ],
        )?;
    }

    let (runs, threads) = (counted(*runs as u64, "run"), counted(first.threads as u64, "thread"));
    writeln!(
        out,
        "\nEach line is the median of {runs} of `solve` on {threads}, with checked answers."
    )?;
    writeln!(out, "vs copy: its time over that of copying its input file.")?;
    if summary.iter().any(|case| case.is_sample) {
        writeln!(out, "sample: all the rows of some sources, or of some targets, as CSV.")?;
    }
    if summary.iter().any(|case| case.rows_from_tables > 0) {
        writeln!(out, "stored: the share of the rows that came from --tables.")?;
    }
    if !has_grid {
        writeln!(out, "--full adds every engine, workload and stage.")?;
    }
    Ok(())
}

fn write_headline(out: &mut dyn Write, case: &Measurement) -> io::Result<()> {
    let (rate, time) = (metric(case.queries_per_second), duration(case.median_seconds));
    let queries = match case.stage {
        Stage::File => format!("Your file of {}", counted(case.rows, "row")),
        _ => format!("A binary file of {} {} queries", count(case.rows), case.workload),
    };
    writeln!(out, "This machine answers {rate} queries a second from file to file.")?;
    match case.copy_seconds {
        Some(copy) => writeln!(out, "{queries} takes {time}, and copying it {}.", duration(copy))?,
        None => writeln!(out, "{queries} takes {time}.")?,
    }
    match case.engine {
        "auto" if case.rows_from_tables > 0 => writeln!(out, "Answers: {}.", answered_by(case)),
        "auto" => writeln!(out, "The engine that auto takes: {}.", answered_by(case)),
        _ => Ok(()),
    }
}

fn write_row(out: &mut dyn Write, cells: [&str; 6]) -> io::Result<()> {
    let [queries, engine, rows, sources, rate, ratio] = cells;
    writeln!(out, "{queries:<22}{engine:<23}{rows:>6}{sources:>9}{rate:>11}{ratio:>9}")
}

fn describe_queries(case: &Measurement, first: &Measurement) -> String {
    match case.stage {
        _ if case.moves != first.moves => format!("moves {}", case.moves),
        _ if case.is_sample => "sample of your file".into(),
        Stage::File => "your file".into(),
        Stage::Csv => format!("{}, CSV", case.workload),
        _ => format!("{}, binary", case.workload),
    }
}

/// The time of the case as a multiple of the time to copy its input.
fn times_copy(case: &Measurement) -> Option<String> {
    let ratio = case.median_seconds / case.copy_seconds?;
    Some(if ratio < 100.0 { format!("{ratio:.1}") } else { format!("{ratio:.0}") })
}

fn count(count: u64) -> String {
    if count < 1000 { count.to_string() } else { metric(count as f64) }
}

fn duration(seconds: f64) -> String {
    if seconds < 1.0 {
        format!("{} ms", metric(1e3 * seconds))
    } else {
        format!("{} s", metric(seconds))
    }
}
