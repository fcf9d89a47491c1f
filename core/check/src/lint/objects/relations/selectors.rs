//! Selectors of Services and disruption budgets that miss the release's pods.

use charthouse_model::{Diagnostic, Speller, abridged, distance};
use charthouse_value::{Outcome, Value};
use rustc_hash::FxHashMap;

use super::release::Release;
use crate::lint::basics::utf8;
use crate::lint::findings::Findings;
use crate::lint::objects::blame;
use crate::lint::objects::joint::{label, pod_path};
use crate::lint::objects::lookup::{entries, get, text, weight};
use crate::lint::objects::object::Object;

/// How many workloads are searched for a misspelling of a selector's only label.
const MOST_STRANGERS: usize = 20;

/// A label's key and value. None stands for any pod.
type Label<'r> = Option<(&'r str, Option<&'r [u8]>)>;

/// The release's workloads, by their namespace and each label of their pods.
pub struct Pods<'s, 'r>(FxHashMap<(&'s str, Label<'r>), Vec<&'s Object<'s, 'r>>>);

impl<'s, 'r> Pods<'s, 'r> {
    pub fn new(release: &'s Release<'_, 'r, '_, '_>, objects: &[&'s Object<'s, 'r>]) -> Outcome<Self> {
        let mut labelled = FxHashMap::<_, Vec<_>>::default();
        for &owner in objects.iter().filter(|object| pod_path(object.kind).is_some()) {
            let labels = labels_of(owner);
            let namespace = release.namespace_of(owner);
            spend_on(release, labels, namespace)?;
            let own = entries(labels).map(|(key, _)| Some((key, label(labels, key))));
            own.chain([None]).for_each(|label| labelled.entry((namespace, label)).or_default().push(owner));
        }
        Ok(Self(labelled))
    }

    /// Those that have each label of a selector, the rarest label first.
    fn groups(&self, namespace: &'s str, selector: Value<'r>) -> Vec<&[&'s Object<'s, 'r>]> {
        let wanted = entries(selector).filter(|(key, _)| !is_automatic(key));
        let mut groups: Vec<_> =
            wanted.map(|(key, _)| self.having(namespace, Some((key, label(selector, key))))).collect();
        groups.sort_by_cached_key(|group| group.len());
        groups
    }

    fn having(&self, namespace: &'s str, label: Label<'r>) -> &[&'s Object<'s, 'r>] {
        self.0.get(&(namespace, label)).map_or(&[], Vec::as_slice)
    }

    pub fn selected(
        &self,
        release: &Release<'_, 'r, '_, '_>,
        namespace: &'s str,
        selector: Value<'r>,
    ) -> Outcome<Vec<&'s Object<'s, 'r>>> {
        spend_on(release, selector, namespace)?;
        let candidates = self.groups(namespace, selector).first().copied().unwrap_or_default();
        release.run.heap.spend(candidates.len().saturating_mul(1 + weight(selector)))?;
        Ok(candidates.iter().copied().filter(|owner| missed(selector, labels_of(owner)).is_empty()).collect())
    }
}

/// Each label is hashed with the namespace.
fn spend_on(release: &Release<'_, '_, '_, '_>, labels: Value<'_>, namespace: &str) -> Outcome<()> {
    release.run.heap.spend(entries(labels).count().saturating_mul(namespace.len() / 16))
}

/// A selector may be meant for pods from elsewhere, so only one that nearly meets a workload is reported.
pub fn check<'s, 'r>(
    release: &'s Release<'_, 'r, '_, '_>,
    pods: &Pods<'s, 'r>,
    objects: &[&'s Object<'s, 'r>],
    findings: &mut Findings,
) -> Outcome<()> {
    let heap = release.run.heap;
    for &object in objects {
        let path = match object.kind {
            "Service" if text(object.content, "spec.type") != "ExternalName" => "spec.selector",
            "PodDisruptionBudget" => "spec.selector.matchLabels",
            _ => continue,
        };
        let selector = get(object.content, path);
        let namespace = release.namespace_of(object);
        if !pods.selected(release, namespace, selector)?.is_empty() {
            continue;
        }
        // Pods that miss one label have one of the two rarest, or are any where there is only one.
        let mut groups = pods.groups(namespace, selector);
        let any = pods.having(namespace, None);
        groups.push(&any[..any.len().min(MOST_STRANGERS)]);
        let mut near = Vec::new();
        for &owner in groups.into_iter().take(2).flatten() {
            let labels = labels_of(owner);
            heap.spend(1 + weight(selector) + weight(labels))?;
            if let [key] = missed(selector, labels)[..]
                && is_slip(key, selector, labels, &heap.speller)
            {
                near.push((owner, key));
            }
        }
        let Some(&(_, first_key)) = near.first() else { continue };
        let is_alone = near.len() == 1;
        heap.spend(near.len() * 50)?;
        let ranked = near.iter().filter_map(|&(owner, key)| {
            Some((kinship(object, owner, key, selector, is_alone, &heap.speller)?, owner, key))
        });
        let summary = format!("{}: `{path}` selects no pod", object.title());
        let to_key =
            |path: &'static str, key| path.split('.').filter(|it| !it.is_empty()).chain([key]).collect::<Vec<_>>();
        match ranked.min_by_key(|&(rank, ..)| rank) {
            Some((_, owner, key)) => {
                let message = format!("{summary}; those of {} differ in `{key}`", owner.title());
                let there =
                    [to_key(pod_path(owner.kind).unwrap_or_default(), "metadata"), vec!["labels", key]].concat();
                let places = [(object, &to_key(path, key)[..]), (owner, &there)];
                let warning = Diagnostic::warning("selector_mismatch", message);
                release.report(warning, places, "the pods are labelled here", findings);
            }
            None => findings.add(Diagnostic::warning("selector_mismatch", summary + " of the release"), |warning| {
                blame::at_template(release.run, object, &to_key(path, first_key), warning)
            }),
        }
    }
    Ok(())
}

/// How surely a workload is the one that a selector means, the lower the surer. None if nothing says so.
fn kinship(
    object: &Object<'_, '_>,
    owner: &Object<'_, '_>,
    key: &str,
    selector: Value<'_>,
    is_alone: bool,
    speller: &Speller,
) -> Option<usize> {
    let labels = labels_of(owner);
    let wanted = label(selector, key).map(utf8);
    let own = label(labels, key).map(utf8);
    let is_misspelt = match own {
        Some(own) => speller.nearest(wanted.unwrap_or_default(), [own]).is_some(),
        None => speller.nearest(key, entries(labels).map(|(key, _)| key)).is_some(),
    };
    let shares_labels = own.is_some() || entries(selector).count() > 1;
    let is_namesake = !owner.name.is_empty() && object.name == owner.name;
    let gap = distance(abridged(object.name), abridged(owner.name));
    (is_namesake || is_misspelt || (is_alone && shares_labels)).then_some(gap)
}

fn labels_of<'r>(owner: &Object<'_, 'r>) -> Value<'r> {
    match pod_path(owner.kind) {
        Some("") | None => get(owner.content, "metadata.labels"),
        Some(path) => get(get(owner.content, path), "metadata.labels"),
    }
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
