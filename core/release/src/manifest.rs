//! From the documents of a manifest to objects that the cluster can address.

use charthouse_model::release::ObjectRef;
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::Value;

use crate::cluster::{Client, Key, Target};
use crate::documents::parse;
use crate::json::text;
use crate::view::KubeObject;

pub(crate) const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
pub(crate) const RELEASE_NAME: &str = "meta.helm.sh/release-name";
pub(crate) const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
/// Matches every object of every release.
pub(crate) const MANAGED_BY_HELM: &str = "app.kubernetes.io/managed-by=Helm";

/// The objects of a manifest, in its order.
#[derive(Default)]
pub(crate) struct Objects {
    /// Those of a kind that the cluster serves. Where it has dropped their version, `resource` and `id` are in the
    /// version that it prefers, and `content` is as written.
    pub targets: Vec<Target>,
    /// Those of a kind that it does not serve, which so cannot exist.
    pub unserved: Vec<ObjectRef>,
}

/// Finds each document's kind in the cluster, and puts those that name no namespace in the release's.
pub(crate) async fn resolve(client: &Client, documents: Vec<Value>, namespace: &str) -> Result<Objects> {
    let mut objects = Objects::default();
    client.conceal(&documents);
    for (position, mut content) in documents.into_iter().enumerate() {
        let id = id_of(&content, namespace);
        check_address(&id, content.metadata())?;
        let resource = match client.resource(&id.api_version, &id.kind).await? {
            None => client.discovery().await?.find_successor(&id.api_version, &id.kind),
            found => found,
        };
        let Some(resource) = resource else {
            objects.unserved.push(id);
            continue;
        };
        if resource.namespaced {
            content["metadata"]["namespace"] = id.namespace.as_str().into();
        } else if let Some(metadata) = content["metadata"].as_object_mut() {
            metadata.remove("namespace");
        }
        let manager = client.manager().clone();
        objects.targets.push(Target { content, position, manager, ..Target::new(&resource, &id.namespace, &id.name) });
    }
    Ok(objects)
}

fn check_address(id: &ObjectRef, metadata: &Value) -> Result<()> {
    let is_map = |value: &Value| value.is_null() || value.is_object();
    let is_segment = |name: &str| !matches!(name, "." | "..") && !name.contains(['/', '%']);
    let mistyped = mistyped_field(metadata).map(|field| format!("metadata.{field} must be a string; quote it"));
    let fault = if id.api_version.is_empty() {
        "apiVersion not set"
    } else if id.kind.is_empty() {
        "kind not set"
    } else if let Some(mistyped) = &mistyped {
        mistyped
    } else if id.name.is_empty() && text(&metadata["generateName"]).is_empty() {
        "metadata.name not set"
    } else if !is_segment(&id.name) || !is_segment(&id.namespace) {
        "a name may not be . or .., nor contain / or %"
    } else if !is_map(&metadata["labels"]) || !is_map(&metadata["annotations"]) {
        "labels and annotations must be maps"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorCode::InvalidManifest, format!("{}: {fault}", id.to_string().trim())))
}

/// A name, label or annotation that YAML took for something else, such as `1.0` or `yes`. Helm refuses it before it writes.
fn mistyped_field(metadata: &Value) -> Option<String> {
    let is_mistyped = |value: &Value| !value.is_null() && !value.is_string();
    let name = ["name", "generateName", "namespace"].into_iter().find(|&name| is_mistyped(&metadata[name]));
    name.map(|name| format!("{name} ({})", metadata[name])).or_else(|| {
        ["labels", "annotations"].into_iter().find_map(|map| {
            let (key, _) = metadata[map].as_object()?.iter().find(|(_, value)| is_mistyped(value))?;
            Some(format!("{map}[{key:?}]"))
        })
    })
}

/// The objects of a release's manifest, with the label and annotations that mark them as its own.
pub(crate) async fn owned_objects(client: &Client, manifest: &str, name: &str, namespace: &str) -> Result<Objects> {
    let mut objects = resolve(client, parse("the release's manifest", manifest.as_bytes())?, namespace).await?;
    for target in &mut objects.targets {
        // The cluster fills them in, and server-side apply would take even `rules: []` for a claim to them.
        if target.id.kind == "ClusterRole" && target.content["aggregationRule"].is_object() {
            target.content.as_object_mut().and_then(|fields| fields.remove("rules"));
        }
        let metadata = &mut target.content["metadata"];
        // Helm reads both maps to add to them, and so turns a null into an empty string.
        for map in ["labels", "annotations"] {
            let values = metadata[map].as_object_mut().into_iter().flat_map(|entries| entries.values_mut());
            values.filter(|value| value.is_null()).for_each(|value| *value = "".into());
        }
        metadata["labels"][MANAGED_BY] = "Helm".into();
        metadata["annotations"][RELEASE_NAME] = name.into();
        metadata["annotations"][RELEASE_NAMESPACE] = namespace.into();
    }
    Ok(objects)
}

/// A document that names no namespace is put in `namespace`, whatever its kind.
pub(crate) fn key_of(document: &Value, namespace: &str) -> Key {
    Key::of(&id_of(document, namespace))
}

fn id_of(document: &Value, namespace: &str) -> ObjectRef {
    let namespace = if document.namespace().is_empty() { namespace } else { document.namespace() };
    ObjectRef::new(document.api_version(), document.kind(), namespace, document.name())
}
