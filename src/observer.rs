//! Progress and cancellation.

/// Hears how far a batch has come, and can stop it. It is called from any thread, so it should be quick.
///
/// ```
/// use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
///
/// use hideseek::{Answer, Observer, Query, Rule, Solver};
///
/// struct Count(AtomicU64);
///
/// impl Observer for Count {
///     fn advance(&self, queries: u64) {
///         self.0.fetch_add(queries, Relaxed);
///     }
/// }
///
/// let (queries, mut answers) = (vec![Query::new(5, 17); 1000], vec![Answer::default(); 1000]);
/// let count = Count(AtomicU64::new(0));
/// Solver::new(&Rule::default())?.solve_batch(&queries[..], &mut answers[..], &count)?;
/// assert_eq!(count.0.into_inner(), 1000);
/// # Ok::<(), hideseek::Error>(())
/// ```
pub trait Observer: Sync {
    /// So many more queries have been worked out, or tables checked.
    fn advance(&self, _count: u64) {}

    /// An index of all pairs is being built, and this `share` of the work is done. The last call has
    /// 1, also if the index has been given up.
    fn building_index(&self, _share: f64) {}

    /// Whether to stop with [`Error::Cancelled`](crate::Error::Cancelled). Asked between tables, and about every millisecond
    /// of other work.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Hears nothing and never cancels.
impl Observer for () {}
