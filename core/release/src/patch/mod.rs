//! The patches of client-side apply.

mod schema;
mod strategic;

use charthouse_model::Result;
use serde_json::Value;

use self::schema::Shape;
use self::strategic::{Versions, patch_map};
use crate::cluster::{Client, PatchKind, Target};

/// The groups under `k8s.io` whose types Helm has compiled in. Any other, even `apiregistration`, is custom to it.
const BUILTIN_GROUPS: [&str; 17] = [
    "admissionregistration",
    "apiextensions",
    "authentication",
    "authorization",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "internal.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
    "storagemigration",
];

pub(crate) fn is_builtin(group: &str) -> bool {
    match group.strip_suffix(".k8s.io") {
        Some(name) => BUILTIN_GROUPS.contains(&name),
        None => !group.contains('.'),
    }
}

/// The patch that makes `live` into `target.content`, given that `original` was applied last; None if it is empty.
/// Custom resources get a two-way merge that leaves drift alone, unless `three_way_for_custom`.
pub(crate) async fn client_side(
    client: &Client,
    target: &Target,
    original: &Value,
    live: &Value,
    three_way_for_custom: bool,
) -> Result<Option<(PatchKind, Value)>> {
    let resource = &target.resource;
    let is_builtin = is_builtin(target.resource.group());
    let base = if is_builtin || three_way_for_custom { live } else { original };
    let versions = Versions { old: original, new: &target.content, live: base };
    let mut kind = PatchKind::Merge;
    let mut patch = patch_map(versions, Shape::UNKNOWN);
    if is_builtin && !patch.is_empty() {
        let root = if resource.group().is_empty() { "api" } else { "apis" };
        let document = client.cached_document(&format!("/openapi/v3/{root}/{}", resource.api_version)).await?;
        if let Some(shape) = document.as_deref().and_then(|document| Shape::of(document, &resource.kind)) {
            kind = PatchKind::Strategic;
            patch = patch_map(versions, shape);
        }
    }
    Ok((!patch.is_empty()).then(|| (kind, patch.into())))
}
