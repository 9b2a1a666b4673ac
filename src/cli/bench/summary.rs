//! The main results, on one screen of 80 columns.
//!
//! Every line, a copy's too, has the one measure of queries a second. The lines differ in their
//! number of rows, so ratios to each line's own copy could not be compared.

use std::io::{self, Write};

use hideseek::lab::{Measurement, Stage};

use super::columns::align;
use super::results::{NOISE_ADVICE, Results, answered_by, percent, rate};
use crate::cli::print::{counted, metric};

/// `has_grid` says whether the full grid has been printed above.
pub fn write(out: &mut dyn Write, results: &Results, has_grid: bool) -> io::Result<()> {
    let (summary, first) = (&results.summary, &results.summary[0]);
    let compares_threads = summary.iter().any(|case| case.threads != first.threads);
    writeln!(out, "{}\n", results.title())?;
    write_headline(out, first, compares_threads)?;
    writeln!(out, "\n{}", align(&rows(results, compares_threads)))?;

    let runs = counted(results.runs as u64, "run");
    let threads = counted(first.threads as u64, "thread");
    if compares_threads {
        writeln!(out, "Each line is the median of {runs} of `solve`, with checked answers.")?;
        writeln!(out, "gain: the rate over that on {threads}.")?;
    } else {
        writeln!(
            out,
            "Each line is the median of {runs} of `solve` on {threads}, with checked answers."
        )?;
    }
    if summary.iter().any(|case| case.is_sample) {
        writeln!(out, "sample: all the rows of some sources, or of some targets, of your file.")?;
    }
    if summary.iter().any(|case| case.rows_from_tables > 0) {
        writeln!(out, "stored: the share of the rows that came from --tables.")?;
    }
    if results.all().any(Measurement::is_noisy) {
        writeln!(out, "{NOISE_ADVICE}")?;
    } else if !has_grid {
        writeln!(out, "--full adds every engine, workload and stage.")?;
    }
    Ok(())
}

fn write_headline(out: &mut dyn Write, case: &Measurement, names_threads: bool) -> io::Result<()> {
    let machine = if names_threads {
        format!("On {}, this machine", counted(case.threads as u64, "thread"))
    } else {
        "This machine".into()
    };
    let time = if case.is_noisy() {
        let times = || case.samples_seconds.iter().copied();
        let (shortest, longest) = (times().fold(f64::MAX, f64::min), times().fold(0.0, f64::max));
        writeln!(
            out,
            "The runs are too noisy to say how many queries a second this machine answers."
        )?;
        format!("{} to {}", duration(shortest), duration(longest))
    } else {
        let rate = metric(case.queries_per_second);
        writeln!(out, "{machine} answers {rate} queries a second from file to file.")?;
        duration(case.median_seconds)
    };
    let queries = match case.stage {
        Stage::File => format!("Your file of {}", counted(case.rows, "row")),
        _ => format!("A binary file of {} {} rows", count(case.rows), case.workload),
    };
    match case.copy_seconds {
        Some(copy) => writeln!(out, "{queries} takes {time}, and copying it {}.", duration(copy)),
        None => writeln!(out, "{queries} takes {time}."),
    }
}

/// The titles, and then the cases, with those on the same kind of queries together.
fn rows(results: &Results, compares_threads: bool) -> Vec<Vec<String>> {
    let mut groups: Vec<(String, Vec<&Measurement>)> = vec![];
    for case in &results.summary {
        let queries = results.describe_queries(case);
        match groups.iter_mut().find(|(known, _)| *known == queries) {
            Some((_, cases)) => cases.push(case),
            None => groups.push((queries, vec![case])),
        }
    }
    let fourth = if compares_threads { "threads" } else { "sources" };
    let mut titles = vec!["queries", "engine", "rows", fourth, "queries/s ", "spread"];
    titles.extend(compares_threads.then_some("gain"));
    let mut rows = vec![titles.into_iter().map(String::from).collect()];

    let headline = &results.summary[0];
    for (queries, cases) in groups {
        for same_engine in cases.chunk_by(|a, b| a.engine == b.engine) {
            for case in same_engine {
                rows.push(case_row(&queries, case, compares_threads.then_some(same_engine[0])));
            }
        }
        let largest = cases.iter().max_by_key(|case| case.rows).expect("no group is empty");
        let is_headline_file =
            (largest.workload, &largest.moves) == (headline.workload, &headline.moves);
        if let Some(seconds) =
            largest.copy_seconds.filter(|_| is_headline_file && !largest.is_sample)
        {
            let rate = metric(largest.rows as f64 / seconds) + " ";
            rows.push(vec![
                queries,
                "(copying the file)".into(),
                count(largest.rows),
                String::new(),
                rate,
            ]);
        }
    }
    rows
}

/// With a case `on_first_threads`, the row has the threads and the gain over that case.
fn case_row(
    queries: &str,
    case: &Measurement,
    on_first_threads: Option<&Measurement>,
) -> Vec<String> {
    let engine = match case.engine {
        forced if forced != "auto" && case.rows_from_tables == 0 => forced.into(),
        chosen => format!("{chosen}: {}", answered_by(case)),
    };
    let fourth =
        if on_first_threads.is_some() { case.threads as u64 } else { case.distinct_sources };
    let mut row = vec![queries.into(), engine, count(case.rows), count(fourth)];
    row.extend([rate(case), percent(case.spread)]);
    if let Some(first) = on_first_threads.filter(|first| first.threads != case.threads) {
        let doubt = if case.is_noisy() || first.is_noisy() { "?" } else { " " };
        row.push(format!("{:.2}x{doubt}", first.median_seconds / case.median_seconds));
    }
    row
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

#[cfg(test)]
mod tests {
    use hideseek::lab::Machine;

    use super::*;

    /// The summary of a million rows whose three runs took these times.
    fn summary_of(samples: [f64; 3]) -> String {
        let [shortest, median, longest] = samples;
        let case = Measurement {
            workload: "uniform",
            moves: "+1".into(),
            engine: "direct",
            engines_used: vec![],
            stage: Stage::Binary,
            threads: 1,
            rows: 1_000_000,
            rows_from_tables: 0,
            is_sample: false,
            distinct_sources: 9,
            tables_built: 0,
            bytes: 0,
            samples_seconds: samples.to_vec(),
            median_seconds: median,
            spread: (longest - shortest) / median,
            queries_per_second: 1e6 / median,
            tables_per_second: 0.0,
            megabytes_per_second: 0.0,
            peak_memory_bytes: None,
            copy_seconds: Some(0.05),
        };
        let results = Results {
            version: "",
            date: String::new(),
            seed: None,
            machine: Machine::detect(),
            rule: String::new(),
            runs: 3,
            cases: vec![],
            summary: vec![case],
        };
        let mut text = vec![];
        write(&mut text, &results, false).unwrap();
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn steady_runs_give_a_rate_beside_that_of_copying() {
        let text = summary_of([0.099, 0.1, 0.101]);
        assert!(text.contains("answers 10.0M queries a second") && !text.contains('?'), "{text}");
        assert!(text.lines().any(|line| line.contains("copying the") && line.ends_with("20.0M")));
    }

    #[test]
    fn noisy_runs_give_only_the_range_of_their_times() {
        let text = summary_of([0.09, 0.1, 0.357]);
        assert!(text.contains("too noisy") && text.contains("90.0 ms to 357 ms"), "{text}");
        assert!(text.contains("10.0M?    267%") && !text.contains("answers 10.0M"), "{text}");
    }
}
