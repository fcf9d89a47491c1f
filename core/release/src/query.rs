//! Reading releases.

use charthouse_model::release::*;
use charthouse_model::{Error, ErrorCode, Result};

use crate::cluster::Client;
use crate::manifest::{self, Objects};

/// One revision.
pub async fn get(_client: &Client, _request: &GetRequest) -> Result<Release> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// One revision, with its objects as they were applied.
pub(crate) async fn load(client: &Client, request: &GetRequest) -> Result<(Release, Objects)> {
    let release = get(client, request).await?;
    let objects = manifest::owned_objects(client, &release.manifest, &release.name, &release.namespace).await?;
    Ok((release, objects))
}

/// The revisions, oldest first.
pub async fn history(_client: &Client, _request: &HistoryRequest) -> Result<Vec<Release>> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}

/// The latest revision of each release.
pub async fn list(_client: &Client, _request: &ListRequest) -> Result<Vec<Release>> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}
