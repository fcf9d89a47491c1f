//! Waiting for objects and hooks. Callers cancel by dropping the future.

use std::time::Duration;

use charthouse_model::release::*;
use charthouse_model::{Error, ErrorCode, Result};

use crate::cluster::{Client, Target};

/// Waits until every object is ready, and emits `Waiting` and `Ready`. Fails with `not_ready` or `timeout`, and says why.
pub(crate) async fn until_ready(
    _client: &Client,
    _targets: &[Target],
    _strategy: WaitStrategy,
    _for_jobs: bool,
    _timeout: Duration,
) -> Result<()> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// Waits until every object is gone.
pub(crate) async fn until_deleted(_client: &Client, _targets: &[Target], _timeout: Duration) -> Result<()> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// Waits until a hook's Job or Pod has ended; other kinds pass at once. Fails with `hook_failed` or `timeout`, and says why.
pub(crate) async fn until_hook_ends(_client: &Client, _hook: &Target, _timeout: Duration) -> Result<()> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// Emits the logs of a hook's pods as `Log` events.
pub(crate) async fn emit_logs(_client: &Client, _hook: &Target) -> Result<()> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}
