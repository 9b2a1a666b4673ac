//! Runs the command in a directory of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use tempfile::TempDir;

use super::{ANSWERS, QUERIES};

pub fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/fixtures");
    fs::read(folder.join(name)).unwrap()
}

/// Checks that `content` gives [`ANSWERS`], both as the file `name` and through a pipe.
#[track_caller]
pub fn assert_read(name: &str, content: impl AsRef<[u8]>, flags: &str) {
    let sandbox = Sandbox::new();
    sandbox.write(name, &content);
    sandbox.pipe(&content, &format!("solve {flags}")).prints(ANSWERS);
    sandbox.run(&format!("solve {name} {flags}")).prints(ANSWERS);
}

/// Runs the command on a pipe, for a test that needs no files.
pub fn pipe(input: impl AsRef<[u8]>, arguments: &str) -> Ran {
    Sandbox::new().pipe(input, arguments)
}

pub fn run(arguments: &str) -> Ran {
    pipe("", arguments)
}

/// It starts with [`QUERIES`] in `q.csv`.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write("q.csv", QUERIES);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names in `folder`, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The `arguments` are quoted as in a shell.
    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe("", arguments)
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str) -> Ran {
        self.feed(input.as_ref(), &format!("exec hideseek {arguments}"))
    }

    pub fn shell(&self, script: &str) -> Ran {
        self.feed(b"", script)
    }

    /// A shell that has `hideseek` on its `PATH`, and pipes for its three streams.
    pub fn command(&self, script: &str) -> Command {
        let folder = Path::new(env!("CARGO_BIN_EXE_hideseek")).parent().unwrap();
        let path = format!("{}:{}", folder.display(), env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.0.path()).env("PATH", path);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn feed(&self, input: &[u8], script: &str) -> Ran {
        let mut child = self.command(script).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            // The command may fail before it has read everything.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        let shown = input[..input.len().min(200)].escape_ascii();
        let context = format!("`{script}` on \"{shown}\": {stderr}");
        Ran { code: output.status.code(), stdout: output.stdout, stderr, context }
    }
}

pub struct Ran {
    code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
    context: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}", self.context);
        self
    }

    /// What a successful run printed.
    #[track_caller]
    pub fn text(&self) -> &str {
        str::from_utf8(&self.exits(0).stdout).unwrap()
    }

    #[track_caller]
    pub fn prints(&self, expected: &str) -> &Self {
        assert_eq!(self.text(), expected, "{}", self.context);
        self
    }

    /// Checks for a part of stdout, whatever the exit code.
    #[track_caller]
    pub fn reports(&self, part: &str) -> &Self {
        let stdout = String::from_utf8_lossy(&self.stdout);
        assert!(stdout.contains(part), "no {part:?} in {stdout:?} from {}", self.context);
        self
    }

    /// Checks stderr for a fact, such as a line number or a flag.
    #[track_caller]
    pub fn names(&self, fact: &str) -> &Self {
        assert!(self.stderr.contains(fact), "no {fact:?} from {}", self.context);
        self
    }

    #[track_caller]
    pub fn warns(&self) -> &Self {
        self.exits(0).names("warning")
    }

    #[track_caller]
    pub fn is_silent(&self) -> &Self {
        assert!(self.stderr.is_empty(), "{}", self.context);
        self
    }

    /// The value of a line of `--stats`.
    #[track_caller]
    pub fn stat(&self, key: &str) -> &str {
        let mut lines = self.exits(0).stderr.lines();
        let value = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(": "));
        value.unwrap_or_else(|| panic!("no {key:?} from {}", self.context))
    }
}
