//! Quantities, and the units in them that the server accepts but nobody means.

use charthouse_value::Value;

use super::flaw::{Walk, as_number};
use crate::lint::basics::utf8;

/// No process runs in less memory, so a smaller amount has lost its unit.
const LEAST_MEMORY: f64 = 65536.0;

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

pub fn check_resource(name: &str, value: Value<'_>, walk: &mut Walk<'_>) {
    let text = utf8(value.as_str().unwrap_or_default());
    let amount = quantity(value).unwrap_or(0.0);
    let has_unit = text.ends_with(|c: char| c.is_ascii_alphabetic());
    match name {
        "cpu" if has_unit && amount >= 1e6 => {
            walk.warn("wrong_unit", "asks for millions of processors; thousandths of one are written as 500m");
        }
        "memory" if !has_unit && amount > 0.0 && amount < LEAST_MEMORY => {
            walk.warn("wrong_unit", "has no unit, so it counts bytes; write it as 512Mi");
        }
        "memory" | "storage" | "ephemeral-storage" => check_bytes(value, walk),
        _ => {}
    }
}

/// The server itself writes 1.2Gi as 1288490188800m, so only a small amount is a slip.
pub fn check_bytes(value: Value<'_>, walk: &mut Walk<'_>) {
    let is_small = quantity(value).is_some_and(|amount| amount > 0.0 && amount < LEAST_MEMORY);
    if is_small && value.as_str().is_some_and(|text| text.ends_with(b"m")) {
        walk.warn("wrong_unit", "ends in m, which means thousandths of a byte; did you mean Mi?");
    }
}
