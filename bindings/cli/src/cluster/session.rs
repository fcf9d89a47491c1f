//! What a cluster command runs in: a runtime, a connection, progress and signals.

use std::str::FromStr;
use std::{env, process};

use charthouse::release::{Cluster, ClusterOptions, Control, Driver, Event, Kubeconfig};
use charthouse::{Error, Result};
use clap::ArgMatches;

use super::runner::{Runner, broken};
use super::signals::Signals;
use crate::flags::{Flags, is_set, usage};
use crate::host::CommandHost;

/// What a shell reports for a process that Ctrl-C killed.
const INTERRUPTED: i32 = 130;

pub struct Session {
    pub cluster: Cluster,
    pub control: Control,
    runner: Runner,
}

impl Session {
    pub fn open(arguments: &ArgMatches) -> Result<Self> {
        Self::open_with(arguments, |_| false)
    }

    /// An event that `take` accepts is not shown as progress.
    pub fn open_with(arguments: &ArgMatches, take: impl Fn(&Event) -> bool + Send + Sync + 'static) -> Result<Self> {
        Self::start(arguments, &options(arguments)?, take)
    }

    /// For a command that sends no request, and so needs no kubeconfig.
    pub fn offline(arguments: &ArgMatches) -> Result<Self> {
        let mut options = ClusterOptions::default();
        options.kubeconfig = Kubeconfig::Text(String::new());
        options.api_server = Some("http://cluster.invalid".to_owned());
        options.namespace = Some(crate::namespace::namespace(arguments));
        Self::start(arguments, &options, |_| false)
    }

    fn start(
        arguments: &ArgMatches,
        options: &ClusterOptions,
        take: impl Fn(&Event) -> bool + Send + Sync + 'static,
    ) -> Result<Self> {
        let runner = Runner::new(arguments)?;
        let cluster = runner.run(Cluster::connect(options))?;
        let shown = runner.progress.clone();
        let control = Control::new().host(CommandHost::new(arguments)).on_event(move |event| {
            if !take(event) {
                shown.show(event);
            }
        });
        runner.run(async {
            tokio::spawn(cancel_on(Signals::new().map_err(broken)?, control.clone()));
            Ok::<_, Error>(())
        })?;
        Ok(Self { cluster, control, runner })
    }

    pub fn run<T>(&self, operation: impl Future<Output = T>) -> T {
        self.runner.run(operation)
    }
}

/// The first signal cancels the operation, and the second ends the process.
async fn cancel_on(mut signals: Signals, control: Control) {
    signals.next().await;
    control.cancel();
    signals.next().await;
    process::exit(INTERRUPTED);
}

fn options(arguments: &ArgMatches) -> Result<ClusterOptions> {
    let mut options = ClusterOptions::default();
    if let Some(path) = arguments.text("kubeconfig").filter(|path| !path.is_empty()) {
        options.kubeconfig = Kubeconfig::Path(path.to_owned());
    }
    options.context = arguments.setting("kube-context", "HELM_KUBECONTEXT");
    options.namespace = arguments.setting("namespace", "HELM_NAMESPACE");
    options.api_server = arguments.setting("kube-apiserver", "HELM_KUBEAPISERVER");
    options.token = arguments.setting("kube-token", "HELM_KUBETOKEN");
    options.ca_file = arguments.setting("kube-ca-file", "HELM_KUBECAFILE");
    options.tls_server_name = arguments.setting("kube-tls-server-name", "HELM_KUBETLS_SERVER_NAME");
    let insecure = arguments.get_one("kube-insecure-skip-tls-verify").copied();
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
    options.retry.attempts = arguments.get_one("retry-attempts").copied().unwrap_or(options.retry.attempts);
    options.retry.interval = arguments.get_one("retry-interval").copied().unwrap_or(options.retry.interval);
    options.request_timeout = arguments.get_one("request-timeout").copied().unwrap_or(options.request_timeout);
    options.lease = arguments.get_one("lease").copied().unwrap_or(options.lease);
    Ok(options)
}

/// As in Helm, a variable that holds no number is passed over.
fn number<T: FromStr>(arguments: &ArgMatches, flag: &str, variable: &str) -> Result<Option<T>> {
    match arguments.text(flag) {
        Some(text) => text.parse().map(Some).map_err(|_| usage(format!("--{flag} {text}: that is not a valid number"))),
        None => Ok(env::var(variable).ok().and_then(|text| text.parse().ok())),
    }
}
