//! Input beyond `--memory`: each table is still built once, and every row comes out in its place.

use hideseek::Rule;
use hideseek::lab::Workload;

use crate::support::{Ran, Sandbox, answers_csv, generated, to_csv};

fn solve(sandbox: &Sandbox, flags: &str, temporary: &str) -> Ran {
    let mut command =
        sandbox.hideseek(&format!("solve q.csv --max 2000 --memory 12M --stats {flags}"));
    Ran::wait(command.env("TMPDIR", sandbox.path(temporary)).spawn().unwrap())
}

fn with_temporary_directory() -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("tmp")).unwrap();
    sandbox
}

#[test]
fn one_table_for_each_source_at_any_size() {
    let sandbox = with_temporary_directory();
    let sorted = |mut queries: Vec<[u64; 2]>| {
        queries.sort_unstable();
        queries
    };
    let draw = |workload, sources| generated(workload, 400_000, Some(sources), 2000);
    for (moves, queries, is_spilled) in [
        ("+1,-1,*2", draw(Workload::Grouped, 20), false),
        ("+1,-1,*2", draw(Workload::Grouped, 500), true),
        ("+1,-1,*2,/2", draw(Workload::Grouped, 500), true),
        // One source has more rows than a batch of the merge.
        ("+1,-1,*2", [draw(Workload::Skewed, 500), draw(Workload::Grouped, 1)].concat(), true),
        ("+1,-1,*2", sorted(draw(Workload::Grouped, 1500)), true),
        // The first window's tables are cached before the spill begins.
        ("+1,-1,*2", [draw(Workload::Grouped, 20), draw(Workload::Grouped, 500)].concat(), true),
    ] {
        let expected = answers_csv(&Rule::parse(moves, 2000).unwrap(), &queries);
        let mut sources: Vec<u64> = queries.iter().map(|query| query[0]).collect();
        sources.sort_unstable();
        sources.dedup();
        sandbox.write("q.csv", to_csv(&queries));
        let ran = solve(&sandbox, &format!("--moves {moves} --engine bfs --threads 2"), "tmp");
        assert!(ran.text() == expected, "{moves}");
        assert!(ran.stat("windows").parse::<u64>().unwrap() > 2);
        assert_eq!(ran.stderr.contains("spilled to disk"), is_spilled, "{}", ran.stderr);
        assert_eq!(ran.stat("tables built"), sources.len().to_string(), "{moves}");
        assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn few_targets_are_spilled_by_target() {
    let sandbox = with_temporary_directory();
    let queries = generated(Workload::Grouped, 300_000, Some(300), 2000);
    let queries: Vec<_> = queries.into_iter().map(|[n, k]| [k, n]).collect();
    sandbox.write("q.csv", to_csv(&queries));
    let ran = solve(&sandbox, "--moves -1,/2,*3 --engine bfs", "tmp");
    assert!(ran.text() == answers_csv(&Rule::parse("-1,/2,*3", 2000).unwrap(), &queries));
    assert_eq!([ran.stat("tables built"), ran.stat("tables searched backwards")], ["300"; 2]);
}

#[test]
fn each_batch_of_a_spill_has_a_plan_of_its_own() {
    let sandbox = with_temporary_directory();
    let (moves, rows) = ("+1,-1,*2,/2", 0..300_000);
    let low_sources: Vec<_> = rows.clone().map(|row| [row % 500, row * 31 % 2001]).collect();
    let one_target = rows.clone().map(|row| [1000 + row % 1000, 7]).collect();
    // No table is worth building for these.
    let standing_still = rows.map(|row| [1000 + row % 1000; 2]).collect();
    for (engine, high_sources) in [("bfs", one_target), ("auto", standing_still)] {
        let queries = [low_sources.clone(), high_sources].concat();
        sandbox.write("q.csv", to_csv(&queries));
        let ran = solve(&sandbox, &format!("--moves {moves} --engine {engine}"), "tmp");
        assert!(ran.text() == answers_csv(&Rule::parse(moves, 2000).unwrap(), &queries));
        assert_ne!(ran.stat("spilled to disk"), "");
        assert!(ran.stat("tables built").parse::<u64>().unwrap() < 1000, "{}", ran.stderr);
    }
}

#[test]
fn kept_cells_rejects_and_faults_survive_the_disk() {
    let sandbox = with_temporary_directory();
    let cell = |row: u64| if row % 997 == 5 { "x".into() } else { (row * 31 % 2001).to_string() };
    let rows = (0..200_000).map(|row| format!("r{row},{},{}\n", row % 700, cell(row)));
    sandbox.write("q.csv", "id,n,k\n".to_owned() + &rows.collect::<String>());
    let run = |engine| {
        let ran = solve(&sandbox, &format!("--keep id --rejects bad.csv --engine {engine}"), "tmp");
        (ran.text().to_owned(), sandbox.text("bad.csv"), ran.stderr.contains("spilled to disk"))
    };
    let (streamed, spilled) = (run("direct"), run("bfs"));
    assert!(spilled.2 && streamed.0 == spilled.0 && streamed.1 == spilled.1);

    let queries = generated(Workload::Grouped, 300_000, Some(700), 2000);
    sandbox.write("q.csv", to_csv(&queries) + "5,x\n1,2\n");
    solve(&sandbox, "--engine bfs -o a.csv", "tmp").says(1, &["line 300002"]);
    assert_eq!(sandbox.files(), ["bad.csv", "q.csv", "tmp"]);
    assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn without_room_on_disk_the_windows_are_answered_one_by_one() {
    let sandbox = with_temporary_directory();
    let queries = generated(Workload::Grouped, 600_000, Some(500), 2000);
    let expected = answers_csv(&Rule::parse("+1,-1,*2", 2000).unwrap(), &queries);
    sandbox.write("q.csv", to_csv(&queries));
    let ran = solve(&sandbox, "--engine bfs", "missing");
    assert!(ran.says(0, &["warning", "TMPDIR", "more --memory"]).text() == expected);

    // The room runs out after some windows have been spilled: one file is full, and no other is opened.
    #[cfg(target_os = "linux")]
    {
        let script = "ulimit -f 6000; ulimit -n 12
            hideseek solve q.csv --max 2000 --memory 12M --engine bfs --stats";
        assert!(sandbox.shell(script).says(0, &["TMPDIR", "spilled to disk"]).text() == expected);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_spill_leaves_file_descriptors_for_the_input() {
    let sandbox = Sandbox::new();
    let queries = generated(Workload::Grouped, 900_000, Some(500), 2000);
    std::fs::create_dir(sandbox.path("parts")).unwrap();
    for (number, part) in queries.chunks(100_000).enumerate() {
        sandbox.write(&format!("parts/{number}.csv"), to_csv(part));
    }
    let expected = answers_csv(&Rule::parse("+1,-1,*2", 2000).unwrap(), &queries);
    let script = "ulimit -n 12; hideseek solve parts --max 2000 --memory 12M --engine bfs --stats";
    assert!(sandbox.shell(script).says(0, &["spilled to disk"]).text() == expected);
}

#[test]
fn queries_wait_on_disk_only_if_the_output_shows_them() {
    let sandbox = with_temporary_directory();
    sandbox.write("q.csv", to_csv(&generated(Workload::Grouped, 400_000, Some(500), 2000)));
    let spilled = ["row,steps,ways", "k,ways"].map(|fields| {
        let run = |engine| solve(&sandbox, &format!("--fields {fields} --engine {engine}"), "tmp");
        let ran = run("bfs");
        assert!(ran.text() == run("direct").text(), "{fields}");
        ran.stat("spilled to disk").trim_end_matches(" MiB").parse::<f64>().unwrap()
    });
    assert!(spilled[0] < 0.7 * spilled[1], "{spilled:?}");
}
