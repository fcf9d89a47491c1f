//! What to make of the refusals that the server gave to a trial of the plan's writes.

use std::collections::HashSet;

use charthouse_model::release::Cause;
use charthouse_model::{Error, ErrorCode};
use serde_json::Value;

use super::{Plan, Step, Verb};
use crate::failure::{DENIED_BY_POLICY, DENIED_BY_WEBHOOK, FIELD_CONFLICT, has_diagnostic};
use crate::json::{items, text};
use crate::patch::is_builtin;
use crate::view::{Crd, KubeObject};

/// The kinds that decide whether admission and authorization let another object in.
const GATES: [&str; 12] = [
    "ClusterRole",
    "ClusterRoleBinding",
    "LimitRange",
    "Namespace",
    "PriorityClass",
    "ResourceQuota",
    "Role",
    "RoleBinding",
    "RuntimeClass",
    "ServiceAccount",
    "StorageClass",
    "VolumeAttributesClass",
];

pub(crate) struct Refused {
    /// Its place among the plan's steps.
    pub step: usize,
    pub error: Error,
    /// The server would take the object as a new one.
    pub is_immutable: bool,
    /// The admission policy that denies it, if the user may read that.
    pub policy: Option<Value>,
}

/// What is written before the plan's objects.
#[derive(Default)]
pub(crate) struct WrittenFirst {
    /// The files of `crds/`, the namespace and the hooks.
    pub documents: Vec<Value>,
}

/// Whether a hook or an earlier object may still make the object valid.
pub(crate) fn may_become_valid(refused: &Refused, plan: &Plan, first: &WrittenFirst) -> bool {
    let step = &plan.steps[refused.step];
    let error = &refused.error;
    let id = &step.target.id;
    let group = step.target.resource.group();
    // Those of one kind are written at once.
    let earlier = plan.steps.iter().enumerate().filter(|&(index, other)| {
        index != refused.step && other.verb != Verb::Leave && (index < refused.step || other.target.id.kind == id.kind)
    });
    let before: Vec<&Value> = first.documents.iter().chain(earlier.map(|(_, other)| &other.target.content)).collect();
    let writes = |kind: &str| before.iter().any(|document| document.kind() == kind);
    let writes_named = |kind: &str, name: &str| before.iter().any(|each| each.is_named(kind, name));
    let hooks = HookRights::of(first, &plan.steps);

    if has_diagnostic(error, FIELD_CONFLICT) || refused.is_immutable {
        return writes_named(&id.kind, &id.name) || hooks.may_change(&step.target.resource.plural);
    }
    let defines_it = |crd: &&Value| Crd(crd).defines(group, &id.kind);
    let schema_may_change =
        !is_builtin(group) && (before.iter().any(defines_it) || hooks.may_change("customresourcedefinitions"));
    // An error that may pass, such as a webhook that is down, says nothing of the object.
    if error.retryable
        || error.code == ErrorCode::Conflict
        || schema_may_change
        || writes("MutatingWebhookConfiguration")
    {
        return true;
    }
    if has_diagnostic(error, DENIED_BY_WEBHOOK) {
        // What it looks at is its own affair, and it may take no trial at all.
        return !before.is_empty() || error.cause == Some(Cause::NoDryRun);
    }
    if has_diagnostic(error, DENIED_BY_POLICY) {
        let Some(policy) = &refused.policy else { return !before.is_empty() };
        let parameter = policy["spec"]["paramKind"]["kind"].as_str();
        let rule_kinds = ["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"];
        return writes_named("Namespace", &id.namespace)
            || rule_kinds.into_iter().chain(parameter).any(writes)
            || (parameter.is_some() && hooks.may_change_anything());
    }
    match error.code {
        ErrorCode::NotFound | ErrorCode::Forbidden => GATES.into_iter().any(writes) || hooks.may_change_anything(),
        // Another Service may give up the port or the address.
        _ => {
            writes_named(&id.kind, &id.name)
                || (id.kind == "Service" && writes("Service") && error.cause == Some(Cause::AlreadyAllocated))
        }
    }
}

/// What the Jobs and Pods among the hooks have the right to write.
enum HookRights {
    /// They run under an account or a role that the chart does not define.
    Unknown,
    Resources(HashSet<String>),
}

impl HookRights {
    fn of(first: &WrittenFirst, steps: &[Step]) -> Self {
        let chart = || first.documents.iter().chain(steps.iter().map(|step| &step.target.content));
        let find = |kind: &str, name: &str| chart().find(|each| each.is_named(kind, name));
        let mut resources = HashSet::new();
        for hook in &first.documents {
            let pod = match hook.kind() {
                "Job" => &hook["spec"]["template"]["spec"],
                "Pod" => &hook["spec"],
                _ => continue,
            };
            let account = [&pod["serviceAccountName"], &pod["serviceAccount"]]
                .map(text)
                .into_iter()
                .find(|name| !name.is_empty());
            let account = account.unwrap_or("default");
            if account != "default" && find("ServiceAccount", account).is_none() {
                return Self::Unknown;
            }
            for binding in
                chart().filter(|each| items(&each["subjects"]).iter().any(|subject| subject["name"] == account))
            {
                let Some(role) = find(text(&binding["roleRef"]["kind"]), text(&binding["roleRef"]["name"])) else {
                    return Self::Unknown;
                };
                let writes = |rule: &&Value| {
                    items(&rule["verbs"]).iter().any(|verb| !matches!(text(verb), "get" | "list" | "watch"))
                };
                let named = items(&role["rules"]).iter().filter(writes).flat_map(|rule| items(&rule["resources"]));
                resources.extend(named.map(|name| text(name).split('/').next().unwrap_or_default().to_owned()));
            }
        }
        Self::Resources(resources)
    }

    fn may_change(&self, plural: &str) -> bool {
        match self {
            Self::Unknown => true,
            Self::Resources(resources) => resources.contains(plural) || resources.contains("*"),
        }
    }

    fn may_change_anything(&self) -> bool {
        !matches!(self, Self::Resources(resources) if resources.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cluster::{Resource, Target};
    use crate::plan::Owner;
    use crate::plan::deletion::{Removal, Rules};

    fn excused(code: ErrorCode, is_immutable: bool, documents: Vec<Value>) -> bool {
        let step = Step::outside_manifest(
            Target::new(&Resource::new("apps/v1", "Deployment", "deployments", true), "a", "web"),
            None,
        );
        let none = Removal::new(Vec::new(), Rules::new(Owner { name: "web".into(), namespace: "a".into() }, false));
        let plan = Plan { crds: Vec::new(), steps: vec![step], replaced: none.clone(), dropped: none };
        let refused = Refused { step: 0, error: Error::new(code, ""), is_immutable, policy: None };
        may_become_valid(&refused, &plan, &WrittenFirst { documents })
    }

    #[test]
    fn only_a_hook_with_the_rights_may_clear_an_immutable_object_away() {
        let named = |kind: &str, more: Value| {
            let mut document = json!({"kind": kind, "metadata": {"name": "x"}});
            document.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
            document
        };
        let pod = named("Pod", json!({"spec": {"serviceAccountName": "x"}}));
        let account = named("ServiceAccount", Value::Null);
        let binding =
            named("RoleBinding", json!({"subjects": [{"name": "x"}], "roleRef": {"kind": "Role", "name": "x"}}));
        let role =
            |verb: &str, resource: &str| named("Role", json!({"rules": [{"verbs": [verb], "resources": [resource]}]}));
        for (hooks, expected) in [
            (vec![], false),
            (vec![named("Job", Value::Null)], false),
            (vec![pod.clone()], true),
            (vec![pod.clone(), account.clone()], false),
            (vec![pod.clone(), account.clone(), binding.clone()], true),
            (vec![pod.clone(), account.clone(), binding.clone(), role("get", "deployments")], false),
            (vec![pod.clone(), account.clone(), binding.clone(), role("delete", "secrets")], false),
            (vec![pod, account, binding, role("delete", "deployments")], true),
        ] {
            assert_eq!(excused(ErrorCode::Rejected, true, hooks.clone()), expected, "{hooks:?}");
        }
    }

    #[test]
    fn a_missing_namespace_may_come_but_an_invalid_object_stays_invalid() {
        let namespace = || vec![json!({"kind": "Namespace"})];
        assert!(excused(ErrorCode::NotFound, false, namespace()));
        assert!(!excused(ErrorCode::NotFound, false, Vec::new()));
        assert!(!excused(ErrorCode::Rejected, false, namespace()));
    }
}
