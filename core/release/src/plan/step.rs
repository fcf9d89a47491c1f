//! What is to happen to one object of the new revision.

use serde_json::Value;

use super::Owner;
use crate::cluster::{Meta, Target};
use crate::fields::{Difference, FieldPath, Segment, as_manifest, differences, leave, stray_fields};
use crate::method::Method;
use crate::patch::is_builtin;
use crate::store::Origin;
use crate::view::KubeObject;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Create,
    Update,
    /// It is as wanted. As in Helm it is applied all the same, since a hook may yet change it.
    Leave,
    /// Its change is one that the server refuses as immutable, so it is deleted and created again.
    Replace,
    /// An interrupted uninstall is deleting it, so it is created once it has gone.
    Recreate,
}

/// An object to write.
#[derive(Clone)]
pub(crate) struct Step {
    pub target: Target,
    pub verb: Verb,
    /// What earlier revisions wanted it to be, oldest first.
    pub earlier: Vec<Value>,
    /// Whether one of them is deployed. Any other may have ended before it wrote the object.
    pub is_deployed: bool,
    pub live: Option<Meta>,
    /// The whole live object, or null.
    pub object: Value,
    /// The fields that are left to others.
    pub left: Vec<FieldPath>,
    /// What the journal says of it until the revision has succeeded.
    pub origin: Origin,
}

impl Step {
    /// For an object that no manifest names, such as a hook.
    pub fn outside_manifest(target: Target, live: Option<Value>) -> Self {
        Self {
            target,
            verb: if live.is_some() { Verb::Update } else { Verb::Create },
            earlier: Vec::new(),
            is_deployed: false,
            live: live.as_ref().map(Meta::of),
            object: live.unwrap_or_default(),
            left: Vec::new(),
            origin: Origin::Unknown,
        }
    }

    /// What the object is to be, with the fields that are left to others as they are now.
    pub fn wanted(&self) -> Value {
        if self.object.is_null() {
            self.target.content.clone()
        } else {
            leave(&self.target.content, &self.object, &self.left)
        }
    }

    /// The live object as a manifest would write it, with the fields of the `earlier` manifests and of the `next`.
    pub fn live_as_manifest(&self, earlier: &[Value], next: &Value) -> Value {
        as_manifest(&self.object, earlier, next, &self.target.manager)
    }

    fn differences(&self, wanted: &Value) -> Vec<Difference> {
        differences(wanted, &self.object, &self.target.manager)
    }

    /// Fields that the write removes, although no earlier revision has them.
    pub fn strays(&self, method: Method) -> Option<Value> {
        let wanted = method.server_side.then(|| self.wanted())?;
        stray_fields(&self.object, &self.earlier.iter().chain([&wanted]).collect::<Vec<_>>(), &self.target.manager)
    }

    /// What others have changed or removed since the one earlier revision wrote the object, and the next write
    /// touches. None if no such revision is deployed, or the object has changed hands.
    pub fn drift(&self, method: Method) -> Option<Vec<Difference>> {
        let ([stored], true) = (&self.earlier[..], self.is_deployed) else { return None };
        // Another release writes as the same manager, so its changes would pass for ours.
        if Owner::of(&Meta::of(&self.object)) != Owner::of(&Meta::of(stored)) {
            return None;
        }
        // Client-side, a custom resource gets only what has changed in the manifest.
        if !method.server_side && !method.force_replace && !is_builtin(self.target.resource.group()) {
            return Some(Vec::new());
        }
        let mut found = self.differences(&leave(stored, &self.object, &self.left));
        found.retain(|difference| difference.taken.is_some() || difference.is_absent);
        Some(found)
    }

    /// Whether the server will refuse to change a field, as another manager has it.
    fn is_conflict(&self, difference: &Difference, method: Method) -> bool {
        // It looks for conflicts before it folds `stringData` into `data`.
        let is_plain_key = |key: &str| self.target.content.string_data().get(key).is_some();
        let is_folded = matches!(&difference.path.0[..], [_, Segment::Key(key)] if is_plain_key(key));
        method.server_side && !method.force_conflicts && difference.taken.is_some() && !is_folded
    }

    pub fn conflicts(&self, method: Method) -> Vec<FieldPath> {
        let found = if self.object.is_null() { Vec::new() } else { self.differences(&self.wanted()) };
        found.into_iter().filter(|difference| self.is_conflict(difference, method)).map(|each| each.path).collect()
    }

    pub(super) fn is_settled(&self, method: Method) -> bool {
        let wanted = self.wanted();
        self.strays(method).is_none()
            && self.earlier.last().is_some_and(|stored| leave(stored, &self.object, &self.left) == wanted)
            && (self.drift(method).is_some_and(|drift| drift.is_empty())
                || self.live_as_manifest(&self.earlier, &wanted) == wanted)
    }
}
