//! Running work side by side.

use std::sync::{Mutex, MutexGuard, PoisonError};

use charthouse_model::Result;
use futures_util::StreamExt;

use crate::failure::internal;

/// How many requests of one operation are in flight at most.
pub(crate) const CONCURRENCY: usize = 16;

/// The results of `tasks` in their order, of which a bounded number run at once.
pub(crate) fn concurrently<F: Future>(tasks: impl IntoIterator<Item = F>) -> impl Future<Output = Vec<F::Output>> {
    futures_util::stream::iter(Vec::from_iter(tasks)).buffered(CONCURRENCY).collect()
}

/// No code here leaves guarded data half written, so a panic elsewhere does not spoil it.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(internal)?
}
