//! Works on pieces in parallel while they are taken, and delivered, strictly in order.
//!
//! Each thread carries one piece from taking to delivery, so the piece stays in that core's cache
//! and no more pieces are in flight than there are threads. A thread only ever waits for earlier
//! pieces, which running threads hold, so none can wait for ever.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use super::Resources;
use crate::error::{Error, Result};
use crate::sync::lock;

/// A turn usually comes within one write, and sleeping through that costs as much again.
const SPIN: Duration = Duration::from_micros(500);

/// What was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// A piece too small to start threads for.
    Small,
    /// A piece.
    Full,
    /// Nothing: the work is done.
    End,
}

impl Next {
    /// Moves the next of `items` into `slot`.
    pub fn load<T>(items: &mut impl Iterator<Item = T>, slot: &mut T) -> Result<Self> {
        Ok(items.next().map(|item| *slot = item).map_or(Self::End, |()| Self::Full))
    }
}

/// Lets a piece number its rows after those of all earlier pieces.
pub struct Ticket<'a> {
    number: u64,
    rows: &'a Turnstile<u64>,
    claimed: bool,
}

impl Ticket<'_> {
    /// Returns the total that earlier pieces claimed. Call it at most once.
    pub fn claim(&mut self, rows: u64) -> u64 {
        self.claimed = true;
        self.rows.pass(self.number, |total| std::mem::replace(total, *total + rows))
    }
}

/// Runs `take`, `work` and `deliver` on each piece, on up to `threads` threads, with one `S` each.
///
/// Returns the error of the earliest piece that failed; no later piece is delivered. `on_failure`
/// must make a `take` that is waiting for input return.
pub fn relay<S: Send>(
    (resources, threads): (&Resources, usize),
    new_state: impl Fn() -> S + Sync,
    take: impl FnMut(&mut S) -> Result<Next> + Send,
    work: impl Fn(&mut S, &mut Ticket<'_>) -> Result<()> + Sync,
    deliver: impl FnMut(&mut S) -> Result<()> + Send,
    on_failure: impl Fn() + Sync,
) -> Result<()> {
    let (intake, stopped) = (Mutex::new((take, 0)), AtomicBool::new(false));
    let (rows, outlet) = (Turnstile::new(0), Turnstile::new((deliver, None::<Error>)));
    let take = |state: &mut S| {
        let (take, count) = &mut *lock(&intake);
        let taken = if stopped.load(SeqCst) { Ok(Next::End) } else { take(state) };
        stopped.fetch_or(!matches!(taken, Ok(Next::Small | Next::Full)), SeqCst);
        (!matches!(taken, Ok(Next::End))).then(|| (std::mem::replace(count, *count + 1), taken))
    };
    let finish = |state: &mut S, (number, taken): (u64, Result<Next>)| {
        let _guard = WakeOnPanic(&rows, &outlet);
        let mut ticket = Ticket { number, rows: &rows, claimed: false };
        let worked = taken.and_then(|_| work(state, &mut ticket));
        if !ticket.claimed {
            ticket.claim(0);
        }
        outlet.pass(number, |(deliver, failure)| {
            if failure.is_none() {
                *failure = worked.and_then(|()| deliver(state)).err();
            }
            if failure.is_some() {
                stopped.store(true, SeqCst);
                on_failure();
            }
        });
    };
    let run_on = |state: &mut S| {
        while let Some(piece) = take(state) {
            finish(state, piece);
        }
    };

    let mut state = new_state();
    while let Some(piece) = take(&mut state) {
        if threads > 1 && matches!(piece.1, Ok(Next::Full)) {
            resources.pool()?.in_place_scope(|scope| {
                (1..threads).for_each(|_| scope.spawn(|_| run_on(&mut new_state())));
                finish(&mut state, piece);
                run_on(&mut state);
            });
            break;
        }
        finish(&mut state, piece);
    }
    lock(&outlet.value).1.take().map_or(Ok(()), Err)
}

/// A value that pieces use one at a time, in the order of their numbers.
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
            std::thread::yield_now();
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
        if std::thread::panicking() {
            self.0.open_for(Turnstile::<A>::BROKEN);
            self.1.open_for(Turnstile::<B>::BROKEN);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZero;

    use super::*;

    /// Relays the numbers below 200, as pieces of as many rows, failing at those in `bad`.
    fn run(threads: usize, bad: &[u64]) -> (Vec<(u64, u64)>, Result<()>) {
        let resources = Resources::new(NonZero::new(threads), 1 << 30);
        let (mut numbers, mut delivered) = (0..200, vec![]);
        let outcome = relay(
            (&resources, threads),
            || (0, 0),
            |piece| Next::load(&mut numbers, &mut piece.0),
            |piece, ticket| {
                piece.1 = ticket.claim(piece.0);
                if bad.contains(&piece.0) { Err(Error::Usage(piece.0.to_string())) } else { Ok(()) }
            },
            |piece| {
                delivered.push(*piece);
                Ok(())
            },
            || {},
        );
        (delivered, outcome)
    }

    #[test]
    fn pieces_arrive_in_order_and_the_first_failure_wins() {
        let expected: Vec<_> = (0..200).map(|number| (number, (0..number).sum())).collect();
        for threads in [1, 2, 3, 8] {
            assert_eq!(run(threads, &[]).0, expected);
            let (delivered, outcome) = run(threads, &[72, 71, 70]);
            assert_eq!(delivered, expected[..70]);
            assert_eq!(outcome.unwrap_err().to_string(), "70");
        }
    }
}
