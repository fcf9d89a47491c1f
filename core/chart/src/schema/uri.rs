//! URIs and JSON pointers in schemas. What counts as a URI is what Go's `net/url` accepts.

use std::borrow::Cow;

use charthouse_template::is_url;
use charthouse_value::Value;

/// A URI reference without its fragment. A query keeps its `?`.
struct Parts<'t> {
    scheme: Option<&'t str>,
    authority: Option<&'t str>,
    path: &'t str,
    query: &'t str,
}

impl<'t> Parts<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let (text, _) = split_fragment(is_url(text.as_bytes()).then_some(text)?);
        let (text, query) = text.split_at(text.find('?').unwrap_or(text.len()));
        let (scheme, rest) = match text.split_once(':').filter(|(first, _)| !first.contains('/')) {
            Some((scheme, rest)) => (Some(scheme), rest),
            None => (None, text),
        };
        let (authority, path) = match rest.strip_prefix("//").filter(|rest| scheme.is_some() || !rest.starts_with('/'))
        {
            Some(rest) => {
                let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                (Some(has_plain_host(authority).then_some(authority)?), path)
            }
            None => (None, rest),
        };
        Some(Self { scheme, authority, path, query })
    }

    /// Such as `urn:a:b`, which has no hierarchy.
    fn is_opaque(&self) -> bool {
        self.scheme.is_some() && self.authority.is_none() && !self.path.starts_with('/')
    }
}

/// Helm's validator is stricter than Go about colons: an IPv6 address needs brackets, and may have no zone.
fn has_plain_host(authority: &str) -> bool {
    let host = authority.rsplit('@').next().unwrap_or_default();
    if host.starts_with('[') { !host.contains('%') } else { host.matches(':').count() < 2 }
}

pub fn is_absolute(text: &str) -> bool {
    Parts::parse(text).is_some_and(|parts| parts.scheme.is_some())
}

pub fn is_reference(text: &str) -> bool {
    !text.contains('\\') && Parts::parse(text).is_some()
}

/// Helm only checks that braces pair up within each segment of the path.
pub fn is_template(text: &str) -> bool {
    let pairs_up = |segment: &str| {
        let mut braces = decode(segment).unwrap_or_default().into_owned();
        braces.retain(|byte| b"{}".contains(byte));
        braces.chunks(2).all(|pair| pair == b"{}")
    };
    // It skips a path that is escaped as Go would escape it.
    let needs_escape = |c: char| !c.is_ascii_alphanumeric() && !"-_.~$&+,/:;=@%".contains(c);
    let is_checked = |parts: &Parts<'_>| !parts.is_opaque() && parts.path.contains(needs_escape);
    Parts::parse(text).is_some_and(|parts| !is_checked(&parts) || parts.path.split('/').all(pairs_up))
}

pub fn split_fragment(text: &str) -> (&str, &str) {
    text.split_once('#').unwrap_or((text, ""))
}

/// A URL that is fit for a message.
pub fn without_credentials(url: &str) -> String {
    match Parts::parse(url).and_then(|parts| parts.authority?.rsplit_once('@')) {
        Some((user, _)) => url.replacen(&format!("{user}@"), "", 1),
        None => url.to_owned(),
    }
}

/// Undoes percent escapes, if all are sound.
pub fn decode(text: &str) -> Option<Cow<'_, [u8]>> {
    let Some((start, rest)) = text.split_once('%') else { return Some(text.as_bytes().into()) };
    let mut out = Vec::from(start);
    for piece in rest.split('%') {
        let (hex, plain) = piece.split_at_checked(2).filter(|(hex, _)| !hex.starts_with('+'))?;
        out.push(u8::from_str_radix(hex, 16).ok()?);
        out.extend(plain.bytes());
    }
    Some(out.into())
}

/// Resolves a reference against an absolute URI, as in RFC 3986. Neither has a fragment.
pub fn join(base: &str, reference: &str) -> Option<String> {
    let (base, relative) = (Parts::parse(base)?, Parts::parse(reference)?);
    let scheme = relative.scheme.or(base.scheme)?.to_ascii_lowercase();
    if relative.is_opaque() {
        return Some(format!("{scheme}:{}{}", relative.path, relative.query));
    }
    // Helm resolves any relative reference against a URN to the URN itself.
    if base.is_opaque() && relative.scheme.is_none() {
        return Some(format!("{scheme}:{}{}", base.path, relative.query));
    }
    let is_whole = relative.scheme.is_some() || relative.authority.is_some();
    let authority = if is_whole { relative.authority } else { base.authority }.unwrap_or_default();
    let path = match relative.path {
        path if is_whole || path.starts_with('/') => path.to_owned(),
        "" => base.path.to_owned(),
        path => format!("{}/{path}", base.path.rsplit_once('/').map_or("", |(folder, _)| folder)),
    };
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => _ = segments.pop(),
            name => segments.push(name),
        }
    }
    segments.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
    let path: String = segments.into_iter().flat_map(|segment| ["/", segment]).collect();
    Some(format!("{scheme}://{authority}{path}{}", relative.query))
}

/// The part of a value that one token of a JSON pointer names.
pub fn follow_token<'a>(value: Value<'a>, token: &[u8]) -> Option<Value<'a>> {
    let token = str::from_utf8(token).ok()?;
    match value {
        Value::Map(map) if !token.contains('~') => map.dict.get(token),
        Value::Map(map) if token.split('~').skip(1).all(|rest| rest.starts_with(['0', '1'])) => {
            map.dict.get(token.replace("~1", "/").replace("~0", "~").as_str())
        }
        Value::List(list) => list.get(token.parse().ok()?),
        _ => None,
    }
}
