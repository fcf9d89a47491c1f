//! What a revision has to create, change and drop.

use std::collections::HashMap;

use charthouse_model::{Error, ErrorCode, Result};
use serde_json::Value;

use super::deletion::{Created, Removal, Rules};
use super::{Earlier, Step, Verb};
use crate::cluster::{Key, Target};
use crate::failure::all_of;
use crate::fields::Ignored;
use crate::manifest::Objects;
use crate::method::Method;
use crate::owners;
use crate::store::Origin;
use crate::view::KubeObject;

/// All that a revision does to objects. The diff, the dry run, the real run and its undo read this one value.
pub(crate) struct Plan {
    /// The files of `crds/` that are yet to be written.
    pub crds: Vec<Step>,
    pub steps: Vec<Step>,
    /// The objects of the steps that replace.
    pub replaced: Removal,
    /// What earlier revisions have and this one lacks.
    pub dropped: Removal,
}

impl Plan {
    /// What a failed run of the plan takes back: the objects that no successful revision has, and those that it
    /// `created`. `is_as_in_helm` says that Helm would delete them too.
    pub fn reversal(&self, created: Created, is_as_in_helm: bool) -> Removal {
        let is_new = |step: &&Step| {
            step.origin != Origin::Released || (step.verb != Verb::Replace && created.contains_key(&step.target.key()))
        };
        let objects = self.steps.iter().rev().filter(is_new).map(|step| as_earlier(step, is_as_in_helm)).collect();
        let rules = Rules::new(self.dropped.rules.owner.clone(), self.dropped.rules.force);
        Removal::new(objects, Rules { undoing: Some(created), home: self.dropped.rules.home.clone(), ..rules })
    }

    /// Has a step delete its object first. Helm never would, so one that holds data goes only by force.
    pub fn replace(&mut self, index: usize) {
        let step = &mut self.steps[index];
        step.verb = Verb::Replace;
        step.live = None;
        let mut objects = std::mem::take(&mut self.replaced.objects);
        objects.push(as_earlier(step, self.replaced.rules.force));
        self.replaced = Removal::new(objects, self.replaced.rules.clone());
    }
}

fn as_earlier(step: &Step, is_in_base: bool) -> Earlier {
    Earlier {
        target: Target { content: Value::Null, ..step.target.clone() },
        contents: step.earlier.iter().chain([&step.target.content]).cloned().collect(),
        revision: 0,
        named_at: None,
        origin: step.origin,
        is_deployed: false,
        is_in_base,
    }
}

/// What the caller has chosen, and the history says, about the new objects.
pub(crate) struct Policy<'p> {
    pub adoption: Adoption,
    pub method: Method,
    pub ignored: &'p Ignored,
    pub follows_uninstall: bool,
}

/// What to do about an object that exists and belongs to another.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Adoption {
    Take,
    Refuse,
    /// Refuses, for an operation that has no option to take it.
    Never,
}

/// Compares the new objects with the earlier and the live ones.
pub(crate) fn plan(
    targets: Vec<Target>,
    mut earlier: Vec<Earlier>,
    live: &HashMap<Key, Value>,
    mut rules: Rules,
    policy: &Policy<'_>,
) -> Result<Plan> {
    let Policy { adoption, method, ignored, follows_uninstall } = *policy;
    let known: HashMap<Key, &Earlier> = earlier.iter().map(|earlier| (earlier.target.key(), earlier)).collect();
    let mut steps = Vec::new();
    let mut checks = Vec::new();
    for target in targets {
        let earlier = known.get(&target.key());
        let object = live.get(&target.key());
        let target = owners::unless_kept(target, object.unwrap_or(&Value::Null));
        let mut step = Step::outside_manifest(target.clone(), object.cloned());
        step.is_deployed = earlier.is_some_and(|earlier| earlier.is_deployed);
        let foreign = step.live.as_ref().and_then(|live| rules.owner.why_foreign(live));
        // As in Helm, what the deployed revision names is not checked.
        if let Some(why) = &foreign
            && adoption != Adoption::Take
            && !step.is_deployed
        {
            checks.push(Err(not_owned(&target, why, adoption)));
        }
        step.earlier = earlier.map(|earlier| earlier.contents.clone()).unwrap_or_default();
        step.left = ignored.paths(&target.id);
        if step.live.take_if(|live| follows_uninstall && live.is_terminating()).is_some() {
            step.verb = Verb::Recreate;
            step.object = Value::Null;
        } else if step.live.is_some() && step.is_settled(method) {
            step.verb = Verb::Leave;
        }
        step.origin = match (step.verb, earlier.map(|earlier| earlier.origin)) {
            (Verb::Create | Verb::Recreate, Some(Origin::Released)) => Origin::Released,
            (Verb::Create | Verb::Recreate, _) => Origin::Created,
            (_, Some(origin)) if foreign.is_none() => origin,
            _ => Origin::Adopted,
        };
        steps.push(step);
    }
    all_of(checks)?;
    let replaced = Removal::new(Vec::new(), rules.clone());
    rules.staying.extend(steps.iter().map(|step| step.target.key()));
    earlier.retain(|earlier| !rules.staying.contains(&earlier.target.key()));
    Ok(Plan { crds: Vec::new(), steps, replaced, dropped: Removal::new(earlier, rules) })
}

fn not_owned(target: &Target, why: &str, adoption: Adoption) -> Error {
    let hint = if adoption == Adoption::Refuse { " (--take-ownership adopts it)" } else { "" };
    let message = format!(
        "{} exists and cannot be imported into the current release: invalid ownership metadata: {why}{hint}",
        target.id
    );
    Error::new(ErrorCode::NotOwned, message)
}

/// The objects, if the cluster serves each in the version in which it is written.
pub(crate) fn served(objects: Objects) -> Result<Vec<Target>> {
    let outdated = objects.targets.iter().filter(|target| target.content.api_version() != target.id.api_version);
    let outdated = outdated.map(|target| (&target.id, target.content.api_version()));
    let unknown = objects.unserved.iter().map(|id| (id, id.api_version.as_str()));
    all_of(outdated.chain(unknown).map(|(id, version)| {
        let message =
            format!("{id}: no matches for kind {:?} in version {version:?}; ensure CRDs are installed first", id.kind);
        Err(Error::new(ErrorCode::NotFound, message))
    }))?;
    Ok(objects.targets)
}
