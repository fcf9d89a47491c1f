//! The addresses that `helm lint` accepts in `Chart.yaml`.

use std::net::Ipv6Addr;

use charthouse_template::is_url;

const SCHEMES: [&str; 7] = ["http", "https", "ftp", "tcp", "udp", "ws", "wss"];

fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || ('\u{A0}'..='\u{FFEF}').contains(&c)
}

fn is_letter_or_digit(c: char) -> bool {
    is_letter(c) || c.is_ascii_digit()
}

/// Whether `text` has an `edge` at each end, and otherwise only letters, digits and `inner`.
fn is_word(text: &str, edge: fn(char) -> bool, inner: &str) -> bool {
    text.starts_with(edge) && text.ends_with(edge) && text.chars().all(|c| is_letter_or_digit(c) || inner.contains(c))
}

pub fn is_email(text: &str) -> bool {
    let Some((user, domain)) = text.rsplit_once('@') else { return false };
    let is_atom = |atom: &str| {
        !atom.is_empty() && atom.chars().all(|c| is_letter_or_digit(c) || "!#$%&'*+-/=?^_`{|}~".contains(c))
    };
    let quoted = user.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let Some((names, top)) = domain.strip_suffix('.').unwrap_or(domain).rsplit_once('.') else { return false };
    quoted.map_or_else(|| user.split('.').all(is_atom), |inner| !inner.contains(['"', '\\', '\n']))
        && is_word(names, is_letter_or_digit, "-._~")
        && is_word(top, is_letter, "-_~")
}

/// A URL with any scheme.
pub fn is_absolute_url(text: &str) -> bool {
    let is_scheme = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    text.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) && is_url(text.as_bytes())
}

/// A host and perhaps more, with one of a few schemes or none.
pub fn is_web_address(text: &str) -> bool {
    let parses = match (text.contains("://"), text.contains(':')) {
        (true, _) => is_url(text.as_bytes()),
        (false, true) => is_url(format!("http://{text}").as_bytes()),
        (false, false) => text.contains('.') && is_url(text.as_bytes()),
    };
    let rest = text.split_once("://").filter(|(scheme, _)| SCHEMES.contains(scheme)).map_or(text, |(_, rest)| rest);
    let mut after_user = rest.match_indices('@').filter(|&(at, _)| at > 0).map(|(at, _)| &rest[at + 1..]);
    parses
        && (4..2083).contains(&text.chars().count())
        && !text.starts_with('.')
        && !text.contains(|c: char| c.is_ascii_whitespace())
        && (starts_with_host(rest) || after_user.any(starts_with_host))
}

fn starts_with_host(text: &str) -> bool {
    let authority = text.split(['/', '?', '#']).next().unwrap_or_default();
    let is_port = |port: &str| (1..=5).contains(&port.len()) && port.bytes().all(|byte| byte.is_ascii_digit());
    let host = authority.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(authority, |(host, _)| host);
    match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => address.parse::<Ipv6Addr>().is_ok(),
        None => host.strip_suffix('.').unwrap_or(host).split('.').all(|name| is_word(name, is_letter_or_digit, "-_")),
    }
}
