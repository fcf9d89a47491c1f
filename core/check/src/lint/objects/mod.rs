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
mod insertion;
mod joint;
mod junctors;
mod lookup;
mod names;
mod object;
mod relations;
mod repeats;
mod rules;
mod schedule;
mod units;

use std::collections::BTreeMap;

use charthouse_model::{Diagnostic, Host, RenderRequest, Result, Severity};
use charthouse_value::Value;

pub use self::blame::ValueBehind;
use self::crds::Definitions;
pub use self::documents::read as read_documents;
use self::flaw::{Flaw, Walk};
use self::lookup::{get, items};
pub use self::object::Document;
use self::object::{Fate, Object};
use super::basics::{Given, Run};
use super::completeness::Completeness;
use super::findings::{Findings, with_severity};
use super::kubernetes::{self, Kubernetes};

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
        let list = Object::new(list, None, list.content);
        let mut walk = Walk::new(run.heap);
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
