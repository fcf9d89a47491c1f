//! Mending the `managedFields` of an object, so that server-side apply can change and remove its fields.

use charthouse_model::{ErrorCode, Result};
use serde_json::{Value, json};

use crate::cluster::{Client, Manager, Meta, PatchKind, Target, WriteOptions};
use crate::json::text;
use crate::view::FieldsEntry;

const MOST_TRIES: u32 = 10;

/// Hands the fields that were set client-side, or by Helm, to our server-side self, if the live `metadata` shows any.
pub(super) async fn migrate(client: &Client, target: &Target, metadata: &Meta) -> Result<()> {
    rewrite(client, target, metadata.clone(), |entries| folded(entries, client.manager())).await
}

pub(super) fn needs_migration(metadata: &Meta, manager: &Manager) -> bool {
    folded(&metadata.managed_fields, manager).is_some()
}

/// Moves the entries of versions that the cluster no longer serves to the target's.
pub(super) async fn leave_lost_versions(client: &Client, target: &Target) -> Result<()> {
    let discovery = client.rediscover().await?;
    let id = &target.id;
    let moved = |entries: &[Value]| {
        let mut moved = entries.to_vec();
        let lost = moved.iter_mut().filter(|entry| discovery.find(text(&entry["apiVersion"]), &id.kind).is_none());
        lost.for_each(|entry| entry["apiVersion"] = id.api_version.as_str().into());
        (moved != entries).then_some(moved)
    };
    rewrite(client, target, Meta::of(&client.get(target).await?.unwrap_or_default()), moved).await
}

async fn rewrite(
    client: &Client,
    target: &Target,
    mut metadata: Meta,
    change: impl Fn(&[Value]) -> Option<Vec<Value>>,
) -> Result<()> {
    let mut tries = 1;
    while let Some(entries) = change(&metadata.managed_fields) {
        let patch = json!([
            {"op": "replace", "path": "/metadata/managedFields", "value": entries},
            {"op": "replace", "path": "/metadata/resourceVersion", "value": metadata.resource_version},
        ]);
        match client.patch(target, PatchKind::Json, &patch, WriteOptions::default()).await {
            Err(error) if matches!(error.code, ErrorCode::Conflict | ErrorCode::NotFound) && tries < MOST_TRIES => {
                metadata = Meta::of(&client.get(target).await?.unwrap_or_default());
                tries += 1;
            }
            patched => return patched.map(drop),
        }
    }
    Ok(())
}

/// The entries with all that are ours folded into the one of our own `Apply`. None if there are none to fold.
fn folded(entries: &[Value], manager: &Manager) -> Option<Vec<Value>> {
    let is_ours = |entry: &Value| {
        let entry = FieldsEntry::of(entry);
        manager.wrote(&entry) && entry.subresource.is_none()
    };
    let is_applied = |entry: &Value| {
        let entry = FieldsEntry::of(entry);
        entry.manager == manager.name() && entry.is_apply && entry.subresource.is_none()
    };
    let (updates, mut kept): (Vec<Value>, Vec<Value>) =
        entries.iter().cloned().partition(|entry| is_ours(entry) && !is_applied(entry));
    let first = updates.first()?;
    let place = kept.iter().position(is_applied).unwrap_or_else(|| {
        kept.push(first.clone());
        kept.len() - 1
    });
    let applied = &mut kept[place];
    applied["manager"] = manager.name().into();
    applied["operation"] = "Apply".into();
    // Paths mean something only in the version in which they were recorded.
    for update in &updates {
        if update["apiVersion"] == applied["apiVersion"] {
            unite(&mut applied["fieldsV1"], &update["fieldsV1"]);
        }
    }
    Some(kept)
}

/// In a set of fields, `{}` is a member, and a member with children holds `"."`.
fn unite(into: &mut Value, other: &Value) {
    let (Some(own), Some(other)) = (into.as_object_mut(), other.as_object()) else { return };
    if own.is_empty() != other.is_empty() {
        own.insert(".".into(), json!({}));
    }
    for (name, fields) in other {
        unite(own.entry(name).or_insert_with(|| fields.clone()), fields);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(manager: &str, operation: &str, fields: Value) -> Value {
        json!({"manager": manager, "operation": operation, "apiVersion": "v1", "fieldsV1": fields})
    }

    #[test]
    fn updates_join_the_applied_fields_and_others_stay() {
        let other = entry("kubectl", "Update", json!({"f:x": {}}));
        let entries = [
            entry("helm", "Update", json!({"f:data": {"f:a": {}}})),
            other.clone(),
            entry("helm", "Apply", json!({"f:data": {}, "f:type": {}})),
        ];
        let united = entry("helm", "Apply", json!({"f:data": {".": {}, "f:a": {}}, "f:type": {}}));
        assert_eq!(folded(&entries, &Manager::default()), Some(vec![other, united]));
        assert_eq!(folded(&entries[1..], &Manager::default()), None);
    }
}
