//! Running work side by side.

use futures_util::StreamExt;

/// How many requests of one operation are in flight at most.
pub(crate) const CONCURRENCY: usize = 16;

/// The results of `tasks` in their order, of which a bounded number run at once.
pub(crate) fn concurrently<F: Future>(tasks: impl IntoIterator<Item = F>) -> impl Future<Output = Vec<F::Output>> {
    futures_util::stream::iter(Vec::from_iter(tasks)).buffered(CONCURRENCY).collect()
}
