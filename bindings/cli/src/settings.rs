//! What the flags and the environment amount to, as Helm's variables.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use charthouse_source::Folders;
use clap::ArgMatches;

use crate::flags::namespace::namespace;
use crate::flags::{cluster, global, requests};

pub fn settings(arguments: &ArgMatches) -> BTreeMap<&'static str, String> {
    let folders = Folders::new(&requests::source_options(arguments));
    let plugins = env::var_os("HELM_PLUGINS")
        .filter(|list| !list.is_empty())
        .map_or_else(|| folders.data_home.join("plugins"), PathBuf::from);
    let paths = [
        ("HELM_BIN", env::args_os().next().unwrap_or_default().into()),
        ("HELM_CACHE_HOME", folders.cache_home),
        ("HELM_CONFIG_HOME", folders.config_home),
        ("HELM_CONTENT_CACHE", folders.content_cache),
        ("HELM_DATA_HOME", folders.data_home),
        ("HELM_PLUGINS", plugins),
        ("HELM_REGISTRY_CONFIG", folders.registry_config),
        ("HELM_REPOSITORY_CACHE", folders.repository_cache),
        ("HELM_REPOSITORY_CONFIG", folders.repository_config),
    ];
    let others = [
        ("HELM_DEBUG", global::is_debugging(arguments).to_string()),
        ("HELM_MAX_HISTORY", env::var("HELM_MAX_HISTORY").unwrap_or_else(|_| "10".to_owned())),
        ("HELM_NAMESPACE", namespace(arguments)),
    ];
    let kubeconfig = global::kubeconfig(arguments).map(|path| ("KUBECONFIG", path));
    let paths = paths.map(|(name, path)| (name, path.display().to_string()));
    paths.into_iter().chain(cluster::variables(arguments)).chain(others).chain(kubeconfig).collect()
}
