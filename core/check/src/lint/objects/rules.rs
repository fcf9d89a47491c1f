//! The rules that `kubernetes/rules.txt` names.

use charthouse_model::{Diagnostic, nearest};
use charthouse_value::Value;

use super::entries;
use super::flaw::{Part, Step, Walk, as_integer, as_number};
use super::names::{self, Syntax};
use crate::lint::findings::suggest;
use crate::lint::utf8;

pub fn is_required(rules: &str) -> bool {
    rules.starts_with("required")
}

pub fn is_absent(value: Value<'_>) -> bool {
    matches!(value, Value::Nil | Value::Str(b"")) || matches!(value, Value::List(list) if list.is_empty())
}

/// A value of the wrong type passes, as that is reported by itself.
pub fn check<'r>(rules: &str, value: Value<'r>, walk: &mut Walk<'r>) {
    if rules.is_empty() || is_absent(value) {
        return;
    }
    let text = value.as_str().map(utf8);
    for rule in rules.split(',') {
        match (rule, text, as_integer(value)) {
            ("natural" | "count", _, Some(..0)) => walk.refuse("invalid_field", "must not be negative"),
            ("count", Some(text), _) if text.strip_suffix('%').is_none_or(|number| number.parse::<u64>().is_err()) => {
                walk.refuse("invalid_field", "wants an integer without quotes, or a percentage");
            }
            ("optional-port", _, Some(0)) => {}
            ("port" | "optional-port", _, Some(..1 | 65536..)) => {
                walk.refuse("invalid_field", "must be from 1 to 65535")
            }
            // A number in quotes is a port's name, where a field takes names at all.
            ("port" | "optional-port", Some(text), _) if takes_port_names(walk) => Syntax::PortName.check(text, walk),
            ("port-name", Some(text), _) => Syntax::PortName.check(text, walk),
            ("label", Some(text), _) => Syntax::Label.check(text, walk),
            ("subdomain", Some(text), _) => Syntax::Subdomain.check(text, walk),
            ("host", Some(text), _) => Syntax::Subdomain.check(text.strip_prefix("*.").unwrap_or(text), walk),
            ("labels", ..) => names::check_labels(value, walk),
            ("metadata", ..) => names::check_metadata(value, walk),
            ("keys", ..) => entries(value).for_each(|(key, _)| Syntax::FileName.check_key(key, "invalid_name", walk)),
            _ if rule.contains('|') => check_choice(rule, value, walk),
            _ => {}
        }
    }
}

/// `port` takes names in probes and network policies, but not in a Service's list of ports.
fn takes_port_names(walk: &Walk<'_>) -> bool {
    match walk.path[..] {
        [Step::Key("spec"), Step::Key("ports"), _, Step::Key(key)] => key == "targetPort",
        [.., Step::Key(key)] => key == "port",
        _ => false,
    }
}

fn check_choice<'r>(choices: &str, value: Value<'r>, walk: &mut Walk<'r>) {
    match value {
        Value::List(list) => {
            for (index, item) in list.iter().enumerate().filter(|(_, item)| item.as_str().is_some()) {
                walk.within(Step::Index(index), |walk| check_choice(choices, item, walk));
            }
        }
        Value::Str(text) if choices.split('|').all(|choice| choice.as_bytes() != text) => {
            let message = format!("{} must be one of {}", walk.subject(), choices.replace('|', ", "));
            let near = nearest(utf8(text), choices.split('|'));
            walk.add(Part::Value, suggest(Diagnostic::error("invalid_field", message), near));
        }
        _ => {}
    }
}

/// With padding; line breaks do not count.
pub fn is_base64(text: &[u8]) -> bool {
    let symbols: Vec<u8> = text.iter().copied().filter(|byte| !matches!(byte, b'\r' | b'\n')).collect();
    let digits = symbols.strip_suffix(b"==").or(symbols.strip_suffix(b"=")).unwrap_or(&symbols);
    symbols.len().is_multiple_of(4)
        && digits.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
}

/// The size of an amount such as `100m` or `1.5Gi`.
pub fn quantity(value: Value<'_>) -> Option<f64> {
    let Some(text) = value.as_str() else { return as_number(value) };
    let text = Some(utf8(text).trim()).filter(|text| !text.is_empty())?;
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = match &unsigned[..unsigned.len() - suffix.len()] {
        // The server reads a unit alone as none of it.
        "" | "." => 0.0,
        digits => digits.parse::<f64>().ok()?,
    };
    let power = |units: &str| (1..).zip(units.split(' ')).find(|&(_, unit)| unit == suffix).map(|(power, _)| power);
    let factor = match (power("n u m  k M G T P E"), power("Ki Mi Gi Ti Pi Ei")) {
        (Some(power), _) => 1000_f64.powi(power - 4),
        (_, Some(power)) => 1024_f64.powi(power),
        _ => 10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    Some(if text.starts_with('-') { -number * factor } else { number * factor })
}
