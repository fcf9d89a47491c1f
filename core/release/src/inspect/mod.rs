//! Comparing a release with its live objects. `query::load` gives the release and its objects.

use charthouse_model::release::*;
use charthouse_model::{Error, ErrorCode, Result};

use crate::cluster::{Client, Target};

/// The targets that are missing or changed, in few requests: one list for each kind and namespace.
pub(crate) async fn differences(_client: &Client, _targets: &[Target]) -> Result<Vec<Drift>> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// A revision with the state of its objects.
pub async fn status(_client: &Client, _request: &StatusRequest) -> Result<ReleaseStatus> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// Waits for the objects of the latest revision.
pub async fn wait(_client: &Client, _request: &WaitRequest) -> Result<ReleaseStatus> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// The objects that are missing or changed.
pub async fn drift(_client: &Client, _request: &DriftRequest) -> Result<Vec<Drift>> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// Emits `Drift` events until the future is dropped.
pub async fn watch_drift(_client: &Client, _request: &DriftRequest) -> Result<()> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// The addresses of the release.
pub async fn endpoints(_client: &Client, _request: &EndpointsRequest) -> Result<Vec<Endpoint>> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}
