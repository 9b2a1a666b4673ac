//! `precompute`, table files, `solve --tables` and `inspect`.

use hideseek::lab::Workload;
use hideseek::{Query, Rule, TableFile};

use crate::naive;
use crate::support::{Ran, Sandbox, answers_csv, generated, in_repository, to_csv};

fn all_targets(sources: &[u64], max: u64) -> Vec<[u64; 2]> {
    sources.iter().flat_map(|&n| (0..=max).map(move |k| [n, k])).collect()
}

#[test]
fn stored_answers_are_the_computed_ones() {
    let queries = generated(Workload::Edge, 5000, None, 301);
    let stored = queries.iter().filter(|[n, _]| *n <= 150 || *n == 301).count();
    for moves in
        ["+1,-1,*2", "+1:3,-1:500,*3:0", "+4,*3", "+1,+2:2", "+1:2e16,+2:4e16", "+1:0,+2:0"]
    {
        let sandbox = Sandbox::new();
        for (sources, file) in [("0-99", "a.hst"), ("301,90-150", "b.hst")] {
            sandbox
                .run(&format!("precompute --moves {moves} --max 301 --sources {sources} -o {file}"))
                .says(0, &["about"]);
        }
        let ran = sandbox.pipe(to_csv(&queries), "solve --tables a.hst --tables b.hst --stats");
        assert!(ran.text() == answers_csv(&Rule::parse(moves, 301).unwrap(), &queries), "{moves}");
        assert_eq!(
            [ran.stat("rows from tables"), ran.stat("rows computed")],
            [stored, 5000 - stored].map(|rows| rows.to_string())
        );
        assert!(
            sandbox.run("verify --tables a.hst").text().contains("stored tables\npairs=30200 ")
        );
    }
}

#[test]
fn a_cost_that_overflows_is_an_error_for_its_row_or_its_export() {
    let sandbox = Sandbox::new();
    sandbox.run("precompute --moves +1:4e18 --max 9 --sources 0 -o t.hst").says(0, &[]);
    assert_eq!(
        sandbox.pipe("0 2", "solve --tables t.hst --to judge").text(),
        "8000000000000000000\n1\n"
    );
    sandbox.pipe("0 2\n0 3", "solve --tables t.hst").says(1, &["line 2", "2^63"]);
    sandbox.run("precompute --moves +1:4e18 --max 9 --sources 0 -o t.npy").says(1, &["2^63"]);
    assert_eq!(sandbox.files(), ["t.hst"]);
}

#[test]
fn the_bytes_depend_only_on_the_rule_and_the_sources() {
    let sandbox = Sandbox::new();
    sandbox.write("q.csv", "250000,1\n7,1\n0,2\n7,3\n");
    let write =
        |flags: &str| sandbox.run(&format!("precompute --max 250k -o - {flags}")).bytes().to_vec();
    let file = write("--sources 0,7,250k --threads 1");
    assert!(file == write("--sources-from q.csv --threads 3 --engine bfs"));
    assert!(file.len() < 3 * 4 * 250_001);
    assert!(
        sandbox
            .write("t.hst", file)
            .run("verify --tables t.hst")
            .text()
            .ends_with("mismatches=0\n")
    );

    let write = |threads| {
        sandbox.run(&format!("precompute --moves +1,-1,+7,-7,*3 --max 3k --sources 0-5,2995-3000 -o - --threads {threads}"))
    };
    assert!(write(1).bytes() == write(4).bytes());
}

#[test]
fn every_version_still_opens_whole_and_is_written_as_it_was() {
    for (version, rule, sources) in [
        (1, "+1,-1,*2 on 0..=100", [0, 1, 5, 100]),
        (2, "+2,-3:2,10x+1,x//2 if x>50 on 1..=100 avoiding 13,40-44", [1, 5, 13, 100]),
    ] {
        let path = in_repository(&format!("tests/fixtures/version-{version}.hst"));
        let (file, rule) = (TableFile::open(&path).unwrap(), rule.parse::<Rule>().unwrap());
        assert_eq!((file.version(), file.rule()), (version, &rule));
        assert!(file.sources().eq(sources));
        for n in sources {
            for (truth, k) in naive::table(&rule, n).into_iter().zip(rule.board().min()..) {
                let answer = file.get(Query::new(n, k)).unwrap().unwrap();
                assert_eq!(
                    [answer.steps(), answer.ways()].map(|value| value.map_or(-1, i128::from)),
                    truth
                );
            }
        }

        let sandbox = Sandbox::new();
        let (min, list) = (rule.board().min(), sources.map(|n| n.to_string()).join(","));
        let mut command =
            sandbox.hideseek(&format!("precompute --min {min} --max 100 --sources {list} -o -"));
        command.arg(format!("--moves={}", rule.move_list()));
        command.args((version == 2).then(|| format!("--avoid={}", rule.board().avoided())));
        assert!(Ran::wait(command.spawn().unwrap()).bytes() == std::fs::read(&path).unwrap());

        #[cfg(unix)]
        for (n, k) in [(5, 17), (100, 13), (100, 1)] {
            let (reader, path) = (in_repository("docs/read_table.py"), path.display());
            let [steps, ways] = naive::table(&rule, n)[(k - min) as usize];
            let read = sandbox.shell(&format!("python3 '{}' '{path}' {n} {k}", reader.display()));
            assert_eq!(read.text(), format!("{steps} {ways}\n"));
        }
    }
}

/// The tables have been used, and their checksums verified, before the file changes.
#[cfg(unix)]
#[test]
fn a_file_overwritten_during_a_run_gives_no_wrong_row() {
    use std::io::Write;

    use crate::support::wait_until;

    let right = "5,17,4,2\n";
    for (change, is_harmless) in [
        ("cp other.hst t.hst", false),
        ("dd if=other.hst of=t.hst conv=notrunc; touch -r same.hst t.hst", false),
        ("mv other.hst t.hst", true),
    ] {
        let sandbox = Sandbox::new();
        let setup = "hideseek precompute --max 99 --sources 5 -o t.hst && cp -p t.hst same.hst && \
                     hideseek precompute --max 99 --sources 6 -o other.hst && sleep 0.02";
        sandbox.shell(setup).says(0, &[]);
        let mut command = sandbox.hideseek("solve --tables t.hst --memory 4M --omit-header");
        let mut child =
            command.stdout(std::fs::File::create(sandbox.path("a.csv")).unwrap()).spawn().unwrap();
        let (mut stdin, rows) = (child.stdin.take().unwrap(), "5,17\n".repeat(200_000));
        stdin.write_all(rows.as_bytes()).unwrap();
        wait_until(|| !sandbox.read("a.csv").is_empty());
        sandbox.shell(change).says(0, &[]);
        // A run that fails need not read its input to the end.
        let _ = stdin.write_all(rows.as_bytes());
        drop(stdin);
        let (ran, answers) = (Ran::wait(child), sandbox.text("a.csv"));
        if is_harmless {
            assert_eq!(
                (ran.code, answers.len()),
                (Some(0), 400_000 * right.len()),
                "{}",
                ran.stderr
            );
        } else {
            ran.says(1, &["while it was"]);
        }
        assert!(answers.split_inclusive('\n').all(|row| row == right), "{change}");
    }
}

#[test]
fn any_flipped_bit_or_truncation_gives_an_error_or_the_right_answer() {
    let (sandbox, path) = (Sandbox::new(), in_repository("tests/fixtures/version-1.hst"));
    let (bytes, sound) = (std::fs::read(&path).unwrap(), TableFile::open(&path).unwrap());
    let open = |bytes: &[u8]| TableFile::open(sandbox.write("t.hst", bytes).path("t.hst"));
    for length in 0..bytes.len() {
        assert!(open(&bytes[..length]).unwrap_err().to_string().contains("truncated"), "{length}");
    }
    assert!(open(&[&bytes[..], &[0]].concat()).is_err());
    for bit in 0..8 * bytes.len() {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let Ok(file) = open(&damaged) else { continue };
        for query in all_targets(&[0, 1, 5, 100], 100).into_iter().map(|[n, k]| Query::new(n, k)) {
            assert!(
                file.get(query).map_or(true, |answer| answer == sound.get(query).unwrap()),
                "bit {bit}"
            );
        }
        assert!(file.verify().is_err(), "bit {bit}");
    }
}

#[test]
fn the_commands_refuse_damage_newer_versions_and_other_rules() {
    let (sandbox, bytes) = (Sandbox::new(), include_bytes!("../fixtures/version-1.hst"));
    let changed = |at: usize, byte: u8| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
    sandbox
        .write("t.hst", bytes)
        .write("newer.hst", changed(8, 4))
        .write("damaged.hst", changed(60, 0xff));
    sandbox.run("inspect newer.hst").says(1, &["version 4", "upgrade"]);
    sandbox.run("inspect damaged.hst --verify").says(1, &["damaged.hst", "source 0"]);
    sandbox.pipe("0 1", "solve --tables damaged.hst").says(1, &["damaged.hst", "source 0"]);
    // Only the table that is used is read.
    assert_eq!(
        sandbox.pipe("5 17", "solve --tables damaged.hst --max 100 --to judge").text(),
        "4\n2\n"
    );
    sandbox.run("solve --tables t.hst --max 101").says(2, &["0..=101", "0..=100"]);
    sandbox.run("precompute --sources 1 --max 99 -o other.hst").says(0, &[]);
    sandbox.run("solve --tables t.hst --tables other.hst").says(1, &["other.hst", "one rule"]);
    sandbox.run("solve t.hst").says(1, &["--tables"]);
    assert!(
        sandbox.run("inspect t.hst --verify").text().contains("tables: 4\nsources: 0-1,5,100\n")
    );
}

#[test]
fn exports_for_other_programs() {
    let (sandbox, rule) = (Sandbox::new(), Rule::parse("+2,*3", 110_000).unwrap());
    for file in ["t.csv", "t.npy"] {
        sandbox
            .run(&format!("precompute --moves +2,*3 --max 110k --sources 9,4 -o {file}"))
            .says(0, &["2 tables"]);
    }
    assert!(sandbox.text("t.csv") == answers_csv(&rule, &all_targets(&[4, 9], 110_000)));
    let (tables, sources) = (sandbox.read("t.npy"), sandbox.read("t.sources.npy"));
    assert_eq!(npyz::NpyFile::new(&sources[..]).unwrap().into_vec::<i64>().unwrap(), [4, 9]);
    let tables = npyz::NpyFile::new(&tables[..]).unwrap();
    assert_eq!(tables.shape(), [2, 110_001, 2]);
    let expected = [4, 9].into_iter().flat_map(|n| naive::table(&rule, n)).flatten();
    assert!(tables.into_vec::<i64>().unwrap().into_iter().map(i128::from).eq(expected));
}
