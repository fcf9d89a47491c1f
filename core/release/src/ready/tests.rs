use serde_json::{Value as Json, json};

use super::ReadinessRules;
use super::checks::Readiness;

const RULES: [ReadinessRules; 4] = [
    ReadinessRules::Kstatus { jobs: false },
    ReadinessRules::Kstatus { jobs: true },
    ReadinessRules::Legacy { jobs: false },
    ReadinessRules::Hook,
];

/// One letter for each of `RULES`: ready, waiting or failed.
fn verdicts(version: &str, kind: &str, spec: Json, status: Json) -> String {
    let metadata = json!({"generation": 2, "creationTimestamp": "1970-01-01T00:00:00Z"});
    let object = json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec, "status": status});
    let letter = |rules: &ReadinessRules| match rules.judge(&object, 60) {
        Readiness::Ready => 'r',
        Readiness::Waiting(_) => 'w',
        Readiness::Failed(_) => 'f',
    };
    RULES.iter().map(letter).collect()
}

fn with(kind: &str, status: &str, reason: &str) -> Json {
    json!({"observedGeneration": 2, "conditions": [{"type": kind, "status": status, "reason": reason}]})
}

#[test]
fn a_deployment_may_lack_max_unavailable_pods_only_under_the_legacy_rules() {
    let check = |generation, pods, updated, ready| {
        let spec = json!({"replicas": 4, "strategy": {"rollingUpdate": {"maxUnavailable": "25%", "maxSurge": "25%"}}});
        let status = json!({
            "observedGeneration": generation, "replicas": pods, "updatedReplicas": updated, "readyReplicas": ready,
            "availableReplicas": ready, "conditions": [{"type": "Available", "status": "True"}],
        });
        verdicts("apps/v1", "Deployment", spec, status)
    };
    assert_eq!(check(2, 4, 4, 4), "rrrr");
    assert_eq!(check(1, 4, 4, 4), "wwwr");
    assert_eq!(check(2, 4, 4, 3), "wwrr");
    assert_eq!(check(2, 5, 2, 3), "wwwr");
    assert_eq!(verdicts("apps/v1", "Deployment", json!({"paused": true}), json!({})), "rrrr");
    let stalled = with("Progressing", "False", "ProgressDeadlineExceeded");
    assert_eq!(verdicts("apps/v1", "Deployment", json!({}), stalled), "ffwr");
}

#[test]
fn a_stateful_set_is_updated_only_above_its_partition() {
    let check = |strategy, updated| {
        let status = json!({"observedGeneration": 2, "replicas": 3, "readyReplicas": 3, "updatedReplicas": updated});
        verdicts("apps/v1", "StatefulSet", json!({"replicas": 3, "updateStrategy": strategy}), status)
    };
    let partitioned = json!({"type": "RollingUpdate", "rollingUpdate": {"partition": 2}});
    assert_eq!(check(partitioned.clone(), 1), "rrrr");
    assert_eq!(check(partitioned, 0), "wwwr");
    assert_eq!(check(json!({"type": "OnDelete"}), 0), "rrrr");
}

#[test]
fn a_new_daemon_set_is_not_ready_for_wanting_no_pods() {
    assert_eq!(verdicts("apps/v1", "DaemonSet", json!({}), json!({"desiredNumberScheduled": 0})), "wwwr");
}

#[test]
fn a_job_must_finish_only_when_jobs_are_awaited() {
    let check = |status| verdicts("batch/v1", "Job", json!({}), status);
    assert_eq!(check(json!({})), "wwrw");
    assert_eq!(check(json!({"startTime": "1970-01-01T00:00:00Z"})), "rwrw");
    assert_eq!(check(with("Complete", "True", "")), "rrrr");
    assert_eq!(check(with("Failed", "True", "")), "ffrf");
}

#[test]
fn pods_services_and_definitions() {
    let pod = |status| verdicts("v1", "Pod", json!({}), status);
    assert_eq!(pod(json!({"phase": "Failed"})), "rrwf");
    assert_eq!(pod(with("Ready", "True", "")), "rrrw");
    assert_eq!(pod(with("PodScheduled", "False", "Unschedulable")), "ffww");
    assert_eq!(pod(json!({"containerStatuses": [{"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]})), "ffww");
    assert_eq!(verdicts("v1", "Service", json!({"type": "LoadBalancer", "clusterIP": "x"}), json!({})), "rrwr");
    let clash = with("NamesAccepted", "False", "");
    assert_eq!(verdicts("apiextensions.k8s.io/v1", "CustomResourceDefinition", json!({}), clash), "ffrr");
}

#[test]
fn a_custom_resource_is_judged_by_its_conditions_whatever_its_kind() {
    let check = |status| verdicts("example.com/v1", "Job", json!({}), status);
    assert_eq!(check(Json::Null), "rrrr");
    assert_eq!(check(with("Ready", "Unknown", "")), "wwrr");
    assert_eq!(check(with("Reconciling", "True", "")), "wwrr");
    assert_eq!(check(with("Stalled", "True", "")), "ffrr");
}
