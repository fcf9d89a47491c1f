//! kube's client, on the proxies and the trust that sources have too.
//!
//! kube's own connector refuses a version 1 client certificate and a server's own certificate as the authority, and
//! sends a SOCKS proxy no password. reqwest cannot send a `tls-server-name` that differs from the host it asks a proxy for.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use charthouse_model::Result;
use charthouse_net::Tls;
use http::{HeaderValue, Uri};
use hyper::rt::{Read, Write};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy;
use hyper_util::client::legacy::connect::dns::{GaiAddrs, GaiResolver, Name};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connection, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::ConfigExt;
use rustls::ClientConfig;
use tokio::sync::Semaphore;
use tower::{BoxError, Service, ServiceBuilder, ServiceExt};
use tower_http::decompression::DecompressionLayer;

use super::Impersonation;
use super::kubeconfig_text::invalid;
use super::settings::Settings;

/// As in client-go.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const KEEPALIVE: Duration = Duration::from_secs(30);
const IDLE_CONNECTIONS: usize = 25;
/// Each lookup of a name takes a thread.
const LOOKUPS_AT_ONCE: usize = 2;

pub(super) fn client(settings: &Settings, tls: &Tls) -> Result<kube::Client> {
    let tls = tls.config().map_err(|error| invalid(format!("cannot use the kubeconfig: {error}")))?;
    let turns = Arc::new(Semaphore::new(LOOKUPS_AT_ONCE));
    let mut tcp = HttpConnector::new_with_resolver(tower::service_fn(move |name| look_up(name, turns.clone())));
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    tcp.set_keepalive(Some(KEEPALIVE));
    let Some(proxy) = &settings.proxy else { return over(tcp, settings, tls) };
    let address = uri(&proxy.address(), "proxy")?;
    if proxy.is_socks() {
        let socks = SocksV5::new(address, tcp);
        return match proxy.login() {
            Some(login) => over(socks.with_auth(login.user, login.password), settings, tls),
            None => over(socks, settings, tls),
        };
    }
    let tunnel = Tunnel::new(address, HttpsConnector::from((tcp, tls.clone())));
    match proxy.login().and_then(|login| HeaderValue::try_from(login.header()).ok()) {
        Some(login) => over(tunnel.with_auth(login), settings, tls),
        None => over(tunnel, settings, tls),
    }
}

async fn look_up(name: Name, turns: Arc<Semaphore>) -> io::Result<GaiAddrs> {
    let _turn = turns.acquire().await;
    GaiResolver::new().oneshot(name).await
}

fn over<R>(route: R, settings: &Settings, tls: ClientConfig) -> Result<kube::Client>
where
    R: Service<Uri, Error: Into<BoxError>, Future: Send + 'static> + Clone + Send + Sync + 'static,
    R::Response: Connection + Read + Write + Send + Unpin + 'static,
{
    let mut https = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = settings.server_name.clone() {
        let name = name.try_into().map_err(|_| invalid("tls-server-name is neither a host's name nor an address"))?;
        https = https.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    let connector = https.enable_http1().wrap_connector(route);
    let mut builder = legacy::Client::builder(TokioExecutor::new());
    let http = builder.pool_timer(TokioTimer::new()).pool_max_idle_per_host(IDLE_CONNECTIONS).build(connector);
    let mut config = kube::Config::new(uri(&settings.server.to_string(), "API server")?);
    config.auth_info = settings.impersonation.clone();
    let impersonation = config.extra_headers_layer();
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(impersonation.map_err(|_| invalid("whom to impersonate has characters that a header cannot hold"))?)
        .map_request(Impersonation::apply)
        .layer(DecompressionLayer::new().no_br().no_deflate().no_zstd().gzip(settings.compresses))
        .service(http);
    Ok(kube::Client::new(service, &settings.namespace))
}

fn uri(text: &str, role: &str) -> Result<Uri> {
    text.parse().map_err(|_| invalid(format!("the address of the {role} is not an HTTP URL")))
}
