//! The checks from which both sets of rules are made.

use serde_json::Value as Json;

use crate::json::{items, text};

/// The reason is a phrase such as `1 of 3 replicas are ready`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    Waiting(String),
    Failed(String),
}

/// The first obstacle to being ready.
pub(super) type Verdict = Result<(), Readiness>;

pub(super) fn require(is_met: bool, reason: &str) -> Verdict {
    if is_met { Ok(()) } else { Err(Readiness::Waiting(reason.to_owned())) }
}

/// `status.FIELD` must reach `wanted`.
pub(super) fn reach(object: &Json, field: &str, wanted: i64, state: &str) -> Verdict {
    match count(object, field) {
        count if count < wanted => Err(Readiness::Waiting(format!("{count} of {wanted} pods are {state}"))),
        _ => Ok(()),
    }
}

pub(super) fn count(object: &Json, field: &str) -> i64 {
    object["status"][field].as_i64().unwrap_or(0)
}

pub(super) fn replicas(object: &Json) -> i64 {
    object["spec"]["replicas"].as_i64().unwrap_or(1)
}

pub(super) fn observed(object: &Json) -> Verdict {
    let is_observed = object["status"]["observedGeneration"] == object["metadata"]["generation"];
    require(is_observed, "its controller has not seen the latest change")
}

/// The kind, or nothing for a custom resource that only shares a built-in's name.
pub fn builtin_kind(object: &Json) -> &str {
    let group = text(&object["apiVersion"]).split_once('/').map_or("", |(group, _)| group);
    let is_builtin = matches!(group, "" | "apps" | "batch" | "extensions" | "policy" | "apiextensions.k8s.io");
    if is_builtin { text(&object["kind"]) } else { "" }
}

/// The condition of a type, if it has this status.
pub(super) fn condition<'j>(object: &'j Json, kind: &str, status: &str) -> Option<&'j Json> {
    items(&object["status"]["conditions"]).iter().find(|entry| entry["type"] == kind && entry["status"] == status)
}

/// A condition's own words.
fn explanation(condition: &Json) -> String {
    match (text(&condition["reason"]), text(&condition["message"])) {
        ("", "") => format!("{} is {}", text(&condition["type"]), text(&condition["status"])),
        (only, "") | ("", only) => only.to_owned(),
        (reason, message) => format!("{reason}: {message}"),
    }
}

pub(super) fn refuse(condition: Option<&Json>, verdict: fn(String) -> Readiness) -> Verdict {
    condition.map_or(Ok(()), |condition| Err(verdict(explanation(condition))))
}
