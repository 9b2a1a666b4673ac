//! Lets threads use a value one at a time, in the order in which they took their tickets.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use crate::sync::lock;

/// A turn usually comes within one write, and sleeping through that costs as much again. So a
/// waiting thread first spins for up to this long.
const MAX_SPIN: Duration = Duration::from_micros(500);

/// On a busy machine the thread ahead may not be running at all, and spinning only keeps it from a
/// core. So each spin that fails halves the next, up to this many times, and each that succeeds
/// doubles it.
const MAX_HALVINGS: u32 = 4;

/// In place of the number being served, once a thread has panicked with a ticket in hand.
const BROKEN: u64 = u64::MAX;

pub struct Turnstile<T> {
    value: Mutex<T>,
    tickets_taken: AtomicU64,
    now_serving: AtomicU64,
    spin_halvings: AtomicU32,
    sleepers: Mutex<usize>,
    has_turned: Condvar,
}

/// A place in the queue. Later tickets wait until this one has been used.
pub struct Ticket<'a, T> {
    turnstile: &'a Turnstile<T>,
    number: u64,
}

impl<T> Turnstile<T> {
    pub fn new(value: T) -> Self {
        Self {
            value: Mutex::new(value),
            tickets_taken: AtomicU64::new(0),
            now_serving: AtomicU64::new(0),
            spin_halvings: AtomicU32::new(0),
            sleepers: Mutex::new(0),
            has_turned: Condvar::new(),
        }
    }

    pub fn take_ticket(&self) -> Ticket<'_, T> {
        Ticket { turnstile: self, number: self.tickets_taken.fetch_add(1, Relaxed) }
    }

    fn wait_for(&self, number: u64) {
        let must_wait = || self.now_serving.load(SeqCst) < number;
        if !must_wait() {
            return;
        }
        // It never yields: the scheduler would hand the core to another program for a whole time
        // slice, while every later chunk waits for this one.
        let halvings = self.spin_halvings.load(Relaxed);
        let deadline = Instant::now() + MAX_SPIN / (1 << halvings);
        while must_wait() && Instant::now() < deadline {
            std::hint::spin_loop();
        }
        if !must_wait() {
            return self.spin_halvings.store(halvings.saturating_sub(1), Relaxed);
        }
        self.spin_halvings.store(MAX_HALVINGS.min(halvings + 1), Relaxed);
        let mut sleepers = lock(&self.sleepers);
        *sleepers += 1;
        sleepers = self.has_turned.wait_while(sleepers, |_| must_wait()).expect("none panics here");
        *sleepers -= 1;
    }

    fn serve(&self, number: u64) {
        self.now_serving.fetch_max(number, SeqCst);
        if *lock(&self.sleepers) > 0 {
            self.has_turned.notify_all();
        }
    }
}

impl<T> Ticket<'_, T> {
    /// Waits for its turn, and then runs `action` on the value.
    pub fn enter<R>(self, action: impl FnOnce(&mut T) -> R) -> R {
        let turnstile = self.turnstile;
        turnstile.wait_for(self.number);
        assert!(turnstile.now_serving.load(SeqCst) != BROKEN, "another thread panicked");
        let result = action(&mut lock(&turnstile.value));
        turnstile.serve(self.number + 1);
        result
    }
}

/// Turns a panic into a panic of the waiting threads too, rather than into a hang.
impl<T> Drop for Ticket<'_, T> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.turnstile.serve(BROKEN);
        }
    }
}
