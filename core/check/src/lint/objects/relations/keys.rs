//! Keys that a pod takes from one of the release's own ConfigMaps or Secrets, which lacks them.

use charthouse_model::Diagnostic;
use charthouse_value::{Outcome, Value};
use rustc_hash::FxHashMap;

use super::references::misspelt;
use super::release::{Release, pod_of};
use crate::lint::completeness::Completeness;
use crate::lint::findings::{Findings, suggest};
use crate::lint::objects::flaw::{Part, Walk};
use crate::lint::objects::lookup::{entries, get, items, text};
use crate::lint::objects::object::Object;

const DATA: [&str; 3] = ["data", "stringData", "binaryData"];

/// By namespace and kind, then by name. A hook may share its name with another object.
type Stores<'s, 'r> = FxHashMap<(&'s str, &'r str), FxHashMap<&'r str, Vec<&'s Object<'s, 'r>>>>;

pub fn check<'s, 'r>(
    release: &'s Release<'_, 'r, '_, '_>,
    objects: &[&'s Object<'s, 'r>],
    findings: &mut Findings,
) -> Outcome<()> {
    let mut stores = Stores::default();
    for &store in objects.iter().filter(|object| matches!(object.kind, "ConfigMap" | "Secret")) {
        stores.entry((release.namespace_of(store), store.kind)).or_default().entry(store.name).or_default().push(store);
    }
    for &owner in objects.iter().filter(|_| !stores.is_empty()) {
        let Some((path, pod)) = pod_of(owner) else { continue };
        let search = KeySearch { stores: &stores, namespace: release.namespace_of(owner) };
        release.examine(owner, findings, |walk| walk.below(path, |walk| search.check_pod(pod, walk)))?;
    }
    Ok(())
}

struct KeySearch<'t, 's, 'r> {
    stores: &'t Stores<'s, 'r>,
    namespace: &'s str,
}

/// A reference to a ConfigMap or a Secret.
#[derive(Clone, Copy)]
struct Reference<'r> {
    kind: &'static str,
    content: Value<'r>,
    name_key: &'static str,
}

impl<'r> Reference<'r> {
    /// Those under the two keys, of which the first is for a ConfigMap.
    fn all_in(holder: Value<'r>, keys: [&'static str; 2]) -> impl Iterator<Item = (&'static str, Self)> {
        let found = keys.into_iter().zip(["ConfigMap", "Secret"]).map(move |(key, kind)| {
            let content = get(holder, key);
            let name_key = if get(content, "secretName").is_nil() { "name" } else { "secretName" };
            (key, Self { kind, content, name_key })
        });
        found.filter(|(_, it)| !it.name().is_empty() && !get(it.content, "optional").is_true())
    }

    fn name(self) -> &'r str {
        text(self.content, self.name_key)
    }
}

impl<'r> KeySearch<'_, '_, 'r> {
    fn check_pod(&self, pod: Value<'r>, walk: &mut Walk<'r>) {
        let volumes: FxHashMap<_, _> = items(pod, "volumes").map(|volume| (text(volume, "name"), volume)).collect();
        walk.each(pod, "volumes", |volume, walk| {
            self.check_references(volume, ["configMap", "secret"], walk);
            walk.each(volume, "projected.sources", |source, walk| {
                self.check_references(source, ["configMap", "secret"], walk)
            });
        });
        for list in ["containers", "initContainers"] {
            walk.each(pod, list, |container, walk| {
                walk.each(container, "env", |variable, walk| {
                    self.check_references(variable, ["valueFrom.configMapKeyRef", "valueFrom.secretKeyRef"], walk);
                });
                walk.each(container, "envFrom", |source, walk| {
                    self.check_references(source, ["configMapRef", "secretRef"], walk)
                });
                walk.each(container, "volumeMounts", |mount, walk| {
                    let volume = volumes.get(text(mount, "name")).copied().unwrap_or(Value::Nil);
                    for (_, reference) in Reference::all_in(volume, ["configMap", "secret"]) {
                        if !get(reference.content, "items").is_true() && !text(mount, "subPath").contains('/') {
                            self.check_key(reference, mount, "subPath", walk);
                        }
                    }
                });
            });
        }
    }

    fn check_references(&self, holder: Value<'r>, keys: [&'static str; 2], walk: &mut Walk<'r>) {
        for (path, reference) in Reference::all_in(holder, keys) {
            walk.below(path, |walk| {
                self.check_name(reference, walk);
                self.check_key(reference, reference.content, "key", walk);
                walk.each(reference.content, "items", |item, walk| self.check_key(reference, item, "key", walk));
            });
        }
    }

    /// Any other name may be that of an object from elsewhere.
    fn check_name(&self, reference: Reference<'r>, walk: &mut Walk<'r>) {
        let all = self.stores.get(&(self.namespace, reference.kind)).filter(|all| !all.contains_key(reference.name()));
        if let Some(near) = all.and_then(|all| misspelt(reference.name(), all.keys().copied(), &walk.heap.speller)) {
            walk.below(reference.name_key, |walk| {
                let message = format!("{} names no {} of the release", walk.subject(), reference.kind);
                walk.add(Part::Value, suggest(Diagnostic::warning("broken_reference", message), Some(near)));
            });
        }
    }

    fn check_key(&self, reference: Reference<'r>, holder: Value<'r>, field: &'static str, walk: &mut Walk<'r>) {
        let key = text(holder, field);
        let all = self.stores.get(&(self.namespace, reference.kind));
        let Some(stores) = all.and_then(|all| all.get(reference.name())).filter(|_| !matches!(key, "" | ".")) else {
            return;
        };
        let tables = || stores.iter().flat_map(|store| DATA.map(|field| get(store.content, field)));
        // A job or a controller fills one that is empty, and the token of a service account.
        let is_final = |store: &&Object<'_, '_>| {
            store.document.completeness == Completeness::Complete
                && DATA.iter().any(|field| get(store.content, field).is_true())
                && text(store.content, "type") != "kubernetes.io/service-account-token"
        };
        let has_key = |table: Value<'_>| table.as_table().is_some_and(|table| table.contains(key));
        let steps = stores.len() * (8 + (key.len() + reference.name().len() + self.namespace.len()) / 16);
        if walk.heap.affords(steps) && stores.iter().all(is_final) && !tables().any(has_key) {
            let near = walk.heap.speller.nearest(key, tables().flat_map(entries).map(|(key, _)| key));
            walk.below(field, |walk| {
                let message = format!("{} names no key of {}", walk.subject(), stores[0].title());
                walk.add(Part::Value, suggest(Diagnostic::warning("broken_reference", message), near));
            });
        }
    }
}
