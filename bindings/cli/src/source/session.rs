//! What a download runs in: a runtime, the settings and progress. Every change to files takes effect in one step, so
//! Ctrl-C may simply end the process.

use charthouse::source::{Access, Control, Keyring, SourceOptions, Sources};
use charthouse::{Limits, Result};
use clap::ArgMatches;

use super::given;
use crate::cluster::runner::Runner;
use crate::flags::{Flags, usage};
use crate::plugin;
use crate::reference::allows_outside_links;

pub struct Session {
    pub sources: Sources,
    pub control: Control,
    runner: Runner,
}

impl Session {
    pub fn open(arguments: &ArgMatches, limits: Limits) -> Result<Self> {
        let mut options = options(arguments);
        options.limits = limits;
        Self::with(arguments, &options)
    }

    pub fn with(arguments: &ArgMatches, options: &SourceOptions) -> Result<Self> {
        let runner = Runner::new(arguments)?;
        let shown = runner.progress.clone();
        let control = Control::new().on_event(move |event| shown.show(event));
        Ok(Self { sources: Sources::new(options).with_getter(plugin::run::getter(arguments)), control, runner })
    }

    pub fn run<T>(&self, operation: impl Future<Output = T>) -> T {
        self.runner.run(operation)
    }
}

pub fn options(arguments: &ArgMatches) -> SourceOptions {
    let mut options = SourceOptions::default();
    options.repository_config = given(arguments, "repository-config");
    options.repository_cache = given(arguments, "repository-cache");
    options.registry_config = given(arguments, "registry-config");
    options.content_cache = given(arguments, "content-cache");
    options.allow_outside_links = allows_outside_links(arguments);
    options.offline = arguments.is_on("offline");
    options.retry.attempts = arguments.get_one("retry-attempts").copied().unwrap_or(options.retry.attempts);
    options.retry.interval = arguments.get_one("retry-interval").copied().unwrap_or(options.retry.interval);
    options.request_timeout = arguments.get_one("request-timeout").copied().unwrap_or(options.request_timeout);
    options
}

pub fn access(arguments: &ArgMatches) -> Access {
    let mut access = Access::default();
    (access.username, access.password) = (given(arguments, "username"), given(arguments, "password"));
    (access.cert_file, access.key_file) = (given(arguments, "cert-file"), given(arguments, "key-file"));
    access.ca_file = given(arguments, "ca-file");
    access.insecure_skip_tls_verify = arguments.is_on("insecure-skip-tls-verify");
    access.plain_http = arguments.is_on("plain-http");
    access.pass_credentials = arguments.is_on_if_declared("pass-credentials");
    access
}

pub fn keyring(arguments: &ArgMatches) -> Keyring {
    given(arguments, "keyring").map_or(Keyring::Default, Keyring::Path)
}

pub fn source_date_epoch() -> Result<Option<u64>> {
    let given = std::env::var("SOURCE_DATE_EPOCH").ok().filter(|text| !text.is_empty());
    given.map(|text| text.parse()).transpose().map_err(|_| usage("invalid SOURCE_DATE_EPOCH: give seconds since 1970"))
}
