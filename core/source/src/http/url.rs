//! The URLs that can be fetched.

use std::fmt;

use charthouse_model::Result;
use http::Uri;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::invalid;

/// What people write in a path, and a request line cannot hold.
const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}').add(b'^');

/// An `http` or `https` URL. It shows neither its password nor its query, where tokens travel.
#[derive(Clone)]
pub struct Url {
    uri: Uri,
    /// The user and password before the host.
    pub login: Option<(String, String)>,
}

pub fn is_url(text: &str) -> bool {
    let scheme = text.split_once("://").map_or("", |(scheme, _)| scheme);
    scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
}

/// Any text that was meant as a URL, fit for a message.
pub fn redacted(text: &str) -> String {
    let (scheme, rest) = text.split_at(text.find("://").map_or(0, |at| at + 3));
    // A password with a `/` in it makes the URL malformed, and then any `@` may end it.
    let is_sound = Url::read(text).is_some();
    let login_ends = if is_sound { rest.find(['/', '?']).unwrap_or(rest.len()) } else { rest.len() };
    let rest = match rest[..login_ends].rfind('@').map(|at| (&rest[..at], &rest[at + 1..])) {
        Some((before, after)) if is_sound || before.contains(':') && !after.starts_with("sha256:") => after,
        _ => rest,
    };
    format!("{scheme}{}", rest.split('?').next().unwrap_or_default())
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        Self::read(text.trim()).ok_or_else(|| invalid(format!("{:?} is not an http or https URL", redacted(text))))
    }

    fn read(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split('#').next()?.split_once("://").filter(|_| is_url(text))?;
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (login, host) = authority.rsplit_once('@').map_or((None, authority), |(login, host)| (Some(login), host));
        let (slash, path) = (if path.starts_with('/') { "" } else { "/" }, utf8_percent_encode(path, UNSAFE));
        let uri: Uri = format!("{}://{}{slash}{path}", scheme.to_lowercase(), host.to_lowercase()).parse().ok()?;
        let port = host.get(uri.host().filter(|name| !name.is_empty())?.len()..)?;
        let login = login.map(|login| login.split_once(':').unwrap_or((login, "")));
        let login = login.map(|(user, password)| (decoded(user), decoded(password)));
        (port.len() <= 1 || uri.port_u16().is_some()).then_some(Self { uri, login })
    }

    pub fn uri(&self) -> &Uri {
        &self.uri
    }

    pub fn is_secure(&self) -> bool {
        self.uri.scheme_str() == Some("https")
    }

    fn port(&self) -> u16 {
        self.uri.port_u16().unwrap_or(if self.is_secure() { 443 } else { 80 })
    }

    /// Whether credentials for this URL may go to `other`: the same server, or its usual move to TLS.
    pub fn trusts(&self, other: &Self) -> bool {
        let (from, to) = ((self.is_secure(), self.port()), (other.is_secure(), other.port()));
        self.uri.host() == other.uri.host() && (from == to || (from, to) == ((false, 80), (true, 443)))
    }

    /// Whether `other` is this folder or lies below it.
    pub fn contains(&self, other: &Self) -> bool {
        let rest = other.uri.path().strip_prefix(self.uri.path().trim_end_matches('/'));
        self.trusts(other) && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn is_same_folder(&self, other: &Self) -> bool {
        self.contains(other) && other.contains(self)
    }

    /// Resolves a reference, as a redirect does.
    pub fn join(&self, reference: &str) -> Result<Self> {
        let joined = charthouse_chart::join_url(&self.uri.to_string(), reference.split('#').next().unwrap_or_default());
        Self::parse(joined.as_deref().unwrap_or(reference))
    }

    /// A file of the repository at this URL. As in Helm, a relative one gets the repository's query.
    pub fn file(&self, reference: &str) -> Result<Self> {
        if reference.contains("://") {
            return Self::parse(reference);
        }
        let file = Self::parse(&format!("{}/", self.to_string().trim_end_matches('/')))?.join(reference)?;
        self.uri.query().map_or(Ok(file.clone()), |query| Self::parse(&format!("{file}?{query}")))
    }

    /// The file whose name is longer by `suffix`.
    pub fn with_suffix(&self, suffix: &str) -> Result<Self> {
        let query = self.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        Ok(Self { login: self.login.clone(), ..Self::parse(&format!("{self}{suffix}{query}"))? })
    }

    pub fn with_parameters(&self, pairs: &[(&str, &str)]) -> Result<Self> {
        let mut query = form_urlencoded::Serializer::new(self.uri.query().unwrap_or_default().to_owned());
        Self::parse(&format!("{self}?{}", query.extend_pairs(pairs).finish()))
    }

    /// The last part of the path, if a file can have that name.
    pub fn file_name(&self) -> Option<String> {
        let path = decoded(self.uri.path());
        let name = path.rsplit(['/', '\\', ':']).next()?;
        (!name.is_empty() && !name.starts_with('.') && !name.contains(char::is_control)).then(|| name.to_owned())
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = self.uri.authority().map_or("", |authority| authority.as_str());
        write!(f, "{}://{host}{}", self.uri.scheme_str().unwrap_or_default(), self.uri.path())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        Url::parse(text).unwrap()
    }

    #[test]
    fn files_of_a_repository_keep_its_query() {
        let file = |base, reference| url(base).file(reference).unwrap().uri.to_string();
        assert_eq!(file("http://h/charts?key=1", "a b.tgz"), "http://h/charts/a%20b.tgz?key=1");
        assert_eq!(file("http://h/a%2Fb/", "../c.tgz"), "http://h/c.tgz");
        assert_eq!(file("http://h/charts?key=1", "https://other/c.tgz"), "https://other/c.tgz");
    }

    #[test]
    fn credentials_stay_with_their_server() {
        let trusts = |from, to| url(from).trusts(&url(to));
        assert!(trusts("https://H/a", "https://h:443/b") && trusts("http://h", "https://h"));
        assert!(!trusts("https://h", "http://h") && !trusts("https://h", "https://h:8443"));
        assert!(!trusts("https://h", "https://sub.h") && !trusts("https://h", "https://h@other"));
    }

    #[test]
    fn secrets_and_paths_stay_out_of_names() {
        assert_eq!(url("https://me:p%40ss@h/a?token=1").to_string(), "https://h/a");
        assert_eq!(
            Url::parse("https://me:pa/ss@h/a").err().unwrap().message,
            r#""https://h/a" is not an http or https URL"#
        );
        assert_eq!(url("http://h/..%2F..%2Fa.tgz").file_name().as_deref(), Some("a.tgz"));
        assert_eq!(url("http://h/a/%2E%2E").file_name(), None);
    }
}
