//! What marks an object as one that outlasts its release.

use charthouse_check::diff;
use serde_json::Value;

pub(crate) const RESOURCE_POLICY: &str = "helm.sh/resource-policy";

pub(crate) fn is_keep(policy: &str) -> bool {
    policy.trim().eq_ignore_ascii_case("keep")
}

pub(crate) fn kind_holds_data(group: &str, kind: &str) -> bool {
    diff::holds_data(group, kind, &Value::Null)
}
