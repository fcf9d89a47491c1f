//! Ports and Services that one object names, and that the object which should have them lacks.

use std::cell::OnceCell;

use charthouse_value::{Outcome, Value};
use rustc_hash::FxHashSet;

use super::backends::{self, Services};
use super::references::{means, near_name, report};
use super::release::{Release, pod_of};
use super::selectors::Pods;
use crate::lint::basics::utf8;
use crate::lint::completeness::Completeness;
use crate::lint::findings::Findings;
use crate::lint::objects::flaw::{Walk, as_integer};
use crate::lint::objects::joint::protocol;
use crate::lint::objects::lookup::{get, items, text};
use crate::lint::objects::names::Syntax;
use crate::lint::objects::object::Object;

const PROBED: [&str; 11] = [
    "lifecycle.postStart.httpGet.port",
    "lifecycle.preStop.httpGet.port",
    "livenessProbe.httpGet.port",
    "livenessProbe.tcpSocket.port",
    "livenessProbe.grpc.port",
    "readinessProbe.httpGet.port",
    "readinessProbe.tcpSocket.port",
    "readinessProbe.grpc.port",
    "startupProbe.httpGet.port",
    "startupProbe.tcpSocket.port",
    "startupProbe.grpc.port",
];

pub fn check<'s, 'r>(
    release: &'s Release<'_, 'r, '_, '_>,
    pods: &Pods<'s, 'r>,
    objects: &[&'s Object<'s, 'r>],
    findings: &mut Findings,
) -> Outcome<()> {
    let named = objects.iter().filter(|object| object.kind == "Service");
    let services: Services<'_, '_> =
        named.map(|&service| ((release.namespace_of(service), service.name), service)).collect();
    let numbers = Numbers { objects, configured: OnceCell::new() };
    let mut served = Vec::new();
    let mut reached = FxHashSet::default();
    for &object in objects {
        if let Some((path, pod)) = pod_of(object) {
            release.examine(object, findings, |walk| walk.below(path, |walk| check_probes(pod, &numbers, walk)))?;
        } else if object.kind == "Ingress" {
            release.examine(object, findings, |walk| backends::check(release, object, &services, walk))?;
        } else if object.kind == "Service" && text(object.content, "spec.type") != "ExternalName" {
            let selected =
                pods.selected(release, release.namespace_of(object), get(object.content, "spec.selector"))?;
            let is_complete = selected.iter().all(|owner| owner.document.completeness == Completeness::Complete);
            let Some(&owner) = selected.first().filter(|_| is_complete) else { continue };
            let ports: Vec<_> = selected.into_iter().filter_map(pod_of).flat_map(|(_, pod)| ports_of(pod)).collect();
            release
                .run
                .heap
                .spend((1 + ports.len()).saturating_mul(8 + 8 * items(object.content, "spec.ports").count()))?;
            if items(object.content, "spec.ports").any(|port| is_declared(target(port).1, &ports)) {
                reached.insert(std::ptr::from_ref(owner));
            }
            served.push((object, owner, ports));
        }
    }
    for (service, owner, ports) in served {
        // Only where no Service leads to any port that the pods declare is another number likely to be a slip.
        let numbers = (!ports.is_empty() && !reached.contains(&std::ptr::from_ref(owner))).then_some(&numbers);
        release.examine(service, findings, |walk| check_targets(service, owner, &ports, numbers, walk))?;
    }
    Ok(())
}

/// A program may listen on a port that its container does not declare. Its settings then often name the number.
struct Numbers<'s, 'r> {
    objects: &'s [&'s Object<'s, 'r>],
    configured: OnceCell<FxHashSet<i64>>,
}

impl Numbers<'_, '_> {
    fn is_configured(&self, number: i64) -> bool {
        let collect = || {
            let mut numbers = FxHashSet::default();
            for object in self.objects {
                if matches!(object.kind, "ConfigMap" | "Secret") {
                    add_numbers(object.content, &mut numbers);
                }
                for container in pod_of(object).into_iter().flat_map(|(_, pod)| containers(pod)) {
                    ["command", "args", "env"].iter().for_each(|key| add_numbers(get(container, key), &mut numbers));
                }
            }
            numbers
        };
        self.configured.get_or_init(collect).contains(&number)
    }
}

/// Recurses no deeper than the document, whose depth its reader has limited.
fn add_numbers(value: Value<'_>, numbers: &mut FxHashSet<i64>) {
    match value {
        Value::Str(text) => {
            let runs = utf8(text).split(|c: char| !c.is_ascii_digit());
            numbers.extend(runs.filter_map(|digits| digits.parse::<u16>().ok()).map(i64::from));
        }
        Value::List(list) => list.iter().for_each(|item| add_numbers(item, numbers)),
        Value::Map(map) => map.dict.iter().for_each(|(_, item)| add_numbers(item, numbers)),
        _ => {}
    }
}

fn containers<'r>(pod: Value<'r>) -> impl Iterator<Item = Value<'r>> {
    items(pod, "containers").chain(items(pod, "initContainers"))
}

fn ports_of<'r>(pod: Value<'r>) -> impl Iterator<Item = Value<'r>> {
    containers(pod).flat_map(|container| items(container, "ports"))
}

fn is_declared<'r>(reference: Value<'r>, ports: &[Value<'r>]) -> bool {
    reference.is_true() && ports.iter().any(|&port| means(reference, port, "containerPort"))
}

fn check_probes<'r>(pod: Value<'r>, numbers: &Numbers<'_, '_>, walk: &mut Walk<'r>) {
    let in_pod: FxHashSet<_> = ports_of(pod).filter_map(|port| as_integer(get(port, "containerPort"))).collect();
    for list in ["containers", "initContainers"] {
        walk.each(pod, list, |container, walk| {
            let ports: Vec<_> = items(container, "ports").collect();
            // Many programs answer all their probes on a port that they do not declare.
            let probes_own_port = PROBED.iter().any(|path| is_declared(get(container, path), &ports));
            for path in PROBED {
                let reference = get(container, path);
                let is_lacking = match as_integer(reference) {
                    Some(number) => probes_own_port && !in_pod.contains(&number) && !numbers.is_configured(number),
                    None => is_name(reference) && !is_declared(reference, &ports),
                };
                if is_lacking {
                    walk.below(path, |walk| report(reference, &ports, "its container", walk));
                }
            }
        });
    }
}

/// Other text is refused by the server.
fn is_name(reference: Value<'_>) -> bool {
    reference.as_str().is_some_and(|name| Syntax::PortName.allows(utf8(name)))
}

/// The key that says where a Service's port leads, and its value.
fn target<'r>(port: Value<'r>) -> (&'static str, Value<'r>) {
    let key = if get(port, "targetPort").is_true() { "targetPort" } else { "port" };
    (key, get(port, key))
}

/// Numbers are checked only if `numbers` is given.
fn check_targets<'r>(
    service: &Object<'_, 'r>,
    owner: &Object<'_, 'r>,
    ports: &[Value<'r>],
    numbers: Option<&Numbers<'_, '_>>,
    walk: &mut Walk<'r>,
) {
    // The clients of a headless Service go to the pods themselves, so there only a misspelling is reported.
    let is_proxied = text(service.content, "spec.clusterIP") != "None";
    let owner = format!("the pods of {}", owner.title());
    walk.each(service.content, "spec.ports", |port, walk| {
        let (key, reference) = target(port);
        let is_lacking = match as_integer(reference) {
            _ if is_declared(reference, ports) => false,
            Some(number) => is_proxied && numbers.is_some_and(|numbers| !numbers.is_configured(number)),
            None => {
                key == "targetPort" && is_name(reference) && (is_proxied || near_name(reference, ports, walk).is_some())
            }
        };
        let fits = |&own: &Value<'r>| means(reference, own, "") && protocol(own) == protocol(port);
        if is_lacking {
            walk.below(key, |walk| report(reference, ports, &owner, walk));
        } else if is_name(reference) && is_declared(reference, ports) && !ports.iter().any(fits) {
            walk.below(key, |walk| {
                walk.warn("broken_reference", &format!("names a port of {owner} with another protocol"))
            });
        }
    });
}
