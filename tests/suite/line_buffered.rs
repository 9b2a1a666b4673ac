//! `solve --line-buffered`: each answer comes before the next query is written.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use hideseek::Rule;
use hideseek::lab::Workload;

use crate::naive;
use crate::support::{Ran, Sandbox, answers_csv, generated, to_csv};

const RULE: &str = "--moves +1,-1,*2,/2 --max 500";

/// The lines of a pipe, so that a test fails, and does not hang, if one never comes.
struct Lines(Receiver<String>);

impl Lines {
    fn of(pipe: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let mut lines = BufReader::new(pipe).lines().map_while(Result::ok);
        std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        Self(receiver)
    }

    fn wait(&self) -> String {
        self.0.recv_timeout(Duration::from_secs(60)).expect("the line is held back")
    }
}

/// A running `solve`.
struct Conversation {
    child: Child,
    answers: Lines,
}

impl Conversation {
    fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let mut command = sandbox.hideseek(&format!("solve --line-buffered --omit-header {flags}"));
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { answers: Lines::of(child.stdout.take().unwrap()), child }
    }

    fn say(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    fn ask(&mut self, line: &str) -> String {
        self.say(line);
        self.answers.wait()
    }

    fn end(mut self) -> Ran {
        drop(self.child.stdin.take());
        Ran::wait(self.child)
    }
}

#[test]
fn every_engine_answers_each_line_and_keeps_its_tables() {
    let (sandbox, rule) = (Sandbox::new(), Rule::parse("+1,-1,*2,/2", 500).unwrap());
    sandbox.run(&format!("precompute {RULE} --sources 0-1 -o t.hst")).says(0, &[]);
    sandbox.run(&format!("precompute {RULE} --index -o i.hst")).says(0, &[]);
    for (flags, statistic, expected) in [
        ("", "rows", "60"),
        ("--engine bfs", "tables built", "3"),
        ("--engine meet", "engine", "meet"),
        ("--engine index", "engine", "index"),
        ("--tables t.hst", "rows from tables", "40"),
        ("--tables i.hst", "rows from tables", "60"),
    ] {
        let mut conversation = Conversation::start(&sandbox, &format!("{RULE} --stats {flags}"));
        for (n, k) in (0..60).map(|row| (row % 3, row * 8)) {
            let [steps, ways] = naive::table(&rule, n)[k as usize];
            assert_eq!(
                conversation.ask(&format!("{n} {k}")),
                format!("{n},{k},{steps},{ways}"),
                "{flags}"
            );
        }
        assert_eq!(conversation.end().stat(statistic), expected, "{flags}");
    }
}

#[test]
fn a_bad_line_is_logged_at_once_and_the_process_goes_on() {
    let sandbox = Sandbox::new();
    let flags = format!("{RULE} --engine bfs --fields steps --rejects /dev/stderr");
    let mut conversation = Conversation::start(&sandbox, &flags);
    let log = Lines::of(conversation.child.stderr.take().unwrap());
    assert_eq!(conversation.ask("5 17"), "4");
    conversation.say("5 501");
    assert_eq!(log.wait(), "line,reason,text");
    assert!(log.wait().ends_with(",5 501"));
    assert_eq!(conversation.ask("5 10"), "1");
    assert_eq!(conversation.end().code, Some(0));
}

#[test]
fn rows_that_arrive_together_share_their_tables() {
    let queries = generated(Workload::Grouped, 40_000, Some(50), 500);
    let command = format!("solve --line-buffered {RULE} --engine bfs --stats");
    let ran = Sandbox::new().pipe(to_csv(&queries), &command);
    assert!(ran.text() == answers_csv(&Rule::parse("+1,-1,*2,/2", 500).unwrap(), &queries));
    assert_eq!(ran.stat("tables built"), "50");
}

#[test]
fn the_script_in_the_manual_works() {
    let (_, rest) = include_str!("../../docs/formats.md").split_once("```bash\ncoproc").unwrap();
    let (script, _) = rest.split_once("```").unwrap();
    let ran = Sandbox::new().shell(&format!("coproc{script}"));
    assert_eq!(ran.text(), "5 17 takes 4 steps\n40 5 takes 3 steps\n");
}

#[test]
fn an_output_that_holds_rows_back_is_refused() {
    for flags in ["--to parquet", "--to npy", "-o a.csv.gz", "--rejects r.csv.zst"] {
        Sandbox::new().run(&format!("solve --line-buffered {flags}")).says(2, &["--line-buffered"]);
    }
}
