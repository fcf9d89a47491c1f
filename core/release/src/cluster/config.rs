//! From options and a kubeconfig to the settings of a connection.

use std::net::IpAddr;
use std::{env, fs};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::Result;
use charthouse_model::release::{ClusterOptions, Kubeconfig};
use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use kube::Config;
use kube::config::AuthInfo;
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use serde::Deserialize;
use serde_json::{Value, json};

use super::credentials::Source;
use super::kubeconfig::{Context, Files, invalid};
use super::text;

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// kube's settings, and where credentials that change come from.
pub(super) fn load(options: &ClusterOptions) -> Result<(Config, Option<Source>)> {
    let Context { mut cluster, mut user, namespace } = choose(options)?;
    override_with(&mut cluster, &mut user, options);
    let is_insecure = cluster["insecure-skip-tls-verify"] == true;
    let authorities = if is_insecure { None } else { authorities(&cluster)? };
    let has_tls = is_insecure || authorities.is_some() || user.get("client-certificate-data").is_some();
    let mut config = Config::new(match text(&cluster["server"]) {
        "" => return Err(invalid("the kubeconfig's cluster has no server")),
        server => url(server, if has_tls { "https" } else { "http" }, "API server")?,
    });
    config.proxy_url = match text(&cluster["proxy-url"]) {
        "" => proxy_of_environment(&config.cluster_url)?,
        proxy => Some(url(proxy, "http", "proxy")?),
    };
    config.root_cert = match &authorities {
        Some(pem) => Some(certificates(pem)?),
        // Without a list, the system's authorities are loaded, and a system that has none is refused.
        None => (is_insecure || config.cluster_url.scheme_str() == Some("http")).then(Vec::new),
    };
    // kube reads a file again now and then, as a cluster's authority can be rotated.
    if authorities.is_some() && cluster["certificate-authority-data"].is_null() {
        config.root_cert_file = Some(text(&cluster["certificate-authority"]).into());
    }
    config.accept_invalid_certs = is_insecure;
    config.tls_server_name = cluster["tls-server-name"].as_str().map(str::to_owned);
    config.disable_compression = cluster["disable-compression"] == true;
    config.default_retry = false;
    config.default_namespace = given(&options.namespace).map(str::to_owned).or(namespace).unwrap_or("default".into());
    cluster["certificate-authority-data"] = authorities.map(|pem| BASE64_STANDARD.encode(pem)).into();
    let source = Source::take_from(&mut user, &cluster)?;
    // The reader's message would quote the field.
    config.auth_info = AuthInfo::deserialize(&user)
        .map_err(|_| invalid("a field of the kubeconfig's user has the wrong type; quote a token that is a number"))?;
    Ok((config, source))
}

fn choose(options: &ClusterOptions) -> Result<Context> {
    let (files, server) = (Files::load(&options.kubeconfig)?, given(&options.api_server));
    let (name, pod) = match options.kubeconfig {
        Kubeconfig::InCluster => (None, of_pod()),
        Kubeconfig::Text(_) => (given(&options.context), None),
        _ => (given(&options.context), of_pod()),
    };
    match (files.context(name)?, pod) {
        // As in Helm, a context that names no namespace gets the pod's, even on another cluster.
        (Some(context), pod) => {
            Ok(Context { namespace: context.namespace.or(pod.and_then(|pod| pod.namespace)), ..context })
        }
        (None, Some(pod)) if server.is_none() || options.kubeconfig == Kubeconfig::InCluster => Ok(pod),
        (None, _) if options.kubeconfig == Kubeconfig::InCluster => Err(invalid(format!(
            "not in a pod: that needs KUBERNETES_SERVICE_HOST, KUBERNETES_SERVICE_PORT and {SERVICE_ACCOUNT}/token"
        ))),
        (None, _) if server.is_some() => Ok(Context { cluster: json!({}), user: json!({}), namespace: None }),
        (None, _) => Err(files.lack()),
    }
}

/// The service account of the pod that this process runs in, if it runs in one.
fn of_pod() -> Option<Context> {
    let (host, port) = (variable(&["KUBERNETES_SERVICE_HOST"])?, variable(&["KUBERNETES_SERVICE_PORT"])?);
    let [token, authority, namespace] =
        ["token", "ca.crt", "namespace"].map(|name| format!("{SERVICE_ACCOUNT}/{name}"));
    let host = if host.contains(':') { format!("[{host}]") } else { host };
    let namespace = || Some(fs::read_to_string(namespace).ok()?.trim().to_owned()).filter(|name| !name.is_empty());
    fs::exists(&token).ok()?.then(|| Context {
        cluster: json!({"server": format!("https://{host}:{port}"), "certificate-authority": authority}),
        user: json!({"tokenFile": token}),
        namespace: variable(&["POD_NAMESPACE"]).or_else(namespace),
    })
}

fn override_with(cluster: &mut Value, user: &mut Value, options: &ClusterOptions) {
    let settings = [
        ("server", &options.api_server),
        ("proxy-url", &options.proxy),
        ("tls-server-name", &options.tls_server_name),
        ("certificate-authority", &options.ca_file),
    ];
    for (name, value) in settings.into_iter().filter_map(|(name, value)| Some((name, given(value)?))) {
        cluster[name] = value.into();
    }
    if given(&options.ca_file).is_some() {
        cluster["certificate-authority-data"] = Value::Null;
    }
    if given(&options.ca_file).is_some() || options.insecure_skip_tls_verify {
        cluster["insecure-skip-tls-verify"] = options.insecure_skip_tls_verify.into();
    }
    if let Some(token) = given(&options.token) {
        user.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| name.starts_with("as")));
        user["token"] = token.into();
    }
    if let Some(name) = given(&options.as_user) {
        user["as"] = name.into();
    }
    if !options.as_groups.is_empty() {
        user["as-groups"] = json!(options.as_groups);
    }
}

/// The PEM text of the cluster's certificate authorities, if it names any.
fn authorities(cluster: &Value) -> Result<Option<Vec<u8>>> {
    let pem = match (cluster["certificate-authority-data"].as_str(), cluster["certificate-authority"].as_str()) {
        (Some(data), _) => BASE64_STANDARD.decode(data).map_err(|_| "certificate-authority-data is not base64".into()),
        (None, Some(path)) => fs::read(path).map_err(|error| format!("cannot read the authority {path}: {error}")),
        (None, None) => return Ok(None),
    };
    pem.map(Some).map_err(invalid)
}

fn certificates(pem: &[u8]) -> Result<Vec<Vec<u8>>> {
    let found: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(pem).map(|found| found.map(|der| der.to_vec())).collect();
    let found = found.ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| invalid("the cluster's certificate authority holds no certificate in PEM form"))
}

/// As in Go, the proxy depends on the server's scheme, and none is used for loopback.
fn proxy_of_environment(server: &Uri) -> Result<Option<Uri>> {
    let is_secure = server.scheme_str() == Some("https");
    let proxy = variable(if is_secure { &["HTTPS_PROXY", "https_proxy"] } else { &["HTTP_PROXY", "http_proxy"] });
    let exceptions = variable(&["NO_PROXY", "no_proxy"]).unwrap_or_default();
    proxy.filter(|_| !is_exempt(server, &exceptions)).map(|proxy| url(&proxy, "http", "proxy")).transpose()
}

fn is_exempt(server: &Uri, exceptions: &str) -> bool {
    let host = server.host().unwrap_or_default();
    let is_loopback =
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    // Go also takes `host:port` and `*.domain`.
    let port = format!(":{}", server.port_u16().unwrap_or(if server.scheme_str() == Some("https") { 443 } else { 80 }));
    let entries = exceptions.split(',').map(str::trim).filter(|entry| !entry.is_empty());
    let entries: Vec<&str> = entries.map(|entry| entry.trim_end_matches(&port).trim_start_matches("*.")).collect();
    let matcher = Matcher::builder().all("http://proxy").no(entries.join(",")).build();
    is_loopback || entries.contains(&"*") || matcher.intercept(server).is_none()
}

/// The message leaves the address out, as a proxy's can hold a password.
fn url(text: &str, scheme: &str, role: &str) -> Result<Uri> {
    let whole = if text.contains("://") { text.to_owned() } else { format!("{scheme}://{text}") };
    let is_known = |url: &Uri| match url.scheme_str() {
        Some("socks5" | "socks5h") => role == "proxy",
        scheme => matches!(scheme, Some("http" | "https")),
    };
    whole.parse().ok().filter(is_known).ok_or_else(|| invalid(format!("the address of the {role} is not an HTTP URL")))
}

fn given(option: &Option<String>) -> Option<&str> {
    option.as_deref().filter(|text| !text.is_empty())
}

fn variable(names: &[&str]) -> Option<String> {
    names.iter().filter_map(|name| env::var(name).ok()).find(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_proxy_has_the_forms_that_go_knows() {
        let is_exempt = |server: &str, list| super::is_exempt(&server.parse().unwrap(), list);
        for list in ["*", "kube.test", ".test", "*.test", "a, kube.test:6443,"] {
            assert!(is_exempt("https://kube.test:6443", list), "{list}");
        }
        for list in ["", ",", "other.test", "kube.test:443", "be.test"] {
            assert!(!is_exempt("https://kube.test:6443", list), "{list}");
        }
        assert!(is_exempt("https://192.0.2.7", "192.0.2.0/24") && is_exempt("https://192.0.2.7", "*"));
        assert!(is_exempt("https://127.0.0.1:1", "") && is_exempt("https://[::1]:1", ""));
    }
}
