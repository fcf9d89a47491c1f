//! From options and a kubeconfig to an HTTP client.

use std::env;
use std::path::Path;

use charthouse_model::release::{ClusterOptions, Kubeconfig};
use charthouse_model::{Error, ErrorCode, Result};
use kube::Config;
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig as File, KubeconfigError};

/// The client and its default namespace.
pub(super) async fn connect(options: &ClusterOptions) -> Result<(kube::Client, String)> {
    if options.lease.is_zero() || options.request_timeout.is_zero() {
        return Err(Error::new(ErrorCode::InvalidRequest, "the lease and the request timeout must be above zero"));
    }
    let mut config = load(options).await?;
    override_with(&mut config, options)?;
    config.default_retry = false;
    let namespace = options.namespace.clone().filter(|name| !name.is_empty());
    let namespace = namespace.unwrap_or_else(|| config.default_namespace.clone());
    // Building the client runs the kubeconfig's exec plugin, which blocks.
    let built = tokio::task::spawn_blocking(|| kube::Client::try_from(config).map_err(|error| unusable(&error))).await;
    Ok((built.map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))??, namespace))
}

async fn load(options: &ClusterOptions) -> Result<Config> {
    let in_cluster = || Config::incluster().map_err(|error| invalid(format!("no service account of a pod: {error}")));
    let file = match &options.kubeconfig {
        Kubeconfig::Path(path) => File::read_from(path),
        Kubeconfig::Text(text) => File::from_yaml(text),
        Kubeconfig::InCluster => return in_cluster(),
        _ => match (default_files().transpose(), &options.api_server) {
            (Some(file), _) => file,
            (None, Some(server)) => return Ok(Config::new(url(server, "API server")?)),
            (None, None) if env::var_os("KUBERNETES_SERVICE_HOST").is_some() => return in_cluster(),
            (None, None) => return Err(invalid("no kubeconfig: set KUBECONFIG, or create ~/.kube/config")),
        },
    };
    let choice = KubeConfigOptions { context: options.context.clone(), ..Default::default() };
    Config::from_custom_kubeconfig(file.map_err(unreadable)?, &choice).await.map_err(unreadable)
}

/// As kubectl does, skips the files of `KUBECONFIG` that do not exist.
fn default_files() -> Result<Option<File>, KubeconfigError> {
    let paths: Vec<_> = match env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty()) {
        Some(paths) => env::split_paths(&paths).collect(),
        None => env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
    };
    let mut files = paths.iter().filter(|path| Path::exists(path)).map(File::read_from);
    files.next().map(|first| files.try_fold(first?, |merged, next| merged.merge(next?))).transpose()
}

fn override_with(config: &mut Config, options: &ClusterOptions) -> Result<()> {
    if let Some(server) = &options.api_server {
        config.cluster_url = url(server, "API server")?;
    }
    if let Some(proxy) = &options.proxy {
        config.proxy_url = Some(url(proxy, "proxy")?);
    }
    if let Some(token) = &options.token {
        config.auth_info = AuthInfo { token: Some(token.clone().into()), ..Default::default() };
    }
    if let Some(path) = &options.ca_file {
        config.root_cert_file = Some(path.into());
    }
    if options.tls_server_name.is_some() {
        config.tls_server_name.clone_from(&options.tls_server_name);
    }
    config.accept_invalid_certs |= options.insecure_skip_tls_verify;
    if options.as_user.is_some() {
        config.auth_info.impersonate.clone_from(&options.as_user);
    }
    if !options.as_groups.is_empty() {
        config.auth_info.impersonate_groups = Some(options.as_groups.clone());
    }
    Ok(())
}

fn url(text: &str, role: &str) -> Result<http::Uri> {
    let parsed = text.parse::<http::Uri>().ok().filter(|url| url.scheme().is_some());
    parsed.ok_or_else(|| invalid(format!("the address of the {role} is not a URL")))
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidKubeconfig, message)
}

fn unreadable(error: KubeconfigError) -> Error {
    match error {
        // The parser's message quotes the text, which holds credentials.
        KubeconfigError::Parse(_) => invalid("the kubeconfig is not YAML of the expected form"),
        error => invalid(format!("cannot use the kubeconfig: {error}")),
    }
}

pub(super) fn unusable(error: &kube::Error) -> Error {
    match error {
        // kube's message shows the plugin's output, which can hold credentials.
        kube::Error::Auth(kube::client::AuthError::AuthExecRun { cmd, out }) => {
            let complaint = String::from_utf8_lossy(&out.stderr);
            invalid(format!("the kubeconfig's plugin {cmd} failed ({}): {}", out.status, complaint.trim()))
        }
        error => invalid(format!("cannot use the kubeconfig: {error}")),
    }
}
