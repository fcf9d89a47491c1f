//! A container and its parts.

use charthouse_model::{Diagnostic, nearest};
use charthouse_value::Value;
use rustc_hash::FxHashSet;

use super::demands::{at_most_one, claim_text, forbid, integer, is_set, require, require_one};
use crate::lint::findings::suggest;
use crate::lint::kubernetes::Minor;
use crate::lint::objects::flaw::{Part, Walk};
use crate::lint::objects::lookup::{entries, get, items, text};
use crate::lint::objects::names::Syntax;
use crate::lint::objects::rules::check_choice;
use crate::lint::objects::units::{self, quantity};
use crate::path::Step;

/// The first version that by default takes any printable name for a variable.
const RELAXED_VARIABLE_NAMES: Minor = 32;

const FIELDS_FOR_VARIABLES: &str = "metadata.name|metadata.namespace|metadata.uid|spec.nodeName|\
    spec.serviceAccountName|status.hostIP|status.hostIPs|status.podIP|status.podIPs";
const FIELDS_FOR_FILES: &str = "metadata.name|metadata.namespace|metadata.uid|metadata.labels|metadata.annotations";
const RESOURCE_FIELDS: &str =
    "limits.cpu|limits.memory|limits.ephemeral-storage|requests.cpu|requests.memory|requests.ephemeral-storage";
const RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

pub fn check<'r>(shape: &str, value: Value<'r>, minor: Minor, walk: &mut Walk<'r>) {
    match shape {
        "Container" => check_container(value, walk),
        "EnvVar" => {
            check_variable_name(value, "name", minor, walk);
            at_most_one(value, &["value", "valueFrom"], walk);
        }
        "EnvFromSource" => {
            check_variable_name(value, "prefix", minor, walk);
            require_one(value, &["configMapRef", "secretRef"], walk);
        }
        "EnvVarSource" => {
            if !is_set(value, "fileKeyRef") {
                require_one(value, &["configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef"], walk);
            }
            check_field_path(value, FIELDS_FOR_VARIABLES, walk);
        }
        "DownwardAPIVolumeFile" => {
            require_one(value, &["fieldRef", "resourceFieldRef"], walk);
            check_field_path(value, FIELDS_FOR_FILES, walk);
        }
        "ResourceFieldSelector" if is_set(value, "resource") && !text(value, "resource").contains(".hugepages-") => {
            walk.below("resource", |walk| check_choice(RESOURCE_FIELDS, text(value, "resource"), walk));
        }
        "Probe" => require_one(value, &["exec", "httpGet", "tcpSocket", "grpc"], walk),
        "LifecycleHandler" => require_one(value, &["exec", "httpGet", "tcpSocket", "sleep"], walk),
        "VolumeMount" => at_most_one(value, &["subPath", "subPathExpr"], walk),
        "SecurityContext" => check_privileges(value, walk),
        "SeccompProfile" | "AppArmorProfile" => match text(value, "type") {
            "Localhost" if get(value, "localhostProfile").is_nil() => {
                require(value, "localhostProfile", " when the type is Localhost", walk);
            }
            "RuntimeDefault" | "Unconfined" if !get(value, "localhostProfile").is_nil() => {
                walk.refuse_at("localhostProfile", "invalid_field", "cannot be set unless the type is Localhost");
            }
            _ => {}
        },
        _ => {}
    }
}

fn check_container<'r>(container: Value<'r>, walk: &mut Walk<'r>) {
    let mut ports = FxHashSet::default();
    let mut paths = FxHashSet::default();
    walk.each(container, "ports", |port, walk| claim_text(&mut ports, port, "name", walk));
    walk.each(container, "volumeMounts", |mount, walk| {
        claim_text(&mut paths, mount, "mountPath", walk);
        if text(mount, "mountPropagation") == "Bidirectional" && !get(container, "securityContext.privileged").is_true()
        {
            walk.refuse_at("mountPropagation", "invalid_field", "can be Bidirectional only in a privileged container");
        }
    });
    for path in ["livenessProbe.successThreshold", "startupProbe.successThreshold"] {
        if integer(container, path) > Some(1) {
            walk.refuse_at(path, "invalid_field", "must be 1");
        }
    }
    forbid(container, "readinessProbe.terminationGracePeriodSeconds", "in a readiness probe", walk);
    walk.below("resources", |walk| check_resources(get(container, "resources"), walk));
}

fn check_variable_name<'r>(value: Value<'r>, key: &'r str, minor: Minor, walk: &mut Walk<'r>) {
    let name = text(value, key);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
    if !name.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'=') {
        walk.refuse_at(key, "invalid_name", "must be printable ASCII without =");
    } else if minor < RELAXED_VARIABLE_NAMES
        && (name.starts_with(|c: char| c.is_ascii_digit()) || !name.chars().all(is_plain))
    {
        walk.refuse_at(key, "invalid_name", "must be letters, digits, -, _ and ., with no digit first, before 1.32");
    }
}

fn check_field_path<'r>(source: Value<'r>, choices: &str, walk: &mut Walk<'r>) {
    let path = text(source, "fieldRef.fieldPath");
    walk.below("fieldRef.fieldPath", |walk| match path.strip_suffix("']").and_then(|rest| rest.split_once("['")) {
        Some(("metadata.labels", key)) => Syntax::LabelKey.check(key, walk),
        Some(("metadata.annotations", key)) => Syntax::LabelKey.check(&key.to_lowercase(), walk),
        // An old name of `spec.nodeName`.
        _ if path.is_empty() || path == "spec.host" => {}
        _ => check_choice(choices, path, walk),
    });
}

fn check_privileges<'r>(context: Value<'r>, walk: &mut Walk<'r>) {
    if !matches!(get(context, "allowPrivilegeEscalation"), Value::Bool(false)) {
        return;
    }
    let predicate = "when `allowPrivilegeEscalation` is false";
    if get(context, "privileged").is_true() {
        walk.refuse_at("privileged", "invalid_field", &format!("cannot be true {predicate}"));
    }
    if items(context, "capabilities.add").any(|name| name.as_str() == Some(b"CAP_SYS_ADMIN")) {
        walk.refuse_at("capabilities.add", "invalid_field", &format!("cannot have CAP_SYS_ADMIN {predicate}"));
    }
}

fn check_resources<'r>(resources: Value<'r>, walk: &mut Walk<'r>) {
    for side in ["limits", "requests"] {
        for (name, amount) in entries(get(resources, side)) {
            walk.below(side, |walk| walk.within(Step::Key(name), |walk| check_resource(name, amount, walk)));
        }
    }
    let limits = get(resources, "limits").as_table();
    for (name, request) in entries(get(resources, "requests")) {
        let (limit, Some(request)) = (limits.and_then(|limits| limits.get(name)), quantity(request)) else { continue };
        let is_exclusive = name.starts_with("hugepages-") || (name.contains('/') && !name.contains("kubernetes.io/"));
        // The server rounds up to thousandths.
        let exceeds = |first: f64, second: f64| first > second * (1.0 + 1e-12) + 0.00099;
        let predicate = match limit.map(quantity) {
            Some(Some(limit)) if exceeds(request, limit) => "is above its limit",
            Some(Some(limit)) if is_exclusive && exceeds(limit, request) => "must equal its limit",
            None if is_exclusive => "needs an equal limit",
            _ => continue,
        };
        walk.below("requests", |walk| walk.within(Step::Key(name), |walk| walk.refuse("invalid_field", predicate)));
    }
}

fn check_resource(name: &str, amount: Value<'_>, walk: &mut Walk<'_>) {
    if !RESOURCES.contains(&name) && !name.starts_with("hugepages-") && !name.contains('/') {
        let error = Diagnostic::error("invalid_field", format!("{} is not a resource of a container", walk.subject()));
        walk.add(Part::MisspeltKey, suggest(error, nearest(name, RESOURCES)));
    } else if quantity(amount).is_some_and(|amount| amount < 0.0) {
        walk.refuse("invalid_field", "must not be negative");
    } else {
        units::check_resource(name, amount, walk);
    }
}
