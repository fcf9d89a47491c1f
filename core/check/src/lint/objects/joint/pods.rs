//! A pod, and where it may run.

use charthouse_value::Value;
use rustc_hash::FxHashSet;

use super::demands::{at_most_one, claim, claim_text, forbid, integer, is_set, protocol, require};
use crate::lint::kubernetes::Minor;
use crate::lint::objects::flaw::Walk;
use crate::lint::objects::lookup::{entries, get, items, text};
use crate::lint::objects::names::Syntax;
use crate::lint::objects::rules::check_choice;

/// The first version in which a toleration may compare numbers.
const COMPARING_TOLERATIONS: Minor = 35;

pub fn check<'r>(shape: &str, value: Value<'r>, minor: Minor, walk: &mut Walk<'r>) {
    match shape {
        "Pod" => walk.below("spec", |walk| check_mounts(get(value, "spec"), std::iter::empty(), walk)),
        "ReplicationControllerSpec" => {
            walk.below("template.spec", |walk| check_mounts(get(value, "template.spec"), std::iter::empty(), walk));
        }
        "PodSpec" => check_pod(value, walk),
        "Volume" => {
            let sources: Vec<&str> = entries(value).map(|(key, _)| key).filter(|&key| key != "name").collect();
            at_most_one(value, &sources, walk);
        }
        "Toleration" => check_toleration(value, minor, walk),
        "NodeSelectorRequirement" | "LabelSelectorRequirement" => match text(value, "operator") {
            "In" | "NotIn" => require(value, "values", " by the `operator`", walk),
            "Exists" | "DoesNotExist" => forbid(value, "values", "with this `operator`", walk),
            "Gt" | "Lt" if items(value, "values").count() != 1 => {
                walk.refuse_at("values", "invalid_field", "must have one item with this `operator`");
            }
            _ => {}
        },
        "TopologySpreadConstraint" if text(value, "whenUnsatisfiable") == "ScheduleAnyway" => {
            forbid(value, "minDomains", "with ScheduleAnyway", walk);
        }
        _ => {}
    }
}

fn check_pod<'r>(pod: Value<'r>, walk: &mut Walk<'r>) {
    let mut volumes = FxHashSet::default();
    let mut names = FxHashSet::default();
    let mut spreads = FxHashSet::default();
    walk.each(pod, "volumes", |volume, walk| claim_text(&mut volumes, volume, "name", walk));
    walk.each(pod, "containers", |container, walk| claim_text(&mut names, container, "name", walk));
    walk.each(pod, "initContainers", |container, walk| {
        claim_text(&mut names, container, "name", walk);
        for key in ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"] {
            if text(container, "restartPolicy") != "Always" {
                forbid(container, key, "in an init container without `restartPolicy: Always`", walk);
            }
        }
    });
    walk.each(pod, "topologySpreadConstraints", |spread, walk| {
        claim(&mut spreads, (text(spread, "topologyKey"), text(spread, "whenUnsatisfiable")), "topologyKey", walk);
    });
    check_host_ports(pod, walk);
    if text(pod, "dnsPolicy") == "None" {
        require(pod, "dnsConfig.nameservers", " when `dnsPolicy` is None", walk);
    }
    if items(pod, "dnsConfig.nameservers").count() > 3 {
        walk.refuse_at("dnsConfig.nameservers", "invalid_field", "may have at most 3 items");
    }
    if get(pod, "hostPID").is_true() && get(pod, "shareProcessNamespace").is_true() {
        walk.refuse_at("shareProcessNamespace", "invalid_field", "cannot be true beside `hostPID`");
    }
}

fn check_host_ports<'r>(pod: Value<'r>, walk: &mut Walk<'r>) {
    let mut taken = FxHashSet::default();
    walk.each(pod, "containers", |container, walk| {
        walk.each(container, "ports", |port, walk| {
            let Some(number @ 1..) = integer(port, "hostPort") else { return };
            claim(&mut taken, (number, protocol(port), text(port, "hostIP")), "hostPort", walk);
            if get(pod, "hostNetwork").is_true() && integer(port, "containerPort") != Some(number) {
                walk.refuse_at("hostPort", "invalid_field", "must equal `containerPort` when `hostNetwork` is true");
            }
        });
    });
}

/// `claims` are the volumes that the pod's owner adds.
pub fn check_mounts<'r>(pod: Value<'r>, claims: impl Iterator<Item = &'r str>, walk: &mut Walk<'r>) {
    let volumes: FxHashSet<&str> = items(pod, "volumes").map(|volume| text(volume, "name")).chain(claims).collect();
    for list in ["containers", "initContainers"] {
        walk.each(pod, list, |container, walk| {
            walk.each(container, "volumeMounts", |mount, walk| {
                if is_set(mount, "name") && !volumes.contains(text(mount, "name")) {
                    walk.refuse_at("name", "invalid_field", "names no volume of the pod");
                }
            });
        });
    }
}

fn check_toleration<'r>(toleration: Value<'r>, minor: Minor, walk: &mut Walk<'r>) {
    match text(toleration, "operator") {
        "Exists" => forbid(toleration, "value", "when the `operator` is Exists", walk),
        "" | "Equal" => {
            require(toleration, "key", " unless the `operator` is Exists", walk);
            walk.below("value", |walk| Syntax::LabelValue.check(text(toleration, "value"), walk));
        }
        "Lt" | "Gt" if minor >= COMPARING_TOLERATIONS => {}
        other => walk.below("operator", |walk| check_choice("Equal|Exists", other, walk)),
    }
    if text(toleration, "effect") != "NoExecute" {
        forbid(toleration, "tolerationSeconds", "unless the `effect` is NoExecute", walk);
    }
}
