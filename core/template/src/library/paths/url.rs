//! `urlParse` and `urlJoin`, after Go's `net/url`.

use std::net::Ipv6Addr;

use charthouse_value::{Dict, Fault, Outcome, Value};

use super::write_percent_encoded;
use crate::Runtime;
use crate::function::Args;

// The punctuation that each part holds unescaped, besides `-_.~`.
const IN_HOST: &[u8] = b"!$&'()*+,;=:[]<>\"";
const IN_USER: &[u8] = b"$&+,;=";
const IN_PATH: &[u8] = b"$&+,/:;=@";
const IN_FRAGMENT: &[u8] = b"$&+,/:;=?@!()*";
/// What parsing tolerates before the `@`.
const BEFORE_HOST: &[u8] = b"!$&'()*+,;=:%@";

/// The host, path and fragment are decoded; the rest is as a URL spells it.
#[derive(Default)]
struct Url {
    scheme: Vec<u8>,
    opaque: Vec<u8>,
    userinfo: Option<Vec<u8>>,
    host: Vec<u8>,
    path: Vec<u8>,
    query: Vec<u8>,
    fragment: Vec<u8>,
}

pub fn url_parse<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    runtime.heap.spend(args.str(0).len() + 16)?;
    let url = parse(args.str(0))?;
    let parts: [(&str, &[u8]); 8] = [
        ("scheme", &url.scheme),
        ("host", &url.host),
        ("hostname", hostname(&url.host)),
        ("path", &url.path),
        ("query", &url.query),
        ("opaque", &url.opaque),
        ("fragment", &url.fragment),
        ("userinfo", url.userinfo.as_deref().unwrap_or_default()),
    ];
    Ok(Dict::from_entries(runtime.heap, parts.map(|(key, text)| (key, Value::string(runtime.heap, text)))).into())
}

pub fn url_join<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let part = |key: &str| match args.map(0).dict.get(key).unwrap_or(Value::EMPTY) {
        Value::Str(text) => runtime.heap.spend(text.len()).map(|()| text.to_vec()),
        other => Err(Fault::new(format!("the URL's {key} must be a string, not {}", other.type_name()))),
    };
    // Sprig reads the user by parsing a whole URL, so a `/`, `?` or `#` in it makes it vanish or fail.
    let userinfo = match &part("userinfo")?[..] {
        [] => None,
        text => parse(&[b"proto://", text, b"@host"].concat())?.userinfo,
    };
    let url = Url {
        scheme: part("scheme")?,
        opaque: part("opaque")?,
        userinfo,
        host: part("host")?,
        path: part("path")?,
        query: part("query")?,
        fragment: part("fragment")?,
    };
    runtime.build_string(|out| {
        url.write(out);
        Ok(())
    })
}

impl Url {
    fn write(&self, out: &mut Vec<u8>) {
        if !self.scheme.is_empty() {
            out.extend_from_slice(&self.scheme);
            out.push(b':');
        }
        if self.opaque.is_empty() {
            self.write_hierarchy(out)
        } else {
            out.extend_from_slice(&self.opaque)
        }
        if !self.query.is_empty() {
            out.push(b'?');
            out.extend_from_slice(&self.query);
        }
        if !self.fragment.is_empty() {
            out.push(b'#');
            write_percent_encoded(out, &self.fragment, IN_FRAGMENT);
        }
    }

    fn write_hierarchy(&self, out: &mut Vec<u8>) {
        let (has_host, has_path) = (!self.host.is_empty(), !self.path.is_empty());
        if has_host || self.userinfo.is_some() || (has_path && !self.scheme.is_empty()) {
            out.extend_from_slice(b"//");
        } else if looks_like_scheme(&self.path) {
            out.extend_from_slice(b"./");
        }
        if let Some(userinfo) = &self.userinfo {
            out.extend_from_slice(userinfo);
            out.push(b'@');
        }
        write_percent_encoded(out, &self.host, IN_HOST);
        if has_host && has_path && !self.path.starts_with(b"/") {
            out.push(b'/');
        }
        write_percent_encoded(out, &self.path, if self.path == b"*" { b"*" } else { IN_PATH });
    }
}

fn invalid(problem: &str) -> Fault {
    Fault::new(format!("invalid URL: {problem}"))
}

fn split_first(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    memchr::memchr(separator, text).map(|at| (&text[..at], &text[at + 1..]))
}

fn split_last(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    memchr::memrchr(separator, text).map(|at| (&text[..at], &text[at + 1..]))
}

fn looks_like_scheme(path: &[u8]) -> bool {
    memchr::memchr2(b':', b'/', path).is_some_and(|at| path[at] == b':')
}

fn is_among(byte: u8, punctuation: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || punctuation.contains(&byte)
}

fn is_port(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit)
}

fn hostname(host: &[u8]) -> &[u8] {
    let name = split_last(host, b':').filter(|(_, port)| is_port(port)).map_or(host, |(name, _)| name);
    if let [b'[', address @ .., b']'] = name { address } else { name }
}

/// Whether Go's `url.Parse` accepts the text.
pub fn is_url(text: &[u8]) -> bool {
    parse(text).is_ok()
}

fn parse(text: &[u8]) -> Outcome<Url> {
    let (text, fragment) = split_first(text, b'#').unwrap_or((text, b""));
    if text.iter().any(u8::is_ascii_control) {
        return Err(invalid("it holds a control character"));
    }
    let (text, query) = split_first(text, b'?').unwrap_or((text, b""));
    let is_scheme = |name: &[u8]| {
        name.first().is_some_and(u8::is_ascii_alphabetic)
            && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
    };
    let (scheme, rest) = split_first(text, b':').filter(|(name, _)| is_scheme(name)).unwrap_or((b"", text));
    let mut url = Url { scheme: scheme.to_ascii_lowercase(), query: query.to_vec(), ..Url::default() };
    url.fragment = decode(fragment, |_| true)?;
    match rest {
        [b'/', b'/', rest @ ..] if !scheme.is_empty() || !rest.starts_with(b"/") => {
            let (authority, path) = rest.split_at(memchr::memchr(b'/', rest).unwrap_or(rest.len()));
            let user_and_host = split_last(authority, b'@');
            url.host = parse_host(user_and_host.map_or(authority, |(_, host)| host), &url.scheme)?;
            url.userinfo = user_and_host.map(|(user, _)| normalize_userinfo(user)).transpose()?;
            url.path = decode(path, |_| true)?;
        }
        _ if !scheme.is_empty() && !rest.starts_with(b"/") => url.opaque = rest.to_vec(),
        _ if looks_like_scheme(rest) => return Err(invalid("what stands before the first colon is no scheme")),
        _ => url.path = decode(rest, |_| true)?,
    }
    Ok(url)
}

/// Decodes each `%XX`, which must stand for a byte that `may_be_escaped`.
fn decode(text: &[u8], may_be_escaped: fn(u8) -> bool) -> Outcome<Vec<u8>> {
    let mut pieces = text.split(|&byte| byte == b'%');
    let mut decoded = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let code = piece.get(..2).and_then(|digits| charthouse_value::format::parse_uint(digits, 16));
        let byte = code.map(|code| code as u8).filter(|&byte| may_be_escaped(byte));
        decoded.push(byte.ok_or_else(|| invalid("a % does not begin an escape that may stand there"))?);
        decoded.extend_from_slice(&piece[2..]);
    }
    Ok(decoded)
}

fn normalize_userinfo(text: &[u8]) -> Outcome<Vec<u8>> {
    if !text.iter().all(|&byte| is_among(byte, BEFORE_HOST)) {
        return Err(invalid("the user or password holds a character that must be escaped"));
    }
    let mut normal = Vec::new();
    for part in text.splitn(2, |&byte| byte == b':') {
        write_percent_encoded(&mut normal, &decode(part, |_| true)?, IN_USER);
        normal.push(b':');
    }
    normal.pop();
    Ok(normal)
}

fn parse_host(text: &[u8], scheme: &[u8]) -> Outcome<Vec<u8>> {
    let is_allowed = |&byte: &u8| byte != b'[' && (byte == b'%' || !byte.is_ascii() || is_among(byte, IN_HOST));
    if !text.strip_prefix(b"[").unwrap_or(text).iter().all(is_allowed) {
        return Err(invalid("the host holds a character that a host cannot"));
    }
    if let [b'[', bracketed @ ..] = text {
        return parse_ipv6_host(bracketed);
    }
    // Other schemes may list several hosts, each with a port.
    let split = if matches!(scheme, b"http" | b"https") { split_first } else { split_last };
    if split(text, b':').is_some_and(|(_, port)| !is_port(port)) {
        return Err(invalid("the port is not a number"));
    }
    decode(text, |byte| byte == b'%' || !byte.is_ascii())
}

/// Reads what follows the `[` of `[fe80::1%25eth0]:80`.
fn parse_ipv6_host(text: &[u8]) -> Outcome<Vec<u8>> {
    let (inside, port) = split_last(text, b']').ok_or_else(|| invalid("the host lacks its ]"))?;
    if !(port.is_empty() || port.strip_prefix(b":").is_some_and(is_port)) {
        return Err(invalid("the port is not a number"));
    }
    let (address, zone) = inside.split_at(memchr::memmem::find(inside, b"%25").unwrap_or(inside.len()));
    if zone == b"%25" || !str::from_utf8(address).is_ok_and(|address| address.parse::<Ipv6Addr>().is_ok()) {
        return Err(invalid("the host in brackets is not an IPv6 address"));
    }
    let zone = decode(zone, |byte| matches!(byte, b'%' | b' ') || is_among(byte, IN_HOST))?;
    Ok([b"[", address, &zone, b"]", port].concat())
}
