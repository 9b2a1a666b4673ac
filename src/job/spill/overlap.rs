//! Lets the disk work while the processors do.

use std::sync::mpsc;
use std::thread;

use crate::error::{Error, Result};

/// Hands each item of `produce` to `consume`, in order. With more than one thread, the next item is
/// produced while the last is consumed, so two are alive at a time.
pub fn overlap<T: Send>(
    threads: usize,
    mut produce: impl FnMut() -> Result<Option<T>>,
    mut consume: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    if threads == 1 {
        while let Some(item) = produce()? {
            consume(item)?;
        }
        return Ok(());
    }
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(0);
        let consumer = thread::Builder::new()
            .spawn_scoped(scope, move || receiver.into_iter().try_for_each(consume))
            .map_err(|error| Error::threads(threads, error))?;
        let mut produce_all = move || {
            while let Some(item) = produce()? {
                if sender.send(item).is_err() {
                    break;
                }
            }
            Ok(())
        };
        let produced = produce_all();
        drop(produce_all);
        // A failure to consume is about an earlier item than any failure to produce.
        consumer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(produced)
    })
}
