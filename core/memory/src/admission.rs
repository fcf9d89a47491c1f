//! The defaults and the checks of the server that operations on a release depend on.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};

use crate::json::{items, map_at, set, text};
use crate::kinds::Kind;
use crate::refusal::Refusal;

const FIRST_NODE_PORT: u64 = 30_000;
const NODE_PORTS: u64 = 2768;
/// Maps of text, which the server leaves out when they are empty.
const TEXT_MAPS: [&str; 5] = ["labels", "annotations", "data", "stringData", "binaryData"];

/// `old` is null for a new object. `serial` tells the addresses of one Service from another's.
pub fn admit(kind: &Kind, old: &Value, new: &mut Value, serial: u64) -> Result<(), Refusal> {
    drop_nulls(kind, new);
    let name = text(&new["metadata"]["name"]).to_owned();
    if let Some(field) = mistyped_text(kind, new) {
        return Err(Refusal::bad_request(format!("{} {name:?}: {field} must be a string", kind.name)));
    }
    match kind.builtin() {
        "Secret" => fold_string_data(new),
        "Service" => allocate(old, new, serial),
        "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => {
            map_at(new, &["spec"]).entry("replicas").or_insert(1.into());
        }
        "Namespace" => set(map_at(new, &["metadata", "labels"]), "kubernetes.io/metadata.name", json!(name)),
        _ => {}
    }
    drop_empty_maps(map_at(new, &["metadata"]));
    if kind.is_builtin {
        drop_empty_maps(map_at(new, &[]));
    }
    let has_changed = |field: &&&str| {
        let pointer = format!("/{}", field.replace('.', "/"));
        !old.is_null() && old.pointer(&pointer) != new.pointer(&pointer)
    };
    match immutable_fields(kind, old).iter().find(has_changed) {
        Some(field) => Err(Refusal::invalid(kind, &name, field, "field is immutable")),
        None => Ok(()),
    }
}

/// Go's types have no place for a null, nor in most fields for an empty list.
pub fn drop_nulls(kind: &Kind, value: &mut Value) {
    match value {
        Value::Object(fields) => fields.retain(|_, field| {
            drop_nulls(kind, field);
            let is_empty_list = kind.is_builtin && field.as_array().is_some_and(Vec::is_empty);
            !field.is_null() && !is_empty_list
        }),
        Value::Array(list) => list.iter_mut().for_each(|item| drop_nulls(kind, item)),
        _ => {}
    }
}

fn drop_empty_maps(fields: &mut Map<String, Value>) {
    fields.retain(|name, field| !TEXT_MAPS.contains(&name.as_str()) || !field.as_object().is_some_and(Map::is_empty));
}

fn mistyped_text(kind: &Kind, object: &Value) -> Option<String> {
    let content = matches!(kind.builtin(), "ConfigMap" | "Secret").then_some(object);
    [&object["metadata"]].into_iter().chain(content).find_map(|parent| {
        TEXT_MAPS.into_iter().find_map(|map| {
            let (key, _) = parent[map].as_object()?.iter().find(|(_, value)| !value.is_string())?;
            Some(format!("{map}.{key}"))
        })
    })
}

fn fold_string_data(secret: &mut Value) {
    let fields = map_at(secret, &[]);
    fields.entry("type").or_insert("Opaque".into());
    if let Some(Value::Object(plain)) = fields.remove("stringData") {
        let encoded = plain.into_iter().map(|(key, value)| (key, BASE64_STANDARD.encode(text(&value)).into()));
        map_at(secret, &["data"]).extend(encoded);
    }
}

/// A Service keeps the address and the node ports that it has.
fn allocate(old: &Value, service: &mut Value, serial: u64) {
    let spec = map_at(service, &["spec"]);
    let sort = text(spec.entry("type").or_insert("ClusterIP".into())).to_owned();
    if sort == "ExternalName" {
        spec.remove("clusterIP");
    } else if spec.get("clusterIP").is_none_or(|address| address == "") {
        let fresh = format!("10.96.{}.{}", serial / 254 % 256, serial % 254 + 1);
        spec.insert("clusterIP".into(), old["spec"]["clusterIP"].as_str().unwrap_or(&fresh).into());
    }
    let ports = spec.get_mut("ports").and_then(Value::as_array_mut).into_iter().flatten();
    for (port, index) in ports.filter_map(Value::as_object_mut).zip(0..) {
        let number = port.get("port").cloned().unwrap_or_default();
        port.entry("protocol").or_insert("TCP".into());
        port.entry("targetPort").or_insert(number.clone());
        if matches!(&*sort, "NodePort" | "LoadBalancer") {
            let earlier = items(&old["spec"]["ports"]).iter().find(|earlier| earlier["port"] == number);
            let fresh = FIRST_NODE_PORT + (serial * 8 + index) % NODE_PORTS;
            port.entry("nodePort")
                .or_insert(earlier.and_then(|earlier| earlier["nodePort"].as_u64()).unwrap_or(fresh).into());
        }
    }
}

fn immutable_fields(kind: &Kind, old: &Value) -> &'static [&'static str] {
    match kind.builtin() {
        "ConfigMap" | "Secret" if old["immutable"] == true => &["immutable", "type", "data", "binaryData"],
        "Secret" => &["type"],
        "DaemonSet" | "Deployment" | "ReplicaSet" => &["spec.selector"],
        "StatefulSet" => &["spec.selector", "spec.serviceName", "spec.volumeClaimTemplates"],
        "Job" => &["spec.template"],
        "PersistentVolumeClaim" => &["spec.accessModes", "spec.storageClassName"],
        "ClusterRoleBinding" | "RoleBinding" => &["roleRef"],
        _ => &[],
    }
}
