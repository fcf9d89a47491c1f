//! Ports and Services that one object names, and that the object which should have them lacks.

use std::cell::OnceCell;

use charthouse_model::{Diagnostic, Speller};
use charthouse_value::{Outcome, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::selectors::Pods;
use super::{Release, pod_of};
use crate::lint::findings::{Findings, suggest};
use crate::lint::objects::flaw::{Part, Walk, as_integer};
use crate::lint::objects::joint::protocol;
use crate::lint::objects::names::Syntax;
use crate::lint::objects::{Object, get, items, text};
use crate::lint::templates::Completeness;
use crate::lint::utf8;

const PROBED: [&str; 9] = [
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

type Services<'s, 'r> = FxHashMap<(&'s str, &'r str), &'s Object<'s, 'r>>;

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
    for &object in objects {
        if let Some((path, pod)) = pod_of(object) {
            release.examine(object, findings, |walk| walk.below(path, |walk| check_probes(pod, &numbers, walk)))?;
        } else if object.kind == "Ingress" {
            release.examine(object, findings, |walk| check_backends(release, object, &services, walk))?;
        } else if object.kind == "Service" && text(object.content, "spec.type") != "ExternalName" {
            let selected =
                pods.selected(release, release.namespace_of(object), get(object.content, "spec.selector"))?;
            if !selected.is_empty()
                && selected.iter().all(|owner| owner.document.completeness == Completeness::Complete)
            {
                release.examine(object, findings, |walk| check_targets(object, &selected, &numbers, walk))?;
            }
        }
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

/// Whether a reference by name or by number means a port, whose number is under `key`.
fn means(reference: Value<'_>, port: Value<'_>, key: &str) -> bool {
    match reference.as_str() {
        Some(name) => get(port, "name").as_str() == Some(name),
        None => as_integer(reference) == as_integer(get(port, key)),
    }
}

fn report<'r>(reference: Value<'r>, ports: &[Value<'r>], owner: &str, walk: &mut Walk<'r>) {
    let names = ports.iter().map(|&port| text(port, "name"));
    let near = reference.as_str().and_then(|name| walk.heap.speller.nearest(utf8(name), names));
    let warning = Diagnostic::warning("broken_reference", format!("{} names no port of {owner}", walk.subject()));
    walk.add(Part::Value, suggest(warning, near));
}

fn check_probes<'r>(pod: Value<'r>, numbers: &Numbers<'_, '_>, walk: &mut Walk<'r>) {
    let declared: FxHashSet<_> = ports_of(pod).filter_map(|port| as_integer(get(port, "containerPort"))).collect();
    for list in ["containers", "initContainers"] {
        walk.each(pod, list, |container, walk| {
            let ports: Vec<_> = items(container, "ports").collect();
            for path in PROBED.into_iter().chain(["lifecycle.postStart.httpGet.port", "lifecycle.preStop.httpGet.port"])
            {
                let reference = get(container, path);
                let is_lacking = match as_integer(reference) {
                    Some(number) => ports.len() == 1 && !declared.contains(&number) && !numbers.is_configured(number),
                    None => is_name(reference) && !ports.iter().any(|&port| means(reference, port, "")),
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

fn check_targets<'r>(
    service: &Object<'_, 'r>,
    selected: &[&Object<'_, 'r>],
    numbers: &Numbers<'_, '_>,
    walk: &mut Walk<'r>,
) {
    // The clients of a headless Service go to the pods themselves.
    let is_proxied = text(service.content, "spec.clusterIP") != "None";
    let ports: Vec<_> = selected.iter().filter_map(|owner| pod_of(owner)).flat_map(|(_, pod)| ports_of(pod)).collect();
    let target = |port: Value<'r>| Some(get(port, "targetPort")).filter(|it| it.is_true()).unwrap_or(get(port, "port"));
    let own: Vec<_> = items(service.content, "spec.ports").map(target).collect();
    if !walk.heap.affords((1 + ports.len()).saturating_mul(4 + 4 * own.len())) {
        return;
    }
    let is_declared = |reference| ports.iter().any(|&port| means(reference, port, "containerPort"));
    let reaches_nothing = !ports.is_empty() && !own.iter().copied().any(is_declared);
    let owner = format!("the pods of {}", selected[0].title());
    walk.each(service.content, "spec.ports", |port, walk| {
        let reference = target(port);
        let key = if get(port, "targetPort").is_true() { "targetPort" } else { "port" };
        walk.below(key, |walk| match as_integer(reference) {
            Some(number) if is_proxied && reaches_nothing && !numbers.is_configured(number) => {
                report(reference, &ports, &owner, walk)
            }
            None if is_name(reference) && !is_declared(reference) => report(reference, &ports, &owner, walk),
            None if is_name(reference)
                && !ports.iter().any(|&own| means(reference, own, "") && protocol(own) == protocol(port)) =>
            {
                walk.warn("broken_reference", &format!("names a port of {owner} that has another protocol"));
            }
            _ => {}
        });
    });
}

fn check_backends<'r>(
    release: &Release<'_, 'r, '_, '_>,
    ingress: &Object<'_, 'r>,
    services: &Services<'_, 'r>,
    walk: &mut Walk<'r>,
) {
    let namespace = release.namespace_of(ingress);
    let check = |backend: Value<'r>, walk: &mut Walk<'r>| {
        // Before networking.k8s.io/v1, a backend had no map for its Service.
        let [name_path, port_path] = match get(backend, "service") {
            Value::Nil => ["serviceName", "servicePort"],
            service if get(service, "port.name").is_true() => ["service.name", "service.port.name"],
            _ => ["service.name", "service.port.number"],
        };
        let (name, reference) = (text(backend, name_path), get(backend, port_path));
        // The load balancer controller of AWS takes such a backend from an annotation.
        if name.is_empty() || !reference.is_true() || reference.as_str() == Some(b"use-annotation") {
            return;
        }
        match services.get(&(namespace, name)) {
            Some(service) => {
                let ports: Vec<_> = items(service.content, "spec.ports").collect();
                let is_known = walk.heap.affords(ports.len() + namespace.len() / 16)
                    && service.document.completeness == Completeness::Complete
                    && text(service.content, "spec.type") != "ExternalName";
                if is_known && !ports.iter().any(|&port| means(reference, port, "port")) {
                    walk.below(port_path, |walk| report(reference, &ports, &service.title(), walk));
                }
            }
            None if release.has_operands || !walk.heap.affords(services.len() * (1 + namespace.len() / 16)) => {}
            None => {
                let own = services.keys().filter(|(other, _)| *other == namespace).map(|&(_, name)| name);
                let near = misspelt(name, own, &walk.heap.speller);
                // Any other Service may be that of another release.
                if near.is_some() || name.starts_with(release.name) {
                    walk.below(name_path, |walk| {
                        let message = format!("{} names no Service of the release", walk.subject());
                        walk.add(Part::Value, suggest(Diagnostic::warning("broken_reference", message), near));
                    });
                }
            }
        }
    };
    let spec = get(ingress.content, "spec");
    for path in ["spec.defaultBackend", "spec.backend"] {
        walk.below(path, |walk| check(get(ingress.content, path), walk));
    }
    walk.below("spec", |walk| {
        walk.each(spec, "rules", |rule, walk| {
            walk.each(rule, "http.paths", |path, walk| walk.below("backend", |walk| check(get(path, "backend"), walk)));
        });
    });
}

/// The name that differs from this one by a slip. Names of one release share so much that only one letter counts.
pub fn misspelt<'n>(name: &str, names: impl Iterator<Item = &'n str>, speller: &Speller) -> Option<&'n str> {
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    speller.nearest(name, names).filter(|near| charthouse_model::distance(&letters(name), &letters(near)) == 1)
}
