//! The executor: chunks are read in order, processed in parallel, and written in order.
//!
//! Each thread takes one chunk through all three stages, so the chunk stays in that core's cache
//! and no more chunks are in flight than there are threads. A thread only ever waits for earlier
//! chunks, which running threads hold, so none can wait for ever.
//!
//! For that to hold, a stage must not split its work among the threads of the same pool. A thread
//! with a piece of that work could be handed a later chunk meanwhile, and would then wait for the
//! chunk that waits for it. A stage may use another pool.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};

use super::threads::Threads;
use super::turnstile::{Ticket, Turnstile};
use crate::error::{Error, Result};
use crate::sync::lock;

/// What a read gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next<T = ()> {
    /// A chunk that is not worth starting threads for: the input is probably tiny or slow.
    Small(T),
    /// Any other chunk.
    Full(T),
    /// Nothing: the input has ended.
    End,
}

type Read<'a, W, T> = &'a mut (dyn FnMut(&mut W) -> Result<Next<T>> + Send);
type Process<'a, W, T, U> = &'a (dyn Fn(&mut W, T) -> Result<U> + Sync);
type Write<'a, W, U> = &'a mut (dyn FnMut(&mut W, U) -> Result<()> + Send);

/// The work on a sequence of chunks. Each thread has a worker `W`, which holds its buffers.
pub struct Stages<'a, W, T, U> {
    pub new_worker: &'a (dyn Fn() -> W + Sync),
    /// Takes the next chunk. Called by one thread at a time.
    pub read: Read<'a, W, T>,
    /// Makes a `read` that is waiting for input return, because a chunk has failed.
    pub cancel_read: &'a (dyn Fn() + Sync),
    /// Works on the chunk. Called in parallel.
    pub process: Process<'a, W, T, U>,
    /// Hands the result over. Called in order. Without this stage, no thread waits for another.
    pub write: Option<Write<'a, W, U>>,
}

impl<W, T, U> Stages<'_, W, T, U> {
    /// Takes every chunk through the stages. The calling thread is one of the `threads`, and the
    /// only one until a chunk is [`Next::Full`].
    ///
    /// Returns the error of the earliest chunk that failed; no later chunk is written.
    pub fn run(self, threads: &Threads) -> Result<()> {
        let execution = Execution {
            new_worker: self.new_worker,
            reading: Mutex::new(Reading { read: self.read, chunks: 0 }),
            cancel_read: self.cancel_read,
            process: self.process,
            writing: self.write.map(Turnstile::new),
            is_stopped: AtomicBool::new(false),
            first_failure: Mutex::new(None),
        };
        let mut worker = (self.new_worker)();
        while let Some(task) = execution.read(&mut worker) {
            if task.is_full && threads.count() > 1 {
                threads.scope(|scope| {
                    for _ in 1..threads.count() {
                        scope.spawn(|_| execution.help());
                    }
                    execution.complete(task, &mut worker);
                    execution.work(&mut worker);
                })?;
            } else {
                execution.complete(task, &mut worker);
            }
        }
        let failure = execution.first_failure.into_inner().unwrap_or_else(PoisonError::into_inner);
        failure.map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// Runs `process` on each of `items` in parallel, and `write` on the results in order.
pub fn for_each_in_order<W, T: Send, U>(
    threads: &Threads,
    items: impl Iterator<Item = T> + Send,
    new_worker: impl Fn() -> W + Sync,
    process: impl Fn(&mut W, T) -> Result<U> + Sync,
    mut write: impl FnMut(&mut W, U) -> Result<()> + Send,
) -> Result<()> {
    let stages = Stages {
        new_worker: &new_worker,
        read: &mut read_from(items),
        cancel_read: &|| {},
        process: &process,
        write: Some(&mut write),
    };
    stages.run(threads)
}

/// A `read` stage that takes one of `items` for each chunk.
pub fn read_from<W, T>(items: impl Iterator<Item = T>) -> impl FnMut(&mut W) -> Result<Next<T>> {
    let mut items = items.peekable();
    move |_| match items.next() {
        Some(item) if items.peek().is_some() => Ok(Next::Full(item)),
        Some(last) => Ok(Next::Small(last)),
        None => Ok(Next::End),
    }
}

thread_local! {
    /// Whether other threads may be waiting for a chunk that this thread is working on.
    static HOLDS_TICKET: Cell<bool> = const { Cell::new(false) };
}

/// What the threads of one [`Stages::run`] share.
struct Execution<'a, W, T, U> {
    new_worker: &'a (dyn Fn() -> W + Sync),
    reading: Mutex<Reading<'a, W, T>>,
    cancel_read: &'a (dyn Fn() + Sync),
    process: Process<'a, W, T, U>,
    writing: Option<Turnstile<Write<'a, W, U>>>,
    is_stopped: AtomicBool,
    /// With the number of its chunk.
    first_failure: Mutex<Option<(u64, Error)>>,
}

struct Reading<'a, W, T> {
    read: Read<'a, W, T>,
    chunks: u64,
}

/// A chunk that has been read, or the failure to read it.
struct Task<'e, 'a, W, T, U> {
    number: u64,
    chunk: Result<T>,
    is_full: bool,
    turn_to_write: Option<Ticket<'e, Write<'a, W, U>>>,
}

impl<'a, W, T, U> Execution<'a, W, T, U> {
    /// The task of each further thread.
    fn help(&self) {
        // A stage that waits for another pool may be handed this task meanwhile. The task would then
        // wait for the chunk that lies below it on the same stack.
        if !HOLDS_TICKET.get() {
            self.work(&mut (self.new_worker)());
        }
    }

    fn work(&self, worker: &mut W) {
        while let Some(task) = self.read(worker) {
            self.complete(task, worker);
        }
    }

    fn read(&self, worker: &mut W) -> Option<Task<'_, 'a, W, T, U>> {
        let mut reading = lock(&self.reading);
        if self.is_stopped.load(SeqCst) {
            return None;
        }
        let next = (reading.read)(worker);
        let is_full = matches!(next, Ok(Next::Full(_)));
        if matches!(next, Ok(Next::End) | Err(_)) {
            self.is_stopped.store(true, SeqCst);
        }
        let chunk = match next {
            Ok(Next::Small(chunk) | Next::Full(chunk)) => Ok(chunk),
            Ok(Next::End) => return None,
            Err(error) => Err(error),
        };
        reading.chunks += 1;
        let turn_to_write = self.writing.as_ref().map(Turnstile::take_ticket);
        Some(Task { number: reading.chunks, chunk, is_full, turn_to_write })
    }

    /// Processes and writes a chunk. One that has failed still takes its turn, as others wait.
    fn complete(&self, task: Task<'_, 'a, W, T, U>, worker: &mut W) {
        let process = |worker: &mut W| (self.process)(worker, task.chunk?);
        let Some(ticket) = task.turn_to_write else {
            return self.note(task.number, process(worker).map(drop));
        };
        let held_another = HOLDS_TICKET.replace(true);
        let processed = process(worker);
        ticket.enter(|write| {
            if lock(&self.first_failure).is_none() {
                self.note(task.number, processed.and_then(|result| write(worker, result)));
            }
        });
        HOLDS_TICKET.set(held_another);
    }

    /// Stops the run if the chunk of this `number` has failed.
    fn note(&self, number: u64, outcome: Result<()>) {
        let Err(error) = outcome else { return };
        self.is_stopped.store(true, SeqCst);
        (self.cancel_read)();
        let mut first = lock(&self.first_failure);
        if first.as_ref().is_none_or(|&(earliest, _)| number < earliest) {
            *first = Some((number, error));
        }
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    fn fail_if_in(bad: &[u64], number: u64) -> Result<u64> {
        if bad.contains(&number) { Err(Error::Usage(number.to_string())) } else { Ok(number) }
    }

    #[test]
    fn chunks_are_written_in_order_and_the_first_failure_wins() {
        for threads in [1, 2, 3, 8].map(Threads::private) {
            for (bad, good_chunks) in [(&[][..], 200), (&[72, 71, 70], 70)] {
                let mut written = vec![];
                let process = |_: &mut (), number| fail_if_in(bad, number);
                let outcome =
                    for_each_in_order(&threads, 0..200, <()>::default, process, |_, n| {
                        written.push(n);
                        Ok(())
                    });
                assert!(written.into_iter().eq(0..good_chunks));
                let failure = outcome.err().map(|error| error.to_string());
                assert_eq!(failure, bad.last().map(u64::to_string));
            }
        }
    }

    #[test]
    fn the_first_failure_wins_without_a_stage_that_writes() {
        let stages = Stages {
            new_worker: &|| (),
            read: &mut read_from(0..200),
            cancel_read: &|| {},
            process: &|(), number| fail_if_in(&[70, 71, 72, 73], number),
            write: None,
        };
        assert_eq!(stages.run(&Threads::private(8)).unwrap_err().to_string(), "70");
    }

    #[test]
    fn a_stage_may_use_another_pool() {
        let (threads, other, mut total) = (Threads::private(4), Threads::private(2), 0);
        let process =
            |_: &mut (), count: u64| other.install(|| Ok((0..count).into_par_iter().sum::<u64>()));
        for _ in 0..50 {
            let add = |_: &mut (), sum| {
                total += sum;
                Ok(())
            };
            let items = [1000; 20].into_iter();
            threads.install(|| for_each_in_order(&threads, items, || (), process, add)).unwrap();
        }
        assert_eq!(total, 50 * 20 * 499_500);
    }

    #[test]
    #[should_panic]
    fn a_panic_spreads_and_leaves_no_thread_waiting() {
        let process = |_: &mut (), number: u64| Ok(1 / (number ^ 70));
        let _ = for_each_in_order(&Threads::private(4), 0..200, || (), process, |_, _| Ok(()));
    }
}
