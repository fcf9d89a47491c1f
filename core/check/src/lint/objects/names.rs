//! Names, labels and annotations.

use charthouse_model::Diagnostic;
use charthouse_value::Value;

use super::flaw::{Part, Walk};
use super::lookup::{entries, get, text};
use super::object::Object;
use crate::lint::basics::utf8;
use crate::lint::kubernetes::{Kind, Kubernetes, Minor};
use crate::path::Step;

/// The first version that by default lets a Service's name start with a digit.
const RELAXED_SERVICE_NAMES: Minor = 36;

const MOST_ANNOTATED: usize = 256 << 10;

/// The built-in kinds whose names need not be DNS names, beside those of RBAC.
const FREELY_NAMED: &str = "APIService CertificateSigningRequest ClusterTrustBundle Event FlowSchema IPAddress LeaseCandidate PodDisruptionBudget";

#[derive(Clone, Copy)]
pub enum Syntax {
    Label,
    LetterFirstLabel,
    Subdomain,
    PathSegment,
    PortName,
    LabelKey,
    LabelValue,
    FileName,
}

/// Whether `text` has only letters, digits and `inner`, with none of the last at an end.
fn is_word(text: &str, inner: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_edge) && text.ends_with(is_edge) && text.chars().all(|c| is_edge(c) || inner.contains(c))
}

impl Syntax {
    pub fn allows(self, text: &str) -> bool {
        let is_lower = !text.bytes().any(|byte| byte.is_ascii_uppercase());
        match self {
            Self::Label => text.len() <= 63 && is_lower && is_word(text, "-"),
            Self::LetterFirstLabel => Self::Label.allows(text) && text.starts_with(|c: char| c.is_ascii_lowercase()),
            Self::Subdomain => text.len() <= 253 && is_lower && text.split('.').all(|part| is_word(part, "-")),
            Self::PathSegment => !matches!(text, "." | "..") && !text.contains(['/', '%']),
            Self::PortName => {
                let has_letter = text.contains(|c: char| c.is_ascii_lowercase());
                text.len() <= 15 && Self::Label.allows(text) && has_letter && !text.contains("--")
            }
            Self::LabelKey => {
                let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
                prefix.is_none_or(|prefix| Self::Subdomain.allows(prefix))
                    && !name.is_empty()
                    && Self::LabelValue.allows(name)
            }
            Self::LabelValue => text.is_empty() || (text.len() <= 63 && is_word(text, "-_.")),
            Self::FileName => {
                let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
                (1..=253).contains(&text.len()) && is_plain && text != "." && !text.starts_with("..")
            }
        }
    }

    fn demand(self) -> &'static str {
        match self {
            Self::Label => "up to 63 lower-case letters, digits and -, with a letter or digit at each end",
            Self::LetterFirstLabel => {
                "up to 63 lower-case letters, digits and -, starting with a letter and not ending in -"
            }
            Self::Subdomain => "up to 253 lower-case letters, digits, - and ., with a letter or digit at each end",
            Self::PathSegment => "free of / and %",
            Self::PortName => "a name of up to 15 lower-case letters, digits and -, at least one of them a letter",
            Self::LabelKey => {
                "up to 63 letters, digits, -, _ and . with a letter or digit at each end, perhaps after `domain/`"
            }
            Self::LabelValue => "up to 63 letters, digits, -, _ and ., with a letter or digit at each end",
            Self::FileName => "up to 253 letters, digits, -, _ and .",
        }
    }

    pub fn check(self, text: &str, walk: &mut Walk<'_>) {
        if !self.allows(text) {
            let code = if matches!(self, Self::LabelValue) { "invalid_label" } else { "invalid_name" };
            walk.refuse(code, &format!("must be {}", self.demand()));
        }
    }

    pub fn check_key<'r>(self, key: &'r str, code: &str, walk: &mut Walk<'r>) {
        if !self.allows(key) {
            self.refuse_key(key, code, walk);
        }
    }

    fn refuse_key<'r>(self, key: &'r str, code: &str, walk: &mut Walk<'r>) {
        let error = Diagnostic::error(code, format!("the key {key:?} of {} must be {}", walk.subject(), self.demand()));
        walk.within(Step::Key(key), |walk| walk.add(Part::Key, error));
    }
}

pub fn check_labels<'r>(labels: Value<'r>, walk: &mut Walk<'r>) {
    for (key, value) in entries(labels) {
        Syntax::LabelKey.check_key(key, "invalid_label", walk);
        walk.within(Step::Key(key), |walk| Syntax::LabelValue.check(utf8(value.as_str().unwrap_or_default()), walk));
    }
}

fn text_bytes(map: Value<'_>) -> usize {
    entries(map).map(|(key, value)| key.len() + value.as_str().map_or(0, <[u8]>::len)).sum()
}

pub fn check_metadata<'r>(metadata: Value<'r>, walk: &mut Walk<'r>) {
    if text_bytes(get(metadata, "annotations")) > MOST_ANNOTATED {
        walk.refuse_at("annotations", "invalid_field", "may hold at most 256 KiB");
    }
    walk.below("labels", |walk| check_labels(get(metadata, "labels"), walk));
    // Unlike a label's, an annotation's domain may have capitals.
    for (key, _) in
        entries(get(metadata, "annotations")).filter(|(key, _)| !Syntax::LabelKey.allows(&key.to_lowercase()))
    {
        walk.below("annotations", |walk| Syntax::LabelKey.refuse_key(key, "invalid_label", walk));
    }
}

/// Checks an object's own metadata. `kind` is none for a custom resource.
pub fn check<'r>(object: &Object<'_, 'r>, kind: Option<&Kind<'_>>, kubernetes: &Kubernetes<'_>, walk: &mut Walk<'r>) {
    let metadata = get(object.content, "metadata");
    walk.below("metadata.name", |walk| check_name(object, kind.is_some(), kubernetes.minor, walk));
    walk.below("metadata", |walk| check_metadata(metadata, walk));
    let namespace = text(metadata, "namespace");
    if !namespace.is_empty() && kind.is_some_and(|kind| !kind.is_cluster_wide) {
        walk.below("metadata.namespace", |walk| Syntax::Label.check(namespace, walk));
    }
}

fn check_name(object: &Object<'_, '_>, is_builtin: bool, minor: Minor, walk: &mut Walk<'_>) {
    let name = object.name;
    let metadata = get(object.content, "metadata");
    if name.is_empty() && get(metadata, "name").is_true() {
        return;
    }
    if name.is_empty() && text(metadata, "generateName").is_empty() {
        return walk.refuse("missing_field", "is required");
    }
    let (syntax, longest) = match object.kind {
        _ if !is_builtin => (Syntax::Subdomain, usize::MAX),
        "Service" if minor < RELAXED_SERVICE_NAMES => (Syntax::LetterFirstLabel, usize::MAX),
        "Service" | "Namespace" | "StatefulSet" => (Syntax::Label, usize::MAX),
        // The names of its Jobs are 11 characters longer, and a Job's name becomes a label.
        "CronJob" => (Syntax::Subdomain, 52),
        "Job" if !get(object.content, "spec.manualSelector").is_true() => (Syntax::Subdomain, 63),
        kind if is_rbac(kind) || FREELY_NAMED.split(' ').any(|free| free == kind) => (Syntax::PathSegment, usize::MAX),
        _ => (Syntax::Subdomain, usize::MAX),
    };
    if name.len() > longest {
        walk.refuse("invalid_name", &format!("must have at most {longest} characters"));
    } else if !name.is_empty() && !syntax.allows(name) {
        syntax.check(name, walk);
    } else if object.document.is_linted_by_helm && object.item.is_none() {
        check_name_as_helm(object.kind, name, walk);
    }
}

fn is_rbac(kind: &str) -> bool {
    ["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"].iter().any(|own| own.eq_ignore_ascii_case(kind))
}

/// `helm lint` is stricter than the server, and wants a name even beside `generateName`.
pub fn check_name_as_helm(kind: &str, name: &str, walk: &mut Walk<'_>) {
    let syntax = match &kind.to_lowercase()[..] {
        "service" => Syntax::LetterFirstLabel,
        "namespace" => Syntax::Label,
        "certificatesigningrequest" => return,
        _ if is_rbac(kind) => Syntax::PathSegment,
        _ => Syntax::Subdomain,
    };
    if !syntax.allows(name) {
        let message = format!("`helm lint` wants {} to be {}", walk.subject(), syntax.demand());
        walk.add(Part::Value, Diagnostic::warning("invalid_name", message));
    }
}
