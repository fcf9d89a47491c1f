//! From options and a kubeconfig to the settings of a connection.

use std::{env, fs};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_model::Result;
use charthouse_model::release::{ClusterOptions, Kubeconfig};
use charthouse_net::{Proxies, Proxy, Tls, Url};
use kube::config::{AuthInfo, Cluster};
use secrecy::ExposeSecret;

use super::credentials::Source;
use super::kubeconfig::{Context, KubeconfigFiles};
use super::kubeconfig_text::invalid;
use super::pem::Pem;
use crate::failure::{internal, invalid_request};

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub(super) struct Settings {
    pub server: Url,
    pub proxy: Option<Proxy>,
    pub server_name: Option<String>,
    pub tls: TlsFiles,
    pub compresses: bool,
    pub namespace: String,
    /// It has only the fields that say whom to impersonate.
    pub impersonation: AuthInfo,
    pub source: Source,
    /// Helm sends credentials only over TLS. A server on this machine is as safe.
    pub takes_credentials: bool,
}

#[derive(Default)]
pub(super) struct TlsFiles {
    authorities: Option<Pem>,
    certificate: Option<Pem>,
    key: Option<Pem>,
    is_insecure: bool,
}

impl Settings {
    pub fn load(options: &ClusterOptions) -> Result<Self> {
        let (files, pod) = sources(options)?;
        let mut context = match choose(&files, pod, options)? {
            Some(context) => context,
            None if files.is_empty() => return Self::serverless(options, Source::Missing(files.lack())),
            None => return Err(files.lack()),
        };
        override_with(&mut context, options)?;
        let Context { mut cluster, mut user, namespace, token_store } = context;
        let server = server_of(&cluster, &user)?;
        let proxy = Proxies::new(cluster.proxy_url.as_deref()).of(&server).map_err(|error| invalid(error.message))?;
        let impersonation = AuthInfo {
            impersonate: user.impersonate.take(),
            impersonate_uid: user.impersonate_uid.take(),
            impersonate_groups: user.impersonate_groups.take(),
            impersonate_user_extra: user.impersonate_user_extra.take(),
            ..AuthInfo::default()
        };
        let takes_credentials = server.is_secure() || (server.is_loopback() && proxy.is_none());
        if !takes_credentials {
            user = AuthInfo::default();
        }
        let tls = TlsFiles::of(&cluster, &user)?;
        // A plugin may be told of the authority, and its file may be a pipe.
        cluster.certificate_authority = None;
        cluster.certificate_authority_data = tls.read()?.authorities.map(|pem| BASE64_STANDARD.encode(pem));
        Ok(Self {
            source: Source::of(user, &cluster, token_store, options)?,
            namespace: given(&options.namespace).or(namespace).unwrap_or("default".into()),
            server_name: cluster.tls_server_name,
            compresses: cluster.disable_compression != Some(true),
            server,
            proxy,
            tls,
            impersonation,
            takes_credentials,
        })
    }

    /// For a handle that opens no connection.
    pub fn serverless(options: &ClusterOptions, source: Source) -> Result<Self> {
        Ok(Self {
            server: Url::parse("http://cluster.invalid").map_err(internal)?,
            proxy: None,
            server_name: None,
            tls: TlsFiles::default(),
            compresses: false,
            namespace: given(&options.namespace).unwrap_or("default".into()),
            impersonation: AuthInfo::default(),
            source,
            takes_credentials: true,
        })
    }
}

impl TlsFiles {
    fn of(cluster: &Cluster, user: &AuthInfo) -> Result<Self> {
        let mut files = Self { is_insecure: cluster.insecure_skip_tls_verify == Some(true), ..Self::default() };
        if !files.is_insecure {
            let data = cluster.certificate_authority_data.as_deref();
            files.authorities = Pem::of("certificate-authority", data, cluster.certificate_authority.as_deref())?;
        }
        let data = user.client_certificate_data.as_deref();
        files.certificate = Pem::of("client-certificate", data, user.client_certificate.as_deref())?;
        if files.certificate.is_some() {
            let data = user.client_key_data.as_ref().map(ExposeSecret::expose_secret);
            files.key = Pem::of("client-key", data, user.client_key.as_deref())?;
        }
        Ok(files)
    }

    pub fn read(&self) -> Result<Tls> {
        let read = |pem: &Option<Pem>| pem.as_ref().map(Pem::read).transpose();
        Ok(Tls {
            authorities: read(&self.authorities)?,
            certificate: read(&self.certificate)?,
            key: read(&self.key)?,
            is_insecure: self.is_insecure,
        })
    }
}

/// The kubeconfig, and the pod's service account if it may stand in.
fn sources(options: &ClusterOptions) -> Result<(KubeconfigFiles, Option<Context>)> {
    // Whoever brings a server and its certificates does not mean this machine's credentials to go there.
    let is_whole =
        given(&options.api_server).is_some() && given(&options.ca_pem).or(given(&options.cert_pem)).is_some();
    Ok(match &options.kubeconfig {
        Kubeconfig::Default if is_whole => (KubeconfigFiles::default(), None),
        text @ Kubeconfig::Text(_) => (KubeconfigFiles::load(text)?, None),
        other => (KubeconfigFiles::load(other)?, of_pod()),
    })
}

/// None if nothing leads to a cluster.
fn choose(files: &KubeconfigFiles, pod: Option<Context>, options: &ClusterOptions) -> Result<Option<Context>> {
    let server = given(&options.api_server);
    let name = given(&options.context).filter(|_| options.kubeconfig != Kubeconfig::InCluster);
    match (files.context(name.as_deref())?, pod) {
        // As in Helm, a context that names no namespace gets the pod's, even on another cluster.
        (Some(context), pod) => {
            Ok(Some(Context { namespace: context.namespace.or(pod.and_then(|pod| pod.namespace)), ..context }))
        }
        (None, Some(pod)) if server.is_none() || options.kubeconfig == Kubeconfig::InCluster => Ok(Some(pod)),
        (None, _) if options.kubeconfig == Kubeconfig::InCluster => Err(invalid(format!(
            "not in a pod: that needs KUBERNETES_SERVICE_HOST, KUBERNETES_SERVICE_PORT and {SERVICE_ACCOUNT}/token"
        ))),
        (None, _) => Ok(server.map(|_| Context::default())),
    }
}

/// The service account of the pod that this process runs in, if it runs in one.
fn of_pod() -> Option<Context> {
    let host = variable("KUBERNETES_SERVICE_HOST")?;
    let port = variable("KUBERNETES_SERVICE_PORT")?;
    let [token, authority, namespace] =
        ["token", "ca.crt", "namespace"].map(|name| format!("{SERVICE_ACCOUNT}/{name}"));
    let host = if host.contains(':') { format!("[{host}]") } else { host };
    let server = Some(format!("https://{host}:{port}"));
    let namespace = || Some(fs::read_to_string(namespace).ok()?.trim().to_owned()).filter(|name| !name.is_empty());
    fs::exists(&token).ok()?.then(|| Context {
        cluster: Cluster { server, certificate_authority: Some(authority), ..Cluster::default() },
        user: AuthInfo { token_file: Some(token), ..AuthInfo::default() },
        namespace: variable("POD_NAMESPACE").or_else(namespace),
        token_store: None,
    })
}

fn override_with(Context { cluster, user, .. }: &mut Context, options: &ClusterOptions) -> Result<()> {
    cluster.server = given(&options.api_server).or(cluster.server.take());
    cluster.proxy_url = given(&options.proxy).or(cluster.proxy_url.take());
    cluster.tls_server_name = given(&options.tls_server_name).or(cluster.tls_server_name.take());
    let encoded = |pem| given(pem).map(|pem| BASE64_STANDARD.encode(pem));
    match (given(&options.ca_file), encoded(&options.ca_pem)) {
        (None, None) => {}
        (Some(_), Some(_)) => return Err(invalid_request("give the authority as a file or as text, not as both")),
        (path, data) => {
            cluster.certificate_authority = path;
            cluster.certificate_authority_data = data;
            cluster.insecure_skip_tls_verify = None;
        }
    }
    match (encoded(&options.cert_pem), encoded(&options.key_pem)) {
        (None, None) => {}
        (Some(certificate), Some(key)) => {
            user.client_certificate_data = Some(certificate);
            user.client_key_data = Some(key.into());
        }
        _ => return Err(invalid_request("a client certificate needs both its certificate and its key")),
    }
    if options.insecure_skip_tls_verify {
        cluster.insecure_skip_tls_verify = Some(true);
    }
    // The client certificate stays, as a gateway before the API server may ask for it.
    if let Some(token) = given(&options.token) {
        user.token = Some(token.into());
        user.token_file = None;
    }
    user.impersonate = given(&options.as_user).or(user.impersonate.take());
    if !options.as_groups.is_empty() {
        user.impersonate_groups = Some(options.as_groups.clone());
    }
    Ok(())
}

/// As in Helm, an address without a scheme gets TLS only if there are settings for it.
fn server_of(cluster: &Cluster, user: &AuthInfo) -> Result<Url> {
    let address = cluster.server.as_deref().ok_or_else(|| invalid("the kubeconfig's cluster has no server"))?;
    let certificates = [
        &cluster.certificate_authority,
        &cluster.certificate_authority_data,
        &user.client_certificate,
        &user.client_certificate_data,
    ];
    let has_tls = cluster.insecure_skip_tls_verify == Some(true) || certificates.iter().any(|field| field.is_some());
    let scheme = if has_tls { "https" } else { "http" };
    let whole = if address.contains("://") { address.to_owned() } else { format!("{scheme}://{address}") };
    Url::parse(&whole).map_err(|error| invalid(format!("the address of the API server: {error}")))
}

fn given(option: &Option<String>) -> Option<String> {
    option.clone().filter(|text| !text.is_empty())
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
