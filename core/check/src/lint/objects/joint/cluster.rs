//! Roles, webhooks, and what extends a cluster.

use charthouse_value::Value;
use rustc_hash::FxHashSet;

use super::demands::{claim_text, forbid, integer, is_set, require, require_one};
use crate::lint::objects::flaw::Walk;
use crate::lint::objects::lookup::{get, items, text};
use crate::lint::objects::names::Syntax;

const RBAC: &str = "rbac.authorization.k8s.io";
const HIGHEST_PRIORITY: i64 = 1_000_000_000;

pub fn check<'r>(shape: &str, value: Value<'r>, walk: &mut Walk<'r>) {
    match shape {
        "PolicyRule" if is_set(value, "nonResourceURLs") => {
            for key in ["apiGroups", "resources", "resourceNames"] {
                forbid(value, key, "beside `nonResourceURLs`", walk);
            }
        }
        "PolicyRule" => {
            require(value, "apiGroups", "; that of pods and Services is \"\"", walk);
            require(value, "resources", "", walk);
        }
        "Role" => walk.each(value, "rules", |rule, walk| forbid(rule, "nonResourceURLs", "in a Role", walk)),
        "RoleRef" => check_group(value, walk),
        "Subject" if text(value, "kind") == "ServiceAccount" && is_set(value, "name") => {
            forbid(value, "apiGroup", "for a ServiceAccount", walk);
            walk.below("name", |walk| Syntax::Subdomain.check(text(value, "name"), walk));
        }
        "Subject" if matches!(text(value, "kind"), "User" | "Group") => check_group(value, walk),
        "ClusterRoleBinding" => check_cluster_binding(value, walk),
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => check_webhooks(value, walk),
        "CustomResourceDefinition" => check_definition(value, walk),
        "APIService" => {
            check_name(value, ["spec.version", "spec.group"], walk);
            if get(value, "spec.insecureSkipTLSVerify").is_true() && is_set(value, "spec.service") {
                forbid(value, "spec.caBundle", "beside `insecureSkipTLSVerify`", walk);
            }
        }
        "PriorityClass"
            if integer(value, "value") > Some(HIGHEST_PRIORITY)
                && !text(value, "metadata.name").starts_with("system-") =>
        {
            walk.refuse_at("value", "invalid_field", &format!("must be at most {HIGHEST_PRIORITY}"));
        }
        _ => {}
    }
}

fn check_group<'r>(reference: Value<'r>, walk: &mut Walk<'r>) {
    if !matches!(text(reference, "apiGroup"), "" | RBAC) {
        walk.refuse_at("apiGroup", "invalid_field", &format!("must be {RBAC}"));
    }
}

fn check_cluster_binding<'r>(binding: Value<'r>, walk: &mut Walk<'r>) {
    if text(binding, "roleRef.kind") == "Role" {
        walk.refuse_at("roleRef.kind", "invalid_field", "must be ClusterRole");
    }
    walk.each(binding, "subjects", |subject, walk| {
        if text(subject, "kind") == "ServiceAccount" {
            require(subject, "namespace", " for a ServiceAccount", walk);
        }
    });
}

fn check_webhooks<'r>(configuration: Value<'r>, walk: &mut Walk<'r>) {
    let mut names = FxHashSet::default();
    walk.each(configuration, "webhooks", |webhook, walk| {
        let name = text(webhook, "name");
        let client = get(webhook, "clientConfig");
        claim_text(&mut names, webhook, "name", walk);
        if !name.is_empty() && (name.split('.').count() < 3 || !Syntax::Subdomain.allows(name)) {
            walk.refuse_at(
                "name",
                "invalid_name",
                "must be a DNS name of at least three parts, such as pods.example.com",
            );
        }
        if !client.is_nil() {
            walk.below("clientConfig", |walk| require_one(client, &["service", "url"], walk));
        }
        if is_set(client, "url") && !text(client, "url").to_ascii_lowercase().starts_with("https://") {
            walk.refuse_at("clientConfig.url", "invalid_field", "must start with https://");
        }
    });
}

/// The name must be these two fields with a dot between them.
fn check_name<'r>(object: Value<'r>, paths: [&str; 2], walk: &mut Walk<'r>) {
    let name = text(object, "metadata.name");
    let [first, second] = paths.map(|path| text(object, path));
    if ![name, first, second].contains(&"") && name.split_once('.') != Some((first, second)) {
        walk.refuse_at("metadata.name", "invalid_name", &format!("must be `{}`, a dot and `{}`", paths[0], paths[1]));
    }
}

fn check_definition<'r>(definition: Value<'r>, walk: &mut Walk<'r>) {
    check_name(definition, ["spec.names.plural", "spec.group"], walk);
    let stored = items(definition, "spec.versions").filter(|&version| get(version, "storage").is_true());
    if is_set(definition, "spec.versions") && stored.count() != 1 {
        walk.refuse_at("spec.versions", "invalid_field", "must have exactly one with `storage: true`");
    }
}
