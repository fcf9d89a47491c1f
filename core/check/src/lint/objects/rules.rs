//! The rules that `kubernetes/rules.txt` names.

use charthouse_model::{Diagnostic, nearest};
use charthouse_value::Value;

use super::flaw::{Part, Walk, as_integer};
use super::formats::{is_cidr, is_ip};
use super::lookup::entries;
use super::names::{self, Syntax};
use super::{images, units};
use crate::lint::basics::utf8;
use crate::lint::findings::suggest;
use crate::path::Step;

pub fn is_required(rules: &str) -> bool {
    rules.starts_with("required")
}

pub fn is_absent(value: Value<'_>) -> bool {
    matches!(value, Value::Nil | Value::Str(b"")) || matches!(value, Value::List(list) if list.is_empty())
}

/// A value of the wrong type passes, as that is reported by itself.
pub fn check<'r>(rules: &str, value: Value<'r>, walk: &mut Walk<'r>) {
    match value {
        _ if rules.is_empty() => {}
        // Most fields read an empty text as if it were not there.
        Value::Str(b"") if rules.starts_with("filled") => walk.refuse("invalid_field", "is empty; leave it out"),
        _ if is_absent(value) => {}
        Value::List(list) => {
            for (index, item) in list.iter().enumerate() {
                let item = if item.is_nil() { Value::EMPTY } else { item };
                walk.within(Step::Index(index), |walk| rules.split(',').for_each(|rule| apply(rule, item, walk)));
            }
        }
        _ => rules.split(',').for_each(|rule| apply(rule, value, walk)),
    }
}

fn apply<'r>(rule: &str, value: Value<'r>, walk: &mut Walk<'r>) {
    match (rule, value.as_str(), as_integer(value)) {
        ("labels", ..) => names::check_labels(value, walk),
        ("metadata", ..) => names::check_metadata(value, walk),
        ("keys", ..) => entries(value).for_each(|(key, _)| Syntax::FileName.check_key(key, "invalid_name", walk)),
        ("bytes", ..) => units::check_bytes(value, walk),
        (_, Some(text), _) => check_text(rule, utf8(text), walk),
        (_, _, Some(number)) => check_integer(rule, number, walk),
        _ => {}
    }
}

fn check_integer(rule: &str, number: i64, walk: &mut Walk<'_>) {
    let bounds = || rule.split_once("..").and_then(|(least, most)| Some((least.parse().ok()?, most.parse().ok()?)));
    let predicate = match (rule, number) {
        ("natural" | "count" | "id", ..0) => "must not be negative".to_owned(),
        ("positive", ..1) => "must be at least 1".to_owned(),
        ("id", 0x8000_0000..) => "does not fit 32 bits".to_owned(),
        ("optional-port", 0) => return,
        ("port" | "optional-port", ..1 | 65536..) => "must be from 1 to 65535".to_owned(),
        ("mode", ..0 | 0o1000..) => "must be from 0 to 0777; without its first zero, a mode is not octal".to_owned(),
        _ => match bounds() {
            Some((least, most)) if !(least..=most).contains(&number) => format!("must be from {least} to {most}"),
            _ => return,
        },
    };
    walk.refuse("invalid_field", &predicate);
}

fn check_text(rule: &str, text: &str, walk: &mut Walk<'_>) {
    let percentage = text.strip_suffix('%').and_then(|number| number.parse::<u64>().ok());
    let predicate = match rule {
        // A number in quotes is a port's name, where a field takes names at all.
        "port" | "optional-port" if takes_port_names(walk) => return Syntax::PortName.check(text, walk),
        "port-name" => return Syntax::PortName.check(text, walk),
        "label" => return Syntax::Label.check(text, walk),
        "label-key" => return Syntax::LabelKey.check(text, walk),
        "label-value" => return Syntax::LabelValue.check(text, walk),
        "subdomain" => return Syntax::Subdomain.check(text, walk),
        // The server checks it as the start of a name, which may end in a dash.
        "name-prefix" if !text.ends_with('-') => return Syntax::Subdomain.check(text, walk),
        "host" => return Syntax::Subdomain.check(text.strip_prefix("*.").unwrap_or(text), walk),
        "segment" => return Syntax::PathSegment.check(text, walk),
        "key" => return Syntax::FileName.check(text, walk),
        "image" => return images::check(text, walk),
        "count" if percentage.is_none() => "wants an integer without quotes, or a percentage",
        "share" if percentage > Some(100) => "must be at most 100%",
        "ip" if !is_ip(text) => "is not an IP address",
        "no-ip" if is_ip(text) => "must be a DNS name, not an IP address",
        "cidr" if !is_cidr(text.trim()) => "is not a range of addresses, such as 10.0.0.0/8",
        "absolute" if !text.starts_with('/') => "must start with /",
        "relative" if text.starts_with('/') || text.split('/').any(|part| part == "..") => {
            "must be a relative path without `..`"
        }
        "header" if !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') => {
            "may have only letters, digits and -"
        }
        _ if rule.contains('|') => return check_choice(rule, text, walk),
        _ => return,
    };
    walk.refuse("invalid_field", predicate);
}

/// `port` takes names in probes and network policies, but not in a Service's list of ports.
fn takes_port_names(walk: &Walk<'_>) -> bool {
    match walk.path[..] {
        [Step::Key("spec"), Step::Key("ports"), _, Step::Key(key)] => key == "targetPort",
        [.., Step::Key(key)] => key == "port",
        _ => false,
    }
}

/// `choices` have a | between them.
pub fn check_choice(choices: &str, text: &str, walk: &mut Walk<'_>) {
    if choices.split('|').all(|choice| choice != text) {
        let message = format!("{} must be one of {}", walk.subject(), choices.replace('|', ", "));
        walk.add(Part::Value, suggest(Diagnostic::error("invalid_field", message), nearest(text, choices.split('|'))));
    }
}
