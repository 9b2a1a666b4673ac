//! Large zeroed arrays, straight from the operating system.
//!
//! Unlike a `Vec`, they use huge pages where there are any, which makes first touches and random
//! access several times cheaper, and their memory is surely given back when they are dropped.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::{MmapMut, MmapOptions};

use crate::error::{IoContext, Result};
use crate::units::Bytes;

/// A fixed number of `T`. Only the pages that are touched take memory.
pub struct Buffer<T> {
    bytes: MmapMut,
    items: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// `len` zeros.
    pub fn zeroed(len: usize) -> Result<Self> {
        let size = len.saturating_mul(size_of::<T>());
        let bytes = MmapOptions::new().len(size).no_reserve_swap().map_anon();
        let bytes = bytes.cannot("allocate", Bytes(size as u64))?;
        // The front stays in small pages, so that small jobs do not pay for clearing a huge one.
        #[cfg(target_os = "linux")]
        if let Some(rest @ 1..) = size.checked_sub(1 << 20) {
            // Only a hint: a kernel that declines it is slower, not wrong.
            let _ = bytes.advise_range(memmap2::Advice::HugePage, size - rest, rest);
        }
        Ok(Self { bytes, items: PhantomData })
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes)
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.bytes)
    }
}
