//! The flags of every command.

use charthouse::{Error, HelmVersion, Result};
use clap::{Arg, ArgMatches};

use super::{Flags, is_set, option, switch, usage};

pub fn flags() -> impl Iterator<Item = Arg> {
    let flags = [
        option("namespace", "NAME", "The release's namespace [env: HELM_NAMESPACE, else the kubeconfig's]").short('n'),
        option("kubeconfig", "FILE", "The kubeconfig file [env: KUBECONFIG]"),
        option("kube-context", "NAME", "The kubeconfig's context to use [env: HELM_KUBECONTEXT]"),
        option("helm-version", "MAJOR", "The Helm to match, 3 or 4 [env: CHARTHOUSE_HELM_VERSION] [default: 4]"),
        switch("debug", "Print more, such as rendered text that is not valid YAML [env: HELM_DEBUG]"),
        option("color", "WHEN", "Colour errors [env: HELM_COLOR, NO_COLOR]")
            .alias("colour")
            .value_parser(["auto", "always", "never"]),
    ];
    flags.into_iter().map(|flag| flag.global(true).help_heading("Global options"))
}

/// None leaves the namespace to the kubeconfig.
pub fn chosen_namespace(arguments: &ArgMatches) -> Option<String> {
    arguments.setting("namespace", "HELM_NAMESPACE")
}

pub fn kubeconfig(arguments: &ArgMatches) -> Option<String> {
    arguments.given("kubeconfig")
}

pub fn context(arguments: &ArgMatches) -> Option<String> {
    arguments.setting("kube-context", "HELM_KUBECONTEXT")
}

pub fn chosen_helm_version(arguments: &ArgMatches) -> Result<Option<HelmVersion>> {
    let flag = "helm-version";
    let variable = "CHARTHOUSE_HELM_VERSION";
    let origin = if arguments.text(flag).is_some() { "--helm-version" } else { variable };
    let parsed = arguments.setting(flag, variable).map(|text| text.parse()).transpose();
    parsed.map_err(|error: Error| usage(format!("{origin}: {}", error.message)))
}

pub fn helm_version(arguments: &ArgMatches) -> Result<HelmVersion> {
    chosen_helm_version(arguments).map(Option::unwrap_or_default)
}

/// For what the command itself does. A version that is not known is refused before any command runs.
#[cfg(feature = "native")]
pub fn dialect(arguments: &ArgMatches) -> &'static charthouse::Dialect {
    helm_version(arguments).unwrap_or_default().dialect()
}

pub fn is_debugging(arguments: &ArgMatches) -> bool {
    arguments.is_on("debug") || is_set("HELM_DEBUG")
}

/// `auto`, `always` or `never`, if anything says which.
pub fn color(arguments: &ArgMatches) -> Option<String> {
    color_or(arguments, None)
}

/// As [`color`], with a choice that counts less than the flag and more than its variable.
pub fn color_or(arguments: &ArgMatches, choice: Option<&str>) -> Option<String> {
    arguments.text("color").or(choice).map(str::to_owned).or_else(|| arguments.setting("color", "HELM_COLOR"))
}
