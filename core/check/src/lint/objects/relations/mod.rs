//! Mistakes that lie between objects.

mod backends;
mod keys;
mod ports;
mod selectors;

use charthouse_model::{Diagnostic, Related, RenderRequest, Result};
use charthouse_value::{Outcome, Value};
use rustc_hash::FxHashMap;

use super::documents::Fate;
use super::flaw::Walk;
use super::joint::pod_path;
use super::{Object, blame, get, text};
use crate::lint::Run;
use crate::lint::findings::Findings;
use crate::lint::kubernetes::{Kubernetes, group_of};
use crate::lint::templates::Completeness;

pub fn check<'r>(
    run: Run<'r, '_>,
    objects: &[Object<'_, 'r>],
    kubernetes: &Kubernetes<'_>,
    request: &RenderRequest,
    findings: &mut Findings,
) -> Result<()> {
    // Hooks come and go, and often share a name with what they stand in for.
    let installed: Vec<_> = objects.iter().filter(|object| object.document.fate == Fate::Installed).collect();
    let makes_objects = |object: &&Object<'_, '_>| {
        kubernetes.kind(object.api_version, object.kind).is_none()
            && !object.kind.ends_with("Monitor")
            && object.kind != "PrometheusRule"
    };
    let release = Release {
        run,
        kubernetes,
        name: &request.name,
        namespace: if request.namespace.is_empty() { "default" } else { &request.namespace },
        has_operands: installed.iter().any(makes_objects),
    };
    release.check_identities(&installed, findings);
    // What a missing template or a misplaced field would have given is not known.
    if !run.failures.is_empty() || ["invalid_manifest", "unknown_field"].iter().any(|code| findings.has(code)) {
        return Ok(());
    }
    let pods = selectors::Pods::new(&release, &installed)?;
    if !release.has_operands {
        selectors::check(&release, &pods, &installed, findings)?;
    }
    let is_sound = |object: &&Object<'_, '_>| {
        object.document.fate != Fate::Dropped && kubernetes.kind(object.api_version, object.kind).is_some()
    };
    let built_in: Vec<_> = objects.iter().filter(is_sound).collect();
    ports::check(&release, &pods, &built_in, findings)?;
    Ok(keys::check(&release, &built_in, findings)?)
}

struct Release<'s, 'r, 'a, 'b> {
    run: Run<'r, 'a>,
    kubernetes: &'s Kubernetes<'b>,
    name: &'s str,
    namespace: &'s str,
    /// Whether it has custom resources, for which an operator may make pods and Services.
    has_operands: bool,
}

/// The path and the content of the `spec` of an object's pods.
fn pod_of<'r>(object: &Object<'_, 'r>) -> Option<(&'static str, Value<'r>)> {
    let path = match pod_path(object.kind)? {
        "" => "spec",
        "spec.template" => "spec.template.spec",
        _ => "spec.jobTemplate.spec.template.spec",
    };
    Some((path, get(object.content, path)))
}

impl<'r> Release<'_, 'r, '_, '_> {
    fn namespace_of<'s>(&'s self, object: &'s Object<'_, '_>) -> &'s str {
        match text(object.content, "metadata.namespace") {
            _ if self.kubernetes.kind(object.api_version, object.kind).is_some_and(|kind| kind.is_cluster_wide) => "",
            "" => self.namespace,
            own => own,
        }
    }

    fn report(
        &self,
        diagnostic: Diagnostic,
        places: [(&Object<'_, '_>, &[&str]); 2],
        remark: &str,
        findings: &mut Findings,
    ) {
        findings.add(diagnostic, |diagnostic| {
            let [(object, path), (other, other_path)] = places;
            let mut diagnostic = blame::at_template(self.run, object, path, diagnostic);
            let other = blame::at_template(self.run, other, other_path, Diagnostic::error("", remark));
            diagnostic.related.extend(Related::of(other));
            diagnostic
        });
    }

    fn check_identities(&self, objects: &[&Object<'_, '_>], findings: &mut Findings) {
        let mut seen = FxHashMap::default();
        let is_named = |object: &&&Object<'_, '_>| {
            !object.name.is_empty() && object.document.completeness == Completeness::Complete
        };
        for &object in objects.iter().filter(is_named) {
            let identity = (group_of(object.api_version), object.kind, self.namespace_of(object), object.name);
            if let Some(earlier) = seen.insert(identity, object) {
                let message =
                    format!("{}: it is rendered twice, here and by {}", object.title(), earlier.document.source);
                let path = &["metadata", "name"][..];
                let error = Diagnostic::error("duplicate_object", message);
                self.report(error, [(object, path), (earlier, path)], "the other one is named here", findings);
            }
        }
    }

    /// Reports what `search` finds in one object, unless the object has gaps.
    fn examine(
        &self,
        object: &Object<'_, 'r>,
        findings: &mut Findings,
        search: impl FnOnce(&mut Walk<'r>),
    ) -> Outcome<()> {
        let mut walk = Walk::new(self.run.heap);
        if object.document.completeness == Completeness::Complete {
            search(&mut walk);
        }
        walk.flaws.into_iter().for_each(|flaw| blame::report(self.run, object, flaw, findings));
        self.run.heap.spend(1 + self.namespace_of(object).len() / 16)
    }
}
