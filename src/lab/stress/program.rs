//! Runs another program once, within limits, and leaves nothing of it running.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use crate::error::{IoContext, Result};
use crate::io::SignalGuard;

/// More than this on stdout ends a run. It is about twice the longest route that `solve` prints.
pub const MAX_OUTPUT_BYTES: usize = 2 << 20;

/// Of stderr, only the end is kept.
const KEPT_ERROR_BYTES: usize = 4 << 10;

/// How often a run is checked while its pipes are quiet, and once they have closed.
const QUIET_PAUSE: Duration = Duration::from_millis(10);
const CLOSED_PAUSE: Duration = Duration::from_micros(100);

/// The extensions of source files, and the command that runs one without a step to compile it.
const SOURCE_FILES: [(&[&str], Option<&str>); 7] = [
    (&["c", "cc", "cpp", "cxx", "cs", "hs", "kt", "pas", "rs", "swift"], None),
    (&["py"], Some("python3")),
    (&["js"], Some("node")),
    (&["rb"], Some("ruby")),
    (&["sh"], Some("sh")),
    (&["java"], Some("java")),
    (&["go"], Some("go run")),
];

/// A program under test.
pub struct Program {
    /// The program's name or path, and then its arguments, which no shell sees.
    pub command: Vec<OsString>,
    /// The wall-clock time that one run may take.
    pub timeout: Duration,
}

/// What one run did.
pub struct Finished {
    pub termination: Termination,
    pub stdout: Vec<u8>,
    /// Only the last bytes.
    pub stderr: Vec<u8>,
}

/// Why a run is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Exited(ExitStatus),
    TimedOut,
    TooMuchOutput,
    /// A signal has asked us to stop, or the run is no longer wanted.
    Interrupted,
}

impl Program {
    /// Runs the program on `input`, unless `is_stopped` is set first. On a signal, `signals` keeps
    /// this process alive until it has killed the program.
    pub fn run(
        &self,
        input: &[u8],
        signals: &SignalGuard,
        is_stopped: &AtomicBool,
    ) -> Result<Finished> {
        let stdin =
            file_holding(input).cannot("write a file in", std::env::temp_dir().display())?;
        let must_stop = || signals.is_signalled() || is_stopped.load(SeqCst);
        let path = Path::new(&self.command[0]);
        self.supervise(stdin, must_stop)
            .map_err(|error| with_hint(error, path))
            .cannot("run", path.display())
    }

    fn supervise(&self, stdin: File, must_stop: impl Fn() -> bool) -> io::Result<Finished> {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).process_group(0);
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = ProcessGroup(Some(command.spawn()?));
        let (started, leader) = (Instant::now(), group.leader());
        let mut stdout = Pipe::new(leader.stdout.take());
        let mut stderr = Pipe::new(leader.stderr.take());

        let mut exit_seen = None;
        let stopped = loop {
            // The clock is read before the exit is checked: while this process was suspended, the
            // program may have ended in time. After the exit, the timeout applies afresh to any
            // of its children that still print.
            let is_late = exit_seen.unwrap_or(started).elapsed() > self.timeout;
            // Checked before reading, so that nothing printed before the exit is missed.
            let has_exited = group.has_exited()?;
            let pause = if has_exited { Duration::ZERO } else { QUIET_PAUSE };
            let has_read = read_any([&mut stdout, &mut stderr], pause)?;
            stderr.bytes.drain(..stderr.bytes.len().saturating_sub(KEPT_ERROR_BYTES));
            if must_stop() {
                break Some(Termination::Interrupted);
            } else if stdout.bytes.len() > MAX_OUTPUT_BYTES {
                break Some(Termination::TooMuchOutput);
            } else if has_exited && !has_read {
                break None;
            } else if has_exited && exit_seen.is_none() {
                exit_seen = Some(Instant::now());
            } else if is_late {
                break Some(Termination::TimedOut);
            }
        };
        let status = group.end()?;
        let termination = stopped.unwrap_or(Termination::Exited(status));
        Ok(Finished { termination, stdout: stdout.bytes, stderr: stderr.bytes })
    }
}

/// Adds the likely cause to the `error` of running the program at `path`.
fn with_hint(error: io::Error, path: &Path) -> io::Error {
    let (file, extension) = (path.display().to_string(), path.extension().unwrap_or_default());
    let is_source = |extensions: &[&str]| extensions.iter().any(|known| extension == *known);
    let hint = match SOURCE_FILES.iter().find(|(extensions, _)| is_source(extensions)) {
        Some((_, None)) => "it is a source file; compile it, and give the program".into(),
        Some((_, Some(runner))) => format!("it is a source file; give `-- {runner} {file}`"),
        None if error.kind() == io::ErrorKind::NotFound
            && path.is_file()
            && !file.contains('/') =>
        {
            format!("it is not on PATH; give `-- ./{file}`")
        }
        None => return error,
    };
    io::Error::new(error.kind(), format!("{error}: {hint}"))
}

/// A judge gives a real file, whose size a program may ask for, and which it may map.
fn file_holding(input: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(file)
}

/// A child that leads a process group of its own. It is reaped only after the group has been
/// killed, so that the group's number cannot have passed to other processes by then.
struct ProcessGroup(Option<Child>);

impl ProcessGroup {
    fn leader(&mut self) -> &mut Child {
        self.0.as_mut().expect("only `end` takes the leader")
    }

    fn has_exited(&mut self) -> io::Result<bool> {
        let without_reaping = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(self.leader())), without_reaping)?.is_some())
    }

    /// Kills whatever is left of the group, and returns how its leader ended.
    fn end(&mut self) -> io::Result<ExitStatus> {
        let mut leader = self.0.take().expect("a group ends once");
        // Both fail only if there is nothing left to kill. The leader may have left its group.
        kill_process_group(Pid::from_child(&leader), Signal::KILL).ok();
        leader.kill().ok();
        leader.wait()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if self.0.is_some() {
            self.end().ok();
        }
    }
}

/// One output of the program, and what has come through it.
struct Pipe {
    /// `None` once the pipe has closed.
    file: Option<File>,
    bytes: Vec<u8>,
}

impl Pipe {
    fn new(end: Option<impl Into<OwnedFd>>) -> Self {
        Self { file: end.map(|end| end.into().into()), bytes: vec![] }
    }

    fn read(&mut self) -> io::Result<()> {
        let mut buffer = [0; 16 << 10];
        match self.file.as_mut().map_or(Ok(0), |file| file.read(&mut buffer))? {
            0 => self.file = None,
            count => self.bytes.extend_from_slice(&buffer[..count]),
        }
        Ok(())
    }
}

/// Reads from the pipes that are ready within `pause`. Returns false if none is.
fn read_any(pipes: [&mut Pipe; 2], pause: Duration) -> io::Result<bool> {
    let mut open: Vec<_> = pipes.into_iter().filter(|pipe| pipe.file.is_some()).collect();
    if open.is_empty() {
        thread::sleep(pause.min(CLOSED_PAUSE));
        return Ok(false);
    }
    let files = open.iter().filter_map(|pipe| pipe.file.as_ref());
    let mut polled: Vec<_> = files.map(|file| PollFd::new(file, PollFlags::IN)).collect();
    let pause = Timespec::try_from(pause).map_err(io::Error::other)?;
    while let Err(error) = poll(&mut polled, Some(&pause)) {
        if error != Errno::INTR {
            return Err(error.into());
        }
    }
    let are_ready: Vec<_> = polled.iter().map(|file| !file.revents().is_empty()).collect();
    for (pipe, &is_ready) in open.iter_mut().zip(&are_ready) {
        if is_ready {
            pipe.read()?;
        }
    }
    Ok(are_ready.contains(&true))
}
