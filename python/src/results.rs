//! The two columns that a batch's answers go into, which NumPy or Arrow then takes without a copy.

use numpy::PyArray1;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

/// Steps and ways as NumPy arrays.
pub type ArrayPair<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<i64>>);

pub struct Results {
    pub steps: Vec<i64>,
    pub ways: Vec<i64>,
}

impl Results {
    pub fn zeroed(rows: usize) -> PyResult<Self> {
        Ok(Self { steps: zeros(rows)?, ways: zeros(rows)? })
    }

    pub fn into_arrays(self, py: Python<'_>) -> ArrayPair<'_> {
        (PyArray1::from_vec(py, self.steps), PyArray1::from_vec(py, self.ways))
    }
}

fn zeros(rows: usize) -> PyResult<Vec<i64>> {
    let mut values = bytemuck::try_zeroed_vec(rows)
        .map_err(|()| PyMemoryError::new_err(format!("cannot allocate {rows} answers")))?;
    advise_huge_pages(&mut values);
    Ok(values)
}

/// Asks for huge pages. With small ones, the page faults of a fresh array take longer than solving.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn advise_huge_pages(values: &mut [i64]) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(values);
    let first_page = bytes.as_ptr().align_offset(HUGE_PAGE_BYTES);
    if let Some(pages) = bytes.get_mut(first_page..).filter(|rest| rest.len() >= HUGE_PAGE_BYTES) {
        // SAFETY: the range is ours, and this advice changes no byte. If it is declined, we are slower.
        unsafe { libc::madvise(pages.as_mut_ptr().cast(), pages.len(), libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages(_values: &mut [i64]) {}
