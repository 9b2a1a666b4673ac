//! Chunks are read and written in order; everything between runs in parallel.
//!
//! Each thread takes one chunk through all three stages, so the chunk stays in that core's cache
//! and no more chunks are in flight than there are threads. A thread only ever waits for earlier
//! chunks, which running threads hold, so none can wait for ever.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::formats::Next;
use crate::sync::lock;

/// A turn usually comes within one write, and sleeping through that costs as much again.
const SPIN: Duration = Duration::from_micros(500);

/// The work on a sequence of chunks, for [`run_ordered`].
///
/// Only one thread is in `read` at a time, and only one in `write`, so a mutex round what either
/// changes is never contended.
pub trait Stages: Sync {
    /// One thread's chunk and buffers. It never leaves that thread.
    type Worker;

    /// Called once on each thread.
    fn new_worker(&self) -> Self::Worker;

    /// Takes the next chunk. Called in order.
    fn read(&self, worker: &mut Self::Worker) -> Result<Next>;

    /// Works on the chunk. Called in parallel.
    fn process(&self, worker: &mut Self::Worker, rows: &mut RowCounter<'_>) -> Result<()>;

    /// Hands the result over. Called in order.
    fn write(&self, worker: &mut Self::Worker) -> Result<()>;

    /// Makes a `read` that is waiting for input return, because the run has failed.
    fn cancel_read(&self) {}
}

/// Lets a chunk number its rows after those of all earlier chunks.
pub struct RowCounter<'a> {
    chunk: u64,
    total: &'a Turnstile<u64>,
    has_claimed: bool,
}

impl RowCounter<'_> {
    /// Returns the total that earlier chunks claimed. Call it at most once, and early, since later
    /// chunks wait for it.
    pub fn claim(&mut self, rows: u64) -> u64 {
        self.has_claimed = true;
        self.total.pass(self.chunk, |total| std::mem::replace(total, *total + rows))
    }
}

/// Takes every chunk through `stages`, on up to `threads` threads. The calling thread is one of
/// them, and the only one until a chunk is [`Next::Full`].
///
/// Returns the error of the earliest chunk that failed; no later chunk is written.
pub fn run_ordered<S: Stages>(stages: &S, threads: usize) -> Result<()> {
    let run = Run {
        stages,
        chunks_read: Mutex::new(0),
        is_stopped: AtomicBool::new(false),
        rows: Turnstile::new(0),
        failure: Turnstile::new(None),
    };
    thread::scope(|scope| {
        let (mut worker, mut is_alone) = (stages.new_worker(), true);
        while let Some(mut task) = run.read(&mut worker) {
            if is_alone && matches!(task.read, Ok(Next::Full)) {
                is_alone = false;
                for _ in 1..threads {
                    if let Err(error) = thread::Builder::new().spawn_scoped(scope, || run.work()) {
                        task.read = Err(Error::threads(threads, error));
                        break;
                    }
                }
            }
            run.complete(task, &mut worker);
        }
    });
    lock(&run.failure.value).take().map_or(Ok(()), Err)
}

/// What the threads of one run share.
struct Run<'a, S> {
    stages: &'a S,
    /// Held while reading.
    chunks_read: Mutex<u64>,
    is_stopped: AtomicBool,
    rows: Turnstile<u64>,
    /// Passed through while writing.
    failure: Turnstile<Option<Error>>,
}

/// A chunk that has been read, or the failure to read it.
struct Task {
    number: u64,
    read: Result<Next>,
}

impl<S: Stages> Run<'_, S> {
    fn work(&self) {
        let mut worker = self.stages.new_worker();
        while let Some(task) = self.read(&mut worker) {
            self.complete(task, &mut worker);
        }
    }

    fn read(&self, worker: &mut S::Worker) -> Option<Task> {
        let mut chunks_read = lock(&self.chunks_read);
        if self.is_stopped.load(SeqCst) {
            return None;
        }
        let task = Task { number: *chunks_read, read: self.stages.read(worker) };
        *chunks_read += 1;
        if matches!(task.read, Ok(Next::End) | Err(_)) {
            self.is_stopped.store(true, SeqCst);
        }
        if matches!(task.read, Ok(Next::End)) { None } else { Some(task) }
    }

    /// Processes and writes a chunk. One that has failed still takes its turns, as others wait.
    fn complete(&self, task: Task, worker: &mut S::Worker) {
        let _guard = WakeOnPanic(&self.rows, &self.failure);
        let mut rows = RowCounter { chunk: task.number, total: &self.rows, has_claimed: false };
        let processed = task.read.and_then(|_| self.stages.process(worker, &mut rows));
        if !rows.has_claimed {
            rows.claim(0);
        }
        self.failure.pass(task.number, |failure| {
            if failure.is_none() {
                *failure = processed.and_then(|()| self.stages.write(worker)).err();
            }
            if failure.is_some() {
                self.is_stopped.store(true, SeqCst);
                self.stages.cancel_read();
            }
        });
    }
}

/// A value that chunks use one at a time, in the order of their numbers.
struct Turnstile<T> {
    value: Mutex<T>,
    next: AtomicU64,
    sleepers: Mutex<usize>,
    turned: Condvar,
}

impl<T> Turnstile<T> {
    const BROKEN: u64 = u64::MAX;

    fn new(value: T) -> Self {
        Self {
            value: Mutex::new(value),
            next: AtomicU64::new(0),
            sleepers: Mutex::new(0),
            turned: Condvar::new(),
        }
    }

    fn pass<R>(&self, number: u64, action: impl FnOnce(&mut T) -> R) -> R {
        let must_wait = || self.next.load(SeqCst) < number;
        let since = Instant::now();
        while must_wait() && since.elapsed() < SPIN {
            thread::yield_now();
        }
        if must_wait() {
            let mut sleepers = lock(&self.sleepers);
            *sleepers += 1;
            *self.turned.wait_while(sleepers, |_| must_wait()).expect("no sleeper panics") -= 1;
        }
        assert!(self.next.load(SeqCst) != Self::BROKEN, "another thread panicked");
        let result = action(&mut lock(&self.value));
        self.open_for(number + 1);
        result
    }

    fn open_for(&self, number: u64) {
        self.next.fetch_max(number, SeqCst);
        if *lock(&self.sleepers) > 0 {
            self.turned.notify_all();
        }
    }
}

/// Turns a panic into a panic of the waiting threads too, rather than into a hang.
struct WakeOnPanic<'a, A, B>(&'a Turnstile<A>, &'a Turnstile<B>);

impl<A, B> Drop for WakeOnPanic<'_, A, B> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.open_for(Turnstile::<A>::BROKEN);
            self.1.open_for(Turnstile::<B>::BROKEN);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    /// Each number is a chunk of as many rows, and fails if it is `bad`.
    struct Numbers<'a> {
        unread: Mutex<Range<u64>>,
        bad: &'a [u64],
        written: Mutex<Vec<(u64, u64)>>,
    }

    impl Stages for Numbers<'_> {
        /// The number, and its first row.
        type Worker = (u64, u64);

        fn new_worker(&self) -> Self::Worker {
            (0, 0)
        }

        fn read(&self, (number, _): &mut Self::Worker) -> Result<Next> {
            Ok(Next::load(&mut *lock(&self.unread), number))
        }

        fn process(
            &self,
            (number, first_row): &mut Self::Worker,
            rows: &mut RowCounter<'_>,
        ) -> Result<()> {
            *first_row = rows.claim(*number);
            if self.bad.contains(number) { Err(Error::Usage(number.to_string())) } else { Ok(()) }
        }

        fn write(&self, worker: &mut Self::Worker) -> Result<()> {
            lock(&self.written).push(*worker);
            Ok(())
        }
    }

    fn run(threads: usize, bad: &[u64]) -> (Vec<(u64, u64)>, Result<()>) {
        let numbers = Numbers { unread: Mutex::new(0..200), bad, written: Mutex::default() };
        let outcome = run_ordered(&numbers, threads);
        (numbers.written.into_inner().unwrap(), outcome)
    }

    #[test]
    fn chunks_arrive_in_order_and_the_first_failure_wins() {
        let expected: Vec<_> = (0..200).map(|number| (number, (0..number).sum())).collect();
        for threads in [1, 2, 3, 8] {
            assert_eq!(run(threads, &[]).0, expected);
            let (written, outcome) = run(threads, &[72, 71, 70]);
            assert_eq!(written, expected[..70]);
            assert_eq!(outcome.unwrap_err().to_string(), "70");
        }
    }
}
