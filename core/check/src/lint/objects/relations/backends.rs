//! Backends of an Ingress that the release's Services do not have.

use charthouse_model::Diagnostic;
use charthouse_value::Value;
use rustc_hash::FxHashMap;

use super::references::{means, misspelt, report};
use super::release::Release;
use crate::lint::completeness::Completeness;
use crate::lint::findings::suggest;
use crate::lint::objects::flaw::{Part, Walk};
use crate::lint::objects::lookup::{get, items, text};
use crate::lint::objects::object::Object;

/// By namespace and name.
pub type Services<'s, 'r> = FxHashMap<(&'s str, &'r str), &'s Object<'s, 'r>>;

pub fn check<'r>(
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
        let name = text(backend, name_path);
        let reference = get(backend, port_path);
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
