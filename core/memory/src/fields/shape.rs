//! Which lists and maps of Kubernetes' own kinds merge, by the names of their fields. A custom kind's maps all do, and
//! its lists do not.

use serde_json::{Map, Value, json};

use crate::kinds::Kind;

/// The maps that one manager has as a whole.
const ATOMIC_MAPS: [&str; 11] = [
    "configMapKeyRef",
    "fieldRef",
    "labelSelector",
    "namespaceSelector",
    "nodeSelector",
    "objectSelector",
    "podSelector",
    "resourceFieldRef",
    "roleRef",
    "secretKeyRef",
    "selector",
];

/// How the items of a list are told apart.
#[derive(Clone, Copy)]
pub enum Items {
    /// By these fields.
    Keyed(&'static [&'static str]),
    /// By their values.
    Set,
}

/// The last two members of a path, without the `f:` of a field.
fn names(path: &[String]) -> [&str; 2] {
    let name = |back: usize| path.len().checked_sub(back).map_or("", |index| path[index].trim_start_matches("f:"));
    [name(2), name(1)]
}

pub fn is_atomic_map(kind: &Kind, path: &[String]) -> bool {
    let [parent, name] = names(path);
    parent == "ownerReferences" || (kind.is_builtin && ATOMIC_MAPS.contains(&name))
}

/// None for a list that one manager has as a whole.
pub fn items_at(kind: &Kind, path: &[String]) -> Option<Items> {
    let keys: &[&str] = match names(path) {
        ["metadata", "finalizers"] if kind.is_builtin || path.len() == 2 => return Some(Items::Set),
        ["metadata", "ownerReferences"] if kind.is_builtin || path.len() == 2 => &["uid"],
        _ if !kind.is_builtin => return None,
        [_, "containers" | "initContainers" | "ephemeralContainers" | "env" | "volumes" | "webhooks" | "secrets"]
        | ["spec", "imagePullSecrets" | "resourceClaims" | "schedulingGates"] => &["name"],
        [_, "volumeMounts"] => &["mountPath"],
        [_, "volumeDevices"] => &["devicePath"],
        [_, "hostAliases"] => &["ip"],
        [_, "topologySpreadConstraints"] => &["topologyKey", "whenUnsatisfiable"],
        ["spec", "ports"] if kind.name == "Service" => &["port", "protocol"],
        [container, "ports"] if container.starts_with("k:") => &["containerPort", "protocol"],
        _ => return None,
    };
    Some(Items::Keyed(keys))
}

impl Items {
    /// An item's name in a path.
    pub fn member(self, item: &Value) -> String {
        let Self::Keyed(keys) = self else { return format!("v:{item}") };
        let key = |name: &&str| {
            Some(((*name).to_owned(), item.get(name).cloned().or((*name == "protocol").then(|| json!("TCP")))?))
        };
        format!("k:{}", Value::from(keys.iter().filter_map(key).collect::<Map<_, _>>()))
    }
}
