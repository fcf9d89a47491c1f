//! A plan as the two sides of a diff.

use std::collections::{HashMap, HashSet};

use charthouse_check::diff::is_hook;
use charthouse_model::Object;
use serde_json::{Value, json};

use super::deletion::Verdict;
use super::{Owner, Plan, Step, Verb};
use crate::cluster::Key;
use crate::fields::{forget_shared_fields, leave};
use crate::manifest::{MANAGED_BY, RELEASE_NAME, RELEASE_NAMESPACE, key_of};
use crate::method::Method;
use crate::view::KubeObject;

#[derive(Default)]
pub(crate) struct Sides {
    pub old: Vec<Object>,
    pub new: Vec<Object>,
    /// The new objects, with the stored value wherever one is only regenerated.
    pub settled: Option<Vec<Object>>,
    /// What is dropped but stays, and why.
    pub kept: Vec<(Object, String)>,
}

/// How to look at a plan.
pub(crate) struct View<'v> {
    pub plan: &'v Plan,
    /// On each object that it drops.
    pub verdicts: &'v [Verdict],
    /// The hooks that will run, and first delete whatever has their name.
    pub clearing_hooks: &'v HashSet<Key>,
    pub method: Method,
    /// Shows the live object even where the stored manifest tells as much.
    pub is_live: bool,
}

impl Sides {
    /// From the stored revision on the old side to what the plan finds in the cluster and does there.
    pub fn follow(mut self, view: &View<'_>) -> Self {
        let owner = &view.plan.dropped.rules.owner;
        let steps: HashMap<Key, &Step> = view.plan.steps.iter().map(|step| (step.target.key(), step)).collect();
        // A document's own namespace counts only if its kind has one.
        let keys = |object: &Object| {
            let key = key_of(&object.content, &owner.namespace);
            [Key { namespace: String::new(), ..key.clone() }, key]
        };
        // Hooks and objects without a name cannot be found in the cluster, and stay as they were stored.
        let is_addressable = |object: &Object| !is_hook(object) && !object.name.is_empty();
        let mut stored = HashMap::new();
        for object in self.old.extract_if(.., |object| is_addressable(object)) {
            stored.extend(keys(&object).map(|key| (key, object.clone())));
        }
        for (index, new) in self.new.iter_mut().enumerate().filter(|(_, new)| is_addressable(new)) {
            let Some(step) = keys(new).iter().find_map(|key| steps.get(key)).filter(|step| !step.object.is_null())
            else {
                continue;
            };
            let settled = self.settled.as_mut().map(|settled| &mut settled[index]);
            [Some(&mut *new), settled]
                .into_iter()
                .flatten()
                .for_each(|side| side.content = wanted(step, &side.content, Some(&step.target.content), owner));
            let content = old_side(step, stored.get(&step.target.key()), &new.content, view);
            let mut old = new.clone();
            old.content = content;
            old.is_live = true;
            if view.method.server_side {
                forget_shared_fields(&mut old.content, &new.content, &step.object, &step.target.manager);
            }
            self.old.push(old);
        }
        for (earlier, verdict) in view.plan.dropped.objects.iter().zip(view.verdicts) {
            let from_failed = || object_of(earlier.contents.last().map(unmarked).unwrap_or_default());
            let object = stored.get(&earlier.target.key()).cloned().unwrap_or_else(from_failed);
            match verdict {
                Verdict::Delete(_) => self.old.push(object),
                Verdict::Keep(..) if keys(&object).iter().any(|key| view.clearing_hooks.contains(key)) => {
                    self.old.push(object)
                }
                Verdict::Keep(_, why) => self.kept.push((object, why.clone())),
                Verdict::Absent | Verdict::Refuse(_) => {}
            }
        }
        self
    }

    /// Of steps that have no render behind them: a repair, or the files of `crds/`.
    pub fn of_step(step: &Step) -> (Option<Object>, Object) {
        let wanted = unmarked(&step.wanted());
        // A CRD's schema gets no defaults, so all that the live one has beyond the chart's would go.
        let stored = [wanted.clone(), json!({"spec": {"versions": step.object["spec"]["versions"]}})];
        let stored = &stored[..if step.target.key().is_crd() { 2 } else { 1 }];
        let old = (!step.object.is_null()).then(|| object_of(step.live_as_manifest(stored, &wanted)));
        (old, object_of(wanted))
    }
}

/// What a step starts from: the stored document while that tells as much, and else the live object.
fn old_side(step: &Step, stored: Option<&Object>, new: &Value, view: &View<'_>) -> Value {
    if step.verb == Verb::Leave {
        return new.clone();
    }
    let strays = step.strays(view.method);
    let earlier: Vec<Value> = strays.iter().chain(&step.earlier).map(unmarked).collect();
    let live = step.live_as_manifest(&earlier, new);
    let Some(stored) = stored.filter(|_| !view.is_live && strays.is_none() && !has_drifted(step, view.method)) else {
        return live;
    };
    let stored = wanted(step, &stored.content, step.earlier.last(), &view.plan.dropped.rules.owner);
    // Someone may have set already what the new manifest adds.
    let is_done = live == *new && step.live_as_manifest(&[stored.clone(), new.clone()], &stored) != stored;
    if is_done { live } else { stored }
}

/// Drift in a conflict does not count, as the step then fails and changes nothing.
fn has_drifted(step: &Step, method: Method) -> bool {
    let conflicts = step.conflicts(method);
    step.drift(method).is_none_or(|drift| drift.iter().any(|difference| !conflicts.contains(&difference.path)))
}

/// A document as the step would write it, with the owner references that it is `applied` with. The marks of the release
/// show only where they change.
fn wanted(step: &Step, document: &Value, applied: Option<&Value>, owner: &Owner) -> Value {
    let mut content = document.clone();
    if let Some(references) = applied.and_then(|applied| applied["metadata"].get("ownerReferences")) {
        content["metadata"]["ownerReferences"] = references.clone();
    }
    let mut content = leave(&content, &step.object, &step.left);
    if step.live.as_ref().is_some_and(|live| !owner.owns(live)) {
        for (map, key) in MARKS {
            content["metadata"][map][key] = step.target.content["metadata"][map][key].clone();
        }
    }
    content
}

const MARKS: [(&str, &str); 3] =
    [("labels", MANAGED_BY), ("annotations", RELEASE_NAME), ("annotations", RELEASE_NAMESPACE)];

/// Without the marks of ownership, which no render has.
fn unmarked(content: &Value) -> Value {
    let mut content = content.clone();
    let Some(metadata) = content.get_mut("metadata").and_then(Value::as_object_mut) else { return content };
    for (map, key) in MARKS {
        let Some(Value::Object(entries)) = metadata.get_mut(map) else { continue };
        entries.remove(key);
        if entries.is_empty() {
            metadata.remove(map);
        }
    }
    content
}

fn object_of(content: Value) -> Object {
    let mut object = Object::default();
    object.api_version = content.api_version().into();
    object.kind = content.kind().into();
    object.name = content.name().into();
    object.namespace = content.namespace().into();
    object.content = content;
    object
}
