//! Work that the writer leaves for the workers.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};

use crate::sync::lock;

/// Has no threads of its own: the workers run its tasks between their chunks.
#[derive(Default)]
pub struct TaskQueue(Mutex<VecDeque<Box<dyn FnOnce() + Send>>>);

impl TaskQueue {
    /// Queues `task`, and returns where its result will arrive.
    pub fn push<T: Send + 'static>(&self, task: Box<dyn FnOnce() -> T + Send>) -> Receiver<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        // The receiver is gone if the job has failed.
        lock(&self.0).push_back(Box::new(move || drop(sender.send(task()))));
        receiver
    }

    /// Runs the oldest task. Returns false if there is none.
    pub fn run_next(&self) -> bool {
        let Some(task) = lock(&self.0).pop_front() else { return false };
        task();
        true
    }

    /// Runs tasks until `result` arrives, so it blocks only on a task that another thread is running.
    pub fn wait_for<T>(&self, result: &Receiver<T>) -> T {
        loop {
            if let Ok(value) = result.try_recv() {
                return value;
            }
            if !self.run_next() {
                return result.recv().expect("another thread panicked");
            }
        }
    }
}
