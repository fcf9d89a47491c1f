//! What the API server demands of several fields together.

use charthouse_value::Value;
use rustc_hash::FxHashSet;

use super::flaw::{Step, Walk, as_integer};
use super::rules::quantity;
use super::{Object, entries, get, items, text};

/// The path of what holds the `metadata` and `spec` of a built-in kind's pods; empty for a Pod.
pub fn pod_path(kind: &str) -> Option<&'static str> {
    match kind {
        "Pod" => Some(""),
        "CronJob" => Some("spec.jobTemplate.spec.template"),
        "Deployment" | "DaemonSet" | "StatefulSet" | "ReplicaSet" | "ReplicationController" | "Job" => {
            Some("spec.template")
        }
        _ => None,
    }
}

pub fn check<'r>(object: &Object<'_, 'r>, walk: &mut Walk<'r>) {
    // A field that is lost or misread would be reported here a second time.
    if walk.has("unknown_field") || walk.has("wrong_type") {
        return;
    }
    let spec = get(object.content, "spec");
    match (object.kind, pod_path(object.kind)) {
        (_, Some("")) => walk.below("spec", |walk| check_pod(spec, object, walk)),
        (_, Some(path)) => {
            let pod = get(get(object.content, path), "spec");
            walk.below(path, |walk| walk.below("spec", |walk| check_pod(pod, object, walk)));
        }
        ("Service", _) if !spec.is_nil() => walk.below("spec", |walk| check_service(spec, walk)),
        ("PersistentVolumeClaim", _) if !spec.is_nil() => {
            for path in ["spec.accessModes", "spec.resources.requests.storage"] {
                if super::rules::is_absent(get(object.content, path)) {
                    walk.refuse_at(path, "missing_field", "is required");
                }
            }
        }
        ("PodDisruptionBudget", _) => {
            walk.below("spec", |walk| at_most_one(spec, &["minAvailable", "maxUnavailable"], walk))
        }
        _ => {}
    }
    if matches!(object.kind, "Deployment" | "DaemonSet" | "StatefulSet" | "ReplicaSet") {
        walk.below("spec", |walk| check_selector(spec, walk));
    }
    if text(spec, "strategy.type") == "Recreate" && !get(spec, "strategy.rollingUpdate").is_nil() {
        walk.refuse_at("spec.strategy.rollingUpdate", "invalid_field", "cannot be set when the type is Recreate");
    }
}

fn each<'r>(value: Value<'r>, key: &'r str, walk: &mut Walk<'r>, mut visit: impl FnMut(Value<'r>, &mut Walk<'r>)) {
    for (index, item) in items(value, key).enumerate() {
        walk.below(key, |walk| walk.within(Step::Index(index), |walk| visit(item, walk)));
    }
}

fn claim<'r>(taken: &mut FxHashSet<&'r str>, item: Value<'r>, key: &'r str, walk: &mut Walk<'r>) {
    let name = text(item, key);
    if !name.is_empty() && !taken.insert(name) {
        walk.refuse_at(key, "invalid_field", "repeats that of an earlier item");
    }
}

fn at_most_one<'r>(value: Value<'r>, keys: &[&'r str], walk: &mut Walk<'r>) {
    let mut set = keys.iter().filter(|key| !matches!(get(value, key), Value::Nil | Value::Str(b"")));
    if let (Some(first), Some(second)) = (set.next(), set.next()) {
        walk.refuse_at(second, "invalid_field", &format!("cannot be set beside `{first}`"));
    }
}

fn check_pod<'r>(pod: Value<'r>, owner: &Object<'_, 'r>, walk: &mut Walk<'r>) {
    match (owner.kind, text(pod, "restartPolicy")) {
        _ if pod.is_nil() => return,
        ("Job" | "CronJob", "" | "Always") => {
            walk.refuse_at("restartPolicy", "invalid_field", "must be OnFailure or Never")
        }
        ("Job" | "CronJob" | "Pod", _) => {}
        (_, "OnFailure" | "Never") => walk.refuse_at("restartPolicy", "invalid_field", "must be Always"),
        _ => {}
    }
    let (mut volumes, mut names) = (FxHashSet::default(), FxHashSet::default());
    each(pod, "volumes", walk, |volume, walk| {
        claim(&mut volumes, volume, "name", walk);
        let sources: Vec<&str> = entries(volume).map(|(key, _)| key).filter(|&key| key != "name").collect();
        at_most_one(volume, &sources, walk);
    });
    volumes.extend(items(owner.content, "spec.volumeClaimTemplates").map(|claim| text(claim, "metadata.name")));
    for list in ["containers", "initContainers"] {
        each(pod, list, walk, |container, walk| {
            claim(&mut names, container, "name", walk);
            check_container(container, &volumes, walk);
        });
    }
}

fn check_container<'r>(container: Value<'r>, volumes: &FxHashSet<&str>, walk: &mut Walk<'r>) {
    let (mut ports, mut paths) = (FxHashSet::default(), FxHashSet::default());
    each(container, "ports", walk, |port, walk| claim(&mut ports, port, "name", walk));
    each(container, "env", walk, |variable, walk| at_most_one(variable, &["value", "valueFrom"], walk));
    each(container, "volumeMounts", walk, |mount, walk| {
        claim(&mut paths, mount, "mountPath", walk);
        if !text(mount, "name").is_empty() && !volumes.contains(text(mount, "name")) {
            walk.refuse_at("name", "invalid_field", "names no volume of the pod");
        }
    });
    for key in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let (probe, handlers) = (get(container, key), ["exec", "httpGet", "tcpSocket", "grpc"]);
        walk.below(key, |walk| at_most_one(probe, &handlers, walk));
        if !probe.is_nil() && handlers.iter().all(|handler| get(probe, handler).is_nil()) {
            walk.refuse_at(key, "missing_field", "needs one of exec, httpGet, tcpSocket and grpc");
        }
    }
    let limits = get(container, "resources.limits").as_table();
    for (resource, request) in entries(get(container, "resources.requests")) {
        let limit = limits.and_then(|limits| quantity(limits.get(resource)?));
        // The server rounds up to thousandths.
        if quantity(request).zip(limit).is_some_and(|(request, limit)| request > limit * (1.0 + 1e-12) + 0.00099) {
            walk.below("resources.requests", |walk| {
                walk.within(Step::Key(resource), |walk| walk.refuse("invalid_field", "is above its limit"));
            });
        }
    }
}

fn check_service<'r>(spec: Value<'r>, walk: &mut Walk<'r>) {
    let (count, kind) = (items(spec, "ports").count(), text(spec, "type"));
    let is_headless =
        text(spec, "clusterIP") == "None" || items(spec, "clusterIPs").any(|ip| ip.as_str() == Some(b"None"));
    if count == 0 && !is_headless && kind != "ExternalName" {
        walk.refuse_at("ports", "missing_field", "is required");
    }
    if is_headless && matches!(kind, "NodePort" | "LoadBalancer") {
        walk.refuse_at("clusterIP", "invalid_field", &format!("cannot be None when the type is {kind}"));
    }
    let (mut names, mut numbers) = (FxHashSet::default(), FxHashSet::default());
    each(spec, "ports", walk, |port, walk| {
        claim(&mut names, port, "name", walk);
        if count > 1 && text(port, "name").is_empty() {
            walk.refuse_at("name", "missing_field", "is required where there are several ports");
        }
        let protocol = Some(text(port, "protocol")).filter(|name| !name.is_empty()).unwrap_or("TCP");
        if as_integer(get(port, "port")).is_some_and(|number| !numbers.insert((number, protocol))) {
            walk.refuse_at("port", "invalid_field", "repeats that of an earlier item");
        }
        if matches!(kind, "" | "ClusterIP") && get(port, "nodePort").is_true() {
            walk.refuse_at("nodePort", "invalid_field", "cannot be set when the type is ClusterIP");
        }
    });
}

/// A label that is null reads as empty.
pub fn label<'r>(labels: Value<'r>, key: &str) -> Option<&'r [u8]> {
    labels.as_table()?.get(key).map(|value| value.as_str().unwrap_or_default())
}

fn check_selector<'r>(spec: Value<'r>, walk: &mut Walk<'r>) {
    let (selector, labels) = (get(spec, "selector"), get(spec, "template.metadata.labels"));
    let wanted = get(selector, "matchLabels");
    if !selector.is_nil() && !wanted.is_true() && !get(selector, "matchExpressions").is_true() {
        walk.refuse_at("selector", "missing_field", "needs matchLabels or matchExpressions");
    }
    for (key, _) in entries(wanted).filter(|(key, _)| label(labels, key) != label(wanted, key)) {
        let cause = if label(labels, key).is_some() { "give it another value" } else { "lack it" };
        walk.below("selector.matchLabels", |walk| {
            let predicate = format!("misses the pods, whose `spec.template.metadata.labels` {cause}");
            walk.within(Step::Key(key), |walk| walk.refuse("selector_mismatch", &predicate));
        });
    }
    each(selector, "matchExpressions", walk, |expression, walk| {
        let own = label(labels, text(expression, "key"));
        let is_listed = own.is_some() && items(expression, "values").any(|value| value.as_str() == own);
        let misses = match text(expression, "operator") {
            "In" => !is_listed,
            "NotIn" => is_listed,
            "Exists" => own.is_none(),
            "DoesNotExist" => own.is_some(),
            _ => false,
        };
        if misses {
            walk.refuse("selector_mismatch", "misses the pods, as `spec.template.metadata.labels` labels them");
        }
    });
}
