//! Whether a live object is ready, judged from the object alone.

mod kstatus;
mod legacy;
#[cfg(test)]
mod tests;

use charthouse_model::release::WaitStrategy;
use serde_json::Value as Json;

use crate::cluster::{items, text};

/// The reason is a phrase such as `1 of 3 replicas are ready`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    Waiting(String),
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// Helm 4's `--wait`.
    Kstatus { jobs: bool },
    /// Helm 3's.
    Legacy { jobs: bool },
    /// A Job or Pod must end well; other kinds pass.
    Hook,
}

impl Rules {
    /// None if no object is awaited.
    pub fn of(strategy: WaitStrategy, jobs: bool) -> Option<Self> {
        match strategy {
            WaitStrategy::Watcher => Some(Self::Kstatus { jobs }),
            WaitStrategy::Legacy => Some(Self::Legacy { jobs }),
            _ => None,
        }
    }

    /// `now` is in Unix seconds.
    pub fn judge(self, object: &Json, now: i64) -> Readiness {
        let verdict = match (self, builtin_kind(object)) {
            (Self::Hook | Self::Kstatus { jobs: true } | Self::Legacy { jobs: true }, "Job") => finished_job(object),
            (Self::Hook, "Pod") => finished_pod(object),
            (Self::Hook, _) => Ok(()),
            // A paused Deployment would never become ready.
            (_, "Deployment") if object["spec"]["paused"] == true => Ok(()),
            (Self::Kstatus { .. }, _) => kstatus::check(object, now),
            (Self::Legacy { .. }, _) => legacy::check(object),
        };
        verdict.err().unwrap_or(Readiness::Ready)
    }
}

/// The first obstacle to being ready.
type Verdict = Result<(), Readiness>;

fn require(is_met: bool, reason: &str) -> Verdict {
    if is_met { Ok(()) } else { Err(Readiness::Waiting(reason.to_owned())) }
}

/// `status.FIELD` must reach `wanted`.
fn reach(object: &Json, field: &str, wanted: i64, state: &str) -> Verdict {
    match count(object, field) {
        count if count < wanted => Err(Readiness::Waiting(format!("{count} of {wanted} pods are {state}"))),
        _ => Ok(()),
    }
}

fn count(object: &Json, field: &str) -> i64 {
    object["status"][field].as_i64().unwrap_or(0)
}

fn replicas(object: &Json) -> i64 {
    object["spec"]["replicas"].as_i64().unwrap_or(1)
}

fn observed(object: &Json) -> Verdict {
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
fn condition<'j>(object: &'j Json, kind: &str, status: &str) -> Option<&'j Json> {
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

fn refuse(condition: Option<&Json>, verdict: fn(String) -> Readiness) -> Verdict {
    condition.map_or(Ok(()), |condition| Err(verdict(explanation(condition))))
}

fn finished_job(job: &Json) -> Verdict {
    refuse(condition(job, "Failed", "True"), Readiness::Failed)?;
    require(condition(job, "Complete", "True").is_some(), "the job has not finished")
}

fn finished_pod(pod: &Json) -> Verdict {
    match text(&pod["status"]["phase"]) {
        "Failed" => Err(Readiness::Failed("the pod failed".to_owned())),
        phase => require(phase == "Succeeded", "the pod has not finished"),
    }
}
