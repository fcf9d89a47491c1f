//! Which proxy a request takes, by Go's rules. hyper's matcher, which reqwest uses, knows neither `host:port` nor
//! `*.domain`, and ends a login at its first `@`.

use std::env;
use std::net::IpAddr;

use charthouse_model::Result;
use ipnet::IpNet;
use url::Host;

use crate::{BasicAuth, invalid};

const SOCKS: &str = "socks5h";

/// An HTTP, HTTPS or SOCKS5 proxy. It has no `Display`, as its URL may hold a password.
#[derive(Clone)]
pub struct Proxy(pub(crate) url::Url);

impl Proxy {
    /// `origin` names the setting in a message.
    fn parse(text: &str, origin: &str) -> Result<Self> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
        // Go has a SOCKS proxy resolve names under either scheme.
        let scheme = if scheme.eq_ignore_ascii_case("socks5") { SOCKS } else { scheme };
        let url = url::Url::parse(&format!("{scheme}://{rest}")).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https" | SOCKS) && url.has_host());
        // With a bare `/`, `?` or `#` in the password, the user's name would be taken for the host.
        let mut url = url.filter(|url| !url[url::Position::BeforePath..].contains('@')).ok_or_else(|| {
            invalid(format!("{origin} is not the URL of a proxy; in a password, write / ? # as %2F %3F %23"))
        })?;
        if url.scheme() == SOCKS && url.port().is_none() {
            let _ = url.set_port(Some(1080));
        }
        Ok(Self(url))
    }

    pub fn is_socks(&self) -> bool {
        self.0.scheme() == SOCKS
    }

    /// Its scheme, host and port.
    pub fn address(&self) -> String {
        format!("{}://{}", self.0.scheme(), &self.0[url::Position::BeforeHost..url::Position::AfterPort])
    }

    pub fn login(&self) -> Option<BasicAuth> {
        BasicAuth::of(&self.0)
    }
}

/// The proxy for each URL. A setting that is malformed fails only the requests that would use it.
#[derive(Clone, Default)]
pub struct Proxies {
    plain: Option<Result<Proxy>>,
    secure: Option<Result<Proxy>>,
    /// None where a proxy is for every server, even this machine.
    exceptions: Option<Vec<Exception>>,
}

impl Proxies {
    /// The given proxy for every server, none if it is empty, and without one those of the environment.
    pub fn new(given: Option<&str>) -> Self {
        let Some(text) = given else {
            return Self::of_variables(|name| env::var(name).ok());
        };
        let proxy = (!text.is_empty()).then(|| Proxy::parse(text, "the proxy's address"));
        Self { plain: proxy.clone(), secure: proxy, exceptions: None }
    }

    pub fn of_variables(read: impl Fn(&str) -> Option<String>) -> Self {
        let variable =
            |name: &str| [read(name), read(&name.to_lowercase())].into_iter().flatten().find(|text| !text.is_empty());
        let proxy = |name| variable(name).map(|text| Proxy::parse(&text, name));
        // A CGI server sets HTTP_PROXY from a header of the request.
        let plain = proxy("HTTP_PROXY").filter(|_| read("REQUEST_METHOD").is_none());
        let exceptions = variable("NO_PROXY").unwrap_or_default().split(',').filter_map(Exception::parse).collect();
        Self { plain, secure: proxy("HTTPS_PROXY"), exceptions: Some(exceptions) }
    }

    pub fn of(&self, target: &crate::Url) -> Result<Option<Proxy>> {
        self.choose(target.exact())
    }

    pub(crate) fn choose(&self, target: &url::Url) -> Result<Option<Proxy>> {
        let is_exempt = self.exceptions.as_ref().is_some_and(|exceptions| {
            crate::url::is_loopback(target) || exceptions.iter().any(|exception| exception.covers(target))
        });
        let proxy = if target.scheme() == "https" { &self.secure } else { &self.plain };
        proxy.clone().filter(|_| !is_exempt).transpose()
    }
}

/// An entry of `NO_PROXY`.
#[derive(Clone)]
struct Exception {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Clone)]
enum Hosts {
    All,
    Network(IpNet),
    /// The domain and all below it.
    Domain(String),
    Below(String),
}

impl Exception {
    fn parse(entry: &str) -> Option<Self> {
        let entry = entry.trim();
        if let Ok(network) = entry.parse::<IpNet>().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)) {
            return Some(Self { hosts: Hosts::Network(network), port: None });
        }
        let (host, port) = match entry.rsplit_once(':') {
            Some((host, port)) => (host, Some(port.parse().ok()?)),
            None => (entry, None),
        };
        let parent = host.strip_prefix("*.").or(host.strip_prefix('.'));
        let hosts = match Host::parse(parent.unwrap_or(host)).ok()? {
            _ if entry == "*" => Hosts::All,
            Host::Domain(name) if parent.is_some() => Hosts::Below(name),
            Host::Domain(name) => Hosts::Domain(name),
            Host::Ipv4(address) => Hosts::Network(IpAddr::from(address).into()),
            Host::Ipv6(address) => Hosts::Network(IpAddr::from(address).into()),
        };
        Some(Self { hosts, port })
    }

    fn covers(&self, target: &url::Url) -> bool {
        let is_below = |name: &str, parent: &str| name.strip_suffix(parent).is_some_and(|rest| rest.ends_with('.'));
        let has_host = match (&self.hosts, target.host()) {
            (Hosts::All, _) => true,
            (Hosts::Network(network), Some(Host::Ipv4(address))) => network.contains(&IpAddr::from(address)),
            (Hosts::Network(network), Some(Host::Ipv6(address))) => network.contains(&address.to_canonical()),
            (Hosts::Domain(domain), Some(Host::Domain(name))) => name == domain || is_below(name, domain),
            (Hosts::Below(domain), Some(Host::Domain(name))) => is_below(name, domain),
            _ => false,
        };
        has_host && self.port.is_none_or(|port| target.port_or_known_default() == Some(port))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy_of(target: &str, variables: &[(&str, &str)]) -> Result<Option<Proxy>> {
        let read = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        Proxies::of_variables(read).choose(&target.parse().unwrap())
    }

    fn is_exempt(target: &str, list: &str) -> bool {
        proxy_of(target, &[("https_proxy", "proxy:3128"), ("NO_PROXY", list)]).unwrap().is_none()
    }

    #[test]
    fn no_proxy_has_the_forms_that_go_knows() {
        for list in ["*", "kube.test", "KUBE.Test", "test", ".test", "*.test", "*.test:6443", "a, kube.test:6443,"] {
            assert!(is_exempt("https://kube.test:6443", list), "{list}");
        }
        for list in ["", ",", ":6443", "other.test", "kube.test:443", "be.test", ".kube.test", "*.kube.test", "k*"] {
            assert!(!is_exempt("https://kube.test:6443", list), "{list}");
        }
        for list in ["192.0.2.0/24", "192.0.2.7", "192.0.2.7:443", "*"] {
            assert!(is_exempt("https://192.0.2.7", list) && is_exempt("https://[::ffff:192.0.2.7]", list), "{list}");
        }
        for list in ["2001:db8::/32", "2001:db8::1", "[2001:db8::1]:443"] {
            assert!(is_exempt("https://[2001:db8::1]", list) && !is_exempt("https://192.0.2.7", list), "{list}");
        }
        assert!(["127.0.0.2:1", "[::1]:1", "localhost"].iter().all(|host| is_exempt(&format!("https://{host}"), "")));
    }

    #[test]
    fn a_login_ends_at_the_last_at_sign() {
        for text in ["me@corp.test:p%2Fss@proxy:1080", "socks5://me@corp.test:p%2Fss@proxy"] {
            let proxy = proxy_of("http://h", &[("HTTP_PROXY", text)]).unwrap().unwrap();
            let login = proxy.login().unwrap();
            assert_eq!((&*login.user, &*login.password), ("me@corp.test", "p/ss"));
            assert!(proxy.address().ends_with("://proxy:1080"));
        }
    }

    #[test]
    fn a_malformed_proxy_is_named_but_not_shown() {
        for text in ["http://me:12/hunter2@proxy", "http://me:hunter2#@proxy", "ftp://me:hunter2@proxy"] {
            let message = proxy_of("https://h", &[("HTTPS_PROXY", text)]).err().unwrap().message;
            assert!(message.starts_with("HTTPS_PROXY") && !message.contains("hunter2"), "{message}");
            assert!(proxy_of("http://h", &[("HTTPS_PROXY", text)]).unwrap().is_none());
        }
    }
}
