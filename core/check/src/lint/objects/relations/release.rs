//! What the checks across objects share.

use charthouse_model::{Diagnostic, Related};
use charthouse_value::{Outcome, Value};
use rustc_hash::FxHashMap;

use crate::lint::basics::Run;
use crate::lint::completeness::Completeness;
use crate::lint::findings::Findings;
use crate::lint::kubernetes::{Kubernetes, group_of};
use crate::lint::objects::blame;
use crate::lint::objects::flaw::Walk;
use crate::lint::objects::joint::pod_path;
use crate::lint::objects::lookup::{get, text};
use crate::lint::objects::object::Object;

pub struct Release<'s, 'r, 'a, 'b> {
    pub run: Run<'r, 'a>,
    pub kubernetes: &'s Kubernetes<'b>,
    pub name: &'s str,
    pub namespace: &'s str,
    /// Whether it has custom resources, for which an operator may make pods and Services.
    pub has_operands: bool,
}

impl<'r> Release<'_, 'r, '_, '_> {
    pub fn namespace_of<'s>(&'s self, object: &'s Object<'_, '_>) -> &'s str {
        match text(object.content, "metadata.namespace") {
            _ if self.kubernetes.kind(object.api_version, object.kind).is_some_and(|kind| kind.is_cluster_wide) => "",
            "" => self.namespace,
            own => own,
        }
    }

    pub fn report(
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

    pub fn check_identities(&self, objects: &[&Object<'_, '_>], findings: &mut Findings) {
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
    pub fn examine(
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

/// The path and the content of the `spec` of an object's pods.
pub fn pod_of<'r>(object: &Object<'_, 'r>) -> Option<(&'static str, Value<'r>)> {
    let path = match pod_path(object.kind)? {
        "" => "spec",
        "spec.template" => "spec.template.spec",
        _ => "spec.jobTemplate.spec.template.spec",
    };
    Some((path, get(object.content, path)))
}
