//! What to do with the files of `crds/`.

use charthouse_model::release::CrdPolicy;
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use serde_json::Value;

use super::Step;
use crate::cluster::Target;
use crate::failure::all_of;
use crate::json::{items, text};
use crate::view::Crd;

#[derive(Default)]
pub(crate) struct CrdPlan {
    pub steps: Vec<Step>,
    /// Those that differ and are left alone.
    pub unapplied: Vec<Step>,
    /// Why some are left alone.
    pub warnings: Vec<Diagnostic>,
}

/// What is missing and, by the policy, what differs. Each target comes with the result of reading it.
pub(crate) fn plan(observed: Vec<(Target, Result<Option<Value>>)>, policy: CrdPolicy) -> Result<CrdPlan> {
    let mut plan = CrdPlan::default();
    let mut checks = Vec::new();
    for (target, live) in observed {
        match live {
            // With rights to one namespace, someone else has to look after the CRDs.
            Err(error) if error.code == ErrorCode::Forbidden && policy == CrdPolicy::Create => {
                let message = format!("{} is left alone, as the user may not read it", target.id);
                plan.warnings.push(Diagnostic::warning("crd_unreadable", message));
            }
            Err(error) => return Err(error),
            Ok(None) => plan.steps.push(Step::outside_manifest(target, None)),
            Ok(Some(live)) if !differs(Crd(&target.content), Crd(&live)) => {}
            Ok(Some(live)) if policy == CrdPolicy::Update => {
                checks.push(keeps_stored_versions(&target, &live));
                plan.steps.push(Step::outside_manifest(target, Some(live)));
            }
            Ok(Some(live)) => {
                let message =
                    format!("{} differs from the chart's and is left alone; --crds=update applies it", target.id);
                plan.warnings.push(Diagnostic::warning("crd_differs", message));
                plan.unapplied.push(Step::outside_manifest(target, Some(live)));
            }
        }
    }
    all_of(checks).map(|()| plan)
}

/// The server adds defaults to a CRD but not to its schemas, so there what the chart has dropped counts too.
fn differs(wanted: Crd<'_>, live: Crd<'_>) -> bool {
    let mut versions = wanted.versions().zip(live.versions());
    !is_within(wanted.spec(), live.spec()) || versions.any(|(wanted, live)| !is_within(live.schema, wanted.schema))
}

/// Whether `whole` has all that `part` has. The server leaves empty values out.
fn is_within(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Null, _) | (Value::Bool(false), Value::Null) => true,
        (Value::Object(fields), _) => fields.iter().all(|(name, field)| is_within(field, &whole[name])),
        (Value::Array(own), _) => {
            own.len() == items(whole).len() && own.iter().zip(items(whole)).all(|(own, other)| is_within(own, other))
        }
        (Value::Number(number), _) => number.as_f64() == whole.as_f64().or(Some(0.0)),
        (Value::String(own), _) => own == text(whole),
        _ => part == whole,
    }
}

fn keeps_stored_versions(target: &Target, live: &Value) -> Result<()> {
    let is_dropped = |stored: &&str| Crd(&target.content).versions().all(|version| version.name != *stored);
    let Some(dropped) = Crd(live).stored_versions().find(is_dropped) else {
        return Ok(());
    };
    let message = format!(
        "{}: the chart's drops version {dropped:?}, in which objects may be stored; migrate them and remove it from \
         status.storedVersions first",
        target.id
    );
    Err(Error::new(ErrorCode::UnsafeCrdUpdate, message))
}
