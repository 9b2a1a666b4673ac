//! Large arrays, straight from the operating system.
//!
//! Unlike a `Vec`, they use huge pages where there are any, which makes first touches and random
//! access several times cheaper, and their memory is surely given back when they are dropped.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use memmap2::{MmapMut, MmapOptions};

use crate::error::{IoContext, Result};
use crate::sync::lock;
use crate::units::Bytes;

/// A fixed number of `T`. Only the pages that are touched take memory.
pub struct Buffer<T> {
    /// At least as large as the items, and `None` only while it is dropped.
    memory: Option<MmapMut>,
    len: usize,
    pool: BufferPool,
    items: PhantomData<T>,
}

/// Where buffers come from. The default one gives memory back at once.
#[derive(Clone, Default)]
pub struct BufferPool {
    /// The memory of buffers that have been dropped, if that is kept.
    free: Option<Arc<Mutex<Vec<MmapMut>>>>,
}

impl BufferPool {
    /// A pool that reuses memory, which saves the system clearing it. It never holds more than its
    /// buffers did at one time.
    #[cfg(feature = "files")]
    pub fn recycling() -> Self {
        Self { free: Some(Arc::default()) }
    }

    /// `len` items of any values.
    pub fn take<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let size = len.saturating_mul(size_of::<T>());
        let memory = match &self.free {
            None => allocate(size)?,
            Some(free) => {
                // Rounding up lets sizes that are nearly the same share their memory.
                let (size, mut free) =
                    (size.checked_next_power_of_two().unwrap_or(size), lock(free));
                match free.iter().position(|memory| memory.len() == size) {
                    Some(index) => free.swap_remove(index),
                    None => {
                        free.clear();
                        allocate(size)?
                    }
                }
            }
        };
        Ok(Buffer { memory: Some(memory), len, pool: self.clone(), items: PhantomData })
    }
}

fn allocate(size: usize) -> Result<MmapMut> {
    let memory = MmapOptions::new().len(size).no_reserve_swap().map_anon();
    let memory = memory.cannot("allocate", Bytes(size as u64))?;
    // The front stays in small pages, so that small jobs do not pay for clearing a huge one.
    #[cfg(target_os = "linux")]
    if let Some(rest @ 1..) = size.checked_sub(1 << 20) {
        // Only a hint: a kernel that declines it is slower, not wrong.
        let _ = memory.advise_range(memmap2::Advice::HugePage, size - rest, rest);
    }
    Ok(memory)
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if let Some(mut free) = self.pool.free.as_ref().and_then(|free| free.lock().ok()) {
            free.extend(self.memory.take());
        }
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let bytes = self.memory.as_deref().unwrap_or_default();
        bytemuck::cast_slice(&bytes[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let bytes = self.memory.as_deref_mut().unwrap_or_default();
        bytemuck::cast_slice_mut(&mut bytes[..self.len * size_of::<T>()])
    }
}

/// Removes the first `count` of `items`, and returns them. Panics if there are fewer.
pub fn take_front<'a, T>(items: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    items.split_off_mut(..count).expect("the slice is long enough")
}
