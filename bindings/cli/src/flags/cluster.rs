//! The flags that say how to reach a cluster.

#[cfg(feature = "native")]
use std::{env, str::FromStr};

#[cfg(feature = "native")]
use charthouse::{Result, release::ClusterOptions, release::Driver, release::Kubeconfig};
use clap::Arg;
#[cfg(feature = "native")]
use clap::ArgMatches;

#[cfg(feature = "native")]
use super::{Flags, global, is_set, usage};
use super::{option, repeated, requests, switch, time};

/// With those for requests.
pub fn flags() -> impl Iterator<Item = Arg> {
    let flags = [
        option("kube-apiserver", "URL", "The API server [env: HELM_KUBEAPISERVER]"),
        option("kube-token", "TOKEN", "A bearer token [env: HELM_KUBETOKEN]"),
        option("kube-ca-file", "FILE", "The server's certificate authority [env: HELM_KUBECAFILE]"),
        option("kube-tls-server-name", "NAME", "The name in its certificate [env: HELM_KUBETLS_SERVER_NAME]"),
        switch("kube-insecure-skip-tls-verify", "Accept any certificate [env: HELM_KUBEINSECURE_SKIP_TLS_VERIFY]"),
        option("kube-as-user", "NAME", "A user to impersonate [env: HELM_KUBEASUSER]"),
        repeated("kube-as-group", "NAME", "A group to impersonate [env: HELM_KUBEASGROUPS]"),
        option("qps", "NUMBER", "The most requests in a second, after a burst [env: HELM_QPS] [default: no limit]"),
        option("burst-limit", "NUMBER", "The most requests in a burst [env: HELM_BURST_LIMIT] [default: 100]"),
        option("storage-namespace", "NAME", "The namespace of the release's records [default: the release's]"),
        option("field-manager", "NAME", "The name under which fields are written [default: helm]"),
        time("lease", "How long after its last heartbeat an operation counts as dead [default: 15s]"),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Cluster")).chain(requests::flags())
}

/// For a command that reaches no cluster. As in Helm, it still accepts the flags for one.
pub fn download_flags() -> impl Iterator<Item = Arg> {
    flags().map(|flag| if flag.get_help_heading() == Some("Cluster") { flag.hide(true) } else { flag })
}

#[cfg(feature = "native")]
pub fn options(arguments: &ArgMatches) -> Result<ClusterOptions> {
    let mut options = ClusterOptions::default();
    if let Some(path) = global::kubeconfig(arguments) {
        options.kubeconfig = Kubeconfig::Path(path);
    }
    options.context = global::context(arguments);
    options.namespace = global::chosen_namespace(arguments);
    options.api_server = arguments.setting("kube-apiserver", "HELM_KUBEAPISERVER");
    options.token = arguments.setting("kube-token", "HELM_KUBETOKEN");
    options.ca_file = arguments.setting("kube-ca-file", "HELM_KUBECAFILE");
    options.tls_server_name = arguments.setting("kube-tls-server-name", "HELM_KUBETLS_SERVER_NAME");
    let insecure = arguments.value("kube-insecure-skip-tls-verify");
    options.insecure_skip_tls_verify = insecure.unwrap_or_else(|| is_set("HELM_KUBEINSECURE_SKIP_TLS_VERIFY"));
    options.as_user = arguments.setting("kube-as-user", "HELM_KUBEASUSER");
    options.as_groups = arguments.texts("kube-as-group").collect();
    if let (true, Ok(groups)) = (options.as_groups.is_empty(), env::var("HELM_KUBEASGROUPS")) {
        options.as_groups = groups.split(',').filter(|group| !group.is_empty()).map(str::to_owned).collect();
    }
    options.driver = match &*env::var("HELM_DRIVER").unwrap_or_default() {
        "" | "secret" | "secrets" => Driver::Secret,
        "configmap" | "configmaps" => Driver::ConfigMap,
        other => return Err(usage(format!("HELM_DRIVER is {other:?}, but the drivers are secret and configmap"))),
    };
    options.storage_namespace = arguments.text("storage-namespace").map(str::to_owned);
    options.field_manager = arguments.text("field-manager").map(str::to_owned);
    options.qps = number(arguments, "qps", "HELM_QPS")?.unwrap_or(options.qps);
    options.burst_limit = number(arguments, "burst-limit", "HELM_BURST_LIMIT")?.unwrap_or(options.burst_limit);
    requests::read_patience!(options, arguments);
    options.lease = arguments.value("lease").unwrap_or(options.lease);
    Ok(options)
}

/// As in Helm, a variable that holds no number is passed over.
#[cfg(feature = "native")]
fn number<T: FromStr>(arguments: &ArgMatches, flag: &str, variable: &str) -> Result<Option<T>> {
    match arguments.text(flag) {
        Some(text) => text.parse().map(Some).map_err(|_| usage(format!("--{flag} {text}: that is not a valid number"))),
        None => Ok(env::var(variable).ok().and_then(|text| text.parse().ok())),
    }
}

/// The same flags as the variables that `env` prints and plugins get.
#[cfg(feature = "native")]
pub fn variables(arguments: &ArgMatches) -> impl Iterator<Item = (&'static str, String)> {
    let flags = [
        ("HELM_BURST_LIMIT", "burst-limit", "100"),
        ("HELM_KUBEAPISERVER", "kube-apiserver", ""),
        ("HELM_KUBEASGROUPS", "kube-as-group", ""),
        ("HELM_KUBEASUSER", "kube-as-user", ""),
        ("HELM_KUBECAFILE", "kube-ca-file", ""),
        ("HELM_KUBECONTEXT", "kube-context", ""),
        ("HELM_KUBETLS_SERVER_NAME", "kube-tls-server-name", ""),
        ("HELM_KUBETOKEN", "kube-token", ""),
        ("HELM_QPS", "qps", "0.00"),
    ];
    let flags = flags.map(|(name, flag, default)| {
        let given = Some(arguments.texts(flag).collect::<Vec<_>>().join(",")).filter(|text| !text.is_empty());
        (name, given.or_else(|| env::var(name).ok()).unwrap_or_else(|| default.to_owned()))
    });
    let insecure = "HELM_KUBEINSECURE_SKIP_TLS_VERIFY";
    let is_insecure = arguments.is_on("kube-insecure-skip-tls-verify") || is_set(insecure);
    flags.into_iter().chain([(insecure, is_insecure.to_string())])
}
