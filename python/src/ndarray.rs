//! A NumPy array of any shape and strides as a [`Column`], read in place in C order.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use half::f16;
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::column::{Column, Number};

pub fn column(array: &Bound<'_, PyUntypedArray>) -> PyResult<Box<dyn Column>> {
    let dtype = array.dtype();
    let is_native = dtype.is_native_byteorder() != Some(false);
    Ok(match (dtype.kind(), dtype.itemsize(), is_native) {
        (b'i', 1, true) => Strided::<i8>::boxed(array),
        (b'i', 2, true) => Strided::<i16>::boxed(array),
        (b'i', 4, true) => Strided::<i32>::boxed(array),
        (b'i', 8, true) => Strided::<i64>::boxed(array),
        (b'u', 1, true) => Strided::<u8>::boxed(array),
        (b'u', 2, true) => Strided::<u16>::boxed(array),
        (b'u', 4, true) => Strided::<u32>::boxed(array),
        (b'u', 8, true) => Strided::<u64>::boxed(array),
        (b'f', 2, true) => Strided::<f16>::boxed(array),
        (b'f', 4, true) => Strided::<f32>::boxed(array),
        (b'f', 8, true) => Strided::<f64>::boxed(array),
        _ => return Err(PyTypeError::new_err(format!("cannot read positions of type {dtype}"))),
    })
}

#[derive(Clone, Copy)]
struct Axis {
    len: usize,
    /// The distance between consecutive elements, in bytes.
    stride: isize,
}

/// An array whose elements have the size of `T`.
struct Strided<T> {
    /// Keeps `data` alive: NumPy does not resize an array that has another owner.
    _array: Py<PyUntypedArray>,
    data: *const u8,
    rows: usize,
    /// The axis that varies fastest, merged with any slower axes that are contiguous with it.
    inner: Axis,
    /// The other axes, the fastest first.
    outer: Vec<Axis>,
    element: PhantomData<T>,
}

// SAFETY: `data` is only read, and stays valid for as long as `_array` is held. As in NumPy's own
// loops without the GIL, it is the caller's duty not to write to an input meanwhile.
unsafe impl<T> Send for Strided<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Strided<T> {}

impl<T: Number> Strided<T> {
    fn boxed(array: &Bound<'_, PyUntypedArray>) -> Box<dyn Column> {
        assert_eq!(array.dtype().itemsize(), size_of::<T>());
        let mut axes: Vec<Axis> = vec![];
        for (&len, &stride) in array.shape().iter().zip(array.strides()).rev() {
            match axes.last_mut() {
                _ if len == 1 => {}
                Some(faster) if stride == faster.stride * faster.len as isize => faster.len *= len,
                _ => axes.push(Axis { len, stride }),
            }
        }
        let inner = if axes.is_empty() { Axis { len: 1, stride: 0 } } else { axes.remove(0) };
        Box::new(Self {
            _array: array.clone().unbind(),
            // SAFETY: the pointer is that of a live array.
            data: unsafe { (*array.as_array_ptr()).fields.data }.cast_const().cast(),
            rows: array.len(),
            inner,
            outer: axes,
            element: PhantomData,
        })
    }

    /// The values from `row` to the end of the inner axis.
    #[inline]
    fn run_from(&self, row: usize) -> impl ExactSizeIterator<Item = T> {
        assert!(row < self.rows);
        let (mut start, mut rest) = (0, row / self.inner.len);
        for axis in &self.outer {
            start += (rest % axis.len) as isize * axis.stride;
            rest /= axis.len;
        }
        let (data, stride) = (self.data, self.inner.stride);
        (row % self.inner.len..self.inner.len).map(move |place| {
            // SAFETY: each index is within its axis, so this is an element of the array. It has the
            // size of `T`, of which any bits are a value.
            unsafe { data.offset(start + place as isize * stride).cast::<T>().read_unaligned() }
        })
    }
}

impl<T: Number> Column for Strided<T> {
    fn read(&self, first: usize, queries: &mut [[u64; 2]], end: usize) {
        let mut done = 0;
        while done < queries.len() {
            let run = self.run_from(first + done);
            let run_rows = run.len();
            for (query, value) in queries[done..].iter_mut().zip(run) {
                query[end] = value.position();
            }
            done += run_rows;
        }
    }

    fn problem(&self, row: usize) -> Option<String> {
        self.run_from(row).next()?.problem()
    }

    fn as_slice(&self) -> Option<&[i64]> {
        let first = self.data.cast::<i64>();
        let is_contiguous = self.outer.is_empty() && self.inner.stride == size_of::<i64>() as isize;
        if !(T::IS_64_BIT_INTEGER && is_contiguous && first.is_aligned() && self.rows > 0) {
            return None;
        }
        // SAFETY: the array is `rows` aligned 64-bit integers in a row, and `self` keeps it alive.
        Some(unsafe { std::slice::from_raw_parts(first, self.rows) })
    }
}
