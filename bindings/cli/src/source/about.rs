//! `charthouse env`, `charthouse version` and `charthouse completion`.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use charthouse::Result;
use charthouse_source::Folders;
use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::session::options;
use super::{given, operand, say, with_settings};
use crate::evaluate::evaluate;
use crate::flags::{Flags, is_set, option, switch};
use crate::namespace::namespace;
use crate::stdout;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn env_command() -> Command {
    Command::new("env")
        .about("Print the settings that flags and the environment amount to")
        .defer(|command| with_settings(command.arg(Arg::new("name").value_name("NAME").help("Print only this one"))))
}

pub fn env(arguments: &ArgMatches) -> Result<()> {
    let settings = settings(arguments);
    match arguments.text("name") {
        Some(name) => say(settings.get(name).map_or("", String::as_str)),
        None => settings.iter().try_for_each(|(name, value)| say(format!("{name}=\"{value}\""))),
    }
}

pub fn settings(arguments: &ArgMatches) -> BTreeMap<&'static str, String> {
    let folders = Folders::new(&options(arguments));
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
    let others = [
        ("HELM_DEBUG", arguments.is_debugging().to_string()),
        ("HELM_MAX_HISTORY", env::var("HELM_MAX_HISTORY").unwrap_or_else(|_| "10".to_owned())),
        ("HELM_NAMESPACE", namespace(arguments)),
        (insecure, (arguments.is_on("kube-insecure-skip-tls-verify") || is_set(insecure)).to_string()),
    ];
    let kubeconfig = given(arguments, "kubeconfig").map(|path| ("KUBECONFIG", path));
    let paths = paths.map(|(name, path)| (name, path.display().to_string()));
    paths.into_iter().chain(flags).chain(others).chain(kubeconfig).collect()
}

pub fn version_command() -> Command {
    Command::new("version").about("Print the version, and that of the Helm which it matches").defer(|command| {
        let own = [
            switch("short", "Print one semantic version, for programs that expect Helm's"),
            option("template", "TEMPLATE", "A Go template, in which .Version is that version"),
            switch("client", "").short('c').hide(true),
        ];
        with_settings(command.args(own))
    })
}

pub fn version(arguments: &ArgMatches) -> Result<()> {
    let dialect = arguments.dialect();
    let short = format!("v{}+charthouse.{VERSION}", dialect.version);
    let client = format!("v1.{}", dialect.kube_minor_version);
    let mut fields =
        vec![("Version", &*short), ("GitCommit", ""), ("GitTreeState", ""), ("GoVersion", dialect.go_version)];
    fields.extend(dialect.names_kube_client.then_some(("KubeClientVersion", &*client)));
    match given(arguments, "template") {
        Some(template) => stdout::print(evaluate(&template, &fields.into_iter().collect())?.as_bytes()),
        None if arguments.is_on("short") => say(short),
        None => {
            // Programs read the version out of Go's way to print Helm's struct.
            let fields: Vec<String> = fields.iter().map(|(name, value)| format!("{name}:{value:?}")).collect();
            say(format!("version.BuildInfo{{{}}}", fields.join(", ")))
        }
    }
}

pub fn completion_command() -> Command {
    Command::new("completion").about("Print the script that completes commands and flags in a shell").defer(|command| {
        let shell = operand("shell", "SHELL", "The shell").value_parser(value_parser!(Shell));
        with_settings(command.args([shell, switch("no-descriptions", "").hide(true)]))
    })
}

pub fn completion(arguments: &ArgMatches) -> Result<()> {
    let (&shell, mut script) = (arguments.get_one::<Shell>("shell").expect("it is required"), Vec::new());
    clap_complete::generate(shell, &mut crate::command(), "charthouse", &mut script);
    stdout::print(&script)
}
