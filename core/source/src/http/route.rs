//! Opens a connection, directly or through a proxy.

use std::net::IpAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{env, io};

use charthouse_model::Result;
use http::Uri;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use rustls::ClientConfig;
use tower_service::Service;

use super::redacted;
use crate::invalid;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

type Fault = Box<dyn std::error::Error + Send + Sync>;
type Direct = HttpsConnector<HttpConnector>;

pub struct Proxies {
    matcher: Matcher,
    /// As in Go, the environment's proxies are not for this machine.
    spares_loopback: bool,
}

impl Proxies {
    pub fn new(given: Option<&str>) -> Result<Self> {
        let Some(url) = given else {
            let variable = |name: &str| {
                let mut values = [name.to_uppercase(), name.to_owned()].into_iter().flat_map(env::var);
                values.find(|value| !value.is_empty()).unwrap_or_default()
            };
            let builder = Matcher::builder().http(variable("http_proxy")).https(variable("https_proxy"));
            return Ok(Self { matcher: builder.no(variable("no_proxy")).build(), spares_loopback: true });
        };
        let matcher = Matcher::builder().all(url.to_owned()).build();
        if !url.is_empty() && matcher.intercept(&Uri::from_static("http://host/")).is_none() {
            return Err(invalid(format!("{:?} is not the URL of a proxy", redacted(url))));
        }
        Ok(Self { matcher, spares_loopback: false })
    }

    pub fn of(&self, target: &Uri) -> Option<Intercept> {
        let host = target.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        if is_loopback && self.spares_loopback { None } else { self.matcher.intercept(target) }
    }
}

#[derive(Clone)]
pub struct Route {
    direct: Direct,
    proxies: Arc<Proxies>,
}

impl Route {
    /// `tls` is for a proxy whose own URL is `https`.
    pub fn new(proxies: Arc<Proxies>, tls: Arc<ClientConfig>) -> Self {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        Self { direct: (tcp, tls).into(), proxies }
    }

    async fn open(mut self, target: Uri) -> Result<Stream, Fault> {
        let Some(proxy) = self.proxies.of(&target) else {
            return Ok(Stream { inner: self.direct.call(over_tcp(&target, 443)?).await?, is_forwarded: false });
        };
        let (address, mut is_forwarded) = (proxy.uri().clone(), false);
        let inner = if address.scheme_str().is_some_and(|scheme| scheme.starts_with("socks")) {
            let mut socks = SocksV5::new(over_tcp(&address, 1080)?, self.direct);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.to_owned(), password.to_owned());
            }
            socks.call(target).await.map_err(|error| format!("the proxy failed: {error}"))?
        } else if target.scheme_str() == Some("https") {
            let mut tunnel = Tunnel::new(address, self.direct);
            if let Some(login) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(login.clone());
            }
            tunnel.call(target).await?
        } else {
            is_forwarded = true;
            self.direct.call(address).await?
        };
        Ok(Stream { inner, is_forwarded })
    }
}

/// The same host and port, under the scheme that adds no TLS.
fn over_tcp(uri: &Uri, usual_port: u16) -> Result<Uri, Fault> {
    let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("http") { 80 } else { usual_port });
    Ok(format!("http://{}:{port}", uri.host().unwrap_or_default()).parse()?)
}

impl Service<Uri> for Route {
    type Response = Stream;
    type Error = Fault;
    type Future = Pin<Box<dyn Future<Output = Result<Stream, Fault>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Fault>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, target: Uri) -> Self::Future {
        Box::pin(self.clone().open(target))
    }
}

pub struct Stream {
    inner: <Direct as Service<Uri>>::Response,
    /// Whether the other end is a proxy that reads each request, and so needs its whole URL.
    is_forwarded: bool,
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.is_forwarded)
    }
}

impl Read for Stream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, into: ReadBufCursor<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_read(context, into)
    }
}

impl Write for Stream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.inner).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_shutdown(context)
    }
}
