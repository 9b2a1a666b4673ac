//! Runs the real binary in a directory of its own.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use hideseek::lab::{Generator, Workload};
use hideseek::{Board, Rule};

use crate::naive;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hideseek");
pub const QUERIES: [[u64; 2]; 5] = [[5, 17], [0, 100_000], [1, 2], [1000, 0], [5, 1000]];
pub const ANSWERS: &str =
    "n,k,steps,ways\n5,17,4,2\n0,100000,22,8\n1,2,1,2\n1000,0,1000,1\n5,1000,11,2\n";

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn generated(workload: Workload, count: u64, distinct: Option<u64>, max: u64) -> Vec<[u64; 2]> {
    let board = Board::new(0..=max).unwrap();
    Generator::new(workload, count, distinct, 7, &board).unwrap().queries(0..count).collect()
}

pub fn to_csv(queries: &[[u64; 2]]) -> String {
    "n,k\n".to_owned() + &queries.iter().map(|[n, k]| format!("{n},{k}\n")).collect::<String>()
}

/// What `solve` must print for `queries`, by the naive judge.
pub fn answers_csv(rule: &Rule, queries: &[[u64; 2]]) -> String {
    let (mut tables, mut csv) = (HashMap::new(), "n,k,steps,ways\n".to_owned());
    for &[n, k] in queries {
        let table = tables.entry(n).or_insert_with(|| naive::table(rule, n));
        let [steps, ways] = table[(k - rule.board().min()) as usize];
        csv += &format!("{n},{k},{steps},{ways}\n");
    }
    csv
}

/// Polls until `condition` holds. The limit only turns a hang into a failure.
#[cfg(unix)]
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    use std::time::{Duration, Instant};

    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "this never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// `hideseek` with arguments that have no spaces in them.
    pub fn hideseek(&self, arguments: &str) -> Command {
        let mut command = self.command(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe(b"", arguments)
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str) -> Ran {
        let (mut child, input) = (self.hideseek(arguments).spawn().unwrap(), input.as_ref());
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // A run that fails need not read its input to the end.
            scope.spawn(move || stdin.write_all(input).ok());
            Ran::wait(child)
        })
    }

    /// Runs a script with `hideseek` on its path.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ran {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        Ran::wait(
            self.command("bash")
                .args(["-o", "pipefail", "-c", script])
                .env("PATH", path)
                .spawn()
                .unwrap(),
        )
    }
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Ran {
    pub fn wait(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        Self {
            code: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn bytes(&self) -> &[u8] {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        &self.stdout
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        str::from_utf8(self.bytes()).unwrap()
    }

    /// Asserts the exit code, and that stderr has each of `words`.
    #[track_caller]
    pub fn says(&self, code: i32, words: &[&str]) -> &Self {
        assert_eq!(self.code, Some(code), "{words:?}: {}", self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in: {}", self.stderr);
        }
        self
    }

    /// A line of `--stats`.
    #[track_caller]
    pub fn stat(&self, name: &str) -> &str {
        let value =
            self.stderr.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        value.unwrap_or_else(|| panic!("no {name:?} in: {}", self.stderr))
    }
}
