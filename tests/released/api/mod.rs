//! What the second release added to the library. Frozen: see `main.rs`.

mod batches;
mod errors;
mod rules;
mod signatures;
mod solver;
mod table_files;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hideseek::{Answer, Observer};

fn numbers(answer: Answer) -> (Option<u64>, Option<u64>) {
    (answer.steps(), answer.ways())
}

#[derive(Default)]
struct Progress(AtomicU64);

impl Observer for Progress {
    fn advance(&self, count: u64) {
        self.0.fetch_add(count, Relaxed);
    }
}

struct Cancel;

impl Observer for Cancel {
    fn is_cancelled(&self) -> bool {
        true
    }
}
