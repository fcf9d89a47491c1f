//! Changing releases.

use charthouse_model::release::*;
use charthouse_model::{Error, ErrorCode, Result};

use crate::{Client, SharedChart};

/// install.
pub async fn install(_client: Client, _chart: SharedChart, _request: InstallRequest) -> Result<Outcome> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// upgrade.
pub async fn upgrade(_client: Client, _chart: SharedChart, _request: UpgradeRequest) -> Result<Outcome> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// rollback.
pub async fn rollback(_client: Client, _request: RollbackRequest) -> Result<Outcome> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// uninstall.
pub async fn uninstall(_client: Client, _request: UninstallRequest) -> Result<Outcome> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// test.
pub async fn test(_client: Client, _request: TestRequest) -> Result<Outcome> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}
