//! What ensure restores of a revision that is otherwise unchanged. It never does more than a plain upgrade would.

use charthouse_model::release::{Drift, DriftKind, Reason};
use serde_json::Value;

use super::{Owner, Step, Verb};
use crate::cluster::{Meta, Target};
use crate::fields::{Difference, Ignored, differences, leave};
use crate::owners;

pub(crate) struct Repair {
    pub steps: Vec<Step>,
    /// The fields that others have taken, and keep.
    pub left: Vec<Drift>,
}

/// What is taken back.
#[derive(Clone, Copy)]
pub(crate) struct Force {
    /// From other managers.
    pub fields: bool,
    /// From other releases.
    pub objects: bool,
}

impl Repair {
    /// Each object of the manifest comes with the live one.
    pub fn plan(objects: Vec<(Target, Option<Value>)>, owner: &Owner, ignored: &Ignored, force: Force) -> Self {
        let mut repair = Self { steps: Vec::new(), left: Vec::new() };
        for (target, live) in objects {
            let Some(live) = live else {
                repair.steps.extend((!target.expires()).then(|| Step::outside_manifest(target, None)));
                continue;
            };
            let target = owners::unless_kept(target, &live);
            let mut left = ignored.paths(&target.id);
            let mut found = differences(&leave(&target.content, &live, &left), &live, &target.manager);
            left.extend(found.extract_if(.., |difference| difference.is_placeholder).map(|filled| filled.path));
            // All releases write as one manager, so the object's annotations have to tell that another has it.
            let is_foreign = Owner::of(&Meta::of(&live)).is_some_and(|other| other != *owner);
            let (taken, lost): (Vec<Difference>, _) = found.into_iter().partition(|difference| {
                (is_foreign && !force.objects) || (difference.taken.is_some() && !force.fields)
            });
            if !taken.is_empty() {
                let fields = taken.iter().map(|difference| difference.path.to_string()).collect();
                repair.left.push(Drift::new(target.id.clone(), DriftKind::Changed, fields));
            }
            if !lost.is_empty() {
                left.extend(taken.into_iter().filter_map(|difference| difference.taken));
                let earlier = vec![target.content.clone()];
                repair.steps.push(Step {
                    earlier,
                    is_deployed: true,
                    left,
                    ..Step::outside_manifest(target, Some(live))
                });
            }
        }
        repair
    }

    pub fn reason(&self) -> Reason {
        match &self.steps[..] {
            [] => Reason::Unchanged,
            steps if steps.iter().any(|step| step.verb == Verb::Create) => Reason::ObjectsMissing,
            _ => Reason::ObjectsDrifted,
        }
    }
}
