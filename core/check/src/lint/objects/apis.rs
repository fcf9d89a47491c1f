//! Whether a Kubernetes version has an object's API.

use charthouse_model::{Diagnostic, Severity, nearest};

use super::flaw::{Part, Walk};
use super::lookup::get;
use super::object::Object;
use crate::lint::findings::{suggest, with_severity};
use crate::lint::kubernetes::{Kind, Kubernetes, group_of};

pub fn has_identity<'r>(object: &Object<'_, 'r>, walk: &mut Walk<'r>) -> bool {
    for (key, text) in [("apiVersion", object.api_version), ("kind", object.kind)] {
        match get(object.content, key) {
            _ if !text.is_empty() => {}
            value if value.is_true() => walk.below(key, |walk| walk.wrong_type("a string", value)),
            _ => walk.refuse_at(key, "missing_field", "is required"),
        }
    }
    walk.flaws.is_empty()
}

/// Returns whether a cluster of this version may have the API.
pub fn check(
    api_version: &str,
    name: &str,
    asks_cluster: bool,
    kubernetes: &Kubernetes<'_>,
    walk: &mut Walk<'_>,
) -> bool {
    let finding = match kubernetes.kind(api_version, name) {
        Some(kind) => lifecycle(kind, kubernetes),
        None => stranger(api_version, name, kubernetes),
    };
    let Some(mut diagnostic) = finding else { return true };
    let may_exist = diagnostic.severity != Severity::Error;
    if asks_cluster && diagnostic.code == "removed_api" {
        let help = "the template asks .Capabilities.APIVersions, so a cluster may get another; try --api-versions";
        diagnostic = with_severity(diagnostic, Severity::Warning).with_help(help);
    }
    let is_known_api = kubernetes.kinds.iter().any(|kind| kind.api_version == api_version);
    let is_known_kind = kubernetes.kinds.iter().any(|kind| kind.name == name);
    walk.below(if is_known_api && !is_known_kind { "kind" } else { "apiVersion" }, |walk| {
        walk.add(Part::Value, diagnostic)
    });
    may_exist
}

fn lifecycle(kind: &Kind<'_>, kubernetes: &Kubernetes<'_>) -> Option<Diagnostic> {
    let api = format!("{} {}", kind.api_version, kind.name);
    let minor = kubernetes.minor;
    let advice = match kubernetes.replacement(kind) {
        Some(other) if other.api_version != kind.api_version => format!("; use {} {}", other.api_version, other.name),
        _ if kind.name == "PodSecurityPolicy" => "; use Pod Security Admission".to_owned(),
        _ => String::new(),
    };
    let reached = |event: Option<u32>| event.filter(|&since| since <= minor);
    if let Some(removed) = reached(kind.removed) {
        Some(Diagnostic::error("removed_api", format!("{api} was removed in Kubernetes 1.{removed}{advice}")))
    } else if kind.introduced > minor {
        Some(Diagnostic::error("unknown_kind", format!("{api} needs Kubernetes 1.{}{advice}", kind.introduced)))
    } else {
        let deprecated = reached(kind.deprecated)?;
        let end = kind.removed.map(|removed| format!(", and goes in 1.{removed}")).unwrap_or_default();
        let message = format!("{api} is deprecated since Kubernetes 1.{deprecated}{end}{advice}");
        Some(Diagnostic::warning("deprecated_api", message))
    }
}

/// A kind that Kubernetes lacks, in a group that no extension can have.
fn stranger(api_version: &str, name: &str, kubernetes: &Kubernetes<'_>) -> Option<Diagnostic> {
    let group = group_of(api_version);
    let kinds = &kubernetes.kinds;
    let is_reserved = !group.contains('.') || kinds.iter().any(|kind| group_of(kind.api_version) == group);
    if kinds.is_empty() || !is_reserved {
        return None;
    }
    let current = || kinds.iter().filter(|kind| kind.removed.is_none() && kind.introduced <= kubernetes.minor);
    let same_name =
        current().filter(|kind| kind.name == name).max_by_key(|kind| kind.introduced).map(|kind| kind.api_version);
    let near = same_name.or_else(|| nearest(name, current().map(|kind| kind.name)));
    let error = suggest(Diagnostic::error("unknown_kind", format!("Kubernetes has no {name} in {api_version}")), near);
    // The bundle does not know the future, nor the alpha APIs of the past.
    let is_unsure =
        kubernetes.minor > kubernetes.newest || (kubernetes.minor < kubernetes.oldest && api_version.contains("alpha"));
    Some(if is_unsure { with_severity(error, Severity::Warning) } else { error })
}
