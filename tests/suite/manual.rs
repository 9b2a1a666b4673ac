//! The commands in the README, the docs and `--help` work, and print what is shown.
//!
//! In a `console` block, a line that starts with `$ ` is run, and the lines up to the next one are
//! its output, both streams together. A line `...` stands for the rest.

use crate::support::{Sandbox, in_repository};

fn with_data() -> Sandbox {
    let sandbox = Sandbox::new();
    for directory in ["data", "docs"] {
        std::os::unix::fs::symlink(in_repository(directory), sandbox.path(directory)).unwrap();
    }
    sandbox
}

#[test]
fn transcripts() {
    let pages =
        std::fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in pages
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain([in_repository("README.md")])
    {
        let (text, sandbox) = (std::fs::read_to_string(&page).unwrap(), with_data());
        let blocks = text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
        for entry in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, shown) = entry.split_once('\n').unwrap_or((entry, ""));
            let ran = sandbox.shell(&format!(
                "({}) 2>&1",
                command.replace("cargo run --release --", "hideseek")
            ));
            let (printed, shown) = (String::from_utf8(ran.stdout).unwrap(), shown.trim_end());
            let is_as_shown = match shown.strip_suffix("...") {
                Some(start) => printed.starts_with(start) && ran.code == Some(0),
                None => printed.trim_end() == shown,
            };
            assert!(is_as_shown, "{}: {command}\n{printed}", page.display());
            commands += 1;
        }
    }
    assert!(commands >= 30, "only {commands} commands were found");
}

#[test]
fn every_well_known_problem_gives_its_sample() {
    let page = std::fs::read_to_string(in_repository("docs/rules.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Problem |")).skip(2);
    let rows: Vec<&str> = table.take_while(|line| line.starts_with('|')).collect();
    for row in &rows {
        let cells: Vec<&str> = row.trim_matches('|').split(" |").map(str::trim).collect();
        let [_, flags, n, k, steps] = cells[..] else { panic!("{row}") };
        let flags = flags.trim_matches('`').replace("\\|", "|");
        let solve = format!("echo {n} {k} | hideseek solve --to judge --fields steps {flags}");
        assert_eq!(Sandbox::new().shell(&solve).text().trim(), steps, "{row}");
    }
    for sample in include_str!("../fixtures/family.tsv").lines().skip(1) {
        let number = sample.split('\t').next().unwrap().split(' ').next_back().unwrap();
        assert!(
            rows.iter().any(|row| row.split(" |").next().unwrap().contains(number)),
            "{sample}"
        );
    }
}

#[test]
fn every_command_has_an_example_that_runs() {
    let sandbox = with_data();
    let overview = sandbox.run("--help");
    let listed = overview
        .text()
        .lines()
        .skip_while(|&line| line != "Commands:")
        .take_while(|line| !line.is_empty());
    let names: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !matches!(*name, "" | "help"))
        .collect();
    assert_eq!(names.len(), 12);
    for name in names {
        let help = sandbox.run(&format!("{name} --help"));
        let examples: Vec<_> = help
            .text()
            .lines()
            .filter(|line| line.starts_with(&format!("  hideseek {name} ")))
            .collect();
        assert!(!examples.is_empty(), "{name}");
        examples.into_iter().for_each(|example| _ = sandbox.shell(example).says(0, &[]));
    }
    assert!(sandbox.text("hideseek.bash").contains("--sources-from"));
}

#[test]
fn help_has_the_common_flags_first_and_the_rare_input_flags_last() {
    for command in ["solve", "convert", "check", "stress", "precompute", "bench"] {
        let help = Sandbox::new().run(&format!("{command} --help"));
        let place = |words: &str| help.text().find(words).expect(words);
        let order = ["\nRule:", "\nInput:", "\nResources:", "\nUnusual input:", "--encoding <"];
        assert!(order.map(place).is_sorted(), "{}", help.text());
    }
}
