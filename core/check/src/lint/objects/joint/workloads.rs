//! What makes and scales pods.

use charthouse_value::Value;

use super::demands::{at_most_one, forbid, integer, is_set, require, require_one};
use super::pods;
use crate::lint::basics::utf8;
use crate::lint::kubernetes::Minor;
use crate::lint::objects::flaw::{Walk, as_integer};
use crate::lint::objects::lookup::{entries, get, items, text};
use crate::lint::objects::rules::check_choice;
use crate::lint::objects::schedule;
use crate::path::Step;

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

pub fn check<'r>(shape: &str, value: Value<'r>, minor: Minor, walk: &mut Walk<'r>) {
    match shape {
        "DeploymentSpec" | "DaemonSetSpec" | "StatefulSetSpec" | "ReplicaSetSpec" => check_lasting(shape, value, walk),
        "DeploymentStrategy" if text(value, "type") == "Recreate" => {
            forbid(value, "rollingUpdate", "when the type is Recreate", walk);
        }
        "DeploymentStrategy" if ["maxSurge", "maxUnavailable"].iter().all(|key| is_zero(value, key) == Some(true)) => {
            walk.refuse_at("rollingUpdate.maxUnavailable", "invalid_field", "cannot be 0 when `maxSurge` is 0");
        }
        "DaemonSetUpdateStrategy" if text(value, "type") != "OnDelete" => check_daemon_rollout(value, walk),
        "StatefulSetUpdateStrategy" => match text(value, "type") {
            "" => {}
            "OnDelete" => forbid(value, "rollingUpdate", "when the type is OnDelete", walk),
            own => {
                let choices = if minor < 37 { "RollingUpdate|OnDelete" } else { "RollingUpdate|OnDelete|Recreate" };
                walk.below("type", |walk| check_choice(choices, own, walk));
            }
        },
        "JobSpec" => check_job(value, walk),
        "CronJobSpec" => {
            walk.below("schedule", |walk| schedule::check(text(value, "schedule"), minor, walk));
            if get(value, "jobTemplate.spec.manualSelector").is_true() {
                walk.refuse_at("jobTemplate.spec.manualSelector", "invalid_field", "cannot be true in a CronJob");
            }
        }
        "PodDisruptionBudgetSpec" => at_most_one(value, &["minAvailable", "maxUnavailable"], walk),
        "HorizontalPodAutoscalerSpec" => check_autoscaler(value, walk),
        "MetricSpec" => check_metric(value, walk),
        "ResourceMetricSource" | "ContainerResourceMetricSource" => {
            check_target(value, &["averageUtilization", "averageValue"], walk);
        }
        "ExternalMetricSource" => check_target(value, &["value", "averageValue"], walk),
        "PodsMetricSource" if is_set(value, "target") => require(value, "target.averageValue", "", walk),
        _ => {}
    }
}

/// Of a workload whose pods are meant to go on running.
fn check_lasting<'r>(shape: &str, spec: Value<'r>, walk: &mut Walk<'r>) {
    check_selector(spec, walk);
    walk.below("template.spec", |walk| {
        let pod = get(spec, "template.spec");
        if matches!(text(pod, "restartPolicy"), "OnFailure" | "Never") {
            walk.refuse_at("restartPolicy", "invalid_field", "must be Always");
        }
        forbid(pod, "activeDeadlineSeconds", "for pods that are restarted", walk);
        pods::check_mounts(pod, items(spec, "volumeClaimTemplates").map(|claim| text(claim, "metadata.name")), walk);
    });
    let deadline = integer(spec, "progressDeadlineSeconds");
    let least = integer(spec, "minReadySeconds").unwrap_or(0);
    if shape == "DeploymentSpec" && deadline.unwrap_or(600) <= least {
        walk.refuse_at(
            "progressDeadlineSeconds",
            "invalid_field",
            "must be above `minReadySeconds`; it is 600 unless set",
        );
    }
}

/// None if the strategy leaves it to the default.
fn is_zero(strategy: Value<'_>, key: &str) -> Option<bool> {
    let count = get(get(strategy, "rollingUpdate"), key);
    as_integer(count).or_else(|| utf8(count.as_str()?).strip_suffix('%')?.parse().ok()).map(|count| count == 0)
}

fn check_daemon_rollout<'r>(strategy: Value<'r>, walk: &mut Walk<'r>) {
    match (is_zero(strategy, "maxSurge").unwrap_or(true), is_zero(strategy, "maxUnavailable").unwrap_or(false)) {
        (true, true) => {
            walk.refuse_at("rollingUpdate.maxUnavailable", "invalid_field", "cannot be 0 when `maxSurge` is 0");
        }
        (false, false) => walk.refuse_at("rollingUpdate.maxSurge", "invalid_field", "needs `maxUnavailable` to be 0"),
        _ => {}
    }
}

fn check_job<'r>(spec: Value<'r>, walk: &mut Walk<'r>) {
    let pod = get(spec, "template.spec");
    walk.below("template.spec", |walk| {
        match text(pod, "restartPolicy") {
            "" | "Always" if !pod.is_nil() => {
                walk.refuse_at("restartPolicy", "invalid_field", "must be OnFailure or Never");
            }
            "OnFailure" if is_set(spec, "podFailurePolicy") => {
                walk.refuse_at("restartPolicy", "invalid_field", "must be Never in a Job with a `podFailurePolicy`");
            }
            _ => {}
        }
        pods::check_mounts(pod, std::iter::empty(), walk);
    });
    if text(spec, "completionMode") == "Indexed" && is_set(spec, "parallelism") {
        require(spec, "completions", " when `completionMode` is Indexed", walk);
    }
    let is_own = |(key, _): (&str, _)| !key.ends_with("job-name") && !key.ends_with("controller-uid");
    if !get(spec, "manualSelector").is_true() && entries(get(spec, "selector.matchLabels")).any(is_own) {
        walk.refuse_at("selector", "invalid_field", "cannot be set without `manualSelector`");
    }
}

fn check_autoscaler<'r>(spec: Value<'r>, walk: &mut Walk<'r>) {
    // Where a cluster lets it scale to zero, only these metrics can wake it.
    let can_wake = items(spec, "metrics").any(|metric| matches!(text(metric, "type"), "Object" | "External"));
    match (integer(spec, "minReplicas"), integer(spec, "maxReplicas")) {
        (Some(least), Some(most @ 1..)) if least > most => {
            walk.refuse_at("minReplicas", "invalid_field", "is above `maxReplicas`");
        }
        (Some(0), _) if !can_wake => walk.refuse_at("minReplicas", "invalid_field", "must be at least 1"),
        _ => {}
    }
}

fn check_metric<'r>(metric: Value<'r>, walk: &mut Walk<'r>) {
    let sources = ["resource", "containerResource", "pods", "object", "external"];
    if let Some(source) = sources.iter().find(|source| source.eq_ignore_ascii_case(text(metric, "type"))) {
        require(metric, source, " by the `type`", walk);
    }
    at_most_one(metric, &sources, walk);
}

fn check_target<'r>(source: Value<'r>, amounts: &[&'r str], walk: &mut Walk<'r>) {
    if is_set(source, "target") {
        walk.below("target", |walk| require_one(get(source, "target"), amounts, walk));
    }
}

/// A label that is null reads as empty.
pub fn label<'r>(labels: Value<'r>, key: &str) -> Option<&'r [u8]> {
    labels.as_table()?.get(key).map(|value| value.as_str().unwrap_or_default())
}

fn check_selector<'r>(spec: Value<'r>, walk: &mut Walk<'r>) {
    let selector = get(spec, "selector");
    let labels = get(spec, "template.metadata.labels");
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
    walk.each(selector, "matchExpressions", |expression, walk| {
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
