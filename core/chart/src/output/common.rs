//! The labels and annotations that a request puts on every object.

use std::collections::BTreeMap;

use bytes::Bytes;
use charthouse_model::{Error, ErrorCode, RenderRequest, Result};
use charthouse_value::{Allowance, Heap, Value, yaml};
use serde_json::Value as Json;

use super::{ObjectReader, Output};

/// About that of the maps for metadata, labels and annotations, and of the one that holds them.
const NEW_MAPS_SIZE: usize = 2500;

/// Selectors within a pod's spec, which name the pods that it is placed with or apart from.
const PLACEMENT: [&str; 5] = [
    "affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/*/labelSelector",
    "affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/*/podAffinityTerm/labelSelector",
    "affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/*/labelSelector",
    "affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/*/podAffinityTerm/labelSelector",
    "topologySpreadConstraints/*/labelSelector",
];

impl Output {
    pub(super) fn add_common_metadata(&mut self, request: &RenderRequest) -> Result<()> {
        if request.common_labels.is_empty() && request.common_annotations.is_empty() {
            return Ok(());
        }
        if request.common_labels.contains_key("") || request.common_annotations.contains_key("") {
            return Err(Error::new(ErrorCode::InvalidRequest, "a common label or annotation needs a name"));
        }
        let (mut reader, mut allowance) = (ObjectReader::new(self.limits), Allowance::new(self.limits));
        for document in self.documents.iter_mut().chain(&mut self.hooks) {
            if let Some(object) = reader.document(document)? {
                document.text = rewrite(object.content, request, &mut allowance)?.into();
            }
        }
        for file in &mut self.crds {
            let objects = reader.file(&file.path, &file.data)?;
            let texts = objects.into_iter().map(|object| rewrite(object.content, request, &mut allowance));
            file.data = Bytes::from(texts.collect::<Result<Vec<_>>>()?.join(&b"---\n"[..]));
        }
        Ok(())
    }
}

fn rewrite(mut object: Json, request: &RenderRequest, allowance: &mut Allowance) -> Result<Vec<u8>> {
    let (heap, mut text) = (allowance.heap(), Vec::new());
    mark_object(&heap, &mut object, request);
    yaml::write(&heap, &mut text, Value::from_json_object(&heap, &object)?)?;
    allowance.settle(&heap, text.capacity());
    Ok(text)
}

/// Counts the memory of one more marked thing, of which a list can hold millions.
fn has_room(heap: &Heap, request: &RenderRequest) -> bool {
    let entries = request.common_labels.iter().chain(&request.common_annotations);
    heap.account(NEW_MAPS_SIZE + entries.map(|(name, value)| name.len() + value.len()).sum::<usize>());
    heap.affords(1)
}

fn mark_object(heap: &Heap, object: &mut Json, request: &RenderRequest) {
    if !has_room(heap, request) {
        return;
    }
    let kind = object["kind"].as_str().unwrap_or_default().to_owned();
    if kind.ends_with("List") && object["items"].is_array() {
        return each(object, "items/*", &mut |item| mark_object(heap, item, request));
    }
    mark(object, request, &Json::Null);
    let group = object["apiVersion"].as_str().and_then(|version| version.split_once('/')).map_or("", |parts| parts.0);
    let builtin = if matches!(group, "" | "apps" | "batch" | "extensions" | "policy" | "networking.k8s.io") {
        kind.as_str()
    } else {
        ""
    };
    match builtin {
        "CronJob" => each(object, "spec/jobTemplate", &mut |job| {
            mark(job, request, &Json::Null);
            each(job, "spec", &mut |spec| mark_pods(spec, request));
        }),
        "PodTemplate" => mark_pods(object, request),
        "Deployment" | "DaemonSet" | "StatefulSet" | "ReplicaSet" | "ReplicationController" | "Job" => {
            each(object, "spec", &mut |spec| mark_pods(spec, request));
        }
        // A custom resource's schema may have no room for the metadata, unless the chart already gives some.
        _ if object["spec"]["template"]["metadata"].is_object()
            && object["spec"]["template"]["spec"]["containers"].is_array() =>
        {
            each(object, "spec", &mut |spec| mark_pods(spec, request));
        }
        _ => {}
    }
    if request.common_labels_in_selectors {
        narrow_selectors(heap, object, builtin, request);
    }
}

/// `owner` holds a pod `template`, and perhaps its `selector`.
fn mark_pods(owner: &mut Json, request: &RenderRequest) {
    if request.common_labels_in_selectors {
        let mut narrow = |selector: &mut Json| narrow(selector.get_mut("matchLabels"), &request.common_labels);
        each(owner, "selector", &mut narrow);
        for path in PLACEMENT {
            each(owner, &format!("template/spec/{path}"), &mut narrow);
        }
    }
    let selector = &owner["selector"];
    let selected =
        if request.common_labels_in_selectors { &Json::Null } else { selector.get("matchLabels").unwrap_or(selector) };
    let selected = selected.clone();
    each(owner, "template", &mut |template| mark(template, request, &selected));
}

fn narrow_selectors(heap: &Heap, object: &mut Json, kind: &str, request: &RenderRequest) {
    let labels = &request.common_labels;
    let paths: &[&str] = match kind {
        "Service" | "ReplicationController" => &["spec/selector"],
        "PodDisruptionBudget" => &["spec/selector/matchLabels"],
        "NetworkPolicy" => &[
            "spec/podSelector/matchLabels",
            "spec/ingress/*/from/*/podSelector/matchLabels",
            "spec/egress/*/to/*/podSelector/matchLabels",
        ],
        _ => &[],
    };
    for path in paths {
        each(object, path, &mut |selector| narrow(Some(selector), labels));
    }
    // Claim templates are as immutable as selectors, so they change together.
    if kind == "StatefulSet" {
        each(object, "spec/volumeClaimTemplates/*", &mut |claim| {
            if has_room(heap, request) {
                put(claim, "labels", labels.iter());
            }
        });
    }
}

/// An absent or empty selector means all pods, or none, and stays so.
fn narrow(selector: Option<&mut Json>, labels: &BTreeMap<String, String>) {
    if let Some(selector) = selector.and_then(Json::as_object_mut).filter(|selector| !selector.is_empty()) {
        selector.extend(labels.iter().map(|(name, value)| (name.clone(), value.as_str().into())));
    }
}

/// A label in `selected` keeps its value, or the pods would no longer match their owner's selector.
fn mark(object: &mut Json, request: &RenderRequest, selected: &Json) {
    put(object, "labels", request.common_labels.iter().filter(|(name, _)| selected.get(name).is_none()));
    put(object, "annotations", request.common_annotations.iter());
}

fn put<'e>(object: &mut Json, field: &str, entries: impl Iterator<Item = (&'e String, &'e String)>) {
    let can_hold = |value: &Json| value.is_object() || value.is_null();
    // What has another shape is left for the API server to refuse.
    let metadata = object.get("metadata").unwrap_or(&Json::Null);
    if object.is_object() && can_hold(metadata) && can_hold(&metadata[field]) {
        for (name, value) in entries {
            object["metadata"][field][name] = value.as_str().into();
        }
    }
}

/// Visits what exists at a path, in which `*` is each item of a list.
fn each(value: &mut Json, path: &str, visit: &mut dyn FnMut(&mut Json)) {
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    match (step, value) {
        ("", value) => visit(value),
        ("*", Json::Array(items)) => items.iter_mut().for_each(|item| each(item, rest, visit)),
        (_, value) => value.get_mut(step).into_iter().for_each(|child| each(child, rest, visit)),
    }
}
