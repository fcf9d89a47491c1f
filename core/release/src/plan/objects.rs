//! What a revision has to create, change and drop.

use std::collections::HashMap;

use charthouse_model::{Error, ErrorCode, Result};
use serde_json::Value;

use super::Earlier;
use super::deletion::{Created, Removal, Rules};
use crate::cluster::{Key, Meta, Target, text};
use crate::failure::all_of;
use crate::manifest::Objects;
use crate::store::Origin;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Create,
    Update,
    /// An interrupted uninstall is deleting it, so it is created once it has gone.
    Recreate,
}

/// An object to write.
pub(crate) struct Step {
    pub target: Target,
    pub verb: Verb,
    /// What earlier revisions wanted it to be, oldest first.
    pub earlier: Vec<Value>,
    pub live: Option<Meta>,
    /// What the journal says of it until the revision has succeeded.
    pub origin: Origin,
}

impl Step {
    /// For an object that no manifest names, such as a hook.
    pub fn outside_manifest(target: Target, live: Option<Meta>) -> Self {
        let verb = if live.is_some() { Verb::Update } else { Verb::Create };
        Self { target, verb, earlier: Vec::new(), live, origin: Origin::Unknown }
    }
}

pub(crate) struct Plan {
    pub steps: Vec<Step>,
    /// What earlier revisions have and this one lacks.
    pub dropped: Removal,
}

impl Plan {
    /// What a failed run of the plan takes back: the objects that no successful revision has, and those that it
    /// `created`. `is_as_in_helm` says that Helm would delete them too.
    pub fn reversal(&self, created: Created, is_as_in_helm: bool) -> Removal {
        let is_new = |step: &&Step| step.origin != Origin::Released || created.contains_key(&step.target.key());
        let earlier = |step: &Step| Earlier {
            target: Target { content: Value::Null, ..step.target.clone() },
            contents: vec![step.target.content.clone()],
            revision: 0,
            origin: step.origin,
            is_deployed: false,
            is_in_base: is_as_in_helm,
        };
        let objects = self.steps.iter().rev().filter(is_new).map(earlier).collect();
        let rules = Rules::new(self.dropped.rules.owner.clone(), self.dropped.rules.force);
        Removal::new(objects, Rules { undoing: Some(created), ..rules })
    }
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
    live: &HashMap<Key, Meta>,
    mut rules: Rules,
    adoption: Adoption,
    follows_uninstall: bool,
) -> Result<Plan> {
    let known: HashMap<Key, &Earlier> = earlier.iter().map(|earlier| (earlier.target.key(), earlier)).collect();
    let (mut steps, mut checks) = (Vec::new(), Vec::new());
    for target in targets {
        let (earlier, live) = (known.get(&target.key()), live.get(&target.key()));
        let foreign = live.and_then(|live| rules.owner.why_foreign(live));
        // As in Helm, what the deployed revision names is not checked.
        if let Some(why) = &foreign
            && adoption != Adoption::Take
            && !earlier.is_some_and(|earlier| earlier.is_deployed)
        {
            checks.push(Err(not_owned(&target, why, adoption)));
        }
        let verb = match live {
            None => Verb::Create,
            Some(live) if follows_uninstall && live.is_terminating() => Verb::Recreate,
            Some(_) => Verb::Update,
        };
        let origin = match (verb, earlier.map(|earlier| earlier.origin)) {
            (Verb::Create | Verb::Recreate, Some(Origin::Released)) => Origin::Released,
            (Verb::Create | Verb::Recreate, _) => Origin::Created,
            (_, Some(origin)) if foreign.is_none() => origin,
            _ => Origin::Adopted,
        };
        let earlier = earlier.map(|earlier| earlier.contents.clone()).unwrap_or_default();
        steps.push(Step { live: live.filter(|_| verb == Verb::Update).cloned(), target, verb, earlier, origin });
    }
    all_of(checks)?;
    rules.staying.extend(steps.iter().map(|step| step.target.key()));
    earlier.retain(|earlier| !rules.staying.contains(&earlier.target.key()));
    Ok(Plan { steps, dropped: Removal::new(earlier, rules) })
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
    let outdated = objects.targets.iter().filter(|target| target.content["apiVersion"] != target.id.api_version);
    let outdated = outdated.map(|target| (&target.id, text(&target.content["apiVersion"])));
    let unknown = objects.unserved.iter().map(|id| (id, id.api_version.as_str()));
    all_of(outdated.chain(unknown).map(|(id, version)| {
        let message =
            format!("{id}: no matches for kind {:?} in version {version:?}; ensure CRDs are installed first", id.kind);
        Err(Error::new(ErrorCode::NotFound, message))
    }))?;
    Ok(objects.targets)
}
