//! What a cluster command runs in: a runtime, a connection, progress and signals.

use std::process;

use charthouse::release::{Cluster, ClusterOptions, Control, Event, Kubeconfig};
use charthouse::{Error, Result};
use clap::ArgMatches;

use super::runner::{Runner, broken};
use super::signals::Signals;
use crate::flags::cluster::options;
use crate::flags::namespace::namespace;
use crate::host::CommandHost;

/// What a shell reports for a process that Ctrl-C killed.
const INTERRUPTED: i32 = 130;

pub struct ClusterSession {
    pub cluster: Cluster,
    pub control: Control,
    runner: Runner,
}

impl ClusterSession {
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
        options.namespace = Some(namespace(arguments));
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
