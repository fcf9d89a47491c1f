//! The checks from which both sets of rules are made.

use serde_json::Value as Json;

use crate::view::{Condition, KubeObject};

/// The reason is a phrase such as `1 of 3 replicas are ready`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    Waiting(String),
    Failed(String),
}

/// The first obstacle to being ready.
pub(super) type Check = Result<(), Readiness>;

pub(super) fn require(is_met: bool, reason: &str) -> Check {
    if is_met { Ok(()) } else { Err(Readiness::Waiting(reason.to_owned())) }
}

pub(super) fn observed(object: &Json) -> Check {
    let is_observed = object["status"]["observedGeneration"] == object["metadata"]["generation"];
    require(is_observed, "its controller has not seen the latest change")
}

/// The kind, or nothing for a custom resource that only shares a built-in's name.
pub fn builtin_kind(object: &Json) -> &str {
    let is_builtin = matches!(object.group(), "" | "apps" | "batch" | "extensions" | "policy" | "apiextensions.k8s.io");
    if is_builtin { object.kind() } else { "" }
}

pub(super) fn reach(count: i64, wanted: i64, state: &str) -> Check {
    if count < wanted { Err(Readiness::Waiting(format!("{count} of {wanted} pods are {state}"))) } else { Ok(()) }
}

/// If there is such a condition, it is the obstacle, in its own words.
pub(super) fn refuse(condition: Option<Condition<'_>>, verdict: fn(String) -> Readiness) -> Check {
    let Some(Condition { kind, status, reason, message }) = condition else { return Ok(()) };
    Err(verdict(match (reason, message) {
        ("", "") => format!("{kind} is {status}"),
        (only, "") | ("", only) => only.to_owned(),
        _ => format!("{reason}: {message}"),
    }))
}
