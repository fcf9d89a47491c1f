//! Where writing what the manifest says is not enough.

use charthouse_model::Error;
use serde_json::{Map, Value, json};

use crate::cluster::Target;
use crate::json::names;
use crate::view::KubeObject;

/// The patch that removes from a Secret the keys that have left its `stringData`. The server has moved them to `data`,
/// where no way of applying looks for them. A key that another manager has set since is theirs.
pub(super) fn dropped_keys(earlier: &[Value], target: &Target, live: &Value) -> Option<Value> {
    let Target { content: wanted, manager, .. } = target;
    let is_wanted = |key: &str| !wanted.string_data()[key].is_null() || !wanted.data()[key].is_null();
    let is_taken = |key: &str| {
        let others = live.managed_fields().filter(|entry| !manager.wrote(entry));
        let member = format!("f:{key}");
        others
            .flat_map(|entry| ["f:data", "f:stringData"].map(|map| &entry.fields[map]))
            .any(|set| set.get(&member).is_some())
    };
    let keys = earlier.iter().filter(|_| wanted.kind() == "Secret").flat_map(|content| names(content.string_data()));
    let dropped = keys.filter(|key| !live.data()[key].is_null() && !is_wanted(key) && !is_taken(key));
    let nulls: Map<_, _> = dropped.map(|key| (key.clone(), Value::Null)).collect();
    (!nulls.is_empty()).then(|| json!({"data": nulls}))
}

/// `content` without the nulls that `refusal` names, or None if it names none. Outside server-side apply the server
/// drops them itself, where a custom resource's schema does not allow them.
pub(super) fn without_refused_nulls(content: &Value, refusal: &Error) -> Option<Value> {
    fn strip(value: &mut Value, path: &str, refused: &[&str]) {
        match value {
            Value::Object(fields) => fields.retain(|name, field| {
                let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                strip(field, &path, refused);
                !(field.is_null() && refused.contains(&&*path))
            }),
            Value::Array(items) => {
                items
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, item)| strip(item, &format!("{path}[{index}]"), refused));
            }
            _ => {}
        }
    }
    let refused: Vec<&str> = refusal.diagnostics.iter().filter_map(|diagnostic| diagnostic.field.as_deref()).collect();
    let mut stripped = content.clone();
    strip(&mut stripped, "", &refused);
    (stripped != *content).then_some(stripped)
}
