//! The flags for the requests to a cluster, a repository or a registry.

#[cfg(feature = "native")]
use charthouse::source::SourceOptions;
use clap::Arg;
#[cfg(feature = "native")]
use clap::ArgMatches;

#[cfg(feature = "native")]
use super::{Flags, links};
use super::{number, option, switch, time};

pub fn flags() -> impl Iterator<Item = Arg> {
    let flags = [
        number("retry-attempts", "The most tries of one request [default: 5, and 3 for a download]"),
        time("retry-interval", "The pause between two tries [default: 500ms]"),
        time("request-timeout", "The limit of one try [default: 60s, and 2m for a download]"),
        option(
            "progress",
            "STYLE",
            "What goes to standard error; auto is live on a terminal, and no progress elsewhere",
        )
        .value_parser(["auto", "plain", "json", "none"]),
        switch("offline", "Download nothing, and fail on what is not cached"),
        option("repository-config", "FILE", "The list of repositories [env: HELM_REPOSITORY_CONFIG]"),
        option("repository-cache", "FOLDER", "The repositories' indexes [env: HELM_REPOSITORY_CACHE]"),
        option("registry-config", "FILE", "The registries' credentials [env: HELM_REGISTRY_CONFIG]"),
        option("content-cache", "FOLDER", "Downloaded charts [env: HELM_CONTENT_CACHE]"),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Requests and caches"))
}

// The options of clusters and of sources share the names of these fields, but no type.
#[cfg(feature = "native")]
macro_rules! read_patience {
    ($options:ident, $arguments:ident) => {
        $options.retry.attempts = $arguments.value("retry-attempts").unwrap_or($options.retry.attempts);
        $options.retry.interval = $arguments.value("retry-interval").unwrap_or($options.retry.interval);
        $options.request_timeout = $arguments.value("request-timeout").unwrap_or($options.request_timeout);
    };
}

#[cfg(feature = "native")]
pub(super) use read_patience;

#[cfg(feature = "native")]
pub fn progress(arguments: &ArgMatches) -> Option<&str> {
    arguments.text("progress")
}

#[cfg(feature = "native")]
pub fn source_options(arguments: &ArgMatches) -> SourceOptions {
    let mut options = SourceOptions::default();
    options.repository_config = arguments.given("repository-config");
    options.repository_cache = arguments.given("repository-cache");
    options.registry_config = arguments.given("registry-config");
    options.content_cache = arguments.given("content-cache");
    options.allow_outside_links = links::are_allowed_outside(arguments);
    options.offline = arguments.is_on("offline");
    read_patience!(options, arguments);
    options
}
