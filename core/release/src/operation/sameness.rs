//! Whether a new render is that of a stored revision.

use charthouse_check::diff::diff_objects;
use charthouse_model::{ManifestDiffRequest, Result};
use charthouse_net::blocking;

use crate::render::{Renderer, StoredAndNew, objects_in, objects_of};
use crate::store::Record;

/// Whether a diff would show no change, once the missing objects are restored. `renderer` has the record's values.
pub(super) async fn changes_nothing(record: &Record, mut renderer: Renderer) -> Result<bool> {
    let mut comparison = ManifestDiffRequest::default();
    comparison.namespace.clone_from(&record.namespace);
    comparison.limits = renderer.request.limits;
    let stored = objects_in(record, comparison.limits).await?;
    renderer.host.assume_restored(&stored, &record.namespace);
    let new = objects_of(&renderer.render().await?, comparison.limits).await?;
    if stored == new {
        return Ok(true);
    }
    let settled = renderer
        .settle(StoredAndNew { record, stored: &stored, new: &new, new_values: &record.config, has_same_inputs: true })
        .await?;
    blocking(move || Ok(!diff_objects(&stored, &settled, None, &comparison)?.has_changes())).await
}
