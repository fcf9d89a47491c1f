//! The URLs that can be fetched, and the rules for the credentials that go with them.

use std::cell::Cell;
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::Result;
use percent_encoding::percent_decode_str;
use url::{Host, Position, SyntaxViolation};

use crate::invalid;

/// A user and a password.
#[derive(Clone)]
pub struct BasicAuth {
    pub user: String,
    pub password: String,
}

impl BasicAuth {
    pub fn new(user: &str, password: &str) -> Self {
        Self { user: user.to_owned(), password: password.to_owned() }
    }

    pub(crate) fn of(url: &url::Url) -> Option<Self> {
        let has_login = !url.username().is_empty() || url.password().is_some();
        has_login.then(|| Self { user: decoded(url.username()), password: decoded(url.password().unwrap_or_default()) })
    }

    /// The value of an `Authorization` header.
    pub fn header(&self) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", self.user, self.password)))
    }
}

/// An `http` or `https` URL, or one for a getter. It shows neither its login nor its query, where tokens travel.
#[derive(Clone)]
pub struct Url {
    /// Without the login and the fragment.
    exact: url::Url,
    /// What stood before the host.
    pub login: Option<BasicAuth>,
}

pub fn is_url(text: &str) -> bool {
    let scheme = text.split_once("://").map_or("", |(scheme, _)| scheme);
    scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
}

/// Whether it has a scheme that only a getter can serve, such as `s3` or `git+https`.
pub fn is_getter_url(text: &str) -> bool {
    let scheme = text.split_once("://").map_or("", |(scheme, _)| scheme);
    let is_scheme = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
    is_scheme && scheme != "oci" && !is_url(text)
}

/// Any text that was meant as a URL, fit for a message.
pub fn redacted(text: &str) -> String {
    let (scheme, rest) = text.split_at(text.find("://").map_or(0, |at| at + 3));
    // A password with a `/` in it makes the URL malformed, and then any `@` may end it.
    let is_sound = is_url(text) && url::Url::parse(text).is_ok();
    let login_ends = if is_sound { rest.find(['/', '?']).unwrap_or(rest.len()) } else { rest.len() };
    let rest = match rest[..login_ends].rfind('@').map(|at| (&rest[..at], &rest[at + 1..])) {
        Some((before, after)) if is_sound || before.contains(':') && !after.starts_with("sha256:") => after,
        _ => rest,
    };
    format!("{scheme}{}", rest.split('?').next().unwrap_or_default())
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        Self::resolve(None, text)
    }

    /// As [`Self::parse`], or a getter's URL, in which the login stays.
    pub fn parse_any(text: &str) -> Result<Self> {
        if !is_getter_url(text) {
            return Self::parse(text);
        }
        let exact = url::Url::parse(text).map_err(|_| invalid(format!("{:?} is not a URL", redacted(text))))?;
        Ok(Self { exact, login: None })
    }

    pub fn is_for_getter(&self) -> bool {
        is_getter_url(self.exact.as_str())
    }

    /// Resolves a reference, as a redirect does. The login is not passed on.
    pub fn join(&self, reference: &str) -> Result<Self> {
        Self::resolve(Some(&self.exact), reference)
    }

    fn resolve(base: Option<&url::Url>, text: &str) -> Result<Self> {
        // Like a browser, the parser would take the first part of the path for the host that `https:///a` lacks.
        let lacks_host = Cell::new(false);
        let note = |violation| lacks_host.set(lacks_host.get() || violation == SyntaxViolation::ExpectedDoubleSlash);
        let url = url::Url::options().base_url(base).syntax_violation_callback(Some(&note)).parse(text);
        let url = url.ok().filter(|url| is_url(url.as_str()) && !lacks_host.get());
        let mut url = url.ok_or_else(|| invalid(format!("{:?} is not an http or https URL", redacted(text))))?;
        let login = BasicAuth::of(&url);
        // These fail only where there is no host.
        let _ = url.set_username("").and(url.set_password(None));
        url.set_fragment(None);
        Ok(Self { exact: with_apostrophes(&url, text).unwrap_or(url), login })
    }

    /// With its query.
    pub fn exact(&self) -> &url::Url {
        &self.exact
    }

    /// The host, and the port unless it is the usual one.
    pub fn authority(&self) -> &str {
        &self.exact[Position::BeforeHost..Position::AfterPort]
    }

    pub fn is_secure(&self) -> bool {
        self.exact.scheme() == "https"
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.exact)
    }

    /// Whether credentials for this URL may go to `other`: the same server, or its usual move to TLS.
    pub fn trusts(&self, other: &Self) -> bool {
        let [from, to] = [self, other].map(|url| (url.is_secure(), url.exact.port_or_known_default()));
        if self.is_for_getter() || other.is_for_getter() {
            return (self.exact.scheme(), self.authority()) == (other.exact.scheme(), other.authority());
        }
        self.exact.host() == other.exact.host() && (from == to || [from, to] == [(false, Some(80)), (true, Some(443))])
    }

    /// Whether `other` is this folder or lies below it.
    pub fn contains(&self, other: &Self) -> bool {
        let rest = other.exact.path().strip_prefix(self.exact.path().trim_end_matches('/'));
        self.trusts(other) && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn is_same_folder(&self, other: &Self) -> bool {
        self.contains(other) && other.contains(self)
    }

    /// A file in the folder at this URL. As in Helm, a relative one gets the folder's query.
    pub fn file(&self, reference: &str) -> Result<Self> {
        if reference.contains("://") {
            return Self::parse_any(reference);
        }
        if self.is_for_getter() {
            let mut folder = self.exact.clone();
            folder.set_path(&format!("{}/", self.exact.path().trim_end_matches('/')));
            let mut exact = folder.join(reference).map_err(|_| invalid(format!("{reference:?} is not a URL")))?;
            exact.set_query(self.exact.query());
            return Ok(Self { exact, login: None });
        }
        let file = Self::parse(&format!("{}/", self.to_string().trim_end_matches('/')))?.join(reference)?;
        self.exact.query().map_or(Ok(file.clone()), |query| file.join(&format!("?{query}")))
    }

    /// The file whose name is longer by `suffix`.
    pub fn with_suffix(&self, suffix: &str) -> Self {
        let mut longer = self.clone();
        longer.exact.set_path(&format!("{}{suffix}", self.exact.path()));
        longer
    }

    pub fn with_parameters(&self, pairs: &[(&str, &str)]) -> Self {
        let mut longer = self.clone();
        longer.exact.query_pairs_mut().extend_pairs(pairs);
        longer
    }

    /// The last part of the path, if a file can have that name.
    pub fn file_name(&self) -> Option<String> {
        let path = decoded(self.exact.path());
        let name = path.rsplit(['/', '\\', ':']).next()?;
        (!name.is_empty() && !name.starts_with('.') && !name.contains(char::is_control)).then(|| name.to_owned())
    }
}

pub(crate) fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    }
}

/// `url` with the query as `text` has it, if the two differ in their apostrophes. Like a browser, the parser escapes
/// those, which spoils a signature over the query's bytes. Only the crate's serialised form can put them back.
fn with_apostrophes(url: &url::Url, text: &str) -> Option<url::Url> {
    let (_, query) = text.trim().split('#').next()?.split_once('?')?;
    if !query.contains('\'') || url.query()? != query.replace('\'', "%27") {
        return None;
    }
    let mut parts = url.serialize_internal(serde_json::value::Serializer).ok()?;
    *parts.get_mut(0)? = format!("{}{query}", &url[..Position::BeforeQuery]).into();
    url::Url::deserialize_internal(parts).ok()
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.exact.scheme(), &self.exact[Position::BeforeHost..Position::AfterPath])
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
        let file = |base, reference| url(base).file(reference).unwrap().exact.to_string();
        assert_eq!(file("http://h/charts?key=1", "a b.tgz"), "http://h/charts/a%20b.tgz?key=1");
        assert_eq!(file("http://h/a%2Fb/", "../c.tgz"), "http://h/c.tgz");
        assert_eq!(file("http://h/charts?key=1", "https://other/c.tgz"), "https://other/c.tgz");
    }

    #[test]
    fn no_host_is_guessed() {
        assert!(
            ["https:///charts/a.tgz", "https:/charts", "https:charts", "https://"]
                .iter()
                .all(|text| Url::parse(text).is_err())
        );
    }

    #[test]
    fn a_getter_gets_its_login_but_no_redirect_leads_to_one() {
        let file = Url::parse_any("git+ssh://me:pw@h/repo@charts?ref=v1").unwrap().file("index.yaml").unwrap();
        assert_eq!(file.exact.as_str(), "git+ssh://me:pw@h/repo@charts/index.yaml?ref=v1");
        assert_eq!(file.to_string(), "git+ssh://h/repo@charts/index.yaml");
        assert!(url("http://h").join("s3://h/a").is_err());
        assert!(!url("http://h").trusts(&Url::parse_any("s3://h:80").unwrap()));
    }

    #[test]
    fn a_signed_query_keeps_its_bytes() {
        for query in ["a=b|c&d={1}&e=[2]&f=~^", "sig=a%2Bb%2f%3D&x=%22;y", "name*=UTF-8''a&b=%27"] {
            let moved = url("https://h/a").join(&format!("//store/b?{query}#end")).unwrap();
            assert_eq!(moved.with_suffix(".prov").exact.as_str(), format!("https://store/b.prov?{query}"));
        }
    }

    #[test]
    fn credentials_stay_with_their_server() {
        let trusts = |from, to| url(from).trusts(&url(to));
        assert!(trusts("https://H/a", "https://h:443/b") && trusts("http://h", "https://h"));
        assert!(!trusts("https://h", "http://h") && !trusts("https://h", "https://h:8443"));
        assert!(!trusts("https://h", "https://sub.h") && !trusts("https://h", "https://h@other"));
        assert!(url("https://me:secret@h/a").join("b").unwrap().login.is_none());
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
