//! Mistakes that lie between objects.

use charthouse_model::{Diagnostic, Result, Speller};
use charthouse_value::{Outcome, Value, sort_by_key};
use rustc_hash::FxHashMap;

use super::documents::Fate;
use super::workloads::{label, pod_path};
use super::{Object, blame, entries, get, text, weight};
use crate::lint::Run;
use crate::lint::findings::{Findings, as_related};
use crate::lint::kubernetes::{Kubernetes, group_of};
use crate::lint::templates::Completeness;

pub fn check(
    run: Run<'_, '_>,
    objects: &[Object<'_, '_>],
    kubernetes: &Kubernetes<'_>,
    namespace: &str,
    findings: &mut Findings,
) -> Result<()> {
    let release = Release { run, kubernetes, namespace: if namespace.is_empty() { "default" } else { namespace } };
    // Hooks come and go, and often share a name with what they stand in for.
    let installed: Vec<_> = objects.iter().filter(|object| object.document.fate == Fate::Installed).collect();
    release.check_identities(&installed, findings);
    // With a template missing or an operator at work, the pods are not all known.
    let makes_pods = |object: &&Object<'_, '_>| {
        kubernetes.kind(object.api_version, object.kind).is_none()
            && !object.kind.ends_with("Monitor")
            && object.kind != "PrometheusRule"
    };
    let may_lose_labels = ["invalid_manifest", "unknown_field"].iter().any(|code| findings.has(code));
    if run.failures.is_empty() && !installed.iter().any(makes_pods) && !may_lose_labels {
        release.check_selectors(&installed, findings)?;
    }
    Ok(())
}

struct Release<'r, 'a, 'b> {
    run: Run<'r, 'a>,
    kubernetes: &'r Kubernetes<'b>,
    namespace: &'r str,
}

impl Release<'_, '_, '_> {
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
            diagnostic.related.extend(as_related(other));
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

    /// Each label is hashed with the namespace.
    fn spend_on(&self, labels: Value<'_>, namespace: &str) -> Outcome<()> {
        self.run.heap.spend(entries(labels).count().saturating_mul(namespace.len() / 16))
    }

    /// A selector may be meant for pods from elsewhere, so only one that nearly meets a workload is reported.
    fn check_selectors(&self, objects: &[&Object<'_, '_>], findings: &mut Findings) -> Result<()> {
        let pods: Vec<_> = objects.iter().filter_map(|&object| Some((object, labels_path(object.kind)?))).collect();
        let mut labelled = FxHashMap::<_, Vec<_>>::default();
        for pod @ (owner, path) in &pods {
            let (labels, namespace) = (get(owner.content, path), self.namespace_of(owner));
            self.spend_on(labels, namespace)?;
            let own = entries(labels).map(|(key, _)| Some((key, label(labels, key))));
            own.chain([None]).for_each(|label| labelled.entry((namespace, label)).or_default().push(pod));
        }
        for &object in objects {
            let path = match object.kind {
                "Service" if text(object.content, "spec.type") != "ExternalName" => "spec.selector",
                "PodDisruptionBudget" => "spec.selector.matchLabels",
                _ => continue,
            };
            let (selector, namespace) = (get(object.content, path), self.namespace_of(object));
            self.spend_on(selector, namespace)?;
            // Pods that miss at most one label have one of the two rarest, or are any where there is only one.
            let having = |label| labelled.get(&(namespace, label)).map_or(&[][..], Vec::as_slice);
            let wanted = entries(selector).filter(|(key, _)| !is_automatic(key));
            let mut groups: Vec<_> = wanted.map(|(key, _)| having(Some((key, label(selector, key))))).collect();
            sort_by_key(&mut groups, |group| group.len());
            groups.push(&having(None)[..having(None).len().min(1)]);
            let mut nearest = None;
            for (owner, path) in groups.into_iter().take(2).flatten() {
                self.run.heap.spend(1 + weight(selector))?;
                match missed(selector, get(owner.content, path))[..] {
                    [] => {
                        nearest = None;
                        break;
                    }
                    [key] => nearest = nearest.or(Some((owner, path, key))),
                    _ => {}
                }
            }
            let Some((owner, labels_path, key)) = nearest else { continue };
            let labels = get(owner.content, labels_path);
            self.run.heap.spend(weight(labels))?;
            if is_slip(key, selector, labels, &self.run.heap.speller) {
                let message = format!(
                    "{}: `{path}` selects no pod; those of {} differ in `{key}`",
                    object.title(),
                    owner.title()
                );
                let [here, there] = [path, labels_path].map(|path| path.split('.').chain([key]).collect::<Vec<_>>());
                let warning = Diagnostic::warning("selector_mismatch", message);
                self.report(warning, [(object, &here), (owner, &there)], "the pods are labelled here", findings);
            }
        }
        Ok(())
    }
}

fn labels_path(kind: &str) -> Option<String> {
    pod_path(kind).map(|path| format!("{path}.metadata.labels").trim_start_matches('.').to_owned())
}

/// Kubernetes itself labels the pods of StatefulSets and Jobs.
fn is_automatic(key: &str) -> bool {
    key.starts_with("statefulset.kubernetes.io/") || key.ends_with("pod-index") || key.ends_with("job-name")
}

/// The keys of a selector that labels do not meet.
fn missed<'r>(selector: Value<'r>, labels: Value<'_>) -> Vec<&'r str> {
    entries(selector)
        .map(|(key, _)| key)
        .filter(|key| !is_automatic(key) && label(labels, key) != label(selector, key))
        .collect()
}

/// A label that the pods lack, such as `role`, may be one that they give themselves as they run.
fn is_slip(key: &str, selector: Value<'_>, labels: Value<'_>, speller: &Speller) -> bool {
    label(labels, key).is_some()
        || entries(selector).count() == 1
        || key.starts_with("app")
        || speller.nearest(key, entries(labels).map(|(key, _)| key)).is_some()
}
