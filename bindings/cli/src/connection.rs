//! The flags that say how to reach a cluster.

use clap::Arg;

use crate::flags::{number, option, repeated, switch, time};

pub fn flags() -> impl Iterator<Item = Arg> {
    let flags = [
        option("kube-apiserver", "URL", "The API server [env: HELM_KUBEAPISERVER]"),
        option("kube-token", "TOKEN", "A bearer token [env: HELM_KUBETOKEN]"),
        option("kube-ca-file", "FILE", "The server's certificate authority [env: HELM_KUBECAFILE]"),
        option("kube-tls-server-name", "NAME", "The name in its certificate [env: HELM_KUBETLS_SERVER_NAME]"),
        switch("kube-insecure-skip-tls-verify", "Accept any certificate [env: HELM_KUBEINSECURE_SKIP_TLS_VERIFY]"),
        option("kube-as-user", "NAME", "A user to impersonate [env: HELM_KUBEASUSER]"),
        repeated("kube-as-group", "NAME", "A group to impersonate [env: HELM_KUBEASGROUPS]"),
        number("retry-attempts", "The most tries of one request [default: 5]"),
        time("retry-interval", "The pause between two tries [default: 500ms]"),
        time("request-timeout", "The limit of one try [default: 60s]"),
        time("lease", "How long after its last heartbeat an operation counts as dead [default: 15s]"),
        option("progress", "STYLE", "What goes to standard error; auto is live on a terminal, else plain")
            .value_parser(["auto", "plain", "json", "none"]),
    ];
    let idle = ["burst-limit", "content-cache", "qps", "registry-config", "repository-cache", "repository-config"];
    let idle = idle.map(|name| option(name, "", "").hide(true));
    flags.into_iter().chain(idle).map(|flag| flag.help_heading("Cluster"))
}
