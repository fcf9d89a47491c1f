//! The string formats that Helm checks, as loosely as it does. It ignores any other.

use std::net::Ipv6Addr;

use charthouse_template::Pattern;
use charthouse_value::{Heap, Outcome};

use super::uri;

pub struct Format {
    pub name: &'static str,
    /// `None` for `regex`, which is metered.
    test: Option<fn(&str) -> bool>,
}

const fn format(name: &'static str, test: fn(&str) -> bool) -> Format {
    Format { name, test: Some(test) }
}

static FORMATS: &[Format] = &[
    format("date", is_date),
    format("date-time", is_date_time),
    format("duration", is_duration),
    format("email", is_email),
    format("hostname", is_hostname),
    format("ipv4", is_ipv4),
    format("ipv6", is_ipv6),
    format("iri", uri::is_absolute),
    format("iri-reference", uri::is_reference),
    format("json-pointer", is_pointer),
    format("period", is_period),
    Format { name: "regex", test: None },
    format("relative-json-pointer", is_relative_pointer),
    format("semver", is_semver),
    format("time", is_time),
    format("uri", uri::is_absolute),
    format("uri-reference", uri::is_reference),
    format("uri-template", uri::is_template),
    format("uuid", is_uuid),
];

pub fn named(name: &[u8]) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.name.as_bytes() == name)
}

impl Format {
    pub fn accepts(&self, heap: &Heap, text: &[u8]) -> Outcome<bool> {
        heap.spend(text.len() + 10)?;
        self.test.map_or_else(|| is_pattern(heap, text), |test| Ok(test(&String::from_utf8_lossy(text))))
    }
}

pub fn is_pattern(heap: &Heap, text: &[u8]) -> Outcome<bool> {
    match Pattern::new(heap, text) {
        Err(fault) if fault.is_limit() => Err(fault),
        result => Ok(result.is_ok()),
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Digits without a needless zero in front.
fn is_natural(text: &str) -> bool {
    is_digits(text) && (text == "0" || !text.starts_with('0'))
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// A number from 0 to `most`. Helm lets it have a sign.
fn number_up_to(text: &str, most: i32) -> Option<i32> {
    text.parse().ok().filter(|number| (0..=most).contains(number))
}

fn is_date(text: &str) -> bool {
    let parts = Vec::from_iter(text.splitn(3, '-'));
    let field = |index: usize, length, most| {
        number_up_to(parts.get(index).filter(|part| part.len() == length && is_digits(part))?, most)
    };
    let (Some(year), Some(month @ 1..), Some(day @ 1..)) = (field(0, 4, 9999), field(1, 2, 12), field(2, 2, 31)) else {
        return false;
    };
    match month {
        2 => day <= 28 + i32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => day <= 30,
        _ => true,
    }
}

/// The minutes that `hh:mm` stands for.
fn minutes(text: &str) -> Option<i32> {
    let (hours, minutes) = text.split_once(':').filter(|(hours, minutes)| hours.len() == 2 && minutes.len() == 2)?;
    Some(number_up_to(hours, 23)? * 60 + number_up_to(minutes, 59)?)
}

fn is_time(text: &str) -> bool {
    let check = || {
        let (clock, second) = (minutes(text.get(..5)?)?, number_up_to(text.get(5..8)?.strip_prefix(':')?, 60)?);
        let zone = match text[8..].strip_prefix('.').map(split_digits) {
            Some(("", _)) => return None,
            Some((_, zone)) => zone,
            None => &text[8..],
        };
        let utc = match zone.split_at_checked(1)? {
            ("z" | "Z", "") => clock,
            ("+", offset) => (clock - minutes(offset)?).rem_euclid(24 * 60),
            ("-", offset) => clock + minutes(offset)?,
            _ => return None,
        };
        // A leap second ends the day in UTC.
        Some(second < 60 || utc == 24 * 60 - 1)
    };
    check() == Some(true)
}

fn is_date_time(text: &str) -> bool {
    text.split_once(['t', 'T']).is_some_and(|(date, time)| is_date(date) && is_time(time))
}

fn is_duration(text: &str) -> bool {
    let is_in_order = |mut rest: &str, units: &str| {
        for unit in units.chars() {
            let (digits, after) = split_digits(rest);
            rest = after.strip_prefix(unit).filter(|_| !digits.is_empty()).unwrap_or(rest);
        }
        rest.is_empty()
    };
    let Some(text) = text.strip_prefix('P').filter(|text| !text.is_empty()) else { return false };
    match text.split_once('T') {
        Some((date, time)) => !time.is_empty() && is_in_order(date, "YMD") && is_in_order(time, "HMS"),
        None => is_in_order(text, "W") || is_in_order(text, "YMD"),
    }
}

fn is_period(text: &str) -> bool {
    let Some((start, end)) = text.split_once('/') else { return false };
    if is_date_time(start) { is_date_time(end) || is_duration(end) } else { is_duration(start) && is_date_time(end) }
}

fn is_ipv4(text: &str) -> bool {
    let is_byte = |part: &str| (part == "0" || !part.starts_with('0')) && number_up_to(part, 255).is_some();
    text.split('.').count() == 4 && text.split('.').all(is_byte)
}

fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

fn is_hostname(text: &str) -> bool {
    let text = text.strip_suffix('.').unwrap_or(text);
    let is_label =
        |label: &str| is_word(label) && label.len() <= 63 && !label.starts_with('-') && !label.ends_with('-');
    text.len() <= 253 && text.split('.').all(is_label)
}

fn is_email(text: &str) -> bool {
    let Some((local, domain)) = text.rsplit_once('@') else { return false };
    let is_atom = |atom: &[u8]| {
        !atom.is_empty()
            && atom.iter().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-/=?^_`{|}~".contains(byte))
    };
    // Helm accepts an empty local part.
    let local_is_sound = match local.as_bytes() {
        [] => true,
        [b'"', quoted @ .., b'"'] => !quoted.contains(&b'"') && !quoted.contains(&b'\\'),
        atoms => atoms.split(|&byte| byte == b'.').all(is_atom),
    };
    let domain_is_sound = match domain.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => address.strip_prefix("IPv6:").map_or_else(|| is_ipv4(address), is_ipv6),
        None => is_hostname(domain),
    };
    text.len() <= 254 && local.len() <= 64 && local_is_sound && domain_is_sound
}

fn is_pointer(text: &str) -> bool {
    (text.is_empty() || text.starts_with('/')) && text.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']))
}

fn is_relative_pointer(text: &str) -> bool {
    let (levels, rest) = split_digits(text);
    is_natural(levels) && (rest == "#" || is_pointer(rest))
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

fn is_semver(text: &str) -> bool {
    let (text, build) = text.split_once('+').unwrap_or((text, "0"));
    let (core, pre_release) = text.split_once('-').unwrap_or((text, "0"));
    core.split('.').count() == 3
        && core.split('.').all(is_natural)
        && pre_release.split('.').all(|part| is_word(part) && (is_natural(part) || !is_digits(part)))
        && build.split('.').all(is_word)
}
