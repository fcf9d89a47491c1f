//! Threads and locks beside the runtime.

use std::sync::{Mutex, MutexGuard, PoisonError};

use charthouse_model::{Error, ErrorCode, Result};

/// Runs work that would hold up the runtime's threads, such as a render or reading many files, on a thread of its own.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.map_err(|fault| Error::new(ErrorCode::Internal, format!("a fault in Charthouse: {fault}")))?
}

/// No code of ours leaves guarded data half written, so a panic elsewhere does not spoil it.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
