//! The rayon pool that work runs on.

use std::io;
use std::sync::{Arc, Mutex};

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::sync::lock;

/// The caller's rayon pool, or a private one that is started only when work first needs it.
#[derive(Debug)]
pub enum Threads {
    /// The pool that the calling thread is in, or else the global one.
    Current,
    /// A pool of this many threads.
    Private(usize, Mutex<Option<Arc<ThreadPool>>>),
}

impl Threads {
    /// A private pool of `count` threads.
    pub fn private(count: usize) -> Self {
        Self::Private(count, Mutex::new(None))
    }

    /// How many may work at once.
    pub fn count(&self) -> usize {
        match self {
            Self::Current => rayon::current_num_threads(),
            Self::Private(count, _) => *count,
        }
    }

    /// Runs `work` in the pool, so that its parallel iterators use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        match self.private_pool()? {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Runs `work` on the calling thread, and waits for the tasks that it spawns in the pool.
    pub fn scope<'a>(&self, work: impl FnOnce(&Scope<'a>)) -> Result<()> {
        match self.private_pool()? {
            Some(pool) => pool.in_place_scope(work),
            None => rayon::in_place_scope(work),
        }
        Ok(())
    }

    fn private_pool(&self) -> Result<Option<Arc<ThreadPool>>> {
        let Self::Private(count, pool) = self else { return Ok(None) };
        let mut pool = lock(pool);
        if pool.is_none() {
            let started = ThreadPoolBuilder::new().num_threads(*count).build();
            let started = started.map_err(|error| Error::threads(*count, io::Error::other(error)));
            *pool = Some(Arc::new(started?));
        }
        Ok(pool.clone())
    }
}
