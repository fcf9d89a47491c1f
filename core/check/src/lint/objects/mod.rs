//! Checks what a chart renders, as the API server would.

mod apis;
mod blame;
mod builtin;
mod crds;
mod custom;
mod documents;
mod families;
mod flaw;
mod formats;
mod images;
mod joint;
mod junctors;
mod names;
mod relations;
mod repeats;
mod rules;
mod schedule;
mod seat;
mod units;

use std::collections::BTreeMap;

use charthouse_model::{Diagnostic, Host, RenderRequest, Result, Severity, abridged};
use charthouse_value::Value;

pub use self::blame::Lead;
use self::crds::Definitions;
pub use self::documents::Document;
use self::documents::Fate;
pub use self::documents::read as read_documents;
use self::flaw::{Flaw, Walk};
use super::findings::{Findings, with_severity};
use super::kubernetes::{self, Kubernetes};
use super::templates::Completeness;
use super::{Given, Run, utf8};

/// A document, or an item of one that is a list.
pub struct Object<'d, 'r> {
    document: &'d Document<'r>,
    /// Its index among the list's items.
    item: Option<usize>,
    content: Value<'r>,
    api_version: &'r str,
    kind: &'r str,
    name: &'r str,
}

/// What keys with dots between them lead to, or nil.
fn get<'r>(value: Value<'r>, path: &str) -> Value<'r> {
    path.split('.').try_fold(value, |value, key| value.as_table()?.get(key)).unwrap_or(Value::Nil)
}

/// Empty for anything but a string.
fn text<'r>(value: Value<'r>, path: &str) -> &'r str {
    utf8(get(value, path).as_str().unwrap_or_default())
}

fn items<'r>(value: Value<'r>, path: &str) -> impl Iterator<Item = Value<'r>> + use<'r> {
    let list = if let Value::List(list) = get(value, path) { Some(list) } else { None };
    list.into_iter().flat_map(|list| list.iter())
}

fn entries<'r>(value: Value<'r>) -> impl Iterator<Item = (&'r str, Value<'r>)> + Clone {
    value.as_table().into_iter().flat_map(|table| table.iter()).map(|(key, value)| (utf8(key.text), value))
}

/// The steps that it takes to read a text, or the keys and texts directly in a list or a map.
fn weight(value: Value<'_>) -> usize {
    let own = |value: Value<'_>| 4 + value.as_str().map_or(0, <[u8]>::len) / 16;
    match value {
        Value::List(list) => list.iter().map(own).sum(),
        Value::Map(map) => map.dict.iter().map(|(key, item)| key.text.len() / 16 + own(item)).sum(),
        _ => own(value),
    }
}

impl<'d, 'r> Object<'d, 'r> {
    fn new(document: &'d Document<'r>, item: Option<usize>, content: Value<'r>) -> Self {
        let [api_version, kind, name] = ["apiVersion", "kind", "metadata.name"].map(|path| text(content, path));
        Self { document, item, content, api_version, kind, name }
    }

    fn all_in(document: &'d Document<'r>) -> Vec<Self> {
        if !document.is_list() {
            return vec![Self::new(document, None, document.content)];
        }
        items(document.content, "items")
            .enumerate()
            .map(|(index, item)| Self::new(document, Some(index), item))
            .collect()
    }

    /// Such as `Deployment web`.
    fn title(&self) -> String {
        let kind = if self.kind.is_empty() { "an object" } else { abridged(self.kind) };
        let title = format!("{kind} {}", abridged(self.name));
        title.trim_end().to_owned()
    }
}

/// Returns the documents that parse.
pub fn check<'r>(
    run: Run<'r, '_>,
    request: &RenderRequest,
    given: &'r Given,
    host: &dyn Host,
    findings: &mut Findings,
) -> Result<Vec<Document<'r>>> {
    let bundle = kubernetes::bundle(host)?;
    let kubernetes = Kubernetes::new(&bundle, run.kube_version);
    let documents = documents::read(run, findings)?;
    let listed: usize = documents.iter().map(|document| items(document.content, "items").count()).sum();
    // Twice, as a vector doubles when it grows.
    run.heap.reserve::<[Object<'_, '_>; 2]>(listed)?;
    let objects: Vec<_> = documents.iter().flat_map(Object::all_in).collect();
    let definitions = Definitions::collect(run, given, &objects, &kubernetes, findings)?;
    // `helm lint` takes a list for an object without a name.
    for list in documents.iter().filter(|document| document.is_list() && document.is_linted_by_helm) {
        let (list, mut walk) = (Object::new(list, None, list.content), Walk::new(run.heap));
        walk.below("metadata.name", |walk| names::check_name_as_helm(list.kind, list.name, walk));
        let items = get(list.content, "items");
        if !matches!(items, Value::Nil | Value::List(_)) {
            walk.below("items", |walk| walk.wrong_type("a list", items));
        }
        walk.flaws.into_iter().for_each(|flaw| blame::report(run, &list, flaw, findings));
    }
    let mut unchecked = BTreeMap::new();
    for object in &objects {
        run.heap.spend(1)?;
        let mut walk = Walk::new(run.heap);
        let is_checked = check_object(object, &kubernetes, &definitions, &mut walk)?;
        families::check(object, &given.ip_families, &mut walk);
        if !is_checked && object.document.fate != Fate::Dropped {
            unchecked.entry((object.api_version, object.kind)).or_insert(object);
        }
        object.document.has_unvouched_numbers.update(|earlier| earlier || !is_checked || walk.has("wrong_type"));
        walk.flaws
            .into_iter()
            .filter_map(|flaw| weigh(object, flaw))
            .for_each(|flaw| blame::report(run, object, flaw, findings));
    }
    for ((api_version, kind), object) in unchecked {
        let message = format!("there is no schema for {api_version} {kind}, so its fields are unchecked");
        let note = with_severity(Diagnostic::warning("unchecked_kind", message), Severity::Info);
        findings.add(note, |note| blame::at_template(run, object, &["kind"], note));
    }
    if !given.is_partial {
        relations::check(run, &objects, &kubernetes, request, findings)?;
    }
    Ok(documents)
}

/// Returns whether nothing is left unjudged for want of a schema.
fn check_object<'r>(
    object: &Object<'_, 'r>,
    kubernetes: &Kubernetes<'_>,
    definitions: &Definitions<'r>,
    walk: &mut Walk<'r>,
) -> Result<bool> {
    if !apis::has_identity(object, walk) {
        return Ok(true);
    }
    let kind = kubernetes.kind(object.api_version, object.kind);
    names::check(object, kind, kubernetes, walk);
    let shape = kind.and_then(|kind| kind.shape);
    if shape.is_none() {
        let metadata = get(object.content, "metadata");
        walk.below("metadata", |walk| builtin::check(metadata, "meta.v1.ObjectMeta", kubernetes, walk))?;
    }
    if kind.is_none()
        && let Some(definition) = definitions.find(object.api_version, object.kind)
    {
        return custom::check(object, definition, walk);
    }
    let asks_cluster = object.document.asks_for_api_versions;
    if !apis::check(object.api_version, object.kind, asks_cluster, kubernetes, walk) {
        return Ok(true);
    }
    let Some(shape) = shape else { return Ok(false) };
    builtin::check(object.content, shape, kubernetes, walk)?;
    Ok(true)
}

/// Leaves out what only follows from a fault that is already reported, or never reaches a cluster.
fn weigh(object: &Object<'_, '_>, mut flaw: Flaw) -> Option<Flaw> {
    let code = flaw.diagnostic.code.as_str();
    let is_about_api = matches!(code, "removed_api" | "deprecated_api");
    if object.document.fate == Fate::Dropped {
        // `helm lint` does not know that the document is dropped, and warns of these.
        let is_kept = is_about_api || code == "invalid_name";
        flaw.diagnostic.severity = Severity::Warning;
        return is_kept.then_some(flaw);
    }
    let stands_alone = is_about_api || matches!(code, "unknown_kind" | "unknown_field" | "wrong_type");
    (stands_alone || object.document.completeness == Completeness::Complete).then_some(flaw)
}
