//! Formats of text, as the API server reads them.

use std::net::Ipv6Addr;

use charthouse_template::is_url;

/// What can be said of a text by the `format` of a definition's schema.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Fits,
    /// It has the outline of the format, whose details are not checked.
    MayFit,
    Misfits,
}

/// The server ignores a format that it does not know, and the dashes in a format's name.
pub fn judge(format: &str, text: &str) -> Verdict {
    let exactly = |fits| if fits { Verdict::Fits } else { Verdict::Misfits };
    let roughly = |fits| if fits { Verdict::MayFit } else { Verdict::Misfits };
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    match &format.replace('-', "")[..] {
        "ipv4" => exactly(is_ip(text) && text.contains('.')),
        "ipv6" => exactly(is_ip(text) && text.contains(':')),
        "cidr" => exactly(is_cidr(text)),
        "date" => exactly(is_date(text)),
        "datetime" => roughly(is_date_time(text)),
        "byte" => roughly(is_base64(text.as_bytes())),
        "duration" => roughly(is_duration(text)),
        "uri" => roughly(text == "*" || (text.contains(':') || text.starts_with('/')) && is_url(text.as_bytes())),
        "email" => roughly(text.rsplit_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty())),
        "hostname" => roughly(is_host_name(text)),
        "uuid" | "uuid3" | "uuid4" | "uuid5" => roughly(hex_digits(text, "-") == Some(32)),
        "mac" => roughly(matches!(hex_digits(text, ":-."), Some(12 | 16 | 40))),
        "bsonobjectid" => exactly(hex_digits(text, "") == Some(24)),
        "hexcolor" => exactly(matches!(hex_digits(text.strip_prefix('#').unwrap_or(text), ""), Some(3 | 6))),
        "rgbcolor" => roughly(text.starts_with("rgb(")),
        "isbn" | "isbn10" | "isbn13" | "creditcard" | "ssn" => roughly(has_digit),
        // Only some versions know these.
        "k8sshortname" | "k8slongname" => Verdict::MayFit,
        _ => Verdict::Fits,
    }
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn hex_digits(text: &str, separators: &str) -> Option<usize> {
    let mut digits = text.chars().filter(|&c| !separators.contains(c));
    digits.try_fold(0, |count, c| c.is_ascii_hexdigit().then_some(count + 1))
}

/// Unlike the standard library, the server takes numbers with leading zeros.
pub fn is_ip(text: &str) -> bool {
    let is_byte = |part| number(part).is_some_and(|byte| byte < 256);
    text.parse::<Ipv6Addr>().is_ok() || (text.split('.').count() == 4 && text.split('.').all(is_byte))
}

pub fn is_cidr(text: &str) -> bool {
    let Some((address, length)) = text.split_once('/') else { return false };
    is_ip(address) && number(length).is_some_and(|length| length <= if address.contains(':') { 128 } else { 32 })
}

fn is_date(text: &str) -> bool {
    let [year, month, day] = text.split('-').collect::<Vec<_>>()[..] else { return false };
    let is_leap = number(year).is_some_and(|year| year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
    let days = match number(month) {
        Some(2) => 28 + u32::from(is_leap),
        Some(4 | 6 | 9 | 11) => 30,
        Some(1..=12) => 31,
        _ => 0,
    };
    [year.len(), month.len(), day.len()] == [4, 2, 2]
        && number(year).is_some()
        && number(day).is_some_and(|day| (1..=days).contains(&day))
}

fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    let date = parts.next().unwrap_or_default();
    let time = parts.next().unwrap_or_default();
    let is_below = |at: usize, end| time.get(at..at + 2).and_then(number).is_some_and(|part| part < end);
    let has_zone = time.ends_with(['Z', 'z']) || time.contains(['+', '-']);
    is_date(date) && is_below(0, 24) && is_below(3, 60) && is_below(6, 60) && has_zone
}

/// The server is content with a number and the start of a unit anywhere in the text.
fn is_duration(text: &str) -> bool {
    let is_unit =
        |rest: &str| rest.trim_start_matches('.').trim_start().starts_with(|c| "nuµμmshdwNUMSHDW".contains(c));
    matches!(text, "0" | "+0" | "-0") || text.split(|c: char| c.is_ascii_digit()).skip(1).any(is_unit)
}

fn is_host_name(text: &str) -> bool {
    // Symbols count as letters.
    let is_letter = |c: char| c.is_ascii_alphanumeric() || !c.is_ascii() || "-$+<=>^`|~".contains(c);
    let is_label = |label: &str| (1..64).contains(&label.len()) && label.chars().all(is_letter);
    text.len() < 256 && text.split('.').all(is_label)
}

/// With padding; line breaks do not count.
pub fn is_base64(text: &[u8]) -> bool {
    let symbols: Vec<u8> = text.iter().copied().filter(|byte| !matches!(byte, b'\r' | b'\n')).collect();
    let digits = symbols.strip_suffix(b"==").or(symbols.strip_suffix(b"=")).unwrap_or(&symbols);
    symbols.len().is_multiple_of(4)
        && digits.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
}
