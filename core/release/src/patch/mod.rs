//! The patches of client-side apply.

use charthouse_model::{Error, ErrorCode, Result};
use serde_json::Value;

use crate::cluster::{Client, PatchKind, Target};

/// The patch that makes `live` into `target.content`, given that `original` was applied last; None if it is empty.
/// Custom resources get a two-way merge that leaves drift alone, unless `three_way_for_custom`.
pub(crate) async fn client_side(
    _client: &Client,
    _target: &Target,
    _original: &Value,
    _live: &Value,
    _three_way_for_custom: bool,
) -> Result<Option<(PatchKind, Value)>> {
    Err(Error::new(ErrorCode::Internal, "not built yet"))
}
